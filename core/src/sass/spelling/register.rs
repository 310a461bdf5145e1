//! Registers in text: `R1`, `RZ`, `UR4`, `PT`.

use super::super::register::unchanging;
use super::take_segment;
use crate::types::text::Symbol;
use crate::types::text::cursor::{Cursor, decimal};
use crate::types::writer::Writer;
use crate::{Register, RegisterFile};

const FILES: [RegisterFile; 4] =
    [RegisterFile::R, RegisterFile::UR, RegisterFile::P, RegisterFile::UP];

pub(crate) fn print(register: Register, out: &mut Writer) {
    match register.file {
        RegisterFile::R => out.byte(b'R'),
        RegisterFile::P => out.byte(b'P'),
        RegisterFile::UR => out.text("UR"),
        file => out.text(file.name()),
    };
    match unchanging(register.file) {
        (number, letter) if number == register.first => out.byte(letter),
        _ => out.decimal(register.first.into()),
    };
}

/// Takes a register, or nothing. It may be in lower case, unless the caller has a constant of that name.
pub(crate) fn take(cursor: &mut Cursor) -> Option<Register> {
    let mut ahead = *cursor;
    let name = take_segment(&mut ahead);
    let is_constant = || matches!(cursor.resolve(cursor.peek_word()), Some(Symbol::Constant(_)));
    let register = FILES.into_iter().find_map(|file| {
        let (number, letter) = unchanging(file);
        let (prefix, digits) = name.split_at_checked(file.name().len())?;
        let first = match prefix.eq_ignore_ascii_case(file.name().as_bytes()).then_some(digits)? {
            [last] if last.to_ascii_uppercase() == letter => number,
            // `R255` is no register, and must not be read as `RZ`.
            digits => {
                decimal(digits).map(|first| if first == number { u16::MAX } else { first })?
            }
        };
        Some(Register::new(file, first, 1))
    });
    let register = register.filter(|_| !name.iter().any(u8::is_ascii_lowercase) || !is_constant());
    register.inspect(|_| *cursor = ahead)
}
