//! A second view of the shapes, for speed.
//!
//! Most compiled instructions are up to four operand codes and nothing else. Their kinds follow each
//! other at random, so the decoder and the encoder handle all four lanes without a branch, and leave
//! what a lane cannot vouch for to the [`Slot`](super::Slot)s.

use super::Filter;

/// All that the fast paths need of a shape. A row has several in a run.
pub struct Lanes {
    /// The first operands, as indices of [`Lane`]s. One that is no plain code, or is not there, reads
    /// as `off`.
    pub lanes: [u8; 4],
    /// The index of its [`UsualWord`].
    pub usual: u8,
    /// How many operands the shape has.
    pub operand_count: u8,
    /// Which of the row's shapes it is for.
    pub shape: u8,
    /// The shape's audience, plus [`LAST`](Self::LAST).
    pub audience: u8,
}

impl Lanes {
    /// Marks the last of a row's run.
    pub const LAST: u8 = 0x80;
}

/// The words that a [`Lanes`] is for.
pub struct UsualWord {
    /// All bits but the operands', the opcode's, the signs and the offset's.
    pub mask: u64,
    /// Those bits with default modifiers, no other flags and no ignored bits.
    pub bits: u64,
    /// The bits of the lanes' NEG and ABS flags.
    pub signs: u64,
    /// The default modifier values.
    pub modifiers: u16,
    /// The low bits of the word that hold a memory offset.
    pub offset_mask: u16,
    /// Where that offset goes among the modifier values.
    pub offset_place: u8,
    /// The index of its format.
    pub format: u8,
    /// The one operand that the four lanes do not hold, if there is one.
    pub odd: Option<OddOperand>,
}

/// An operand code of a fixed width, in the first 64 bits.
pub struct Lane {
    /// Rotating the word right by this scales the field into place.
    pub rotation: u8,
    /// The field's bits, once there.
    pub mask: u16,
    /// The code for a field of zeros.
    pub base: u16,
    /// The bits of its NEG and ABS flags, or a bit that is not in [`UsualWord::signs`].
    pub sign_bits: [u8; 2],
    /// For wave32 and for wave64.
    pub filters: [Filter; 2],
}

/// An operand beside the four lanes.
#[derive(Clone, Copy)]
pub enum OddOperand {
    /// A number in the low 16 bits, all of whose values decode, at this index: 0 or 1.
    Immediate(u8),
    /// The same, for a branch target.
    Branch(u8),
    /// The same, for wait counts.
    Wait(u8),
    /// A fifth operand code, in the [`Lane`] that has this index.
    Fifth(u8),
}
