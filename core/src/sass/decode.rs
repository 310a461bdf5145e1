//! From bytes to an instruction.

use gpuisa_tables::sass::{Bits, Common, Isa};

use super::form::{self, GroupValues};
use super::{Control, Guard, LENGTH, codec, p, scan};
use crate::error::Detail;
use crate::{Error, ErrorKind, Instruction, Target};

pub(crate) fn decode(isa: &'static Isa, target: Target, code: &[u8]) -> Result<Instruction, Error> {
    let word = scan::word(code)?;
    let (form, shape) = scan::identify(isa, target, word)?;
    let mut values = GroupValues::default();
    for (group, value) in shape.groups.iter().zip(&mut values) {
        let bits = group.bits.get(word);
        let illegal = || {
            let message = "illegal field: the modifier of {} at bit {} cannot be {}";
            let error = Error::new(ErrorKind::IllegalField, message).with_length(LENGTH);
            error
                .with(Detail::Opcode(target, form.opcode))
                .with(group.bits.place(1).trailing_zeros())
                .with(bits)
        };
        *value = form::choice(group, bits).ok_or_else(illegal)?.value;
    }
    let mut instruction =
        form::start(form, shape, values, guard(&isa.common, word), control(&isa.common, word));
    for (slot, operand) in shape.slots.iter().zip(&mut instruction.operands) {
        *operand = codec::read(slot, word);
    }
    instruction.ignored = form::halves(word & shape.ignored);
    Ok(instruction)
}

#[inline]
fn guard(common: &Common, word: u128) -> Guard {
    Guard { predicate: p(common.guard.get(word) as u16), negated: common.guard_not.get(word) != 0 }
}

#[inline]
pub(super) fn control(common: &Common, word: u128) -> Control {
    let barrier = |field: Bits| {
        Some(field.get(word) as u8).filter(|&barrier| u32::from(barrier) != field.maximum())
    };
    Control {
        stall: common.stall.get(word) as u8,
        yields: common.no_yield.get(word) == 0,
        write_barrier: barrier(common.write_barrier),
        read_barrier: barrier(common.read_barrier),
        wait_mask: common.wait_mask.get(word) as u8,
    }
}
