//! A place in a line of text, and the tokens that both vendors' syntaxes share.

use core::ops::Range;

use crate::text::Symbols;
use crate::{Error, ErrorKind};

/// Always rests on the first byte of a token: taking one also skips the blanks and `/* */` behind it.
/// Copy it to look ahead.
#[derive(Clone, Copy)]
pub(crate) struct Cursor<'a> {
    line: &'a str,
    position: usize,
    /// Where the last token ended.
    token_end: usize,
    pub symbols: Option<&'a dyn Symbols>,
}

impl<'a> Cursor<'a> {
    pub fn new(line: &'a str, symbols: Option<&'a dyn Symbols>) -> Self {
        let mut cursor = Self { line, position: 0, token_end: 0, symbols };
        cursor.advance(0);
        cursor
    }

    #[inline]
    pub fn position(&self) -> usize {
        self.position
    }

    /// From `start` to the end of the last token.
    #[inline]
    pub fn since(&self, start: usize) -> Range<usize> {
        start..self.token_end.max(start)
    }

    #[inline]
    pub fn rest(&self) -> &'a [u8] {
        self.line.as_bytes().get(self.position..).unwrap_or(&[])
    }

    /// A copy for which the line ends after `length` more bytes.
    pub fn limited(&self, length: usize) -> Self {
        Self { line: self.line.get(..self.position + length).unwrap_or(self.line), ..*self }
    }

    /// The next byte, or 0 at the end.
    #[inline]
    pub fn peek(&self) -> u8 {
        self.line.as_bytes().get(self.position).copied().unwrap_or(0)
    }

    /// Takes a token of `length` bytes.
    #[inline]
    pub fn advance(&mut self, length: usize) {
        self.position += length;
        self.token_end = self.position;
        while self.peek() == b' ' {
            self.position += 1;
        }
        if matches!(self.peek(), b'\t'..=b'\r' | b'/' | 0x80..) {
            self.skip_rare_blanks();
        }
    }

    #[cold]
    fn skip_rare_blanks(&mut self) {
        loop {
            self.position += match self.rest() {
                [b' ' | b'\t'..=b'\r', ..] => 1,
                // A no-break space, as text from a web page has.
                [0xc2, 0xa0, ..] => 2,
                [b'/', b'*', comment @ ..] => {
                    match comment.array_windows().position(|pair| pair == b"*/") {
                        Some(length) => length + 4,
                        None => return,
                    }
                }
                _ => return,
            }
        }
    }

    /// Whether only a comment, after `;` or `//`, is left.
    #[inline]
    pub fn at_end(&self) -> bool {
        matches!(self.rest(), [] | [b';', ..] | [b'/', b'/', ..])
    }

    #[inline]
    pub fn eat(&mut self, byte: u8) -> bool {
        let found = self.peek() == byte;
        if found {
            self.advance(1);
        }
        found
    }

    pub fn expect(&mut self, byte: u8, message: &'static str) -> Result<(), Error> {
        if self.eat(byte) { Ok(()) } else { Err(self.error(message)) }
    }

    /// The identifier that starts here, or `""`.
    #[inline]
    pub fn peek_word(&self) -> &'a str {
        let rest = self.rest();
        let length = match rest {
            [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => 0,
            _ => rest.iter().position(|&byte| !is_word_byte(byte)).unwrap_or(rest.len()),
        };
        self.line.get(self.position..self.position + length).unwrap_or("")
    }

    /// Takes the identifier that starts here, or gives `""`.
    #[inline]
    pub fn word(&mut self) -> &'a str {
        let word = self.peek_word();
        if !word.is_empty() {
            self.advance(word.len());
        }
        word
    }

    #[inline]
    pub fn eat_word(&mut self, word: &str) -> bool {
        let after = self.rest().strip_prefix(word.as_bytes());
        let found =
            after.is_some_and(|after| !after.first().is_some_and(|&byte| is_word_byte(byte)));
        if found {
            self.advance(word.len());
        }
        found
    }

    /// Takes `word` and the `next` behind it, as in `abs(` or `offset:`, or takes nothing.
    pub fn eat_word_then(&mut self, word: &str, next: u8) -> bool {
        let mut ahead = *self;
        let found = ahead.eat_word(word) && ahead.eat(next);
        if found {
            *self = ahead;
        }
        found
    }

    /// Takes the string in double quotes that starts here, and gives what is between them.
    pub fn quoted(&mut self) -> Option<&'a str> {
        let length = self.rest().strip_prefix(b"\"")?.iter().position(|&byte| byte == b'"')?;
        let text = self.line.get(self.position + 1..self.position + 1 + length)?;
        self.advance(length + 2);
        Some(text)
    }

    /// A syntax error at the next token.
    #[cold]
    pub fn error(&self, message: &'static str) -> Error {
        let rest = self.rest();
        let continues_character = |byte: &&u8| **byte & 0xc0 == 0x80;
        let length = match rest.iter().take_while(|&&byte| is_word_byte(byte)).count() {
            0 if !rest.is_empty() => {
                1 + rest.iter().skip(1).take_while(continues_character).count()
            }
            length => length,
        };
        Error::new(ErrorKind::Syntax, message).at(self.position..self.position + length)
    }
}

#[inline]
pub(crate) fn is_word_byte(byte: u8) -> bool {
    const WORD_BYTES: [bool; 256] = {
        let mut table = [false; 256];
        let mut rest = table.as_mut_slice();
        let mut byte = 0u8;
        while let [entry, others @ ..] = rest {
            *entry = byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'.' | b'$');
            (rest, byte) = (others, byte.wrapping_add(1));
        }
        table
    };
    WORD_BYTES.get(usize::from(byte)).is_some_and(|&is_word| is_word)
}
