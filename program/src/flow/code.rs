//! The instructions of a graph, by their indices.

use gpuisa::Instruction;

use crate::model::{Function, Part};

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
    /// From the first part's address.
    offsets: Vec<u32>,
    /// The instructions that do not start where the one before ends, in order.
    pub(super) gaps: Vec<usize>,
    /// Those that can lead elsewhere than to the next, in order.
    pub(super) turns: Vec<usize>,
}

impl<'a> Code<'a> {
    pub(super) fn new(function: Function<'a>) -> Self {
        let (parts, mut end) = (function.parts, function.address());
        let mut code = Self { parts, offsets: Vec::new(), gaps: Vec::new(), turns: Vec::new() };
        for item in function.items() {
            let offset = u32::try_from(item.address - function.address());
            let (Ok(instruction), Ok(offset)) = (&item.decoded, offset) else { continue };
            let index = code.offsets.len();
            code.gaps.extend((item.address != end).then_some(index));
            code.turns.extend((instruction.flow() != gpuisa::Flow::Next).then_some(index));
            code.offsets.push(offset);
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
        self.parts[0].address + u64::from(self.offsets[index])
    }

    /// The one with this index.
    #[inline]
    pub fn at(&self, index: usize) -> Located {
        let address = self.address(index);
        let part = &self.parts[self.parts.partition_point(|it| it.address <= address) - 1];
        let decoded = gpuisa::decode(part.target, &part.code[(address - part.address) as usize..]);
        Located { address, instruction: decoded.expect("it has been decoded before") }
    }

    /// All of them.
    pub fn iter(&self) -> impl DoubleEndedIterator<Item = Located> + ExactSizeIterator {
        (0..self.len()).map(|index| self.at(index))
    }

    /// The index of the last that starts at `address` or before it.
    pub(super) fn index_up_to(&self, address: u64) -> Option<usize> {
        let offset = address.checked_sub(self.parts[0].address)?;
        self.offsets.partition_point(|&it| u64::from(it) <= offset).checked_sub(1)
    }

    /// The index of the one that starts at `address`.
    pub fn index_at(&self, address: u64) -> Option<usize> {
        self.index_up_to(address).filter(|&index| self.address(index) == address)
    }
}
