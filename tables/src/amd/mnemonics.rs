//! The names of a family's opcodes. Each is a head and a tail, such as `v_cmp_lt` and `_f32`, which
//! take a quarter of the flash of whole names.

use super::Row;
use crate::names::{is_same, slot_of};

/// No piece is longer.
pub const LONGEST_PIECE: usize = 32;
/// Marks a name that is to be found in [`Isa::own_names`](super::Isa::own_names).
pub const OWN_NAME: u16 = 0x8000;
/// Marks the opcode number of a name that is only for VOP3.
pub const LONG_NAME: u16 = 0x4000;

/// A family's mnemonics and their other spellings, by number. The first numbers are those of the rows.
pub struct Mnemonics {
    /// All pieces, and padding.
    pub(super) pool: &'static [u8],
    /// Where each piece starts in the pool, and then where the last ends. The first is empty.
    pub(super) starts: &'static [u16],
    /// The pieces of each name, in 12 bits each. A row has none if its name is not the whole family's.
    pub(super) names: &'static [[u8; 3]],
    /// For each name behind those of the rows, its opcode or [`OWN_NAME`].
    pub(super) other_opcodes: &'static [u16],
    /// The perfect hash: a seed for each bucket, and the number of the name in each slot.
    pub(super) seeds: &'static [u16],
    pub(super) slots: &'static [u16],
}

/// A head or a tail.
#[derive(Clone, Copy)]
pub struct Piece {
    /// Its text, with whatever follows it in the pool.
    pub padded: &'static [u8; LONGEST_PIECE],
    /// The length of that text.
    pub length: usize,
}

impl Piece {
    /// Its text.
    #[inline]
    pub fn text(self) -> &'static [u8] {
        self.padded.get(..self.length).unwrap_or(&[])
    }
}

impl Mnemonics {
    /// Those of a build without text support.
    pub const EMPTY: Self =
        Self { pool: &[], starts: &[], names: &[], other_opcodes: &[], seeds: &[], slots: &[] };

    /// The head and the tail of the name with this number, if there is one.
    #[inline]
    pub fn pieces(&self, number: u16) -> Option<[Piece; 2]> {
        let &[low, middle, high] = self.names.get(usize::from(number))?;
        let both =
            Some(u32::from_le_bytes([low, middle, high, 0]) as usize).filter(|&it| it != 0)?;
        Some([self.piece(both & 0xfff)?, self.piece(both >> 12)?])
    }

    #[inline]
    fn piece(&self, index: usize) -> Option<Piece> {
        let [start, end] = self.starts.get(index..index + 2)?.first_chunk()?.map(usize::from);
        let padded = self.pool.get(start..start + LONGEST_PIECE)?.first_chunk()?;
        Some(Piece { padded, length: end.wrapping_sub(start) })
    }

    /// The number of `name` in any letter case, and its opcode or [`OWN_NAME`].
    #[inline]
    pub fn find(&self, name: &[u8], rows: &[Row]) -> Option<(u16, u16)> {
        let number = *self.slots.get(slot_of(name, self.seeds, self.slots.len())?)?;
        let [head, tail] = self.pieces(number)?;
        let (start, end) = name.split_at_checked(head.length)?;
        let row_count = self.names.len().wrapping_sub(self.other_opcodes.len());
        let opcode = match usize::from(number).checked_sub(row_count) {
            Some(other) => *self.other_opcodes.get(other)?,
            None => rows.get(usize::from(number))?.opcode(),
        };
        (is_same(start, head.text()) && is_same(end, tail.text())).then_some((number, opcode))
    }
}
