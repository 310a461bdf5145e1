//! Keeps `s_delay_alu` true when instructions come and go.
//!
//! It holds up to two dependencies: one of the next instruction, and one of an instruction a few
//! further on. Each counts back to its cause in vector or in transcendental instructions.

use gpuisa_tables::amd::Isa;
use gpuisa_tables::symbols::{DELAY_SKIPS, TRANSCENDENTAL_DEPENDENCIES, VALU_DEPENDENCIES};

use super::filler::with_one_operand;
use super::step::{Kind, immediate, lead_in, set_immediate, step};
use crate::amd::scan::WORD;
use crate::amd::{encode, op};
use crate::types::change::Change;
use crate::{Error, Instruction, Target, Value};

const NO_DEPENDENCY: u32 = 0;
/// After so many instructions, a search of the words for a hint is likely to be faster than walking on.
const NEARBY: u8 = 32;

/// What a dependency can count back in.
#[derive(Clone, Copy)]
struct Unit {
    kind: Kind,
    /// One less than the value for the nearest instruction.
    base: u32,
    reach: u32,
}

impl Unit {
    const fn new(kind: Kind, [first, last]: [u32; 2]) -> Self {
        Self { kind, base: first - 1, reach: last - first + 1 }
    }

    fn counts(&self, cause: u32) -> bool {
        (1..=self.reach).contains(&cause.wrapping_sub(self.base))
    }
}

const UNITS: [Unit; 2] = [
    Unit::new(Kind::Valu, VALU_DEPENDENCIES),
    Unit::new(Kind::Transcendental, TRANSCENDENTAL_DEPENDENCIES),
];

/// How many instructions some code has: of each unit, and in all.
#[derive(Clone, Copy, Default)]
struct Counts {
    units: [u8; 2],
    all: u8,
}

impl Counts {
    /// Further than any dependency reaches.
    const FAR: Self = Self { units: [u8::MAX; 2], all: u8::MAX };

    fn add(&mut self, kind: Kind) {
        for (count, unit) in self.units.iter_mut().zip(&UNITS) {
            *count = count.saturating_add((unit.kind == kind).into());
        }
        self.all = self.all.saturating_add(1);
    }

    fn of(self, unit: usize) -> u32 {
        self.units.get(unit).map_or(0, |&count| count.into())
    }
}

/// A place in the function, with what has run between the site and there.
#[derive(Clone, Copy)]
struct Place {
    offset: usize,
    since_site: Counts,
}

struct Mender<'a> {
    isa: &'a Isa,
    target: Target,
    change: &'a Change<'a>,
    original: Kind,
    before: Counts,
    after: Counts,
    /// The dependencies of an instruction that goes to a trampoline.
    carried: [u32; 2],
}

/// Rewrites each `s_delay_alu` that counts across `change`, which is yet to be made.
#[inline(never)]
pub(crate) fn mend_hints(isa: &Isa, target: Target, code: &mut [u8], change: &Change) {
    let (mut mender, mut place) = Mender::start(isa, target, code, change);
    let mut end = code.len();
    while place.offset <= change.offset
        || place.offset < end && mender.felt_units(place).next().is_some()
    {
        let offset = place.offset;
        if let Some(bits) = mender.visit(code, &mut place) {
            set_immediate(code, offset, bits);
        }
        if place.since_site.all == NEARBY {
            end = mender.end_of_hints(code, place).unwrap_or(0);
        }
    }
}

/// An `s_delay_alu` with the dependencies of the diverted instruction, if it has any.
pub(crate) fn carried_hint(
    isa: &Isa,
    target: Target,
    code: &[u8],
    change: &Change,
) -> Option<Result<Instruction, Error>> {
    let (mut mender, mut place) = Mender::start(isa, target, code, change);
    while place.offset < change.offset {
        mender.visit(code, &mut place);
    }
    let ([first, _, second], [one, other]) = (isa.symbols.delay_fields, mender.carried);
    let bits = first.place(one) | second.place(other);
    (bits != 0).then(|| with_one_operand(isa, target, op::S_DELAY_ALU, Value::Immediate(bits)))
}

impl<'a> Mender<'a> {
    fn start(isa: &'a Isa, target: Target, code: &[u8], change: &'a Change) -> (Self, Place) {
        let count = |code: &[u8]| {
            let (mut counts, mut offset) = (Counts::default(), 0);
            while offset < code.len() {
                let here = step(isa, target, code, offset);
                counts.add(here.kind);
                offset += here.length;
            }
            counts
        };
        let original = step(isa, target, code, change.offset).kind;
        let (before, after) = (count(change.detour.before), count(change.detour.after));
        let mender =
            Self { isa, target, change, original, before, after, carried: [NO_DEPENDENCY; 2] };
        let [_, skip, _] = isa.symbols.delay_fields;
        let offset = lead_in(isa, target, code, change.offset, skip.maximum() + 1);
        (mender, Place { offset, since_site: Counts::FAR })
    }

    fn advance(&self, code: &[u8], place: &mut Place) -> Kind {
        let here = step(self.isa, self.target, code, place.offset);
        match here.flow {
            _ if place.offset == self.change.offset => place.since_site = Counts::default(),
            flow if flow.goes_on() => place.since_site.add(here.kind),
            _ => place.since_site = Counts::FAR,
        }
        place.offset = place.offset.saturating_add(here.length);
        here.kind
    }

    /// Passes one instruction. If that is an `s_delay_alu`, gives its new immediate.
    fn visit(&mut self, code: &[u8], place: &mut Place) -> Option<u32> {
        let offset = place.offset;
        let is_hint = self.advance(code, place) == Kind::Delay && offset != self.change.offset;
        is_hint.then(|| self.mended(code, immediate(code, offset), *place))
    }

    /// The units whose number changes, and in which a dependency at `place` can reach back to the site.
    fn felt_units(&self, place: Place) -> impl Iterator<Item = &'static Unit> {
        UNITS.iter().enumerate().filter_map(move |(index, unit)| {
            let loses = self.original == unit.kind && !self.change.detour.keeps_original;
            let changes = loses || self.before.of(index) + self.after.of(index) != 0;
            (changes && place.since_site.of(index) < unit.reach).then_some(unit)
        })
    }

    /// The end of the last word that looks like an `s_delay_alu` in one of those units.
    #[inline(never)]
    fn end_of_hints(&self, code: &[u8], place: Place) -> Option<usize> {
        let (isa, mut blank) = (self.isa, [0; WORD]);
        let hint = with_one_operand(isa, self.target, op::S_DELAY_ALU, Value::Immediate(0));
        encode::encode(isa, hint.as_ref().ok()?, &mut blank).ok()?;
        let [first, _, second] = isa.symbols.delay_fields;
        let is_felt = |bits| {
            self.felt_units(place)
                .any(|it| it.counts(first.get(bits)) || it.counts(second.get(bits)))
        };
        let mut words = code.get(place.offset..)?.as_chunks::<WORD>().0.iter();
        let last = words.rposition(|word| {
            let bits = u32::from_le_bytes(*word) ^ u32::from_le_bytes(blank);
            bits <= u16::MAX.into() && is_felt(bits)
        })?;
        Some(place.offset + (last + 1) * WORD)
    }

    /// `place` is the instruction behind the `s_delay_alu`.
    fn mended(&mut self, code: &[u8], bits: u32, mut place: Place) -> u32 {
        let [first_field, skip_field, second_field] = self.isa.symbols.delay_fields;
        let (site, start, mut skip) = (self.change.offset, place.offset, skip_field.get(bits));
        let first = self.dependency(first_field.get(bits), place);
        (0..skip).for_each(|_| _ = self.advance(code, &mut place));
        let mut second = self.dependency(second_field.get(bits), place);
        if (start..place.offset).contains(&site) && second != NO_DEPENDENCY {
            let padding = self.change.length.saturating_sub(self.change.detour.after.len()) / WORD;
            skip = (skip + u32::from(self.after.all) + padding as u32).saturating_sub(1);
            // Compilers never skip across a branch.
            if skip > DELAY_SKIPS[1] || !self.change.is_in_place {
                second = NO_DEPENDENCY;
            }
        }
        if second == NO_DEPENDENCY && second_field.get(bits) != NO_DEPENDENCY {
            skip = 0;
        }
        let others = bits & !(first_field.mask() | skip_field.mask() | second_field.mask());
        others | first_field.place(first) | skip_field.place(skip) | second_field.place(second)
    }

    /// What becomes of a dependency of the instruction at `place`.
    fn dependency(&mut self, mut cause: u32, place: Place) -> u32 {
        let is_site = place.offset == self.change.offset;
        let keeps = self.change.detour.keeps_original;
        if let Some((index, unit)) = UNITS.iter().enumerate().find(|(_, unit)| unit.counts(cause)) {
            let (distance, since) = (cause - unit.base, place.since_site.of(index));
            let (before, after) = (self.before.of(index), self.after.of(index));
            let was_counted = self.original == unit.kind;
            let distance = match distance {
                _ if is_site => distance + before,
                _ if distance <= since => distance,
                // Its cause is the site. The last of its kind stands in for one that is gone.
                _ if was_counted && distance == since + 1 && keeps => distance + after,
                _ if was_counted && distance == since + 1 => distance * after.min(1),
                _ => distance + before + after - u32::from(was_counted && !keeps),
            };
            cause = if (1..=unit.reach).contains(&distance) {
                unit.base + distance
            } else {
                NO_DEPENDENCY
            };
        }
        if !is_site || self.change.is_in_place && self.after.all != 0 {
            return cause;
        }
        if let Some(free) = self.carried.iter_mut().find(|carried| **carried == NO_DEPENDENCY) {
            *free = cause;
        }
        NO_DEPENDENCY
    }
}
