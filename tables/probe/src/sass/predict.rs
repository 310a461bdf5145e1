//! The text that a form says a word has, worked out from the spec alone and not by the library.

use gpuisa_spec_compiler::sass::{
    Control, Form, Format, Kind, Layout, Part, Slot, Space, ZeroBase,
};

use super::text::{Change, FLOAT, Operand, Text, nan};

/// The size of an instruction, from whose end a branch counts.
pub const LENGTH: i128 = 16;

/// The text of `word`, which is of `form`, at `address`.
pub fn predict(layout: &Layout, form: &Form, word: u128, address: u32) -> Text {
    let guard = form.guard.map(|file| {
        let mut guard = Operand::new(Kind::Register(file));
        guard.set(Part::Value, layout.guard.get(word) as i128);
        guard.set(Part::Not, layout.guard_not.get(word) as i128);
        guard
    });
    let alias = form.aliases.iter().find(|alias| alias.matches(word));
    let modifiers = form.modifiers.iter().filter_map(|table| table.get(word));
    let suffixes = alias.map(|alias| alias.suffix.as_str()).into_iter().chain(modifiers);
    let shown = (0..form.slots.len()).filter(|&index| !is_omitted(layout, form, index, word));
    Text {
        address,
        guard: guard.filter(|_| word & layout.guard_mask() != layout.guard.mask()),
        mnemonic: form.mnemonic.clone(),
        suffixes: suffixes.filter(|suffix| !suffix.is_empty()).collect::<Vec<_>>().join("."),
        operands: shown.map(|index| operand(layout, &form.slots[index], word, address)).collect(),
    }
}

/// How nvdisasm's `text` of `word` differs from what `form` says.
pub fn surprise(layout: &Layout, form: &Form, word: u128, text: &Text) -> Change {
    predict(layout, form, word, text.address).change_to(text)
}

/// Whether nvdisasm's answer for `word`, which is of `form`, is what the form says.
pub fn agrees(layout: &Layout, form: &Form, word: u128, answer: Option<&Text>) -> bool {
    match answer {
        Some(text) => {
            // The rules of reuse are learned at one stall, and need not hold at all.
            let plain = word & !layout.reuse.mask();
            allows(layout, form.control, plain)
                && surprise(layout, form, word, text) == Change::Nothing
        }
        None => !allows(layout, form.control, word),
    }
}

/// Whether the control bits of `word` keep these rules.
pub fn allows(layout: &Layout, control: Control, word: u128) -> bool {
    let (stall, reuse) = (layout.stall.get(word), layout.reuse.get(word));
    let (stalls, reuses) = match layout.no_yield.get(word) {
        0 => (control.stalls_with_yield, control.reuse_with_yield),
        _ => (control.stalls, control.reuse),
    };
    let sources = layout.reuse.get(u128::MAX) >> 1;
    let is_unused = |mask: u128| word & mask == mask;
    stalls >> stall & 1 != 0
        && (reuse == 0 || reuses >> reuse & 1 != 0)
        && (stall != 0 || reuse & sources == 0)
        && (control.wait || layout.wait_mask.get(word) == 0)
        && (control.write_barrier || is_unused(layout.write_barrier.mask()))
        && (control.read_barrier || is_unused(layout.read_barrier.mask()))
}

pub fn is_omitted(layout: &Layout, form: &Form, index: usize, word: u128) -> bool {
    let slot = &form.slots[index];
    let at_default = |index: usize| {
        let pattern = form.slots.get(index).and_then(|slot| layout.at_default(slot, slot.omit?));
        pattern.is_some_and(|pattern| pattern.matches(word))
    };
    match slot.omit {
        Some(omit) => {
            at_default(index)
                && (!omit.with_previous || at_default(index.wrapping_sub(1)))
                && (!omit.with_next || at_default(index + 1))
        }
        None => {
            let name = slot.names.as_ref().and_then(|names| names.get(word));
            slot.kind == Kind::Keyword && name == Some("")
        }
    }
}

fn operand(layout: &Layout, slot: &Slot, word: u128, address: u32) -> Operand {
    let mut operand =
        Operand { spaced: slot.spaced, joined: slot.joined, ..Operand::new(slot.kind) };
    operand.name = slot.names.as_ref().and_then(|names| names.get(word)).unwrap_or("").into();
    slot.parts.iter().for_each(|(&part, field)| operand.set(part, field.get(word)));
    if layout.no_yield.get(word) == 0 && slot.mask() & layout.reuse.mask() != 0 {
        operand.set(Part::Reuse, 0);
    }
    let value = operand.number(Part::Value).unwrap_or(0);
    match slot.kind {
        Kind::Branch => {
            operand.kind = Kind::Integer;
            operand.set(Part::Value, value + i128::from(address) + LENGTH);
        }
        Kind::Float(format) => {
            operand.kind = FLOAT;
            operand.set(Part::Value, i128::from(widen(format, value as u64).to_bits()));
        }
        Kind::Address(space) => {
            if space == Space::Hidden {
                operand.kind = Kind::Address(Space::Memory);
                operand.set(Part::Bank, None);
            }
            shorten_address(layout, slot, &mut operand, value);
        }
        _ => {}
    }
    operand
}

/// Leaves out the terms that nvdisasm leaves out.
fn shorten_address(layout: &Layout, slot: &Slot, operand: &mut Operand, mut offset: i128) {
    let registers = [Part::Base, Part::Uniform];
    let mut present = registers.into_iter().filter(|part| slot.parts.contains_key(part));
    let zero = |part: &Part| operand.number(*part) == slot.kind.file(*part).map(|f| layout.zero(f));
    if let Some(first) = present.next().filter(zero) {
        let is_sum = present.next().is_some();
        let has_more = offset != 0 || is_sum;
        let is_dropped = match slot.zero_base {
            ZeroBase::Kept => false,
            ZeroBase::Dropped => has_more && operand.name.is_empty(),
            ZeroBase::Absolute | ZeroBase::Number => {
                let field = slot.parts.get(&Part::Value).cloned().unwrap_or_default();
                if !is_sum {
                    offset &= (1 << (field.bits.width() + usize::from(field.shift))) - 1;
                }
                operand.name.clear();
                has_more || slot.zero_base == ZeroBase::Number
            }
        };
        if is_dropped {
            operand.set(first, None);
        }
    }
    let has_register = registers.iter().any(|&part| operand.number(part).is_some());
    operand.set(Part::Value, (offset != 0 || !has_register).then_some(offset));
}

/// The widths of a format's exponent and fraction.
fn widths(format: Format) -> (u32, u32) {
    match format {
        Format::F16 => (5, 10),
        Format::BF16 => (8, 7),
        Format::F32 => (8, 23),
        Format::F64 => (11, 52),
    }
}

/// The value of a float's bits.
fn widen(format: Format, bits: u64) -> f64 {
    let (exponent_bits, fraction_bits) = widths(format);
    let (top, fraction) = ((1 << exponent_bits) - 1, bits & ((1 << fraction_bits) - 1));
    let exponent = (bits >> fraction_bits) as i32 & top;
    let scale = 2f64.powi(exponent.max(1) - top / 2 - fraction_bits as i32);
    let magnitude = match exponent {
        _ if exponent == top && fraction == 0 => f64::INFINITY,
        _ if exponent == top => nan(fraction >> (fraction_bits - 1) != 0),
        _ if format == Format::F64 => f64::from_bits(bits).abs(),
        0 => fraction as f64 * scale,
        _ => (fraction | 1 << fraction_bits) as f64 * scale,
    };
    if bits >> (exponent_bits + fraction_bits) & 1 != 0 { -magnitude } else { magnitude }
}

/// The bits of a finite `value` in this format, if it holds it exactly.
pub fn narrow(format: Format, value: f64) -> Option<u64> {
    let (exponent_bits, fraction_bits) = widths(format);
    let (mut low, mut high) = (0, ((1 << exponent_bits) - 1) << fraction_bits);
    while low < high {
        let middle = low + (high - low) / 2;
        match widen(format, middle) < value.abs() {
            true => low = middle + 1,
            false => high = middle,
        }
    }
    let sign = u64::from(value.is_sign_negative()) << (exponent_bits + fraction_bits);
    (value.is_finite() && widen(format, low) == value.abs()).then_some(sign | low)
}
