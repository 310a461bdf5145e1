//! Floats to and from decimal, correctly rounded. `core`'s own can panic.

use crate::Error;
use crate::types::float::{Layout, split};
use crate::types::text::cursor::{Cursor, is_word_byte};
use crate::types::text::decimal::Decimal;
use crate::types::writer::Writer;

/// Far beyond the range of an `f64`, and far within that of an `i32`.
const HUGE_EXPONENT: i32 = 1 << 24;

/// The parts of a float's text.
struct Numeral<'a> {
    whole: &'a [u8],
    fraction: &'a [u8],
    exponent: i32,
}

/// Takes the unsigned float that starts here, if one does: `1.0`, `.5`, `1e9`, `0x1p-3`, but not `1`.
pub(crate) fn parse(cursor: &mut Cursor) -> Result<Option<f64>, Error> {
    let (radix, text) = match cursor.rest() {
        [b'0', b'x' | b'X', text @ ..] => (16, text),
        // Any other leading zero starts an integer.
        text @ ([b'1'..=b'9', ..] | [b'0', b'.', ..] | [b'.', b'0'..=b'9', ..]) => (10, text),
        _ => return Ok(None),
    };
    match (radix, split_digits(text, radix).1) {
        (_, [b'.', ..]) | (10, [b'e' | b'E', ..]) | (16, [b'p' | b'P', ..]) => {
            take_float(cursor, text, radix).map(Some)
        }
        _ => Ok(None),
    }
}

#[inline(never)]
fn take_float(cursor: &mut Cursor, text: &[u8], radix: u32) -> Result<f64, Error> {
    let (numeral, rest) = Numeral::split(text, radix)
        .filter(|(_, rest)| !rest.first().is_some_and(|&byte| is_word_byte(byte)))
        .ok_or_else(|| cursor.error("expected a float, such as 1.5, 1e-3 or 0x1.8p3"))?;
    cursor.advance(cursor.rest().len() - rest.len());
    let (significand, exponent) = if radix == 16 { numeral.hex() } else { numeral.decimal() };
    Ok(f64::from_bits(Layout::F64.round(significand, exponent).0))
}

fn split_digits(text: &[u8], radix: u32) -> (&[u8], &[u8]) {
    let is_digit = |byte: &&u8| byte.is_ascii_digit() || radix == 16 && byte.is_ascii_hexdigit();
    text.split_at_checked(text.iter().take_while(is_digit).count()).unwrap_or_default()
}

impl<'a> Numeral<'a> {
    /// The numeral that `text` starts with, and what follows it.
    fn split(text: &'a [u8], radix: u32) -> Option<(Self, &'a [u8])> {
        let (whole, rest) = split_digits(text, radix);
        let (fraction, rest) = split_digits(rest.strip_prefix(b".").unwrap_or(rest), radix);
        let (sign, (digits, rest)) = match (radix, rest) {
            (10, [b'e' | b'E', rest @ ..]) | (16, [b'p' | b'P', rest @ ..]) => match rest {
                [b'-', rest @ ..] => (-1, split_digits(rest, 10)),
                [b'+', rest @ ..] | rest => (1, split_digits(rest, 10)),
            },
            _ => (1, (&[][..], rest)),
        };
        let push =
            |value: i32, digit: &u8| (value * 10 + i32::from(digit - b'0')).min(HUGE_EXPONENT);
        let exponent = sign * digits.iter().fold(0, push);
        // As in llvm-mc, only a decimal float may leave out the digits of its exponent.
        let complete = radix == 10 || !digits.is_empty();
        let fits = (1..HUGE_EXPONENT as usize / 8).contains(&(whole.len() + fraction.len()));
        (complete && fits).then_some((Self { whole, fraction, exponent }, rest))
    }

    fn digits(&self) -> impl Iterator<Item = u8> + Clone {
        let value = |&digit| char::from(digit).to_digit(16).unwrap_or(0) as u8;
        self.whole.iter().chain(self.fraction).map(value)
    }

    fn hex(&self) -> (u64, i32) {
        let start = (0, self.exponent - 4 * self.fraction.len() as i32);
        self.digits().fold(start, |(significand, exponent), digit| match significand >> 60 {
            0 => (significand << 4 | u64::from(digit), exponent),
            _ => (significand | u64::from(digit != 0), exponent + 4),
        })
    }

    fn decimal(&self) -> (u64, i32) {
        const BEYOND_F64: i32 = 400;
        let zeros = self.digits().take_while(|&digit| digit == 0).count();
        if zeros == self.whole.len() + self.fraction.len() {
            return (0, 0);
        }
        let exponent = self.exponent + self.whole.len() as i32 - zeros as i32;
        let mut decimal = Decimal::new();
        decimal.load(self.digits().skip(zeros), exponent.clamp(-BEYOND_F64, BEYOND_F64));
        decimal.take_binary()
    }
}

/// Prints a finite `value` as nvdisasm does: C's `%.20g` below 10^9, and `%.20e` from there on.
pub(crate) fn print(value: f64, out: &mut Writer) {
    const PRECISION: usize = 20;
    let (significand, exponent) = split(value);
    if significand == 0 {
        out.text(if value.is_sign_negative() { "-0.0" } else { "0" });
        return;
    }
    let large = value.abs().to_bits() >= 1e9f64.to_bits();
    let mut decimal = Decimal::new();
    decimal.load_binary(significand, exponent);
    let mut buffer = [0; PRECISION + 1];
    let digits = buffer.get_mut(..PRECISION + usize::from(large)).unwrap_or_default();
    let power = decimal.round_into(digits);
    let zeros =
        if large { 0 } else { digits.iter().rev().take_while(|&&digit| digit == 0).count() };
    let scientific = large || power < -4;
    let first_place = if scientific { 0 } else { power };
    let last_place = first_place + 1 - (digits.len() - zeros) as i32;
    out.text(if value.is_sign_negative() { "-" } else { "" });
    for place in (last_place.min(0)..=first_place.max(0)).rev() {
        let digit = digits.get((first_place - place) as usize).unwrap_or(&0);
        out.text(if place == -1 { "." } else { "" }).byte(b'0' + digit);
    }
    if scientific {
        out.text(if power < 0 { "e-" } else { "e+" }).text(if power.abs() < 10 { "0" } else { "" });
        out.decimal(power.abs().into());
    }
}

#[cfg(test)]
mod tests {
    use std::{format, string::String};

    use super::*;
    use crate::types::writer::as_text;

    fn read(text: &str) -> Option<f64> {
        parse(&mut Cursor::new(text, None)).unwrap()
    }

    fn written(value: f32) -> String {
        let mut buffer = [0; 40];
        let mut out = Writer::new(&mut buffer);
        print(value.into(), &mut out);
        let length = out.length();
        as_text(&buffer, length).into()
    }

    fn random_bits(count: u64) -> impl Iterator<Item = u64> {
        (1..count).map(|step| step.wrapping_mul(0x9e37_79b9_7f4a_7c15))
    }

    #[test]
    fn decimals_round_as_std_rounds_them() {
        let check = |text: &str| assert_eq!(read(text), text.parse().ok(), "{text}");
        for bits in random_bits(10_000) {
            check(&format!("{}.{}e{}", bits >> (bits % 60), bits % 977, (bits % 700) as i32 - 360));
        }
        ["0.0", ".5", "1.", "1e999999999999", "1e-999", "2.4703282292062327e-324"]
            .into_iter()
            .for_each(check);
        ["2.4703282292062328e-324", "1.7976931348623158e308", "1.7976931348623159e308"]
            .into_iter()
            .for_each(check);
    }

    #[test]
    fn a_far_digit_breaks_a_tie() {
        for shift in 0..70 {
            let tie = ((1u128 << 53) + 1 + shift % 2 * 2) << shift;
            for text in [format!("{tie}.0"), format!("{tie}.{}1", "0".repeat(900))] {
                assert_eq!(read(&text), text.parse().ok(), "{text}");
            }
        }
    }

    #[test]
    fn hex_floats_are_read_and_integers_are_left() {
        assert_eq!(read("0x1.8p1"), Some(3.0));
        assert_eq!(read("0x1p-1074"), Some(f64::from_bits(1)));
        assert_eq!(read("0x1.00000000000008p0"), Some(1.0));
        assert_eq!(read("0x1.000000000000080000001p0"), Some(1.0 + f64::EPSILON));
        assert_eq!(["1", "0x1e", "010", "v1"].map(read), [None; 4]);
        for text in ["0x1.8", "0x1p", "1.0f"] {
            assert!(parse(&mut Cursor::new(text, None)).is_err(), "{text}");
        }
    }

    #[test]
    fn floats_print_as_nvdisasm_prints_them() {
        assert_eq!(written(0.1), "0.10000000149011611938");
        assert_eq!(written(1e-4), "9.9999997473787516356e-05");
        assert_eq!(written(-1e8), "-100000000");
        assert_eq!(written(1e9), "1.00000000000000000000e+09");
        assert_eq!(written(f32::from_bits(0x4000_0004)), "2.0000009536743164062");
        let values = random_bits(20_000).map(|bits| f32::from_bits((bits >> 32) as u32));
        for value in values.filter(|value| value.is_finite()) {
            assert_eq!(written(value).parse(), Ok(f64::from(value)));
        }
    }
}
