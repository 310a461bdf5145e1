//! AMD's registers: their names in text, and their operand codes.

use gpuisa_tables::amd::{Classes, Code, Isa};

use crate::types::operand::tag;
use crate::types::writer::Writer;
use crate::{Operand, Register, RegisterFile};

/// How the registers of a file are named.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Naming {
    /// `s4`, `s[4:5]`
    Numbered,
    /// `vcc`, `vcc_lo`, `vcc_hi`
    Halves,
    /// `m0`
    Single,
}

pub(super) fn naming(file: RegisterFile) -> Naming {
    use RegisterFile as File;
    match file {
        File::V | File::A | File::S | File::TTMP | File::R | File::UR | File::P | File::UP => {
            Naming::Numbered
        }
        File::VCC | File::EXEC | File::FLAT_SCRATCH | File::XNACK_MASK | File::TBA | File::TMA => {
            Naming::Halves
        }
        _ => Naming::Single,
    }
}

pub(crate) fn write_register<'w, 'b>(
    out: &'w mut Writer<'b>,
    register: Register,
) -> &'w mut Writer<'b> {
    let (first, count) = (i64::from(register.first), i64::from(register.count));
    out.text(register.file.name());
    match (naming(register.file), first, count) {
        (Naming::Numbered, _, ..=1) => out.decimal(first),
        (Naming::Numbered, ..) => {
            out.byte(b'[').decimal(first).byte(b':').decimal(first + count - 1).byte(b']')
        }
        (Naming::Halves, 0, 1) => out.text("_lo"),
        (Naming::Halves, 1, 1) => out.text("_hi"),
        _ => out,
    }
}

pub(super) const VGPR_TAG: u8 = tag::REGISTER + RegisterFile::V.0;
/// The bit of a 16-bit operand's code that picks the high half of a VGPR.
pub(super) const HIGH_HALF: u32 = 128;

/// Whether so many registers can start at `code`. The trap handler's come only in powers of two.
pub(super) fn has_room(code: Code, count: u8) -> bool {
    (count <= code.room) & ((count != 3) | (code.tag != tag::register(RegisterFile::TTMP.0)))
}

/// The operand that `code` names in a field of `count` registers.
pub(super) fn operand_of(code: Code, count: u8) -> Operand {
    Operand::pack(code.tag, count.min(code.max_count), i32::from(code.payload) as u32)
}

/// The code that would name `operand`. Only its meaning tells whether it does.
pub(super) fn code_of(isa: &Isa, operand: Operand) -> u32 {
    const LAST_NATURAL: i32 = 64;
    let first = isa.codes.firsts.get(usize::from(operand.tag())).copied().unwrap_or(u16::MAX);
    let steps = match operand.payload() as i32 {
        // The negative integers follow the others, going down.
        negative @ ..0 => LAST_NATURAL.wrapping_sub(negative),
        other => other,
    };
    u32::from(first).wrapping_add_signed(steps)
}

/// The class of an operand that fits its field.
pub(super) fn class_of(isa: &Isa, operand: Operand) -> Classes {
    isa.codes.meaning(code_of(isa, operand)).class
}

/// The multiple that a register's number must be.
pub(super) fn alignment(register: Register) -> u16 {
    match register.count {
        _ if matches!(register.file, RegisterFile::V | RegisterFile::A) => 1,
        ..=1 => 1,
        2 => 2,
        _ => 4,
    }
}
