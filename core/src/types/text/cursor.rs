//! A place in a line of text, and the tokens that both vendors' syntaxes share.

use core::ops::Range;

use crate::types::text::{Symbol, Symbols};
use crate::{Error, ErrorKind};

/// Always rests on the first byte of a token: taking one also skips the blanks and `/* */` behind it.
/// Copy it to look ahead.
#[derive(Clone, Copy)]
pub(crate) struct Cursor<'a> {
    line: &'a str,
    rest: &'a [u8],
    /// How many bytes follow the last token.
    after_token: usize,
    pub symbols: Option<&'a dyn Symbols>,
}

impl<'a> Cursor<'a> {
    pub fn new(line: &'a str, symbols: Option<&'a dyn Symbols>) -> Self {
        let mut cursor = Self { line, rest: line.as_bytes(), after_token: 0, symbols };
        cursor.advance(0);
        cursor
    }

    pub fn position(&self) -> usize {
        self.line.len().wrapping_sub(self.rest.len())
    }

    /// From `start` to the end of the last token.
    pub fn since(&self, start: usize) -> Range<usize> {
        start..self.line.len().wrapping_sub(self.after_token).max(start)
    }

    pub fn rest(&self) -> &'a [u8] {
        self.rest
    }

    /// The whole line.
    pub fn line(&self) -> &'a [u8] {
        self.line.as_bytes()
    }

    /// A copy for which the line ends after `length` more bytes.
    pub fn limited(&self, length: usize) -> Self {
        let line = self.line.get(..self.position() + length).unwrap_or(self.line);
        let cut = self.line.len() - line.len();
        let rest = line.as_bytes().get(self.position()..).unwrap_or(&[]);
        Self { line, rest, after_token: self.after_token.saturating_sub(cut), ..*self }
    }

    /// The next byte, or 0 at the end.
    pub fn peek(&self) -> u8 {
        self.rest.first().copied().unwrap_or(0)
    }

    /// Takes a token of `length` bytes.
    pub fn advance(&mut self, length: usize) {
        let rest = self.rest.get(length..).unwrap_or(&[]);
        self.after_token = rest.len();
        self.rest = if let [b' ', behind @ ..] = rest { behind } else { rest };
        if matches!(self.rest, [..=b' ' | b'/' | 0x80.., ..]) {
            self.skip_rare_blanks();
        }
    }

    #[cold]
    fn skip_rare_blanks(&mut self) {
        loop {
            let length = match self.rest {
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
            };
            self.rest = self.rest.get(length..).unwrap_or(&[]);
        }
    }

    /// Whether only a comment, after `;` or `//`, is left.
    pub fn at_end(&self) -> bool {
        matches!(self.rest(), [] | [b';', ..] | [b'/', b'/', ..])
    }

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
    pub fn peek_word(&self) -> &'a str {
        self.line.get(self.position()..self.position() + word_length(self.rest)).unwrap_or("")
    }

    /// The printable ASCII up to the next blank, eight bytes at a time, since mnemonics are long.
    pub fn peek_token(&self) -> &'a [u8] {
        const EACH: u64 = 0x0101_0101_0101_0101;
        let mut length = 0;
        for chunk in self.rest.as_chunks().0 {
            let bytes = u64::from_le_bytes(*chunk);
            let ends = (bytes.wrapping_sub(0x21 * EACH) | bytes.wrapping_add(EACH) | bytes)
                & (0x80 * EACH);
            if ends != 0 {
                return self.rest.get(..length + ends.trailing_zeros() as usize / 8).unwrap_or(&[]);
            }
            length += 8;
        }
        while self.rest.get(length).is_some_and(u8::is_ascii_graphic) {
            length += 1;
        }
        self.rest.get(..length).unwrap_or(&[])
    }

    /// Takes the identifier that starts here, or gives `""`.
    pub fn word(&mut self) -> &'a str {
        let word = self.peek_word();
        if !word.is_empty() {
            self.advance(word.len());
        }
        word
    }

    /// Takes what names a symbol without quotes: `name`, `name@rel32@lo` or a numeric label's `1b`. It may be `""`.
    pub fn reference(&mut self) -> &'a str {
        let length =
            self.rest.iter().take_while(|&&byte| is_word_byte(byte) || byte == b'@').count();
        let token = self.line.get(self.position()..self.position() + length).unwrap_or("");
        let is_numeric = match token.as_bytes() {
            [digits @ .., b'b' | b'B' | b'f' | b'F'] => digits.iter().all(u8::is_ascii_digit),
            _ => false,
        };
        if !is_numeric && word_length(self.rest) == 0 {
            return "";
        }
        self.advance(length);
        token
    }

    /// Takes `word`, which may stand in upper case if all of the line does.
    pub fn eat_word(&mut self, word: &str) -> bool {
        let after = after(word, self.rest);
        let found = after
            .is_some_and(|after| !after.first().is_some_and(|&byte| is_word_byte(byte)))
            && (self.rest.starts_with(word.as_bytes())
                || !self.line().iter().any(u8::is_ascii_lowercase));
        if found {
            self.advance(word.len());
        }
        found
    }

    /// Takes `word` and the `next` behind it, as in `abs(` or `offset:`, or takes nothing.
    pub fn eat_word_then(&mut self, word: &str, next: u8) -> bool {
        let before = (self.rest, self.after_token);
        let found = self.eat_word(word) && self.eat(next);
        if !found {
            (self.rest, self.after_token) = before;
        }
        found
    }

    /// Takes the string in double quotes that starts here, and gives what is between them.
    pub fn quoted(&mut self) -> Option<&'a str> {
        let length = self.rest().strip_prefix(b"\"")?.iter().position(|&byte| byte == b'"')?;
        let text = self.line.get(self.position() + 1..self.position() + 1 + length)?;
        self.advance(length + 2);
        Some(text)
    }

    /// The identifier that starts here, as a register's or modifier's name. Those are in lower case,
    /// and stand in another only where the caller has no constant of that name.
    pub fn peek_keyword(&self) -> &'a str {
        let word = self.peek_word();
        let is_constant = || matches!(self.resolve(word), Some(Symbol::Constant(_)));
        if word.bytes().any(|byte| byte.is_ascii_uppercase()) && is_constant() { "" } else { word }
    }

    /// The library calls through a pointer only in the `resolve` functions, which the measure of its
    /// stack knows by that name.
    #[inline(never)]
    pub fn resolve(&self, name: &str) -> Option<Symbol> {
        self.symbols?.resolve(name)
    }

    /// Takes the brackets behind the name at `start`, and gives what the caller makes of that call.
    #[inline(never)]
    pub fn resolve_call(&mut self, start: usize) -> Option<Symbol> {
        let mut depth = 0usize;
        let last = self.rest.strip_prefix(b"(")?.iter().position(|&byte| {
            depth = depth.wrapping_add((byte == b'(').into()).wrapping_sub((byte == b')').into());
            depth == usize::MAX
        })?;
        self.advance(last + 2);
        self.symbols?.resolve(self.line.get(self.since(start))?)
    }

    /// What the caller makes of the address that the expression from `start` on has come to.
    #[inline(never)]
    pub fn resolve_reference(&self, start: usize, value: i64) -> i64 {
        let reference = self.symbols.zip(self.line.get(self.since(start)));
        reference.map_or(value, |(symbols, text)| symbols.refer(text, value as u64) as i64)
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
        Error::new(ErrorKind::Syntax, message).at(self.position()..self.position() + length)
    }
}

/// What follows `name` in `text`, where a small letter of the name may be a capital.
pub(crate) fn after<'a>(name: &str, text: &'a [u8]) -> Option<&'a [u8]> {
    let (start, rest) = text.split_at_checked(name.len())?;
    let is_same = |(own, &given): (u8, &u8)| given == own || given == own.to_ascii_uppercase();
    name.bytes().zip(start).all(is_same).then_some(rest)
}

/// Whether `word` is `name`, in that sense.
pub(crate) fn spells(word: &str, name: &str) -> bool {
    word.len() == name.len() && after(name, word.as_bytes()).is_some()
}

/// The number within a name, such as that of `R12` or `mrt3`.
pub(crate) fn decimal(digits: &[u8]) -> Option<u16> {
    let push = |value: u16, &digit| {
        value.checked_mul(10)?.checked_add(char::from(digit).to_digit(10)? as u16)
    };
    digits.iter().try_fold(0, push).filter(|_| !digits.is_empty())
}

fn word_length(text: &[u8]) -> usize {
    match text {
        [b'0'..=b'9', ..] | [b'.', b'0'..=b'9', ..] => 0,
        _ => text.iter().position(|&byte| !is_word_byte(byte)).unwrap_or(text.len()),
    }
}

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
