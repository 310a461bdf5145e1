//! The library's laws. Each function panics when its law is broken, with a message from which to write
//! a regression test.

mod c_calls;
mod edits;
mod mending;
mod one_field;
mod same_builds;

pub use c_calls::{Parts, c_calls, decoded};
pub use edits::{branching_code, references_follow, unedited_file_comes_back};
pub use mending::mended_code_is_sound;
pub use one_field::one_field;
pub use same_builds::{Request, same_builds, same_reading};

use gpuisa::text::{Parser, Printer, Style, Symbol};
use gpuisa::{Error, ErrorKind, Instruction, Target, amd, decode, scan};

/// The instruction as the fast build and as the compact build have it. Each keeps to its build in every verb.
pub fn in_both_builds(instruction: &Instruction) -> [Instruction; 2] {
    let compact = decode(instruction.target().compact(), &encode(instruction));
    [
        *instruction,
        compact.unwrap_or_else(|error| panic!("`{instruction:#}` does not decode: {error}")),
    ]
}

/// A generated instruction must pass the rules, and never be passed over.
pub fn is_legal(instruction: &Instruction) {
    let target = instruction.target();
    assert_eq!(instruction.validate(), Ok(()), "{target:?} `{instruction:#}` is refused");
}

/// Law 1: an instruction encodes, and its bytes decode to it.
pub fn roundtrip(instruction: &Instruction) {
    let (target, code) = (instruction.target(), encode(instruction));
    let decoded = decode(target, &code);
    assert_eq!(decoded, Ok(*instruction), "{target:?} `{instruction:#}` encodes as {code:02x?}");
}

/// Law 2: bytes that decode encode back to themselves. Scanning agrees, and fewer bytes are truncated.
/// Returns what they decode to.
pub fn reencode(target: Target, code: &[u8]) -> Option<Instruction> {
    let scanned = scan(target, code);
    let instruction = match decode(target, code) {
        Ok(instruction) => instruction,
        Err(error) => {
            use ErrorKind::{IllegalField, Truncated, UnknownOpcode};
            let names_cause = matches!(error.kind(), Truncated | UnknownOpcode | IllegalField);
            assert!(names_cause, "{target:?} {code:02x?} gives {error:?}");
            has_a_message(&error);
            return None;
        }
    };
    let code = &code[..instruction.length()];
    assert_eq!(encode(&instruction), code, "{target:?} `{instruction:#}` changes its bytes");
    assert_eq!(
        scanned.map(|scan| (scan.length, scan.opcode, scan.flow)),
        Ok((code.len(), instruction.opcode(), instruction.flow())),
        "{target:?} {code:02x?} scans otherwise than it decodes"
    );
    assert!(
        scanned.is_ok_and(|scan| scan.may_have_target) || instruction.branch_target(0).is_none()
    );
    let cut = decode(target, &code[..code.len() - 1]).map_err(|error| error.kind());
    // The first half of a scaled matrix instruction is an instruction too.
    if instruction.form().encoding() != amd::encoding::VOP3PX2 {
        assert_eq!(cut, Err(ErrorKind::Truncated), "{target:?} {code:02x?} less its last byte");
    }
    Some(instruction)
}

/// Law 3: exact text parses back to the instruction, in either 16-bit spelling.
pub fn reparse(instruction: &Instruction, address: u64) {
    let target = instruction.target();
    for true16 in [false, true] {
        let text = print(instruction, Printer::new(Style::Exact).true16(true16).address(address));
        let parsed = Parser::new(target).address(address).parse(&text);
        assert_eq!(
            parsed.map(|parsed| parsed.instruction),
            Ok(*instruction),
            "{target:?} {:02x?} at {address:#x} prints as `{text}`",
            encode(instruction)
        );
    }
}

/// The printer's wide copies need spare room. Without it the text is the same, and a byte less is an error.
pub fn prints_in_any_room(instruction: &Instruction) {
    for printer in [Style::Vendor, Style::Exact].map(Printer::new) {
        let text = print(instruction, printer);
        let mut room = vec![0; text.len()];
        assert_eq!(printer.print(instruction, &mut room), Ok(text.len()), "`{text}`");
        assert_eq!(String::from_utf8_lossy(&room), text);
        let short = printer.print(instruction, &mut room[1..]).map_err(|error| error.kind());
        assert_eq!(short, Err(ErrorKind::BufferTooSmall), "`{text}`");
    }
}

/// Law 5: any line gives an instruction that keeps the other laws, or an error that points into the
/// line. Returns whether it parsed.
pub fn any_text(target: Target, line: &str) -> bool {
    let symbols = |name: &str| match name {
        "n" => Some(Symbol::Constant(4)),
        "l" => Some(Symbol::Address(0x100)),
        _ => None,
    };
    match Parser::new(target).symbols(&symbols).parse(line) {
        Ok(parsed) => {
            roundtrip(&parsed.instruction);
            reparse(&parsed.instruction, 0);
            true
        }
        Err(error) => {
            let culprit = error.span().and_then(|span| line.get(span));
            assert!(culprit.is_some(), "{target:?} {line:?} gives {error:?} at {:?}", error.span());
            has_a_message(&error);
            false
        }
    }
}

/// The exact text of `instruction`, with `text` in place of up to `dropped` bytes from about `at`.
pub fn splice(instruction: &Instruction, at: usize, dropped: usize, text: &str) -> String {
    let mut line = print(instruction, Printer::new(Style::Exact));
    let start = at % (line.len() + 1);
    line.replace_range(start..line.len().min(start + dropped), text);
    line
}

fn has_a_message(error: &Error) {
    let length = error.write_message(&mut []);
    assert!((1..=Error::MAX_MESSAGE_LENGTH).contains(&length), "{error:?} has {length} bytes");
}

fn encode(instruction: &Instruction) -> Vec<u8> {
    let mut code = [0; Instruction::MAX_LENGTH];
    match instruction.encode(&mut code) {
        Ok(length) => code[..length].to_vec(),
        Err(error) => panic!("`{instruction:#}` does not encode: {error}\n{instruction:?}"),
    }
}

fn print(instruction: &Instruction, printer: Printer) -> String {
    let mut text = [0; Printer::MAX_LENGTH];
    match printer.print(instruction, &mut text) {
        Ok(length) => String::from_utf8_lossy(&text[..length]).into_owned(),
        Err(error) => panic!("{instruction:?} does not print: {error}"),
    }
}
