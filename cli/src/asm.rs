//! `gpuisa asm`

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Context, Result, bail, ensure};
use gpuisa::Vendor;
use gpuisa_program::model::Module;
use gpuisa_program::source::{Assembly, Output, Setting, assemble};

use crate::assembling::TextOptions;
use crate::failure::Failure;
use crate::input::File;
use crate::options::TargetOptions;
use crate::{diagnostic, each_line, output, terminal};

#[derive(clap::Args)]
#[command(after_long_help = "\
Examples:
  echo 'v_mov_b32 v0, 1.0' | gpuisa asm --target gfx1100
  gpuisa asm --target gfx942 -I include --defsym TILE=64 kernel.s -o kernel.hsaco
  gpuisa asm kernel.sass -o kernel.cubin
  llvm-objdump -d kernel.hsaco | gpuisa asm --target gfx1100 -o kernel.bin")]
pub struct Options {
    /// Assembly text, a compiler's output or any tool's listing; - is standard input
    #[arg(default_value = "-")]
    file: PathBuf,
    /// Write to OUT, instead of hex to standard output
    #[arg(short, long, value_name = "OUT", conflicts_with = "each_line")]
    output: Option<PathBuf>,
    /// What OUT is to be [default: object for .o; loadable for .hsaco, .co and .cubin; else raw]
    #[arg(long, requires_ifs = [("object", "output"), ("loadable", "output")])]
    format: Option<Format>,
    /// Add the waits, no-ops and control bits that the code lacks. Cache flushes, fences and asynchronous groups
    /// stay yours
    #[arg(long, conflicts_with = "each_line")]
    fix: bool,
    /// Read one instruction from each line, and print one line of hex for it
    #[arg(long, conflicts_with_all = ["folders", "definitions"])]
    each_line: bool,
    #[command(flatten)]
    text: TextOptions,
    #[command(flatten)]
    target: TargetOptions,
}

#[derive(Clone, Copy, clap::ValueEnum)]
enum Format {
    /// The code alone
    Raw,
    /// AMD's relocatable object, for a linker
    Object,
    /// A code object or a cubin, for the runtime
    Loadable,
}

impl Options {
    /// With the vendor that OUT's ending stands for, if that decides.
    fn kind_of_output(&self) -> (Output, Option<Vendor>) {
        let ending = self.output.as_ref().and_then(|path| path.extension()?.to_str());
        match (self.format, &*ending.unwrap_or_default().to_ascii_lowercase()) {
            (Some(Format::Object), _) | (None, "o") => (Output::Object, None),
            (Some(Format::Loadable), _) => (Output::Loadable, None),
            (None, "hsaco" | "co") => (Output::Loadable, Some(Vendor::Amd)),
            (None, "cubin") => (Output::Loadable, Some(Vendor::Nvidia)),
            _ => (Output::Raw, None),
        }
    }
}

pub fn run(options: &Options) -> Result<()> {
    let path = options.output.as_deref();
    path.iter().try_for_each(|path| output::spare(&options.file, path))?;
    let file = File::read(&options.file)?;
    let is_elf = file.bytes.starts_with(&object::elf::ELFMAG);
    ensure!(!is_elf, "{} is an ELF file, and not text: `gpuisa dis` lists it", file.name);
    if options.each_line {
        return each_line::assemble(&file.separate_lines(), options.target.required()?);
    }

    let (source, includer) =
        (file.text(), |name: &str, from: &str| options.text.include(name, from, path));
    let (kind, vendor) = options.kind_of_output();
    let mut setting = Setting::for_file(options.target.library()?, kind);
    setting.includer = Some(&includer);
    setting.definitions = &options.text.definitions;
    setting.places_all = path.is_none();
    let mut assembly = assemble(&source, setting)?;
    if let Some((target, _)) =
        assembly.target.zip(vendor).filter(|(it, vendor)| it.vendor() != *vendor)
    {
        let advice = "change it, or give --format";
        bail!(Failure::Usage(format!(
            "the code is for {target}, but OUT has the other vendor's ending: {advice}"
        )));
    }
    // Standard output may be for the code.
    let printed = assembly.printed.lines().map(terminal::printable);
    match path.filter(|path| !output::is_standard(path)) {
        Some(_) => output::to_stdout(|out| {
            Ok(printed.into_iter().try_for_each(|it| writeln!(out, "{it}"))?)
        })?,
        None => printed.for_each(diagnostic::note),
    }
    diagnostic::report(&source, std::mem::take(&mut assembly.diagnostics))?;
    if assembly.chunks.iter().all(|chunk| chunk.code.is_empty()) {
        ensure!(path.is_none(), "{} holds no code, so nothing is written", source.name);
        diagnostic::warning(format_args!("{} holds no code", source.name));
    }
    if path.is_none() && !options.fix {
        return print_hex(&assembly);
    }
    let cannot = || source.name.clone();
    let mut built = assembly.build(&source, setting).with_context(cannot)?;
    let (hazards, more) = built.mend_or_warn(options.fix).with_context(cannot)?;
    diagnostic::report(&source, hazards)?;
    more.into_iter().for_each(diagnostic::warning);
    match path {
        Some(path) => output::to_file(path, &built.bytes).map(drop),
        None => print_instructions(&built.module()?),
    }
}

fn print_instructions(module: &Module) -> Result<()> {
    let mut items = module.functions().flat_map(|it| it.items());
    output::to_stdout(
        |out| Ok(items.try_for_each(|it| writeln!(out, "{}", hex::encode(it.bytes)))?),
    )
}

/// One line for each statement, and one for the zeros between sections.
fn print_hex(assembly: &Assembly) -> Result<()> {
    const PIECE: usize = 4096;
    let (aligned, mut digits) = (assembly.aligned()?, [0; 2 * PIECE]);
    output::to_stdout(|out| {
        for (gap, chunk) in aligned {
            if gap > 0 {
                (0..gap).try_for_each(|_| out.write_all(b"00"))?;
                out.write_all(b"\n")?;
            }
            for (_, bytes) in chunk.lines() {
                for piece in bytes.chunks(PIECE) {
                    hex::encode_to_slice(piece, &mut digits[..2 * piece.len()])?;
                    out.write_all(&digits[..2 * piece.len()])?;
                }
                out.write_all(b"\n")?;
            }
        }
        Ok(())
    })
}
