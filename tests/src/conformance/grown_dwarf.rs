//! After no-ops are put into AMD's code, llvm-dwarfdump shows each address at the instruction that it had.

use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::Result;
use gpuisa_probe::tools::{self, llvm, run, scratch_file};
use gpuisa_program::model::Module;
use gpuisa_program::object;
use gpuisa_program::rewrite::Rewriter;

use crate::Options;
use crate::tally::Tally;

const BUILDS: [&[&str]; 4] = [
    &["-O2", "-gdwarf-5", "-gdwarf-aranges"],
    &["-O2", "-gdwarf-4"],
    &["-O2", "-gdwarf-5", "-ffunction-sections"],
    &["-O0", "-gdwarf-2"],
];
/// Enough that advances and offsets outgrow their encodings.
const NO_OPS: usize = 70;

pub fn check(_: &Options) -> Result<Vec<Tally>> {
    let link = |object: &Path| -> Result<_> {
        let linked = scratch_file([])?;
        run(tools::llvm_from("lld-22", "ld.lld")?
            .args(["-shared", "--eh-frame-hdr"])
            .arg(object)
            .arg("-o")
            .arg(linked.path()))?;
        Ok(linked)
    };
    let mut tally = Tally::new("grown-dwarf: lines of llvm-dwarfdump's");
    for flags in BUILDS {
        let (object, mut clang) = (scratch_file([])?, tools::llvm_from("clang-22", "clang")?);
        clang
            .args([
                "--target=amdgcn-amd-amdhsa",
                "-mcpu=gfx1100",
                "-nogpulib",
                "-cl-std=CL2.0",
                "-c",
            ])
            .args(flags);
        let source = tools::workspace().join("tests/kernels/programs/inlined.cl");
        run(clang.arg(source).arg("-o").arg(object.path()))?;
        let linked = link(object.path())?;
        let expected = shown(linked.path())?;
        // The linker carries out the relocations of the edited object.
        for (form, file) in
            [("linked", grow(linked.path())?), ("object", link(grow(object.path())?.path())?)]
        {
            run(llvm("llvm-dwarfdump")?.arg("--verify").arg(file.path()))?;
            let ours = shown(file.path())?;
            for index in 0..ours.len().max(expected.len()) {
                let line = |lines: &[String]| lines.get(index).cloned().unwrap_or("nothing".into());
                tally.compare(format_args!("{flags:?}, {form}"), Ok(line(&ours)), &line(&expected));
            }
        }
    }
    Ok(vec![tally])
}

/// Puts no-ops before each instruction that touches memory.
fn grow(file: &Path) -> Result<tempfile::NamedTempFile> {
    let bytes = fs::read(file)?;
    let module = Module::read(&bytes, object::Options::default())?;
    let (mut rewriter, no_ops) = (Rewriter::new(&module)?, "s_nop 0\n".repeat(NO_OPS));
    for section in module.code() {
        for item in section.parts.iter().flat_map(|part| part.items()) {
            if item.decoded.is_ok_and(|instruction| instruction.memory().is_some()) {
                rewriter.insert_before(section.place(item.address), &no_ops[..])?;
            }
        }
    }
    Ok(scratch_file(rewriter.finish()?.bytes)?)
}

/// With each address as the count of instructions before it, or as the name of its variable.
fn shown(file: &Path) -> Result<Vec<String>> {
    let text =
        |command: &mut Command| -> Result<_> { Ok(String::from_utf8(run(command.arg(file))?)?) };
    let code = text(llvm("llvm-objdump")?.arg("-d"))?;
    let is_counted = |line: &&str| {
        ["s_nop", "s_code_end", "s_clause", "s_delay_alu"].iter().all(|it| !line.contains(it))
    };
    let address =
        |line: &str| u64::from_str_radix(line.split_once("// ")?.1.split_once(':')?.0, 16).ok();
    let instructions = Vec::from_iter(code.lines().filter(is_counted).filter_map(address));
    let symbols = text(&mut llvm("llvm-nm")?)?;
    let name = |address: u64| {
        let variable = symbols.lines().find(|it| it.starts_with(&format!("{address:016x} D")));
        let count = instructions.partition_point(|&it| it < address);
        variable.map_or(format!("<{count}>"), |line| line[16..].into())
    };
    let parts = ["--debug-info", "--debug-line", "--debug-frame", "--debug-aranges"];
    let dump = text(llvm("llvm-dwarfdump")?.args(parts))?;
    let mut lines = Vec::new();
    for line in dump.lines().map(str::trim) {
        let range = line.split_once("pc=").and_then(|(_, range)| range.split_once("..."));
        let numbers = match range {
            Some((start, end)) => vec![start, end],
            None if line.starts_with("0x") && line.contains(": CFA") => {
                vec![&line[2..line.find(':').unwrap_or(2)]]
            }
            None => {
                let has_address = |word: &&str| word.len() == 18 || line.contains("DW_OP_addr ");
                let words = line.split(|it: char| !it.is_ascii_alphanumeric()).filter(has_address);
                words.filter_map(|word| word.strip_prefix("0x")).collect()
            }
        };
        let names = numbers.iter().map(|it| Ok(name(u64::from_str_radix(it, 16)?)));
        let names = names.collect::<Result<Vec<_>>>()?;
        // A row of a line table has its line and column next.
        let rest = line.split_whitespace().filter(|word| !word.contains("0x") && range.is_none());
        if !names.is_empty() {
            lines.push(format!("{} {}", names.join(" "), Vec::from_iter(rest).join(" ")));
        }
    }
    Ok(lines)
}
