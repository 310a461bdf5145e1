//! Where execution goes, and what a scan finds.

use crate::Opcode;

/// Where execution goes after an instruction.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Flow {
    /// To the next instruction.
    Next,
    /// To the branch target.
    Branch,
    /// To the branch target or the next instruction.
    ConditionalBranch,
    /// To an address in registers.
    IndirectBranch,
    /// To the branch target, saving the return address.
    Call,
    /// To an address in registers, saving the return address.
    IndirectCall,
    /// To the trap handler.
    Trap,
    /// Nowhere: the program ends.
    End,
    /// To an address in registers, or the next instruction: `@P0 RET`.
    ConditionalIndirectBranch,
    /// Nowhere, or to the next instruction: `@P0 EXIT`.
    ConditionalEnd,
}

/// What [`scan`](crate::scan) finds out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct Scan {
    /// The instruction's size in bytes.
    pub length: usize,
    /// Its operation; the first of the two in VOPD.
    pub opcode: Opcode,
    /// Where execution goes after it.
    pub flow: Flow,
    /// Without this it has no [`branch_target`](crate::Instruction::branch_target), so a search for labels need
    /// not decode it.
    pub may_have_target: bool,
}
