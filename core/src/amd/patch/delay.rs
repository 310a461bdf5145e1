//! Keeps `s_delay_alu` true when instructions come and go.
//!
//! It holds up to two dependencies: one of the next instruction, and one of an instruction a few
//! further on. Each counts back to its cause in vector or in transcendental instructions.

use gpuisa_tables::amd::Isa;
use gpuisa_tables::symbols::{DELAY_SKIPS, TRANSCENDENTAL_DEPENDENCIES, VALU_DEPENDENCIES};

use super::filler::with_one_operand;
use super::step::{Kind, immediate, set_immediate, step};
use crate::amd::op;
use crate::amd::scan::WORD;
use crate::types::change::Change;
use crate::{Error, Flow, Instruction, Target, Value};

const NO_DEPENDENCY: u32 = 0;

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

/// Rewrites each `s_delay_alu` of the function for `change`, which is yet to be made.
#[inline(never)]
pub(crate) fn mend_hints(isa: &Isa, target: Target, code: &mut [u8], change: &Change) {
    let (mut mender, mut place) = Mender::start(isa, target, code, change);
    while let Some((offset, bits)) = mender.next(code, &mut place) {
        set_immediate(code, offset, bits);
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
    while place.offset <= change.offset && mender.next(code, &mut place).is_some() {}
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
        (mender, Place { offset: 0, since_site: Counts::FAR })
    }

    fn advance(&self, code: &[u8], place: &mut Place) -> Kind {
        let here = step(self.isa, self.target, code, place.offset);
        match here.flow {
            _ if place.offset == self.change.offset => place.since_site = Counts::default(),
            Flow::Branch | Flow::IndirectBranch | Flow::End => place.since_site = Counts::FAR,
            _ => place.since_site.add(here.kind),
        }
        place.offset = place.offset.saturating_add(here.length);
        here.kind
    }

    /// The offset of the next `s_delay_alu`, and its new immediate.
    fn next(&mut self, code: &[u8], place: &mut Place) -> Option<(usize, u32)> {
        while place.offset < code.len() {
            let offset = place.offset;
            if self.advance(code, place) == Kind::Delay && offset != self.change.offset {
                return Some((offset, self.mended(code, immediate(code, offset), *place)));
            }
        }
        None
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
    fn dependency(&mut self, cause: u32, place: Place) -> u32 {
        let is_site = place.offset == self.change.offset;
        let keeps = self.change.detour.keeps_original;
        let is_counted = |unit: &Unit| (1..=unit.reach).contains(&cause.wrapping_sub(unit.base));
        let mut cause = cause;
        if let Some((index, unit)) = UNITS.iter().enumerate().find(|(_, unit)| is_counted(unit)) {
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
