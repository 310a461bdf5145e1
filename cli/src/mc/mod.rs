//! `gpuisa mc`: llvm-mc's flags and layout, for test scripts.

mod assemble;
mod disassemble;
mod printing;

use std::ffi::OsString;
use std::path::{Path, PathBuf};

use anyhow::{Result, ensure};
use gpuisa::text::{Printer, Style};
use gpuisa::{Target, Vendor, WaveSize};
use gpuisa_program::object;
use gpuisa_program::source::{Output, Setting, assemble};

use crate::assembling::TextOptions;
use crate::failure::Failure;
use crate::input::File;
use crate::options::TargetName;
use crate::output;
use printing::Page;

#[derive(clap::Args)]
#[command(after_help = "Each flag takes one dash or two, as in llvm-mc.")]
#[command(after_long_help = "\
Each flag takes one dash or two, as in llvm-mc.

Examples:
  gpuisa mc -triple=amdgcn -mcpu=tonga -show-encoding test.s
  echo 0x00,0x00,0xb0,0xbf | gpuisa mc -arch=amdgcn -mcpu=gfx1100 -disassemble")]
pub struct Options {
    /// Assembly text, or bytes with -disassemble; - is standard input
    #[arg(default_value = "-")]
    file: PathBuf,
    /// amdgcn, with any vendor and system behind it
    #[arg(long, value_parser = amdgcn)]
    triple: Option<String>,
    /// amdgcn
    #[arg(long, value_parser = amdgcn)]
    arch: Option<String>,
    /// The chip
    #[arg(long, value_parser = TargetName, hide_possible_values = true)]
    mcpu: Target,
    /// + or - and one of wavefrontsize32, wavefrontsize64, real-true16, xnack and sramecc
    #[arg(long, value_delimiter = ',', allow_hyphen_values = true)]
    mattr: Vec<String>,
    /// Read bytes, and print their instructions
    #[arg(long)]
    disassemble: bool,
    /// Read instructions, which is the default
    #[arg(long, conflicts_with = "disassemble")]
    assemble: bool,
    /// Put each instruction's bytes in a comment
    #[arg(long)]
    show_encoding: bool,
    #[command(flatten)]
    text: TextOptions,
    /// obj writes a relocatable object, and null prints only the errors
    #[arg(long, value_parser = ["asm", "obj", "null"], default_value = "asm")]
    filetype: String,
    /// Write to OUT, instead of standard output
    #[arg(short, value_name = "OUT", default_value = "-")]
    output: PathBuf,
}

/// The command line with a second dash on each of `mc`'s long flags, which is how clap knows them.
pub fn with_double_dashes(arguments: impl Iterator<Item = OsString>) -> Vec<OsString> {
    let mut arguments = Vec::from_iter(arguments);
    let is_mc = arguments.get(1).is_some_and(|command| command == "mc");
    let mut is_value = false;
    for argument in arguments.iter_mut().filter(|_| is_mc) {
        let name = argument.to_str().and_then(|it| it.strip_prefix('-')?.split('=').next());
        if name.is_some_and(|name| name.len() > 1 && !name.starts_with(['-', 'I'])) && !is_value {
            *argument = ["-".into(), argument.clone()].into_iter().collect();
        }
        is_value = argument == "--mattr";
    }
    arguments
}

fn amdgcn(triple: &str) -> Result<String, &'static str> {
    (triple.split('-').next() == Some("amdgcn")).then(|| triple.into()).ok_or("expected amdgcn")
}

pub fn run(options: &Options) -> Result<()> {
    let (target, printer) = options.mode()?;
    output::spare(&options.file, &options.output)?;
    let file = File::read(&options.file)?;
    let source = file.text();
    let mut page = Page::new(printer, options.show_encoding);
    if !options.disassemble && options.triple.as_ref().is_some_and(|it| it.contains("amdhsa")) {
        page.directive(".amdgcn_target", &format!("\"amdgcn-amd-amdhsa--{target}\""), ' ');
    }
    let heading = page.text.len();
    let diagnostics = match options.disassemble {
        true => disassemble::run(&source, target, &mut page),
        false => {
            let includer =
                |name: &str, from: &str| options.text.include(name, from, Some(&options.output));
            let is_object = options.filetype == "obj";
            let mut setting = Setting::new(object::Options::of(target));
            setting.options.wave64 = target.wave_size() == WaveSize::Wave64;
            setting.includer = Some(&includer);
            setting.definitions = &options.text.definitions;
            setting.triple = options.triple.as_deref().or(Some("amdgcn"));
            // Tests of errors have thousands, and the bytes in their comments are what is to be checked.
            (setting.reads_listings, setting.most_errors) = (false, usize::MAX);
            (setting.output, setting.transcribes) =
                (if is_object { Output::Object } else { Output::Raw }, !is_object);
            let mut assembly = assemble(&source, setting)?;
            let diagnostics = std::mem::take(&mut assembly.diagnostics);
            if is_object {
                printing::report(&source, diagnostics)?;
                return output::to_file(&options.output, &assembly.into_bytes()?).map(drop);
            }
            assemble::print(&assembly, target, &mut page);
            diagnostics
        }
    };
    let outcome = printing::report(&source, diagnostics);
    // As with llvm-mc, the good lines of a text with errors are printed, but go to no file.
    let is_piped = options.output == Path::new("-");
    if options.filetype == "asm" && (outcome.is_ok() || is_piped) {
        let is_empty = page.text[heading..].trim().is_empty();
        ensure!(is_piped || !is_empty, "{} holds no code, so nothing is written", source.name);
        output::to_file(&options.output, page.printable().as_bytes())?;
    }
    Ok(outcome?)
}

impl Options {
    fn mode(&self) -> Result<(Target, Printer<'static>), Failure> {
        let usage = |message: String| Failure::Usage(format!("-mattr: {message}"));
        if self.mcpu.vendor() != Vendor::Amd {
            return Err(Failure::Usage(format!(
                "-mcpu: llvm-mc has no {}; use dis and asm",
                self.mcpu
            )));
        }
        let (mut name, mut size, mut true16) = (self.mcpu.to_string(), None, false);
        for attribute in self.mattr.iter().filter(|it| !it.is_empty()).map(|it| it.to_lowercase()) {
            let sign = if attribute.starts_with('-') { '-' } else { '+' };
            match (attribute.trim_start_matches(['+', '-']), sign) {
                ("wavefrontsize32", '+') => size = Some(WaveSize::Wave32),
                ("wavefrontsize64", '+') => size = Some(WaveSize::Wave64),
                ("wavefrontsize32" | "wavefrontsize64", _) => {}
                ("real-true16", _) => true16 = sign == '+',
                (setting @ ("xnack" | "sramecc"), _) => {
                    // llvm-mc passes over a setting that the chip does not have.
                    name = Some(format!("{name}:{setting}{sign}"))
                        .filter(|it| it.parse::<Target>().is_ok())
                        .unwrap_or(name);
                }
                _ => return Err(usage(format!("`{attribute}` is not supported"))),
            }
        }
        let target =
            name.parse().and_then(|it: Target| it.with_wave_size(size.unwrap_or(it.wave_size())));
        Ok((
            target.map_err(|error| usage(error.to_string()))?,
            Printer::new(Style::Vendor).true16(true16),
        ))
    }
}
