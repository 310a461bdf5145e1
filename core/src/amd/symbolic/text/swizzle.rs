//! The lane patterns of `ds_swizzle_b32`: `swizzle(SWAP,16)`.

use gpuisa_tables::symbols::Symbols;

use super::dpp::QUAD;
use super::names::{self, bounded, close, comma, refuse, unsigned_immediate};
use crate::Error;
use crate::types::text::cursor::Cursor;
use crate::types::writer::Writer;

/// In the order of the spec's `swizzle_modes`.
#[derive(Clone, Copy)]
enum Mode {
    QuadPerm,
    BitmaskPerm,
    Swap,
    Reverse,
    Broadcast,
    Fft,
    Rotate,
}

const MODES: [Mode; 7] = {
    use Mode::*;
    [QuadPerm, BitmaskPerm, Swap, Reverse, Broadcast, Fft, Rotate]
};

const LANE_BITS: u32 = 5;
const LANES: u32 = 1 << LANE_BITS;
const LAST_LANE: u32 = LANES - 1;
const QUAD_PERM: u32 = 0x8000;
const ROTATE: u32 = 0xc000;
const FFT: u32 = 0xe000;

/// Below `QUAD_PERM`, each lane reads lane `(own & and | or) ^ xor`.
fn masks(and: u32, or: u32, xor: u32) -> u32 {
    and | or << LANE_BITS | xor << (2 * LANE_BITS)
}

fn rotation(direction: u32, distance: u32) -> u32 {
    ROTATE | masks(0, distance, direction)
}

/// How `BITMASK_PERM` spells one bit of the lane number, and the masks that the letter stands for.
fn letters() -> [(u8, u32); 4] {
    [(b'0', masks(0, 0, 0)), (b'1', masks(0, 1, 0)), (b'p', masks(1, 0, 0)), (b'i', masks(1, 0, 1))]
}

pub(super) fn print(symbols: &Symbols, bits: u32, exact: bool, out: &mut Writer) {
    let [and, or, xor] = [0, 1, 2].map(|part| bits >> (part * LANE_BITS) & LAST_LANE);
    let group = LANES - and;
    // What a bit of the result is when the lane's own is 0, and whether it changes with it.
    let (fixed, varying) = (or ^ xor, and & !or);
    let quad = [0, 2, 4, 6].map(|shift| bits >> shift & 3);
    let (mode, numbers, spelled): (_, &[u32], _) = match bits {
        FFT.. => (Mode::Fft, &[and], FFT | and),
        ROTATE.. => (Mode::Rotate, &[xor & 1, or], rotation(xor & 1, or)),
        QUAD_PERM.. => (Mode::QuadPerm, &quad, QUAD_PERM | bits & 0xff),
        _ if varying == LAST_LANE && xor.is_power_of_two() => (Mode::Swap, &[xor], bits),
        _ if varying == LAST_LANE && xor != 0 && (xor + 1).is_power_of_two() => {
            (Mode::Reverse, &[xor + 1], bits)
        }
        _ if group > 1 && group.is_power_of_two() && or < group && xor == 0 => {
            (Mode::Broadcast, &[group, or], bits)
        }
        _ => (Mode::BitmaskPerm, &[], masks(varying, fixed & !varying, fixed & varying)),
    };
    // Unlike the other modes, llvm-mc does not name a QUAD_PERM that has spare bits set.
    let faithful = spelled == bits || !exact && !matches!(mode, Mode::QuadPerm);
    let Some(entry) = symbols.swizzle_modes.entry(mode as u32).filter(|_| faithful) else {
        out.decimal(bits.into());
        return;
    };
    out.text("swizzle(").text(entry.name);
    for &number in numbers {
        out.byte(b',').decimal(number.into());
    }
    if let Mode::BitmaskPerm = mode {
        out.text(",\"");
        for bit in (0..LANE_BITS).rev() {
            let own = spelled >> bit & masks(1, 1, 1);
            out.byte(
                letters().iter().find(|letter| letter.1 == own).map_or(b'0', |letter| letter.0),
            );
        }
        out.byte(b'"');
    }
    out.byte(b')');
}

#[inline(never)]
pub(super) fn parse(symbols: &Symbols, cursor: &mut Cursor) -> Result<u32, Error> {
    if !cursor.eat_word_then("swizzle", b'(') {
        return unsigned_immediate(cursor);
    }
    let expected = "expected a swizzle mode, such as QUAD_PERM or SWAP";
    let mode = names::expect(symbols.swizzle_modes, cursor, expected)?;
    let mode = MODES.get(mode as usize).ok_or_else(|| cursor.error(expected))?;
    comma(cursor)?;
    let bits = match mode {
        Mode::QuadPerm => QUAD_PERM | QUAD.parse(false, cursor)?,
        Mode::BitmaskPerm => parse_letters(cursor)?,
        Mode::Swap => masks(LAST_LANE, 0, group_size(cursor, 1, LANES / 2)?),
        Mode::Reverse => masks(LAST_LANE, 0, group_size(cursor, 2, LANES)? - 1),
        Mode::Broadcast => {
            let group = group_size(cursor, 2, LANES)?;
            comma(cursor)?;
            masks(LANES - group, bounded(cursor, &"the lane", 0, group - 1)?, 0)
        }
        Mode::Fft => FFT | bounded(cursor, &"the FFT pattern", 0, LAST_LANE)?,
        Mode::Rotate => {
            let direction = bounded(cursor, &"the direction", 0, 1)?;
            comma(cursor)?;
            rotation(direction, bounded(cursor, &"the distance", 0, LAST_LANE)?)
        }
    };
    close(cursor).map(|()| bits)
}

fn group_size(cursor: &mut Cursor, least: i32, most: u32) -> Result<u32, Error> {
    let start = cursor.position();
    match bounded(cursor, &"the group size", least, most)? {
        size if size.is_power_of_two() => Ok(size),
        _ => Err(refuse(cursor, start, "the group size must be a power of two")),
    }
}

#[inline(never)]
fn parse_letters(cursor: &mut Cursor) -> Result<u32, Error> {
    const EXPECTED: &str = "expected five of 0, 1, p and i in quotes, such as \"01pip\"";
    let start = cursor.position();
    let text = cursor.quoted().ok_or_else(|| cursor.error(EXPECTED))?;
    let push = |bits: u32, byte| {
        Some(bits << 1 | letters().iter().find(|letter| letter.0.eq_ignore_ascii_case(&byte))?.1)
    };
    let bits = text.bytes().try_fold(0, push).filter(|_| text.len() == LANE_BITS as usize);
    bits.ok_or_else(|| refuse(cursor, start, EXPECTED))
}
