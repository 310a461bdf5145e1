//! Shapes: all of a form but its opcode.

use core::ops::Range;

use super::{
    BANKS, Behaviour, Coding, Effects, Family, ModifierField, ModifierSet, OperandField,
    OperandType, Presence, Rules, Slot, Words, item, value,
};

/// A shape, as the tables hold it: its layout, and what differs from opcode to opcode.
#[derive(Clone, Copy)]
pub struct ShapeEntry(u32);

impl ShapeEntry {
    /// One that no target has.
    const NONE: Self = Self(u32::MAX << 3);

    /// `type_list` is its first index in [`Family::type_lists`], and `is_last` tells that the next shape is
    /// another row's.
    #[allow(dead_code, reason = "there is none without an AMD family")]
    pub(super) const fn new(
        layout: u32,
        type_list: u32,
        operand_count: u32,
        behaviour: u32,
        is_last: bool,
    ) -> Self {
        assert!(operand_count < 8);
        Self(
            behaviour << 24 | layout << 14 | type_list << 4 | (is_last as u32) << 3 | operand_count,
        )
    }
}

/// Where a shape has its operands, its modifiers and its other bits, and who has it.
pub struct Layout {
    /// Its first index in [`Family::held_lists`] times 64, plus the group that has it.
    operands: u16,
    /// The index of each word, among [`Family::first_words`] for the first and [`Family::later_words`] for
    /// the others.
    words: [u8; 4],
    kind: u8,
    modifier_set: u8,
}

impl Layout {
    const NONE: Self = Self::new(0, 0, [u8::MAX; 4], u8::MAX, u8::MAX);

    pub(super) const fn new(
        held_list: u16,
        group: u16,
        words: [u8; 4],
        kind: u8,
        modifier_set: u8,
    ) -> Self {
        Self { operands: held_list * 64 + group, words, kind, modifier_set }
    }
}

/// A shape, with the tables that its parts are in.
#[derive(Clone, Copy)]
pub struct Shape {
    family: &'static Family,
    entry: u32,
}

impl Shape {
    /// The shape at `index`. Past the end, it is one that no target has.
    #[inline]
    pub fn new(family: &'static Family, index: u16) -> Self {
        Self { family, entry: item(&family.shapes, index, &ShapeEntry::NONE).0 }
    }

    #[inline]
    fn layout(self) -> &'static Layout {
        item(&self.family.layouts, (self.entry >> 14) as u16 & 0x3ff, &Layout::NONE)
    }

    /// Whether the next shape is another row's.
    #[inline]
    pub fn is_last(self) -> bool {
        self.entry & 8 != 0
    }

    /// Whether a target has it.
    #[inline]
    pub fn is_in(self, presence: Presence) -> bool {
        presence.includes(self.layout().operands as u8)
    }

    /// How many operands it has.
    #[inline]
    pub fn operand_count(self) -> usize {
        self.entry as usize % 8
    }

    /// How many of those are results, which come first.
    #[inline]
    pub fn result_count(self) -> usize {
        self.behaviour().results.into()
    }

    /// Its operands, in the order of the text.
    #[inline]
    pub fn operands(self) -> Slots {
        Slots { shape: self, index: 0 }
    }

    /// One of its operands.
    #[inline]
    pub fn operand(self, index: usize) -> Option<Slot> {
        (index < self.operand_count()).then(|| self.slot(index))
    }

    #[inline]
    fn first_type(self) -> usize {
        self.entry as usize >> 4 & 0x3ff
    }

    #[inline]
    fn slot(self, index: usize) -> Slot {
        let Family { held_lists, held_operands, fields, codings, type_lists, types, .. } =
            self.family;
        let held = value(held_lists, usize::from(self.layout().operands / 64) + index);
        let [field, coding] = value(held_operands, held);
        Slot {
            field: item(fields, field, &OperandField::NONE),
            coding: item(codings, coding, &Coding::NONE),
            ty: item(types, value(type_lists, self.first_type() + index), &OperandType::NONE),
        }
    }

    /// The indices of its words, as far as they have a [`frame`](Self::frame).
    #[inline]
    pub fn framed_words(self) -> Range<usize> {
        0..usize::from(self.kind().length / 4).min(4)
    }

    /// The bits of one of them that no operand's value owns.
    #[inline]
    pub fn frame(self, word: usize) -> FrameWord {
        let (family, index) = (self.family, value(&self.layout().words, word));
        let words: &[_] = if word == 0 { &family.first_words } else { &family.later_words };
        FrameWord { family, entry: item(words, index, &FrameEntry { blank: 0, masks: [0; 2] }) }
    }

    /// The lowest of its selecting bits that `words` do not have.
    #[inline]
    pub fn first_wrong_bit(self, words: &Words) -> Option<u32> {
        self.framed_words().find_map(|index| {
            let frame = self.frame(index);
            let wrong = (words[index] ^ frame.blank()) & frame.selecting();
            (wrong != 0).then(|| index as u32 * u32::BITS + wrong.trailing_zeros())
        })
    }

    /// Its format, length and the like.
    #[inline]
    pub fn kind(self) -> &'static Kind {
        item(&self.family.kinds, self.layout().kind, &Kind::NONE)
    }

    /// What is known of it beyond its bits.
    #[inline]
    pub fn behaviour(self) -> &'static Behaviour {
        item(&self.family.behaviours, (self.entry >> 24) as u8, &Behaviour::NONE)
    }

    /// The rules that apply to it.
    #[inline(always)]
    pub fn rules(self) -> Rules {
        value(&self.family.rule_sets, self.behaviour().rules)
    }

    /// Whether any of these does.
    #[inline(always)]
    pub fn has(self, rules: Rules) -> bool {
        self.rules().intersects(rules)
    }

    /// What it does besides reading its sources and writing its results.
    #[inline]
    pub fn effects(self) -> Effects {
        self.behaviour().effects
    }

    /// In VOPD, how many banks the VGPRs at each source position fall into.
    pub fn banks(self) -> &'static [u8] {
        let found = BANKS.iter().find(|(encoding, _)| *encoding == self.kind().encoding);
        found.map_or(&[], |(_, banks)| banks)
    }

    /// A summary of its modifiers.
    #[inline]
    pub fn modifier_set(self) -> &'static ModifierSet {
        item(&self.family.modifier_sets, self.layout().modifier_set, &ModifierSet::NONE)
    }

    /// Their default values, each in its entry of [`PLACES`](super::PLACES).
    #[inline]
    pub fn modifier_defaults(self) -> u64 {
        value(&self.family.modifier_defaults, self.modifier_set().defaults)
    }

    /// Its modifiers, in the order of the text.
    #[inline]
    pub fn modifiers(self) -> impl Iterator<Item = &'static ModifierField> + Clone {
        let Family { modifier_lists, modifier_fields, .. } = self.family;
        let list = modifier_lists.get(self.modifier_set().list()).unwrap_or(&[]).iter();
        list.map(move |&index| item(modifier_fields, index, &ModifierField::NONE))
    }
}

/// The iterator of [`Shape::operands`]. Adapters of a range would take twice the stack.
#[derive(Clone)]
pub struct Slots {
    shape: Shape,
    index: u8,
}

impl Iterator for Slots {
    type Item = Slot;

    #[inline]
    fn next(&mut self) -> Option<Slot> {
        let slot = self.shape.operand(self.index.into())?;
        self.index += 1;
        Some(slot)
    }
}

/// A [`FrameWord`], as the tables hold it.
pub struct FrameEntry {
    /// Its index in [`Family::frame_values`].
    pub blank: u8,
    /// Indices in [`Family::frame_masks`]: its selecting and reserved bits, and its selecting and ignored
    /// bits. A bit is of at most one kind, so two masks tell three kinds.
    pub masks: [u8; 2],
}

/// The bits of one of a shape's words that hold no operand value.
#[derive(Clone, Copy)]
pub struct FrameWord {
    family: &'static Family,
    entry: &'static FrameEntry,
}

impl FrameWord {
    #[inline]
    fn mask(self, which: usize) -> u32 {
        value(&self.family.frame_masks, value(&self.entry.masks, which))
    }

    /// The word with opcode 0, all operands zero, and the default modifiers.
    #[inline]
    pub fn blank(self) -> u32 {
        value(&self.family.frame_values, self.entry.blank)
    }

    /// The bits that tell its shape from the row's others of the format. A shape with an extension word
    /// comes first, and otherwise the first that matches is the one.
    #[inline]
    pub fn selecting(self) -> u32 {
        self.mask(0) & self.mask(1)
    }

    /// Other bits that must be as in `blank`.
    #[inline]
    pub fn reserved(self) -> u32 {
        self.mask(0) & !self.mask(1)
    }

    /// Bits that can be anything.
    #[inline]
    pub fn ignored(self) -> u32 {
        self.mask(1) & !self.mask(0)
    }
}

/// One of the ways to encode a row.
pub struct Kind {
    /// The index of its format.
    pub format: u8,
    /// In the first half of VOPD, the index of the second half's format, and otherwise 0.
    pub paired: u8,
    /// Its encoding's number.
    pub encoding: u8,
    /// Its size in bytes, without a literal.
    pub length: u8,
    /// Whether that is more than its format's: it has an SDWA, DPP or address word.
    pub is_extended: bool,
    /// The suffix that asks for it.
    pub suffix: Suffix,
    /// Whether its mnemonic shows the suffix.
    pub shows_suffix: bool,
    /// Whether an earlier form can have the same text, so that exact text must mark this one.
    pub is_alternative: bool,
    /// What it is for.
    pub usage: Usage,
}

impl Kind {
    const NONE: Self = Self {
        format: 0,
        paired: 0,
        encoding: u8::MAX,
        length: 0,
        is_extended: false,
        suffix: Suffix::E32,
        shows_suffix: false,
        is_alternative: false,
        usage: Usage::Spelling,
    };
}

/// What a shape is for.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Usage {
    /// An instruction, or the first half of one.
    Form,
    /// The second half of a VOPD instruction.
    SecondHalf,
    /// Another way to write what the row's other shapes encode.
    Spelling,
}

/// What can follow a mnemonic to ask for an encoding.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[allow(missing_docs)]
pub enum Suffix {
    #[default]
    E32,
    E64,
    Sdwa,
    Dpp,
    E64Dpp,
}

impl Suffix {
    /// Its text, padded, and that text's length.
    #[inline]
    pub const fn padded(self) -> (&'static [u8; 8], usize) {
        match self {
            Self::E32 => (b"_e32    ", 4),
            Self::E64 => (b"_e64    ", 4),
            Self::Sdwa => (b"_sdwa   ", 5),
            Self::Dpp => (b"_dpp    ", 4),
            Self::E64Dpp => (b"_e64_dpp", 8),
        }
    }
}
