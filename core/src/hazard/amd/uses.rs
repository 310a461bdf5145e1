//! An instruction's registers, on the line that the rules speak of.

use gpuisa_tables::amd::hazard::{Effects, FILES, NOWHERE, Parts, Side, Span, region, registers};
use gpuisa_tables::amd::{self as tables, Space};

use super::parts;
use super::setting::Setting;
use crate::amd::operation::{Operation, Tags, each_implied};
use crate::types::operand::tag;
use crate::{Operand, Register, RegisterFile};

pub const SOURCES: Side = Side::new(Parts::SOURCE, registers::ALL);

/// Each value of an operand's high bits is a bank of so many VGPRs.
const BANK: u16 = 256;
/// Nearly all instructions have no more.
const FEW_OPERANDS: usize = 4;

/// By an operand's tag: the first place of its register file, and the region of that.
#[allow(clippy::indexing_slicing, reason = "it runs at compile time")]
static BY_TAG: [(u16, u8); 64] = {
    let (mut all, mut file) = ([(0, NOWHERE); 64], 0);
    while file < FILES.len() {
        let span @ Span { start, .. } = FILES[file];
        if !span.is_empty() {
            all[tag::register(file as u8) as usize] = (start, region(start));
        }
        file += 1;
    }
    all
};

/// Some registers of an instruction, and what they are to it.
#[derive(Clone, Copy)]
struct Use {
    marks: u64,
    span: Span,
}

impl Use {
    /// An operand that is no register has no marks that count.
    #[inline(always)]
    fn new(parts: Parts, operand: Operand) -> Self {
        let (first, region) =
            BY_TAG.get(usize::from(operand.tag() % 64)).copied().unwrap_or_default();
        let start = first.wrapping_add(operand.payload() as u16);
        let span = Span { start, end: start.wrapping_add(operand.count().into()) };
        Self { marks: parts.marks(region), span }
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
    pub tags: Tags,
    list: heapless::Vec<Use, 24>,
}

impl Uses {
    /// Makes it those of the instruction that starts with `operation`, whose opcode has these `effects`.
    #[inline(always)]
    pub fn find(&mut self, operation: &Operation, effects: Effects, setting: &Setting) {
        const RELATIVE: tables::Effects =
            tables::Effects::RELATIVE_RESULT.union(tables::Effects::RELATIVE_SOURCE);
        let (instruction, mut all) = (operation.instruction, operation.effects());
        // Once it knows that the list is empty, the optimiser leaves out the checks for room.
        self.list.clear();
        if setting.redirects()
            | all.intersects(RELATIVE)
            | (operation.shape.behaviour().space == Space::Image)
            | instruction.paired_id().is_some()
            | (operation.shape.operand_count() > FEW_OPERANDS)
        {
            all = self.add_any(operation, effects, setting);
        } else {
            // The same work for each instruction is the quickest.
            let parts = parts::by_operand(operation.shape.result_count(), all, effects);
            let (mut sketch, mut marks, mut tags) = (0, 0, Tags::default());
            for (&operand, parts) in instruction.operands.iter().zip(parts).take(FEW_OPERANDS) {
                let used = Use::new(parts, operand);
                sketch |= Span::short_sketch(used.span.start, operand.count());
                (marks, tags) = (marks | used.marks, tags.and(operand));
                self.list.push(used).ok();
            }
            (self.sketch, self.marks, self.tags) = (sketch, marks, tags);
        }
        each_implied(
            instruction,
            self.tags,
            all,
            #[cfg_attr(feature = "fast", inline(always))]
            |register, access| {
                let used = Use::new(parts::implied(access), register.into());
                self.sketch |= Span::short_sketch(used.span.start, register.count);
                self.marks |= used.marks;
                self.list.push(used).ok();
            },
        );
    }

    /// Adds the registers that the operands of any instruction stand for, and gives the effects of its operations.
    #[inline(never)]
    fn add_any(
        &mut self,
        first: &Operation,
        effects: Effects,
        setting: &Setting,
    ) -> tables::Effects {
        self.tags = Tags::of(first.instruction);
        let mut all = tables::Effects::empty();
        for operation in first.and_second() {
            let own = operation.effects();
            let parts = parts::by_operand(operation.shape.result_count(), own, effects);
            operation.each_register(|index, register| {
                let span = meant(&operation, index, register, effects, setting);
                if let Some(&parts) = parts.get(index).filter(|_| !span.is_empty()) {
                    self.add(parts, span);
                }
            });
            all |= own;
        }
        all
    }

    pub fn add(&mut self, parts: Parts, span: Span) {
        let marks = parts.marks(region(span.start));
        (self.sketch, self.marks) = (self.sketch | span.sketch(), self.marks | marks);
        self.list.push(Use { marks, span }).ok();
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
        let uses = self.list.iter().filter(move |it| it.marks & side.marks != 0);
        uses.map(move |it| it.span.and(side.within)).filter(|span| !span.is_empty())
    }
}

fn span(register: Register) -> Span {
    let file = FILES.get(usize::from(register.file.0)).copied().unwrap_or_default();
    Use::new(Parts::empty(), register.into()).span.and(file)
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
