//! Float immediates in text. Exact text adds the payload of a 32-bit NaN, `+QNAN(0x1234)`, and gives
//! the bits of any other NaN that has one.

use gpuisa_tables::sass::{Kind, Slot};

use super::super::build::operand::float_widths;
use super::take_segment;
use crate::types::text::cursor::Cursor;
use crate::types::text::{expression, float};
use crate::types::writer::Writer;
use crate::{Error, ErrorKind};

const SIGN: u32 = 1 << 31;
const INFINITY: u32 = f32::INFINITY.to_bits();
const QUIET: u32 = 1 << 22;
const PAYLOAD: u32 = QUIET - 1;

/// Each name, and the bits that it stands for when no payload is given.
const SPECIALS: [(&str, u32); 3] =
    [("INF", INFINITY), ("QNAN", INFINITY | QUIET), ("SNAN", INFINITY | 1)];

/// Prints the bits of a float of the type that `slot` holds.
pub(crate) fn print(slot: Slot, bits: u64, exact: bool, out: &mut Writer) {
    let (width, fraction_bits) = float_widths(slot.kind());
    let (sign, quiet) = (1u64 << (width - 1), 1u64 << (fraction_bits - 1));
    let (magnitude, infinity) = (bits & (sign - 1), sign - 2 * quiet);
    if magnitude < infinity {
        float::print(widen(slot.kind(), bits), out);
    } else {
        let [infinite, quiet_name, signalling] = SPECIALS.map(|(name, _)| name);
        let (name, plain) = match magnitude - infinity {
            0 => (infinite, 0),
            fraction if fraction >= quiet => (quiet_name, quiet),
            _ => (signalling, 1u64.wrapping_shl(slot.value().shift())),
        };
        let has_payload = exact && magnitude != infinity | plain;
        if has_payload && slot.kind() != Kind::F32 {
            out.hex(bits);
            return;
        }
        out.byte(if bits & sign != 0 { b'-' } else { b'+' }).text(name);
        if has_payload {
            out.byte(b'(').hex(bits & (quiet - 1)).byte(b')');
        }
    }
    // nvdisasm puts a space behind each value that it does not print as plain digits.
    if magnitude >= infinity || bits == sign {
        out.byte(b' ');
    }
}

/// The value of a finite float's bits.
fn widen(kind: Kind, bits: u64) -> f64 {
    /// What scales an f16 whose exponent and fraction stand at the bottom of an f32's exponent.
    const F16_SCALE: f32 = f32::from_bits((127 + 112) << 23);
    let low = bits as u32;
    match kind {
        Kind::F16 => {
            (f32::from_bits((low & 0x8000) << 16 | (low & 0x7fff) << 13) * F16_SCALE).into()
        }
        Kind::BF16 => f32::from_bits(low << 16).into(),
        Kind::F32 => f32::from_bits(low).into(),
        _ => f64::from_bits(bits),
    }
}

/// Takes an infinity or a NaN with its sign, and gives its bits, or takes nothing.
pub(crate) fn take_special(cursor: &mut Cursor) -> Result<Option<u32>, Error> {
    let mut ahead = *cursor;
    let sign = if !ahead.eat(b'+') && ahead.eat(b'-') { SIGN } else { 0 };
    let name = take_segment(&mut ahead);
    let Some(&(_, mut bits)) = SPECIALS.iter().find(|(known, _)| known.as_bytes() == name) else {
        return Ok(None);
    };
    *cursor = ahead;
    if bits != INFINITY && cursor.eat(b'(') {
        let (start, least) = (cursor.position(), bits & PAYLOAD);
        let payload = expression::constant(cursor)?;
        if !(least.into()..=PAYLOAD.into()).contains(&payload) {
            let error = Error::new(ErrorKind::BadOperand, "the payload must be from {} to {}");
            return Err(error.with(least).with(PAYLOAD).at(cursor.since(start)));
        }
        bits = bits & !PAYLOAD | payload as u32;
        cursor.expect(b')', "expected a closing parenthesis")?;
    }
    Ok(Some(sign | bits))
}
