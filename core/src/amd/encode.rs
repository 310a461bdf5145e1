//! From an instruction to bytes.

use gpuisa_tables::amd::{
    AGPR_TAG, AddressBytes, Code, Codec, FIRST_AGPR, FIRST_VGPR, Isa, NO_BIT, Rules, Shape, Slot,
    Words,
};

use super::fault::{Fault, explain};
use super::registers::{HIGH_HALF, VGPR_TAG, code_of, has_room, operand_of};
use super::scan::{self, WORD};
use super::width::{Widths, widths};
use super::{AddressList, constant, form, ignored, modifiers};
use crate::types::form::FormId;
use crate::types::instruction::Extra;
use crate::types::operand::tag;
use crate::{Error, ErrorKind, Instruction, Operand, OperandFlags};

pub(crate) fn encode(isa: &Isa, instruction: &Instruction, code: &mut [u8]) -> Result<(), Error> {
    let shape = form::shape(isa, instruction.form.id);
    let encoder = &mut Encoder::new(isa, instruction, widths(instruction, shape));
    encoder.add_operation(instruction.form.id, 0)?;
    if let Some(second) = instruction.paired_id() {
        encoder.add_operation(second, shape.operand_count())?;
    }
    if instruction.literal().is_some() != (literal_size(instruction, shape) != 0) {
        let message = "adding or removing the literal would change the length";
        return Err(Error::new(ErrorKind::BadOperand, message));
    }
    let (words, behind) = (&mut encoder.words, usize::from(shape.kind().length) / WORD);
    [words[behind], words[behind + 1]] = constant::words(instruction.literal_bits());
    if instruction.ignored_bits() != 0 {
        encoder.add_ignored_bits()?;
    }
    for (index, place) in code.as_chunks_mut().0.iter_mut().enumerate() {
        *place = encoder.words[index].to_le_bytes();
    }
    Ok(())
}

/// How many bytes the literal of an instruction of this shape has.
pub(crate) fn literal_size(instruction: &Instruction, shape: Shape) -> usize {
    instruction.length.wrapping_sub(shape.kind().length).into()
}

/// Checks the last operand of an instruction that is being built.
#[inline(never)]
pub(super) fn check_last_operand(
    isa: &Isa,
    instruction: &Instruction,
    widths: &Widths,
    slot: Slot,
) -> Result<(), Error> {
    let index = instruction.operands().len().wrapping_sub(1);
    Encoder::new(isa, instruction, *widths).add_operand(&slot, index)
}

/// The words of an instruction, as far as they are written.
struct Encoder<'a> {
    isa: &'a Isa,
    instruction: &'a Instruction,
    /// Those of the operation at hand.
    widths: Widths,
    words: Words,
}

impl<'a> Encoder<'a> {
    fn new(isa: &'a Isa, instruction: &'a Instruction, widths: Widths) -> Self {
        Self { isa, instruction, widths, words: Words::default() }
    }

    /// Adds the bits of one operation, whose operands start at `first`.
    fn add_operation(&mut self, id: FormId, first: usize) -> Result<(), Error> {
        self.add_opcode_and_modifiers(id);
        let mut index = 0;
        while let Some(slot) = &self.widths.shape.operand(index) {
            self.add_operand(slot, first + index)?;
            index += 1;
        }
        Ok(())
    }

    fn add_opcode_and_modifiers(&mut self, id: FormId) {
        let (shape, values) = (form::shape(self.isa, id), self.widths.values);
        self.widths.shape = shape;
        shape.framed_words().for_each(|index| self.words[index] |= shape.frame(index).blank());
        if let Some(format) = scan::format(self.isa, shape.kind().format) {
            let op = form::place_of(self.isa, id.row).wrapping_sub(format.first_row);
            self.words[0] |= format.place(op);
        }
        for field in shape.modifiers() {
            let value = values.get(modifiers::name(field));
            if value != field.default.into() {
                self.words.set(field.bits, modifiers::bits(field.format, value));
            }
        }
    }

    /// Adds the ignored bits, which must be ones that the form and its operands ignore, and select no other.
    fn add_ignored_bits(&mut self) -> Result<(), Error> {
        let (isa, instruction, mut possible) = (self.isa, self.instruction, Words::default());
        ignored::add_possible(isa, &self.widths, &self.words, &mut possible);
        self.widths.shape = form::shape(isa, instruction.form.id);
        ignored::add_possible(isa, &self.widths, &self.words, &mut possible);
        let error = |message| Error::new(ErrorKind::BadModifier, message);
        for index in 0..possible.0.len() {
            let given = ignored::in_word(instruction, index);
            self.words[index] ^= given;
            if let stray @ 1.. = given & !possible[index] {
                let bit = index as u32 * u32::BITS + stray.trailing_zeros();
                return Err(error("bit {} is not an ignored bit here").with(bit));
            }
        }
        match scan::identify(isa, form::presence(isa, self.widths.conditions), &self.words) {
            Some((id, _)) if id == instruction.form.id => Ok(()),
            _ => Err(error("these ignored bits would make it another form")),
        }
    }

    /// The code for a literal of two words is the one below the literal's.
    fn code_of(&self, operand: Operand) -> u32 {
        let is_long = literal_size(self.instruction, self.widths.shape) > WORD;
        code_of(self.isa, operand).wrapping_sub((is_long & (operand.tag() == tag::LITERAL)).into())
    }

    fn add_operand(&mut self, slot: &Slot, index: usize) -> Result<(), Error> {
        self.try_operand(slot, index)
            .map_err(|fault| explain(fault, &self.widths, self.instruction, slot, index))
    }

    fn try_operand(&mut self, slot: &Slot, index: usize) -> Result<(), Fault> {
        let operand = self.instruction.operands.get(index).copied().unwrap_or(Operand::OFF);
        let (flags, payload) = (operand.flags().bits(), operand.payload());
        if flags & !u16::from(slot.field.flags) != 0 {
            return Err(Fault::Flags);
        }
        for (flag, &bit) in slot.field.flag_bits.iter().enumerate() {
            self.words.raise(bit, flags >> flag & 1 == 1);
        }
        let field = match (slot.codec, operand.tag()) {
            (Codec::Immediate(format), tag::IMMEDIATE) => {
                let fits = payload <= slot.field.bits.maximum();
                (fits && modifiers::has_meaning(self.isa, format, payload))
                    .then_some(payload)
                    .ok_or(Fault::Range)?
            }
            (Codec::Branch, tag::BRANCH) => {
                let words = i16::try_from(payload as i32 / WORD as i32).ok();
                words.filter(|_| payload.is_multiple_of(WORD as u32)).ok_or(Fault::Range)? as u32
            }
            (Codec::Wait, tag::WAIT) => self.isa.symbols.wait_bits(payload).ok_or(Fault::Range)?,
            (Codec::Addresses(others), tag::ADDRESSES) => {
                let Extra::Addresses(list) = &self.instruction.extra else {
                    return Err(Fault::ListShape);
                };
                add_later_addresses(&self.widths, others, list, &mut self.words)
                    .ok_or(Fault::ListShape)?;
                list.entry(0).first.into()
            }
            (Codec::Addresses(others), VGPR_TAG)
                if !matches!(self.instruction.extra, Extra::Addresses(_)) =>
            {
                let (widths, count) = (&self.widths, operand.count());
                (count != 0 && payload + u32::from(count) <= FIRST_VGPR)
                    .then_some(())
                    .ok_or(Fault::Kind)?;
                let is_whole =
                    widths.list_length(others) == 1 && widths.entry_width(others, 0) == count;
                (is_whole && widths.holds_list(others))
                    .then_some(payload)
                    .ok_or(Fault::ListShape)?
            }
            (Codec::Off | Codec::Enabled(_), tag::OFF) => return Ok(()),
            (Codec::Code | Codec::HalfCode | Codec::Opposite | Codec::Enabled(_), tag) => {
                match self.widths.count(*slot) {
                    0 if tag == tag::OFF => return Ok(()),
                    0 => return Err(Fault::Width),
                    count => field_of(slot, self.held_code(slot, index, operand, count)?)?,
                }
            }
            _ => return Err(Fault::Kind),
        };
        self.words.set(slot.field.bits, field);
        Ok(())
    }

    /// The code that the field holds for `operand`. What it cannot hold goes to its other bits.
    fn held_code(
        &mut self,
        slot: &Slot,
        index: usize,
        operand: Operand,
        count: u8,
    ) -> Result<u32, Fault> {
        let (isa, shape, operands) = (self.isa, self.widths.shape, &self.instruction.operands);
        let bare = operand.with_flags(OperandFlags::empty());
        let code = self.code_of(bare);
        check_code(isa.codes.meaning(code), slot, bare, count)?;
        let agpr_bit = slot.field.agpr_bit;
        match slot.codec {
            Codec::HalfCode => half_code(code, operand),
            Codec::Opposite => {
                let other = operands.first().map_or(0, |first| first.payload());
                ((code ^ other) & 1 == 1).then_some(code & !1).ok_or(Fault::SameParity)
            }
            Codec::Enabled(bit) => {
                let twin = operands.get(index.wrapping_sub(1)).filter(|_| index.is_multiple_of(2));
                let differs = twin.is_some_and(|&twin| twin != operand && twin != Operand::OFF);
                self.words.raise(bit, true);
                if differs && shape.has(Rules::PAIRED_SOURCES) {
                    Err(Fault::Unpaired)
                } else {
                    Ok(code)
                }
            }
            _ if agpr_bit != NO_BIT && code >= FIRST_VGPR => {
                let other_file = if code < FIRST_AGPR { AGPR_TAG } else { VGPR_TAG };
                let is_at_odds = |earlier: usize| {
                    operands.get(earlier).is_some_and(|given| given.tag() == other_file)
                        && shape
                            .operand(earlier)
                            .is_some_and(|other| other.field.agpr_bit == agpr_bit)
                };
                if (0..index).any(is_at_odds) {
                    return Err(Fault::MixedFiles);
                }
                self.words.raise(agpr_bit, code >= FIRST_AGPR);
                Ok(FIRST_VGPR + code % FIRST_VGPR)
            }
            _ => Ok(code),
        }
    }
}

/// Checks a list of two or more, and adds all but its first entry.
fn add_later_addresses(
    widths: &Widths,
    bytes: AddressBytes,
    list: &AddressList,
    words: &mut Words,
) -> Option<()> {
    (list.length() > 1 && list.length() == widths.list_length(bytes)).then_some(())?;
    for index in 0..list.length() {
        let entry = list.entry(index);
        (entry.count == widths.entry_width(bytes, index)).then_some(())?;
        if let Some(byte) = index.checked_sub(1) {
            words.set(bytes.field(byte), entry.first.into());
        }
    }
    widths.holds_list(bytes).then_some(())
}

/// Checks that decoding a code that is `meant` so gives back the operand, which has no flags.
fn check_code(meant: Code, slot: &Slot, operand: Operand, count: u8) -> Result<(), Fault> {
    let is_meant = |count| operand_of(meant, count) == operand && has_room(meant, count);
    match (slot.accepts.intersects(meant.class), operand.tag()) {
        (true, _) if is_meant(count) => Ok(()),
        (_, tag::REGISTER..) if !is_meant(operand.count()) => Err(Fault::NoSuchRegister),
        (true, tag::REGISTER..) => Err(Fault::Width),
        _ => Err(Fault::Kind),
    }
}

fn field_of(slot: &Slot, code: u32) -> Result<u32, Fault> {
    let steps = slot.steps(code);
    let field = steps.wrapping_shr(slot.scale.into());
    match field <= slot.field.bits.maximum() {
        true if field.wrapping_shl(slot.scale.into()) == steps => Ok(field),
        true => Err(Fault::Alignment),
        false => Err(Fault::Kind),
    }
}

fn half_code(code: u32, operand: Operand) -> Result<u32, Fault> {
    let high = operand.flags().contains(OperandFlags::HIGH);
    match operand.tag() == VGPR_TAG {
        true if operand.payload() < HIGH_HALF => Ok(code + HIGH_HALF * u32::from(high)),
        true => Err(Fault::HalfOutOfReach),
        false if high => Err(Fault::Flags),
        false => Ok(code),
    }
}
