//! From an instruction to bytes.

use gpuisa_tables::sass::{Bits, Common, Isa};

use super::{Control, Guard, NOT_SASS, codec, form, p};
use crate::{Error, ErrorKind, Instruction};

pub(crate) fn encode(
    isa: &'static Isa,
    instruction: &Instruction,
    code: &mut [u8],
) -> Result<(), Error> {
    let bytes = word(isa, instruction)?.to_le_bytes();
    code.iter_mut().zip(bytes).for_each(|(place, byte)| *place = byte);
    Ok(())
}

pub(super) fn word(isa: &'static Isa, instruction: &Instruction) -> Result<u128, Error> {
    let id = instruction.form.id;
    let (row, shape) = form::row(isa, id).zip(form::shape(isa, id)).ok_or(NOT_SASS)?;
    let (guard, control) = instruction.scheduling().ok_or(NOT_SASS)?;
    if instruction.ignored_bits() & !shape.ignored != 0 {
        return Err(Error::new(
            ErrorKind::BadModifier,
            "this form does not ignore all of these bits",
        ));
    }
    let mut word =
        isa.common.opcode.place(row.code.into()) | shape.fixed | instruction.ignored_bits();
    word |= guard_bits(&isa.common, guard)? | control_bits(&isa.common, control)?;
    for (group, value) in shape.groups.iter().zip(form::group_values(instruction)) {
        word |= group.bits.place(value.into());
    }
    for (index, (slot, &operand)) in shape.slots.iter().zip(instruction.operands()).enumerate() {
        word |= codec::write(slot, operand).map_err(|error| error.at_operand(index))?;
    }
    Ok(word)
}

pub(super) fn guard_bits(
    common: &Common,
    Guard { predicate, negated }: Guard,
) -> Result<u128, Error> {
    let bits = common.guard.fit(predicate.first.into()).filter(|_| predicate == p(predicate.first));
    let bits = bits.ok_or(codec::refuse("a guard must be one of P0 to P6, or PT"))?;
    Ok(bits | common.guard_not.place(negated.into()))
}

pub(super) fn control_bits(common: &Common, control: Control) -> Result<u128, Error> {
    let fit = |what: &'static &str, field: Bits, value: u8, most: u32| match u32::from(value) {
        value if value <= most => Ok(field.place(value)),
        _ => {
            Err(Error::new(ErrorKind::BadModifier, "{} must be from 0 to {}").with(what).with(most))
        }
    };
    // All ones stands for no barrier.
    let barrier = |field: Bits, barrier| match barrier {
        Some(barrier) => fit(&"a barrier", field, barrier, field.maximum().saturating_sub(1)),
        None => Ok(field.place(u32::MAX)),
    };
    Ok(fit(&"the stall", common.stall, control.stall, common.stall.maximum())?
        | fit(&"the wait mask", common.wait_mask, control.wait_mask, common.wait_mask.maximum())?
        | barrier(common.write_barrier, control.write_barrier)?
        | barrier(common.read_barrier, control.read_barrier)?
        | common.no_yield.place((!control.yields).into()))
}
