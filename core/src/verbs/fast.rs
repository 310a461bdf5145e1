//! For the C library and for tests: the parts of the fast build that need the compact one.

use gpuisa_tables::fast::Encoded;

use super::try_fast;
pub use crate::amd::fast::{flow as amd_flow, identify as identify_amd, write as write_amd};
pub use crate::sass::fast::{flow as sass_flow, read as read_sass, write as write_sass};
use crate::{Argument, Builder, Instruction};

/// What building would give, if the fast build can tell.
#[inline(never)]
pub fn build(builder: &Builder, arguments: &[Argument]) -> Option<Encoded> {
    try_fast!(builder.target, build(builder, arguments));
    None
}

/// The same, and then `instruction` is what those bytes decode to.
#[inline(never)]
pub(crate) fn build_in(
    builder: &Builder,
    arguments: &[Argument],
    instruction: &mut Instruction,
) -> Option<Encoded> {
    try_fast!(builder.target, build_in(builder, arguments, instruction));
    None
}

/// The same for encoding. It takes the instructions that it can decode.
#[inline(always)]
pub fn encode(instruction: &Instruction) -> Option<Encoded> {
    try_fast!(instruction.target(), encode(instruction));
    None
}
