//! SASS's fast tables: for each architecture, indices that lead from a word or from a list of arguments to
//! a plan. Architectures share the plans of the forms that they have in common.

mod modifiers;
mod operands;

#[allow(dead_code, reason = "only `Debug` reads most fields")]
mod records {
    use crate::tag;
    include!("records.rs");
}

use std::collections::{BTreeMap, HashMap};

use super::order;
use crate::emit::constant_name;
use crate::fast::{self, Pool, Statics, Texts};
use crate::sass::{
    Architecture, Defaults, File, Form, Kind, Layout, Part, Pattern, Slot, Spec, Table, ZeroBase,
    is_far,
};
use crate::source::Result;
use crate::{Shared, tag};
use modifiers::Automaton;
use operands::{FLAG_BITS, Records, file_number, tag_of};
use records::{Alignment, CLASS_BITS, Candidate, Case, Move, Plan, class};

/// The traits of the opcodes that go elsewhere, or count from an address.
const WANDERING: [&str; 5] = ["branch", "call", "trap", "end", "reads_pc"];

pub struct Tables<'a> {
    shared: &'a Shared,
    spec: &'a Spec,
    masks: Pool<u128>,
    patterns: Pool<records::Pattern>,
    moves: Pool<Move>,
    cases: Pool<Case>,
    alignments: Pool<Alignment>,
    plans: Pool<Plan>,
    automaton: Automaton,
    statics: Statics,
    /// The name of the `Index` of each instruction set.
    indexes: HashMap<usize, String>,
}

/// The operands that the core makes of a form's slots. A far address is two, which no records describe.
fn operands(form: &Form) -> impl Iterator<Item = (&Slot, bool)> {
    let parts = |slot| if is_far(slot) { vec![(slot, true); 2] } else { vec![(slot, false)] };
    form.slots.iter().map(AsRef::as_ref).flat_map(parts)
}

/// Whether a caller may leave it out.
fn is_optional(slot: &Slot) -> bool {
    let has_default = |names: &Table| names.choices().any(|(_, name)| name.is_empty());
    if slot.kind == Kind::Keyword {
        slot.names.as_deref().is_some_and(has_default)
    } else {
        slot.omit.is_some()
    }
}

fn bit_set(members: impl Iterator<Item = bool>) -> u16 {
    members.zip(0..).fold(0, |set, (is_member, index)| set | u16::from(is_member) << index)
}

/// Few patterns that between them match just those values of some bits that `is_member` picks.
fn cover(bits: &[u8], within: Pattern, is_member: &impl Fn(u128) -> bool) -> Vec<Pattern> {
    let Some((bit, lower)) = bits.split_last() else {
        return Vec::from_iter(is_member(within.value).then_some(within));
    };
    let half =
        |value: u128| Pattern { mask: within.mask | 1 << bit, value: within.value | value << bit };
    let [clear, set] = [0, 1].map(|value| cover(lower, half(value), is_member));
    let twin = |it: &Pattern| Pattern { value: it.value ^ 1 << bit, ..*it };
    let merged = clear.iter().map(|it| match set.contains(&twin(it)) {
        true => Pattern { mask: it.mask ^ 1 << bit, ..*it },
        false => *it,
    });
    merged.chain(set.iter().copied().filter(|it| !clear.contains(&twin(it)))).collect()
}

impl<'a> Tables<'a> {
    pub fn new(shared: &'a Shared, spec: &'a Spec) -> Self {
        let (patterns, moves, cases, alignments, plans, automaton, statics, indexes) =
            Default::default();
        let mut masks = Pool::default();
        masks.index(0);
        Self {
            shared,
            spec,
            masks,
            patterns,
            moves,
            cases,
            alignments,
            plans,
            automaton,
            statics,
            indexes,
        }
    }

    /// Adds the instruction set at `index` in the targets.
    pub fn add(&mut self, index: usize, architecture: &Architecture) {
        let (Architecture { layout, name, wholes, .. }, numbers) =
            (architecture, &self.shared.numbers);
        let rows = order::rows(architecture);
        let plans = Vec::from_iter(rows.iter().map(|(form, _)| self.plan(architecture, form)));
        let mut by_code = vec![u16::MAX; 1 << layout.code_mask().count_ones()];
        for (row, (form, _)) in rows.iter().enumerate().rev() {
            let [opcode, variant] =
                [&layout.opcode, &layout.variant].map(|it| it.get(form.fixed.value));
            by_code[(variant << layout.opcode.width() | opcode) as usize] = row as u16;
        }
        let mut lists = BTreeMap::<_, (Vec<_>, bool)>::new();
        for row in order::by_opcode(&rows, numbers) {
            let (form, _) = rows[usize::from(row)];
            let (candidates, hides_width) = lists.entry(&form.mnemonic).or_default();
            *hides_width |= form.slots.iter().any(|slot| slot.zero_base == ZeroBase::Absolute);
            // A modifier that stands for a whole field is no step of the automaton.
            if wholes.iter().all(|(_, mnemonic, _)| *mnemonic != form.mnemonic) {
                candidates.extend(self.candidates(form, row));
            }
        }
        let (mut by_opcode, mut all) = (Vec::new(), Vec::new());
        for mnemonic in &numbers.sass.opcodes.names {
            let (mut candidates, hides_width) = lists.remove(mnemonic).unwrap_or_default();
            candidates.sort_by_key(|candidate| candidate.signature);
            by_opcode.push(([all.len(), all.len() + candidates.len()], hides_width));
            all.extend(candidates);
        }
        let source = format!(
            "static INDEX_{index}: Index = Index {{ isa: &super::{}, plans: {}, by_code: {}, by_opcode: {}, \
             candidates: {} }};\n",
            constant_name(name),
            self.statics.array("u16", &plans),
            self.statics.array("u16", &by_code),
            self.statics.array("([u16; 2], bool)", &by_opcode),
            self.statics.array("Candidate", &all),
        );
        self.statics.source += &source;
        self.indexes.insert(index, format!("INDEX_{index}"));
    }

    /// Each set of optional operands to leave out, in the order in which the compact build tries them.
    fn candidates(&self, form: &Form, row: u16) -> Vec<Candidate> {
        let numbers = &self.shared.numbers;
        let files = std::array::from_fn(|index| file_number(numbers, File::ALL[index]));
        let mut tags = Vec::new();
        for slot in &form.slots {
            tags.extend(
                [tag_of(slot, numbers)].into_iter().chain(is_far(slot).then_some(tag::IMMEDIATE)),
            );
        }
        let optional = bit_set(operands(form).map(|(slot, is_far)| !is_far && is_optional(slot)));
        let sets = (0..=optional).rev().filter(|omitted| omitted & !optional == 0);
        let candidates = sets.map(|omitted| {
            let given = tags.iter().zip(0..).filter(|(_, index)| omitted >> index & 1 == 0);
            let signature =
                given.fold(1, |all, (&tag, _)| all << CLASS_BITS | u32::from(class(tag, files)));
            Candidate { signature, row, omitted }
        });
        candidates.collect()
    }

    fn pattern(&mut self, Pattern { mask, value }: Pattern) -> records::Pattern {
        records::Pattern { mask: self.masks.index(mask), value: self.masks.index(value) }
    }

    fn has_trait(&self, form: &Form, wanted: &[&str]) -> bool {
        let mut lists = self.spec.lists("trait").filter(|(name, _)| wanted.contains(name));
        lists.any(|(_, members)| members.contains(&form.mnemonic))
    }

    fn plan(&mut self, architecture: &Architecture, form: &Form) -> u16 {
        let (layout, numbers) = (&architecture.layout, &self.shared.numbers);
        let (mut moves, mut cases, mut alignments) = (Vec::new(), Vec::new(), Vec::new());
        let (mut intricate, mut is_writable, mut seen) = (0, true, 0);
        let has_bounded_sources = self.has_trait(form, &["bounded_sources"]);
        for ((slot, is_far), operand) in operands(form).zip(0..) {
            is_writable &= slot.mask() & seen == 0;
            seen |= slot.mask();
            let Some(records) = Records::of(slot, layout, numbers).filter(|_| !is_far) else {
                intricate |= 1 << operand;
                continue;
            };
            moves.extend(records.moves.into_iter().map(|it| Move { operand, ..it }));
            cases.extend(records.cases.into_iter().map(|it| Case { operand, ..it }));
            if usize::from(operand) < form.results || !has_bounded_sources {
                alignments.extend(self.alignments_of(slot));
            }
        }
        let partial = form.tables().filter(|table| !table.is_total());
        let lacked = partial
            .flat_map(|it| cover(&it.bits.0, Pattern::default(), &|word| it.get(word).is_none()));
        let forbidden =
            lacked.chain(form.exceptions.iter().copied()).map(|it| self.pattern(it)).collect();
        let has_branch = form.slots.iter().any(|slot| slot.kind == Kind::Branch);
        let ignored = layout.ignored(form);
        let plan = Plan {
            fixed: self.pattern(form.fixed),
            defaults: self
                .masks
                .index(Defaults::of(&architecture.defaults, form, u128::MAX) & ignored),
            ignored: self.masks.index(ignored),
            modifier_mask: self
                .masks
                .index(form.modifiers.iter().fold(0, |all, it| all | it.bits.mask())),
            forbidden: self.patterns.span(forbidden),
            moves: self.moves.span(moves),
            cases: self.cases.span(cases),
            alignments: self.alignments.span(alignments),
            intricate,
            shown: bit_set(operands(form).map(|(slot, _)| slot.omit.is_none())),
            state: self.automaton.start(form, numbers, &mut self.masks),
            opcode: numbers.sass.opcodes.find(&form.mnemonic).unwrap_or_default(),
            operand_count: operands(form).count() as u8,
            is_writable,
            is_straight: !has_branch && !self.has_trait(form, &WANDERING),
            has_commas: form.slots.iter().all(|slot| !slot.joined && !is_far(slot)),
        };
        self.plans.index(plan)
    }

    fn alignments_of(&mut self, slot: &Slot) -> Vec<Alignment> {
        let mut all = Vec::new();
        for (part, width) in slot.widths.iter().filter(|(part, _)| slot.kind.file(**part).is_some())
        {
            let Some(number) = slot.parts.get(part).map(|field| &field.bits) else { continue };
            for (least, low_bits) in [(2, 1), (3, 2)] {
                let is_wide =
                    |word| width.counts.get(width.bits.get(word) as usize) >= Some(&least);
                for when in cover(&width.bits.0, Pattern::default(), &is_wide) {
                    let [number, low_bits] =
                        [number.mask(), number.place(low_bits)].map(|it| self.masks.index(it));
                    all.push(Alignment { when: self.pattern(when), number, low_bits });
                }
            }
        }
        all
    }

    /// The text of each register, whose variant is its flags. Bars depend on the form.
    fn texts(&self, layout: &Layout) -> Texts {
        let mut texts = Texts::default();
        let bit =
            |wanted| FLAG_BITS.iter().find(|(part, _)| *part == wanted).map_or(0, |it| 1 << it.1);
        for &file in File::ALL {
            let is_predicate = matches!(file, File::P | File::UP);
            let signs = match is_predicate {
                true => vec![(0, ""), (bit(Part::Not), "!")],
                false => vec![(0, ""), (bit(Part::Not), "~"), (bit(Part::Neg), "-")],
            };
            let ends = [(0, ""), (bit(Part::Reuse), ".reuse")]
                .into_iter()
                .take(1 + usize::from(file == File::R));
            let (tag, last) =
                (tag::register(file_number(&self.shared.numbers, file)), layout.zero(file));
            let (last, letter) = if is_predicate { (last as u8, "T") } else { (u8::MAX, "Z") };
            for ((sign, before), (end, after)) in
                ends.flat_map(|end| signs.iter().map(move |&it| (it, end)))
            {
                for number in 0..=last {
                    let name = if number == last { letter.to_owned() } else { number.to_string() };
                    texts.add(
                        tag,
                        sign | end,
                        number,
                        &format!("{before}{}{name}{after}", file.word()),
                    );
                }
            }
        }
        texts
    }

    /// The source of the module `sass::fast`. Any architecture's `layout` serves.
    pub fn source(self, layout: &Layout, has_text: bool) -> Result<String> {
        let steps = self.automaton.steps.items();
        Ok([
            include_str!("records.rs").to_owned(),
            fast::indexes(&self.shared.targets, |isa, _| self.indexes.get(&isa).cloned()),
            self.masks.emit("MASKS", "u128")?,
            self.patterns.emit("PATTERNS", "Pattern")?,
            self.moves.emit("MOVES", "Move")?,
            self.cases.emit("CASES", "Case")?,
            self.alignments.emit("ALIGNMENTS", "Alignment")?,
            self.plans.emit("PLANS", "Plan")?,
            self.automaton.states.emit("STATES", "State")?,
            format!("static STEPS: [Step; {}] = {steps:?};\n", steps.len()),
            if has_text && !self.indexes.is_empty() {
                self.texts(layout)
            } else {
                Texts::default()
            }
            .emit(),
            self.statics.source,
        ]
        .concat())
    }
}
