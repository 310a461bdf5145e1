//! AMD's registers: their names in Rust and in text, and their operand codes.

use gpuisa_tables::amd::{Classes, Code, Isa};

use crate::operand::tag;
use crate::writer::Writer;
use crate::{Operand, Register, RegisterFile};

/// A vector register. `v(4).span(2)` is `v[4:5]`.
pub const fn v(number: u16) -> Register {
    Register::new(RegisterFile::V, number, 1)
}

/// A scalar register. `s(4).span(2)` is `s[4:5]`.
pub const fn s(number: u16) -> Register {
    Register::new(RegisterFile::S, number, 1)
}

/// An accumulator register of CDNA. `a(0).span(4)` is `a[0:3]`.
pub const fn a(number: u16) -> Register {
    Register::new(RegisterFile::A, number, 1)
}

/// A trap handler's scalar register.
pub const fn ttmp(number: u16) -> Register {
    Register::new(RegisterFile::TTMP, number, 1)
}

/// `vcc` in wave64, and `vcc_lo` in wave32.
pub const VCC: Register = Register::new(RegisterFile::VCC, 0, 1).lane_mask();
/// `exec` in wave64, and `exec_lo` in wave32.
pub const EXEC: Register = Register::new(RegisterFile::EXEC, 0, 1).lane_mask();
/// `m0`
pub const M0: Register = Register::new(RegisterFile::M0, 0, 1);
/// `null`, at any width.
pub const NULL: Register = Register::new(RegisterFile::NULL, 0, 1);
/// `src_scc`
pub const SCC: Register = Register::new(RegisterFile::SRC_SCC, 0, 1);

impl Register {
    /// A lane mask that starts here: one register in wave32, and two in wave64. Its
    /// [`count`](Self::count) is 0 until an instruction is built from it.
    pub const fn lane_mask(self) -> Self {
        self.span(0)
    }
}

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
