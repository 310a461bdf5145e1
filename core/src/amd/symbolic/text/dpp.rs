//! DPP controls: `quad_perm:[0,1,2,3]`, `row_shl:1`, and the lane list of `dpp8:`.

use gpuisa_tables::symbols::Symbols;

use super::names::{self, bounded, comma, refuse};
use crate::Error;
use crate::text::cursor::Cursor;
use crate::text::expression;
use crate::writer::Writer;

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

    pub fn parse(self, cursor: &mut Cursor) -> Result<u32, Error> {
        cursor.expect(b'[', "expected a list of lanes in square brackets")?;
        let bits = self.parse_bare(cursor)?;
        cursor.expect(b']', "expected a closing square bracket").map(|()| bits)
    }

    /// Takes the list without its brackets.
    pub fn parse_bare(self, cursor: &mut Cursor) -> Result<u32, Error> {
        let mut bits = 0;
        for lane in 0..=self.last() {
            if lane != 0 {
                comma(cursor)?;
            }
            bits |= bounded(cursor, &"a lane", 0, self.last())? << (lane * self.bits_per_lane);
        }
        Ok(bits)
    }
}

/// Whether `word` names a DPP16 control on any target.
pub(crate) fn starts_dpp16(symbols: &Symbols, word: &str) -> bool {
    let controls = symbols.dpp_controls;
    controls.entries.iter().any(|entry| entry.name == word) || controls.foreign.contains(&word)
}

pub(super) fn print_control(symbols: &Symbols, bits: u32, out: &mut Writer) {
    let Some(entry) = symbols.dpp_controls.entry(bits) else {
        out.text("/* Invalid dpp_ctrl value */");
        return;
    };
    out.text(entry.name);
    if let Some(number) = names::number_of(entry, bits) {
        out.byte(b':').decimal(number.into());
    } else if entry.first != entry.last {
        QUAD.print(bits - u32::from(entry.first), out.byte(b':'));
    }
}

pub(super) fn parse_control(symbols: &Symbols, cursor: &mut Cursor) -> Result<u32, Error> {
    let word = cursor.peek_word();
    let mut entries = symbols.dpp_controls.entries.iter().filter(|entry| entry.name == word);
    let Some(entry) = entries.clone().next() else {
        return Err(match starts_dpp16(symbols, word) {
            true => names::not_on_target(cursor),
            false => cursor.error("expected a DPP control, such as row_shl:1"),
        });
    };
    cursor.advance(word.len());
    if entry.number.is_none() && entry.first == entry.last {
        return Ok(entry.first.into());
    }
    cursor.expect(b':', "expected a colon and a value")?;
    let Some(least) = entry.number else {
        return Ok(u32::from(entry.first) + QUAD.parse(cursor)?);
    };
    let start = cursor.position();
    let number = expression::constant(cursor)?;
    let last = entries.clone().next_back().unwrap_or(entry);
    entries.find_map(|entry| names::value_of(entry, number)).ok_or_else(|| {
        let most = names::number_of(last, last.last.into()).unwrap_or(0);
        let message = match last.first == entry.first {
            true if most == least.into() => "{} takes only {}",
            true => "{} must be from {} to {}",
            false => "{} must be {} or {}",
        };
        refuse(cursor, start, message).with(&entry.name).with(least).with(most)
    })
}
