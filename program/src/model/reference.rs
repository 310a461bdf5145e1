//! References: the places in code that hold an address or a distance.

use super::words::Words;

/// An address in a section.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct Place {
    /// The section's index.
    pub section: usize,
    /// The address, which only a linked file counts from anywhere but the section's start.
    pub address: u64,
}

/// What an address between two instructions stands for. They part when code is put in between.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Side {
    /// Right behind the earlier instruction, as a return address is.
    Behind,
    /// Behind all that is put after the earlier instruction, as the end of a function is.
    End,
    /// Before all that is put before the later instruction, as the target of a branch is.
    Label,
    /// The later instruction itself, or a byte of it.
    Instruction,
}

/// A place, and what it stays with.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Point {
    /// Where it is now.
    pub place: Place,
    /// What it stays with.
    pub side: Side,
}

impl Place {
    /// The point on this side of it.
    pub fn on(self, side: Side) -> Point {
        Point { place: self, side }
    }

    /// The place `distance` bytes further on.
    pub fn plus(self, distance: i64) -> Self {
        Self { address: self.address.wrapping_add_signed(distance), ..self }
    }
}

/// What the code of one section refers to. Each list is in the order of its sites.
#[derive(Clone, Debug, Default)]
#[non_exhaustive]
pub struct References {
    /// Where instructions start, and the bytes between them that are none.
    pub starts: Words,
    /// What the instructions with a [branch target](gpuisa::Instruction::branch_target) aim at.
    pub branch_targets: Words,
    /// The operands that hold an address or a distance.
    pub operands: Vec<Reference>,
    /// The addresses that a jump table leads to.
    pub table_targets: Vec<u64>,
    /// SASS: each branch through such a table, with the addresses in it.
    pub(crate) tables: Vec<(u64, Vec<u64>)>,
    /// What cannot be followed.
    pub obstacles: Vec<Obstacle>,
    /// AMD: each instruction that adds a relocation to the program counter, and the address that was read.
    pub(crate) bases: Vec<(u64, u64)>,
}

/// An operand that holds an address, or the distance between two.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Reference {
    /// The address of its instruction.
    pub site: u64,
    /// Its index in that instruction.
    pub operand: usize,
    /// How much of the value it holds.
    pub half: Half,
    /// All of the value. It changes by as much as `to` moves, less as much as `from` does.
    pub value: i64,
    /// What it refers to.
    pub to: Point,
    /// What it counts from, if not from the address 0.
    pub from: Option<Point>,
}

/// How much of a 64-bit value some bits hold.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Half {
    /// Its low 32 bits.
    Low,
    /// Its high 32 bits.
    High,
    /// All of it.
    Whole,
}

impl Half {
    /// That part of `value`, with the sign of its highest bit.
    pub fn of(self, value: i64) -> i64 {
        match self {
            Self::Low => (value as i32).into(),
            Self::High => value >> 32,
            Self::Whole => value,
        }
    }
}

/// An instruction that works out an address in a way that gpuisa cannot follow. An edit that would
/// change its distance from any of `reach` is refused.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Obstacle {
    /// Its address.
    pub site: u64,
    /// The addresses of its own section that it may mean, or `None` for anything in the file.
    pub reach: Option<std::ops::Range<u64>>,
    /// Completes "the s_getpc_b64 at blur+0x10 …".
    pub why: &'static str,
}

/// What a kind of relocation fills in.
#[derive(Clone, Copy)]
pub(crate) struct RelocationField {
    pub bits: BitField,
    pub half: Half,
    /// Whether it counts from its own site.
    pub is_relative: bool,
}

/// Up to 64 bits of the 16 bytes at a relocation's site, which hold a value without its `shift` low bits.
#[derive(Clone, Copy)]
pub(crate) struct BitField {
    pub start: u32,
    pub width: u32,
    pub shift: u32,
}

impl BitField {
    /// The value, with its sign. `None` if `bytes` are too few.
    pub fn get(self, bytes: &[u8]) -> Option<i64> {
        let high = (self.word(bytes)? >> self.start) as i64;
        Some(high << (64 - self.width) >> (64 - self.width) << self.shift)
    }

    /// `None` if `bytes` are too few.
    pub fn set(self, bytes: &mut [u8], value: i64) -> Option<()> {
        let mask = ((1u128 << self.width) - 1) << self.start;
        let word = self.word(bytes)? & !mask | ((value >> self.shift) as u128) << self.start & mask;
        bytes[..self.length()].copy_from_slice(&word.to_le_bytes()[..self.length()]);
        Some(())
    }

    pub fn length(self) -> usize {
        (self.start + self.width).div_ceil(8) as usize
    }

    fn word(self, bytes: &[u8]) -> Option<u128> {
        Some(bytes.get(..self.length())?.iter().rfold(0, |all, &byte| all << 8 | u128::from(byte)))
    }
}
