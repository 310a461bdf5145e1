//! The fast path for operands such as `v7`, `s[2:3]`, `64` and `vcc`. These kinds follow each other at
//! random, so a table tells them apart, and no branch does.

use crate::operand::tag;
use crate::writer::{Writer, small_decimal};
use crate::{Operand, RegisterFile as File};

pub(super) const COMMA: [u8; 2] = *b", ";

/// Holds the longest operand, and all that whole-word copies write behind it.
const ROOM: usize = 32;
/// A count that stands for all higher ones too.
const MANY: u8 = 3;

/// A name, then perhaps a number, then perhaps the end of a range.
#[repr(align(4))]
struct Spelling {
    /// The operands that it is for: their tag, and their least and greatest count.
    tag: u8,
    counts: [u8; 2],
    /// The bits that must be clear in their number.
    refused: u8,
    name: [u8; 8],
    name_length: u8,
    /// Masks for the lengths of the number and of the end. Zero leaves that part out.
    number_mask: u8,
    end_mask: u8,
}

impl Spelling {
    const fn word(tag: u8, count: u8, text: &[u8]) -> Self {
        let mut name = [0; 8];
        name.split_at_mut(text.len()).0.copy_from_slice(text);
        let (counts, name_length) = ([count; 2], text.len() as u8);
        Self { tag, counts, refused: u8::MAX, name, name_length, number_mask: 0, end_mask: 0 }
    }

    const fn number(tag: u8, count: u8, prefix: &[u8]) -> Self {
        Self { refused: 0, number_mask: 3, ..Self::word(tag, count, prefix) }
    }

    const fn range(tag: u8, counts: [u8; 2], prefix: &[u8], alignment: u8) -> Self {
        Self { counts, refused: alignment - 1, end_mask: 7, ..Self::number(tag, 0, prefix) }
    }
}

static SPELLINGS: [Spelling; 14] = [
    Spelling::number(tag::register(File::V.0), 1, b"v"),
    Spelling::range(tag::register(File::V.0), [2, MANY], b"v[", 1),
    Spelling::number(tag::register(File::A.0), 1, b"a"),
    Spelling::range(tag::register(File::A.0), [2, MANY], b"a[", 1),
    Spelling::number(tag::register(File::S.0), 1, b"s"),
    Spelling::range(tag::register(File::S.0), [2, 2], b"s[", 2),
    Spelling::range(tag::register(File::S.0), [MANY, MANY], b"s[", 4),
    Spelling::word(tag::register(File::VCC.0), 1, b"vcc_lo"),
    Spelling::word(tag::register(File::VCC.0), 2, b"vcc"),
    Spelling::word(tag::register(File::EXEC.0), 1, b"exec_lo"),
    Spelling::word(tag::register(File::EXEC.0), 2, b"exec"),
    Spelling::word(tag::register(File::NULL.0), 1, b"null"),
    Spelling::number(tag::INLINE_INTEGER, 0, b""),
    Spelling::word(tag::OFF, 0, b"off"),
];

const TAGS: usize = 64;

/// For each tag and count, its place among the spellings, or one past them.
#[expect(clippy::indexing_slicing, reason = "the compiler evaluates it")]
static PLACES: [[u8; MANY as usize + 1]; TAGS] = {
    let (mut places, mut place) = ([[u8::MAX; _]; _], 0);
    while place < SPELLINGS.len() {
        let Spelling { tag, counts: [least, greatest], .. } = SPELLINGS[place];
        places[tag as usize][least as usize] = place as u8;
        places[tag as usize][greatest as usize] = place as u8;
        place += 1;
    }
    places
};

/// Writes the operand and a [`COMMA`], unless the operand is of another kind or the buffer ends soon.
#[inline(always)]
pub(super) fn write(operand: Operand, out: &mut Writer) -> Option<()> {
    const PLAIN_BITS: u64 = Operand::pack(TAGS as u8 - 1, u8::MAX, u8::MAX as u32).bits();
    (operand.bits() & !PLAIN_BITS == 0).then_some(())?;
    let (first, count) = (operand.payload() as u8, operand.count());
    let place = PLACES.get(usize::from(operand.tag()))?.get(usize::from(count).min(MANY.into()))?;
    let spelling = SPELLINGS.get(usize::from(*place))?;
    (first & spelling.refused == 0).then_some(())?;
    let last = first.checked_add(count.saturating_sub(1))?;
    out.within(|text: &mut [u8; ROOM]| {
        // Each part goes over the padding of the one before. The masks show the optimiser that all fit.
        put(text, 0, spelling.name)?;
        let (at, (digits, length)) = (usize::from(spelling.name_length & 7), small_decimal(first));
        put(text, at, digits)?;
        let (at, (digits, length)) =
            (at + (length & usize::from(spelling.number_mask)), small_decimal(last));
        put(text, at, *b":")?;
        put(text, at + 1, digits)?;
        put(text, at + 1 + length, *b"]")?;
        let at = at + ((length + 2) & usize::from(spelling.end_mask) & 7);
        put(text, at, COMMA).map(|()| at + COMMA.len())
    })
}

#[inline(always)]
fn put<const N: usize>(text: &mut [u8; ROOM], at: usize, bytes: [u8; N]) -> Option<()> {
    text.get_mut(at..)?.first_chunk_mut().map(|place| *place = bytes)
}
