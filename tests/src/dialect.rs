//! The library's verbs in the terms that the oracles answer in: whole byte strings and plain text.

use std::fmt;

use anyhow::{Result, bail, ensure};
use gpuisa::text::{Parser, Printer, Style};
use gpuisa::{Instruction, Target, WaveSize};
use gpuisa_probe::llvm_mc::{Assembled, LlvmMc};
use gpuisa_probe::normalize;

use crate::chips::Llvm;

/// A target, and how its text is spelled.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Dialect {
    /// The chip and its wave size.
    pub target: Target,
    /// Whether low halves print as `v1.l`. `None` is the target's default.
    pub true16: Option<bool>,
}

impl Dialect {
    /// With the target's default spelling.
    pub const fn new(target: Target) -> Self {
        Self { target, true16: None }
    }

    /// From the cells of a vector file: a target's name, and `-` or a list such as `no-true16,wave64`.
    pub fn from_cells(target: &str, options: &str) -> Result<Self> {
        let mut dialect = Self::new(target.parse()?);
        for option in options.split(',') {
            match option {
                "-" => {}
                "true16" => dialect.true16 = Some(true),
                "no-true16" => dialect.true16 = Some(false),
                "wave64" => dialect.target = dialect.target.with_wave_size(WaveSize::Wave64)?,
                _ => bail!("unknown option {option}"),
            }
        }
        Ok(dialect)
    }

    /// Whether a 16-bit VGPR prints as `v1.l`. `None` on a chip that has no such names.
    pub fn names_halves(self) -> Option<bool> {
        let parsed = Parser::new(self.target).parse("v_add_f16 v0.l, v0.l, v0.l").ok()?;
        Some(self.print_at(&parsed.instruction, Style::Vendor, 0).ok()?.contains(".l"))
    }

    /// With halves named, if the chip has such names.
    pub fn in_true16(self) -> Self {
        Self { true16: self.names_halves().map(|_| true), ..self }
    }

    /// The oracle for this dialect, if it is one of AMD's.
    pub fn llvm_mc(self) -> LlvmMc {
        let wide = self.target.wave_size() == WaveSize::Wave64;
        let llvm_mc = LlvmMc::new(self.target.name()).wave64(wide);
        // The versions of LLVM have different defaults.
        match self.names_halves() {
            Some(on) => llvm_mc.true16(on),
            None => llvm_mc,
        }
    }

    /// What a version of LLVM assembles from each line.
    pub fn ask(self, llvm: Llvm, lines: &[impl AsRef<str>]) -> Result<Vec<Assembled>> {
        match llvm {
            Llvm::V22 => self.llvm_mc().assemble(lines),
            Llvm::V24 => self.llvm_mc().assemble_newer(lines),
        }
    }

    /// The text of an instruction at `address`, [normalised](normalize).
    pub fn print_at(self, instruction: &Instruction, style: Style, address: u64) -> Result<String> {
        let printer = Printer::new(style).address(address);
        let printer = self.true16.map_or(printer, |on| printer.true16(on));
        let mut text = [0; Printer::MAX_LENGTH];
        let length = printer.print(instruction, &mut text)?;
        Ok(normalize(str::from_utf8(&text[..length])?))
    }

    /// The text of the one instruction that fills `bytes`, at address 0.
    pub fn disassemble(self, bytes: &[u8], style: Style) -> Result<String> {
        let instruction = gpuisa::decode(self.target, bytes)?;
        let text = self.print_at(&instruction, style, 0)?;
        ensure!(instruction.length() == bytes.len(), "{text} is {} bytes", instruction.length());
        Ok(text)
    }

    /// The bytes of one line, at address 0.
    pub fn assemble(self, line: &str) -> Result<Vec<u8>> {
        encode(&Parser::new(self.target).in_stream().parse(line)?.instruction)
    }
}

impl fmt::Display for Dialect {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let spelling = self.true16.map_or("", |on| if on { " true16" } else { " no-true16" });
        write!(f, "{:?}{spelling}", self.target)
    }
}

/// The bytes of an instruction.
pub fn encode(instruction: &Instruction) -> Result<Vec<u8>> {
    let mut bytes = vec![0; instruction.length()];
    instruction.encode(&mut bytes)?;
    Ok(bytes)
}
