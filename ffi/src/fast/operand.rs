//! Operands between C's structs and the bits that layouts take.

use core::hint::cold_path;

use gpuisa::{Operand, Value, sass};
use gpuisa_tables::tag;

use crate::*;

/// The kinds whose value is the payload of an operand: that for 0, and their least and greatest value.
const NUMBERS: [(u16, Value, i64, i64); 6] = [
    (GPUISA_OPERAND_OFF, Value::Off, 0, 0),
    (GPUISA_OPERAND_IMMEDIATE, Value::Immediate(0), 0, u32::MAX as i64),
    (GPUISA_OPERAND_BRANCH, Value::Branch(0), i32::MIN as i64, i32::MAX as i64),
    (GPUISA_OPERAND_INLINE_INTEGER, Value::InlineInteger(0), i8::MIN as i64, i8::MAX as i64),
    (GPUISA_OPERAND_FLOAT32, Value::Float32(0), 0, u32::MAX as i64),
    (GPUISA_OPERAND_KEYWORD, Value::Keyword(sass::Keyword::from_number(0)), 0, u16::MAX as i64),
];

#[derive(Clone, Copy)]
struct Number {
    kind: u16,
    tag: u8,
    least: i64,
    /// How many values it has, or 0 in a row that is for no number.
    count: u64,
}

/// The same by kind and by tag. A table spares them a jump that nothing predicts.
#[expect(clippy::indexing_slicing, reason = "it is worked out when compiling")]
static NUMBERS_BY: [[Number; 32]; 2] = {
    let (mut tables, mut rest) =
        ([[Number { kind: 0, tag: 0, least: 0, count: 0 }; 32]; 2], NUMBERS.as_slice());
    while let [(kind, zero, least, greatest), others @ ..] = rest {
        let (tag, count) = (Operand::new(*zero).bits() as u8, greatest.abs_diff(*least) + 1);
        let number = Number { kind: *kind, tag, least: *least, count };
        (tables[0][*kind as usize], tables[1][tag as usize], rest) = (number, number, others);
    }
    tables
};

/// No form takes an operand with this tag.
pub(super) const NOTHING: u64 = 0x7f;

/// The operand that `given` is in any form, or else `NOTHING`. All literals among such must be the same.
#[inline(always)]
pub fn get(given: &gpuisa_operand, literal: &mut Option<u32>) -> u64 {
    // SAFETY: a register starts with the two bytes of its file and its count, as an operand does.
    let start = u32::from(u16::from_le_bytes(unsafe { *(&raw const given.reg).cast() }));
    // No form takes a register whose file is unknown.
    let others =
        start & 0xff & !(u32::from(tag::REGISTER) - 1) | given.flags & !(2 * GPUISA_REUSE - 1);
    if given.kind != GPUISA_OPERAND_REGISTER || others != 0 {
        cold_path();
        return get_other(given, literal);
    }
    u64::from(start | u32::from(tag::REGISTER) | given.flags << tag::FLAGS)
        | u64::from(given.reg.first) << tag::PAYLOAD
}

#[inline(never)]
fn get_other(given: &gpuisa_operand, literal: &mut Option<u32>) -> u64 {
    match NUMBERS_BY[0].get(usize::from(given.kind)).filter(|_| given.flags == 0) {
        Some(number) if given.bits().wrapping_sub(number.least as u64) < number.count => {
            given.bits() << tag::PAYLOAD | u64::from(number.tag)
        }
        _ => given.settled(literal).map_or(NOTHING, Operand::bits),
    }
}

#[inline(always)]
pub unsafe fn put(operand: u64, literal: u32, out: *mut gpuisa_operand) {
    #[inline(never)]
    unsafe fn put_other(operand: Operand, literal: u32, out: *mut gpuisa_operand) {
        match NUMBERS_BY[1]
            .get(usize::from(operand.bits() as u8))
            .filter(|number| number.count != 0)
        {
            Some(&Number { kind, least, .. }) => {
                let value =
                    operand.bits().cast_signed() >> tag::PAYLOAD & (least | i64::from(u32::MAX));
                unsafe { out.write(gpuisa_operand::plain(kind, operand.flags(), value as u64)) }
            }
            None => unsafe { out.write(gpuisa_operand::of(operand, literal.into())) },
        }
    }
    let operand = Operand::from_bits(operand);
    match operand.register() {
        Some(register) => {
            let plain = gpuisa_operand::plain(GPUISA_OPERAND_REGISTER, operand.flags(), 0);
            unsafe { out.write(gpuisa_operand { reg: register.into(), ..plain }) }
        }
        None => {
            cold_path();
            unsafe { put_other(operand, literal, out) }
        }
    }
}
