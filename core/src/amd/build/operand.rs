//! Making an operand of what a caller gives for it.

use gpuisa_tables::amd::{Classes, Codec, Reading, Rules, Sign, Slot, SlotTraits};
use gpuisa_tables::feature;

use super::Attempt;
use crate::amd::constant::{self, Placed};
use crate::amd::scan::WORD;
use crate::amd::symbolic::wait;
use crate::amd::width::{Widths, lane_mask};
use crate::amd::{fault, form, modifiers};
use crate::types::argument::{Given, Placement};
use crate::types::error::Detail;
use crate::types::instruction::Extra;
use crate::types::operand::{NAMED_HALF, tag};
use crate::{Argument, Error, ErrorKind, Operand, OperandFlags, Register, RegisterFile, Value};

const fn bad(message: &'static str) -> Error {
    Error::new(ErrorKind::BadOperand, message)
}

impl Attempt<'_> {
    /// The operand that `argument` makes in `slot`. A literal, a list or ignored bits go into the instruction.
    #[inline(always)]
    pub fn operand(
        &mut self,
        widths: &Widths,
        slot: &Slot,
        argument: &Argument,
    ) -> Result<Operand, Error> {
        match (argument.given(), slot.codec) {
            (Given::Value(_) | Given::Addresses(_), _) => {
                self.ready_operand(widths, slot, argument)
            }
            (_, Codec::Immediate(_) | Codec::Branch | Codec::Wait) => {
                self.immediate(slot, argument)
            }
            _ => self.constant(widths, slot, argument),
        }
    }

    /// For an argument that is no number.
    fn ready_operand(
        &mut self,
        widths: &Widths,
        slot: &Slot,
        argument: &Argument,
    ) -> Result<Operand, Error> {
        let value = match argument.given() {
            Given::Value(Value::Register(register)) => {
                let is_half = slot.is(SlotTraits::HALF) && register.file == RegisterFile::V;
                if self.is_from_text() && argument.flags().contains(NAMED_HALF) && !is_half {
                    return Err(bad("on this target, this operand cannot be half of a VGPR"));
                }
                Value::Register(as_held(register, widths, slot))
            }
            Given::Value(Value::Wait(counts)) => {
                Value::Wait(wait::as_held(self.isa, self.instruction.target(), counts)?)
            }
            Given::Value(value) if !matches!(value, Value::Literal) => value,
            Given::Addresses(list) if let Some(only) = list.as_only_entry() => {
                Value::Register(only)
            }
            Given::Addresses(list) => {
                self.instruction.extra = Extra::Addresses(list);
                Value::Addresses
            }
            _ => return Err(bad("give the literal's value")),
        };
        Ok(Operand::new(value).with_flags(argument.flags() - NAMED_HALF))
    }

    /// For a number in a field of its own.
    fn immediate(&mut self, slot: &Slot, argument: &Argument) -> Result<Operand, Error> {
        let operand =
            |tag, payload| Ok(Operand::pack(tag, 0, payload).with_flags(argument.flags()));
        let sign = match slot.codec {
            Codec::Immediate(format) => format.sign,
            _ => Sign::Either(Reading::Whole),
        };
        let field = slot.field.bits;
        let (value, (least, most)) = match (argument.given(), matches!(slot.codec, Codec::Branch)) {
            _ if matches!(argument.placement(), Placement::OneWord | Placement::TwoWords) => {
                return Err(fault::expected(*slot));
            }
            (_, true) if argument.placement() == Placement::Literal => {
                return Err(fault::expected(*slot));
            }
            (Given::TextAddress(target), true) if self.is_from_text() => {
                let end =
                    self.text_address.unwrap_or(&0).wrapping_add(self.instruction.length.into());
                let distance = i32::try_from(target.wrapping_sub(end as i64)).unwrap_or(i32::MAX);
                return operand(tag::BRANCH, distance as u32);
            }
            (Given::TextInteger(value), _) => (value, modifiers::range(sign, field)),
            (Given::Integer(value), false) => (value, modifiers::typed_range(sign, field)),
            (Given::Bits(bits), false) => (bits as i64, modifiers::range(Sign::Unsigned, field)),
            _ => return Err(fault::expected(*slot)),
        };
        if !(least.into()..=most.into()).contains(&value) {
            return Err(bad("expected a number from {} to {}").with(least).with(most));
        }
        let (bits, symbols) = (value as u32 & field.maximum(), self.isa.symbols);
        match slot.codec {
            Codec::Branch => operand(tag::BRANCH, (i32::from(bits as i16) * WORD as i32) as u32),
            Codec::Wait => {
                let counters = symbols.wait_bits(0).unwrap_or(0);
                self.instruction.add_ignored_bits((bits & !counters).into());
                operand(tag::WAIT, symbols.wait_counts(bits))
            }
            _ => operand(tag::IMMEDIATE, bits),
        }
    }

    /// For a number that is an inline constant or the literal.
    fn constant(
        &mut self,
        widths: &Widths,
        &slot: &Slot,
        argument: &Argument,
    ) -> Result<Operand, Error> {
        const SIGNS: OperandFlags = OperandFlags::NEG.union(OperandFlags::ABS);
        if !slot.accepts.intersects(Classes::INLINE | Classes::LITERAL | Classes::LITERAL64) {
            return Err(fault::expected(slot));
        }
        let folds = slot.is(SlotTraits::FLOAT)
            && slot.field.flags & SIGNS.bits() as u8 == 0
            && form::shape(self.isa, self.instruction.form.id).has(Rules::FOLDS_SIGNS);
        let folded = if folds { argument.flags() & SIGNS } else { OperandFlags::empty() };
        let mut flags = argument.flags() - folded;
        if widths.shape.has(Rules::DROPS_SEXT) && !slot.is(SlotTraits::FLOAT) {
            flags -= OperandFlags::SEXT;
        }
        let number = if self.is_from_text() { widths.number_in_text(slot) } else { slot.ty.number };
        let mut codes = constant::codes(widths.shape, slot, argument.placement());
        if self.is_current && widths.shape.has(Rules::NO_INLINE) {
            codes -= Classes::INLINE;
        }
        let placed = constant::place(self.isa, number, codes, argument, folded, self.is_version_1);
        let (bits, words) = match placed {
            Err(reason) => return Err(reason.error(ErrorKind::BadOperand)),
            Ok(Placed::Inline(operand)) => return Ok(operand.with_flags(flags)),
            Ok(Placed::Long(bits)) => (bits, 2),
            Ok(Placed::Literal(bits)) => (bits.into(), 1),
            Ok(Placed::Rounded(bits)) => {
                self.lost_low_word = true;
                (bits.into(), 1)
            }
        };
        let (bare, other) = (widths.shape.kind().length, self.instruction.literal_bits());
        let length = bare + words * WORD as u8;
        if self.instruction.length != bare && (other, self.instruction.length) != (bits, length) {
            return Err(bad("an instruction has only one literal, and this one's is {}")
                .with(Detail::Hex(other)));
        }
        self.instruction.length = length;
        if let Extra::Amd { literal, .. } = &mut self.instruction.extra {
            *literal = constant::words(bits);
        }
        Ok(Operand::new(Value::Literal).with_flags(flags))
    }
}

/// With the width of a lane mask, or the one that an instruction keeps for an image's address.
fn as_held(register: Register, widths: &Widths, &slot: &Slot) -> Register {
    let Register { first, count, .. } = register;
    let is_odd = first & 1 == 1 && count > 1 && widths.conditions & feature::EVEN_VGPRS != 0;
    let exists = u32::from(first) + u32::from(count) <= 256 && !is_odd;
    match count {
        0 => register.span(lane_mask(widths.conditions)),
        _ if exists && widths.stands_for_address(slot, count) => register.span(widths.count(slot)),
        _ => register,
    }
}
