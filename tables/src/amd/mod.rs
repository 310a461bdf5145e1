//! The shape of the AMD tables.
//!
//! The top bits of a word pick a [`Format`], its opcode field picks a [`Row`], and a few more bits
//! pick one of the row's [`Shape`]s. A row and a shape together are a form.
//!
//! The instruction sets of a [`Family`] share one set of tables. Those hold each distinct part once,
//! and refer to it by a small index, so that a family fits in firmware.

mod behaviour;
mod bits;
mod code;
#[cfg(feature = "fast")]
pub mod fast;
pub mod hazard;
mod kernel;
mod mnemonics;
mod modifier;
mod shape;
mod slot;

pub use behaviour::*;
pub use bits::*;
pub use code::*;
pub use kernel::*;
pub use mnemonics::*;
pub use modifier::*;
pub use shape::*;
pub use slot::*;

use crate::names::NameTable;
use crate::symbols::{Symbols, Syntax};

/// The most operands that an instruction has: four in each half of VOPD.
pub const MOST_OPERANDS: usize = 8;

/// One AMD instruction set.
pub struct Isa {
    /// The tables that it shares with its relatives.
    pub family: &'static Family,
    /// Which of the family's shapes it has, in wave32 and in wave64.
    pub presence: [Presence; 2],
    /// Its place among all of AMD's.
    pub number: u8,
    /// A bit for each register file that decodes, but that its chips do not have.
    pub withdrawn_files: u32,
    /// Symbolic immediates.
    pub symbols: &'static Symbols,
    /// The names that it does not share with the whole family: each one's number in
    /// [`Family::mnemonics`], and its opcode. An opcode's mnemonic comes before its other names.
    pub own_names: &'static [[u16; 2]],
}

impl Isa {
    /// Which of the family's shapes it has at all.
    #[inline]
    pub const fn presence_in_either_wave(&self) -> Presence {
        Presence(self.presence[0].0 | self.presence[1].0)
    }
}

impl core::ops::Deref for Isa {
    type Target = Family;

    #[inline]
    fn deref(&self) -> &Family {
        self.family
    }
}

/// A bit for each group that a target is in. A group is a set of a family's instruction sets and wave
/// sizes that have the same shape, and group 0 is empty.
#[derive(Clone, Copy)]
pub struct Presence(pub u64);

impl Presence {
    /// Whether the target is in the group whose number is the low six bits of `group`.
    #[inline]
    pub const fn includes(self, group: u8) -> bool {
        self.0.wrapping_shr(group as u32) & 1 != 0
    }
}

/// The tables behind one Cargo feature.
pub struct Family {
    /// For each value of a word's top nine bits, its index in `formats`.
    pub dispatch: [u8; 512],
    /// The first has no rows, and stands for every unknown prefix.
    pub formats: [Format; length::FORMATS],
    /// Every format's rows by opcode field, and then the displaced ones.
    pub rows: [Row; length::ROWS],
    /// The place of each displaced row, which another opcode has taken.
    pub displaced: &'static [u16],
    /// The index of the first displaced row.
    pub first_displaced: u16,
    /// Its place among the families that are built in.
    pub number: u8,
    /// Every row's shapes. Rows with the same operands and traits share theirs.
    pub shapes: [ShapeEntry; length::SHAPES],
    /// The shapes' layouts.
    pub layouts: [Layout; length::LAYOUTS],
    /// The layouts' operands, as indices in `held_operands`.
    pub held_lists: [u8; length::HELD_LISTS],
    /// How operands are held: an index in `fields`, and one in `codings`.
    pub held_operands: [[u8; 2]; length::HELD_OPERANDS],
    /// Where they are held.
    pub fields: [OperandField; length::FIELDS],
    /// What their fields mean.
    pub codings: [Coding; length::CODINGS],
    /// The shapes' operands, as indices in `types`.
    pub type_lists: [u8; length::TYPE_LISTS],
    /// What operands are.
    pub types: [OperandType; length::TYPES],
    /// The layouts' first words.
    pub first_words: [FrameEntry; length::FIRST_WORDS],
    /// Their other words. Apart, both kinds need only a byte as an index.
    pub later_words: [FrameEntry; length::LATER_WORDS],
    /// Those words when they are blank.
    pub frame_values: [u32; length::FRAME_VALUES],
    /// Their masks.
    pub frame_masks: [u32; length::FRAME_MASKS],
    /// The layouts' kinds.
    pub kinds: [Kind; length::KINDS],
    /// The shapes' behaviours.
    pub behaviours: [Behaviour; length::BEHAVIOURS],
    /// The behaviours' rules.
    pub rule_sets: [Rules; length::RULE_SETS],
    /// The layouts' sets of modifiers.
    pub modifier_sets: [ModifierSet; length::MODIFIER_SETS],
    /// The default values of a set, each in its entry of [`PLACES`].
    pub modifier_defaults: [u64; length::MODIFIER_DEFAULTS],
    /// The members of the sets, as indices in `modifier_fields`.
    pub modifier_lists: [u8; length::MODIFIER_LISTS],
    /// Where modifiers are held.
    pub modifier_fields: [ModifierField; length::MODIFIER_FIELDS],
    /// What each operand code means.
    pub codes: Codes,
    /// The names of its opcodes.
    pub mnemonics: Mnemonics,
}

impl Family {
    /// A row of this opcode. Any other row that it has is a displaced one.
    #[inline(always)]
    pub fn row_of(&self, opcode: u16) -> Option<u16> {
        let index = OPCODE_INDICES.get(usize::from(self.number))?;
        let (block, bit) = (index.blocks.get(usize::from(opcode / 32))?, 1 << (opcode % 32));
        let rank = usize::from(block.earlier) + (block.present & (bit - 1)).count_ones() as usize;
        index.rows.get(rank).copied().filter(|_| block.present & bit != 0)
    }
}

/// The instructions that share a prefix and an opcode field.
pub struct Format {
    /// The bits of the opcode that each part of its field holds.
    pub op_masks: [u16; 2],
    /// Rotating the first word right by these brings each part into place.
    pub op_rotations: [u8; 2],
    /// The index in [`Family::rows`] of opcode 0. A format such as VOP2 lies within the rows of VOP3.
    pub first_row: u16,
    /// One more than its highest opcode.
    pub row_count: u16,
    /// Its size in bytes, without a literal or an extension.
    pub length: u8,
    /// The start and width of each field that can call for more words, whatever the opcode.
    pub sources: [[u8; 2]; 3],
}

impl Format {
    /// The value of the opcode field.
    #[inline]
    pub const fn op(&self, word: u32) -> u16 {
        let ([low, high], [low_turn, high_turn]) = (self.op_masks, self.op_rotations);
        word.rotate_right(low_turn as u32) as u16 & low
            | word.rotate_right(high_turn as u32) as u16 & high
    }

    /// A first word with nothing but this opcode field.
    #[inline]
    pub const fn place(&self, op: u16) -> u32 {
        let ([low, high], [low_turn, high_turn]) = (self.op_masks, self.op_rotations);
        ((op & low) as u32).rotate_left(low_turn as u32)
            | ((op & high) as u32).rotate_left(high_turn as u32)
    }

    /// The index in [`Family::rows`] for this value of the opcode field.
    #[inline]
    pub fn row(&self, op: u16) -> Option<u16> {
        (op < self.row_count).then(|| self.first_row.wrapping_add(op))
    }
}

/// One value of a format's opcode field.
#[derive(Clone, Copy)]
pub struct Row(pub [u8; 3]);

impl Row {
    /// One for a place without an opcode.
    pub const NONE: Self = Self([u8::MAX; 3]);

    /// The opcode's number.
    #[inline]
    pub const fn opcode(self) -> u16 {
        u16::from_le_bytes([self.0[0], self.0[1]]) & 0xfff
    }

    /// The first of its shapes in [`Family::shapes`]. It is past the end where there is no such opcode.
    #[inline]
    pub const fn shape(self) -> u16 {
        u16::from_le_bytes([self.0[1], self.0[2]]) >> 4
    }
}

/// A family's rows by opcode. It stands apart, so that firmware that builds nothing does not link it.
#[allow(dead_code, reason = "there is none without an AMD family")]
struct OpcodeIndex {
    blocks: &'static [OpcodeBlock],
    rows: &'static [u16],
}

/// 32 opcode numbers.
#[allow(dead_code, reason = "the same")]
struct OpcodeBlock {
    /// A bit for each that the family has.
    present: u32,
    /// How many it has below these.
    earlier: u16,
}

/// The item at `index`. Every index comes from the tables, so the fallback is never taken.
#[inline]
fn item<T>(items: &'static [T], index: impl Into<usize>, fallback: &'static T) -> &'static T {
    items.get(index.into()).unwrap_or_else(|| {
        core::hint::cold_path();
        fallback
    })
}

/// The same for plain numbers.
#[inline]
fn value<T: Copy + Default>(items: &[T], index: impl Into<usize>) -> T {
    items.get(index.into()).copied().unwrap_or_default()
}

include!(concat!(env!("OUT_DIR"), "/amd.rs"));
