//! A second view of the shapes, for speed.
//!
//! Most compiled instructions are up to four operand codes and nothing else. Their kinds follow each
//! other at random, so the decoder and the encoder handle all four lanes without a branch, and leave
//! what a lane cannot vouch for to the [`Slot`](super::Slot)s.

use super::{Family, Filter, HAS_AMPLE_MEMORY, MOST_LANES, Row};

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
    /// The shape's audience, plus the marks below.
    pub audience: u8,
}

impl Lanes {
    /// Marks the last of a row's run.
    pub const LAST: u8 = 0x80;
    /// Marks a shape that always has a literal.
    pub const HAS_LITERAL: u8 = 0x40;
}

impl Family {
    /// The lanes of a form, if it has any.
    #[inline(always)]
    pub fn lanes_of(&self, row: u16, shape: u16) -> Option<&Lanes> {
        self.lanes.get(if HAS_AMPLE_MEMORY {
            usize::from(*self.lanes_by_shape.get(usize::from(shape))?)
        } else {
            self.find_lanes(*self.rows.get(usize::from(row))?, shape)?
        })
    }

    #[inline(always)]
    const fn find_lanes(&self, row: Row, shape: u16) -> Option<usize> {
        let mut index = row.lanes();
        while index < self.lanes.len() {
            if self.lanes[index].shape == shape.wrapping_sub(row.shape()) as u8 {
                return Some(index);
            } else if self.lanes[index].audience & Lanes::LAST != 0 {
                break;
            }
            index += 1;
        }
        None
    }

    /// Fills `lanes_by_shape` with what that search finds.
    #[allow(dead_code, reason = "there is none without an AMD family")]
    pub(super) const fn indexed(mut self) -> Self {
        let mut at = 0;
        while at < self.rows.len() {
            let (row, mut shape) = (self.rows[at], self.rows[at].shape() as usize);
            while shape < self.lanes_by_shape.len() {
                if let Some(index) = self.find_lanes(row, shape as u16) {
                    self.lanes_by_shape[shape] = index as u16;
                }
                if self.shapes[shape].is_last() {
                    break;
                }
                shape += 1;
            }
            at += 1;
        }
        self
    }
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
#[derive(Clone, Copy)]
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

impl Lane {
    /// For a first operand that is no code but a number in the low 16 bits, as in the delays and waits that
    /// are one instruction in six from gfx11 on. Its base undoes the code of an operand that has none.
    pub const IMMEDIATE: Self = Self {
        rotation: 0,
        mask: u16::MAX,
        base: u16::MAX,
        sign_bits: [31; 2],
        filters: [Filter::EMPTY; 2],
    };
}

/// Room for any byte spares the index its check.
const ROOM: usize = if HAS_AMPLE_MEMORY { 256 } else { MOST_LANES };

/// All [`Lane`]s of a family, with an array for each member. A processor indexes those at no cost.
pub struct LaneTable {
    rotations: [u8; ROOM],
    masks: [u16; ROOM],
    bases: [u16; ROOM],
    sign_bits: [[u8; 2]; ROOM],
    filters: [[Filter; ROOM]; 2],
}

impl LaneTable {
    /// Takes the lanes apart.
    pub const fn new(lanes: &[Lane]) -> Self {
        let (masks, filters) = ([0; _], [[Filter::EMPTY; _]; _]);
        let mut table =
            Self { rotations: [0; _], masks, bases: masks, sign_bits: [[0; 2]; _], filters };
        let mut at = 0;
        while at < lanes.len() {
            Lane {
                rotation: table.rotations[at],
                mask: table.masks[at],
                base: table.bases[at],
                sign_bits: table.sign_bits[at],
                filters: [table.filters[0][at], table.filters[1][at]],
            } = lanes[at];
            at += 1;
        }
        table
    }

    /// The lane with this index.
    #[inline(always)]
    pub fn get(&self, index: u8) -> Lane {
        let at = usize::from(index).min(ROOM - 1);
        Lane {
            rotation: self.rotations[at],
            mask: self.masks[at],
            base: self.bases[at],
            sign_bits: self.sign_bits[at],
            filters: [self.filters[0][at], self.filters[1][at]],
        }
    }

    /// One of its filters, without loading the other.
    #[inline(always)]
    pub fn filter(&self, index: u8, is_wave64: bool) -> Filter {
        self.filters[usize::from(is_wave64)][usize::from(index).min(ROOM - 1)]
    }
}

/// Looks at all of a format's source fields at once, for the codes that call for more words.
pub struct SourceTest {
    /// The lowest bit of each field.
    lowest: u64,
    /// The highest bit of each.
    highest: u64,
    /// Those highest bits that are clear in 255.
    ninth: u64,
}

impl SourceTest {
    /// For fields with these starts and widths. A width is 8, 9, or 0 for no field.
    pub const fn new(mut fields: &[[u8; 2]]) -> Self {
        let mut test = Self { lowest: 0, highest: 0, ninth: 0 };
        while let &[[start, width], ref others @ ..] = fields {
            if width != 0 && start + width <= 64 {
                test.lowest |= 1 << start;
                test.highest |= 1 << (start + width - 1);
                test.ninth |= (width as u64 - 8) << (start + width - 1);
            }
            fields = others;
        }
        test
    }

    /// The highest bit of each field whose code is from 256 - `2^bit` to 255. Adding to a field carries
    /// into its highest bit only if all between are set.
    #[inline(always)]
    const fn high_codes(&self, bit: u32, word: u64) -> u64 {
        let first = self.lowest << bit;
        let carried = (word & self.highest.wrapping_sub(first)).wrapping_add(first);
        carried & (word ^ self.ninth) & self.highest
    }

    /// Whether a field holds 255.
    #[inline(always)]
    pub const fn finds_literal(&self, word: u64) -> bool {
        self.high_codes(0, word) != 0
    }

    /// Whether one holds 224 to 254. All other codes that call for more words are among those.
    #[inline(always)]
    pub const fn finds_rare_code(&self, word: u64) -> bool {
        self.high_codes(5, word) != self.high_codes(0, word)
    }
}

/// An operand beside the four lanes.
#[derive(Clone, Copy)]
pub enum OddOperand {
    /// A number in the low 16 bits, all of whose values decode, at this index.
    Immediate(u8),
    /// The same, for a branch target.
    Branch(u8),
    /// The same, for wait counts.
    Wait(u8),
    /// The register in the lane at this index is no VGPR but an accumulator.
    Accumulator(u8),
    /// A fifth operand code, in the [`Lane`] that has this index.
    Fifth(u8),
}
