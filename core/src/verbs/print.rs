//! Printing.

use core::fmt;

use super::{dispatch, try_fast};
use crate::types::instruction::NO_SUCH_OPERAND;
use crate::types::text::{Printer, Style};
use crate::types::writer::{Writer, as_text};
use crate::{Error, ErrorKind, Instruction, Register, RegisterFile, amd, sass};

impl Printer<'_> {
    /// Writes the text to the start of `buffer`, and returns its length. The bytes behind it are
    /// scratch space.
    #[inline]
    pub fn print(&self, instruction: &Instruction, buffer: &mut [u8]) -> Result<usize, Error> {
        if !self.is_exact() {
            try_fast!(instruction.target(), print(instruction, self, buffer), length => fitted(length, buffer.len()));
        }
        self.print_compactly(instruction, buffer)
    }

    #[cfg_attr(feature = "fast", inline(never))]
    fn print_compactly(
        &self,
        instruction: &Instruction,
        buffer: &mut [u8],
    ) -> Result<usize, Error> {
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
}

#[inline]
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
