//! An operand's slot in the fast tables, and the meanings of its codes.

use std::collections::HashMap;

use super::super::codes::Meaning;
use super::records::{CODE_PLACE, Field, IS_LITERAL, IS_ON_BUS, Slot, UNSURE};
use crate::amd::shape::{self, Codec};
use crate::amd::{Code, Isa};
use crate::fast::{FLAGS, PAYLOAD, Pool, Texts, operand};
use crate::{Shared, tag};

const FIRST_VGPR: u32 = 256;
const FIRST_AGPR: u32 = 512;
const HIGH_HALF: u32 = 128;
/// The index of the flag HIGH.
const HIGH: u32 = 3;
/// The meaning of a code that the field does not take.
const NOTHING: u64 = 0xff;
/// The numbers that mean something whatever their value.
const OPEN_STYLES: [&str; 8] =
    ["Hex", "Small", "Decimal", "Hwreg", "Sendmsg", "DelayAlu", "Depctr", "Version"];
/// The classes of code that are legal on some chips only, or that lengthen an instruction by two words.
const DOUBTFUL_CLASSES: [&str; 3] = ["uncommon", "lds_direct", "literal64"];

/// The meanings of all fields. The first two are for an operand that is not there, and for a field that is
/// never sure.
pub struct Meanings {
    pub pool: Pool<u64>,
    known: HashMap<(usize, Reading), u32>,
}

pub const NEVER_SURE: u32 = 1;

/// All that the meanings of a field's codes depend on, in one instruction set.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Reading {
    set: shape::Set,
    /// For each index, the code and whether it is a high half.
    codes: Vec<Option<(u32, bool)>>,
    count: u8,
    is_even: bool,
}

/// One operand on one target.
pub struct Subject<'a> {
    pub shared: &'a Shared,
    pub isa: &'a Isa,
    pub slot: &'a shape::Slot,
    pub earlier: &'a [shape::Slot],
    /// Its width in registers.
    pub count: u8,
    pub has_even_data: bool,
}

impl Meanings {
    pub fn new() -> Self {
        let mut pool = Pool::default();
        pool.start(vec![operand(tag::OFF, 0, 0)]);
        pool.start(vec![NOTHING]);
        Self { pool, known: HashMap::new() }
    }

    /// The slot and the bits that hold its value, if the fast tables can describe it.
    pub fn slot(&mut self, subject: &Subject) -> Option<(Slot, u128)> {
        let slot = subject.slot;
        let (mut fast, bits) = match &slot.codec {
            Codec::Immediate(format) => self.number(slot, format)?,
            Codec::Addresses { .. } => return None,
            _ if subject.count == 0 => Default::default(),
            _ => (self.code(subject)?, slot.field.mask()),
        };
        for (flag, bit) in slot.flag_bits.iter().enumerate() {
            let Some(bit) = *bit else { continue };
            (bit < u64::BITS).then_some(())?;
            (fast.flags, fast.flag_bits[flag]) = (fast.flags | 1 << flag, bit as u8);
        }
        fast.position = subject.earlier.len() as u8;
        fast.is_half = slot.traits.contains(&"HALF");
        Some((fast, bits | u128::from(fast.outer_bit)))
    }

    fn number(&mut self, slot: &shape::Slot, format: &shape::Immediate) -> Option<(Slot, u128)> {
        let bare = |tag| operand(tag, 0, 0);
        let (field, is_wait) = (slot.field, format.style == "Wait");
        let legal = ((1 << field.width) - 1) & format.legal.unwrap_or(u32::MAX);
        let (meanings, place) = match format.style.as_str() {
            _ if field.high_width != 0 => return None,
            "Off" => return Some(Default::default()),
            // The distance counts words, and its sign is the code.
            "Branch" if field.width == 16 => {
                (vec![bare(tag::BRANCH), operand(tag::BRANCH, 0, u32::MAX << 18)], PAYLOAD + 2)
            }
            "Wait" => (vec![NOTHING], PAYLOAD),
            style if OPEN_STYLES.contains(&style) => (vec![bare(tag::IMMEDIATE)], PAYLOAD),
            _ => return None,
        };
        let fast = Field {
            number_mask: u64::from(legal) << place,
            code_mask: meanings.len() as u16 - 1,
            meanings: self.pool.start(meanings) as u32,
            ..placed(field.start, place)
        };
        Some((Slot { field: fast, is_wait, ..Slot::default() }, field.place(legal)))
    }

    fn code(&mut self, subject: &Subject) -> Option<Slot> {
        let &Subject { slot, earlier, isa, count, .. } = subject;
        let (field, is_half) = (slot.field, matches!(slot.codec, Codec::HalfCode));
        let takes = |slot: &shape::Slot, class| slot.set.accepts.contains(class);
        let is_agpr_only = takes(slot, "agpr") && !takes(slot, "vgpr");
        let code_mask = ((1 << field.width) - 1) << slot.scale;
        // The outer bit, its bit in a code, and whether it is inverted.
        let outer = match (&slot.codec, slot.agpr_bit.filter(|_| !is_agpr_only), field.high_width) {
            (Codec::Code | Codec::HalfCode, None, 0) => None,
            (Codec::Code, None, 1) if slot.base == FIRST_VGPR => {
                Some((field.high_start, FIRST_VGPR, true))
            }
            (Codec::Code, Some(bit), 0) => match earlier.iter().find(|it| it.agpr_bit == Some(bit))
            {
                None => Some((bit, FIRST_AGPR, false)),
                Some(owner) if owner.set.accepts.len() == 2 => Some((bit, 0, false)),
                Some(_) => return None,
            },
            (&Codec::Enabled(bit), None, 0) => Some((bit, FIRST_VGPR, false)),
            (Codec::Opposite, None, 0) => Some((earlier.first()?.field.start, 0, false)),
            _ => return None,
        };
        let outer_step = (code_mask + 1u32).next_power_of_two();
        let code_at = |index: u32| {
            let (steps, is_set) = (index % outer_step, index >= outer_step);
            let code = (slot.base + steps) % FIRST_AGPR;
            let is_agpr = is_agpr_only || is_set && slot.agpr_bit.is_some();
            Some(match slot.codec {
                _ if steps & !code_mask != 0 => return None,
                Codec::HalfCode if code >= FIRST_VGPR + HIGH_HALF => (code - HIGH_HALF, true),
                Codec::Opposite => (code | u32::from(!is_set), false),
                Codec::Enabled(_) if !is_set => return (steps == 0).then_some((u32::MAX, false)),
                _ if is_set && field.high_width != 0 => (code - FIRST_VGPR, false),
                _ if is_agpr && code >= FIRST_VGPR => (code + FIRST_AGPR - FIRST_VGPR, false),
                _ => (code, false),
            })
        };
        let reading = Reading {
            set: slot.set.clone(),
            codes: (0..outer_step << u32::from(outer.is_some())).map(code_at).collect(),
            count,
            is_even: (count > 1 || subject.has_even_data)
                && !slot.traits.contains(&"UNALIGNED")
                && has_feature(subject.shared, isa, "even_vgprs"),
        };
        let meanings =
            *self.known.entry((isa.index, reading)).or_insert_with_key(|(_, reading)| {
                let all = reading.codes.iter().map(|&code| reading.meaning(subject, code));
                self.pool.start(all.map(|it| it.unwrap_or(NOTHING)).collect()) as u32
            });
        let (outer_bit, outer_code, is_outer_inverted) = outer.unwrap_or_default();
        Some(Slot {
            field: Field {
                meanings,
                code_mask: code_mask as u16,
                ..placed(field.start, CODE_PLACE + slot.scale)
            },
            outer_bit: if outer.is_some() { 1u64.checked_shl(outer_bit)? } else { 0 },
            outer_step: outer_step as u16,
            outer_code: outer_code as u16,
            is_outer_inverted,
            high_code: if is_half { HIGH_HALF as u16 } else { 0 },
            bus: if slot.traits.contains(&"RESULT") { 0 } else { IS_ON_BUS },
            ..Slot::default()
        })
    }
}

/// A field that starts at the instruction's bit `start`, and has that at `place` once it is rotated.
fn placed(start: u32, place: u32) -> Field {
    let rotation = (place.wrapping_sub(start) % u64::BITS) as u8;
    Field { rotation, half: (start / u64::BITS) as u8, ..Field::default() }
}

/// Whether some chip of the instruction set has the feature.
pub fn has_feature(shared: &Shared, isa: &Isa, name: &str) -> bool {
    let bit = shared.targets.feature(name).unwrap_or(0);
    shared.targets.chips.iter().any(|chip| chip.isa == isa.index && chip.features & bit != 0)
}

/// What the number of the first of `count` scalar registers is a multiple of.
fn scalar_alignment(count: u8) -> u32 {
    u32::from(count).next_power_of_two().min(4)
}

fn is_vector(code: &Code) -> bool {
    ["vgpr", "agpr"].contains(&code.class.as_str())
}

impl Reading {
    /// A code past all others is `off`.
    fn meaning(&self, subject: &Subject, code: Option<(u32, bool)>) -> Option<u64> {
        let ((number, is_high), vocabulary) = (code?, &subject.isa.vocabulary);
        let Some(code) = vocabulary.codes.get(number as usize) else { return Some(0) };
        let code = code.as_ref().filter(|code| self.set.accepts.contains(&code.class))?;
        let Meaning { tag, payload, room, max_count } = Meaning::of(subject.shared, code);
        let count = self.count.min(max_count);
        let alignment =
            if is_vector(code) { 1 + u32::from(self.is_even) } else { scalar_alignment(count) };
        let is_withdrawn = |file: u8| vocabulary.withdrawn_files >> file & 1 == 1;
        let is_sure = self.set.legal.contains(&code.class)
            && !DOUBTFUL_CLASSES.contains(&code.class.as_str())
            && !tag.checked_sub(tag::REGISTER).is_some_and(is_withdrawn)
            && u32::from(self.count) <= room
            && (is_vector(code) || count != 3)
            && (payload as u32).is_multiple_of(alignment);
        let flags = u64::from(is_high) << (FLAGS + HIGH) | if is_sure { 0 } else { UNSURE };
        Some(operand(tag, count, payload as u32) | flags)
    }
}

/// The code of each operand, by its tag and the low byte of its payload. An AGPR's has a VGPR's in it.
pub fn codes(shared: &Shared, isa: &Isa) -> Vec<u16> {
    let mut codes = vec![0; usize::from(tag::REGISTER) * 2 * 256];
    for (code, number) in isa.vocabulary.codes.iter().zip(0u16..) {
        let Some(code) = code else { continue };
        let marks = match code.class.as_str() {
            "extension" | "literal64" => continue,
            "literal" => IS_LITERAL | IS_ON_BUS,
            "agpr" => FIRST_VGPR as u16,
            "vgpr" | "inline" | "null" => 0,
            _ => IS_ON_BUS,
        };
        let Meaning { tag, payload, .. } = Meaning::of(shared, code);
        codes[usize::from(tag) << 8 | usize::from(payload as u8)] = number | marks;
    }
    codes
}

/// The text of each sure meaning that is a register or a natural number. Its variant is its count.
pub fn texts(shared: &Shared, isas: &[&Isa], meanings: &Meanings) -> Texts {
    let mut ranges = HashMap::new();
    for code in isas.iter().flat_map(|isa| &isa.vocabulary.codes).flatten() {
        ranges.insert(Meaning::of(shared, code).tag, code);
    }
    let mut texts = Texts::default();
    let mut operands = meanings.pool.items().to_vec();
    operands.sort_unstable();
    operands.dedup();
    for bits in operands {
        let [tag, count, 0, 0, first, 0, 0, 0] = bits.to_le_bytes() else { continue };
        let text = match (tag, ranges.get(&tag).map(|code| (&code.what, code.count)), count) {
            (tag::OFF, ..) => "off".to_owned(),
            (tag::INLINE_INTEGER, ..) => first.to_string(),
            (..tag::REGISTER, ..) | (_, None, _) => continue,
            (_, Some((name, 3..)), 1) => format!("{name}{first}"),
            (_, Some((name, 3..)), _) => format!("{name}[{first}:{}]", first + (count - 1)),
            (_, Some((name, 2)), 1) => format!("{name}_{}", if first == 0 { "lo" } else { "hi" }),
            (_, Some((name, _)), _) => name.clone(),
        };
        texts.add(tag, count, first, &text);
    }
    texts
}
