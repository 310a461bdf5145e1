//! From one number to its bytes, in the notation that the whole text has.

use super::words::{Unit, is_hex, numbers, without_0x};
use crate::source::text::Span;

pub struct Notation {
    unit: Unit,
    bare: Bare,
    /// A program drops leading zeros, so its numbers have the size of the array's type, or else of the
    /// widest among them.
    size: usize,
}

/// What a number without a prefix is.
#[derive(Clone, Copy, PartialEq)]
enum Bare {
    /// As in a dump, with all its digits.
    Hex,
    Decimal,
    /// `[16, 32]` is how programs print a list in either base.
    Ambiguous,
}

/// A number as a program has it.
struct Literal {
    value: i128,
    /// The bytes that its digits or its suffix ask for.
    size: usize,
}

impl Notation {
    pub fn of(text: Span, unit: Unit, element_size: Option<usize>, is_source: bool) -> Self {
        let all = numbers(text).map(|number| number.text);
        let bare_numbers = all.clone().filter(|number| is_hex(number));
        let has_letters = bare_numbers.clone().any(|it| it.bytes().any(|it| !it.is_ascii_digit()));
        let is_padded = bare_numbers.clone().any(|it| it.len() > 1 && it.starts_with('0'));
        let widths: &[usize] = if unit == Unit::Bytes { &[2, 8, 16] } else { &[8, 16] };
        let is_mixed =
            all.clone().any(|it| !is_hex(it) || it.len() > 2 && !widths.contains(&it.len()));
        let bare = match () {
            () if has_letters => Bare::Hex,
            () if is_source => Bare::Decimal,
            () if is_padded => Bare::Hex,
            () if is_mixed && text.text.contains(',') => Bare::Decimal,
            () if text.text.contains(['[', ',']) => Bare::Ambiguous,
            () => Bare::Hex,
        };
        let literals = all.filter(|it| bare != Bare::Hex || !is_hex(it)).flat_map(Literal::read);
        let size = match (unit, element_size) {
            (Unit::Bytes, None) => 1,
            (Unit::Words, None) => literals.map(|it| it.size).max().unwrap_or(4),
            (_, Some(size)) => size,
        };
        Self { unit, bare, size }
    }

    pub fn append(&self, number: &str, bytes: &mut Vec<u8>) -> Result<(), &'static str> {
        match self.bare {
            _ if number == "*" => Err("the dump leaves out lines here: make it with -v"),
            _ if number.starts_with('`') => {
                Err("this is Markdown: take off its fence or backticks")
            }
            _ if number.contains("\\x") => Err("this is a string: write its bytes as numbers"),
            Bare::Hex if is_hex(number) => self.append_digits(number, bytes),
            Bare::Ambiguous => Err(
                "this may be decimal or hex: write the list in `{ }` for decimal, or with only spaces for hex",
            ),
            _ => self.append_literal(Literal::read(number)?, bytes),
        }
    }

    fn append_digits(&self, digits: &str, bytes: &mut Vec<u8>) -> Result<(), &'static str> {
        if self.unit == Unit::Words && !matches!(digits.len(), 8 | 16) {
            return Err(
                "a word takes 8 or 16 hex digits; for bytes, give --hex; take off a line number",
            );
        }
        let start = bytes.len();
        bytes.resize(start + digits.len() / 2, 0);
        hex::decode_to_slice(digits, &mut bytes[start..])
            .map_err(|_| "a byte takes two hex digits; take off a line number")?;
        if self.unit == Unit::Words {
            bytes[start..].reverse();
        }
        Ok(())
    }

    fn append_literal(&self, literal: Literal, bytes: &mut Vec<u8>) -> Result<(), &'static str> {
        let bits = 8 * self.size;
        let fits = (-1 << (bits - 1)..1 << bits).contains(&literal.value);
        match (self.unit, self.size) {
            (Unit::Bytes, 1) if literal.size > 1 => {
                Err("this is wider than a byte: give --words, or drop 0x for memory order")
            }
            (Unit::Bytes, 4 | 8) => Err("this array holds words: give --words"),
            (Unit::Words, 1) => Err("these are bytes and not words: give --hex"),
            (_, 2) => Err("these are 16-bit numbers: write words, or bytes with --hex"),
            _ if !fits => Err("this does not fit the array's type"),
            _ => {
                bytes.extend(&literal.value.to_le_bytes()[..self.size]);
                Ok(())
            }
        }
    }
}

impl Literal {
    /// Such as `0xbf800001u`, `0xbf80_0001_u32`, `191`, `-65` or `0b101`.
    fn read(number: &str) -> Result<Self, &'static str> {
        let (sign, number) = number.strip_prefix('-').map_or((1, number), |rest| (-1, rest));
        let (number, suffix) =
            number.split_at(number.find(['u', 'U', 'l', 'L', 'i']).unwrap_or(number.len()));
        let least_size = match suffix.trim_start_matches(['u', 'U', 'i']) {
            "" | "8" | "l" | "L" => 1,
            "32" => 4,
            "64" | "ll" | "LL" | "llu" | "LLU" => 8,
            _ => return Err("expected hex digits"),
        };
        let (radix, digits) = match (without_0x(number), number.strip_prefix("0b")) {
            (Some(digits), _) => (16, digits),
            (_, Some(digits)) => (2, digits),
            _ => (10, number),
        };
        let digits = digits.replace(['_', '\''], "");
        let value = u64::from_str_radix(&digits, radix).ok().filter(|_| is_hex(&digits));
        let value = value.ok_or("expected hex digits")?;
        if radix == 10 && digits.starts_with('0') && value > 7 {
            return Err("this may be octal, decimal or hex: write it with 0x");
        }
        let used_bits =
            if radix == 16 { 4 * digits.len() } else { 64 - value.leading_zeros() as usize };
        let size = used_bits.div_ceil(8).next_power_of_two().clamp(least_size, 8);
        Ok(Self { value: sign * i128::from(value), size })
    }
}
