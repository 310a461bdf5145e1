//! From an instruction to bytes.

use gpuisa_tables::amd::{Classes, Codec, Isa, Rules, Shape, Slot, Width, ones};

use super::decode::spare_bits;
use super::modifiers::{self, Values};
use super::registers::{HIGH_HALF, VGPR_TAG, code_of, meaning, operand_of};
use super::scan::WORD;
use super::symbolic::wait;
use super::width::Widths;
use super::{form, lanes};
use crate::form::FormId;
use crate::operand::tag;
use crate::{Error, ErrorKind, Instruction, Operand, OperandFlags, Value};

/// Why an operand does not fit its field. It is small, to keep the good path fast.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Misfit {
    Kind,
    NoSuchRegister,
    Width,
    Alignment,
    Range,
    Flags,
    HalfOutOfReach,
    SameParity,
    Unpaired,
    ListShape,
}

#[inline]
pub(crate) fn encode(isa: &Isa, instruction: &Instruction, code: &mut [u8]) -> Result<(), Error> {
    let word = lanes::write(isa, instruction).map_or_else(|| word(isa, instruction), Ok)?;
    // Stores that may overlap fill one, two or three words without a branch on the length.
    let (words, _) = code.as_chunks_mut::<WORD>();
    let last = words.len().saturating_sub(1);
    for index in [2, 1, 0] {
        if let Some(to) = words.get_mut(last.min(index)) {
            *to = ((word >> (32 * index)) as u32).to_le_bytes();
        }
    }
    Ok(())
}

#[inline(never)]
pub(super) fn word(isa: &Isa, instruction: &Instruction) -> Result<u128, Error> {
    let shape = form::shape(isa, instruction.form.id);
    let mut word = operation(isa, instruction, instruction.form.id, 0)?;
    if let Some(second) = instruction.paired_id() {
        word |= second_operation(isa, instruction, second, shape.operands.len())?;
    }
    let has_literal = instruction
        .operands
        .iter()
        .fold(false, |any, operand| any | (operand.tag() == tag::LITERAL));
    if has_literal != (instruction.length > shape.length) {
        return Err(Error::new(
            ErrorKind::BadOperand,
            "adding or removing the literal would change the length",
        ));
    }
    word |= u128::from(instruction.literal_word()).wrapping_shl(u32::from(shape.length) * 8);
    if instruction.ignored_bits() != 0 {
        check_ignored_bits(isa, instruction, word)?;
    }
    Ok(word ^ instruction.ignored_bits())
}

#[inline(never)]
fn second_operation(
    isa: &Isa,
    instruction: &Instruction,
    id: FormId,
    first: usize,
) -> Result<u128, Error> {
    operation(isa, instruction, id, first)
}

/// The bits of one operation, whose operands start at `first`.
#[inline(always)]
fn operation(
    isa: &Isa,
    instruction: &Instruction,
    id: FormId,
    first: usize,
) -> Result<u128, Error> {
    let widths = widths(instruction, form::shape(isa, id));
    let shape = widths.shape;
    let op = id.row.wrapping_sub(shape.format.first_row);
    let mut word =
        shape.frame.usual | shape.format.op.place(op.into()) | modifier_bits(shape, widths.values);
    let operands = instruction.operands.iter().enumerate().skip(first);
    for (slot, (index, &operand)) in shape.operands.iter().zip(operands) {
        word |=
            operand_bits(isa, &widths, instruction, slot, index, operand).map_err(|misfit| {
                explain(misfit, &widths, instruction, slot, operand).at_operand(index)
            })?;
    }
    Ok(word)
}

#[inline]
pub(super) fn widths(instruction: &Instruction, shape: &'static Shape) -> Widths {
    Widths {
        shape,
        conditions: instruction.target().conditions(),
        values: Values::of(instruction, shape),
    }
}

#[inline]
fn modifier_bits(shape: &Shape, values: Values) -> u128 {
    if values.bits == shape.modifiers.defaults {
        return shape.modifiers.usual;
    }
    shape
        .modifiers
        .fields
        .iter()
        .fold(0, |word, field| word | field.bits.place(values.get(modifiers::name(field)) as u32))
}

/// The bits that hold `operand`, which is the one at `index`.
#[inline(always)]
pub(super) fn operand_bits(
    isa: &Isa,
    widths: &Widths,
    instruction: &Instruction,
    slot: &Slot,
    index: usize,
    operand: Operand,
) -> Result<u128, Misfit> {
    if matches!(slot.codec, Codec::Code) && slot.width == Width::Fixed && operand.flags().is_empty()
    {
        let field = field_of(slot, checked_code(isa, slot, operand, widths.count(slot))?)?;
        return Ok(u128::from(field).wrapping_shl(slot.bits.start.into()));
    }
    other_bits(isa, widths, instruction, slot, index, operand)
}

fn other_bits(
    isa: &Isa,
    widths: &Widths,
    instruction: &Instruction,
    slot: &Slot,
    index: usize,
    operand: Operand,
) -> Result<u128, Misfit> {
    let flags = operand.flags();
    if flags.bits() & !u16::from(slot.flags) != 0 {
        return Err(Misfit::Flags);
    }
    let mut word = if flags.is_empty() { 0 } else { flag_bits(slot, flags).into() };
    let code =
        || checked_code(isa, slot, operand.with_flags(OperandFlags::empty()), widths.count(slot));
    let field = match (slot.codec, operand.value()) {
        (Codec::Immediate(format), Value::Immediate(bits)) => {
            let fits =
                bits <= ones(slot.bits.total_width()) && modifiers::has_meaning(isa, format, bits);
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
            let list = instruction.addresses().unwrap_or_default();
            if !list.registers().map(|entry| entry.count).eq(widths.list_counts())
                || list.registers().count() < 2
            {
                return Err(Misfit::ListShape);
            }
            let numbers = list
                .registers()
                .zip(0..)
                .fold(0, |all, (entry, at)| all | u64::from(entry.first).wrapping_shl(at * 8));
            word |= others.place((numbers >> 8) as u32);
            numbers as u32
        }
        (Codec::Off | Codec::Enabled(_), Value::Off) => 0,
        (Codec::Code, Value::Off) if widths.count(slot) == 0 => 0,
        (Codec::Code, _) if widths.count(slot) == 0 => return Err(Misfit::Width),
        (Codec::Code, _) => field_of(slot, code()?)?,
        (Codec::HalfCode, _) => field_of(slot, half_code(code()?, operand)?)?,
        (Codec::Opposite, _) => {
            let (code, other) =
                (code()?, instruction.operands.first().map_or(0, |first| first.payload()));
            field_of(
                slot,
                ((code ^ other) & 1 == 1).then_some(code & !1).ok_or(Misfit::SameParity)?,
            )?
        }
        (Codec::Enabled(bit), _) => {
            let twin =
                instruction.operands.get(index.wrapping_sub(1)).filter(|_| index.is_multiple_of(2));
            let differs = twin.is_some_and(|&twin| twin != operand && twin != Operand::OFF);
            if differs && widths.shape.rules.contains(Rules::PAIRED_SOURCES) {
                return Err(Misfit::Unpaired);
            }
            word |= 1u128.wrapping_shl(bit.into());
            field_of(slot, code()?)?
        }
        _ => return Err(Misfit::Kind),
    };
    Ok(word | slot.bits.place(field))
}

/// The flags that have bits of their own, which are all among the first 64.
#[inline]
fn flag_bits(slot: &Slot, flags: OperandFlags) -> u64 {
    slot.flag_bits.iter().enumerate().fold(0, |word, (flag, &bit)| {
        word | u64::from(flags.bits() >> flag & u16::from(bit != u8::MAX)).wrapping_shl(bit.into())
    })
}

/// The code of an operand without flags, if decoding it gives the operand back.
#[inline]
fn checked_code(isa: &Isa, slot: &Slot, operand: Operand, count: u8) -> Result<u32, Misfit> {
    let code = code_of(isa, operand);
    let meant = meaning(isa, code);
    if (operand_of(meant, count) == operand)
        & slot.accepts.intersects(meant.class)
        & (count <= meant.room)
    {
        return Ok(code);
    }
    let exists = operand_of(meant, operand.count()) == operand && operand.count() <= meant.room;
    Err(match operand.register() {
        Some(_) if !exists => Misfit::NoSuchRegister,
        Some(_) if slot.accepts.intersects(meant.class) => Misfit::Width,
        _ => Misfit::Kind,
    })
}

#[inline]
fn field_of(slot: &Slot, code: u32) -> Result<u32, Misfit> {
    let steps = code.wrapping_sub(slot.base.into());
    let field = steps.wrapping_shr(slot.scale.into());
    match field <= ones(slot.bits.width.into()) {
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

/// Ignored bits must stay ignored, and must not turn the word into another form.
#[cold]
fn check_ignored_bits(isa: &Isa, instruction: &Instruction, word: u128) -> Result<(), Error> {
    let widths = widths(instruction, form::shape(isa, instruction.form.id));
    let spare = widths
        .shape
        .operands
        .iter()
        .fold(0, |all, slot| all | spare_bits(isa, &widths, slot, word));
    let found = super::scan::identify(isa, widths.conditions, word ^ instruction.ignored_bits());
    match instruction.ignored_bits() & !(spare | widths.shape.frame.ignored) {
        0 if found.is_some_and(|found| found.id == instruction.form.id) => Ok(()),
        0 => {
            Err(Error::new(ErrorKind::BadModifier, "these ignored bits would make it another form"))
        }
        bits => Err(Error::new(ErrorKind::BadModifier, "bit {} is not an ignored bit here")
            .with(bits.trailing_zeros())),
    }
}

#[cold]
pub(super) fn explain(
    misfit: Misfit,
    widths: &Widths,
    instruction: &Instruction,
    slot: &Slot,
    operand: Operand,
) -> Error {
    let error = |message| Error::new(ErrorKind::BadOperand, message);
    match (misfit, operand.register()) {
        (Misfit::NoSuchRegister, Some(register)) => {
            error("{} has no {}").with(instruction.target()).with(register)
        }
        (Misfit::Width, _) => match (widths.count(slot), slot.width) {
            (0, _) => error("expected `off`, as neither idxen nor offen is set"),
            (count, Width::Fixed) if matches!(slot.counts, [narrow, wide] if narrow != wide) => {
                error("in this wave size, the width in registers must be {}").with(count)
            }
            (1, Width::Fixed) => error("expected a single register"),
            (count, Width::Fixed) => error("expected a range of {} registers").with(count),
            (count, Width::Unstated) => {
                error("this opcode takes no address of that width; the least is {}").with(count)
            }
            (count, _) => {
                error("with these modifiers, the width in registers must be {}").with(count)
            }
        },
        (Misfit::Alignment, _) => error("the first register must be a multiple of {}")
            .with(1u32.wrapping_shl(slot.scale.into())),
        (Misfit::Range, _) if matches!(slot.codec, Codec::Branch) => {
            error("a branch reaches only whole words, up to 128 KiB away")
        }
        (Misfit::Range, _) => error("the value is out of this operand's range"),
        (Misfit::Flags, _) => error("this operand cannot take that neg, abs, sext or high half"),
        (Misfit::HalfOutOfReach, _) => error("this encoding reaches only the halves of v0 to v127"),
        (Misfit::SameParity, _) => error("one destination must be even and the other odd"),
        (Misfit::Unpaired, _) => error("with compr, each register stands twice in a row"),
        (Misfit::ListShape, _) => {
            error("with these modifiers, the address has {} registers in {} entries")
                .with(widths.list_counts().fold(0, u8::wrapping_add))
                .with(widths.list_counts().count() as u32)
        }
        _ if operand.tag() == tag::LITERAL && slot.accepts.contains(Classes::INLINE) => {
            error("on {}, this operand takes an inline constant, but no literal")
                .with(instruction.target())
        }
        _ => expected(slot),
    }
}

/// Says what `slot` takes.
#[cold]
pub(super) fn expected(slot: &Slot) -> Error {
    let takes = |class| slot.legal.contains(class);
    let message = match slot.codec {
        Codec::Immediate(_) => "expected an integer",
        Codec::Branch => "expected a branch target",
        Codec::Wait => "expected wait counts",
        Codec::Off => "expected `off`",
        Codec::Addresses(_) => "expected a list of VGPRs",
        Codec::Enabled(_) => "expected a VGPR or `off`",
        _ if slot.bits.width == 0 && takes(Classes::LITERAL) => "expected a number",
        _ if slot.bits.width == 0 => "this encoding takes only vcc here",
        _ => match (takes(Classes::VGPR), takes(Classes::SGPR), takes(Classes::INLINE)) {
            (true, true, _) => "this register or constant cannot stand here",
            (true, false, true) => "expected a VGPR or an inline constant",
            (true, false, false) => "expected a VGPR",
            (false, true, true) => "expected a scalar register or a constant",
            (false, true, false) if takes(Classes::EXEC | Classes::M0) => {
                "expected a scalar register"
            }
            (false, true, false) => "expected an SGPR",
            (false, false, _) => "expected `null`",
        },
    };
    Error::new(ErrorKind::BadOperand, message)
}
