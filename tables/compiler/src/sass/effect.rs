//! What an instruction does to memory, or to one of its operands.

use super::Pattern;
use crate::source::{Line, Result};

/// In the order of the library's numbers, which start at 1.
const OPERATIONS: [&str; 3] = ["load", "store", "atomic"];
const ACCESSES: [&str; 3] = ["read", "write", "update"];
const SPACES: [&str; 7] = ["generic", "global", "shared", "local", "constant", "image", "tensor"];

/// One `memory` or `access` statement.
pub struct Effect {
    /// The mnemonic that it is about.
    pub mnemonic: String,
    /// The words of it for which it holds.
    pub pattern: Pattern,
    /// The index of an operand, or `None` for memory.
    pub operand: Option<u8>,
    /// The access or the operation, and then the spaces. 0 is none.
    pub numbers: [u8; 3],
}

impl Effect {
    /// `pattern` is what the end of `words` picks.
    pub(super) fn read(
        line: &Line,
        words: &[String],
        mnemonic: &str,
        pattern: Pattern,
    ) -> Result<Self> {
        let number = |names: &[&str], name: &str| {
            let index = names.iter().position(|known| *known == name);
            let unknown = || line.error(format!("expected one of {}", names.join(", ")));
            index.map(|index| index as u8 + 1).ok_or_else(unknown)
        };
        let [statement, verb, object, ..] = words else {
            return Err(line.error("the line ends too early"));
        };
        let (operand, numbers) = if statement == "access" {
            (Some(line.number(object)?), [number(&ACCESSES, verb)?, 0, 0])
        } else {
            let (space, other) = object.split_once('/').unzip();
            let other = other.map_or(Ok(0), |other| number(&SPACES, other))?;
            (None, [number(&OPERATIONS, verb)?, number(&SPACES, space.unwrap_or(object))?, other])
        };
        Ok(Self { mnemonic: mnemonic.into(), pattern, operand, numbers })
    }
}
