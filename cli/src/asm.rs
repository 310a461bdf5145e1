//! `gpuisa asm`

use std::io::Write;
use std::path::PathBuf;

use anyhow::{Result, ensure};
use gpuisa_program::source::{Setting, assemble};

use crate::input::File;
use crate::options::TargetOptions;
use crate::{diagnostic, each_line, output};

#[derive(clap::Args)]
#[command(after_long_help = "\
Examples:
  echo 'v_mov_b32 v0, 1.0' | gpuisa asm --target gfx1100
  gpuisa asm kernel.s -o kernel.bin
  llvm-objdump -d kernel.hsaco | gpuisa asm --target gfx1100 -o kernel.bin
  cuobjdump -sass kernel.cubin | gpuisa asm -o kernel.bin")]
pub struct Options {
    /// Assembly text, a compiler's output or any tool's listing; - is standard input
    #[arg(default_value = "-")]
    file: PathBuf,
    /// Write raw code to OUT, instead of hex to standard output
    #[arg(short, long, value_name = "OUT", conflicts_with = "each_line")]
    output: Option<PathBuf>,
    /// Read one instruction from each line, and print one line of hex for it
    #[arg(long)]
    each_line: bool,
    #[command(flatten)]
    target: TargetOptions,
}

pub fn run(options: &Options) -> Result<()> {
    options.output.iter().try_for_each(|path| output::spare(&options.file, path))?;
    let file = File::read(&options.file)?;
    let is_elf = file.bytes.starts_with(&object::elf::ELFMAG);
    ensure!(!is_elf, "{} is an ELF file, and not text: `gpuisa dis` lists it", file.name);
    if options.each_line {
        return each_line::assemble(&file.separate_lines(), options.target.required()?);
    }

    let source = file.text();
    let mut setting = Setting::new(options.target.library()?);
    setting.places_all = options.output.is_none();
    let mut assembly = assemble(&source, setting)?;
    diagnostic::report(&source, std::mem::take(&mut assembly.diagnostics))?;
    if assembly.chunks.iter().all(|chunk| chunk.code.is_empty()) {
        ensure!(options.output.is_none(), "{} holds no code, so nothing is written", source.name);
        diagnostic::warning(format_args!("{} holds no code", source.name));
    }

    let aligned =
        Vec::from_iter(assembly.aligned()?.into_iter().map(|(gap, chunk)| (vec![0; gap], chunk)));
    if let Some(path) = &options.output {
        let parts = aligned.iter().flat_map(|(zeros, chunk)| [&zeros[..], &chunk.code]);
        return output::to_file(path, &Vec::from_iter(parts).concat()).map(drop);
    }
    output::to_stdout(|out| {
        let mut digits = Vec::new();
        for (zeros, chunk) in &aligned {
            let gap = Some(&zeros[..]).filter(|zeros| !zeros.is_empty());
            for bytes in gap.into_iter().chain(chunk.lines().map(|(_, bytes)| bytes)) {
                digits.resize(2 * bytes.len(), 0);
                hex::encode_to_slice(bytes, &mut digits)?;
                digits.push(b'\n');
                out.write_all(&digits)?;
            }
        }
        Ok(())
    })
}
