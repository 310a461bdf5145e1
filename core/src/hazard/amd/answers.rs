//! The answers to the spec's tests: what an opcode does not tell of an instruction.

use gpuisa_tables::amd::hazard::{Parts, Side, TESTS, Term, Test, registers};
use gpuisa_tables::amd::{Effects, Space};

use super::cures::first_word;
use super::setting::{Setting, answer};
use super::uses::Uses;
use crate::amd::modifier::*;
use crate::amd::modifiers::DWORD;
use crate::amd::operation::Operation;
use crate::amd::{Counter, encoding, msg, s, sendmsg};
use crate::{Encoding, Instruction, OperandFlags, Register, RegisterFile, Value};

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

/// What is known so far of one instruction.
pub struct Answers<'a> {
    operation: &'a Operation<'a>,
    uses: &'a Uses,
    setting: &'a Setting,
    /// As in a [`Term`].
    known: u64,
}

impl<'a> Answers<'a> {
    /// With those that cost less to give every time than to ask for.
    #[inline(always)]
    pub fn new(operation: &'a Operation<'a>, uses: &'a Uses, setting: &'a Setting) -> Self {
        const RARE: u64 = answer(Test::ZeroFlag, false)
            | answer(Test::LdsDirect, false)
            | answer(Test::Dpp, false)
            | answer(Test::ShiftsResult, false);
        let is_plain = !uses.tags.has_derived()
            & !operation.shape.kind().is_extended
            & !is_result_high(operation.instruction);
        Self { operation, uses, setting, known: setting.answers | if is_plain { RARE } else { 0 } }
    }

    /// Whether they are those that `term` needs. It asks no further than it must.
    #[inline]
    pub fn meet(&mut self, term: &Term) -> bool {
        while term.answers & self.known.rotate_left(u32::BITS) == 0 {
            let open = term.answers & !self.known;
            match TESTS.get((open.trailing_zeros() % u32::BITS) as usize) {
                Some(&test) if open != 0 => {
                    let holds = holds(test, self.operation, self.uses, self.setting);
                    self.known |= answer(test, holds);
                }
                _ => return true,
            }
        }
        false
    }
}

#[inline]
fn is_result_high(instruction: &Instruction) -> bool {
    let [result, ..] = instruction.operands;
    result.flags().contains(OperandFlags::HIGH)
}

#[inline(never)]
fn holds(test: Test, operation: &Operation, uses: &Uses, setting: &Setting) -> bool {
    let (instruction, effects) = (operation.instruction, operation.shape.effects());
    let is_encoded_as = |Encoding(number)| u16::from(operation.shape.kind().encoding) == number;
    let value = |modifier| operation.modifier(modifier).unwrap_or(0);
    match test {
        Test::Mending
        | Test::Followed
        | Test::Wave64
        | Test::Replays
        | Test::Expert
        | Test::Parameters => setting.holds(test),
        Test::InClause => setting.clause != 0,
        Test::Dpp => is_encoded_as(encoding::DPP16),
        Test::Gives => uses.may_have(RESULTS),
        Test::GivesScalar => uses.may_have(SCALAR_RESULTS),
        Test::ReadsScalar => uses.may_have(SCALAR_SOURCES) || instruction.literal().is_some(),
        Test::OverwritesSource => {
            let mut only_sources = uses.on_only(ANY, RESULTS);
            uses.may_have(RESULTS)
                && only_sources.any(|source| uses.on(RESULTS).any(|it| it.overlaps(source)))
        }
        Test::ZeroFlag => {
            uses.tags.has(RegisterFile::SRC_VCCZ) || uses.tags.has(RegisterFile::SRC_EXECZ)
        }
        Test::LdsDirect => uses.tags.has(RegisterFile::SRC_LDS_DIRECT),
        Test::ShiftsResult => {
            is_result_high(instruction)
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
        Test::Copies => effects.contains(Effects::COPIES_LDS),
        Test::OnGds => value(GDS) != 0,
        Test::WideData => {
            let is_spared = || match operation.shape.behaviour().space {
                Space::Buffer => {
                    instruction.operands().last().is_some_and(|it| it.register().is_some())
                }
                Space::Image => value(R128) == 0,
                _ => false,
            };
            uses.on(DATA).any(|span| span.end - span.start > 2) && !is_spared()
        }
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
