//! SASS registers, and how their numbers sit in a field.

use gpuisa_tables::sass::Bits;

use crate::{Argument, OperandFlags, Register, RegisterFile};

/// The register that reads as zero and discards what is written to it.
pub const RZ: Register = r(255);
/// The uniform register that reads as zero. It is the same value on every architecture, however
/// wide its field.
pub const URZ: Register = ur(255);
/// The predicate that always holds.
pub const PT: Register = p(7);

/// The register `R<number>`.
pub const fn r(number: u16) -> Register {
    Register::new(RegisterFile::R, number, 1)
}

/// The uniform register `UR<number>`.
pub const fn ur(number: u16) -> Register {
    Register::new(RegisterFile::UR, number, 1)
}

/// The predicate `P<number>`.
pub const fn p(number: u16) -> Register {
    Register::new(RegisterFile::P, number, 1)
}

impl Register {
    /// SASS: keeps the value in the operand cache for the next instruction, as in `R1.reuse`.
    pub fn reuse(self) -> Argument {
        Argument::from(self).with(OperandFlags::REUSE)
    }
}

/// The number of the register of `file` whose value never changes, and the letter that spells it.
pub(super) fn unchanging(file: RegisterFile) -> (u16, u8) {
    match file {
        RegisterFile::P | RegisterFile::UP => (PT.first, b'T'),
        _ => (RZ.first, b'Z'),
    }
}

/// The register number that `value` stands for in `field`.
#[inline]
pub(super) fn number(file: RegisterFile, field: Bits, value: u32) -> u16 {
    if value == field.maximum() { unchanging(file).0 } else { value as u16 }
}

/// A word with the register `number` in `field`, if it fits.
#[inline]
pub(super) fn place(file: RegisterFile, field: Bits, number: u16) -> Option<u128> {
    match u32::from(number) {
        _ if number == unchanging(file).0 => Some(field.place(u32::MAX)),
        value => (value < field.maximum()).then(|| field.place(value)),
    }
}
