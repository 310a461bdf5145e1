//! Takes shapes apart, into pools that hold each distinct part once.

use std::collections::BTreeMap;

use super::Places;
use super::grid::Grid;
use super::pool::Pool;
use crate::amd::shape::{Codec, Immediate, Modifier, Shape, Slot};
use crate::emit::union;

/// Each with the bits that its indices have.
const POOLS: [(&str, u32); 18] = [
    ("layouts", 10),
    ("held_lists", 10),
    ("held_operands", 8),
    ("fields", 8),
    ("codings", 8),
    ("type_lists", 10),
    ("types", 8),
    ("first_words", 8),
    ("later_words", 8),
    ("frame_values", 8),
    ("frame_masks", 8),
    ("kinds", 8),
    ("behaviours", 8),
    ("rule_sets", 8),
    ("modifier_sets", 8),
    ("modifier_defaults", 8),
    ("modifier_lists", 11),
    ("modifier_fields", 8),
];
const NO_BIT: u32 = u8::MAX as u32;
const PLAIN_STYLES: [&str; 12] = [
    "Flag",
    "Decimal",
    "Hex",
    "Small",
    "List",
    "ListOfThree",
    "TruthTable",
    "Omod",
    "BoundControl",
    "Halves",
    "HalvesOrWhole",
    "QuietHalves",
];

/// A shape, as indices in the pools.
#[derive(Clone, Copy, PartialEq)]
pub struct Parts {
    operand_count: usize,
    held_list: usize,
    type_list: usize,
    words: [usize; 4],
    kind: usize,
    behaviour: usize,
    modifiers: usize,
}

pub struct ShapePools(BTreeMap<&'static str, Pool>);

impl ShapePools {
    pub fn new() -> Self {
        let pools = POOLS.map(|(name, index_bits)| (name, Pool::new(name, index_bits)));
        Self(pools.into())
    }

    pub fn pools(&self) -> impl Iterator<Item = &Pool> {
        self.0.values()
    }

    fn index(&mut self, pool: &str, item: impl ToString) -> usize {
        self.run(pool, [item])
    }

    fn run(&mut self, pool: &str, items: impl IntoIterator<Item = impl ToString>) -> usize {
        let items = Vec::from_iter(items.into_iter().map(|item| item.to_string()));
        self.0.get_mut(pool).expect("POOLS names each pool").run(&items)
    }

    pub fn add(&mut self, grid: &Grid, places: &Places, shape: &Shape) -> Parts {
        let (mut held, mut types) = (Vec::new(), Vec::new());
        for slot in &shape.slots {
            let pair = [self.index("fields", field(slot)), self.index("codings", coding(slot))];
            held.push(self.index("held_operands", format!("{pair:?}")));
            types.push(self.index("types", operand_type(slot)));
        }
        let rules = self.index("rule_sets", union("Rules", &shape.rules));
        Parts {
            operand_count: shape.slots.len(),
            held_list: self.run("held_lists", held),
            type_list: self.run("type_lists", types),
            words: [0, 1, 2, 3].map(|index| self.frame_word(shape, index)),
            kind: self.index("kinds", kind(grid, shape)),
            behaviour: self.index("behaviours", behaviour(shape, rules)),
            modifiers: self.modifier_set(places, &shape.modifiers),
        }
    }

    /// The expression of a `ShapeEntry`.
    pub fn entry(&mut self, parts: Parts, group: usize, is_last: bool) -> String {
        let Parts { operand_count, held_list, type_list, words, kind, behaviour, modifiers } =
            parts;
        let layout = self.index(
            "layouts",
            format!("Layout::new({held_list}, {group}, {words:?}, {kind}, {modifiers})"),
        );
        format!("ShapeEntry::new({layout}, {type_list}, {operand_count}, {behaviour}, {is_last})")
    }

    fn frame_word(&mut self, shape: &Shape, index: usize) -> usize {
        let word = |bits: u128| (bits >> (32 * index)) as u32;
        let Shape { select_mask, reserved, ignored, .. } = *shape;
        let blank = self.index("frame_values", word(shape.blank_word()));
        let masks = [select_mask | reserved, select_mask | ignored];
        let masks = masks.map(|bits| self.index("frame_masks", word(bits)));
        let pool = if index == 0 { "first_words" } else { "later_words" };
        self.index(pool, format!("FrameEntry {{ blank: {blank}, masks: {masks:?} }}"))
    }

    fn modifier_set(&mut self, places: &Places, modifiers: &[Modifier]) -> usize {
        let fields = modifiers.iter().map(|it| self.index("modifier_fields", modifier_field(it)));
        let fields = Vec::from_iter(fields);
        let set = format!(
            "ModifierSet::new({}, {}, {})",
            self.run("modifier_lists", &fields),
            fields.len(),
            self.index("modifier_defaults", places.defaults(modifiers)),
        );
        self.index("modifier_sets", set)
    }
}

/// The variant of `Suffix` that asks for a shape.
pub fn suffix(shape: &Shape) -> String {
    let text = shape.suffix.as_ref().map_or("_e32", |(text, _)| text);
    text.split('_').filter(|part| !part.is_empty()).map(capitalised).collect()
}

fn kind(grid: &Grid, shape: &Shape) -> String {
    let Shape { encoding, length, usage, is_alternative, .. } = shape;
    let (suffix, shows_suffix) = (suffix(shape), shape.suffix.as_ref().is_some_and(|it| it.1));
    format!(
        "Kind {{ format: {}, paired: {}, encoding: {encoding}, \
         length: {length}, is_extended: {}, suffix: Suffix::{suffix}, shows_suffix: {shows_suffix}, \
         is_alternative: {is_alternative}, usage: Usage::{usage:?} }}",
        grid.format_index(&shape.format),
        shape.paired.as_ref().map_or(0, |format| grid.format_index(format)),
        shape.is_extended(),
    )
}

fn behaviour(shape: &Shape, rules: usize) -> String {
    format!(
        "Behaviour::new({rules}, {}, {}, Space::{}, Flow::{}, {}, {})",
        shape.slots.iter().filter(|slot| slot.is_result()).count(),
        union("Effects", &shape.effects),
        shape.space.as_deref().unwrap_or("None"),
        shape.flow.as_deref().unwrap_or("Next"),
        shape.scalar_limit,
        shape
            .implicit_scalar
            .map_or("0".to_owned(), |file| format!("crate::tag::register({file})")),
    )
}

fn coding(slot: &Slot) -> String {
    let codec = match &slot.codec {
        Codec::Code => "Code".to_owned(),
        Codec::HalfCode => "HalfCode".to_owned(),
        Codec::Opposite => "Opposite".to_owned(),
        Codec::Enabled(bit) => format!("Enabled({bit})"),
        Codec::Addresses { start, last, count } => {
            format!("Addresses(AddressBytes {{ start: {start}, last: {last}, count: {count} }})")
        }
        Codec::Immediate(format) if ["Branch", "Wait", "Off"].contains(&format.style.as_str()) => {
            format.style.clone()
        }
        Codec::Immediate(format) => format!("Immediate({})", immediate(format)),
    };
    format!(
        "Coding {{ codec: Codec::{codec}, base: {}, accepts: {}, legal: {}, scale: {}, width: Width::{} }}",
        slot.base,
        union("Classes", &slot.set.accepts),
        union("Classes", &slot.set.legal),
        slot.scale,
        slot.width.as_deref().unwrap_or("Fixed"),
    )
}

fn field(slot: &Slot) -> String {
    const HIGH: usize = 3;
    let has_flag = |flag: &usize| {
        slot.flag_bits[*flag].is_some() || *flag == HIGH && slot.traits.contains(&"HALF")
    };
    format!(
        "OperandField {{ bits: {}, agpr_bit: {}, flag_bits: {:?}, flags: {} }}",
        slot.field,
        slot.agpr_bit.unwrap_or(NO_BIT),
        slot.flag_bits.map(|bit| bit.unwrap_or(NO_BIT)),
        (0..=HIGH).filter(has_flag).fold(0, |flags, flag| flags | 1 << flag),
    )
}

fn operand_type(Slot { ty, traits, .. }: &Slot) -> String {
    let traits = union("SlotTraits", traits);
    format!(
        "OperandType {{ counts: {:?}, number: Number::{}, traits: {traits} }}",
        ty.counts, ty.number
    )
}

fn modifier_field(modifier: &Modifier) -> String {
    let Modifier { number, field, format, default, frozen, fixed, required, always, policy } =
        modifier;
    let traits = [("FIXED", fixed), ("ALWAYS", always), ("POLICY", policy), ("REQUIRED", required)];
    format!(
        "ModifierField {{ modifier: {number}, bits: {field}, format: {}, default: {default}, frozen: {frozen}, \
         traits: {} }}",
        immediate(format),
        union(
            "ModifierTraits",
            traits.into_iter().filter_map(|(name, holds)| holds.then_some(name))
        ),
    )
}

fn immediate(Immediate { style, sign, legal }: &Immediate) -> String {
    let style = match PLAIN_STYLES.contains(&style.as_str()) {
        true => style.clone(),
        false => format!("Symbolic(Syntax::{style})"),
    };
    let sign = sign.replace('(', "(Reading::");
    let legal = legal.map_or(u8::MAX.into(), u32::count_ones);
    format!("Immediate {{ style: Style::{style}, sign: Sign::{sign}, legal: {legal} }}")
}

fn capitalised(word: &str) -> String {
    word[..1].to_uppercase() + &word[1..]
}
