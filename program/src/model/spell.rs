//! Instructions as strings and as bytes, for where speed does not matter.

use gpuisa::sass::Control;
use gpuisa::text::Printer;
use gpuisa::{Builder, Instruction, Target, Vendor, amd, sass};

/// The text of `instruction`, by a printer that has no label.
pub fn instruction(printer: Printer, instruction: &Instruction) -> String {
    printed(|buffer| printer.print(instruction, buffer))
}

/// The text of one operand. It is empty for a SASS operand that has none.
pub fn operand(printer: Printer, instruction: &Instruction, index: usize) -> String {
    printed(|buffer| printer.print_operand(instruction, index, buffer))
}

/// The name of its opcode on its target.
pub fn mnemonic(instruction: &Instruction) -> String {
    instruction.target().mnemonic(instruction.opcode()).unwrap_or_default().to_string()
}

/// Its encoding.
pub fn bytes(instruction: &Instruction) -> Result<Vec<u8>, gpuisa::Error> {
    let mut bytes = vec![0; instruction.length()];
    instruction.encode(&mut bytes).map(|_| bytes)
}

/// The bytes of its literal, with which it ends, if it has one.
pub(crate) fn literal_size(instruction: &Instruction) -> usize {
    if instruction.has_long_literal() { 8 } else { 4 }
}

/// The no-op that the vendor's tools pad code with.
pub(crate) fn padding(target: Target) -> Vec<u8> {
    no_op(target, Some(Control::stalling(0).with_yield(true)))
}

/// One no-op. That of SASS has these control bits, or else the default ones.
pub(crate) fn no_op(target: Target, control: Option<Control>) -> Vec<u8> {
    let no_op = match (target.vendor(), control) {
        (Vendor::Amd, _) => gpuisa::build(target, amd::op::S_NOP, 0),
        (_, Some(control)) => Builder::new(target, sass::op::NOP).control(control).build(()),
        (_, None) => gpuisa::build(target, sass::op::NOP, ()),
    };
    no_op.and_then(|it| bytes(&it)).expect("every target has a no-op")
}

fn printed(print: impl FnOnce(&mut [u8]) -> Result<usize, gpuisa::Error>) -> String {
    let mut buffer = [0; Printer::MAX_LENGTH];
    let length = print(&mut buffer).expect("without a label, every text fits");
    String::from_utf8_lossy(&buffer[..length]).into()
}

/// The name of an enum's variant in lower case, with `separator` between its words.
#[doc(hidden)]
pub fn variant(value: impl std::fmt::Debug, separator: char) -> String {
    let mut words = String::new();
    for letter in format!("{value:?}").chars() {
        words.extend((letter.is_ascii_uppercase() && !words.is_empty()).then_some(separator));
        words.push(letter.to_ascii_lowercase());
    }
    words
}
