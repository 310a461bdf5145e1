//! How registers' numbers sit in a field.

use gpuisa_tables::sass::Isa;

use super::{PT, RZ, URZ};
use crate::RegisterFile;

/// The number of the register of `file` whose value never changes, and the letter that spells it.
pub(crate) const fn unchanging(file: RegisterFile) -> (u16, u8) {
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
