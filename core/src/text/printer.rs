//! The printer, and its options.

use core::fmt;

use crate::instruction::NO_SUCH_OPERAND;
use crate::target::dispatch;
use crate::writer::{Writer, as_text};
use crate::{Error, ErrorKind, Instruction, Register, RegisterFile, amd, sass};

/// How much a [`Printer`] shows.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Style {
    /// What `llvm-mc` or `nvdisasm` prints, spacing aside.
    #[default]
    Vendor,
    /// Vendor text plus all that it loses, so that it parses back to an equal instruction.
    Exact,
}

/// Prints instructions.
#[derive(Clone, Copy, Debug, Default)]
pub struct Printer<'a> {
    pub(crate) style: Style,
    pub(crate) true16: Option<bool>,
    pub(crate) address: u64,
    pub(crate) label: Option<&'a str>,
}

impl<'a> Printer<'a> {
    /// No instruction's text is longer than this many bytes, plus its label.
    pub const MAX_LENGTH: usize = 384;

    /// A printer for an instruction at address 0.
    pub const fn new(style: Style) -> Self {
        Self { style, true16: None, address: 0, label: None }
    }

    /// Whether low halves print as `v1.l` or as `v1`, on targets that address halves. The default is
    /// llvm-mc's for the target.
    pub const fn true16(self, true16: bool) -> Self {
        Self { true16: Some(true16), ..self }
    }

    /// Where the instruction is. SASS prints branch targets as addresses.
    pub const fn address(self, address: u64) -> Self {
        Self { address, ..self }
    }

    /// Prints `label` in place of the branch target.
    pub const fn label(self, label: &'a str) -> Self {
        Self { label: Some(label), ..self }
    }

    /// Writes the text to the start of `buffer`, and returns its length. The bytes behind it are
    /// scratch space.
    pub fn print(&self, instruction: &Instruction, buffer: &mut [u8]) -> Result<usize, Error> {
        let room = buffer.len();
        let mut out = Writer::new(buffer);
        dispatch!(instruction.target().require_isa()?, print::print(instruction, self, &mut out));
        fitted(out.length(), room)
    }

    /// The same for the operand at `index` alone, even one that the instruction's text leaves out.
    pub fn print_operand(
        &self,
        instruction: &Instruction,
        index: usize,
        buffer: &mut [u8],
    ) -> Result<usize, Error> {
        let (isa, room) = (instruction.target().require_isa()?, buffer.len());
        let mut out = Writer::new(buffer);
        dispatch!(isa, print::print_operand(instruction, index, self, &mut out))
            .ok_or(NO_SUCH_OPERAND)?;
        fitted(out.length(), room)
    }

    pub(crate) fn is_exact(&self) -> bool {
        self.style == Style::Exact
    }
}

fn fitted(length: usize, room: usize) -> Result<usize, Error> {
    let too_small =
        || Error::new(ErrorKind::BufferTooSmall, "the text needs {} bytes").with(length as u32);
    if length <= room { Ok(length) } else { Err(too_small()) }
}

/// `v1`, `s[4:7]` or `vcc_lo`. SASS, whose text names only the first of several, gets `R[4:7]`.
impl fmt::Display for Register {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        use RegisterFile as File;
        let mut buffer = [0; 48];
        let mut out = Writer::new(&mut buffer);
        match (self.file, self.count) {
            (File::R | File::UR | File::P | File::UP | File::B, 1) => {
                sass::print_register(*self, &mut out)
            }
            _ => drop(amd::write_register(&mut out, *self)),
        }
        let length = out.length();
        f.pad(as_text(&buffer, length))
    }
}

/// Vendor style, or exact style with `{:#}`.
impl fmt::Display for Instruction {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let printer = Printer::new(if f.alternate() { Style::Exact } else { Style::Vendor });
        let mut buffer = [0; Printer::MAX_LENGTH];
        let length = printer.print(self, &mut buffer).map_err(|_| fmt::Error)?;
        f.pad(as_text(&buffer, length))
    }
}
