//! The notes of exact text that only SASS has. Each holds some bits: `{twin:0x400}`.

use gpuisa_tables::sass::Word;

use crate::Error;
use crate::types::text::cursor::Cursor;
use crate::types::text::notes;
use crate::types::writer::Writer;

/// A note, by its name.
#[derive(Clone, Copy)]
pub(crate) struct Note(&'static str);

/// Twins are words that nvdisasm prints alike though they differ in more than ignored bits. The parser
/// picks one of them, and this tells the others by the bits in which they differ.
pub(crate) const TWIN: Note = Note("twin");
/// The bits of the reuse field that compilers set and nvdisasm does not print.
pub(crate) const REUSE: Note = Note("reuse");

impl Note {
    pub fn print(self, bits: Word, out: &mut Writer) {
        out.text(" {").text(self.0).byte(b':');
        notes::print_bits(bits.into(), out);
        out.byte(b'}');
    }

    pub fn starts_here(self, cursor: &Cursor) -> bool {
        let mut ahead = *cursor;
        ahead.eat(b'{') && ahead.eat_word(self.0)
    }

    /// Takes the note, if it is there.
    pub fn parse(self, cursor: &mut Cursor) -> Result<Word, Error> {
        if !self.starts_here(cursor) {
            return Ok(Word::ZERO);
        }
        cursor.eat(b'{');
        let bits = cursor.eat_word_then(self.0, b':').then(|| notes::wide_hex(cursor)).flatten();
        let bits = bits.ok_or_else(|| cursor.error("expected up to 128 bits in hex"))?;
        cursor.expect(b'}', "expected a closing brace")?;
        Ok(bits.into())
    }
}
