//! Code, which stays as bytes until something asks for its instructions.

use std::borrow::Cow;

use gpuisa::{Instruction, Scan, Target};

use super::reference::Place;

const DATA_ROW: usize = 16;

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
    /// The index of its function's first part.
    pub(crate) function: usize,
}

/// A kernel or another function: a run of parts.
///
/// ```
/// use gpuisa_program::{model::Module, object::Options};
///
/// # let file = include_bytes!(concat!(env!("CARGO_MANIFEST_DIR"), "/../examples/kernels/saxpy.hsaco"));
/// let module = Module::read(file, Options::default())?;
/// let function = module.functions().next().unwrap();
/// let instructions = function.items().filter_map(|item| item.decoded.ok());
/// assert_eq!(instructions.filter(|it| it.flow() == gpuisa::Flow::End).count(), 1);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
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

/// An instruction that is only scanned, or bytes that are not one.
#[derive(Clone, Copy)]
pub(crate) struct Step<'a> {
    pub address: u64,
    pub bytes: &'a [u8],
    pub scan: Option<Scan>,
}

impl Step<'_> {
    pub fn end(&self) -> u64 {
        self.address + self.bytes.len() as u64
    }

    #[inline]
    pub fn branch_target(&self, target: Target) -> Option<u64> {
        self.scan.filter(|scan| scan.may_have_target)?;
        gpuisa::decode(target, self.bytes).as_ref().ok()?.branch_target(self.address)
    }
}

impl<'a> Part<'a> {
    /// Code without a symbol.
    pub fn new(target: Target, address: u64, code: &'a [u8]) -> Self {
        let (symbol, symbol_size, starts_function, starts_kernel, is_data) = Default::default();
        Self {
            symbol,
            symbol_size,
            starts_function,
            starts_kernel,
            is_data,
            target,
            address,
            code,
            function: 0,
        }
    }

    /// The address behind its last byte.
    pub fn end(&self) -> u64 {
        self.address + self.code.len() as u64
    }

    /// The same for some of its bytes.
    pub(crate) fn within(&self, range: std::ops::Range<u64>) -> Self {
        let [start, end] = [range.start, range.end].map(|it| it.clamp(self.address, self.end()));
        let code = &self.code[(start - self.address) as usize..(end - self.address) as usize];
        Self { is_data: self.is_data, ..Self::new(self.target, start, code) }
    }

    /// As [`items`](Self::items) without the operands, and so much faster. Data comes in rows.
    #[inline]
    pub(crate) fn steps(&self) -> impl Iterator<Item = Step<'a>> + use<'a> {
        let Self { target, mut address, mut code, is_data, .. } = *self;
        std::iter::from_fn(
            #[inline(always)]
            move || {
                let (scan, length) = match is_data {
                    _ if code.is_empty() => return None,
                    true => (None, DATA_ROW.min(code.len())),
                    false => scanned(target, code),
                };
                let step = Step { address, bytes: &code[..length], scan };
                (address, code) = (step.end(), &code[step.bytes.len()..]);
                Some(step)
            },
        )
    }

    /// They cover every byte of code. Data has none.
    #[inline]
    pub fn items(&self) -> impl Iterator<Item = Item<'a>> + use<'a> {
        let Self { target, mut address, code, is_data, .. } = *self;
        let mut rest = if is_data { &[] } else { code };
        std::iter::from_fn(
            #[inline(always)]
            move || {
                let decoded = (!rest.is_empty()).then(|| gpuisa::decode(target, rest))?;
                let length =
                    decoded.as_ref().map_or_else(|_| scanned(target, rest).1, Instruction::length);
                let item = Item { address, bytes: &rest[..length], decoded };
                (address, rest) = (item.end(), &rest[length..]);
                Some(item)
            },
        )
    }
}

/// What `code` starts with, and how many bytes that takes. Bytes that do not decode go by this too, so
/// that every walk through code has the same steps.
#[inline(always)]
pub(crate) fn scanned(target: Target, code: &[u8]) -> (Option<Scan>, usize) {
    match gpuisa::scan(target, code) {
        Ok(scan) => (Some(scan), scan.length),
        Err(error) => {
            (None, error.length().unwrap_or(target.instruction_alignment()).min(code.len()))
        }
    }
}

impl<'a> Function<'a> {
    /// Where it starts.
    pub fn address(&self) -> u64 {
        self.parts[0].address
    }

    /// The same, with its section.
    pub(crate) fn start(&self) -> Place {
        Place { section: self.section, address: self.address() }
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
