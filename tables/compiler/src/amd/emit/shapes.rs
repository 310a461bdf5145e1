//! Takes shapes apart, into pools that hold each distinct part once.

use super::grid::Grid;
use super::pool::Pool;
use super::{Places, union};
use crate::amd::shape::{Codec, Immediate, Modifier, Shape, Slot};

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
    operands: usize,
    frame: usize,
    behaviour: usize,
    modifiers: usize,
}

impl Parts {
    pub fn entry(self, audience: usize, is_last: bool) -> String {
        format!(
            "ShapeEntry {{ operands: {}, frame: {}, behaviour: {}, modifiers: {} }}",
            self.operands + 8 * usize::from(is_last),
            self.frame * 64 + audience,
            self.behaviour,
            self.modifiers
        )
    }
}

pub struct ShapePools {
    slots: Pool,
    fields: Pool,
    types: Pool,
    frames: Pool,
    first_words: Pool,
    later_words: Pool,
    kinds: Pool,
    behaviours: Pool,
    modifier_sets: Pool,
    modifier_lists: Pool,
    modifier_fields: Pool,
}

impl ShapePools {
    pub fn new() -> Self {
        Self {
            slots: Pool::new("slots", 12),
            fields: Pool::new("fields", 9),
            types: Pool::new("types", 7),
            frames: Pool::new("frames", 10),
            first_words: Pool::new("first_words", 8),
            later_words: Pool::new("later_words", 8),
            kinds: Pool::new("kinds", 8),
            behaviours: Pool::new("behaviours", 8),
            modifier_sets: Pool::new("modifier_sets", 8),
            modifier_lists: Pool::new("modifier_lists", 16),
            modifier_fields: Pool::new("modifier_fields", 8),
        }
    }

    pub fn pools(&self) -> impl Iterator<Item = &Pool> {
        let operands = [&self.slots, &self.fields, &self.types];
        let frames =
            [&self.frames, &self.first_words, &self.later_words, &self.kinds, &self.behaviours];
        let modifiers = [&self.modifier_sets, &self.modifier_lists, &self.modifier_fields];
        operands.into_iter().chain(frames).chain(modifiers)
    }

    pub fn add(&mut self, grid: &Grid, places: &Places, shape: &Shape) -> Parts {
        let slots = shape.slots.iter().map(|slot| {
            let index = self.fields.index(field(slot)) * 128 + self.types.index(operand_type(slot));
            format!("SlotEntry({index})")
        });
        let slots: Vec<_> = slots.collect();
        let words = [0, 1, 2, 3].map(|index| {
            let pool = if index == 0 { &mut self.first_words } else { &mut self.later_words };
            pool.index(frame_word(shape, index))
        });
        let kind = self.kinds.index(kind(grid, shape));
        Parts {
            operands: self.slots.run(&slots) * 16 + slots.len(),
            frame: self.frames.index(format!("Frame {{ kind: {kind}, words: {words:?} }}")),
            behaviour: self.behaviours.index(behaviour(shape)),
            modifiers: self.modifier_set(places, &shape.modifiers),
        }
    }

    fn modifier_set(&mut self, places: &Places, modifiers: &[Modifier]) -> usize {
        let fields =
            modifiers.iter().map(|modifier| self.modifier_fields.index(modifier_field(modifier)));
        let fields: Vec<_> = fields.map(|index| index.to_string()).collect();
        let hints = |wanted: fn(&&Modifier) -> bool| {
            modifiers.iter().filter(wanted).fold(0u32, |all, m| all | 1 << (m.number % 32))
        };
        self.modifier_sets.index(format!(
            "ModifierSet {{ defaults: {:?}, allowed: {}, required: {}, first: {}, count: {}, \
             is_silent_by_default: {} }}",
            words::<2>(places.defaults(modifiers)),
            hints(|_| true),
            hints(|modifier| modifier.required),
            self.modifier_lists.run(&fields),
            fields.len(),
            // One without bits shows something else: the operands' halves, or the form.
            modifiers.iter().all(|m| !m.always && !m.required && m.field.width != 0),
        ))
    }
}

fn words<const N: usize>(bits: u128) -> [u32; N] {
    std::array::from_fn(|index| (bits >> (32 * index)) as u32)
}

fn frame_word(shape: &Shape, index: usize) -> String {
    let Shape { select_mask, reserved, ignored, .. } = *shape;
    let masks =
        [shape.usual_word(), shape.option_bits(), select_mask, reserved & !select_mask, ignored];
    format!("FrameWord::new({:?})", masks.map(|bits| words::<4>(bits)[index]))
}

fn kind(grid: &Grid, shape: &Shape) -> String {
    let Shape { encoding, length, usage, is_alternative, .. } = shape;
    let (suffix, shows_suffix) = shape.suffix.clone().unwrap_or(("_e32".to_owned(), false));
    let suffix: String =
        suffix.split('_').filter(|part| !part.is_empty()).map(capitalised).collect();
    format!(
        "Kind {{ format: {}, paired: {}, encoding: {encoding}, \
         length: {length}, is_extended: {}, suffix: Suffix::{suffix}, shows_suffix: {shows_suffix}, \
         is_alternative: {is_alternative}, usage: Usage::{usage:?} }}",
        grid.format_index(&shape.format),
        shape.paired.as_ref().map_or(0, |format| grid.format_index(format)),
        shape.is_extended(),
    )
}

fn behaviour(shape: &Shape) -> String {
    format!(
        "Behaviour {{ rules: {}, effects: {}, space: Space::{}, flow: Flow::{}, scalar_limit: {}, \
         implicit_scalar: {} }}",
        union("Rules", &shape.rules),
        union("Effects", &shape.effects),
        shape.space.as_deref().unwrap_or("None"),
        shape.flow.as_deref().unwrap_or("Next"),
        shape.scalar_limit,
        shape
            .implicit_scalar
            .map_or("0".to_owned(), |file| format!("crate::tag::register({file})")),
    )
}

fn field(slot: &Slot) -> String {
    const HIGH: usize = 3;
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
    let has_flag = |flag: &usize| {
        slot.flag_bits[*flag].is_some() || *flag == HIGH && slot.traits.contains(&"HALF")
    };
    format!(
        "OperandField {{ bits: {}, codec: Codec::{codec}, base: {}, accepts: {}, legal: {}, scale: {}, \
         agpr_bit: {}, flag_bits: {:?}, flags: {}, width: Width::{} }}",
        slot.field,
        slot.base,
        union("Classes", &slot.set.accepts),
        union("Classes", &slot.set.legal),
        slot.scale,
        slot.agpr_bit.unwrap_or(NO_BIT),
        slot.flag_bits.map(|bit| bit.unwrap_or(NO_BIT)),
        (0..=HIGH).filter(has_flag).fold(0, |flags, flag| flags | 1 << flag),
        slot.width.as_deref().unwrap_or("Fixed"),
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
    let legal = legal.map_or(u8::MAX.into(), u32::count_ones);
    format!("Immediate {{ style: Style::{style}, sign: Sign::{sign}, legal: {legal} }}")
}

fn capitalised(word: &str) -> String {
    word[..1].to_uppercase() + &word[1..]
}
