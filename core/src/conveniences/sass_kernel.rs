//! What a SASS kernel starts with. The driver puts it in constant bank 0, at places that differ between
//! architectures.
//!
//! ```
//! use gpuisa::sass::{c, kernel::Start};
//! use gpuisa::{Axis, Target};
//!
//! let start = Start::new(Target::SM_120, 12)?;
//! assert_eq!((start.argument(8), start.block_size(Axis::X)), (c(0, 0x388), c(0, 0x360)));
//! # Ok::<(), gpuisa::Error>(())
//! ```

use gpuisa_tables::cubin::{self, MOST_ARGUMENTS, SMALL_ARGUMENTS};

use crate::sass::{Constant, c};
use crate::{Axis, Error, ErrorKind, Target};

/// The places of what a kernel starts with.
#[derive(Clone, Copy, Debug)]
pub struct Start {
    facts: &'static cubin::Start,
    arguments: u16,
}

impl Start {
    /// For a kernel with this many bytes of arguments. On some architectures, over 4,352 lie elsewhere.
    pub fn new(target: Target, arguments_size: u32) -> Result<Self, Error> {
        let not_sass = || Error::new(ErrorKind::NotOnTarget, "{} has no SASS kernels").with(target);
        let facts = &cubin::of_chip(target.number()).ok_or_else(not_sass)?.start;
        if arguments_size > MOST_ARGUMENTS {
            let message = "the arguments take {} bytes, but a kernel can have only {}";
            let error = Error::new(ErrorKind::DoesNotFit, message);
            return Err(error.with(arguments_size).with(MOST_ARGUMENTS));
        }
        let [small, large] = facts.arguments;
        Ok(Self { facts, arguments: if arguments_size > SMALL_ARGUMENTS { large } else { small } })
    }

    /// The argument that is `offset` bytes from the first.
    pub fn argument(self, offset: u16) -> Constant {
        c(0, i32::from(self.arguments) + i32::from(offset))
    }

    /// The top of the thread's stack, which compilers load into `R1`.
    pub fn stack_pointer(self) -> Constant {
        c(0, self.facts.stack_pointer.into())
    }

    /// The 64 bits for the `desc[UR4]` of an access to global memory. sm_75 has none.
    pub fn global_descriptor(self) -> Option<Constant> {
        self.facts.global_descriptor.map(|offset| c(0, offset.into()))
    }

    /// How many threads a block has.
    pub fn block_size(self, axis: Axis) -> Constant {
        c(0, axis.pick(self.facts.block_size).into())
    }

    /// How many blocks the grid has.
    pub fn grid_size(self, axis: Axis) -> Constant {
        c(0, axis.pick(self.facts.grid_size).into())
    }

    /// The address of the kernel's own shared memory. The system keeps what lies below.
    pub fn shared_memory(self) -> u32 {
        self.facts.shared_memory.into()
    }
}
