//! Twins: words that nvdisasm prints alike though they differ in more than ignored bits. The parser picks
//! one of them, and exact text tells the others by the bits in which they differ: `{twin:0x400}`.

use gpuisa_tables::sass::Word;

use crate::Error;
use crate::text::cursor::Cursor;
use crate::text::notes;
use crate::writer::Writer;

pub(crate) fn print(bits: Word, out: &mut Writer) {
    let [low, high] = bits.halves();
    notes::print_bits(u128::from(high) << 64 | u128::from(low), out.text(" {twin:"));
    out.byte(b'}');
}

pub(crate) fn starts_here(cursor: &Cursor) -> bool {
    let mut ahead = *cursor;
    ahead.eat(b'{') && ahead.eat_word("twin")
}

/// Takes the note, if there is one.
pub(crate) fn parse(cursor: &mut Cursor) -> Result<Word, Error> {
    if !starts_here(cursor) {
        return Ok(Word::ZERO);
    }
    cursor.eat(b'{');
    let bits = cursor.eat_word_then("twin", b':').then(|| notes::wide_hex(cursor)).flatten();
    let bits = bits.ok_or_else(|| cursor.error("expected up to 128 bits in hex"))?;
    cursor.expect(b'}', "expected a closing brace")?;
    Ok(Word::from_halves([bits as u64, (bits >> 64) as u64]))
}
