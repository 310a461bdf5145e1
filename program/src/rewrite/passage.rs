//! A run of old code, and what an edit makes of it.

use std::borrow::Cow;
use std::ops::Range;

use crate::model::{Half, Place, Step};
use crate::object::amd::RelocationKind;

pub struct Passage<'a> {
    pub section: usize,
    /// Addresses, at which instructions start.
    pub old: Range<u64>,
    /// With one [`Entry::Label`] for each old instruction.
    pub entries: Vec<Entry<'a>>,
}

pub enum Entry<'a> {
    Line(Line<'a>),
    /// What led to this old address now leads here.
    Label(u64),
    /// A place that new code refers to, by its number.
    Anchor(usize),
}

/// An instruction, or bytes that are not one.
pub struct Line<'a> {
    pub code: Cow<'a, [u8]>,
    /// The address of the old instruction that it is, though its operands may be new.
    pub origin: Option<u64>,
    /// The same, or that of one with another opcode whose place it takes.
    pub stands_for: Option<u64>,
    /// Whether it also means what it did.
    pub is_kept: bool,
    /// Whether it holds a distance between labels of its text, so that no gap may open in that.
    pub is_rigid: bool,
    /// What it refers to, in place of what its origin did.
    pub tie: Option<Box<Tie>>,
}

#[derive(Clone, Copy)]
pub enum Goal {
    Old(Place),
    Anchor(usize),
}

pub enum Tie {
    /// Layout aims it.
    Branch(Goal),
    /// A branch that layout has found to leave its section.
    Exit(Goal),
    /// An operand that holds the address of `to`, less that of `from`, plus `addend`.
    Operand { operand: usize, half: Half, to: Goal, from: Base, addend: i64 },
    /// A literal for a linker to fill in.
    Relocation { kind: RelocationKind, symbol: usize, from: Base, addend: i64 },
    /// The text gives a number where the instruction at this old address held a reference.
    Number(u64),
}

/// What a distance counts from.
#[derive(Clone, Copy)]
pub enum Base {
    Zero,
    /// The literal that holds it.
    Literal,
    /// The end of the `s_getpc_b64` that was before this old address.
    Behind(u64),
}

impl<'a> Line<'a> {
    pub fn kept(step: &Step<'a>) -> Self {
        Self {
            origin: Some(step.address),
            stands_for: Some(step.address),
            is_kept: true,
            ..Self::new(step.bytes)
        }
    }

    pub fn new(code: impl Into<Cow<'a, [u8]>>) -> Self {
        Self {
            code: code.into(),
            origin: None,
            stands_for: None,
            is_kept: false,
            is_rigid: false,
            tie: None,
        }
    }
}

impl<'a> Passage<'a> {
    pub fn lines(&self) -> impl Iterator<Item = &Line<'a>> {
        self.entries.iter().filter_map(Entry::line)
    }
}

impl<'a> Entry<'a> {
    pub fn line(&self) -> Option<&Line<'a>> {
        let Self::Line(line) = self else { return None };
        Some(line)
    }

    pub fn line_mut(&mut self) -> Option<&mut Line<'a>> {
        let Self::Line(line) = self else { return None };
        Some(line)
    }
}
