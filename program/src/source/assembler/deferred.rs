//! What waits until every symbol is known.

use std::ops::Range;

use gpuisa::Target;

use crate::model::Declaration;
use crate::object::amd::RelocationKind;
use crate::source::directive::Block;
use crate::source::instruction::Context;
use crate::source::symbols::Here;
use crate::source::text::Kept;
use crate::source::value::Anchor;

pub struct Fixup {
    pub job: Job,
    pub text: Kept,
    pub here: Here,
    pub chunk: usize,
    /// The bytes that it fills in.
    pub room: Range<usize>,
}

/// What the text of a [`Fixup`] is.
pub enum Job {
    Instruction(Context),
    /// An integer that fills the room.
    Integer,
    /// The size of the symbol with this number.
    Size(usize),
    /// The kernel's name, or the directive where the block has none.
    Block(Block, Vec<Field>),
}

/// A line of a descriptor or of an `amd_kernel_code_t`.
pub struct Field {
    pub name: String,
    /// The line, and where in that its value starts.
    pub text: Kept,
    pub value: usize,
    pub here: Here,
}

/// Bits that are left to the linker.
pub struct Unlinked {
    pub chunk: usize,
    pub offset: u64,
    pub kind: RelocationKind,
    pub anchor: Anchor,
    pub addend: i64,
}

/// A block whose end is still to come.
pub struct OpenBlock {
    pub block: Block,
    pub start: Kept,
    /// A descriptor's kernel.
    pub kernel: Kept,
    pub fields: Vec<Field>,
    /// Those of metadata.
    pub lines: Vec<Kept>,
}

/// A `.kernel`.
pub struct ShortKernel {
    pub name: Kept,
    pub declaration: Declaration,
    /// From its label on.
    pub start: Option<(Here, Target)>,
    /// A `.wave_size` that is not its own, and where its section ended then.
    pub strays: Option<(Kept, u64)>,
}
