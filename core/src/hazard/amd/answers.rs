//! The answers to the spec's tests: what an opcode does not tell of an instruction.

use gpuisa_tables::amd::hazard::{Parts, Side, TESTS, Term, Test, registers};

use super::setting::Setting;
use super::uses::Uses;
use crate::amd::modifier::*;
use crate::amd::modifiers::DWORD;
use crate::amd::{Counter, encoding, msg, s, sendmsg};
use crate::inspect::AddressSpace;
use crate::{Instruction, OperandFlags, Register, RegisterFile, Value, WaveSize};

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
const SCALAR_RESULTS: Side = Side::new(Parts::WRITTEN, registers::SCALAR);
const SCALAR_SOURCES: Side = Side::new(Parts::READ, registers::SGPR);

/// What is known so far of one instruction.
pub struct Answers<'a> {
    instruction: &'a Instruction,
    uses: &'a Uses,
    setting: &'a Setting,
    /// As in a [`Term`].
    known: u64,
}

impl<'a> Answers<'a> {
    /// With those that cost less to give every time than to ask for.
    #[inline]
    pub fn new(instruction: &'a Instruction, uses: &'a Uses, setting: &'a Setting) -> Self {
        let this = Self { instruction, uses, setting, known: 0 };
        let of_wave = this.to(Test::Wave64) | this.to(Test::Replays) | this.to(Test::Expert);
        let of_caller = this.to(Test::Mending) | this.to(Test::Parameters);
        let of_operands = this.to(Test::ZeroFlag) | this.to(Test::LdsDirect);
        Self { known: of_wave | of_caller | of_operands, ..this }
    }

    /// Whether they are those that `term` needs. It asks no further than it must.
    #[inline]
    pub fn meet(&mut self, term: &Term) -> bool {
        while term.answers & self.known.rotate_left(u32::BITS) == 0 {
            let open = term.answers & !self.known;
            match TESTS.get((open.trailing_zeros() % u32::BITS) as usize) {
                Some(&test) if open != 0 => self.known |= self.ask(test),
                _ => return true,
            }
        }
        false
    }

    #[inline(never)]
    fn ask(&self, test: Test) -> u64 {
        self.to(test)
    }

    #[inline(always)]
    fn to(&self, test: Test) -> u64 {
        let holds = holds(test, self.instruction, self.uses, self.setting);
        1 << (test as u32 + if holds { 0 } else { u32::BITS })
    }
}

#[inline(always)]
fn holds(test: Test, instruction: &Instruction, uses: &Uses, setting: &Setting) -> bool {
    let those =
        |parts| uses.list.iter().filter(move |it| it.parts.intersects(parts)).map(|it| it.span);
    let has = |side| uses.on(side).next().is_some();
    let is_encoded_as =
        |encoding| instruction.length() > 4 && instruction.form().encoding() == encoding;
    let value = |modifier| instruction.modifier(modifier).unwrap_or(0);
    match test {
        Test::Mending => setting.is_mending,
        Test::Followed => setting.is_followed,
        Test::Wave64 => instruction.target().wave_size() == WaveSize::Wave64,
        Test::Replays => instruction.target().may_replay(),
        Test::Expert => setting.is_expert,
        Test::Parameters => setting.may_load_parameters,
        Test::InClause => setting.clause != 0,
        Test::Dpp => is_encoded_as(encoding::DPP16),
        Test::Gives => has(RESULTS),
        Test::GivesScalar => has(SCALAR_RESULTS),
        Test::ReadsScalar => has(SCALAR_SOURCES) || instruction.literal().is_some(),
        Test::OverwritesSource => {
            let mut only_sources = uses.list.iter().filter(|it| !it.parts.contains(Parts::RESULT));
            only_sources.any(|source| those(Parts::RESULT).any(|it| it.overlaps(source.span)))
        }
        Test::ZeroFlag => {
            uses.has_file(RegisterFile::SRC_VCCZ) || uses.has_file(RegisterFile::SRC_EXECZ)
        }
        Test::LdsDirect => uses.has_file(RegisterFile::SRC_LDS_DIRECT),
        Test::ShiftsResult => {
            instruction.operand(0).is_some_and(|it| it.flags().contains(OperandFlags::HIGH))
                || is_encoded_as(encoding::SDWA)
                    && instruction.modifier(DST_SEL).is_some_and(|it| it != DWORD)
        }
        Test::PicksHigh => value(OP_SEL) & 0b1100 != 0,
        Test::PicksForHigh => value(OP_SEL_HI) & 1 != 0,
        Test::NarrowFormats => {
            value(CBSZ).min(value(BLGP)) >= FP6
                || value(MATRIX_A_FMT).min(value(MATRIX_B_FMT)) >= FP6
        }
        Test::LastVgpr => those(Parts::SRC0).filter(|&it| registers::V.covers(it)).any(|span| {
            let behind = span.end - registers::V.start;
            behind.is_multiple_of(VGPR_BLOCK) && behind >= setting.vgprs
        }),
        Test::Copies => instruction.memory().is_some_and(|it| it.other_end.is_some()),
        Test::OnGds => value(GDS) != 0,
        Test::WideData => {
            let is_spared = || match instruction.memory().map(|it| it.space) {
                Some(AddressSpace::Buffer) => {
                    instruction.operands().last().is_some_and(|it| it.register().is_some())
                }
                Some(AddressSpace::Image) => value(R128) == 0,
                _ => false,
            };
            those(Parts::DATA).any(|span| registers::VGPR.covers(span) && span.end - span.start > 2)
                && !is_spared()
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
            message.is_ok_and(|number| number == i64::from(word(instruction, 0) as u16))
        }
        Test::SetsVskip => bit_set(instruction, VSKIP).is_some(),
        Test::SetsScheduling => bit_set(instruction, EXPERT_SCHEDULING).is_some(),
        Test::Clears => bit_set(instruction, EXPERT_SCHEDULING).is_some_and(|bit| {
            instruction.length() > 4 && word(instruction, 1).unbounded_shr(bit) & 1 == 0
        }),
    }
}

/// Which bit of its value an `s_setreg` writes to this bit of this register.
fn bit_set(instruction: &Instruction, (register, bit): (u32, u32)) -> Option<u32> {
    let word = word(instruction, 0);
    let (number, offset, last) = (word % HARDWARE_REGISTERS, (word >> 6) % 32, (word >> 11) % 32);
    bit.checked_sub(offset).filter(|&bit| number == register && bit <= last)
}

pub fn word(instruction: &Instruction, index: usize) -> u32 {
    let mut bytes = [0; Instruction::MAX_LENGTH];
    instruction.encode(&mut bytes).ok();
    bytes.as_chunks().0.get(index).copied().map_or(0, u32::from_le_bytes)
}
