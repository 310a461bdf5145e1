//! Parsing.

use super::dispatch;
use crate::sass::parse_edit::{self, Old};
use crate::types::instruction::MAX_OPERANDS;
use crate::types::target::Isa;
use crate::types::text::cursor::Cursor;
use crate::types::text::{Parsed, Parser};
use crate::{Error, ErrorKind, Instruction, Value};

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

    /// Parses a line that takes the place of `old`, which stood at `old_address`. SASS with the same opcode
    /// keeps what its text leaves out: the control bits, a hidden descriptor, and the number that
    /// nvdisasm shows as a relocation, such as `32@lo(name)`. A branch's `` `(name) `` is one if the name
    /// `is_external`.
    ///
    /// ```
    /// let parser = gpuisa::text::Parser::new(gpuisa::Target::SM_86);
    /// let old = parser.parse("[B------:R-:W2:-:S01] LDG.E R0, hidden[UR4][R2.64]")?.instruction;
    /// let new = parser.parse_edit("LDG.E R9, [R6.64]", &old, 0, &|_| false)?.instruction;
    /// assert_eq!(format!("{new:#}"), "[B------:R-:W2:-:S01] LDG.E R9, hidden[UR4][R6.64] ;");
    /// # Ok::<(), gpuisa::Error>(())
    /// ```
    pub fn parse_edit(
        &self,
        line: &str,
        old: &Instruction,
        old_address: u64,
        is_external: &dyn Fn(&str) -> bool,
    ) -> Result<Parsed, Error> {
        let Isa::Sass(isa) = self.target.require_isa()? else { return self.parse(line) };
        let arguments: [_; MAX_OPERANDS] =
            core::array::from_fn(|index| old.argument(index).unwrap_or(Value::Off.into()));
        let goal = old.branch_target(old_address);
        let old = Old { instruction: old, arguments: &arguments, goal, is_external };
        parse_edit::parse(isa, self, &old, &mut Cursor::new(line, self.symbols))
            .map_err(|error| cause(line).unwrap_or(error))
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
