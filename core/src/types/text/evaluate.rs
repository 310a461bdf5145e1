//! Expressions outside instructions, for an assembler's directives.

use crate::Error;
use crate::types::text::cursor::Cursor;
use crate::types::text::expression::expression;
use crate::types::text::{Symbol, Symbols};

/// Evaluates the expression that `text` starts with, as in an operand, and gives the text from the next
/// token on. An error has a [`span`](Error::span) within `text`.
pub fn evaluate<'a>(text: &'a str, symbols: &dyn Symbols) -> Result<(Symbol, &'a str), Error> {
    let mut cursor = Cursor::new(text, Some(symbols));
    let value = expression(&mut cursor)?;
    Ok((value, text.get(cursor.position()..).unwrap_or("")))
}
