//! An operand's slot in the fast tables, and the meanings of its codes.

use std::collections::HashMap;

use super::super::codes::Meaning;
use super::records::{CODE_PLACE, IS_HIGH, IS_ON_BUS, Kind, Slot, UNSURE};
use crate::amd::shape::{self, Codec};
use crate::amd::{Code, Isa};
use crate::fast::{self, Pool, Texts};
use crate::{Shared, tag};

const FIRST_VGPR: u32 = 256;
const FIRST_AGPR: u32 = 512;
const HIGH_HALF: u32 = 128;
/// The index of the flag HIGH.
const HIGH: u32 = 3;
/// Runs of meanings can overlap at multiples of this.
const RUN_STEP: usize = 128;
/// The meaning of a code that the field does not take.
const NOTHING: u64 = 0xff;
/// The numbers that mean something whatever their value.
const OPEN_STYLES: [&str; 8] =
    ["Hex", "Small", "Decimal", "Hwreg", "Sendmsg", "DelayAlu", "Depctr", "Version"];
const VECTOR_CLASSES: [&str; 2] = ["vgpr", "agpr"];
/// The classes of code that are legal on some chips only, or that lengthen an instruction by two words.
const DOUBTFUL_CLASSES: [&str; 3] = ["uncommon", "lds_direct", "literal64"];

/// The meanings of the codes of all fields.
#[derive(Default)]
pub struct Meanings {
    pub pool: Pool<u64>,
    known: HashMap<(usize, Reading), u32>,
}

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
    /// The static `MEANINGS`.
    pub fn emit(&self) -> String {
        let short = |&bits: &u64| {
            let high = if bits >> (tag::FLAGS + HIGH) & 1 == 1 { IS_HIGH } else { 0 };
            (((bits >> tag::PAYLOAD) as u32) << 16 | high | u32::from(bits as u16)).to_le_bytes()
        };
        let all = Vec::from_iter(self.pool.items().iter().flat_map(short));
        format!("static MEANINGS: &[[u8; 4]] = {};\n", fast::chunks(&all))
    }

    /// The slot and where its meanings start, if the fast tables can describe it.
    pub fn slot(&mut self, subject: &Subject) -> Option<(Slot, u32)> {
        let (mut fast, start) = match &subject.slot.codec {
            Codec::Immediate(format) => (number(subject, format)?, 0),
            Codec::Addresses { .. } => return None,
            _ if subject.count == 0 => Default::default(),
            _ => self.code(subject)?,
        };
        for (mask, bit) in fast.flag_bits.iter_mut().zip(subject.slot.flag_bits) {
            *mask = bit.map_or(Some(0), |bit| 1u64.checked_shl(bit))?;
        }
        Some((fast, start))
    }

    fn code(&mut self, subject: &Subject) -> Option<(Slot, u32)> {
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
        let size = reading.codes.len();
        let meanings =
            *self.known.entry((isa.index, reading)).or_insert_with_key(|(_, reading)| {
                let all = reading.codes.iter().map(|&code| reading.meaning(subject, code));
                self.pool.start_within(all.map(|it| it.unwrap_or(NOTHING)).collect(), RUN_STEP)
                    as u32
            });
        let (outer_bit, outer_code, is_outer_inverted) = outer.unwrap_or_default();
        let is_vector =
            slot.set.accepts.iter().all(|class| VECTOR_CLASSES.contains(&class.as_str()))
                && outer_code == 0
                && field.width + slot.scale <= u8::BITS;
        let own = self.pool.items()[meanings as usize..][..size].iter().zip(0..);
        let own = own.filter(|&(bits, _)| bits & UNSURE == 0);
        let fields = own
            .map(|(&bits, index)| (bits as u8 == tag::LITERAL, (index % outer_step) >> slot.scale));
        let literal = fields.clone().find(|&(is_literal, _)| is_literal).map(|(_, field)| field);
        fields
            .into_iter()
            .all(|(is_literal, field)| is_literal == (literal == Some(field)))
            .then_some(())?;
        let fast = Slot {
            literal,
            kind: if is_vector { Kind::Vector } else { Kind::Code },
            start: field.start,
            mask: (1 << field.width) - 1,
            scale: slot.scale,
            outer_bit: if outer.is_some() { 1u64.checked_shl(outer_bit)? } else { 0 },
            outer_step,
            outer_code,
            is_outer_inverted,
            high_code: if is_half { HIGH_HALF } else { 0 },
            is_source: !is_vector && !slot.traits.contains(&"RESULT"),
            ..Slot::default()
        };
        Some((fast, meanings))
    }
}

fn number(Subject { slot, isa, .. }: &Subject, format: &shape::Immediate) -> Option<Slot> {
    let kind = match format.style.as_str() {
        _ if slot.field.high_width != 0 => return None,
        "Off" => return Some(Slot::default()),
        "Branch" if slot.field.width == 16 => Kind::Branch,
        "Wait" => Kind::Wait(isa.index),
        style if OPEN_STYLES.contains(&style) => Kind::Immediate,
        _ => return None,
    };
    let mask = ((1 << slot.field.width) - 1) & format.legal.unwrap_or(u32::MAX);
    Some(Slot { kind, start: slot.field.start, mask, ..Slot::default() })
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
    VECTOR_CLASSES.contains(&code.class.as_str())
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
        let flags = u64::from(is_high) << (tag::FLAGS + HIGH) | if is_sure { 0 } else { UNSURE };
        Some(tag::pack(tag, count, payload as u32) | flags)
    }
}

/// The code of each operand, by its tag and the low byte of its payload. The tables of all instruction sets
/// lie across each other: an operand without a code may get any, since that then has another meaning.
#[derive(Default)]
pub struct Codes(Vec<Option<u16>>);

impl Codes {
    const LENGTH: usize = 64 * 256;

    /// The expression of an instruction set's table.
    pub fn add(&mut self, shared: &Shared, isa: &Isa) -> String {
        let own = codes(shared, isa);
        let is_free = |start: &usize| {
            own.iter().all(|(at, code)| {
                self.0.get(start + at).copied().flatten().is_none_or(|it| it == *code)
            })
        };
        let start = (0..).step_by(256).find(is_free).unwrap_or_default();
        self.0.resize(self.0.len().max(start + Self::LENGTH), None);
        own.into_iter().for_each(|(at, code)| self.0[start + at] = Some(code));
        format!("CODES.split_at({start}).1.first_chunk().unwrap()")
    }

    /// The static `CODES`.
    pub fn emit(&self) -> String {
        fast::array("CODES", "u16", &Vec::from_iter(self.0.iter().map(|code| code.unwrap_or(0))))
    }
}

/// An AGPR's code has a VGPR's in it.
fn codes(shared: &Shared, isa: &Isa) -> HashMap<usize, u16> {
    let mut codes = HashMap::new();
    for (code, number) in isa.vocabulary.codes.iter().zip(0u16..) {
        let Some(code) = code else { continue };
        let marks = match code.class.as_str() {
            "extension" | "literal64" => continue,
            "agpr" => (FIRST_VGPR as u16) << CODE_PLACE,
            "vgpr" | "inline" | "null" => 0,
            _ => IS_ON_BUS,
        };
        let Meaning { tag, payload, .. } = Meaning::of(shared, code);
        codes.insert(
            usize::from(tag) << 8 | usize::from(payload as u8),
            number << CODE_PLACE | marks,
        );
    }
    codes
}

/// The text of each sure meaning that is a register or a constant. Its variant is its count.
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
        let ([tag, count, 0, 0, ..], first) = (bits.to_le_bytes(), (bits >> tag::PAYLOAD) as i32)
        else {
            continue;
        };
        let text =
            match (tag, ranges.get(&tag).map(|code| (&code.what, code.count)), i32::from(count)) {
                (tag::OFF, ..) => "off".to_owned(),
                (tag::INLINE_INTEGER, ..) => first.to_string(),
                // They double from a half, each with both signs. The text of the last depends on its width.
                (tag::INLINE_FLOAT, ..) if first < 8 => {
                    format!("{:.1}", f64::from((1 - first % 2 * 2) << (first / 2)) / 2.0)
                }
                (..tag::REGISTER, ..) | (_, None, _) => continue,
                (_, Some((name, 3..)), 1) => format!("{name}{first}"),
                (_, Some((name, 3..)), count) => format!("{name}[{first}:{}]", first + (count - 1)),
                (_, Some((name, 2)), 1) => {
                    format!("{name}_{}", if first == 0 { "lo" } else { "hi" })
                }
                (_, Some((name, _)), _) => name.clone(),
            };
        texts.add(tag, count, first, &text);
    }
    texts
}
