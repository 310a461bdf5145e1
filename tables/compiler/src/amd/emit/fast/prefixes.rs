//! What the top bits of a word tell of its length and its entry, and which form a decoder prefers.

use std::collections::{BTreeMap, BTreeSet};

use super::records::{Length, PREFIX_START, Prefix};
use crate::amd::shape::{Shape, Slot};
use crate::amd::{Field, Format};
use crate::fast::Pool;

const WIDEST_KEY: u32 = 10;
/// The top bit of a first word, which stands in as the field of a literal that is always there.
const TOP: u64 = 1 << 31;

/// A form as a decoder meets it: a shape, or a pair of them in VOPD, with its opcode fields.
#[derive(Clone, Copy)]
pub struct Form<'a> {
    pub shape: &'a Shape,
    pub second: Option<&'a Shape>,
    pub opcode: u16,
    pub op_bits: u32,
}

impl<'a> Form<'a> {
    fn shapes(self) -> impl Iterator<Item = &'a Shape> {
        [self.shape].into_iter().chain(self.second)
    }

    fn slots(self) -> impl Iterator<Item = &'a Slot> {
        self.shapes().flat_map(|shape| &shape.slots)
    }

    fn op_mask(self) -> u32 {
        self.shapes().fold(0, |all, shape| all | shape.format.op.mask() as u32)
    }

    /// The bits that select it, and their values.
    fn pattern(self) -> (u128, u128) {
        let first = (self.op_mask().into(), self.op_bits.into());
        let (mask, bits) = self.shapes().fold(first, |(mask, bits): (u128, u128), shape| {
            (mask | shape.select_mask, bits | shape.blank)
        });
        let mask = mask | u128::from(self.shape.format.prefix_mask());
        (mask, bits & mask)
    }

    /// Whether some word has both its selecting bits and this pattern.
    fn meets(self, (mask, bits): (u128, u128)) -> bool {
        let (own_mask, own_bits) = self.pattern();
        (bits ^ own_bits) & mask & own_mask == 0
    }

    fn has_implied_literal(self) -> bool {
        self.slots().any(|slot| slot.field.width == 0 && slot.set.accepts.contains("literal"))
    }

    fn literal_fields(self) -> impl Iterator<Item = Field> {
        self.slots().filter(|slot| slot.may_call_for_literal()).map(|slot| slot.field)
    }

    /// What those of `others` have in common that a decoder might take for a word that selects it.
    pub fn yields(self, others: impl Iterator<Item = Self>) -> Option<(u128, u128)> {
        let is_later = |other: Self| match (self.shape.is_extended(), other.shape.is_extended()) {
            (false, false) => self.shape.rank() < other.shape.rank(),
            (is_extended, is_other_extended) => is_extended && !is_other_extended,
        };
        let others = others.filter(|&other| other.opcode != self.opcode || !is_later(other));
        let patterns = others.map(Self::pattern).filter(|&pattern| self.meets(pattern));
        let common = patterns.reduce(|(mask, bits), (other_mask, other_bits)| {
            (mask & other_mask & !(bits ^ other_bits), bits)
        });
        // A plan tests only its own words of the first two, and has its opcode fields tested apart.
        let own = u64::MAX >> u64::BITS.saturating_sub(8 * self.shape.length);
        let tested = u128::from(own & !u64::from(self.op_mask()));
        common.map(|(mask, bits)| (mask & tested, bits & mask & tested))
    }

    /// The fields of `length` that cannot call for a literal in it, if that is its length.
    fn no_literal(self, length: &Length) -> Option<u64> {
        let may_be_long = self.slots().any(|slot| slot.set.accepts.contains("literal64"));
        (!may_be_long && self.shape.length == u32::from(length.bytes)).then_some(())?;
        if self.has_implied_literal() {
            return (length.highest == TOP).then_some(0);
        }
        self.literal_fields().try_fold(length.highest, |left, field| {
            let (lowest, highest) = ends(field)?;
            (length.lowest & lowest != 0 && length.highest & highest != 0)
                .then_some(left & !highest)
        })
    }
}

/// The lowest and the highest bit of a field that holds whole codes, within the first 64 bits.
fn ends(field: Field) -> Option<(u64, u64)> {
    let is_plain = matches!((field.width, field.high_width), (8 | 9, 0));
    let highest = 1u64.checked_shl(field.start + field.width - 1).filter(|_| is_plain)?;
    Some((1 << field.start, highest))
}

/// The prefixes of one target that have forms, each with its format and the entry of each key.
pub struct All<'a>(Vec<Option<Keyed<'a>>>);
type Keyed<'a> = (&'a Format, (Prefix, Length), Vec<u16>);

impl<'a> All<'a> {
    /// `formats` has that of each prefix.
    pub fn new(formats: &'a [Option<Format>], forms: &BTreeMap<&Format, Vec<Form>>) -> Self {
        let all =
            formats.iter().zip((0..).map(|top: u32| top << PREFIX_START)).map(|(format, top)| {
                let (format, pattern) =
                    (format.as_ref()?, (u128::from(u32::MAX << PREFIX_START), top.into()));
                let forms = forms.get(format)?.iter().copied().filter(|form| form.meets(pattern));
                let prefix = prefix(top, format, &Vec::from_iter(forms))?;
                Some((format, prefix, vec![0; usize::from(prefix.0.key_mask) + 1]))
            });
        Self(all.collect())
    }

    /// The prefixes in which `form` can stand, with their keys.
    fn of(&mut self, form: Form) -> impl Iterator<Item = (&(Prefix, Length), &mut Vec<u16>)> {
        let (mask, bits) = form.pattern();
        let [mask, bits] = [mask, bits].map(|it| it as u32 >> PREFIX_START);
        let own = self.0.iter_mut().zip(0..).filter(move |(_, top)| (top ^ bits) & mask == 0);
        let own = own.filter_map(|(found, _)| found.as_mut());
        own.filter(move |(format, ..)| **format == form.shape.format)
            .map(|(_, prefix, keys)| (&*prefix, keys))
    }

    /// The fields of its prefixes that cannot call for a literal in `form`, if each tells its length.
    pub fn no_literal(&mut self, form: Form) -> Option<u64> {
        self.of(form).try_fold(0, |all, ((_, length), _)| Some(all | form.no_literal(length)?))
    }

    /// Gives `entry` the keys of `form` that are still free.
    pub fn add(&mut self, form: Form, entry: u16) {
        let (mask, bits) = form.pattern();
        for ((prefix, _), keys) in self.of(form) {
            let [mask, bits] =
                [mask, bits].map(|it| it as u32 >> prefix.key_shift & u32::from(prefix.key_mask));
            let own =
                keys.iter_mut().zip(0..).filter(|(place, key)| **place == 0 && key & mask == bits);
            own.for_each(|(place, _)| *place = entry);
        }
    }

    pub fn finish(self, by_key: &mut Pool<u16>, lengths: &mut Pool<Length>) -> Vec<Prefix> {
        let all = self
            .0
            .into_iter()
            .map(|it| it.map_or((Default::default(), vec![0]), |it| (it.1, it.2)));
        let placed = all.map(|((prefix, length), keys)| Prefix {
            first_key: by_key.start(keys) as u32,
            length: lengths.index(length) as u8,
            ..prefix
        });
        placed.collect()
    }
}

/// The prefix of the words with the top bits of `top`, in which these forms of `format` can stand.
fn prefix(top: u32, format: &Format, forms: &[Form]) -> Option<(Prefix, Length)> {
    let op_mask = forms.iter().map(|form| form.op_mask()).reduce(|all, mask| all | mask)?;
    let lower = op_mask & ((1 << PREFIX_START) - 1);
    let key_shift = lower.trailing_zeros().min(PREFIX_START);
    let key_width = u32::BITS - (lower >> key_shift).leading_zeros();
    let key_mask = (key_width <= WIDEST_KEY).then(|| (1 << key_width) - 1)?;
    Some((
        Prefix { key_mask, key_shift: key_shift as u8, ..Prefix::default() },
        length(top, format, forms),
    ))
}

fn length(top: u32, format: &Format, forms: &[Form]) -> Length {
    let mut length = Length { bytes: format.length as u8, ..Length::default() };
    let plain = || forms.iter().filter(|form| !form.shape.is_extended());
    if plain().all(|form| form.has_implied_literal()) {
        return Length { lowest: TOP, highest: TOP, clear: !u64::from(top) & TOP, ..length };
    }
    let mut taken = 0;
    for field in BTreeSet::from_iter(plain().flat_map(|form| form.literal_fields())) {
        let Some((lowest, highest)) = ends(field).filter(|_| field.mask() & taken == 0) else {
            continue;
        };
        (length.lowest, length.highest) = (length.lowest | lowest, length.highest | highest);
        length.clear |= if field.width > u8::BITS { highest } else { 0 };
        taken |= field.mask();
    }
    length
}
