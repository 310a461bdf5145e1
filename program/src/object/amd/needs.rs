//! The registers and the memory that a run of AMD code uses.

use gpuisa::amd::kernel::Registers;
use gpuisa::amd::op::{S_BARRIER_INIT, S_BARRIER_JOIN, S_SET_VGPR_MSB};
use gpuisa::inspect::AddressSpace;
use gpuisa::{Flow, Instruction, Value};

use crate::model::Function;

/// How many VGPRs an instruction can name.
pub const BANK: u16 = 256;

#[derive(Clone, Copy, Default, PartialEq)]
pub struct Needs {
    pub registers: Registers,
    /// The highest bank of VGPRs that `s_set_vgpr_msb` chooses for any operand.
    pub bank: u16,
    pub shared_memory: bool,
    pub scratch: bool,
    pub calls: bool,
    pub named_barriers: bool,
}

/// The code that a function may go on to.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Reach {
    Itself,
    /// By a call, or a jump to where a register says: all but the kernels.
    Functions,
    /// By a branch, or by running off its end.
    Anything,
}

/// For `s_set_vgpr_msb`: a bit for each bank that it chooses for any operand.
pub fn chosen_banks(instruction: &Instruction) -> Option<u8> {
    (instruction.opcode() == S_SET_VGPR_MSB).then_some(())?;
    let Value::Immediate(mode) = instruction.operand(0)?.value() else { return None };
    // Two bits for each of four operands.
    Some((0..4).fold(0, |all, operand| all | 1 << (mode >> (2 * operand) & 3)))
}

impl Needs {
    pub fn of(instruction: &Instruction) -> Self {
        let mut needs = Self::default();
        needs.registers.add(instruction);
        let spaces =
            instruction.memory().map(|it| [Some(it.space), it.other_end]).unwrap_or_default();
        needs.shared_memory = spaces.contains(&Some(AddressSpace::Shared));
        needs.scratch = spaces.contains(&Some(AddressSpace::Private));
        needs.calls = matches!(instruction.flow(), Flow::Call | Flow::IndirectCall);
        needs.named_barriers = [S_BARRIER_INIT, S_BARRIER_JOIN].contains(&instruction.opcode());
        needs.bank = chosen_banks(instruction).map_or(0, |banks| banks.ilog2() as u16);
        needs
    }

    pub fn of_function(function: Function) -> (Self, Reach) {
        let (mut needs, mut reach, mut has_end) = (Self::default(), Reach::Itself, false);
        let own = function.address()..function.end();
        for item in function.items() {
            let Ok(instruction) = item.decoded else { continue };
            let (more, flow) = (Self::of(&instruction), instruction.flow());
            let leaves =
                instruction.branch_target(item.address).is_some_and(|to| !own.contains(&to));
            needs = needs.and(more);
            reach = reach.max(match flow {
                _ if more.calls => Reach::Functions,
                Flow::IndirectBranch | Flow::ConditionalIndirectBranch => Reach::Functions,
                _ if leaves => Reach::Anything,
                _ => Reach::Itself,
            });
            // Padding, which needs nothing, may follow the end.
            has_end = flow.may_be_last() || has_end && more == Self::default();
        }
        (needs, if has_end { reach } else { Reach::Anything })
    }

    pub fn and(mut self, other: Self) -> Self {
        let (own, more) = (&mut self.registers, other.registers);
        (own.vgprs, own.agprs) = (own.vgprs.max(more.vgprs), own.agprs.max(more.agprs));
        own.sgprs = own.sgprs.max(more.sgprs);
        (own.vcc, own.flat_scratch) = (own.vcc | more.vcc, own.flat_scratch | more.flat_scratch);
        self.bank = self.bank.max(other.bank);
        self.shared_memory |= other.shared_memory;
        self.scratch |= other.scratch;
        self.calls |= other.calls;
        self.named_barriers |= other.named_barriers;
        self
    }

    pub fn covers(self, other: Self) -> bool {
        self.and(other) == self
    }
}
