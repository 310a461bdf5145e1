//! What `ptxas` makes of every PTX instruction: the lines of `tests/kernels/instructions.txt`.
//!
//! Each becomes several small kernels, in which nothing stands between the instruction and the use of
//! its result. So the compiler has to show how long that takes.

use std::collections::BTreeSet;
use std::fmt::Write;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};

use crate::{cubins, tools};

/// Where a source gets its value, which decides the form that the compiler picks.
#[derive(Clone, Copy, PartialEq)]
enum Origin {
    Thread,
    Number,
    Parameter,
}

/// What a kernel does with a result before it stores it.
#[derive(Clone, Copy, PartialEq)]
enum Use {
    Nothing,
    Arithmetic,
    /// As an address, or as the condition of a branch.
    Place,
    /// It runs the line again, on that result.
    Again,
}

/// The origins of the first source, of the second and of all others, and the use of the results.
const KERNELS: [([Origin; 3], Use); 8] = {
    use Origin::*;
    [
        ([Thread, Thread, Thread], Use::Nothing),
        ([Thread, Thread, Thread], Use::Again),
        ([Thread, Number, Thread], Use::Arithmetic),
        ([Thread, Thread, Number], Use::Nothing),
        ([Thread, Parameter, Thread], Use::Arithmetic),
        ([Thread, Thread, Parameter], Use::Nothing),
        ([Parameter, Parameter, Parameter], Use::Arithmetic),
        ([Parameter, Parameter, Parameter], Use::Place),
    ]
};

const CALLEE: &str = ".func (.reg .b32 r) callee(.reg .b32 a) { sin.approx.f32 r, a; ret; }";
/// The lines of a file before its first kernel.
const HEADER_LINES: usize = 4;

/// The instructions of one architecture.
#[derive(Default)]
pub struct Compiled {
    /// The code of each kernel.
    pub functions: Vec<Vec<u8>>,
    /// The instructions that it does not have.
    pub refused: BTreeSet<String>,
}

/// Compiles all that `architecture` has. It has nothing if `ptxas` does not know its name.
pub fn every_instruction(architecture: &str) -> Result<Compiled> {
    let mut all = Compiled::default();
    let text = fs::read_to_string(tools::workspace().join("tests/kernels/instructions.txt"))?;
    let chip = richest_chip(architecture)?;
    for paragraph in text.split("\n\n") {
        let lines = paragraph.lines().filter(|line| !line.starts_with('#'));
        let instructions: Vec<String> = lines.flat_map(alternatives).collect();
        let Some(chip) = &chip else {
            all.refused.extend(instructions);
            continue;
        };
        for file in compile_once(chip, &instructions)? {
            match file.extension().is_some_and(|extension| extension == "cubin") {
                true => all.functions.extend(cubins::functions(&file)?),
                false => all.refused.extend(fs::read_to_string(file)?.lines().map(String::from)),
            }
        }
    }
    Ok(all)
}

/// The chip of an architecture that has the most instructions, such as `sm_90a`.
pub(crate) fn richest_chip(architecture: &str) -> Result<Option<String>> {
    let is_known = tools::known_to_ptxas()?;
    let chips = [format!("{architecture}a"), architecture.into()];
    Ok(chips.into_iter().find(|chip| is_known(chip)))
}

/// A line for each choice of every `<a|b>`.
fn alternatives(line: &str) -> Vec<String> {
    let Some((before, rest)) = line.split_once('<') else { return vec![line.into()] };
    let (choices, after) = rest.split_once('>').unwrap_or((rest, ""));
    choices.split('|').flat_map(|choice| alternatives(&[before, choice, after].concat())).collect()
}

/// The cubins of these instructions, and a list of those that are in none.
fn compile_once(chip: &str, instructions: &[String]) -> Result<Vec<PathBuf>> {
    let mut kernels = Vec::new();
    for instruction in instructions {
        let bodies = BTreeSet::from_iter(KERNELS.map(|(from, to)| body(instruction, from, to)));
        kernels.extend(bodies.into_iter().map(|body| Kernel { instruction, body }));
    }
    let hash = tools::hash(String::from_iter(kernels.iter().map(|it| it.body.as_str())));
    let folder = tools::cached(&format!("instructions-{chip}-{hash:x}"), |folder| {
        fs::create_dir(folder)?;
        let taken = compile(chip, Vec::from_iter(&kernels), folder)?;
        let refused = instructions.iter().filter(|it| !taken.contains(it.as_str()));
        Ok(fs::write(
            folder.join("refused"),
            String::from_iter(refused.map(|it| format!("{it}\n"))),
        )?)
    })?;
    tools::files_in(&folder)
}

struct Kernel<'a> {
    instruction: &'a str,
    body: String,
}

/// Compiles as many of `kernels` as `chip` takes into `folder`, and gives their instructions.
fn compile<'a>(
    chip: &str,
    mut kernels: Vec<&Kernel<'a>>,
    folder: &Path,
) -> Result<BTreeSet<&'a str>> {
    while !kernels.is_empty() {
        let mut ptx = format!(".version 9.5\n.target {chip}\n.address_size 64\n{CALLEE}\n");
        for (index, Kernel { body, .. }) in kernels.iter().enumerate() {
            let parameters = ".param .u64 data, .param .align 16 .b8 values[512]";
            writeln!(
                ptx,
                ".visible .entry k{index}({parameters}) .maxntid 256 .minnctapersm 1 {{ {body} }}"
            )?;
        }
        let (ptx, cubin) = (tools::scratch_file(ptx)?, tempfile::NamedTempFile::new()?);
        let mut ptxas = tools::cuda("nvcc", "ptxas")?;
        let output = ptxas.args(["-arch", chip, "-o"]).args([cubin.path(), ptx.path()]).output()?;
        if output.status.success() {
            fs::copy(cubin, folder.join(format!("{}.cubin", fs::read_dir(folder)?.count())))?;
            break;
        }
        let complaints = String::from_utf8_lossy(&output.stderr);
        let faulty = BTreeSet::from_iter(complaints.lines().filter_map(faulty_line));
        ensure!(faulty.iter().all(|&line| line > HEADER_LINES), "{complaints}");
        if faulty.is_empty() {
            // It names no line, so each half is tried alone.
            let halves = kernels.chunks(kernels.len().div_ceil(2)).filter(|_| kernels.len() > 1);
            let taken = halves.map(|half| compile(chip, half.into(), folder));
            return Ok(taken.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect());
        }
        let lines = kernels.iter().zip(HEADER_LINES + 1..);
        let refused = lines.filter(|(_, line)| faulty.contains(line)).map(|(it, _)| it.instruction);
        let refused = BTreeSet::from_iter(refused);
        kernels.retain(|kernel| !refused.contains(kernel.instruction));
    }
    Ok(kernels.iter().map(|kernel| kernel.instruction).collect())
}

/// From `ptxas FILE, line 7; error : …`.
fn faulty_line(complaint: &str) -> Option<usize> {
    let (line, message) = complaint.split_once(", line ")?.1.split_once("; ")?;
    line.parse().ok().filter(|_| message.starts_with("error") || message.starts_with("fatal"))
}

/// A register of a kernel.
struct Operand {
    /// The letter that stands for its size.
    size: char,
    name: String,
    /// Among the sources, which operand of the line it is part of. A result has none.
    source: Option<usize>,
}

impl Operand {
    fn bits(&self) -> usize {
        match self.size {
            'h' => 16,
            'd' => 64,
            'q' => 128,
            _ => 32,
        }
    }

    fn declaration(&self) -> String {
        match self.size {
            'p' => format!(".reg .pred {};", self.name),
            _ => format!(".reg .b{} {};", self.bits(), self.name),
        }
    }

    fn definition(&self, origin: Origin, offset: usize) -> String {
        let (bits, name) = (self.bits(), if self.size == 'p' { "t" } else { &self.name });
        let value = match (origin, bits) {
            (Origin::Number, 16) => format!("mov.b16 {name}, 0x4200;"),
            (Origin::Number, 32) => format!("mov.b32 {name}, 0x40400004;"),
            (Origin::Number, 64) => format!("mov.b64 {name}, 0x4008000000000000;"),
            (Origin::Parameter, _) => format!("ld.param.b{bits} {name}, [values + {offset}];"),
            _ => format!("ld.global.b{bits} {name}, [own + {offset}];"),
        };
        if self.size == 'p' { format!("{value} setp.gt.s32 {}, t, 9;", self.name) } else { value }
    }

    fn store(&self, first: Use, offset: usize) -> String {
        let (bits, name) = (self.bits(), &self.name);
        let store = format!("st.global.b{bits} [own + {offset}], {name};");
        match (self.size, first) {
            ('p', Use::Arithmetic) => {
                format!("selp.b32 t, 5, 7, {name}; st.global.b32 [own + {offset}], t;")
            }
            ('p', Use::Place) => {
                format!("{{ @{name} bra.uni over; bar.sync 1; over: bar.sync 2; }}")
            }
            ('r', Use::Place) => format!("ld.shared.b32 {name}, [{name}]; {store}"),
            ('d', Use::Place) => format!("ld.global.b64 {name}, [{name}]; {store}"),
            ('p', _) => format!("@{name} st.global.b64 [own + {offset}], own;"),
            ('r' | 'd', Use::Arithmetic) => {
                format!("add.rn.f{bits} {name}, {name}, {name}; {store}")
            }
            _ => store,
        }
    }
}

/// The line with names for its registers, and those registers.
fn name_operands(instruction: &str) -> (String, Vec<Operand>) {
    let (mut text, mut operands, mut sources) = (String::new(), Vec::new(), 0..);
    let mut rest = instruction;
    while let Some((before, after)) = rest.split_once('%') {
        let (letter, after) = (char::from(after.as_bytes()[0]), &after[1..]);
        (text, rest) = (text + before, after);
        if letter == '%' {
            text.push(letter);
            continue;
        }
        let count = after.strip_prefix('*').map(|digit| digit.as_bytes()[0] - b'0');
        let source = letter.is_ascii_lowercase().then(|| sources.next()).flatten();
        let first = operands.len();
        for index in first..first + usize::from(count.unwrap_or(1)) {
            operands.push(Operand {
                size: letter.to_ascii_lowercase(),
                name: format!("o{index}"),
                source,
            });
        }
        let names = Vec::from_iter(operands[first..].iter().map(|it| it.name.as_str())).join(", ");
        match count {
            Some(_) => (text, rest) = (format!("{text}{{{names}}}"), &after[2..]),
            None => text += &names,
        }
    }
    (text + rest, operands)
}

fn body(instruction: &str, origins: [Origin; 3], usage: Use) -> String {
    let (line, operands) = name_operands(instruction);
    let mut body = String::from(
        ".reg .pred c; .reg .b8 b; .reg .b32 t, u; .reg .b64 w, own; ld.param.u64 own, [data]; \
         cvta.to.global.u64 own, own; mov.u32 t, %tid.x; mad.wide.u32 own, t, 1024, own;",
    );
    body.extend(operands.iter().map(Operand::declaration));
    let (sources, results): (Vec<_>, Vec<_>) = operands.iter().partition(|it| it.source.is_some());
    for (index, source) in sources.iter().enumerate() {
        body += &source.definition(origins[source.source.unwrap_or(0).min(2)], 16 * index);
    }
    body += &format!("{{ {line}; }}");
    if usage == Use::Again && !results.is_empty() {
        for (source, result) in sources.iter().zip(&results).filter(|(a, b)| a.size == b.size) {
            let kind =
                if source.size == 'p' { "pred".into() } else { format!("b{}", source.bits()) };
            body += &format!("mov.{kind} {}, {};", source.name, result.name);
        }
        body += &format!("{{ {line}; }}");
    }
    body.extend(results.iter().enumerate().map(|(index, it)| it.store(usage, 16 * index)));
    body
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_stands_for_each_choice() {
        assert_eq!(
            alternatives("<a|b>.<|c> %R|%P"),
            ["a. %R|%P", "a.c %R|%P", "b. %R|%P", "b.c %R|%P"]
        );
    }

    #[test]
    fn each_register_of_a_line_gets_a_name() {
        assert_eq!(name_operands("op %R*2, [%d], %%tid").0, "op {o0, o1}, [o2], %tid");
    }
}
