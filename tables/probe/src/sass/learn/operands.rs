//! Flips each bit of one word, and solves for the fields of its operands.

use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use gpuisa_spec_compiler::sass::{
    Bits, Control, Field, File, Form, Format, Kind, Layout, MAX_RUNS, Part, Pattern, Slot, Space,
    Table, ZeroBase,
};

use super::super::predict::{LENGTH, narrow};
use super::super::sample::scheduled;
use super::super::text::{Change, FLOAT, Text};
use super::draft::{Answer, Draft, Learned, Subject};

/// An operand holds 32 bits of an address's offset. A form with more gets the positive offsets that fit.
const OFFSET_BITS: u32 = 31;
/// How often the base moves to a word that shows more.
const MOVES: usize = 3;

/// A draft without groups, and the bits that are neither an operand's nor ignored.
pub async fn solve(subject: &Subject<'_>, seed: u128) -> Learned<(Draft, Bits)> {
    let layout = subject.layout();
    let unguarded = seed & !layout.guard_mask() | layout.guard.mask();
    // Reuse shows only without the yield flag.
    let mut candidates = vec![scheduled(layout, unguarded, 1, false), unguarded, seed];
    let bits = Bits::of(!(layout.code_mask() | layout.control_mask()));
    for moves in 0..=MOVES {
        let answers = subject.ask(&candidates).await;
        let printed = candidates.iter().zip(&answers);
        let printed = printed.filter_map(|(&word, answer)| Some((word, answer.text()?)));
        let best = printed.rev().max_by_key(|(_, text)| (!text.is_reserved(), text.richness()));
        let (base, text) = best.ok_or("it is refused")?;
        let words: Vec<u128> = bits.0.iter().map(|bit| base ^ 1 << bit).collect();
        let flips = bits.0.iter().copied().zip(subject.ask(&words).await).collect();
        let mut flips = Flips { layout, base, text: text.clone(), flips, branches: Vec::new() };
        flips.find_branches();
        candidates = flips.better_bases();
        if candidates.is_empty() || moves == MOVES {
            return flips.draft();
        }
        candidates.push(base);
    }
    unreachable!("the last move returns")
}

struct Flips<'a> {
    layout: &'a Layout,
    base: u128,
    text: Text,
    flips: Vec<(u8, Answer)>,
    /// The operands that print as addresses. Their numbers have been made offsets.
    branches: Vec<usize>,
}

/// One way to read a number of the text.
struct Solution {
    kind: Kind,
    bias: u8,
    /// The number in the base.
    value: i128,
    /// By the bit of the number: the bit of the word that flips it, and whether that is a sign.
    bits: BTreeMap<u32, (u8, bool)>,
}

impl Solution {
    /// The longest run of the number's bits, and where it starts.
    fn run(&self) -> (Vec<(u8, bool)>, u32) {
        let bits: Vec<_> = self.bits.iter().collect();
        let runs = bits.chunk_by(|low, high| low.0 + 1 == *high.0 && !low.1.1);
        let longest = runs.rev().max_by_key(|run| run.len()).unwrap_or_default();
        (longest.iter().map(|bit| *bit.1).collect(), longest.first().map_or(0, |bit| *bit.0))
    }

    fn is_too_wide(&self) -> bool {
        matches!(self.kind, Kind::Address(_)) && self.bits.keys().any(|&index| index > OFFSET_BITS)
    }

    fn field(&self, base: u128) -> Learned<Field> {
        let (run, shift) = self.run();
        let mut field = Field {
            bits: Bits(run.iter().map(|bit| bit.0).collect()),
            shift: shift as u8,
            signed: run.last().is_some_and(|bit| bit.1),
            ..Field::default()
        };
        let flip = (self.value ^ field.get(base)).try_into();
        field.flip = flip.or(Err("an operand has a large constant part"))?;
        field.bias = self.bias;
        (field.bits.runs().len() <= MAX_RUNS).then_some(field).ok_or("a field is too split".into())
    }
}

impl Flips<'_> {
    fn texts(&self) -> impl Iterator<Item = (u8, &Text)> {
        self.flips.iter().filter_map(|(bit, answer)| Some((*bit, answer.text()?)))
    }

    fn find_branches(&mut self) {
        let shape = self.text.shape();
        let value = |text: &Text, index: usize| text.operands[index].number(Part::Value);
        let offset =
            |text: &Text, index| Some(value(text, index)? - i128::from(text.address) - LENGTH);
        for index in 0..self.text.operands.len() {
            let steady = |read: &dyn Fn(&Text, usize) -> Option<i128>| {
                let alike = self.texts().filter(|(_, text)| text.shape() == shape);
                alike.filter(|(_, text)| read(text, index) == read(&self.text, index)).count()
            };
            if self.text.operands[index].kind == Kind::Integer && steady(&offset) > steady(&value) {
                self.branches.push(index);
                let texts = self.flips.iter_mut().filter_map(|(_, answer)| match answer {
                    Answer::Text(text) if text.shape() == shape => Some(&mut **text),
                    _ => None,
                });
                for text in texts.chain([&mut self.text]) {
                    let offset = offset(text, index);
                    text.operands[index].set(Part::Value, offset);
                }
            }
        }
    }

    /// The flips that change only numbers.
    fn numeric(&self) -> Vec<(u8, &Text)> {
        self.texts().filter(|(_, text)| self.text.change_to(text) == Change::Numbers).collect()
    }

    fn solution(&self, flips: &[(u8, &Text)], index: usize, part: Part) -> Option<Solution> {
        let operand = &self.text.operands[index];
        let number = operand.number(part)?;
        let readings = match operand.kind {
            FLOAT if part == Part::Value => {
                Vec::from([Format::F64, Format::F16, Format::F32].map(|f| (Kind::Float(f), 0)))
            }
            kind if kind.file(part).is_some() => vec![(kind, 2), (kind, 1), (kind, 0)],
            _ if self.branches.contains(&index) => vec![(Kind::Branch, 0)],
            kind => vec![(kind, 0)],
        };
        let solve = |(kind, bias): (Kind, u8)| {
            let read = |number: i128| match kind {
                Kind::Float(format) if part == Part::Value => {
                    narrow(format, f64::from_bits(number as u64)).map(i128::from)
                }
                _ => Some(number - i128::from(bias)).filter(|&value| bias == 0 || value >= 0),
            };
            let value = read(number)?;
            let mut bits = BTreeMap::new();
            for (bit, text) in flips {
                let change =
                    text.operands[index].number(part).and_then(read).map(|new| new ^ value);
                if let Some(change) =
                    change.filter(|change| change.unsigned_abs().is_power_of_two())
                {
                    bits.entry(change.trailing_zeros()).or_insert((*bit, change < 0));
                }
            }
            Some(Solution { kind, bias, value, bits })
        };
        readings.into_iter().filter_map(solve).max_by_key(|solution| solution.run().0.len())
    }

    fn solutions(&self, flips: &[(u8, &Text)]) -> Vec<(usize, Part, Solution)> {
        let parts = (0..self.text.operands.len())
            .flat_map(|at| Part::ALL.iter().map(move |&part| (at, part)));
        parts.filter_map(|(at, part)| Some((at, part, self.solution(flips, at, part)?))).collect()
    }

    /// Words that may show an operand which the base leaves out, or whose flips avoid the values that
    /// text treats specially.
    fn better_bases(&self) -> Vec<u128> {
        let (mut shapes, mut richer, mut is_special) = (BTreeSet::new(), Vec::new(), false);
        let mut calm = self.base;
        let solutions = self.solutions(&self.numeric());
        for (_, part, solution) in solutions.iter().filter(|(_, part, _)| !part.is_flag()) {
            let is_register = solution.kind.file(*part).is_some();
            for (index, (bit, _)) in &solution.bits {
                let wanted = if is_register { *index == 4 } else { index % 2 == 1 };
                let wanted = wanted && !(solution.is_too_wide() && *index >= OFFSET_BITS);
                if wanted != (solution.value >> index & 1 != 0) && solution.bits.len() > 1 {
                    calm = Pattern::new(1 << bit, !self.base).apply(calm);
                }
            }
        }
        is_special |= solutions.iter().any(|(.., solution)| solution.is_too_wide());
        let solved = solutions.iter().flat_map(|(.., solution)| solution.bits.values());
        let solved = solved.fold(0, |mask: u128, (bit, _)| mask | 1 << bit);
        for (bit, text) in self.texts().filter(|(bit, _)| solved >> bit & 1 == 0) {
            let is_beside_field = (solved >> 1 | solved << 1) >> bit & 1 != 0;
            let keeps_names = text.suffixes == self.text.suffixes && text.guard == self.text.guard;
            if keeps_names && text.richness() > self.text.richness() {
                if shapes.insert(text.shape()) && text.is_reserved() <= self.text.is_reserved() {
                    richer.push(1 << bit);
                }
            } else if is_beside_field && text.guard == self.text.guard {
                is_special |= matches!(self.text.change_to(text), Change::Numbers | Change::Other);
            }
        }
        let all = richer.iter().fold(0, |all, bit: &u128| all | bit);
        match richer.first() {
            Some(first) => vec![calm ^ all, calm ^ first, self.base ^ first],
            None if is_special && calm != self.base => vec![calm],
            None => Vec::new(),
        }
    }

    fn draft(&self) -> Learned<(Draft, Bits)> {
        let layout = self.layout;
        let slots = self.slots()?;
        let first_guard = self.texts().find_map(|(_, text)| text.guard.as_ref());
        let guard = first_guard.and_then(|guard| guard.kind.file(Part::Value));
        let mut owned = slots.iter().fold(0, |mask, slot| mask | slot.mask());
        owned |= if guard.is_some() { layout.guard_mask() } else { 0 };
        let (mut ignored, mut selectors) = (0, Bits::default());
        for (bit, answer) in self.flips.iter().filter(|(bit, _)| owned >> bit & 1 == 0) {
            let is_ignored = match answer {
                Answer::Text(text) => self.text.change_to(text) == Change::Nothing,
                // The rules of the control bits say which of them are legal.
                _ => layout.reuse.mask() >> bit & 1 != 0,
            };
            match is_ignored {
                true => ignored |= 1 << bit,
                false => selectors.0.push(*bit),
            }
        }
        let skeleton = Form {
            mnemonic: self.text.mnemonic.clone(),
            fixed: Pattern::default(),
            guard,
            modifiers: vec![Rc::new(Table::constant(&self.text.suffixes))],
            slots: slots.into_iter().map(Rc::new).collect(),
            results: 0,
            exceptions: Vec::new(),
            aliases: Vec::new(),
            control: Control::default(),
        };
        let draft = Draft {
            base: self.base,
            skeleton,
            groups: Vec::new(),
            ignored,
            bans: Vec::new(),
            merged: Vec::new(),
        };
        Ok((draft, selectors))
    }

    fn slots(&self) -> Learned<Vec<Slot>> {
        // A bit belongs to operands only if it is part of every number that it changes.
        let mut flips = self.numeric();
        let solutions = loop {
            let (solutions, count) = (self.solutions(&flips), flips.len());
            flips.retain(|(bit, text)| {
                solutions.iter().all(|(index, part, solution)| {
                    text.operands[*index].number(*part) == self.text.operands[*index].number(*part)
                        || solution.run().0.iter().any(|(own, _)| own == bit)
                })
            });
            if flips.len() == count {
                break solutions;
            }
        };
        let mut slots = Vec::new();
        for operand in &self.text.operands {
            if operand.is_special_float() {
                return Err("a float has no digits".into());
            }
            let names = (!operand.name.is_empty()).then(|| Rc::new(Table::constant(&operand.name)));
            let (spaced, joined) = (operand.spaced, operand.joined);
            slots.push(Slot { names, spaced, joined, ..Slot::new(operand.kind) });
        }
        for (index, part, mut solution) in solutions {
            if solution.is_too_wide() {
                solution.bits.retain(|&index, _| index < OFFSET_BITS);
            }
            let (slot, mut field) = (&mut slots[index], solution.field(self.base)?);
            if part == Part::Value {
                slot.kind = solution.kind;
            }
            if slot.kind == Kind::Float(Format::F32) && (field.shift, field.flip) == (16, 0) {
                (slot.kind, field.shift) = (Kind::Float(Format::BF16), 0);
            }
            if !part.is_flag() || field != Field::default() {
                slot.parts.insert(part, field);
            }
        }
        for slot in &mut slots {
            let is_bare = [Part::Bank, Part::Base, Part::Uniform]
                .iter()
                .all(|part| !slot.parts.contains_key(part));
            if is_bare && matches!(slot.kind, Kind::Address(Space::Memory | Space::Attribute)) {
                let flip = self.layout.zero(File::R) as u16;
                slot.parts.insert(Part::Base, Field { flip, ..Field::default() });
                slot.zero_base = ZeroBase::Number;
            }
        }
        Ok(slots)
    }
}
