//! Instructions and their parts as strings, for where speed does not matter.

use std::fmt::Debug;

pub use gpuisa_program::model::spell::{bytes, instruction, mnemonic, operand};

/// The name of an enum's variant in lower case, with `separator` between its words.
pub fn variant(value: impl Debug, separator: char) -> String {
    let mut words = String::new();
    for letter in format!("{value:?}").chars() {
        words.extend((letter.is_ascii_uppercase() && !words.is_empty()).then_some(separator));
        words.push(letter.to_ascii_lowercase());
    }
    words
}

/// `1 form` or `2 forms`.
pub fn count(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// `fa 04 0a 40`
pub fn spaced_hex(bytes: &[u8]) -> String {
    Vec::from_iter(bytes.iter().map(|byte| format!("{byte:02x}"))).join(" ")
}
