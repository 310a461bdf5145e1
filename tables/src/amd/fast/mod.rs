//! The fast build's tables.
//!
//! A target's [`Index`] leads from a first word or an opcode to an [`Entry`]. Its [`Plan`] tells which bits are
//! fixed, and has a layout that reads and writes the operands. A plan vouches only for what is surely legal.

#![allow(missing_docs, reason = "the arrays are those of the records")]
#![allow(dead_code, reason = "a build without this vendor has no layouts")]

mod layout;
mod plan;

use core::hint::cold_path;

use super::{Flow, Isa, Suffix};
use crate::fast::{Encoded, Miss, Window};
pub use layout::{Built, Layout, Numbered, Read, Written};
use layout::{Codes, layouts};

/// One instruction set in one wave size.
pub struct Index {
    /// Its compact tables.
    pub isa: &'static Isa,
    prefixes: &'static [Prefix; 512],
    codes: &'static Codes,
    /// The index of each opcode's first entry.
    by_opcode: &'static [u16],
    /// The same for each row of its compact tables.
    by_row: &'static [u16],
    /// How many entries of a row at least come before those of each shape.
    by_shape: &'static [u8],
}

/// The entries of one opcode from some index on, in the order in which the compact build tries its forms.
pub struct Entries(usize);

impl Iterator for Entries {
    type Item = Found;

    #[inline(always)]
    fn next(&mut self) -> Option<Self::Item> {
        let entry = ENTRIES.get(self.0)?;
        self.0 = if entry.is_last { usize::MAX } else { self.0 + 1 };
        Some((entry, PLANS.get(usize::from(entry.plan))?))
    }
}

pub type Found = (&'static Entry, &'static Plan);

impl Index {
    /// What the top bits of a first word tell, and the entries from the first that has its opcode fields.
    #[inline(always)]
    fn by_word(&self, word: u32) -> Option<(&'static Prefix, Entries)> {
        let prefix = &self.prefixes[(word >> PREFIX_START) as usize];
        let key = word.wrapping_shr(prefix.key_shift.into()) & u32::from(prefix.key_mask);
        let first = BY_KEY.get(prefix.first_key.wrapping_add(key) as usize)?;
        Some((prefix, Entries(usize::from(*first))))
    }

    /// The entry of an instruction, if it is the first for its opcode fields and has no modifier.
    #[inline(always)]
    pub fn identify_plain(&self, code: &Window) -> Option<Found> {
        let bits = u128::from_le_bytes(*code);
        self.by_word(bits as u32)?.1.next().filter(|(entry, plan)| plan.is_plain(entry, bits))
    }

    /// That of any instruction, with its length if the prefix tells that. The next instruction then need not wait
    /// for this one's plan.
    #[inline(always)]
    pub fn identify(&self, code: &Window) -> Option<(Found, Option<usize>)> {
        let bits = u128::from_le_bytes(*code);
        let (prefix, mut entries) = self.by_word(bits as u32)?;
        let (entry, plan) =
            entries.find(|(entry, plan)| plan.frames(entry, bits) && !plan.yields(bits))?;
        let length = LENGTHS.get(usize::from(prefix.length))?;
        let literals = length.literals(bits as u64);
        let length = usize::from(length.bytes) + 4 * usize::from(literals != 0);
        Some(((entry, plan), ((literals | 1) & plan.no_literal == 0).then_some(length)))
    }

    #[inline(always)]
    pub fn by_opcode(&self, opcode: usize) -> Option<Entries> {
        self.by_opcode.get(opcode).map(|&first| Entries(first.into()))
    }

    /// The entries of the form that has the first id, with the second operation that has the other.
    #[inline(always)]
    pub fn by_form(&self, ids @ [id, _]: [u32; 2]) -> Option<impl Iterator<Item = Found> + use<>> {
        let (first, more) =
            (self.by_row.get(id as u16 as usize)?, self.by_shape.get((id >> 16) as usize)?);
        let entries = Entries(usize::from(*first) + usize::from(*more));
        Some(entries.filter(move |(entry, _)| entry.first.id == id && entry.second().id == ids[1]))
    }

    /// The first form that takes so many operands and these modifiers, if the tables can tell. `write` has
    /// its layout write the operands.
    #[inline(always)]
    pub fn build(
        &self,
        (opcode, count): (u16, usize),
        settings: impl Iterator<Item = (u32, i32)> + Clone,
        write: impl Fn(&Plan) -> Written,
    ) -> Option<(Encoded, Found)> {
        for (entry, plan) in self.by_opcode(opcode.into())? {
            let start = match count == plan.single_count.into() {
                true => plan.write_settings(settings.clone(), |_, _| Err(Miss::Unsure)),
                false => Err(Miss::Refused),
            };
            match start.and_then(|start| Ok((start, write(plan).get()?))) {
                Ok((start, built)) => {
                    let encoded = plan.complete(entry, Built { bits: start | built.bits, ..built });
                    return Some((encoded?, (entry, plan)));
                }
                Err(Miss::Unsure) => return None,
                Err(Miss::Refused) => cold_path(),
            }
        }
        None
    }
}

impl Length {
    /// The highest bit of each field that holds the literal's code. Adding one to a field carries into
    /// that bit only if all below are set.
    #[inline]
    fn literals(&self, word: u64) -> u64 {
        let carried = (word & self.highest.wrapping_sub(self.lowest)).wrapping_add(self.lowest);
        carried & (word ^ self.clear) & self.highest
    }
}

impl Entry {
    /// Its second operation. Without one, the numbers in that are all ones.
    #[inline]
    pub fn second(&self) -> &'static Operation {
        &SECONDS[usize::from(self.second)]
    }

    /// The operation that has the modifiers.
    #[inline]
    pub fn last(&self) -> &Operation {
        if self.second == 0 { &self.first } else { self.second() }
    }
}

impl Operation {
    /// What text has before its operands, padded. Its length is in the last byte.
    #[inline]
    pub fn name(&self) -> Option<&'static [u8; NAME_WIDTH]> {
        NAMES.get(usize::from(self.name).wrapping_sub(1))
    }
}

include!(concat!(env!("OUT_DIR"), "/amd_fast.rs"));
