//! Where inspection says other things than LLVM's tables, which serve its scheduler first.

use std::fmt;

use gpuisa::amd::modifier::{DIM, DMASK, DST_UNUSED, GDS, GLC, LWE, SC0, TFE, TH};
use gpuisa::inspect::MemoryOperation;
use gpuisa::{Instruction, Modifier, Operand, OperandFlags};

use super::names;
use crate::tally::Class;

/// One fact that only one side gives.
pub struct Difference {
    pub instruction: Instruction,
    /// LLVM's name for the opcode.
    pub name: String,
    pub fact: String,
    pub is_ours: bool,
}

pub const CLASSES: &[Class<Difference>] = &[
    Class {
        name: "ordering",
        reason: "LLVM marks waits, prefetches, exports and wave sync as loads or stores to keep them in order; they move no data of the program",
        applies: |case| {
            case.they_say(&["loads", "stores", "space"])
                && case.is(&["S_WAIT", "S_WAKEUP", "PREFETCH", "EXP", "DS_GWS"])
        },
    },
    Class {
        name: "copy through LDS",
        reason: "an instruction has one access, that of its address; LLVM also counts the LDS at the other end",
        applies: |case| {
            case.they_say(&["loads", "stores"])
                && case.instruction.memory().is_some()
                && case.is(&["_LDS", "DS_WRITE_SRC2"])
        },
    },
    Class {
        name: "keeps its result",
        reason: "what an instruction leaves of its destination is read; LLVM ties these only in its compiler's pseudo-instructions",
        applies: |case| {
            let is_set = |modifier| case.value(modifier).is_some_and(|value| value != 0);
            case.we_say(&["reads"])
                && case.is_about(0)
                && (is_set(TFE)
                    || is_set(LWE)
                    || case.value(DST_UNUSED) == Some(2)
                    || case.is(&["_D16", "S_CMOV", "PK_FMAC", "PKACCUM", "INTERP_P2_F32"])
                    || case.is(&["FMAC_F64_e64_dpp"]))
        },
    },
    Class {
        name: "unstated address",
        reason: "before gfx10 the bytes do not hold an image address's width, and we give an upper bound",
        applies: |case| {
            case.we_say(&["reads v"]) && case.value(DMASK).is_some() && case.value(DIM).is_none()
        },
    },
    Class {
        name: "one opcode for both",
        reason: "LLVM has one opcode for an image atomic that returns a value and one that does not",
        applies: |case| {
            let returns = [GLC, SC0, TH].iter().any(|&it| case.value(it).unwrap_or(0) & 1 == 1);
            let is_atomic = case.instruction.memory().map(|it| it.operation);
            case.they_say(&["writes"])
                && case.is(&["IMAGE_"])
                && is_atomic == Some(MemoryOperation::Atomic)
                && !returns
        },
    },
    Class {
        name: "one access for a list",
        reason: "a ray's address list is written in part, and we say so of all of it",
        applies: |case| case.we_say(&["writes v"]) && case.is(&["BVH8", "BVH_DUAL"]),
    },
    Class {
        name: "destination as a source",
        reason: "LLVM lists the destination of a relative move or a subvector loop among its inputs, and has no output",
        applies: |case| {
            case.is_about(0)
                && (case.we_say(&["writes"]) || case.they_say(&["reads"]))
                && case.is(&["MOVRELD", "MOVRELSD", "SUBVECTOR"])
        },
    },
    Class {
        name: "not in its text",
        reason: "LLVM's operand is not the register that it prints: v0 for an export's unused source, v128 and up for a high half, a tied VOPD operand without its low bit",
        applies: |case| {
            let operands = case.instruction.operands();
            let is_high = |operand: &Operand| operand.flags().contains(OperandFlags::HIGH);
            case.they_say(&["reads v0"]) && case.is(&["EXP"])
                || case.fact.starts_with("reads v")
                    && case.is(&["V_DUAL"])
                    && case.is(&["DOT2C", "FMAC"])
                || case.fact.starts_with("reads v")
                    && case.is(&["fake16"])
                    && operands.iter().any(is_high)
        },
    },
    Class {
        name: "m0 and the data share",
        reason: "m0 bounds GDS, and LDS up to gfx8; LLVM decodes later words to gfx8's opcodes, and never looks at the gds bit",
        applies: |case| {
            case.fact == "reads m0"
                && case.name.starts_with("DS_")
                && case.is_ours == (case.value(GDS) == Some(1))
        },
    },
    Class {
        name: "unlike its siblings",
        reason: "LLVM gives the instruction other implicit registers than those that do the same job",
        applies: |case| {
            case.we_say(&["reads exec"]) && case.is(&["MOVRELSD_2", "SWAPREL"])
                || case.we_say(&["reads flat_scratch"]) && case.is(&["SCRATCH_LOAD_LDS"])
                || case.we_say(&["reads m0"]) && case.is(&["INTERP_P2_F16_opsel"])
                || case.they_say(&["writes vcc"]) && case.is(&["_CLASS_"]) && case.is(&["sdwa"])
                || case.they_say(&["reads exec"]) && case.is(&["V_ILLEGAL"])
        },
    },
    Class {
        name: "flow that it never compiles",
        reason: "LLVM has no flow for forks, joins and returns from a trap, and does not work out a call's target",
        applies: |case| {
            case.we_say(&["leaves", "may branch", "goes to"])
                && case.is(&["_FORK", "_JOIN", "S_RFE", "S_CALL"])
        },
    },
];

impl Difference {
    fn we_say(&self, facts: &[&str]) -> bool {
        self.is_ours && facts.iter().any(|start| self.fact.starts_with(start))
    }

    fn they_say(&self, facts: &[&str]) -> bool {
        !self.is_ours && facts.iter().any(|start| self.fact.starts_with(start))
    }

    /// Whether LLVM's name for the opcode has one of these parts.
    fn is(&self, parts: &[&str]) -> bool {
        parts.iter().any(|part| self.name.contains(part))
    }

    fn value(&self, modifier: Modifier) -> Option<i32> {
        self.instruction.modifier(modifier)
    }

    /// Whether the fact names a register of the operand at `index`.
    fn is_about(&self, index: usize) -> bool {
        let named = self.fact.rsplit(' ').next().unwrap_or("");
        let register = self.instruction.operands().get(index).and_then(|it| it.register());
        register.is_some_and(|it| it.file().name() == named || names(it).any(|name| name == named))
    }
}

impl fmt::Display for Difference {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let side = if self.is_ours { "we say" } else { "LLVM says" };
        write!(f, "{} ({}): only {side} that it {}", self.instruction, self.name, self.fact)
    }
}
