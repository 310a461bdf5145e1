//! Instructions and their parts as strings, for where speed does not matter.

pub use gpuisa_program::model::spell::{bytes, instruction, mnemonic, operand, variant};

/// `1 form` or `2 forms`.
pub fn count(count: usize, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// `fa 04 0a 40`
pub fn spaced_hex(bytes: &[u8]) -> String {
    Vec::from_iter(bytes.iter().map(|byte| format!("{byte:02x}"))).join(" ")
}
