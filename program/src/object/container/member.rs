//! One of the things that a container holds.

use std::fmt;

use gpuisa::Target;

use crate::Result;

/// A code object, a cubin, or what a compiler has put beside them.
#[non_exhaustive]
pub struct Member<'a> {
    /// How many members come before it, of any content.
    pub index: usize,
    /// What the containers around it call it, from the outermost on: `blur.o, sm_86`. It may be
    /// empty or the same as another's, and is not fit for a path.
    pub name: String,
    /// What it is.
    pub content: Content,
    pub(super) unpack: &'a dyn Fn() -> Result<&'a [u8]>,
}

/// What a [`Member`] is.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Content {
    /// A code object or a cubin.
    Code(Target),
    /// The same for a chip that gpuisa lacks, which it names.
    OtherChip(String),
    /// PTX, which the driver compiles.
    Ptx,
    /// LLVM's or NVVM's bitcode.
    Bitcode,
    /// Anything else.
    Other,
}

impl<'a> Member<'a> {
    /// Its bytes, which may be unpacked only now.
    pub fn bytes(&self) -> Result<&'a [u8]> {
        (self.unpack)()
    }
}

impl Content {
    /// Code for the chip of this name.
    pub(super) fn for_chip(name: String) -> Self {
        name.parse().map_or(Self::OtherChip(name), Self::Code)
    }
}

impl fmt::Display for Content {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Code(target) => target.fmt(f),
            Self::OtherChip(name) => write!(f, "{} (unknown to gpuisa)", name.escape_debug()),
            Self::Ptx => f.write_str("PTX"),
            Self::Bitcode => f.write_str("bitcode"),
            Self::Other => f.write_str("other data"),
        }
    }
}
