//! An instruction, as the rules see it.

use gpuisa_tables::amd::Isa;
use gpuisa_tables::amd::hazard::{
    Effects, FILES, Hazards, Involvement, KINDS, Parts, Side, Span, TESTS, Term, registers,
};

use super::answers::{Use, holds, word};
use super::cures::{Counts, count_in};
use super::debts::Debt;
use super::setting::Setting;
use crate::amd::inspect::{Named, each_register};
use crate::inspect::Access;
use crate::{Instruction, Register, RegisterFile};

/// Each value of an operand's high bits is a bank of so many VGPRs.
const BANK: u16 = 256;

pub struct Subject<'a> {
    pub instruction: &'a Instruction,
    pub involvement: Involvement,
    pub uses: heapless::Vec<Use, 24>,
    /// What it waits for, if it can wait.
    pub counts: Option<Counts>,
    /// It takes in the sketches of its registers.
    sketch: u64,
}

/// Whether a set of rules has this one.
#[inline]
pub fn has(rules: u64, rule: u8) -> bool {
    rules.wrapping_shr(rule.into()) & 1 != 0
}

/// What an opcode may be involved in. The first has no condition.
pub fn terms(
    hazards: &'static Hazards,
    opcode: u16,
) -> impl Iterator<Item = &'static Term> + Clone {
    let kind =
        KINDS.get(usize::from(opcode)).and_then(|&kind| hazards.kinds.get(usize::from(kind)));
    let [first, count] = kind.copied().unwrap_or_default().map(usize::from);
    let list = hazards.term_lists.get(first..first + count).unwrap_or_default();
    list.iter().filter_map(|&term| hazards.terms.get(usize::from(term)))
}

impl<'a> Subject<'a> {
    pub fn new(instruction: &'a Instruction) -> Self {
        let (involvement, uses, counts, sketch) = Default::default();
        Self { instruction, involvement, uses, counts, sketch }
    }

    /// Fills it in, where it stands: it is too large to move.
    pub fn study(&mut self, isa: &Isa, hazards: &'static Hazards, setting: &Setting) {
        let terms = terms(hazards, self.instruction.opcode().0);
        let effects = terms.clone().next().map_or(Effects::empty(), |it| it.involvement.effects);
        let instruction = self.instruction;
        each_register(isa, instruction, |register, access, named| {
            // The checker counts only the words that an image's address surely has.
            let stated = named.filter(|it| !setting.is_mending && it.is_upper_bound());
            let stated = stated.and_then(|it| instruction.operand(it.index)?.register());
            let span = span(stated.unwrap_or(register));
            let span = named.map_or(span, |named| redirected(span, named, effects, setting));
            self.add(parts(effects, access, named), span);
        });
        if effects.intersects(Effects::GETS_HWREG | Effects::SETS_HWREG) {
            let start = registers::HWREG.start + (word(self.instruction, 0) % 64) as u16;
            let parts = if effects.contains(Effects::GETS_HWREG) {
                Parts::IMPLIED
            } else {
                Parts::IMPLIED_RESULT
            };
            self.add(parts, Span { start, end: start + 1 });
        }

        let (mut asked, mut answers) = (0u32, 0u32);
        for term in terms {
            let is_met = |asked: u32, answers: u32| {
                (term.holding & !answers | term.failing & answers) & asked == 0
            };
            let mut open = (term.holding | term.failing) & !asked;
            while open != 0 && is_met(asked, answers) {
                let (bit, test) =
                    (open & open.wrapping_neg(), TESTS.get(open.trailing_zeros() as usize));
                answers |= if test
                    .is_some_and(|&test| holds(test, self.instruction, &self.uses, setting))
                {
                    bit
                } else {
                    0
                };
                (asked, open) = (asked | bit, open ^ bit);
            }
            if is_met(asked, answers) {
                self.involvement.add(&term.involvement);
            }
        }
        self.counts = self.counts(hazards);
    }

    #[inline]
    fn add(&mut self, parts: Parts, span: Span) {
        self.sketch |= span.sketch();
        self.uses.push(Use { parts, span }).ok();
    }

    fn counts(&self, hazards: &Hazards) -> Option<Counts> {
        let wait = hazards.waits.get(self.involvement.waits.trailing_zeros() as usize)?;
        // A register adds to the count.
        if wait.opcode.is_some() && !self.uses.is_empty() {
            return None;
        }
        let (mut counts, word) = (Counts::default(), word(self.instruction, 0));
        for &(counter, mask) in wait.counts {
            *counts.get_mut(usize::from(counter))? = count_in(word, mask);
        }
        Some(counts)
    }

    /// If not, it meets no case of `debt`.
    #[inline]
    pub fn may_meet(&self, debt: &Debt) -> bool {
        has(self.involvement.reaches, debt.rule) | (debt.span.sketch() & self.sketch != 0)
    }

    pub fn has(&self, effects: Effects) -> bool {
        self.involvement.effects.intersects(effects)
    }

    pub fn pace(&self) -> u8 {
        self.involvement.paces.trailing_zeros() as u8 % 4
    }

    /// Its registers on one side of a rule.
    #[inline]
    pub fn on(&self, side: Side) -> impl Iterator<Item = Span> {
        let uses = self.uses.iter().filter(move |it| it.parts.intersects(side.parts));
        uses.map(move |it| it.span.and(side.within)).filter(|span| !span.is_empty())
    }
}

fn span(register: Register) -> Span {
    let file = FILES.get(usize::from(register.file.0)).copied().unwrap_or_default();
    let start = file.start.saturating_add(register.first);
    Span { start, end: start.saturating_add(register.count.into()) }.and(file)
}

/// The registers that `span` starts with.
pub fn register(span: Span) -> Option<Register> {
    let mut files = FILES.iter().zip(0..u8::MAX);
    let (file, number) = files.find(|(file, _)| (file.start..file.end).contains(&span.start))?;
    let count = span.and(*file).end.saturating_sub(span.start).try_into().ok()?;
    Some(Register::new(RegisterFile(number), span.start - file.start, count))
}

fn parts(effects: Effects, access: Access, named: Option<Named>) -> Parts {
    let when = |holds: bool, parts: Parts| if holds { parts } else { Parts::empty() };
    let Some(Named { index, source, .. }) = named else {
        return when(access.reads(), Parts::IMPLIED) | when(access.writes(), Parts::IMPLIED_RESULT);
    };
    let (sums_in_place, is_data_first) =
        (effects.contains(Effects::SUMS_IN_PLACE), effects.contains(Effects::DATA_FIRST));
    let Some(source) = source else {
        let is_kept = access.reads() && !effects.contains(Effects::REACHES_MEMORY);
        return Parts::RESULT | when(is_kept, Parts::KEPT) | when(sums_in_place, Parts::ADDEND);
    };
    Parts::SOURCE
        | when(source < 3, Parts::from_bits_retain(1u16.wrapping_shl(source.into())))
        | when(access.writes(), Parts::RESULT)
        | when(if is_data_first { index == 0 } else { source == 1 }, Parts::DATA)
        | if source == 2 && !sums_in_place { Parts::ADDEND } else { Parts::FACTOR }
}

/// The registers that an operand stands for. The mender takes all that it could, and every bank for the first.
fn redirected(span: Span, named: Named, effects: Effects, setting: &Setting) -> Span {
    let is_vgpr = registers::V.covers(span);
    if setting.is_mending {
        let is_indexed =
            is_vgpr && setting.is_indexing && !effects.contains(Effects::REACHES_MEMORY);
        let end = if is_vgpr { registers::V.start + BANK } else { registers::SGPR.end };
        return if named.is_relative || is_indexed {
            Span { end: end.max(span.end), ..span }
        } else {
            span
        };
    }
    let field = match named.source {
        _ if !is_vgpr || setting.banks == 0 => return span,
        Some(_) if effects.contains(Effects::DATA_FIRST) => 3 * u8::from(named.index == 0),
        Some(source @ 0..3) => source,
        Some(_) => return span,
        None => 3,
    };
    let distance = BANK * u16::from(setting.banks >> (2 * field) & 3);
    Span { start: span.start + distance, end: span.end.saturating_add(distance) }.and(registers::V)
}
