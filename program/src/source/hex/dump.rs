//! What a dump has beside its numbers: headings, addresses, and a column of characters.

use std::ops::Range;

use super::words::{Unit, is_hex, numbers, without_0x};
use crate::Diagnostic;
use crate::source::text::{Span, behind_debugger_address};

/// Those of `objdump -s` and `readelf -x`. Where the dump has code sections, all of the others too.
pub fn headings(text: Span) -> Vec<Range<usize>> {
    let holds_code = |line: Span| {
        let starts = ["Contents of section ", "Hex dump of section '"];
        let name = starts.iter().find_map(|start| line.text.strip_prefix(start))?;
        Some(name.starts_with(".text"))
    };
    let has_code = text.lines().any(|line| holds_code(line) == Some(true));
    let mut is_data = false;
    let is_blanked = |line: &Span| {
        let section = holds_code(*line);
        is_data = section.map_or(is_data, |is_code| has_code && !is_code);
        let is_title = line.text.split_once(':').map(|(_, rest)| rest.trim_start());
        is_data || section.is_some() || is_title.is_some_and(|it| it.starts_with("file format "))
    };
    text.lines().filter(is_blanked).map(Span::range).collect()
}

/// Each column that shows its line's bytes as characters, and any address that it proves to be one.
pub fn columns(text: Span, unit: Unit, faults: &mut Vec<Diagnostic>) -> Vec<Range<usize>> {
    const LONGEST_LINE: usize = 512;
    let (mut columns, mut had_address) = (Vec::new(), false);
    for line in text.lines().map(Span::trim).filter(|line| line.text.len() <= LONGEST_LINE) {
        let Some(first) = numbers(line).next() else { continue };
        let rest = line.split_at(first.range().end - line.start).1;
        let column = |row, unit| column(row, unit).map(Span::range);
        let other = if unit == Unit::Bytes { Unit::Words } else { Unit::Bytes };
        if let Some(column) = column(line, unit) {
            columns.push(column);
        } else if address(first).is_none() {
            had_address = false;
        } else if let Some(column) = column(rest, unit) {
            had_address = true;
            columns.extend([first.start..first.range().end + colon(rest), column]);
        } else if let Some(place) = column(rest, other).or(column(line, other)) {
            let message = format!("these characters are in the other order: {}", unit.other());
            faults.push(Diagnostic::at(place, message));
            columns.push(line.range());
        } else if had_address && rest.text.is_empty() {
            // The address behind the last byte.
            columns.push(line.range());
        }
    }
    columns
}

fn colon(rest: Span) -> usize {
    rest.text.starts_with(':').into()
}

/// The end of `row` that shows the numbers before it as characters.
fn column(row: Span<'_>, unit: Unit) -> Option<Span<'_>> {
    /// Behind so many bytes, one space is enough to set it off.
    const FULL_ROW: usize = 16;
    let mut shown = String::new();
    for number in numbers(row) {
        let mut bytes = hex::decode(number.text).ok()?;
        if unit == Unit::Words {
            bytes.reverse();
        }
        let letter = |&byte: &u8| if matches!(byte, b' '..=b'~') { char::from(byte) } else { '.' };
        shown.extend(bytes.iter().map(letter));
        let rest = row.split_at(number.range().end - row.start).1;
        let column = rest.text.trim_ascii();
        let framed = |(left, right)| column.strip_prefix(left)?.strip_suffix(right);
        let is_set_off = rest.text.starts_with("  ") || shown.len() == FULL_ROW;
        if is_set_off && !column.is_empty() && column == shown.trim()
            || [('|', '|'), ('>', '<')].map(framed).contains(&Some(&shown))
        {
            return Some(rest);
        }
    }
    None
}

/// The addresses and labels that lines start with.
pub fn addresses(text: Span, unit: Unit, faults: &mut Vec<Diagnostic>) -> Vec<Range<usize>> {
    let (mut addresses, mut rows) = (Vec::new(), Vec::new());
    for line in text.lines().map(Span::trim).filter(|line| !line.text.is_empty()) {
        match behind_colon(line) {
            Ok(Some(rest)) => addresses.push(line.start..rest.start),
            Ok(None) => rows.extend(Row::read(line)),
            Err(fault) => faults.push(fault),
        }
    }
    match have_addresses(&rows, unit) {
        Ok(true) => addresses.extend(rows.iter().map(|row| row.first.range())),
        Ok(false) => {}
        Err(fault) => faults.push(fault),
    }
    addresses
}

/// What follows an address or a label that ends in a colon. `fa:04:0a:40` has none.
fn behind_colon(line: Span<'_>) -> Result<Option<Span<'_>>, Diagnostic> {
    let Some((front, rest)) = line.split_once(':') else { return Ok(None) };
    let is_byte = |it: &str| it.len() == 2 && is_hex(it);
    if let Some(rest) = behind_debugger_address(line) {
        Ok(Some(rest))
    } else if line.text.split(':').all(is_byte) {
        Ok(None)
    } else if numbers(front).filter(|it| address(*it).is_some()).count() > 1
        || rest.text.contains(':')
    {
        Err(Diagnostic::error(front, "only one address or label can stand before a colon"))
    } else {
        Ok(Some(rest))
    }
}

/// A line whose first number may be its address, or code.
struct Row<'a> {
    first: Span<'a>,
    rest: Span<'a>,
}

impl<'a> Row<'a> {
    /// `None` for the `*` of a dump that leaves out lines, and the like, which is an error later.
    fn read(line: Span<'a>) -> Option<Self> {
        let first = numbers(line).next().filter(|first| is_hex(digits(*first)))?;
        Some(Self { first, rest: line.split_at(first.range().end - line.start).1 })
    }

    /// How many bytes follow the first number.
    fn size(&self) -> u64 {
        numbers(self.rest).map(|number| digits(number).len().div_ceil(2) as u64).sum()
    }

    /// The number of digits that all the numbers behind the first have.
    fn width(&self) -> Option<usize> {
        let mut widths = numbers(self.rest).map(|number| digits(number).len());
        widths.next().filter(|&first| widths.all(|width| width == first))
    }

    /// Whether the next row's first number is its address, if this row's is.
    fn leads_to(&self, next: &Self) -> bool {
        let end = address(self.first).and_then(|start| start.checked_add(self.size()));
        self.size() != 0 && digits(self.first).len() > 2 && end == address(next.first)
    }

    /// Whether the next row's first number is its line number, if this row's is.
    fn counts_to(&self, next: &Self) -> bool {
        let [number, next] = [self, next].map(|it| it.first.text.parse::<u64>().ok());
        let is_whole_words = self.size() != 0 && self.size().is_multiple_of(4);
        is_whole_words
            && self.first.text.len() < 8
            && number.is_some()
            && number == next.and_then(|it| it.checked_sub(1))
    }

    /// Whether the first number is an address, going by its looks.
    fn looks_addressed(&self, unit: Unit) -> Result<bool, Diagnostic> {
        let (first, has_0x) = (digits(self.first), |it: Span| without_0x(it.text).is_some());
        let Some(width) = self.width().filter(|_| first.len() > 2) else { return Ok(false) };
        let is_aligned = address(self.first).is_some_and(|it| it.is_multiple_of(4));
        let is_low = first.starts_with("00");
        Ok(match (first.len(), width) {
            _ if self.rest.trim_start().text.starts_with(',') => false,
            // No word has so many digits, and a GPU's addresses do.
            (9..=15, _) if is_aligned && width <= 8 => true,
            _ if has_0x(self.first) && unit == Unit::Bytes => true,
            _ if has_0x(self.first) && !numbers(self.rest).any(has_0x) => true,
            (..8, 8 | 16) if has_0x(self.first) => return Err(self.ambiguous()),
            _ if has_0x(self.first) => false,
            // `od` and `hexdump` have so many digits, which no word has.
            (5..=7, _) => is_low,
            _ if !is_aligned => false,
            (8 | 16, 2 | 4) if !is_low => return Err(self.ambiguous()),
            (3 | 4, _) => width != 4 && self.size().is_multiple_of(4),
            (16, 8) if unit == Unit::Bytes => first.starts_with("00000000"),
            (16, 8) if !is_low => return Err(self.ambiguous()),
            (length, _) => length > width && is_low,
        })
    }

    fn ambiguous(&self) -> Diagnostic {
        let message =
            "this may be code, an address or a line number: if it is not code, put `:` behind it";
        Diagnostic::error(self.first, message)
    }
}

/// Whether each row starts with an address that has no colon.
fn have_addresses(rows: &[Row], unit: Unit) -> Result<bool, Diagnostic> {
    let Some(head) = rows.first() else { return Ok(false) };
    let pairs = || rows.array_windows();
    let steps = pairs().filter(|[row, next]| row.leads_to(next)).count();
    let all_step = steps != 0 && steps == pairs().len();
    if !all_step && !head.looks_addressed(unit)? {
        let counts = pairs().len() != 0 && pairs().all(|[row, next]| row.counts_to(next));
        let mostly_steps = 2 * steps >= pairs().len().max(1);
        return if counts || mostly_steps { Err(head.ambiguous()) } else { Ok(false) };
    }
    if let Some(pair) = numbers(head.rest).next().filter(|_| matches!(head.width(), Some(4 | 6))) {
        let message = "this dump has 16-bit numbers: make it with `hexdump -Cv` or `od -vtx1`";
        return Err(Diagnostic::error(pair, message));
    }
    let lacks_address = |[row, next]: &&[Row; 2]| {
        let width = digits(next.first).len();
        !row.leads_to(next) && (width != digits(head.first).len() || Some(width) == head.width())
    };
    match pairs().find(lacks_address) {
        Some([_, row]) => {
            Err(Diagnostic::error(row.first, "expected an address, as the lines before have"))
        }
        None => Ok(true),
    }
}

fn digits(number: Span<'_>) -> &str {
    without_0x(number.text).unwrap_or(number.text)
}

fn address(number: Span) -> Option<u64> {
    u64::from_str_radix(digits(number), 16).ok().filter(|_| is_hex(digits(number)))
}
