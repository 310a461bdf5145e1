//! SASS registers, and how their numbers sit in a field.

use gpuisa_tables::sass::Isa;

use crate::{Argument, OperandFlags, Register, RegisterFile};

/// The register that reads as zero and discards what is written to it.
pub const RZ: Register = r(255);
/// The uniform register that reads as zero. It is the same value on every architecture, however
/// wide its field.
pub const URZ: Register = ur(255);
/// The predicate that always holds.
pub const PT: Register = p(7);
/// The uniform predicate that always holds.
pub const UPT: Register = up(7);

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

/// The uniform predicate `UP<number>`.
pub const fn up(number: u16) -> Register {
    Register::new(RegisterFile::UP, number, 1)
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

/// What a field holds for that register.
pub(super) fn zero_code(isa: &Isa, file: RegisterFile) -> u16 {
    if file == RegisterFile::UR { isa.uniform_zero.into() } else { unchanging(file).0 }
}

/// The number of the register that a field's value stands for.
pub(super) fn number(isa: &Isa, file: RegisterFile, code: i64) -> u16 {
    if file == RegisterFile::UR && code == isa.uniform_zero.into() {
        URZ.first
    } else {
        code as u16
    }
}

/// The value that stands for the register `number`, if there is such a register.
pub(super) fn code(isa: &Isa, file: RegisterFile, number: u16) -> Option<i64> {
    match zero_code(isa, file) {
        zero if number == unchanging(file).0 => Some(zero.into()),
        zero => (number < zero).then_some(number.into()),
    }
}
