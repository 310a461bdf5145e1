//! What a JIT or a loader needs around a kernel's code: its descriptor, the registers that it uses, and
//! the padding behind it.
//!
//! ```
//! use gpuisa::Target;
//! use gpuisa::amd::kernel::{self, Descriptor, Registers, field};
//!
//! let mut code = [0; 512];
//! // v_mov_b32 v9, s4; s_endpgm
//! code[..8].copy_from_slice(&[0x04, 0x02, 0x12, 0x7e, 0x00, 0x00, 0xb0, 0xbf]);
//! let used = Registers::used_by(Target::GFX1101, &code[..8])?;
//! assert_eq!((used.vgprs, used.sgprs), (10, 5));
//!
//! let mut descriptor = Descriptor::new(Target::GFX1101)?;
//! descriptor.grant(used)?;
//! descriptor.set(field::USER_SGPR_KERNARG_SEGMENT_PTR, 1)?;
//! assert_eq!(descriptor.get(field::USER_SGPR_COUNT), Some(2));
//! assert_eq!(kernel::pad(Target::GFX1101, &mut code, 8)?, 512);
//! # Ok::<(), gpuisa::Error>(())
//! ```

mod descriptor;
mod grant;
mod limits;
mod padding;
mod registers;
mod rules;
mod start;

pub use descriptor::{Descriptor, Field, field};
pub use padding::{pad, padded_length};
pub use registers::Registers;
pub use start::Id;
