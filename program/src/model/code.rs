//! Code, which stays as bytes until something asks for its instructions.

use std::borrow::Cow;

use gpuisa::{Instruction, Target};

/// The bytes from one symbol to the next. Decoding starts afresh at each part.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Part<'a> {
    /// The name of the symbol that starts it.
    pub symbol: Option<Cow<'a, str>>,
    /// What that symbol says, which may take in later parts, leave out padding, or be 0.
    pub symbol_size: u64,
    /// Whether it starts a function. If not, its symbol is a label within one.
    pub starts_function: bool,
    /// Whether that function is a kernel.
    pub starts_kernel: bool,
    /// Whether it is data among the code, such as an `amd_kernel_code_t`.
    pub is_data: bool,
    /// The chip, in the wave size of this code.
    pub target: Target,
    /// Where it starts.
    pub address: u64,
    /// Its bytes.
    pub code: &'a [u8],
}

/// A kernel or another function: a run of parts.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Function<'a> {
    /// Its symbol's name. Raw code has none.
    pub name: Option<&'a str>,
    /// The index of its section.
    pub section: usize,
    /// Its parts, of which there is at least one. The last may end with padding.
    pub parts: &'a [Part<'a>],
}

/// An instruction, or bytes that are not one.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Item<'a> {
    /// Where it starts.
    pub address: u64,
    /// Its bytes.
    pub bytes: &'a [u8],
    /// The instruction, or why the bytes are none.
    pub decoded: Result<Instruction, gpuisa::Error>,
}

impl<'a> Part<'a> {
    /// Code without a symbol.
    pub fn new(target: Target, address: u64, code: &'a [u8]) -> Self {
        let (symbol, symbol_size, starts_function, starts_kernel, is_data) = Default::default();
        Self { symbol, symbol_size, starts_function, starts_kernel, is_data, target, address, code }
    }

    /// The address behind its last byte.
    pub fn end(&self) -> u64 {
        self.address + self.code.len() as u64
    }

    /// They cover every byte of code. Data has none.
    #[inline]
    pub fn items(&self) -> impl Iterator<Item = Item<'a>> + use<'a> {
        let Self { target, address, code, is_data, .. } = *self;
        let mut instructions = gpuisa::instructions(target, if is_data { &[] } else { code });
        std::iter::from_fn(
            #[inline(always)]
            move || {
                let (offset, decoded) = instructions.next()?;
                let bytes = &code[offset..instructions.offset()];
                Some(Item { address: address + offset as u64, bytes, decoded })
            },
        )
    }
}

impl<'a> Function<'a> {
    /// Where it starts.
    pub fn address(&self) -> u64 {
        self.parts[0].address
    }

    /// The address behind it and its padding.
    pub fn end(&self) -> u64 {
        self.parts[self.parts.len() - 1].end()
    }

    /// Whether a launch starts it, and not a call.
    pub fn is_kernel(&self) -> bool {
        self.parts[0].starts_kernel
    }

    /// The chip, in the wave size of this function.
    pub fn target(&self) -> Target {
        self.parts[0].target
    }

    /// Its instructions.
    pub fn items(&self) -> impl Iterator<Item = Item<'a>> + use<'a> {
        self.parts.iter().flat_map(Part::items)
    }
}

impl Item<'_> {
    /// The address behind its last byte.
    pub fn end(&self) -> u64 {
        self.address + self.bytes.len() as u64
    }
}

/// What a file says of the start of a kernel.
#[derive(Clone, Copy, Default)]
pub(crate) struct Entry {
    /// The chip in the kernel's wave size, where the file states one.
    pub target: Option<Target>,
    /// How many bytes of data stand between its symbol and its first instruction.
    pub header_length: u64,
}
