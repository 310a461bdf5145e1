//! Control bits in exact text: `[B0----5:R-:W2:Y:S01]`.

use super::super::Control;
use crate::types::text::cursor::{Cursor, decimal};
use crate::types::writer::Writer;
use crate::{Error, ErrorKind};

const BARRIERS: u8 = 6;

/// Prints them, and a space.
pub(crate) fn print(control: Control, out: &mut Writer) {
    out.text("[B");
    for barrier in 0..BARRIERS {
        out.byte(if control.wait_mask >> barrier & 1 != 0 { b'0' + barrier } else { b'-' });
    }
    for (label, barrier) in [(":R", control.read_barrier), (":W", control.write_barrier)] {
        match barrier {
            Some(barrier) => out.text(label).decimal(barrier.into()),
            None => out.text(label).byte(b'-'),
        };
    }
    out.text(if control.yields { ":Y:S" } else { ":-:S" });
    out.text(if control.stall < 10 { "0" } else { "" }).decimal(control.stall.into()).text("] ");
}

/// Takes them, if the line starts with any.
pub(crate) fn parse(cursor: &mut Cursor) -> Result<Option<Control>, Error> {
    let Some(rest) = cursor.rest().strip_prefix(b"[") else { return Ok(None) };
    let start = cursor.position();
    let inside = rest.split(|&byte| byte == b']').next().filter(|inside| inside.len() < rest.len());
    let inside = inside.ok_or_else(|| cursor.error("the square bracket is not closed"))?;
    cursor.advance(inside.len() + 2);
    let malformed =
        Error::new(ErrorKind::Syntax, "expected control bits, such as [B0----5:R-:W2:Y:S01]");
    read(inside).map(Some).ok_or(malformed.at(cursor.since(start)))
}

fn read(text: &[u8]) -> Option<Control> {
    let mut parts = text.split(|&byte| byte == b':');
    let mut part = |label: &[u8]| parts.next()?.strip_prefix(label);
    let waits = part(b"B").filter(|waits| waits.len() == BARRIERS.into())?;
    let wait_mask =
        waits.iter().zip(0..BARRIERS).try_fold(0, |mask, (&byte, barrier)| match byte {
            b'-' => Some(mask),
            _ => (byte == b'0' + barrier).then_some(mask | 1 << barrier),
        })?;
    let number = |digits| u8::try_from(decimal(digits)?).ok();
    let mut barrier = |label| match part(label)? {
        b"-" => Some(None),
        digits => number(digits).map(Some),
    };
    let (read_barrier, write_barrier) = (barrier(b"R")?, barrier(b"W")?);
    let yields = part(b"").filter(|flag| matches!(*flag, b"Y" | b"-"))? == b"Y";
    let stall = number(part(b"S")?)?;
    parts.next().is_none().then_some(Control {
        stall,
        yields,
        write_barrier,
        read_barrier,
        wait_mask,
    })
}
