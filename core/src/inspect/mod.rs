//! What an instruction does: its operands' direction and width, the registers and memory that it
//! touches, and the meaning of each of its bits.
//!
//! ```
//! use gpuisa::amd::{op::V_FMAC_F32, s, v};
//! use gpuisa::inspect::Access;
//! use gpuisa::{Target, build};
//!
//! let fmac = build(Target::GFX1100, V_FMAC_F32, (v(0), s(2), v(1)))?;
//! assert_eq!(fmac.operand_info(0).unwrap().access, Access::ReadWrite);
//! assert!(fmac.reads().any(|register| register == s(2)));
//! assert!(fmac.writes().eq([v(0)]));
//! # Ok::<(), gpuisa::Error>(())
//! ```

mod fields;
mod memory;
mod registers;

pub use fields::{ControlField, Field, OperandPart, Role};
pub use memory::{AddressSpace, MemoryAccess, MemoryOperation};
pub use registers::RegisterUse;
pub(crate) use registers::RegisterUses;

use crate::target::dispatch;
use crate::{Instruction, Opcode, Target};

/// Which way a value goes. The numbers never change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
#[repr(u8)]
pub enum Access {
    /// In.
    Read = 1,
    /// Out.
    Write = 2,
    /// Both: an accumulator, or a destination of which some part keeps its old value.
    ReadWrite = 3,
}

impl Access {
    /// Whether the old value matters.
    pub const fn reads(self) -> bool {
        !matches!(self, Self::Write)
    }

    /// Whether the value can change.
    pub const fn writes(self) -> bool {
        !matches!(self, Self::Read)
    }
}

/// How an instruction uses one of its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct OperandInfo {
    /// Its direction.
    pub access: Access,
    /// The size in bits of its value in one lane, or of the field of a number that has its own. Where
    /// the bytes do not hold it, as with an image's address before gfx10, it is an upper bound.
    pub width: u16,
    /// Whether a mode can make it stand for other registers than it names, as `m0` does in the
    /// `movrel` instructions and after `s_set_gpr_idx_on`.
    pub is_redirectable: bool,
}

impl Instruction {
    /// How it uses the operand at `index`.
    pub fn operand_info(&self, index: usize) -> Option<OperandInfo> {
        dispatch!(self.target().isa()?, inspect::operand(self, index))
    }

    /// Whether it counts from its own address other than by a branch operand, as `s_getpc_b64`, `LEPC` and
    /// `BRX` do.
    pub fn reads_pc(&self) -> bool {
        self.target().isa().is_some_and(|isa| dispatch!(isa, inspect::reads_pc(self)))
    }
}

impl Target {
    /// Whether it has a form of `opcode`.
    pub fn supports(self, opcode: Opcode) -> bool {
        self.isa().is_some_and(|isa| dispatch!(isa, inspect::supports(self, opcode)))
    }
}

impl Opcode {
    /// The built-in chips that have it, in their default modes.
    pub fn targets(self) -> impl Iterator<Item = Target> {
        Target::all().filter(move |target| target.supports(self))
    }
}
