//! Parsing.

use super::dispatch;
use crate::types::text::cursor::Cursor;
use crate::types::text::{Parsed, Parser};
use crate::{Error, ErrorKind};

impl Parser<'_> {
    /// Parses and validates one instruction, which a comment may follow. An error has a
    /// [`span`](Error::span) within `line`.
    pub fn parse(&self, line: &str) -> Result<Parsed, Error> {
        let mut cursor = Cursor::new(line, self.symbols);
        let mut parsed = dispatch!(self.target.require_isa()?, parse::parse(self, &mut cursor));
        if let Err(error) = &mut parsed {
            blame(line, error);
        }
        parsed
    }
}

/// Makes the error name what `line` picked up, if it was copied from a web page or a debugger.
#[cold]
#[inline(never)]
fn blame(line: &str, error: &mut Error) {
    *error = cause(line).unwrap_or(*error);
}

fn cause(line: &str) -> Option<Error> {
    let mut cursor = Cursor::new(line, None);
    let margin = match cursor.rest() {
        [b'`', ..] | [b'~', b'~', ..] => Some("this is Markdown: take off its fence or backticks"),
        [b'0'..=b'9', ..] | [b'=', b'>', ..] => {
            Some("this is a line number or an address: take it off, and leave the instruction")
        }
        _ => None,
    };
    if let Some(message) = margin {
        let start = cursor.position();
        let end = start.wrapping_add(cursor.peek_token().len());
        return Some(Error::new(ErrorKind::Syntax, message).at(start..end));
    }
    while cursor.peek().is_ascii() && !cursor.at_end() {
        cursor.advance(1);
    }
    let message = match line.get(cursor.position()..)?.chars().next()? {
        '\u{2010}'..='\u{2015}' | '\u{2212}' => "this is a Unicode minus or dash: write `-`",
        '\u{2018}'..='\u{201f}' => "this is a smart quote: write a straight one",
        '\u{2000}'..='\u{200f}' | '\u{2060}' | '\u{feff}' => {
            "this is an invisible Unicode character: take it out"
        }
        letter if letter.is_ascii() => return None,
        _ => "this character is not ASCII",
    };
    Some(cursor.error(message))
}
