//! DPP controls: `quad_perm:[0,1,2,3]`, `row_shl:1`, and the lane list of `dpp8:`.

use gpuisa_tables::symbols::{Entry, Symbols};

use super::names::{self, bounded, refuse};
use crate::Error;
use crate::types::text::cursor::{Cursor, spells};
use crate::types::text::expression;
use crate::types::writer::Writer;

/// A list that says, for each lane of a group, which lane it reads.
#[derive(Clone, Copy)]
pub(super) struct Lanes {
    bits_per_lane: u32,
}

pub(super) const QUAD: Lanes = Lanes { bits_per_lane: 2 };
pub(super) const OCTET: Lanes = Lanes { bits_per_lane: 3 };

impl Lanes {
    fn last(self) -> u32 {
        (1 << self.bits_per_lane) - 1
    }

    pub fn print(self, bits: u32, out: &mut Writer) {
        for lane in 0..=self.last() {
            let source = bits >> (lane * self.bits_per_lane) & self.last();
            out.byte(if lane == 0 { b'[' } else { b',' }).byte(b'0' + source as u8);
        }
        out.byte(b']');
    }

    pub fn parse(self, has_brackets: bool, cursor: &mut Cursor) -> Result<u32, Error> {
        if has_brackets && !cursor.eat(b'[') {
            return Err(cursor.error("expected a list of lanes in square brackets"));
        }
        let mut bits = 0;
        for lane in 0..self.last() + 1 {
            if lane != 0 && !cursor.eat(b',') {
                return Err(cursor.error("expected a comma"));
            }
            bits |= bounded(cursor, &"a lane", 0, self.last())? << (lane * self.bits_per_lane);
        }
        if has_brackets && !cursor.eat(b']') {
            return Err(cursor.error("expected a closing square bracket"));
        }
        Ok(bits)
    }
}

/// Whether `word` names a DPP16 control on any target.
pub(crate) fn starts_dpp16(symbols: &Symbols, word: &str) -> bool {
    let controls = symbols.dpp_controls;
    let own = controls.entries.iter().map(|entry| &entry.name);
    own.chain(controls.foreign).any(|name| spells(word, name))
}

pub(super) fn print_control(symbols: &Symbols, bits: u32, out: &mut Writer) {
    let Some(entry) = symbols.dpp_controls.entry(bits) else {
        out.text("/* Invalid dpp_ctrl value */");
        return;
    };
    out.text(entry.name);
    if let Some(number) = names::number_of(entry, bits) {
        out.byte(b':').decimal(number.into());
    } else if entry.more != 0 {
        QUAD.print(bits - u32::from(entry.first), out.byte(b':'));
    }
}

#[inline(never)]
pub(super) fn parse_control(symbols: &Symbols, cursor: &mut Cursor) -> Result<u32, Error> {
    let word = cursor.peek_word();
    let Some(entry) = symbols.dpp_controls.entries.iter().find(|entry| spells(word, entry.name))
    else {
        return Err(match starts_dpp16(symbols, word) {
            true => names::not_on_target(cursor),
            false => cursor.error("expected a DPP control, such as row_shl:1"),
        });
    };
    cursor.advance(word.len());
    if entry.number().is_none() && entry.more == 0 {
        return Ok(entry.first.into());
    }
    cursor.expect(b':', "expected a colon and a value")?;
    match entry.number() {
        Some(least) => parse_number(symbols, entry, least, cursor),
        None => QUAD.parse(true, cursor).map(|lanes| u32::from(entry.first) + lanes),
    }
}

/// Takes the number of a control, whose first entry is given.
#[inline(never)]
fn parse_number(
    symbols: &Symbols,
    entry: &'static Entry,
    least: u8,
    cursor: &mut Cursor,
) -> Result<u32, Error> {
    let mut entries = symbols.dpp_controls.entries.iter().filter(|other| other.name == entry.name);
    let start = cursor.position();
    let number = expression::constant(cursor)?;
    let last = entries.clone().next_back().unwrap_or(entry);
    entries.find_map(|entry| names::value_of(entry, number)).ok_or_else(|| {
        let most = names::number_of(last, last.last()).unwrap_or(0);
        let message = match last.first == entry.first {
            true if most == least.into() => "{} takes only {}",
            true => "{} must be from {} to {}",
            false => "{} must be {} or {}",
        };
        refuse(cursor, start, message).with(&entry.name).with(least).with(most)
    })
}
