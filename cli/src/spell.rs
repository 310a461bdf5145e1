//! Instructions and their parts as strings, for where speed does not matter.

use std::fmt::Debug;

use gpuisa::Instruction;
use gpuisa::text::Printer;

pub fn instruction(printer: Printer, instruction: &Instruction) -> String {
    printed(|buffer| printer.print(instruction, buffer))
}

/// It is empty for a SASS operand that has no text.
pub fn operand(printer: Printer, instruction: &Instruction, index: usize) -> String {
    printed(|buffer| printer.print_operand(instruction, index, buffer))
}

pub fn mnemonic(instruction: &Instruction) -> String {
    instruction.target().mnemonic(instruction.opcode()).unwrap_or_default().to_string()
}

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

pub fn bytes(instruction: &Instruction) -> Result<Vec<u8>, gpuisa::Error> {
    let mut bytes = vec![0; instruction.length()];
    instruction.encode(&mut bytes).map(|_| bytes)
}

fn printed(print: impl FnOnce(&mut [u8]) -> Result<usize, gpuisa::Error>) -> String {
    let mut buffer = [0; Printer::MAX_LENGTH];
    let length = print(&mut buffer).expect("without a label, every text fits");
    String::from_utf8_lossy(&buffer[..length]).into()
}
