//! Float immediates in text. Exact text adds a NaN's payload: `+QNAN(0x1234)`.

use super::take_segment;
use crate::text::cursor::Cursor;
use crate::text::{expression, float};
use crate::writer::Writer;
use crate::{Error, ErrorKind};

const SIGN: u32 = 1 << 31;
const INFINITY: u32 = f32::INFINITY.to_bits();
const QUIET: u32 = 1 << 22;
const PAYLOAD: u32 = QUIET - 1;

/// Each name, and the bits that it stands for when no payload is given.
const SPECIALS: [(&str, u32); 3] =
    [("INF", INFINITY), ("QNAN", INFINITY | QUIET), ("SNAN", INFINITY | 1)];

pub(crate) fn print(bits: u32, exact: bool, out: &mut Writer) {
    let magnitude = bits & !SIGN;
    if magnitude < INFINITY {
        float::print(f32::from_bits(bits).into(), out);
    } else {
        let [infinite, quiet, signalling] = SPECIALS;
        let (name, plain) = match magnitude {
            INFINITY => infinite,
            _ if bits & QUIET != 0 => quiet,
            _ => signalling,
        };
        out.byte(if bits & SIGN != 0 { b'-' } else { b'+' }).text(name);
        if exact && magnitude != plain {
            out.byte(b'(').hex((bits & PAYLOAD).into()).byte(b')');
        }
    }
    // nvdisasm puts a space behind each value that it does not print as plain digits.
    if magnitude >= INFINITY || bits == SIGN {
        out.byte(b' ');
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
