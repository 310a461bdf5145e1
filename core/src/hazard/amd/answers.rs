//! The answers to the spec's tests: what an opcode does not tell of an instruction.

use gpuisa_tables::amd::hazard::{Parts, Span, Test, registers};

use super::setting::Setting;
use crate::amd::inspect::names;
use crate::amd::modifier::*;
use crate::amd::{Counter, encoding, msg, s, sendmsg};
use crate::inspect::AddressSpace;
use crate::{Instruction, OperandFlags, Register, RegisterFile, Value, WaveSize};

const RETURN_ADDRESS: Register = s(30).span(2);
const VGPR_BLOCK: u16 = 8;
const SDWA_DWORD: i32 = 6;
/// The first matrix format of under 8 bits.
const FP6: i32 = 2;
/// Each is a hardware register's number, and a bit of it.
const VSKIP: (u32, u32) = (1, 28);
const EXPERT_SCHEDULING: (u32, u32) = (26, 1);

/// Some registers of an instruction, and what they are to it.
#[derive(Clone, Copy)]
pub struct Use {
    pub parts: Parts,
    pub span: Span,
}

pub fn holds(test: Test, instruction: &Instruction, uses: &[Use], setting: &Setting) -> bool {
    let those = |parts| uses.iter().filter(move |it| it.parts.intersects(parts)).map(|it| it.span);
    let has = |parts, within: Span| those(parts).any(|span| span.overlaps(within));
    let value = |modifier| instruction.modifier(modifier).unwrap_or(0);
    match test {
        Test::Mending => setting.is_mending,
        Test::Followed => setting.is_followed,
        Test::Wave64 => instruction.target().wave_size() == WaveSize::Wave64,
        Test::Replays => instruction.target().may_replay(),
        Test::Expert => setting.is_expert,
        Test::Parameters => setting.may_load_parameters,
        Test::InClause => setting.clause != 0,
        Test::Dpp => instruction.length() > 4 && instruction.form().encoding() == encoding::DPP16,
        Test::Gives => has(Parts::RESULT, registers::ALL),
        Test::GivesScalar => has(Parts::WRITTEN, registers::SCALAR),
        Test::ReadsScalar => has(Parts::READ, registers::SGPR) || instruction.literal().is_some(),
        Test::OverwritesSource => {
            let only_sources = uses.iter().filter(|it| !it.parts.contains(Parts::RESULT));
            only_sources.clone().any(|source| has(Parts::RESULT, source.span))
        }
        Test::ZeroFlag => {
            names(instruction, RegisterFile::SRC_VCCZ)
                || names(instruction, RegisterFile::SRC_EXECZ)
        }
        Test::LdsDirect => names(instruction, RegisterFile::SRC_LDS_DIRECT),
        Test::ShiftsResult => {
            instruction.operand(0).is_some_and(|it| it.flags().contains(OperandFlags::HIGH))
                || instruction.form().encoding() == encoding::SDWA
                    && instruction.modifier(DST_SEL).is_some_and(|it| it != SDWA_DWORD)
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
    let (number, offset, last) = (word % 64, (word >> 6) % 32, (word >> 11) % 32);
    bit.checked_sub(offset).filter(|&bit| number == register && bit <= last)
}

pub fn word(instruction: &Instruction, index: usize) -> u32 {
    let mut bytes = [0; Instruction::MAX_LENGTH];
    instruction.encode(&mut bytes).ok();
    bytes.as_chunks().0.get(index).copied().map_or(0, u32::from_le_bytes)
}
