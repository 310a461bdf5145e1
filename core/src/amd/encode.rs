//! From an instruction to bytes.

use gpuisa_tables::amd::{
    AGPR_TAG, AddressBytes, Codec, FIRST_AGPR, FIRST_VGPR, Isa, NO_BIT, Rules, Shape, Slot, Width,
    Words,
};

use super::misfit::{Misfit, explain};
use super::modifiers::{self, Values};
use super::registers::{HIGH_HALF, VGPR_TAG, code_of, has_room, operand_of};
use super::scan::{self, WORD};
use super::symbolic::wait;
use super::width::Widths;
use super::{AddressList, form, ignored, lanes};
use crate::form::FormId;
use crate::instruction::Extra;
use crate::operand::tag;
use crate::{Error, ErrorKind, Instruction, Operand, OperandFlags, Value};

#[inline]
pub(crate) fn encode(isa: &Isa, instruction: &Instruction, code: &mut [u8]) -> Result<(), Error> {
    let Some(words) = lanes::encode(isa, instruction) else {
        return encode_any(isa, instruction, code);
    };
    // Stores that overlap fill one, two or three words without a branch on the length.
    let [first, second, last] = words.map(u32::to_le_bytes);
    let (places, _) = code.as_chunks_mut::<WORD>();
    let middle = places.len() / 2;
    places.last_mut().into_iter().for_each(|place| *place = last);
    places.get_mut(middle).into_iter().for_each(|place| *place = second);
    places.first_mut().into_iter().for_each(|place| *place = first);
    Ok(())
}

#[inline(never)]
pub(super) fn encode_any(
    isa: &Isa,
    instruction: &Instruction,
    code: &mut [u8],
) -> Result<(), Error> {
    let (shape, mut words) = (form::shape(isa, instruction.form.id), Words::default());
    add_operation(isa, instruction, instruction.form.id, 0, &mut words)?;
    if let Some(second) = instruction.paired_id() {
        add_operation(isa, instruction, second, shape.operand_count(), &mut words)?;
    }
    let has_literal = instruction
        .operands
        .iter()
        .fold(false, |any, operand| any | (operand.tag() == tag::LITERAL));
    if has_literal != (literal_size(instruction, shape) != 0) {
        let message = "adding or removing the literal would change the length";
        return Err(Error::new(ErrorKind::BadOperand, message));
    }
    let behind = words.0.get_mut(usize::from(shape.kind().length) / WORD..);
    if let Some([low, high, ..]) = behind {
        (*low, *high) =
            (instruction.literal_bits() as u32, (instruction.literal_bits() >> 32) as u32);
    }
    if instruction.ignored != [0; 2] {
        add_ignored_bits(isa, instruction, &mut words)?;
        let presence = form::presence(isa, instruction.target().conditions());
        if scan::identify(isa, presence, &words).is_none_or(|(id, _)| id != instruction.form.id) {
            let message = "these ignored bits would make it another form";
            return Err(Error::new(ErrorKind::BadModifier, message));
        }
    }
    let (places, _) = code.as_chunks_mut();
    places.iter_mut().zip(&words.0).for_each(|(place, word)| *place = word.to_le_bytes());
    Ok(())
}

/// Records whether all operands fit, after one has changed.
pub(crate) fn note_misfit(isa: &Isa, instruction: &mut Instruction) {
    let is_refused = encode_any(isa, &instruction.canonical(), &mut []).is_err();
    if let Extra::Amd { has_misfit, .. } = &mut instruction.extra {
        *has_misfit = is_refused;
    }
}

/// How many bytes the literal of an instruction of this shape has.
#[inline]
pub(super) fn literal_size(instruction: &Instruction, shape: Shape) -> usize {
    instruction.length.wrapping_sub(shape.kind().length).into()
}

/// Adds the bits of one operation, whose operands start at `first`.
#[inline(never)]
fn add_operation(
    isa: &Isa,
    instruction: &Instruction,
    id: FormId,
    first: usize,
    words: &mut Words,
) -> Result<(), Error> {
    let widths = widths(instruction, form::shape(isa, id));
    let shape = widths.shape;
    words.0.iter_mut().zip(shape.frame_words()).for_each(|(word, frame)| *word |= frame.usual);
    if let Some(format) = scan::format(isa, shape.kind().format) {
        let op = form::place_of(isa, id.row).wrapping_sub(format.first_row);
        let [first_word, ..] = &mut words.0;
        *first_word |= format.place(op);
    }
    if widths.values != Values::defaults(shape) {
        for field in shape.modifiers() {
            words.set(
                field.bits,
                modifiers::bits(field.format, widths.values.get(modifiers::name(field))),
            );
        }
    }
    let operands = instruction.operands.iter().enumerate().skip(first);
    for (slot, (index, &operand)) in shape.operands().zip(operands) {
        add_operand(isa, &widths, instruction, slot, index, operand, words).map_err(|misfit| {
            explain(misfit, &widths, instruction, slot, operand).at_operand(index)
        })?;
    }
    Ok(())
}

#[inline]
pub(super) fn widths(instruction: &Instruction, shape: Shape) -> Widths {
    Widths { shape, conditions: instruction.target().conditions(), values: Values::of(instruction) }
}

/// Adds the bits that hold `operand`, which is the one at `index`.
#[inline(always)]
pub(super) fn add_operand(
    isa: &Isa,
    widths: &Widths,
    instruction: &Instruction,
    slot: Slot,
    index: usize,
    operand: Operand,
    words: &mut Words,
) -> Result<(), Misfit> {
    let is_plain = matches!(slot.codec, Codec::Code)
        & (slot.width == Width::Fixed)
        & (slot.agpr_bit == NO_BIT);
    if is_plain && operand.flags().is_empty() && operand.tag() != tag::LITERAL {
        let code = checked_code(isa, slot, operand, code_of(isa, operand), widths.count(slot))?;
        words.set(slot.bits, field_of(slot, code)?);
        return Ok(());
    }
    add_other_operand(isa, widths, instruction, slot, index, operand, words)
}

#[inline(never)]
fn add_other_operand(
    isa: &Isa,
    widths: &Widths,
    instruction: &Instruction,
    slot: Slot,
    index: usize,
    operand: Operand,
    words: &mut Words,
) -> Result<(), Misfit> {
    let flags = operand.flags().bits();
    if flags & !u16::from(slot.flags) != 0 {
        return Err(Misfit::Flags);
    } else if flags != 0 {
        slot.flag_bits
            .iter()
            .enumerate()
            .for_each(|(flag, &bit)| words.raise(bit, flags >> flag & 1 == 1));
    }
    let field = match (slot.codec, operand.value()) {
        (Codec::Immediate(format), Value::Immediate(bits)) => {
            let fits = bits <= slot.bits.maximum() && modifiers::has_meaning(isa, format, bits);
            fits.then_some(bits).ok_or(Misfit::Range)?
        }
        (Codec::Branch, Value::Branch(offset)) => {
            let words =
                i16::try_from(offset / WORD as i32).ok().filter(|_| offset % WORD as i32 == 0);
            words.ok_or(Misfit::Range)? as u32
        }
        (Codec::Wait, Value::Wait(counts)) => {
            wait::encode(isa.symbols, counts).ok_or(Misfit::Range)?
        }
        (Codec::Addresses(others), Value::Addresses) => {
            let Extra::Addresses(list) = &instruction.extra else { return Err(Misfit::ListShape) };
            add_later_addresses(widths, others, list, words).ok_or(Misfit::ListShape)?;
            list.entry(0).first.into()
        }
        (Codec::Addresses(others), Value::Register(only)) if instruction.addresses().is_none() => {
            AddressList::default().push(only).map_err(|_| Misfit::Kind)?;
            let is_whole =
                widths.list_length(others) == 1 && widths.entry_width(others, 0) == only.count;
            (is_whole && widths.holds_list(others))
                .then_some(only.first.into())
                .ok_or(Misfit::ListShape)?
        }
        (Codec::Off | Codec::Enabled(_), Value::Off) => return Ok(()),
        (Codec::Code, Value::Off) if widths.count(slot) == 0 => return Ok(()),
        (Codec::Code, _) if widths.count(slot) == 0 => return Err(Misfit::Width),
        (Codec::Code | Codec::HalfCode | Codec::Opposite | Codec::Enabled(_), _) => {
            field_of(slot, held_code(isa, widths, instruction, slot, index, operand, words)?)?
        }
        _ => return Err(Misfit::Kind),
    };
    words.set(slot.bits, field);
    Ok(())
}

/// The code that the field holds for `operand`. What it cannot hold goes to its other bits.
#[inline]
fn held_code(
    isa: &Isa,
    widths: &Widths,
    instruction: &Instruction,
    slot: Slot,
    index: usize,
    operand: Operand,
    words: &mut Words,
) -> Result<u32, Misfit> {
    let bare = operand.with_flags(OperandFlags::empty());
    // The code for a literal of two words is the one below the literal's.
    let is_long = bare.tag() == tag::LITERAL && literal_size(instruction, widths.shape) > WORD;
    let code = code_of(isa, bare).wrapping_sub(is_long.into());
    let code = checked_code(isa, slot, bare, code, widths.count(slot))?;
    match slot.codec {
        Codec::HalfCode => half_code(code, operand),
        Codec::Opposite => {
            let other = instruction.operands.first().map_or(0, |first| first.payload());
            ((code ^ other) & 1 == 1).then_some(code & !1).ok_or(Misfit::SameParity)
        }
        Codec::Enabled(bit) => {
            let twin =
                instruction.operands.get(index.wrapping_sub(1)).filter(|_| index.is_multiple_of(2));
            let differs = twin.is_some_and(|&twin| twin != operand && twin != Operand::OFF);
            words.raise(bit, true);
            if differs && widths.shape.has(Rules::PAIRED_SOURCES) {
                Err(Misfit::Unpaired)
            } else {
                Ok(code)
            }
        }
        _ if slot.agpr_bit != NO_BIT && code >= FIRST_VGPR => {
            let other_file = if code < FIRST_AGPR { AGPR_TAG } else { VGPR_TAG };
            let mut earlier = widths.shape.operands().zip(&instruction.operands).take(index);
            if earlier
                .any(|(other, given)| other.agpr_bit == slot.agpr_bit && given.tag() == other_file)
            {
                return Err(Misfit::MixedFiles);
            }
            words.raise(slot.agpr_bit, code >= FIRST_AGPR);
            Ok(FIRST_VGPR + code % FIRST_VGPR)
        }
        _ => Ok(code),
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

/// `code`, if decoding it gives back the operand, which has no flags.
#[inline]
fn checked_code(
    isa: &Isa,
    slot: Slot,
    operand: Operand,
    code: u32,
    count: u8,
) -> Result<u32, Misfit> {
    let meant = isa.codes.meaning(code);
    if (operand_of(meant, count) == operand)
        & slot.accepts.intersects(meant.class)
        & has_room(meant, count)
    {
        return Ok(code);
    }
    let exists = operand_of(meant, operand.count()) == operand && has_room(meant, operand.count());
    Err(match operand.register() {
        Some(_) if !exists => Misfit::NoSuchRegister,
        Some(_) if slot.accepts.intersects(meant.class) => Misfit::Width,
        _ => Misfit::Kind,
    })
}

#[inline]
fn field_of(slot: Slot, code: u32) -> Result<u32, Misfit> {
    let steps = slot.steps(code);
    let field = steps.wrapping_shr(slot.scale.into());
    match field <= slot.bits.maximum() {
        true if field.wrapping_shl(slot.scale.into()) == steps => Ok(field),
        true => Err(Misfit::Alignment),
        false => Err(Misfit::Kind),
    }
}

fn half_code(code: u32, operand: Operand) -> Result<u32, Misfit> {
    let high = operand.flags().contains(OperandFlags::HIGH);
    match operand.tag() == VGPR_TAG {
        true if operand.payload() < HIGH_HALF => Ok(code + HIGH_HALF * u32::from(high)),
        true => Err(Misfit::HalfOutOfReach),
        false if high => Err(Misfit::Flags),
        false => Ok(code),
    }
}

/// Adds the ignored bits, which must be ones that the form and its operands ignore.
#[cold]
#[inline(never)]
fn add_ignored_bits(isa: &Isa, instruction: &Instruction, words: &mut Words) -> Result<(), Error> {
    let (id, mut stray, mut possible) =
        (instruction.form.id, ignored::of(instruction), Words::default());
    for &id in &[id, instruction.paired_id().unwrap_or(id)] {
        ignored::add_possible(
            isa,
            &widths(instruction, form::shape(isa, id)),
            words,
            &mut possible,
        );
    }
    for ((word, given), possible) in words.0.iter_mut().zip(&mut stray.0).zip(&possible.0) {
        *word ^= *given;
        *given &= !possible;
    }
    match stray.lowest_bit() {
        NO_BIT => Ok(()),
        bit => {
            Err(Error::new(ErrorKind::BadModifier, "bit {} is not an ignored bit here").with(bit))
        }
    }
}
