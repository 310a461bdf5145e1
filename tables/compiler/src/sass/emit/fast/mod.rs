//! SASS's fast tables: for each architecture, indices that lead from a word or from a list of arguments to
//! a plan. Architectures share the plans of the forms that they have in common.

mod modifiers;
mod operands;
mod texts;

#[allow(dead_code, reason = "only `Debug` reads most fields")]
mod records {
    use crate::tag;
    include!("records.rs");

    /// It is written as a reference to an array.
    #[derive(Clone, PartialEq, Eq, Hash)]
    pub struct List<T>(pub Vec<T>);

    impl<T> Default for List<T> {
        fn default() -> Self {
            Self(Vec::new())
        }
    }

    impl<T: std::fmt::Debug> std::fmt::Debug for List<T> {
        fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
            write!(f, "&{:?}", self.0)
        }
    }
}

use std::collections::{BTreeSet, HashMap, HashSet};

use super::order;
use crate::emit::{bit_set, constant_name};
use crate::fast::{self, Layouts, Pool, Statics, Texts};
use crate::sass::{
    Architecture, File, Form, Kind, Layout, Pattern, Slot, Space, Table, ZeroBase, is_far,
};
use crate::source::Result;
use crate::{Shared, tag};
use modifiers::Automaton;
use operands::{file_number, is_bare_uniform, takes};
use records::{ANYWHERE, Alignment, BUCKETS, CLASS_BITS, Candidate, NOWHERE, Plan, bucket, class};

/// The traits of the opcodes that go elsewhere, or count from an address.
const WANDERING: [&str; 5] = ["branch", "call", "trap", "end", "reads_pc"];

const RARE_FAMILIES: [&str; 4] = ["texture", "surface", "graphics", "system"];
const NO_PLAN: u16 = u16::MAX;

pub struct Tables<'a> {
    shared: &'a Shared,
    masks: Pool<u128>,
    patterns: Pool<records::Pattern>,
    layouts: Layouts<records::Slot>,
    alignments: Pool<Alignment>,
    plans: Pool<Plan>,
    automaton: Automaton,
    phrases: texts::Phrases,
    statics: Statics,
    /// The name of the `Index` of each instruction set.
    indexes: HashMap<usize, String>,
}

/// The operands that the core makes of a form's slots. A far address is two, which no records describe.
fn operands(form: &Form) -> impl Iterator<Item = (&Slot, bool)> {
    let parts = |slot| if is_far(slot) { vec![(slot, true); 2] } else { vec![(slot, false)] };
    form.slots.iter().map(AsRef::as_ref).flat_map(parts)
}

/// Whether it is left to the compact build, since such forms are many and little code has them.
fn is_rare(architecture: &Architecture, form: &Form) -> bool {
    architecture.facts.get(&form.mnemonic).is_some_and(|it| RARE_FAMILIES.contains(&&*it.family))
        || form.slots.iter().any(|slot| slot.kind == Kind::Address(Space::Bindless))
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
    pub fn new(shared: &'a Shared) -> Self {
        let (patterns, layouts, alignments, plans, automaton, statics, indexes) =
            Default::default();
        let mut masks = Pool::default();
        masks.index(0);
        Self {
            shared,
            masks,
            patterns,
            layouts,
            alignments,
            plans,
            automaton,
            phrases: Default::default(),
            statics,
            indexes,
        }
    }

    /// Adds the instruction set at `index` in the targets.
    pub fn add(&mut self, index: usize, architecture: &Architecture) {
        let (Architecture { layout, name, wholes, .. }, numbers) =
            (architecture, &self.shared.numbers);
        let rows = order::rows(architecture);
        let hides =
            |form: &Form| form.slots.iter().any(|slot| slot.zero_base == ZeroBase::Absolute);
        let hiding =
            HashSet::<_>::from_iter(rows.iter().filter(|it| hides(it.0)).map(|it| &it.0.mnemonic));
        let plan = |&(form, _): &(&Form, _)| {
            let hides_width = hiding.contains(&form.mnemonic);
            if is_rare(architecture, form) {
                NO_PLAN
            } else {
                self.plan(architecture, form, hides_width)
            }
        };
        let plans = Vec::from_iter(rows.iter().map(plan));
        let mut by_code = vec![u16::MAX; 1 << layout.code_mask().count_ones()];
        for (row, (form, _)) in rows.iter().enumerate().rev() {
            let [opcode, variant] =
                [&layout.opcode, &layout.variant].map(|it| it.get(form.fixed.value));
            by_code[(variant << layout.opcode.width() | opcode) as usize] = row as u16;
        }
        let mut lists = vec![Vec::new(); BUCKETS];
        for row in order::by_opcode(&rows, numbers) {
            let (form, _) = rows[usize::from(row)];
            let opcode = numbers.sass.opcodes.find(&form.mnemonic).unwrap_or_default();
            // A modifier that stands for a whole field is no step of the automaton.
            if wholes.iter().all(|(_, mnemonic, _)| *mnemonic != form.mnemonic) {
                let own = self.candidates(form, row, plans[usize::from(row)]).into_iter();
                own.for_each(|it| lists[bucket(opcode, it.signature)].push(it));
            }
        }
        for list in &mut lists {
            // A form without a plan only keeps a caller from those behind it.
            let all = std::mem::take(list);
            let leads_on = |at: usize| {
                all[at..]
                    .iter()
                    .any(|it| { it.signature } == { all[at].signature } && it.plan != NO_PLAN)
            };
            list.extend((0..all.len()).filter(|&at| leads_on(at)).map(|at| all[at]));
            // Most callers give all operands.
            let whole =
                Vec::from_iter(list.iter().filter(|it| it.omitted == 0).map(|it| it.signature));
            list.sort_by_key(|it| !whole.contains(&{ it.signature }));
        }
        let ends =
            lists.iter().scan(0, |end, list| Some(*end + list.len()).inspect(|it| *end = *it));
        let source = format!(
            "static INDEX_{index}: Index = Index {{ isa: &super::{}, plans: {}, by_code: {}, buckets: {}, \
             candidates: {} }};\n",
            constant_name(name),
            self.statics.array("u16", &plans),
            self.statics.array("u16", &by_code),
            self.statics.array("u16", &Vec::from_iter([0].into_iter().chain(ends))),
            self.statics.array("Candidate", &lists.concat()),
        );
        self.statics.source += &source;
        self.indexes.insert(index, format!("INDEX_{index}"));
    }

    /// Each set of optional operands to leave out, in the order in which the compact build tries them.
    fn candidates(&self, form: &Form, row: u16, plan: u16) -> Vec<Candidate> {
        let numbers = &self.shared.numbers;
        let files = std::array::from_fn(|index| file_number(numbers, File::ALL[index]));
        let mut classes = Vec::new();
        for slot in &form.slots {
            // An argument that is not settled is a number.
            let tags = (0..64)
                .filter(|&tag| tag != tag::UNSETTLED && takes(slot, numbers) >> tag & 1 == 1);
            classes.push(BTreeSet::from_iter(tags.map(|tag| u32::from(class(tag, files)))));
            classes.extend(
                is_far(slot).then(|| BTreeSet::from([class(tag::IMMEDIATE, files).into()])),
            );
        }
        let optional =
            bit_set(operands(form).map(|(slot, is_far)| !is_far && is_optional(slot))) as u16;
        let sets = (0..=optional).rev().filter(|omitted| omitted & !optional == 0);
        let candidates = sets.flat_map(|omitted| {
            let given = classes.iter().zip(0..).filter(|(_, index)| omitted >> index & 1 == 0);
            let signatures = given.fold(vec![1], |all: Vec<u32>, (own, _)| {
                all.iter()
                    .flat_map(|start| own.iter().map(move |class| start << CLASS_BITS | class))
                    .collect()
            });
            signatures.into_iter().map(move |signature| Candidate { signature, row, plan, omitted })
        });
        candidates.collect()
    }

    fn pattern(&mut self, Pattern { mask, value }: Pattern) -> records::Pattern {
        records::Pattern { mask: self.masks.index(mask), value: self.masks.index(value) }
    }

    fn plan(&mut self, architecture: &Architecture, form: &Form, hides_width: bool) -> u16 {
        let (layout, numbers) = (&architecture.layout, &self.shared.numbers);
        let (mut slots, mut intricate, mut seen) = (Vec::new(), 0, 0);
        let mut alignments: Vec<Alignment> = Vec::new();
        let has_bounded_sources = architecture.has_trait(form, &["bounded_sources"]);
        for (operand, (slot, is_far)) in operands(form).enumerate() {
            let records = records::Slot::of(slot, layout, numbers)
                .filter(|_| !is_far && slot.mask() & seen == 0);
            intricate |= u16::from(records.is_none()) << operand;
            let takes = if is_far { u64::MAX } else { takes(slot, numbers) };
            slots.push(records::Slot { takes, ..records.unwrap_or_default() });
            seen |= slot.mask();
            if intricate >> operand == 0 && (operand < form.results || !has_bounded_sources) {
                alignments.extend(self.alignments_of(slot));
            }
        }
        let partial = form.tables().filter(|table| !table.is_total());
        let lacked = partial
            .flat_map(|it| cover(&it.bits.0, Pattern::default(), &|word| it.get(word).is_none()));
        let forbidden =
            lacked.chain(form.exceptions.iter().copied()).map(|it| self.pattern(it)).collect();
        let low_bits =
            alignments.iter().fold(0, |all, it| all | self.masks.items()[usize::from(it.low_bits)]);
        let has_branch = form.slots.iter().any(|slot| slot.kind == Kind::Branch);
        let (ignored, control) = (layout.ignored(form), form.control);
        let barriers = [
            (control.write_barrier, &layout.write_barrier),
            (control.read_barrier, &layout.read_barrier),
            (control.wait, &layout.wait_mask),
        ];
        let idle = barriers.into_iter().filter(|(is_allowed, _)| !is_allowed);
        let plan = Plan {
            fixed_mask: form.fixed.mask,
            fixed_value: form.fixed.value,
            blank: form.fixed.value | architecture.default_bits(form, u128::MAX),
            stalls: u32::from(control.stalls_with_yield) | u32::from(control.stalls) << 16,
            reuses: u32::from(control.reuse_with_yield) | u32::from(control.reuse) << 16,
            idle: (idle.fold(0, |all, (_, field)| all | field.mask()) >> 96) as u32,
            guard: form.guard.map(|file| file_number(numbers, file)),
            guards: match form.guard {
                _ if hides_width && form.slots.iter().any(|slot| is_bare_uniform(slot)) => 0,
                Some(File::P) => 1,
                Some(File::UP) => 2,
                _ => 0,
            },
            aim: Self::aim(architecture, form, intricate),
            ignored: self.masks.index(ignored),
            modifier_mask: self
                .masks
                .index(form.modifiers.iter().fold(0, |all, it| all | it.bits.mask())),
            forbidden: self.patterns.span(forbidden),
            layout: self.layouts.index(u128::BITS / 8, slots),
            low_bits: self.masks.index(low_bits),
            alignments: self.alignments.span(alignments),
            intricate,
            shown: bit_set(operands(form).map(|(slot, _)| slot.omit.is_none())) as u16,
            state: self.automaton.start(form, numbers, &mut self.masks),
            opcode: numbers.sass.opcodes.find(&form.mnemonic).unwrap_or_default(),
            operand_count: operands(form).count() as u8,
            hides_width,
            is_straight: !has_branch && !architecture.has_trait(form, &WANDERING),
            phrases: self.phrases.of(form),
            has_aliases: !form.aliases.is_empty(),
        };
        self.plans.index(plan)
    }

    fn aim(architecture: &Architecture, form: &Form, intricate: u16) -> u8 {
        let distance = operands(form).position(|(slot, _)| slot.kind == Kind::Branch);
        let is_indirect = form.slots.iter().any(|slot| slot.joined);
        match distance {
            _ if architecture.has_trait(form, &["call", "reads_pc"]) => ANYWHERE,
            Some(at) if !is_indirect && intricate >> at & 1 == 0 => at as u8,
            None if !architecture.has_trait(form, &["branch"]) => NOWHERE,
            _ => ANYWHERE,
        }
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

    /// The source of the module `sass::fast`. Any architecture's `layout` serves.
    pub fn source(self, layout: &Layout, has_text: bool) -> Result<String> {
        Ok([
            include_str!("records.rs").to_owned(),
            fast::indexes(&self.shared.targets, |isa, _| self.indexes.get(&isa).cloned()),
            self.masks.emit("MASKS", "u128")?,
            self.patterns.emit("PATTERNS", "Pattern")?,
            self.layouts.emit(),
            self.alignments.emit("ALIGNMENTS", "Alignment")?,
            self.phrases.emit()?,
            self.plans.emit("PLANS", "Plan")?,
            fast::array("STEPS", "Step", &self.automaton.steps),
            if has_text && !self.indexes.is_empty() {
                texts::operands(layout, &self.shared.numbers)
            } else {
                Texts::default()
            }
            .emit(),
            self.statics.source,
        ]
        .concat())
    }
}
