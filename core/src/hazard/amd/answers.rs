//! The answers to the spec's tests: what an opcode does not tell of an instruction.

use gpuisa_tables::amd::hazard::{Parts, SETTINGS, Side, TESTS, Test, registers};
use gpuisa_tables::amd::{Effects, Space};
use gpuisa_tables::members;

use super::cures::first_word;
use super::setting::{Setting, answer};
use super::uses::Uses;
use crate::amd::modifier::*;
use crate::amd::modifiers::DWORD;
use crate::amd::operation::{Operation, Tags};
use crate::amd::{Counter, encoding, msg, s, sendmsg};
use crate::{Encoding, Instruction, Operand, OperandFlags, Register, RegisterFile, Value};

const RETURN_ADDRESS: Register = s(30).span(2);
const VGPR_BLOCK: u16 = 8;
/// How many the number in a `hwreg` tells apart.
pub const HARDWARE_REGISTERS: u32 = 64;
/// The first matrix format of under 8 bits.
const FP6: i32 = 2;
/// Each is a hardware register's number, and a bit of it.
const VSKIP: (u32, u32) = (1, 28);
const EXPERT_SCHEDULING: (u32, u32) = (26, 1);

const RESULTS: Side = Side::new(Parts::RESULT, registers::ALL);
const ANY: Side = Side::new(Parts::ANY, registers::ALL);
const FIRST_VGPRS: Side = Side::new(Parts::SRC0, registers::V);
const DATA: Side = Side::new(Parts::DATA, registers::VGPR);
const SCALAR_RESULTS: Side = Side::new(Parts::WRITTEN, registers::SCALAR);
const SCALAR_SOURCES: Side = Side::new(Parts::READ, registers::SGPR);

/// The tests that fail unless there is an extension word, a derived source or a high half for a result.
pub const RARE: u32 = answer(Test::ZeroFlag, true)
    | answer(Test::LdsDirect, true)
    | answer(Test::Dpp, true)
    | answer(Test::ShiftsResult, true);

/// Those of the tests that `asks` has which hold.
#[inline(always)]
pub fn holding(asks: u32, operation: &Operation, uses: &Uses, setting: &Setting) -> u32 {
    let may_be_rare = operation.shape.kind().is_extended
        || uses.may_have_derived()
        || is_result_high(&operation.instruction.operands);
    let answer = |test| {
        by_registers(test, operation.shape.effects(), uses)
            .or_else(|| Some(by_whole(test, operation, uses, setting)))
    };
    ask(if may_be_rare { asks } else { asks & !RARE }, setting, answer).unwrap_or(0)
}

/// The same by any function that may have no answer.
#[inline(always)]
pub fn ask(asks: u32, setting: &Setting, holds: impl Fn(Test) -> Option<bool>) -> Option<u32> {
    let mut holding = asks & setting.holding();
    for bit in members(asks & !SETTINGS) {
        let test = *TESTS.get(usize::from(bit))?;
        holding |= answer(test, holds(test)?);
    }
    Some(holding)
}

/// The answer, if it takes no more than an instruction's registers and its form's `effects`.
#[inline(never)]
pub fn by_registers(test: Test, effects: Effects, uses: &Uses) -> Option<bool> {
    match test {
        Test::Gives => Some(uses.may_have(RESULTS)),
        Test::GivesScalar => Some(uses.may_have(SCALAR_RESULTS)),
        Test::OverwritesSource => Some(
            uses.on(RESULTS).any(|result| uses.on_only(ANY, RESULTS).any(|it| it.overlaps(result))),
        ),
        Test::Copies => Some(effects.contains(Effects::COPIES_LDS)),
        Test::ReadsScalar if uses.may_have(SCALAR_SOURCES) => Some(true),
        Test::WideData if uses.on(DATA).all(|span| span.end - span.start <= 2) => Some(false),
        _ => None,
    }
}

#[inline]
pub fn is_result_high(operands: &[Operand]) -> bool {
    operands.first().is_some_and(|result| result.flags().contains(OperandFlags::HIGH))
}

/// The answer where [`by_registers`] has none.
#[inline(never)]
fn by_whole(test: Test, operation: &Operation, uses: &Uses, setting: &Setting) -> bool {
    let instruction = operation.instruction;
    let names = |file| Tags::of(instruction).has(file);
    let is_encoded_as = |Encoding(number)| u16::from(operation.shape.kind().encoding) == number;
    let value = |modifier| operation.modifier(modifier).unwrap_or(0);
    match test {
        // These are answered before.
        Test::Mending
        | Test::Followed
        | Test::Wave64
        | Test::Replays
        | Test::Expert
        | Test::Parameters
        | Test::Gives
        | Test::GivesScalar
        | Test::OverwritesSource
        | Test::Copies => false,
        Test::InClause => setting.clause != 0,
        Test::Dpp => is_encoded_as(encoding::DPP16),
        Test::ReadsScalar => instruction.literal().is_some(),
        Test::ZeroFlag => names(RegisterFile::SRC_VCCZ) || names(RegisterFile::SRC_EXECZ),
        Test::LdsDirect => names(RegisterFile::SRC_LDS_DIRECT),
        Test::ShiftsResult => {
            is_result_high(&instruction.operands)
                || is_encoded_as(encoding::SDWA)
                    && operation.modifier(DST_SEL).is_some_and(|it| it != DWORD)
        }
        Test::PicksHigh => value(OP_SEL) & 0b1100 != 0,
        Test::PicksForHigh => value(OP_SEL_HI) & 1 != 0,
        Test::NarrowFormats => {
            value(CBSZ).min(value(BLGP)) >= FP6
                || value(MATRIX_A_FMT).min(value(MATRIX_B_FMT)) >= FP6
        }
        Test::LastVgpr => uses.on(FIRST_VGPRS).any(|span| {
            let behind = span.end - registers::V.start;
            behind.is_multiple_of(VGPR_BLOCK) && behind >= setting.vgprs
        }),
        Test::OnGds => value(GDS) != 0,
        Test::WideData => match operation.shape.behaviour().space {
            Space::Buffer => instruction.operands().last().is_none_or(|it| it.register().is_none()),
            Space::Image => value(R128) != 0,
            _ => true,
        },
        Test::OddOffset => value(OFFSET) & 0b110 != 0,
        Test::Listed => instruction.addresses().is_some(),
        Test::LongList => instruction.length() > 12,
        Test::Offset3f => instruction.has_offset_erratum(),
        Test::ThroughS30 => {
            instruction.operand(0).is_some_and(|it| it.value() == Value::Register(RETURN_ADDRESS))
        }
        Test::ForAll => instruction.wait_counts().is_some_and(|counts| {
            [Counter::Vm, Counter::Exp, Counter::Lgkm]
                .iter()
                .all(|&it| counts.count_of(it) == Some(0))
        }),
        Test::Deallocates => {
            let message = sendmsg(msg::DEALLOC_VGPRS, 0).number(instruction.target());
            message.is_ok_and(|number| number == i64::from(first_word(instruction) as u16))
        }
        Test::SetsVskip => bit_set(instruction, VSKIP).is_some(),
        Test::SetsScheduling => bit_set(instruction, EXPERT_SCHEDULING).is_some(),
        Test::Clears => bit_set(instruction, EXPERT_SCHEDULING).is_some_and(|bit| {
            let value = instruction.literal().or_else(|| match instruction.operand(1)?.value() {
                Value::Immediate(bits) => Some(bits.into()),
                _ => None,
            });
            value.is_some_and(|it| it.unbounded_shr(bit) & 1 == 0)
        }),
    }
}

/// Which bit of its value an `s_setreg` writes to this bit of this register.
fn bit_set(instruction: &Instruction, (register, bit): (u32, u32)) -> Option<u32> {
    let word = first_word(instruction);
    let (number, offset, last) = (word % HARDWARE_REGISTERS, (word >> 6) % 32, (word >> 11) % 32);
    bit.checked_sub(offset).filter(|&bit| number == register && bit <= last)
}
