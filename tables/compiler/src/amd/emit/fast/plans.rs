//! The plans of a shape.

use super::super::Places;
use super::super::shapes::suffix;
use super::records::{
    Check, ELSEWHERE, INTRICATE, Kind, LACKED, MODIFIERS, MOST_SLOTS, OFFSET, Plan, REQUIRED, Slot,
};
use super::slots::{Meanings, Subject};
use super::words::{Flow, Suffix};
use crate::Shared;
use crate::amd::Isa;
use crate::amd::shape::{self, Codec, Modifier, Shape, Usage};
use crate::emit::list;
use crate::fast::{Layouts, Pool};
use crate::source::Result;

/// The rules that forbid nothing, or nothing that the meanings of codes let pass. A rule that is in neither
/// list has the compact build check all.
const HARMLESS_RULES: [&str; 12] = [
    "ACCUMULATES",
    "CONSTANT_BY_WIDTH",
    "COPIES",
    "DROPS_SEXT",
    "EVEN_DATA",
    "FOLDS_SIGNS",
    "M0_LANE_IS_FREE",
    "MARKED_ONLY_WITH_VCC",
    "NO_RESULT_IN_OP_SEL",
    "SHARES_SOURCES",
    "SPLIT_FORMAT",
    "ZERO_OFFSET_IS_NULL",
];
const RULES_ACROSS_OPERANDS: [&str; 2] = ["LOW_SCALARS", "WHOLE_OVERLAP"];
/// For each kind of width, the modifiers that it depends on. A plan is for one value of each.
const WIDTHS: [(&str, &[&str]); 6] = [
    ("PlusTfe", &["tfe"]),
    ("BufferAddress", &["offen", "idxen", "addr64"]),
    ("ByCbsz", &["cbsz"]),
    ("ByBlgp", &["blgp"]),
    ("ByMatrixA", &["matrix_a_fmt"]),
    ("ByMatrixB", &["matrix_b_fmt"]),
];
/// Those of them that get a plan when they are set. Each adds a register to a buffer's address.
const ADDRESS_FLAGS: [&str; 2] = ["offen", "idxen"];
/// The same for an operand that a bit enables.
const NEEDS_ENABLED_OPERAND: &str = "scale_offset";
const LONGEST: u32 = 12;

/// One shape on one target, or a pair of them in VOPD.
pub struct Source<'a> {
    pub shared: &'a Shared,
    pub places: &'a Places,
    pub isa: &'a Isa,
    pub is_wave64: bool,
    pub shape: &'a Shape,
    pub second: Option<&'a Shape>,
    /// The forms that a decoder prefers have these bits in common, if there are any.
    pub yields: Option<(u128, u128)>,
    /// Its `no_literal`, if its prefix tells its length.
    pub no_literal: Option<u64>,
}

pub struct Plans {
    pool: Pool<Plan>,
    layouts: Layouts<Slot>,
    uses: Pool<[u8; MODIFIERS]>,
    pub meanings: Meanings,
}

/// A plan for nothing, which no word selects.
fn unknown() -> Plan {
    Plan { layout: u16::MAX, ..Plan::default() }
}

fn words(bits: u128) -> [u32; 3] {
    [0, 32, 64].map(|start| (bits >> start) as u32)
}

impl Plans {
    pub fn new() -> Self {
        let (pool, layouts, uses, meanings) = Default::default();
        let mut plans = Self { pool, layouts, uses, meanings };
        plans.uses.index([LACKED; _]);
        plans.pool.index(unknown());
        plans
    }

    pub fn emit(&self) -> Result<String> {
        let each = (0..self.layouts.count())
            .map(|at| format!("$function::<$crate::amd::fast::Numbered<{at}>>"));
        Ok([
            format!(
                "/// An array of a generic function's instances, one for each layout.\n#[macro_export]\n\
                 macro_rules! each_amd_layout {{ ($function:ident) => {{ {} }}; }}\n",
                list(each)
            ),
            self.pool.emit("PLANS", "Plan")?.replace("check: ", "check: Check::"),
            self.layouts.emit().replace("kind: ", "kind: Kind::"),
            self.uses.emit("USES", "[u8; MODIFIERS]")?,
            self.meanings.emit(),
        ]
        .concat())
    }

    pub fn is_described(&self, plan: u16) -> bool {
        self.pool.items()[usize::from(plan)].check != Check::Everything
    }

    /// Plans that between them take up every request for the form, in the order in which to try them.
    pub fn of(&mut self, source: &Source) -> Vec<u16> {
        let flags = source.modifiers_named(&ADDRESS_FLAGS);
        let has_optional = source.slots().any(|slot| slot.traits.contains(&"OPTIONAL"));
        let mut plans = Vec::new();
        for omits in [false, true].into_iter().filter(|&omits| !omits || has_optional) {
            let described = (0..1 << flags.len()).map(|choice: u32| {
                let set = flags.iter().enumerate().filter(|(index, _)| choice >> index & 1 == 1);
                self.describe(source, &Vec::from_iter(set.map(|(_, &flag)| flag)), omits)
            });
            let described: Option<Vec<_>> = described.collect();
            let is_whole = described.is_some() && source.pinned().is_empty();
            plans.extend(described.into_iter().flatten());
            plans.extend((!is_whole).then(|| self.outline(source, &[], omits)));
        }
        plans.into_iter().map(|plan| self.pool.index(plan)).collect()
    }

    /// The plan in which of the pinned modifiers only the flags in `set` are set.
    fn describe(&mut self, source: &Source, set: &[&Modifier], omits: bool) -> Option<Plan> {
        let &Source { shape, places, .. } = source;
        let has_literal = source.slots().any(|slot| slot.set.accepts.contains("literal"));
        let is_short = shape.length + 4 * u32::from(has_literal) <= LONGEST;
        // DPP has most of the forms, and little of the code.
        let is_common = !shape.is_alternative && !suffix(shape).ends_with("Dpp");
        (shape.usage == Usage::Form && is_common && is_short).then_some(())?;
        let (mut slots, operand_bits) = self.slots_of(source, set.len() as u8)?;
        let pinned = source.pinned();
        let is_free =
            |it: &&Modifier| !it.fixed && pinned.iter().all(|pin| pin.number != it.number);
        let free = || source.modifiers().filter(is_free);
        let free_bits = free().fold(0, |all, it| all | it.field.place(!it.frozen));
        let offset = free().find(|it| is_offset(it));
        let largest_offset = offset.map_or(0, largest);
        let all_bits = u128::MAX >> (u128::BITS - 8 * shape.length);
        let blank =
            set.iter().fold(source.union(Shape::blank_word), |all, it| all | it.field.mask());
        let select_mask = source.union(|shape| shape.select_mask);
        let is_wait = slots.iter().any(|(slot, _)| matches!(slot.kind, Kind::Wait(_)));
        ((blank | select_mask) & operand_bits == 0 && !(is_wait && source.splits_waits()))
            .then_some(())?;
        // Only a builder takes a plan that leaves operands out.
        let (yield_mask, yield_bits) = if omits { (0, 0) } else { source.yields.unwrap_or((0, 1)) };
        let is_given = |slot: &shape::Slot| !omits || !slot.traits.contains(&"OPTIONAL");
        let is_implied_source = |slot: &&shape::Slot| {
            !is_given(slot) && !slot.traits.contains(&"RESULT") && matches!(slot.codec, Codec::Code)
        };
        let implied = source.slots().filter(is_implied_source).count()
            + usize::from(source.shapes().any(|shape| shape.implicit_scalar.is_some()));
        let mut given = source.slots().map(is_given);
        slots.retain(|_| given.next() == Some(true));
        let prints_plainly =
            |slot: &shape::Slot| !slot.traits.contains(&"HALF") && slot.ty.number != "I16";
        let is_silent = |it: &Modifier| !it.always && !it.required && it.field.width != 0;
        let place = offset.map_or(0, |it| places.start(it));
        let outline = self.outline(source, set, omits);
        let bus_room = match shape.scalar_limit {
            0 => MOST_SLOTS as u8,
            limit => limit.checked_sub(implied as u8)?,
        };
        let (check, mut uses) = (source.check(), self.uses.items()[usize::from(outline.uses)]);
        for modifier in source.modifiers().filter(|_| source.second.is_none()) {
            let own = &mut uses[usize::from(modifier.number)];
            let is_held = is_free(&modifier) || blank & modifier.field.mask() != 0;
            *own = *own & REQUIRED | source.use_of(modifier, offset, is_held);
        }
        Some(Plan {
            blank: words(blank),
            frame_mask: words(all_bits & !(operand_bits | free_bits) | select_mask),
            yield_mask: yield_mask as u64,
            yield_bits: yield_bits as u64,
            no_literal: source.no_literal.unwrap_or(u64::MAX),
            layout: self.layouts.index(shape.length, slots.iter().map(|&(slot, _)| slot)),
            starts: std::array::from_fn(|at| slots.get(at).map_or(0, |&(_, start)| start)),
            doubtful_bus: if check == Check::Bus { bus_room + 1 } else { 0 },
            offset_rotation: offset.map_or(0, |it| place.wrapping_sub(it.field.start) % 128) as u8,
            values: (places.defaults(source.modifiers())
                | set.iter().fold(0, |all, it| all | 1 << places.start(it)))
                as u64,
            offset_mask: u64::from(largest_offset) << place,
            check,
            plain_texts: source
                .slots()
                .rev()
                .fold(0, |all, it| all << 1 | u8::from(prints_plainly(it))),
            is_quiet: set.is_empty() && source.modifiers().all(is_silent),
            plain_mask: words(all_bits & !operand_bits | select_mask),
            uses: self.uses.index(uses),
            ..outline
        })
    }

    /// The slots, each with the start of its meanings, and all the bits that they have.
    fn slots_of(&mut self, source: &Source, address_width: u8) -> Option<(Vec<(Slot, u32)>, u128)> {
        let &Source { shared, isa, shape, .. } = source;
        let all = Vec::from_iter(source.slots().cloned());
        let (mut slots, mut bits) = (Vec::new(), 0);
        for (index, slot) in all.iter().enumerate() {
            let count = match slot.width.as_deref() {
                Some("BufferAddress") => address_width,
                Some(width) if WIDTHS.iter().all(|(known, _)| *known != width) => return None,
                _ => slot.ty.counts[usize::from(source.is_wave64)],
            };
            let has_even_data = shape.rules.iter().any(|rule| rule == "EVEN_DATA");
            let subject =
                Subject { shared, isa, slot, earlier: &all[..index], count, has_even_data };
            let (fast, start) = self.meanings.slot(&subject)?;
            let flags = fast.flag_bits.iter().fold(0, |all, bit| all | bit);
            let own = u128::from(fast.mask) << fast.start | u128::from(flags);
            (own & bits == 0 && index < MOST_SLOTS).then_some(())?;
            slots.push((fast, start));
            bits |= own | u128::from(fast.outer_bit);
        }
        Some((slots, bits))
    }

    /// Just what tells which requests could be for it, with the flags in `set`.
    fn outline(&mut self, source: &Source, set: &[&Modifier], omits: bool) -> Plan {
        let is_given = |slot: &&shape::Slot| !omits || !slot.traits.contains(&"OPTIONAL");
        let (shape, mut uses) = (source.shape, [LACKED; MODIFIERS]);
        for modifier in source.modifiers() {
            let is_required =
                modifier.required || set.iter().any(|it| it.number == modifier.number);
            uses[usize::from(modifier.number)] = INTRICATE | if is_required { REQUIRED } else { 0 };
        }
        let required = uses.iter().filter(|&it| it & REQUIRED != 0).count() as u8;
        let operand_count = source.slots().filter(is_given).count() as u8;
        Plan {
            length: shape.length as u8,
            flow: Flow(shape.flow.clone()),
            operand_count,
            single_count: if source.second.is_none() { operand_count } else { u8::MAX },
            bare_count: if source.second.is_none() && required == 0 {
                operand_count
            } else {
                u8::MAX
            },
            second_count: source.slots().skip(shape.slots.len()).filter(is_given).count() as u8,
            encoding: shape.encoding as u8,
            suffix: Suffix(Some(suffix(shape))),
            omits,
            required,
            uses: self.uses.index(uses),
            ..unknown()
        }
    }
}

/// Whether it is a plain number that is wide enough to vary from one instruction to the next.
fn is_offset(Modifier { field, format, default, frozen, .. }: &Modifier) -> bool {
    ["Decimal", "Hex", "Swizzle"].contains(&format.style.as_str())
        && (field.width >= 8 && field.high_width == 0 && (*default, *frozen) == (0, 0))
        && format.sign != "Rotated"
}

/// Whether 1 is always legal in its one bit.
fn is_flag(Modifier { field, format, frozen, .. }: &Modifier) -> bool {
    format.style == "Flag" && field.total_width() == 1 && (*frozen, format.legal) == (0, None)
}

fn largest(Modifier { field, format, .. }: &Modifier) -> u32 {
    let width = field.width - u32::from(format.sign == "Signed");
    ((1 << width) - 1) & format.legal.unwrap_or(u32::MAX)
}

impl<'a> Source<'a> {
    fn shapes(&self) -> impl DoubleEndedIterator<Item = &'a Shape> + use<'a> {
        [self.shape].into_iter().chain(self.second)
    }

    pub fn slots(&self) -> impl DoubleEndedIterator<Item = &'a shape::Slot> + use<'a> {
        self.shapes().flat_map(|shape| &shape.slots)
    }

    fn modifiers(&self) -> std::slice::Iter<'a, Modifier> {
        self.second.unwrap_or(self.shape).modifiers.iter()
    }

    fn union(&self, bits: impl Fn(&Shape) -> u128) -> u128 {
        self.shapes().fold(0, |all, shape| all | bits(shape))
    }

    fn modifiers_named(&self, names: &[&str]) -> Vec<&'a Modifier> {
        let all = &self.shared.numbers.amd.modifiers.names;
        let is_named = |it: &&Modifier| names.contains(&all[usize::from(it.number)].as_str());
        self.modifiers().filter(is_named).collect()
    }

    /// The modifiers on which an operand depends.
    fn pinned(&self) -> Vec<&'a Modifier> {
        let has = |width| self.slots().any(|slot| slot.width.as_deref() == Some(width));
        let of_widths =
            WIDTHS.iter().filter(|(width, _)| has(*width)).flat_map(|(_, names)| *names);
        let is_enabled = self.slots().any(|slot| matches!(slot.codec, Codec::Enabled(_)));
        let names = of_widths.copied().chain(is_enabled.then_some(NEEDS_ENABLED_OPERAND));
        self.modifiers_named(&Vec::from_iter(names))
    }

    /// What a plan does with a modifier. `is_held` tells whether its words can have the modifier's bits set.
    fn use_of(&self, modifier: &Modifier, offset: Option<&Modifier>, is_held: bool) -> u8 {
        let is_it = |other: &Modifier| other.number == modifier.number;
        match () {
            () if offset.is_some_and(is_it) => OFFSET,
            () if is_flag(modifier) && is_held => modifier.field.start as u8,
            () if self.modifiers_named(&ADDRESS_FLAGS).into_iter().any(is_it) => ELSEWHERE,
            () => INTRICATE,
        }
    }

    /// Whether the chip ignores `s_waitcnt`.
    fn splits_waits(&self) -> bool {
        let first = crate::symbols::first_split_wait(self.shared);
        self.isa.entries().any(|entry| Some(entry.opcode) == first)
    }

    fn check(&self) -> Check {
        let rules = self.shapes().flat_map(|shape| &shape.rules).map(String::as_str);
        let rules = Vec::from_iter(rules.filter(|rule| !HARMLESS_RULES.contains(rule)));
        if rules.iter().any(|rule| !RULES_ACROSS_OPERANDS.contains(rule)) {
            Check::All
        } else if rules.is_empty() && self.second.is_none() {
            Check::Bus
        } else {
            Check::Across
        }
    }
}
