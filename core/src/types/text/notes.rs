//! The notes that end a line of exact text: `{ignored:0x400, illegal}`.

use crate::Error;
use crate::types::text::cursor::{Cursor, after, is_word_byte};
use crate::types::writer::Writer;

/// What exact text says beyond the vendor's syntax, in the same way for both vendors.
#[derive(Clone, Copy, Default)]
pub(crate) struct Notes {
    /// As [`Instruction::ignored`](crate::Instruction::ignored).
    pub ignored: [u64; 2],
    /// The instruction breaks a rule, so the parser must not validate it.
    pub illegal: bool,
}

/// `ignored` has the ignored bits that are left to show.
pub(crate) fn print(ignored: u128, illegal: bool, out: &mut Writer) {
    if ignored == 0 && !illegal {
        return;
    }
    out.text(" {");
    if ignored != 0 {
        print_bits(ignored, out.text("ignored:"));
        out.text(if illegal { ", " } else { "" });
    }
    out.text(if illegal { "illegal}" } else { "}" });
}

/// Prints what [`wide_hex`] takes.
pub(crate) fn print_bits(bits: u128, out: &mut Writer) {
    out.text("0x");
    for nibble in (0..32 - (bits | 1).leading_zeros() / 4).rev() {
        out.digits::<16>((bits >> (nibble * 4)) as u64 & 0xf);
    }
}

/// Whether notes follow, and not some other syntax in braces.
pub(crate) fn start_here(cursor: &Cursor) -> bool {
    cursor.peek() == b'{' && {
        let mut ahead = *cursor;
        ahead.eat(b'{') && (ahead.eat_word("ignored") || ahead.eat_word("illegal"))
    }
}

/// Takes the notes at the cursor, if there are any.
#[inline(never)]
pub(crate) fn parse(cursor: &mut Cursor) -> Result<Notes, Error> {
    let mut notes = Notes::default();
    if !cursor.eat(b'{') {
        return Ok(notes);
    }
    loop {
        if cursor.eat_word("illegal") {
            notes.illegal = true;
        } else if cursor.eat_word_then("ignored", b':') {
            let bits =
                wide_hex(cursor).ok_or_else(|| cursor.error("expected up to 128 bits in hex"))?;
            notes.ignored = [bits as u64, (bits >> 64) as u64];
        } else {
            return Err(cursor.error("expected `ignored:` or `illegal`"));
        }
        if !cursor.eat(b',') {
            return cursor.expect(b'}', "expected a closing brace").map(|()| notes);
        }
    }
}

/// Takes up to 128 bits in hex.
pub(crate) fn wide_hex(cursor: &mut Cursor) -> Option<u128> {
    let digits = after("0x", cursor.rest())?.iter().take_while(|&&byte| is_word_byte(byte));
    let count = Some(digits.clone().count()).filter(|count| (1..=32).contains(count))?;
    let mut values = digits.map(|&digit| char::from(digit).to_digit(16));
    let bits = values.try_fold(0, |bits, digit| Some(bits << 4 | u128::from(digit?)))?;
    cursor.advance(count + 2);
    Some(bits)
}
