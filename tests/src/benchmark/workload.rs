//! The calls with which a JIT would make the start of some compiled code, in Rust's types.

use std::hint::black_box;
use std::ops::Range;

use anyhow::{Result, ensure};
use gpuisa::amd::op::{S_CODE_END, S_NOP};
use gpuisa::hazard::{Start, Tracker};
use gpuisa::sass::{Control, Guard};
use gpuisa::{Argument, Assembler, Builder, Flow, Instruction, Modifier, Opcode, Target};
use gpuisa_program::model::spell;

/// Few enough that their operands stay in the cache, as a JIT's do.
const CALLS: usize = 20_000;

pub struct Workload {
    pub target: Target,
    /// What the calls make.
    pub instructions: Vec<Instruction>,
    /// The same as bytes.
    pub code: Vec<u8>,
    calls: Vec<Call>,
    operands: Vec<Argument>,
    modifiers: Vec<(Modifier, i32)>,
}

/// It forces no encoding, and leaves out the modifiers that are 0.
#[derive(Clone)]
struct Call {
    opcode: Opcode,
    operands: Range<usize>,
    modifiers: Range<usize>,
    /// VOPD's second operation, whose operands follow: where they end.
    paired: Option<(Opcode, usize)>,
    guard: Option<Guard>,
    control: Option<Control>,
}

impl Workload {
    /// Leaves out padding, and the few instructions that such a call would encode in another way.
    pub fn new(target: Target, compiled: &[u8]) -> Result<Self> {
        let (instructions, code, calls, operands, modifiers) = Default::default();
        let mut workload = Self { target, instructions, code, calls, operands, modifiers };
        let decoded = gpuisa::instructions(target, compiled).flat_map(|(_, decoded)| decoded);
        let mut left_out = 0;
        for instruction in decoded.filter(|it| ![S_NOP, S_CODE_END].contains(&it.opcode())) {
            let call = workload.call_for(&instruction);
            let (builder, operands) = workload.arguments(&call);
            if builder.build(operands) != Ok(instruction) {
                left_out += 1;
                continue;
            }
            let mut bytes = [0; Instruction::MAX_LENGTH];
            let length = instruction.encode(&mut bytes)?;
            workload.code.extend(&bytes[..length]);
            workload.instructions.push(instruction);
            workload.calls.push(call);
            if workload.calls.len() == CALLS {
                break;
            }
        }
        ensure!(
            left_out < workload.calls.len() / 10,
            "{left_out} instructions are built otherwise"
        );
        Ok(workload)
    }

    /// Also leaves out what a tracker would put in, and branches, for which it needs labels.
    pub fn for_tracker(target: Target, compiled: &[u8]) -> Result<Self> {
        let is_kept = |it: &Instruction| {
            let is_straight = it.flow() == Flow::Next && it.branch_target(0).is_none();
            is_straight && it.hint().is_none() && !it.to_string().starts_with("s_wait")
        };
        let kept =
            gpuisa::instructions(target, compiled).flat_map(|(_, decoded)| decoded).filter(is_kept);
        Self::new(
            target,
            &kept.map(|it| spell::bytes(&it)).collect::<Result<Vec<_>, _>>()?.concat(),
        )
    }

    /// Makes the calls without their control bits.
    #[inline(never)]
    pub fn emit_tracked(&self, code: &mut [u8]) -> Result<usize> {
        let mut tracker = Tracker::new(self.target, Start::Kernel)?;
        let mut assembler =
            Assembler::<0>::new(black_box(self.target), code).tracking(&mut tracker)?;
        for call in black_box(&self.calls) {
            let call = Call { control: None, ..call.clone() };
            let (builder, operands) = self.arguments(&call);
            assembler.emit_with(builder, operands)?;
        }
        assembler.finish()?;
        Ok(self.calls.len())
    }

    fn call_for(&mut self, instruction: &Instruction) -> Call {
        let (first_operand, first_modifier) = (self.operands.len(), self.modifiers.len());
        self.operands.extend((0..).map_while(|index| instruction.argument(index)));
        self.modifiers.extend(instruction.modifiers().filter(|&(_, value)| value != 0));
        let (end, paired) = (self.operands.len(), instruction.paired());
        Call {
            opcode: instruction.opcode(),
            operands: first_operand..end - paired.map_or(0, |(_, operands)| operands.len()),
            modifiers: first_modifier..self.modifiers.len(),
            paired: paired.map(|(opcode, _)| (opcode, end)),
            guard: instruction.guard(),
            control: instruction.control(),
        }
    }

    // As a call it would add a quarter to the time of a plain emit.
    #[inline(always)]
    fn arguments(&self, call: &Call) -> (Builder<'_>, &[Argument]) {
        let modifiers = &self.modifiers[call.modifiers.clone()];
        let mut builder = Builder::new(self.target, call.opcode).modifiers(modifiers);
        if let Some((opcode, end)) = call.paired {
            builder = builder.paired(opcode, &self.operands[call.operands.end..end]);
        }
        builder = call.guard.map_or(builder, |guard| builder.guard(guard));
        builder = call.control.map_or(builder, |control| builder.control(control));
        (builder, &self.operands[call.operands.clone()])
    }

    /// Makes the calls, and returns their number.
    #[inline(never)]
    pub fn emit(&self, code: &mut [u8]) -> Result<usize> {
        let mut assembler = Assembler::<0>::new(black_box(self.target), code);
        for call in black_box(&self.calls) {
            let (builder, operands) = self.arguments(call);
            assembler.emit_with(builder, operands)?;
        }
        assembler.finish()?;
        Ok(self.calls.len())
    }
}
