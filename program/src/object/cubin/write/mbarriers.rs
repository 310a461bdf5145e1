//! The entries of `MBARRIER_INSTR_OFFSETS`, which repeat what a `SYNCS` does and where.

use gpuisa::sass::{RZ, URZ, modifier::*, op};
use gpuisa::{Instruction, Modifier, Value};
use gpuisa_tables::SASS_ISAS;

/// The number of each operation, by the first of these modifiers that it has. ptxas lists no other. A
/// wait counts as one for a parity, which is all that the code shows.
const KINDS: [(Modifier, u32); 10] = [
    (EXCH, 0),
    (OPTOUT, 3),
    (A1T0, 1),
    (ART0, 1),
    (ACT0, 1),
    (A0TR, 0xb),
    (A0TX, 0xc),
    (TRYWAIT, 0xa),
    (PHASECHK, 6),
    (IV, 8),
];
/// cuobjdump's `MBARRIER_STRIDE_X4`, which every entry has.
const STRIDE: u32 = 1 << 8;

/// The offset, the terms of the address, and the operation.
pub fn entry(offset: u32, instruction: &Instruction) -> Option<[u32; 4]> {
    matches!(instruction.opcode(), op::SYNCS | op::SYNCSU | op::USYNCS).then_some(())?;
    let &(_, kind) = KINDS.iter().find(|it| instruction.modifier(it.0) == Some(1))?;
    let address = instruction.operands().iter().find_map(|operand| match operand.value() {
        Value::Address(address) => Some(address),
        _ => None,
    })?;
    let uniform = match address.uniform().filter(|it| !it.overlaps(URZ)) {
        Some(register) => u32::from(register.first()),
        None => (*SASS_ISAS.get(instruction.target().number() as usize)?)?.uniform_zero.into(),
    };
    let base = address.base().unwrap_or(RZ).first().into();
    Some([offset, base, address.offset() as u32, uniform << 16 | STRIDE | kind])
}

pub fn initialises(instruction: &Instruction) -> bool {
    instruction.modifier(EXCH) == Some(1)
}
