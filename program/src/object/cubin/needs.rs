//! What one instruction needs of its kernel: memory, barriers and records.

use gpuisa::inspect::AddressSpace;
use gpuisa::sass::{Address, RZ, Space, URZ, keyword, op, r};
use gpuisa::{Instruction, Register, RegisterFile, Value};

/// It starts at the top of the thread's stack, and a frame lies from it upwards.
pub const STACK_POINTER: Register = r(1);
/// What a thread may have, in bytes.
pub const MOST_STACK: u32 = 512 << 10;
const MOST_BARRIERS: u32 = 16;

pub fn sets_stack(instruction: &Instruction) -> bool {
    instruction.writes().any(|written| written.overlaps(STACK_POINTER))
}

/// What it adds to the stack pointer, if that is all that it does.
pub fn step(instruction: &Instruction) -> Option<i64> {
    let is_sum = matches!(instruction.opcode(), op::IADD3 | op::VIADD | op::IADD);
    let sources = instruction.reads().filter(|it| it.file() != RegisterFile::P);
    (is_sum && sets_stack(instruction) && sources.eq([STACK_POINTER])).then_some(())?;
    instruction.operands().iter().find_map(|operand| match operand.value() {
        Value::Immediate(bits) => Some((bits as i32).into()),
        _ => None,
    })
}

/// Its address in `space`, and the offset behind the last byte that it touches there.
pub fn access(instruction: &Instruction, space: AddressSpace) -> Option<(Address, i64)> {
    instruction
        .memory()
        .filter(|memory| memory.space == space || memory.other_end == Some(space))?;
    let address = instruction.operands().iter().find_map(|operand| match operand.value() {
        Value::Address(address) => Some(address).filter(|it| it.space() != Space::Constant),
        _ => None,
    })?;
    let data = instruction.operands().iter().enumerate().filter(|(_, it)| it.register().is_some());
    let bits =
        data.filter_map(|(index, _)| instruction.operand_info(index)).map(|it| it.width).max();
    Some((address, i64::from(address.offset()) + i64::from(bits.unwrap_or(0).max(32) / 8)))
}

pub fn registers(address: Address) -> impl Iterator<Item = Register> {
    let terms = [address.base(), address.uniform()].into_iter().flatten();
    terms.filter(|it| !it.overlaps(RZ) && !it.overlaps(URZ))
}

/// A barrier whose number is in a register may be any.
pub fn barriers_needed(instruction: &Instruction) -> Option<u32> {
    let number = instruction.operand(0).filter(|_| instruction.opcode() == op::BAR)?;
    Some(match number.value() {
        Value::Immediate(number) => number.min(MOST_BARRIERS - 1) + 1,
        _ if instruction.reads().next().is_none() => 1,
        _ => MOST_BARRIERS,
    })
}

pub fn reads_third_dimension(instruction: &Instruction) -> bool {
    instruction.operands().iter().any(|it| it.value() == Value::Keyword(keyword::SR_CTAID_Z))
}

/// Whether the threads of a warp exchange values through it.
pub fn is_warp_wide(instruction: &Instruction) -> bool {
    use op::*;
    matches!(instruction.opcode(), SHFL | VOTE | VOTEU | MATCH | REDUX | CREDUX)
}

pub fn needs_jump_table(instruction: &Instruction) -> bool {
    matches!(instruction.opcode(), op::BRX | op::BRXU | op::JMX | op::JMXU)
}
