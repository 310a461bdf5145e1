//! Code that is written out in hex, as bytes or as words: bare, in a C array or in a dump.

use gpuisa::Target;

use super::comments::blank_blocks;
use super::text::{Source, Span};
use crate::diagnostic::{self, Diagnostic};
use crate::failure::Failure;
use crate::limits::ERRORS;

const LONGEST_DUMP_LINE: usize = 256;

/// What each number in the text is.
#[derive(Clone, Copy, PartialEq)]
pub enum Unit {
    /// One or more bytes, in memory order.
    Bytes,
    /// A word of 32 or 64 bits, which memory holds with its low byte first.
    Words,
}

impl Unit {
    fn other(self) -> &'static str {
        match self {
            Self::Bytes => "if the numbers are words, give --words",
            Self::Words => "if the numbers are bytes in memory order, give --hex",
        }
    }
}

/// The bytes that the whole text gives. It shows the bad lines.
pub fn read(source: &Source, unit: Unit) -> Result<Vec<u8>, Failure> {
    let (text, unclosed) = blank_blocks(source.whole());
    let mut reader = Reader::new(Span::new(&text), unit);
    let faults = Span::new(&text).lines().filter_map(|line| reader.line(line).err());
    let faults = faults.take(ERRORS + 1).chain(unclosed).collect();
    diagnostic::report(source, faults)?;
    // Listings show words so, and tools show bytes in lower case or apart.
    let is_like_words = text.bytes().any(|it| it.is_ascii_uppercase())
        && text.split_ascii_whitespace().all(|it| it.len() == 8 && is_hex(it));
    if unit == Unit::Bytes && is_like_words {
        diagnostic::warning(format_args!(
            "these are read as bytes in memory order; {}",
            unit.other()
        ));
    }
    Ok(reader.bytes)
}

/// The bytes that one line gives.
pub fn read_line(line: Span, unit: Unit) -> Result<Vec<u8>, Diagnostic> {
    let mut reader = Reader::new(line, unit);
    reader.line(line).map(|()| reader.bytes)
}

/// Eight digits can be four bytes or one word. Names the other flag, if `code` starts better so.
pub fn other_order(unit: Unit, target: Target, code: &[u8]) -> Option<&'static str> {
    const SAMPLE: usize = 4096;
    let code = &code[..code.len().min(SAMPLE)];
    let faults = |code: &[u8]| {
        let items = gpuisa::instructions(target, code);
        items.filter(|(_, it)| it.and_then(|it| it.validate()).is_err()).count()
    };
    [4, 8]
        .into_iter()
        .any(|size| 2 * faults(&reversed(code, size)) < faults(code))
        .then_some(unit.other())
}

struct Reader {
    unit: Unit,
    /// C drops leading zeros, so a number with `0x` has the size of the array's type, or else of
    /// the widest such number.
    word_size: Option<usize>,
    /// `hexdump -C` has no colon behind its addresses, and ends with one alone.
    has_bare_addresses: bool,
    bytes: Vec<u8>,
}

impl Reader {
    fn new(text: Span, unit: Unit) -> Self {
        let word_size = (unit == Unit::Words).then(|| word_size(text)).flatten();
        Self { unit, word_size, has_bare_addresses: false, bytes: Vec::new() }
    }

    fn line(&mut self, line: Span) -> Result<(), Diagnostic> {
        /// `od` and `hexdump` give addresses seven digits, which no bytes or word have. `od -Ax` gives six.
        const ADDRESS_DIGITS: usize = 7;
        let (start, line) = (self.bytes.len(), line.trim());
        let first = numbers(line).next().filter(|first| is_hex(first.text));
        let second = numbers(line).nth(1);
        let starts_dump = start == 0
            && first.is_some_and(|it| it.text == "000000")
            && second.is_some_and(|it| matches!(it.text.len(), 2 | 4 | 8 | 16));
        self.has_bare_addresses |= first.is_some() && line.text.ends_with('|') || starts_dump;
        let data = match first {
            Some(address) if self.has_bare_addresses || address.text.len() == ADDRESS_DIGITS => {
                if let Some(pair) = second.filter(|it| it.text.len() == 4 && is_hex(it.text)) {
                    let message =
                        "this dump has 16-bit numbers: make it with `hexdump -Cv` or `od -vtx1`";
                    return Err(Diagnostic::error(pair, message));
                }
                line.split_at(address.range().end - line.start).1
            }
            _ => data_of(line),
        };
        let mut end = data.start;
        for number in numbers(data) {
            let rest = data.split_at(end - data.start).1;
            let is_gutter = rest.text.starts_with("  ") && shows(rest.text, &self.bytes[start..]);
            let comment = number.without_comment().text.len();
            if is_gutter || comment == 0 {
                break;
            }
            if rest.text.starts_with("  ") && shows_reversed(rest.text, &self.bytes[start..]) {
                let message =
                    format_args!("these characters are in the other order: {}", self.unit.other());
                return Err(Diagnostic::error(rest.trim(), message));
            }
            self.number(&number.text[..comment]).map_err(|why| Diagnostic::error(number, why))?;
            if comment < number.text.len() {
                break;
            }
            end = number.range().end;
        }
        Ok(())
    }

    fn number(&mut self, number: &str) -> Result<(), &'static str> {
        let (digits, has_prefix) = c_digits(number).map_or((number, false), |it| (it, true));
        match digits {
            "*" => return Err("the dump leaves out lines here: make it with -v"),
            _ if digits.is_empty() || !is_hex(digits) => {
                return Err("expected hex digits");
            }
            _ => {}
        }
        let size = match (self.unit, has_prefix, digits.len()) {
            (Unit::Bytes, true, 1 | 2) => 1,
            (Unit::Bytes, true, _) => {
                return Err("this is wider than a byte: give --words, or drop 0x for memory order");
            }
            (Unit::Bytes, false, count) => {
                let start = self.bytes.len();
                self.bytes.resize(start + count / 2, 0);
                let decoded = hex::decode_to_slice(digits, &mut self.bytes[start..]);
                return decoded.map_err(|_| "a byte takes two hex digits");
            }
            (Unit::Words, false, count @ (8 | 16)) => count / 2,
            (Unit::Words, true, ..=16) if let Some(size) = self.word_size => size,
            (Unit::Words, ..) => {
                return Err("a word takes 8 or 16 hex digits; for bytes, give --hex");
            }
        };
        let value = u64::from_str_radix(digits, 16).map_err(|_| "expected hex digits")?;
        self.bytes.extend(&value.to_le_bytes()[..size]);
        Ok(())
    }
}

fn is_hex(text: &str) -> bool {
    text.bytes().all(|digit| digit.is_ascii_hexdigit())
}

fn numbers(text: Span<'_>) -> impl Iterator<Item = Span<'_>> {
    let separates = |letter: char| matches!(letter, ',' | '[' | ']' | '{' | '}' | ' ' | '\t');
    text.text.split(separates).filter(|it| !it.is_empty()).map(move |it| text.part(it))
}

/// What follows a dump's address or an array's declaration.
fn data_of(line: Span<'_>) -> Span<'_> {
    let code = line.without_comment().text;
    let start = match memchr::memchr2(b':', b'=', code.as_bytes()).map(|at| (at, &code[at..])) {
        Some((at, rest)) if rest.starts_with(':') => at + 1,
        Some((at, rest)) => at + rest.find(['{', '[']).unwrap_or(rest.len()),
        None => 0,
    };
    line.split_at(start).1
}

/// Whether `text` is the column in which a dump shows `bytes` as characters.
fn shows(text: &str, bytes: &[u8]) -> bool {
    let shown = |&byte: &u8| if matches!(byte, b' '..=b'~') { char::from(byte) } else { '.' };
    (1..=LONGEST_DUMP_LINE).contains(&bytes.len()) && {
        let (column, text) = (String::from_iter(bytes.iter().map(shown)), text.trim_ascii());
        text == column.trim() || text == format!("|{column}|")
    }
}

fn shows_reversed(text: &str, bytes: &[u8]) -> bool {
    bytes.len() <= LONGEST_DUMP_LINE && shows(text, &reversed(bytes, 4))
}

fn reversed(bytes: &[u8], word_size: usize) -> Vec<u8> {
    bytes.chunks(word_size).flat_map(|word| word.iter().rev().copied()).collect()
}

fn c_digits(number: &str) -> Option<&str> {
    let digits = number.strip_prefix("0x").or(number.strip_prefix("0X"))?;
    Some(digits.trim_end_matches(['u', 'U', 'l', 'L']))
}

fn word_size(text: Span) -> Option<usize> {
    let (mut widest, mut declared) = (0, None);
    for line in text.lines() {
        let (code, data) = (line.without_comment(), data_of(line));
        let declaration = &line.text[..data.start - line.start];
        let types = [("int64_t", 8), ("long long", 8), ("int32_t", 4)].into_iter();
        let mut types =
            types.filter(|(name, _)| code.text.contains('=') && declaration.contains(name));
        declared = declared.or(types.next().map(|(_, size)| size));
        let digits = numbers(data.without_comment()).filter_map(|it| c_digits(it.text));
        widest = digits.map(str::len).fold(widest, usize::max);
    }
    match widest {
        _ if declared == Some(8) => declared,
        ..=4 => declared,
        5..=8 => Some(4),
        _ => Some(8),
    }
}
