//! The plans of a shape.

use super::super::Places;
use super::super::shapes::suffix;
use super::records::{Check, DIRECT_OPERANDS, Field, Plan, Slot};
use super::slots::{Meanings, NEVER_SURE, Subject};
use super::words::{Flow, Suffix};
use crate::Shared;
use crate::amd::Isa;
use crate::amd::shape::{self, Codec, Modifier, Shape, Usage};
use crate::fast::Pool;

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
    pub pool: Pool<Plan>,
    pub slots: Pool<Slot>,
    pub meanings: Meanings,
}

/// A plan for nothing, which no word selects.
fn unknown() -> Plan {
    let never_sure = Field { meanings: NEVER_SURE, ..Field::default() };
    Plan { fields: [never_sure; _], offset_modifier: u16::MAX, ..Plan::default() }
}

fn halves(bits: u128) -> [u64; 2] {
    [bits as u64, (bits >> u64::BITS) as u64]
}

impl Plans {
    pub fn new() -> Self {
        let mut pool = Pool::default();
        pool.index(unknown());
        Self { pool, slots: Pool::default(), meanings: Meanings::new() }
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
            plans.extend((!is_whole).then(|| source.outline(omits)));
        }
        plans.into_iter().map(|plan| self.pool.index(plan)).collect()
    }

    /// The plan in which of the pinned modifiers only the flags in `set` are set.
    fn describe(&mut self, source: &Source, set: &[&Modifier], omits: bool) -> Option<Plan> {
        let &Source { shape, places, .. } = source;
        let has_literal = source.slots().any(|slot| slot.set.accepts.contains("literal"));
        let is_short = shape.length + 4 * u32::from(has_literal) <= LONGEST;
        (shape.usage == Usage::Form && !shape.is_alternative && is_short).then_some(())?;
        let (mut slots, operand_bits) = self.slots_of(source, set.len() as u8)?;
        let flag_bits = source.slots().flat_map(|slot| slot.flag_bits).flatten();
        let flag_mask = flag_bits.fold(0, |all, bit| all | 1 << bit);
        let pinned = source.pinned();
        let is_free =
            |it: &&Modifier| !it.fixed && pinned.iter().all(|pin| pin.number != it.number);
        let free = || source.modifiers().filter(is_free);
        let free_bits = free().fold(0, |all, it| all | it.field.place(!it.frozen));
        let offset = free().find(|it| is_offset(it));
        let largest_offset = offset.map_or(0, largest);
        let offset_bits = offset.map_or(0, |it| it.field.place(largest_offset));
        let op_mask = source.union(|shape| shape.format.op.mask());
        let all_bits = u128::MAX >> (u128::BITS - 8 * shape.length);
        let own_bits = operand_bits | op_mask;
        let blank =
            set.iter().fold(source.union(Shape::blank_word), |all, it| all | it.field.mask());
        let select_mask =
            source.union(|shape| shape.select_mask) | u128::from(shape.format.prefix_mask());
        let (yield_mask, yield_bits) = source.yields.unwrap_or((0, blank ^ 1));
        let outer_bits = slots.iter().fold(0, |all, slot| all | slot.outer_bit);
        let is_measured = source.no_literal.is_some() && select_mask >> u64::BITS == 0 && !omits;

        let mut fields = unknown().fields;
        if shape.length <= 8 && slots.len() <= DIRECT_OPERANDS && source.second.is_none() && !omits
        {
            fields = std::array::from_fn(|index| {
                slots.get(index).map(|it| it.field).unwrap_or_default()
            });
        }
        let is_given = |slot: &shape::Slot| !omits || !slot.traits.contains(&"OPTIONAL");
        let is_implied_source = |slot: &&shape::Slot| {
            !is_given(slot) && !slot.traits.contains(&"RESULT") && matches!(slot.codec, Codec::Code)
        };
        let implied = source.slots().filter(is_implied_source).count()
            + usize::from(source.shapes().any(|shape| shape.implicit_scalar.is_some()));
        let mut given = source.slots().map(is_given);
        slots.retain(|_| given.next() == Some(true));
        let prints_plainly = |slot: &shape::Slot| !slot.traits.contains(&"HALF");
        let is_silent = |it: &Modifier| !it.always && !it.required && it.field.width != 0;
        let place = offset.map_or(0, |it| places.start(it));
        let outline = source.outline(omits);
        Some(Plan {
            blank: halves(blank),
            select_mask: select_mask as u64,
            // Only a builder takes a plan that leaves operands out.
            yield_mask: if omits { 0 } else { yield_mask as u64 },
            yield_bits: if omits { 0 } else { ((yield_bits ^ blank) & (yield_mask | 1)) as u64 },
            no_literal: source.no_literal.unwrap_or(0),
            plain_mask: (all_bits & !own_bits & !offset_bits) as u64 | outer_bits,
            is_measured,
            offset_rotation: offset.map_or(0, |it| place.wrapping_sub(it.field.start) % 64) as u8,
            offset_half: offset.map_or(0, |it| it.field.start / u64::BITS) as u8,
            fields,
            values: (places.defaults(source.modifiers())
                | set.iter().fold(0, |all, it| all | 1 << places.start(it)))
                as u64,
            offset_mask: u64::from(largest_offset) << place,
            slots: self.slots.span(slots),
            offset_modifier: offset.map_or(u16::MAX, |it| it.number),
            bus_room: match shape.scalar_limit {
                0 => u8::MAX,
                limit => limit.checked_sub(implied as u8)?,
            },
            check: source.check(),
            plain_texts: source
                .slots()
                .rev()
                .fold(0, |all, it| all << 1 | u8::from(prints_plainly(it))),
            is_quiet: set.is_empty() && source.modifiers().all(is_silent),
            op_mask: op_mask as u32,
            required: outline.required | numbers(set.iter().copied()),
            frame_mask: halves(
                all_bits & !(own_bits | u128::from(flag_mask) | free_bits) | select_mask,
            ),
            modifier_mask: halves(free_bits & !offset_bits),
            flag_mask,
            ..outline
        })
    }

    /// The slots, with the bits that hold their values.
    fn slots_of(&mut self, source: &Source, address_width: u8) -> Option<(Vec<Slot>, u128)> {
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
            let (fast, own) = self.meanings.slot(&subject)?;
            (slot.field.mask() & bits == 0).then_some(())?;
            slots.push(fast);
            bits |= own;
        }
        Some((slots, bits))
    }
}

fn numbers<'a>(modifiers: impl Iterator<Item = &'a Modifier>) -> u128 {
    modifiers.fold(0, |all, modifier| all | 1 << modifier.number)
}

/// Whether it is a plain number that is wide enough to vary from one instruction to the next.
fn is_offset(Modifier { field, format, default, frozen, .. }: &Modifier) -> bool {
    ["Decimal", "Hex", "Swizzle"].contains(&format.style.as_str())
        && (field.width >= 8 && field.high_width == 0 && (*default, *frozen) == (0, 0))
        && format.sign != "Rotated"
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

    fn check(&self) -> Check {
        let rules = self.shapes().flat_map(|shape| &shape.rules).map(String::as_str);
        let rules = Vec::from_iter(rules.filter(|rule| !HARMLESS_RULES.contains(rule)));
        if rules.iter().any(|rule| !RULES_ACROSS_OPERANDS.contains(rule)) {
            Check::All
        } else if rules.is_empty() && self.second.is_none() {
            Check::None
        } else {
            Check::Across
        }
    }

    /// Just what tells which requests could be for it.
    fn outline(&self, omits: bool) -> Plan {
        let shape = self.shape;
        let is_given = |slot: &&shape::Slot| !omits || !slot.traits.contains(&"OPTIONAL");
        Plan {
            length: shape.length as u8,
            flow: Flow(shape.flow.clone()),
            operand_count: self.slots().filter(is_given).count() as u8,
            first_count: shape.slots.iter().filter(is_given).count() as u8,
            encoding: shape.encoding as u8,
            suffix: Suffix(Some(suffix(shape))),
            modifiers: numbers(self.modifiers()),
            required: numbers(self.modifiers().filter(|it| it.required)),
            ..unknown()
        }
    }
}
