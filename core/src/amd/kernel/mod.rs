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
mod registers;
mod rules;

use gpuisa_tables::amd::{KERNELS, Kernel};

pub use descriptor::{Descriptor, Field};
pub use registers::Registers;

use super::op::{S_CODE_END, S_NOP};
use super::scan::WORD;
use crate::error::Detail;
use crate::numbers::constants;
use crate::target::Isa;
use crate::{Error, ErrorKind, Target, build};

constants! {
    /// The fields of a [`Descriptor`](crate::amd::kernel::Descriptor), named as in llvm-mc's `.amdhsa_` directives.
    /// Those that end in `_BLOCKS` are for [`grant`](crate::amd::kernel::Descriptor::grant) to set.
    field: Field in amd::kernel from for_each_amd_descriptor_field
}

pub(super) fn facts(target: Target) -> Result<&'static Kernel, Error> {
    let kernel = match target.require_isa()? {
        Isa::Amd(isa) => KERNELS.get(usize::from(isa.number)),
        Isa::Sass(_) => None,
    };
    kernel.ok_or_else(|| Error::new(ErrorKind::NotOnTarget, "{} has no AMD kernels").with(target))
}

/// How long `length` bytes of code are with the padding that the target needs behind the last of a
/// code object's functions, because it fetches instructions ahead.
pub fn padded_length(target: Target, length: usize) -> Result<usize, Error> {
    let [line, lines] = facts(target)?.padding.map(usize::from);
    let whole_lines = length.checked_next_multiple_of(line).filter(|_| length.is_multiple_of(WORD));
    let padded = whole_lines.and_then(|whole| whole.checked_add(lines * line));
    padded.ok_or(Error::new(ErrorKind::Truncated, "the code does not end at a whole word"))
}

/// Writes that padding behind the first `length` bytes of `code`, and returns the new length.
pub fn pad(target: Target, code: &mut [u8], length: usize) -> Result<usize, Error> {
    let padded = padded_length(target, length)?;
    let filler = match target.supports(S_CODE_END) {
        true => build(target, S_CODE_END, ())?,
        false => build(target, S_NOP, 0)?,
    };
    let too_small = || {
        Error::new(ErrorKind::BufferTooSmall, "with its padding, the code needs {} bytes")
            .with(Detail::Size(padded as u64))
    };
    let (words, _) = code.get_mut(length..padded).ok_or_else(too_small)?.as_chunks_mut::<WORD>();
    words.iter_mut().try_for_each(|word| filler.encode(word).map(drop)).map(|()| padded)
}
