//! The meaning of each bit.

use core::ops::Range;

use crate::{Modifier, OperandFlags};

/// A run of an instruction's bits with one meaning. A value that is split has a field for each run.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Field {
    /// What the bits are for.
    pub role: Role,
    /// Where they are. Bit 0 is the lowest bit of the first byte.
    pub bits: Range<usize>,
    /// How many lower bits of the same value stand in other fields.
    pub shift: usize,
}

/// What bits are for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Role {
    /// They pick the operation.
    Opcode,
    /// They pick the second operation of a VOPD instruction.
    PairedOpcode,
    /// They have one value in this form: they tell the format or the form, or are reserved.
    Fixed,
    /// The vendor's tools accept any value, and do not print it.
    Ignored,
    /// They hold a part of the operand with this index.
    Operand(usize, OperandPart),
    /// They hold this modifier. In SASS it is the one that is set, or else any of the field's.
    Modifier(Modifier),
    /// AMD: they hold the [`literal`](crate::Instruction::literal).
    Literal,
    /// SASS: they hold the guard's predicate, or its `!`.
    Guard(OperandPart),
    /// SASS: they hold a part of the [`Control`](crate::sass::Control).
    Control(ControlField),
}

/// A part of an operand that has bits of its own.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum OperandPart {
    /// The register or the number.
    Value,
    /// One flag.
    Flag(OperandFlags),
    /// Whether the operand is there, and not `off`.
    Enable,
    /// A constant's bank, or the register that names it.
    Bank,
    /// The offset of a constant or an address.
    Offset,
    /// A second register in an address.
    Index,
    /// The descriptor of an address.
    Descriptor,
    /// A suffix that picks a part, a size or a scale.
    Selector,
}

/// A part of a SASS instruction's [`Control`](crate::sass::Control). The numbers never change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
#[repr(u8)]
pub enum ControlField {
    /// The stall.
    Stall = 1,
    /// The bit that is clear when the instruction yields.
    Yield = 2,
    /// The write barrier.
    WriteBarrier = 3,
    /// The read barrier.
    ReadBarrier = 4,
    /// The barriers to wait for.
    WaitMask = 5,
}

impl Field {
    /// Its value in an instruction's bytes. No field has more than 64 bits.
    pub fn value(&self, code: &[u8]) -> u64 {
        let bit = |at: usize| code.get(at / 8).map_or(0, |byte| u64::from(byte >> (at % 8) & 1));
        self.bits.clone().take(MAX_WIDTH).zip(0..).fold(0, |all, (at, to)| all | bit(at) << to)
    }
}

pub(crate) const MAX_WIDTH: usize = u64::BITS as usize;
