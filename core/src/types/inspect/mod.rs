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

mod access;
mod fields;
mod memory;
mod registers;

pub use access::{Access, OperandInfo};
pub(crate) use fields::MAX_WIDTH;
pub use fields::{ControlField, Field, OperandPart, Role};
pub use memory::{AddressSpace, MemoryAccess, MemoryOperation};
pub use registers::RegisterUse;
pub(crate) use registers::RegisterUses;
