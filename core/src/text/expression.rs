//! Constant expressions, with llvm-mc's operators and precedence.

use crate::Error;
use crate::text::Symbol;
use crate::text::cursor::Cursor;

/// Takes a whole expression. It is an address if any symbol in it is.
pub(crate) fn expression(cursor: &mut Cursor) -> Result<Symbol, Error> {
    Err(cursor.error("SKELETON"))
}

/// Takes one number, symbol or parenthesis with its unary operators, as between the bars of `|x|`.
pub(crate) fn primary(cursor: &mut Cursor) -> Result<Symbol, Error> {
    Err(cursor.error("SKELETON"))
}

/// Takes a whole expression that must not depend on an address.
pub(crate) fn constant(cursor: &mut Cursor) -> Result<i64, Error> {
    Err(cursor.error("SKELETON"))
}
