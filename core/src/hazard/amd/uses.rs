//! An instruction's registers, on the line that the rules speak of.

use gpuisa_tables::amd::hazard::{Effects, FILES, NOWHERE, Parts, Side, Span, region, registers};
use gpuisa_tables::amd::{self as tables, Behaviour, Space};

use super::parts;
use super::setting::Setting;
use crate::amd::operation::{DERIVED, Operation, Tags, each_implied};
use crate::types::operand::tag;
use crate::{Operand, Register, RegisterFile, Target};

pub const SOURCES: Side = Side::new(Parts::SOURCE, registers::ALL);

/// Each value of an operand's high bits is a bank of so many VGPRs.
const BANK: u16 = 256;

/// The marks of a source that stands for something about other registers.
const DERIVED_SOURCE: u64 = Parts::SOURCE.marks(NOWHERE);

/// By an operand's tag: the first place of its register file, and the lowest mark of that region.
#[allow(clippy::indexing_slicing, reason = "it runs at compile time")]
static BY_TAG: ([u16; 64], [u64; 64]) = {
    let (mut starts, mut units, mut index) = ([0; 64], [0; 64], 0);
    while index < FILES.len() {
        let (span @ Span { start, .. }, tag) = (FILES[index], tag::register(index as u8) as usize);
        if !span.is_empty() {
            (starts[tag], units[tag]) = (start, 1 << region(start));
        }
        index += 1;
    }
    index = 0;
    while index < DERIVED.len() {
        units[tag::register(DERIVED[index].0.0) as usize] = 1 << NOWHERE;
        index += 1;
    }
    (starts, units)
};

/// Some registers of an instruction, and what they are to it.
#[derive(Clone, Copy)]
struct Use {
    marks: u64,
    sketch: u64,
    span: Span,
}

impl Use {
    /// An operand that is no register has no marks that count.
    #[inline(always)]
    fn new(parts: Parts, operand: Operand) -> Self {
        let tag = usize::from(operand.tag() % 64);
        let (first, unit) = BY_TAG.0.get(tag).zip(BY_TAG.1.get(tag)).unwrap_or((&0, &0));
        let start = first.wrapping_add(operand.payload() as u16);
        let span = Span { start, end: start.wrapping_add(operand.count().into()) };
        Self {
            marks: unit.wrapping_mul(parts.marks(0)),
            sketch: Span::short_sketch(start, operand.count()),
            span,
        }
    }

    #[inline(always)]
    fn of_span(parts: Parts, span: Span) -> Self {
        Self { marks: parts.marks(region(span.start)), sketch: span.sketch(), span }
    }

    /// Those of them that are on one side of a rule.
    #[inline(always)]
    fn on(&self, side: Side) -> Option<Span> {
        (self.marks & side.marks != 0)
            .then(|| self.span.and(side.within))
            .filter(|span| !span.is_empty())
    }
}

/// With the list last, making one does not clear its room.
#[derive(Default)]
#[repr(C)]
pub struct Uses {
    /// It takes in the sketch of each span.
    pub sketch: u64,
    /// It takes in each one's marks.
    marks: u64,
    list: heapless::Vec<Use, 24>,
}

impl Uses {
    /// Adds those of the instruction that starts with `first`, whose opcode has these `effects`.
    #[inline(always)]
    pub fn find(&mut self, first: &Operation, effects: Effects, setting: &Setting) {
        let mut all = self.add_operation(first, effects, setting);
        if let Some(second) = &first.second() {
            all |= self.add_operation(second, effects, setting);
        }
        let tags =
            if self.may_have_derived() { Tags::of(first.instruction) } else { Tags::default() };
        self.add_implied(first.instruction.target(), tags, all);
    }

    /// Adds those that the operands of `operation` stand for, and gives its effects.
    #[cfg_attr(feature = "fast", inline(always))]
    fn add_operation(
        &mut self,
        operation: &Operation,
        effects: Effects,
        setting: &Setting,
    ) -> tables::Effects {
        let own = operation.effects();
        let parts = parts::by_operand(operation.shape.result_count(), own, effects);
        match may_mean_others(operation.shape.behaviour(), setting) {
            true => self.add_meant(operation, (parts, effects), setting),
            false => self.add_named(operation.operands(), parts),
        }
        own
    }

    /// Adds operands that stand for just what they name.
    #[inline(always)]
    pub fn add_named(&mut self, operands: &[Operand], parts: &[Parts; 8]) {
        for (&operand, &parts) in operands.iter().zip(parts) {
            self.push(Use::new(parts, operand));
        }
    }

    #[cold]
    fn add_meant(
        &mut self,
        operation: &Operation,
        (parts, effects): (&[Parts; 8], Effects),
        setting: &Setting,
    ) {
        // Such a source has no span to tell by.
        self.marks |= DERIVED_SOURCE;
        operation.each_register(|index, register| {
            let span = meant(operation, index, register, effects, setting);
            if let Some(&parts) = parts.get(index).filter(|_| !span.is_empty()) {
                self.add(parts, span);
            }
        });
    }

    /// Adds those that no operand names, for operands with these `tags`.
    #[inline(always)]
    pub fn add_implied(&mut self, target: Target, tags: Tags, effects: tables::Effects) {
        // In memory the optimiser would load the two as one, which stalls behind their stores.
        let (mut sketch, mut marks) = (self.sketch, self.marks);
        each_implied(
            target,
            tags,
            effects,
            #[cfg_attr(feature = "fast", inline(always))]
            |register, access| {
                let used = Use::of_span(parts::implied(access), span(register));
                (sketch, marks) = (sketch | used.sketch, marks | used.marks);
                self.list.push(used).ok();
            },
        );
        (self.sketch, self.marks) = (sketch, marks);
    }

    pub fn add(&mut self, parts: Parts, span: Span) {
        self.push(Use::of_span(parts, span));
    }

    #[cfg_attr(feature = "fast", inline(always))]
    fn push(&mut self, used: Use) {
        (self.sketch, self.marks) = (self.sketch | used.sketch, self.marks | used.marks);
        self.list.push(used).ok();
    }

    /// If not, no source stands for something about other registers.
    #[inline]
    pub fn may_have_derived(&self) -> bool {
        self.marks & DERIVED_SOURCE != 0
    }

    /// Those that are on the one side and not on the other.
    pub fn on_only(&self, side: Side, other: Side) -> impl Iterator<Item = Span> {
        let is_own = move |it: &&Use| it.marks & side.marks != 0 && it.marks & other.marks == 0;
        self.list.iter().filter(is_own).map(|it| it.span)
    }

    /// If not, none is on `side`. For whole regions it tells just whether any is.
    #[inline]
    pub fn may_have(&self, side: Side) -> bool {
        self.marks & side.marks != 0
    }

    /// Those on one side of a rule.
    #[inline]
    pub fn on(&self, side: Side) -> impl Iterator<Item = Span> {
        self.list.iter().filter_map(move |it| it.on(side))
    }

    /// Those of them that may overlap registers with this sketch.
    #[inline]
    pub fn near(&self, sketch: u64, side: Side) -> impl Iterator<Item = Span> {
        self.list.iter().filter(move |it| it.sketch & sketch != 0).filter_map(move |it| it.on(side))
    }
}

/// Whether an operand may stand for other registers than it names.
#[inline(always)]
pub fn may_mean_others(behaviour: &Behaviour, setting: &Setting) -> bool {
    const RELATIVE: tables::Effects =
        tables::Effects::RELATIVE_RESULT.union(tables::Effects::RELATIVE_SOURCE);
    setting.redirects() || behaviour.effects.intersects(RELATIVE) || behaviour.space == Space::Image
}

#[cfg_attr(feature = "fast", inline(always))]
fn span(Register { file, first, count }: Register) -> Span {
    let file = FILES.get(usize::from(file.0)).copied().unwrap_or_default();
    let start = file.start.wrapping_add(first);
    Span { start, end: start.wrapping_add(count.into()) }.and(file)
}

/// The registers that `span` starts with.
pub fn register(span: Span) -> Option<Register> {
    let mut files = FILES.iter().zip(0..u8::MAX);
    let (file, number) = files.find(|(file, _)| (file.start..file.end).contains(&span.start))?;
    let count = span.and(*file).end.saturating_sub(span.start).try_into().ok()?;
    Some(Register::new(RegisterFile(number), span.start - file.start, count))
}

/// The registers that an operand stands for. The mender takes all that it could, and every bank for the first.
fn meant(
    operation: &Operation,
    index: usize,
    most: Register,
    effects: Effects,
    setting: &Setting,
) -> Span {
    // The checker counts only the words that an image's address surely has.
    let stated = operation.operands().get(index).and_then(|it| it.register());
    let span = span(stated.filter(|_| !setting.is_mending()).unwrap_or(most));
    let is_vgpr = registers::V.covers(span);
    if setting.is_mending() {
        let is_indexed =
            is_vgpr && setting.is_indexing && !effects.contains(Effects::REACHES_MEMORY);
        let end = if is_vgpr { registers::V.start + BANK } else { registers::SGPR.end };
        return if !span.is_empty() && operation.is_relative(index) || is_indexed {
            Span { end: end.max(span.end), ..span }
        } else {
            span
        };
    }
    let field = match index.checked_sub(operation.shape.result_count()) {
        _ if !is_vgpr || setting.banks == 0 => return span,
        Some(_) if effects.contains(Effects::DATA_FIRST) => 3 * usize::from(index == 0),
        Some(source @ 0..3) => source,
        Some(_) => return span,
        None => 3,
    };
    let distance = BANK * u16::from(setting.banks >> (2 * field) & 3);
    Span { start: span.start + distance, end: span.end.saturating_add(distance) }.and(registers::V)
}
