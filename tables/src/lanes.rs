//! A second view of the AMD shapes, for speed.
//!
//! Most compiled instructions are up to four operand codes and nothing else. Their kinds follow each
//! other at random, so the decoder and the encoder handle all four lanes without a branch, and leave
//! what a lane cannot vouch for to the [`Slot`](crate::amd::Slot)s.

use crate::amd::{Classes, Code};

/// All that the fast paths need of a shape.
pub struct Lanes {
    /// The bits of the lanes' NEG and ABS flags.
    pub signs: u64,
    /// All bits but those, the offset's, the opcode's and the operands'.
    pub mask: u64,
    /// Those bits with default modifiers, no other flags and no ignored bits.
    pub usual: u64,
    /// The default modifier values.
    pub modifiers: u64,
    /// The low bits of the word that hold a memory offset.
    pub offset_mask: u16,
    /// Where that offset goes among the modifier values.
    pub offset_place: u8,
    /// The first operands. One that is not a plain code, or is not there, reads as `off`.
    pub lanes: [Lane; 4],
    /// The one operand that is a plain number, if there is one.
    pub number: Option<NumberLane>,
    /// How many operands the shape has.
    pub operand_count: u8,
    /// A bit for each operand that no lane holds, or holds only with the usual modifiers.
    pub elsewhere: u8,
    /// Whether the lanes hold all of the shape's usual word, on every chip.
    pub is_whole: bool,
}

/// An operand code of a fixed width, in the first 64 bits.
pub struct Lane {
    /// Rotating the word right by this scales the field into place.
    pub rotation: u8,
    /// The field's bits, once there.
    pub mask: u16,
    /// The code for a field of zeros.
    pub base: u16,
    /// The bits of its NEG and ABS flags, or a bit that is not in [`Lanes::signs`].
    pub sign_bits: [u8; 2],
    /// For wave32 and for wave64.
    pub filters: [Filter; 2],
}

/// An operand in the low 16 bits, all of whose values decode.
#[derive(Clone, Copy)]
pub struct NumberLane {
    /// Whether it is the second operand and not the first.
    pub is_second: bool,
    /// What it is.
    pub kind: NumberKind,
}

/// The [`Codec`](crate::amd::Codec)s that a [`NumberLane`] can have.
#[derive(Clone, Copy, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum NumberKind {
    Immediate,
    Branch,
    Wait,
}

const NO_ROOM_FOR_TWO: u16 = 1 << 13;
const NO_ROOM_FOR_MORE: u16 = 1 << 14;
const WIDEST: u8 = 32;

const _: () = assert!(Classes::all().bits() < NO_ROOM_FOR_TWO);

/// Makes an operand of a [`LaneCode`], and leaves in it the traits that the lane cannot vouch for.
/// Its sign extends over the payload.
#[derive(Clone, Copy)]
pub struct Filter(i32);

impl Filter {
    /// For a lane without an operand.
    pub const EMPTY: Self = Self(0);

    /// For a lane of `count` registers that accepts these classes.
    pub const fn new(accepts: Classes, count: u8) -> Self {
        let room = match count {
            ..=1 => 0,
            2 => NO_ROOM_FOR_TWO,
            _ => NO_ROOM_FOR_MORE,
        };
        let doubts = accepts.complement().bits() | room;
        Self(i32::MIN | (doubts as i32) << 16 | (count as i32) << 8 | 0xff)
    }
}

/// A code in the bit layout of an operand, with a mask in place of its count and with traits in place
/// of its flags: its class, and whether few registers follow it.
#[derive(Clone, Copy)]
pub struct LaneCode(u64);

impl LaneCode {
    /// The same codes, packed.
    pub const fn all(codes: &[Code; 512]) -> [Self; 512] {
        let mut packed = [Self(0); 512];
        let mut index = 0;
        while index < codes.len() {
            let Code { class, payload, tag, room, max_count } = codes[index];
            // Masking a count gives 1 only where the count is 1.
            let room = if max_count == 1 { 1 } else { room };
            // No lane accepts an extension, so it serves for the reserved codes too.
            let class = if class.is_empty() { Classes::EXTENSION } else { class };
            let traits = class.bits()
                | if room < 2 { NO_ROOM_FOR_TWO } else { 0 }
                | if room < WIDEST { NO_ROOM_FOR_MORE } else { 0 };
            packed[index] = Self(
                (payload as u64) << 32
                    | (traits as u64) << 16
                    | (max_count as u64) << 8
                    | tag as u64,
            );
            index += 1;
        }
        packed
    }

    /// The bits of its operand, unless some of [`DOUBTS`](Self::DOUBTS) are left in them.
    #[inline]
    pub const fn filtered(self, filter: Filter) -> u64 {
        self.0 & filter.0 as u64
    }

    /// Not zero if it is the literal.
    #[inline]
    pub const fn literal_bit(self) -> u32 {
        self.0 as u32 & (Classes::LITERAL.bits() as u32) << 16
    }

    /// Where its traits are.
    pub const DOUBTS: u64 = 0xffff_0000;
}
