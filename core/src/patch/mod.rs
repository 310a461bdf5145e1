//! Changes to code in place: one field, one instruction, or a detour through a trampoline.
//!
//! A change either succeeds or leaves every byte as it was.
//!
//! ```
//! use gpuisa::amd::{Counter, op::S_WAITCNT};
//! use gpuisa::{Target, patch::Patcher};
//!
//! let mut code = [0x07, 0xfc, 0x89, 0xbf]; // s_waitcnt lgkmcnt(0)
//! let mut patcher = Patcher::new(Target::GFX1100, &mut code);
//! let wait = patcher.find(S_WAITCNT).unwrap();
//! patcher.set_wait_count(wait, Counter::Vm, Some(0))?;
//! assert_eq!(patcher.instruction(wait)?.to_string(), "s_waitcnt vmcnt(0) lgkmcnt(0)");
//! # Ok::<(), gpuisa::Error>(())
//! ```

mod detour;
mod fields;
mod patcher;

pub use crate::types::change::Detour;
pub use detour::Trampolines;
pub use patcher::Patcher;
