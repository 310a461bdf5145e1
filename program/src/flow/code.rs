//! The instructions of a graph, by their indices.

use gpuisa::Instruction;

use crate::model::{Function, Part};

const PAGE: u64 = 256;

/// An instruction, and where it is.
#[derive(Clone, Copy, Debug)]
#[non_exhaustive]
pub struct Located {
    /// Where it starts.
    pub address: u64,
    /// The instruction.
    pub instruction: Instruction,
}

impl Located {
    /// The address behind its last byte.
    pub fn end(&self) -> u64 {
        self.address + self.instruction.length() as u64
    }
}

/// A function's instructions, without data and without bytes that do not decode. Each is decoded when it is asked
/// for, since it would take up to 38 times its bytes to keep.
#[derive(Clone, Debug)]
pub struct Code<'a> {
    parts: &'a [Part<'a>],
    /// Where each starts within its page. The first page is at the first part's address.
    offsets: Vec<u8>,
    /// The index of the first that starts in each page, or behind it.
    pages: Vec<usize>,
    /// The instructions that do not start where the one before ends, in order.
    pub(super) gaps: Vec<usize>,
    /// Those that can lead elsewhere than to the next, in order.
    pub(super) turns: Vec<usize>,
}

impl<'a> Code<'a> {
    pub(super) fn new(function: Function<'a>) -> Self {
        let (parts, mut end) = (function.parts, function.address());
        let mut code = Self {
            parts,
            offsets: Vec::new(),
            pages: Vec::new(),
            gaps: Vec::new(),
            turns: Vec::new(),
        };
        for item in function.items() {
            let Ok(instruction) = &item.decoded else { continue };
            let (index, offset) = (code.offsets.len(), item.address - function.address());
            code.pages.resize((offset / PAGE) as usize + 1, index);
            code.gaps.extend((item.address != end).then_some(index));
            code.turns.extend((instruction.flow() != gpuisa::Flow::Next).then_some(index));
            code.offsets.push((offset % PAGE) as u8);
            end = item.end();
        }
        code
    }

    /// How many there are.
    pub fn len(&self) -> usize {
        self.offsets.len()
    }

    /// Whether there is none.
    pub fn is_empty(&self) -> bool {
        self.offsets.is_empty()
    }

    /// Where the one with this index starts.
    pub fn address(&self, index: usize) -> u64 {
        let page = self.pages.partition_point(|&first| first <= index) - 1;
        self.parts[0].address + page as u64 * PAGE + u64::from(self.offsets[index])
    }

    /// The one with this index.
    #[inline]
    pub fn at(&self, index: usize) -> Located {
        self.with_bytes(index).0
    }

    /// The same, with the code that starts there.
    #[inline]
    pub(crate) fn with_bytes(&self, index: usize) -> (Located, &'a [u8]) {
        let address = self.address(index);
        let part = &self.parts[self.parts.partition_point(|it| it.address <= address) - 1];
        let code = &part.code[(address - part.address) as usize..];
        let instruction = gpuisa::decode(part.target, code).expect("it has been decoded before");
        (Located { address, instruction }, code)
    }

    /// All of them.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = Located> + ExactSizeIterator {
        (0..self.len()).map(|index| self.at(index))
    }

    /// The index of the last that starts at `address` or before it.
    pub(super) fn index_up_to(&self, address: u64) -> Option<usize> {
        let offset = address.checked_sub(self.parts[0].address)?;
        let first_in = |page: u64| self.pages.get(page as usize).copied().unwrap_or(self.len());
        let [first, end] = [offset / PAGE, offset / PAGE + 1].map(first_in);
        let within = self.offsets[first..end].partition_point(|&it| u64::from(it) <= offset % PAGE);
        (first + within).checked_sub(1)
    }

    /// The index of the one that starts at `address`.
    pub fn index_at(&self, address: u64) -> Option<usize> {
        self.index_up_to(address).filter(|&index| self.address(index) == address)
    }
}
