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

impl Flow {
    /// Whether the next instruction can run behind it, be it once a call or a trap has returned.
    pub const fn goes_on(self) -> bool {
        !matches!(self, Self::Branch | Self::IndirectBranch | Self::End)
    }

    /// Whether code can end with it: it does not go on, or is a trap, which need not return.
    pub const fn may_be_last(self) -> bool {
        !self.goes_on() || matches!(self, Self::Trap)
    }
}

/// What [`scan`](crate::scan) finds out.
///
/// ```
/// use gpuisa::{Flow, Target, amd::op::S_ENDPGM};
///
/// let found = gpuisa::scan(Target::GFX900, &[0x00, 0x00, 0x81, 0xbf])?;
/// assert_eq!((found.length, found.opcode, found.flow), (4, S_ENDPGM, Flow::End));
/// # Ok::<(), gpuisa::Error>(())
/// ```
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
