//! AMD's GCN, RDNA and CDNA: opcodes, modifiers, registers, and what only they have.
//!
//! ```
//! use gpuisa::amd::{modifier::*, op::*, s, v, Off};
//! use gpuisa::{Builder, Target, build};
//!
//! let add = build(Target::GFX1100, V_ADD_F32, (v(0), s(2), -v(1).abs()))?;
//! assert_eq!(add.to_string(), "v_add_f32_e64 v0, s2, -|v1|");
//!
//! let load = Builder::new(Target::GFX1100, GLOBAL_LOAD_B32)
//!     .modifiers(&[(OFFSET, -16), (GLC, 1)])
//!     .build((v(0), v(2).span(2), Off))?;
//! assert_eq!(load.to_string(), "global_load_b32 v0, v[2:3], off offset:-16 glc");
//! # Ok::<(), gpuisa::Error>(())
//! ```

pub mod kernel;

pub(crate) mod build;
pub(crate) mod decode;
pub(crate) mod encode;
pub(crate) mod form;
#[cfg(feature = "arbitrary")]
pub(crate) mod generate;
pub(crate) mod inspect;
#[cfg(feature = "text")]
pub(crate) mod parse;
pub(crate) mod patch;
#[cfg(feature = "text")]
pub(crate) mod print;
pub(crate) mod scan;
pub(crate) mod validate;

mod address_list;
mod constant;
mod fault;
mod ignored;
mod later_rules;
mod modifiers;
mod registers;
mod symbolic;
mod width;

pub use crate::Value::Off;
pub use address_list::AddressList;
pub use constant::{InlineFloat, lit, literal_word, long_literal};
pub(crate) use registers::write_register;
pub use registers::{EXEC, M0, NULL, SCC, VCC, a, s, ttmp, v};
pub use symbolic::portable::{Dependency, HardwareRegister, Message, Portable};
pub use symbolic::portable::{byte_offset, depctr, hwreg, sendmsg};
pub use symbolic::wait::{Counter, WaitCounts};

use crate::instruction::Extra;
use crate::numbers::constants;
use crate::target::Isa;
use crate::{Instruction, Opcode, Operand};

constants! {
    /// Opcodes. One that a later generation only renamed has a constant for each name.
    op: Opcode from for_each_amd_opcode, for_each_amd_opcode_alias
}
constants! {
    /// Modifiers. One that text spells by name, such as `dpp_ctrl`, takes the value of its field.
    modifier: Modifier from for_each_amd_modifier
}
constants! {
    /// Encodings.
    encoding: Encoding from for_each_amd_encoding
}
constants! {
    /// Hardware registers, for [`hwreg`].
    hw_reg: HardwareRegister in amd from for_each_amd_hardware_register
}
constants! {
    /// Messages, for [`sendmsg`]. One that takes an operation has a constant for each.
    msg: Message in amd from for_each_amd_message
}
constants! {
    /// The counters of [`depctr`].
    dependency: Dependency in amd from for_each_amd_dependency
}

/// What only AMD instructions have.
impl Instruction {
    /// The bits that each [`Value::Literal`](crate::Value::Literal) operand stands for: one word or, with
    /// a [long literal](Self::has_long_literal), two. For a 64-bit float, one word is the high one.
    pub fn literal(&self) -> Option<u64> {
        let is_literal = |operand: &Operand| operand.tag() == crate::operand::tag::LITERAL;
        self.operands().iter().any(is_literal).then_some(self.literal_bits())
    }

    /// Whether its literal has two words, as `lit64(1)` has on gfx1250.
    pub fn has_long_literal(&self) -> bool {
        let Some(Isa::Amd(isa)) = self.target().isa() else { return false };
        encode::literal_size(self, form::shape(isa, self.form.id)) > scan::WORD
    }

    /// The registers that a [`Value::Addresses`](crate::Value::Addresses) operand stands for.
    pub fn addresses(&self) -> Option<AddressList> {
        match self.extra {
            Extra::Addresses(list) => Some(list),
            _ => None,
        }
    }

    /// The second operation of a VOPD instruction, and its operands: the last of
    /// [`operands`](Self::operands).
    pub fn paired(&self) -> Option<(Opcode, &[Operand])> {
        let (Isa::Amd(isa), Some(id)) = (self.target().isa()?, self.paired_id()) else {
            return None;
        };
        let first_count = form::shape(isa, self.form.id).operand_count();
        Some((form::opcode(isa, id), self.operands().get(first_count..)?))
    }

    /// The counters of `s_waitcnt`.
    pub fn wait_counts(&self) -> Option<WaitCounts> {
        self.find_wait_counts().map(|(_, counts)| counts)
    }

    /// The same, with the index of their operand.
    pub(crate) fn find_wait_counts(&self) -> Option<(usize, WaitCounts)> {
        let index =
            self.operands.iter().position(|operand| operand.tag() == crate::operand::tag::WAIT)?;
        Some((index, WaitCounts::unpack(self.operands.get(index)?.payload())))
    }

    fn literal_bits(&self) -> u64 {
        match self.extra {
            Extra::Amd { literal: [low, high], .. } => u64::from(high) << 32 | u64::from(low),
            _ => 0,
        }
    }

    fn paired_id(&self) -> Option<crate::form::FormId> {
        match self.extra {
            Extra::Amd { paired, .. } if paired != crate::form::FormId::NONE => Some(paired),
            _ => None,
        }
    }
}
