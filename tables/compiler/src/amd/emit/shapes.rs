//! Shapes, and the statics that they point at.

use std::collections::BTreeMap;

use super::{Emitter, lanes, option, union};
use crate::amd::Format;
use crate::amd::shape::{Codec, Immediate, Modifier, Shape, Slot};
use crate::emit::list;

const PLAIN_STYLES: [&str; 10] = [
    "Flag",
    "Decimal",
    "Hex",
    "Small",
    "List",
    "Omod",
    "BoundControl",
    "Halves",
    "HalvesOrWhole",
    "QuietHalves",
];

impl Emitter<'_> {
    /// The expressions of one row's shapes.
    pub(super) fn shapes(
        &mut self,
        shapes: &[Shape],
        formats: &BTreeMap<&Format, String>,
    ) -> Vec<String> {
        shapes.iter().map(|shape| self.shape(shape, formats, shapes.len())).collect()
    }

    fn shape(
        &mut self,
        shape: &Shape,
        formats: &BTreeMap<&Format, String>,
        siblings: usize,
    ) -> String {
        let Shape {
            select_mask,
            usual,
            reserved,
            ignored,
            needs,
            lacks,
            encoding,
            length,
            scalar_limit,
            usage,
            ..
        } = shape;
        let flag_bits = shape.slots.iter().flat_map(|slot| slot.flag_bits).flatten();
        let flags = flag_bits.fold(0u128, |mask, bit| mask | 1 << bit);
        let frame = format!(
            "Frame {{ usual: {usual}, reserved: {reserved}, ignored: {ignored}, flags: {flags} }}"
        );
        let slots = list(shape.slots.iter().map(|slot| self.slot(slot)));
        let (suffix, shows_suffix) = shape.suffix.clone().unwrap_or(("_e32".to_owned(), false));
        let suffix: String =
            suffix.split('_').filter(|part| !part.is_empty()).map(capitalised).collect();
        format!(
            "Shape {{ select_mask: {select_mask}, select_value: {}, frame: {}, operands: {}, lanes: {}, modifiers: {}, \
             format: {}, paired: {}, rules: {}, needs: {needs}, lacks: {lacks}, encoding: {encoding}, \
             length: {length}, scalar_limit: {scalar_limit}, implicit_read: {}, flow: Flow::{}, \
             suffix: Suffix::{suffix}, shows_suffix: {shows_suffix}, usage: Usage::{usage:?}, siblings: {siblings} }}",
            usual & select_mask,
            self.statics.refer("Frame", frame),
            self.statics.refer(&format!("[&Slot; {}]", shape.slots.len()), slots),
            self.lanes(shape),
            self.modifiers(&shape.modifiers),
            formats[&shape.format],
            option(shape.paired.as_ref().map(|format| formats[format].clone())),
            union("Rules", &shape.rules),
            option(shape.implicit_read.map(|file| format!("crate::tag::register({file})"))),
            shape.flow.as_deref().unwrap_or("Next"),
        )
    }

    /// The index of the shape's lanes, which many shapes share.
    pub(super) fn lanes(&mut self, shape: &Shape) -> usize {
        let lanes = lanes::lanes(shape, &self.places);
        self.lanes.iter().position(|known| *known == lanes).unwrap_or_else(|| {
            self.lanes.push(lanes);
            self.lanes.len() - 1
        })
    }

    fn slot(&mut self, slot: &Slot) -> String {
        const HIGH: usize = 3;
        let codec = match &slot.codec {
            Codec::Code => "Code".to_owned(),
            Codec::HalfCode => "HalfCode".to_owned(),
            Codec::Opposite => "Opposite".to_owned(),
            Codec::Enabled(bit) => format!("Enabled({bit})"),
            Codec::Addresses(others) => format!("Addresses({others})"),
            Codec::Immediate(format)
                if ["Branch", "Wait", "Off"].contains(&format.style.as_str()) =>
            {
                format.style.clone()
            }
            Codec::Immediate(format) => {
                format!("Immediate({})", self.statics.refer("Immediate", immediate(format)))
            }
        };
        let has_flag = |flag: &usize| {
            slot.flag_bits[*flag].is_some() || *flag == HIGH && slot.traits.contains(&"HALF")
        };
        let value = format!(
            "Slot {{ bits: {}, codec: Codec::{codec}, base: {}, scale: {}, counts: {:?}, width: Width::{}, \
             number: Number::{}, accepts: {}, legal: {}, flags: {}, flag_bits: {:?}, traits: {} }}",
            slot.field,
            slot.base,
            slot.scale,
            slot.ty.counts,
            slot.width.as_deref().unwrap_or("Fixed"),
            slot.ty.number,
            union("Classes", &slot.set.accepts),
            union("Classes", &slot.set.legal),
            (0..=HIGH).filter(has_flag).fold(0, |flags, flag| flags | 1 << flag),
            slot.flag_bits.map(|bit| bit.unwrap_or(u8::MAX.into())),
            union("SlotTraits", &slot.traits),
        );
        self.statics.refer("Slot", value)
    }

    fn modifiers(&mut self, modifiers: &[Modifier]) -> String {
        let all = |part: &dyn Fn(&Modifier) -> u128| {
            modifiers.iter().fold(0, |all, modifier| all | part(modifier))
        };
        let summary = format!(
            "allowed: {}, required: {}, defaults: {}, are_silent_by_default: {}, mask: {}, usual: {}",
            all(&|m| 1 << m.number),
            all(&|m| u128::from(m.required) << m.number),
            self.places.defaults(modifiers),
            // One without bits shows something else: the operands' halves, or the form.
            modifiers.iter().all(|m| !m.always && !m.required && m.field.width != 0),
            all(&|m| m.field.mask()),
            all(&|m| m.field.place(m.default)),
        );
        let fields = list(modifiers.iter().map(|modifier| {
            let Modifier { number, field, format, default, fixed, always, policy, .. } = modifier;
            let value = format!(
                "ModifierField {{ modifier: {number}, bits: {field}, format: {}, default: {default}, \
                 fixed: {fixed}, always: {always}, policy: {policy} }}",
                immediate(format)
            );
            self.statics.refer("ModifierField", value)
        }));
        self.statics.refer("Modifiers", format!("Modifiers {{ fields: &{fields}, {summary} }}"))
    }
}

fn immediate(Immediate { style, sign, legal }: &Immediate) -> String {
    let style = if PLAIN_STYLES.contains(&style.as_str()) {
        style.clone()
    } else {
        format!("Symbolic(Syntax::{style})")
    };
    format!("Immediate {{ style: Style::{style}, sign: Sign::{sign}, legal: {legal} }}")
}

fn capitalised(word: &str) -> String {
    word[..1].to_uppercase() + &word[1..]
}
