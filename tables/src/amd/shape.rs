//! Shapes: all of a form but its opcode.

use super::{
    Behaviour, Effects, Family, ModifierField, ModifierSet, Presence, Rules, Slot, SlotEntry,
    SlotTraits, Words, item,
};

/// A shape, as the tables hold it.
pub struct ShapeEntry {
    /// Its first index in [`Family::slots`] times 16, plus 8 for the last shape of a row, plus the
    /// number of its operands.
    pub operands: u16,
    /// Its index in [`Family::frames`] times 64, plus its audience.
    pub frame: u16,
    /// Its index in [`Family::behaviours`].
    pub behaviour: u8,
    /// Its index in [`Family::modifier_sets`].
    pub modifiers: u8,
}

/// A shape, with the tables that its parts are in.
#[derive(Clone, Copy)]
pub struct Shape {
    family: &'static Family,
    entry: &'static ShapeEntry,
}

impl Shape {
    /// The shape at `index`. Past the end, it is one that no target has.
    #[inline]
    pub fn new(family: &'static Family, index: u16) -> Self {
        let none = &ShapeEntry { operands: 8, frame: 0, behaviour: 0, modifiers: 0 };
        Self { family, entry: item(&family.shapes, index, none) }
    }

    /// Whether the next shape is another row's.
    #[inline]
    pub fn is_last(self) -> bool {
        self.entry.operands & 8 != 0
    }

    /// Whether a target has it.
    #[inline]
    pub fn is_in(self, presence: Presence) -> bool {
        presence.includes(self.entry.frame as u8)
    }

    /// How many operands it has.
    #[inline]
    pub fn operand_count(self) -> usize {
        usize::from(self.entry.operands % 8)
    }

    /// Its operands, in the order of the text.
    #[inline]
    pub fn operands(self) -> impl ExactSizeIterator<Item = Slot> + Clone {
        self.slot_entries().iter().map(move |entry| entry.slot(self.family))
    }

    /// The traits of each, which cost less to find than the rest.
    #[inline]
    pub fn operand_traits(self) -> impl Iterator<Item = SlotTraits> {
        self.slot_entries().iter().map(move |entry| entry.ty(self.family).traits)
    }

    #[inline]
    fn slot_entries(self) -> &'static [SlotEntry] {
        let first = usize::from(self.entry.operands / 16);
        self.family.slots.get(first..first + self.operand_count()).unwrap_or(&[])
    }

    /// One of its operands.
    #[inline]
    pub fn operand(self, index: usize) -> Option<Slot> {
        let entry =
            self.family.slots.get(usize::from(self.entry.operands / 16).wrapping_add(index));
        entry.filter(|_| index < self.operand_count()).map(|entry| entry.slot(self.family))
    }

    #[inline]
    fn frame(self) -> &'static Frame {
        item(&self.family.frames, self.entry.frame / 64, &Frame { kind: 0, words: [0; 4] })
    }

    /// For each of its first words, the bits that no operand's value owns.
    #[inline]
    pub fn frame_words(self) -> impl Iterator<Item = &'static FrameWord> {
        let none = &FrameWord { usual: 0, reserved: 0, ignored: 0, options: 0 };
        let words = self.frame().words.iter().take(usize::from(self.kind().length / 4));
        words.map(move |&index| item(&self.family.frame_words, index, none))
    }

    /// How it is told from the row's other shapes.
    #[inline]
    pub fn kind(self) -> &'static Kind {
        item(&self.family.kinds, self.frame().kind, &Kind::NONE)
    }

    /// What is known of it beyond its bits.
    #[inline]
    pub fn behaviour(self) -> &'static Behaviour {
        item(&self.family.behaviours, self.entry.behaviour, &Behaviour::NONE)
    }

    /// Whether any of these rules applies to it.
    #[inline]
    pub fn has(self, rules: Rules) -> bool {
        self.behaviour().rules.intersects(rules)
    }

    /// What it does besides reading its sources and writing its results.
    #[inline]
    pub fn effects(self) -> Effects {
        self.behaviour().effects
    }

    /// A summary of its modifiers.
    #[inline]
    pub fn modifier_set(self) -> &'static ModifierSet {
        item(&self.family.modifier_sets, self.entry.modifiers, &ModifierSet::NONE)
    }

    /// Its modifiers, in the order of the text.
    #[inline]
    pub fn modifiers(self) -> impl Iterator<Item = &'static ModifierField> + Clone {
        let &ModifierSet { first, count, .. } = self.modifier_set();
        let first = usize::from(first);
        let list = self.family.modifier_lists.get(first..first + usize::from(count));
        let list = list.unwrap_or(&[]).iter();
        list.map(move |&index| item(&self.family.modifier_fields, index, &ModifierField::NONE))
    }
}

/// The bits of a shape that hold no operand value.
pub struct Frame {
    /// Its index in [`Family::kinds`].
    pub kind: u8,
    /// Indices in [`Family::frame_words`].
    pub words: [u8; 4],
}

/// One word of a [`Frame`].
pub struct FrameWord {
    /// The word with opcode 0, all operands zero, and the default modifiers.
    pub usual: u32,
    /// Bits that must be as in `usual`.
    pub reserved: u32,
    /// Bits that can be anything.
    pub ignored: u32,
    /// Bits that hold modifiers and operand flags.
    pub options: u32,
}

/// One of the ways to encode a row.
pub struct Kind {
    /// The bits that tell it from the row's other shapes of its format. One with an extension word
    /// comes first, and otherwise the first that matches is the one.
    pub select_mask: [u32; 4],
    /// Their values.
    pub select_value: [u32; 4],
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
        select_mask: [0; 4],
        select_value: [0; 4],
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

    /// Whether `words` have its selecting bits.
    #[inline]
    pub fn is_selected_by(&self, words: &Words) -> bool {
        let parts = words.0.iter().zip(&self.select_mask).zip(&self.select_value);
        parts.fold(0, |wrong, ((word, mask), value)| wrong | word & mask ^ value) == 0
    }

    /// The lowest of its selecting bits that `words` do not have.
    pub fn first_wrong_bit(&self, words: &Words) -> u8 {
        let mut wrong = Words::default();
        let parts = words.0.iter().zip(&self.select_mask).zip(&self.select_value);
        wrong
            .0
            .iter_mut()
            .zip(parts)
            .for_each(|(to, ((word, mask), value))| *to = word & mask ^ value);
        wrong.lowest_bit()
    }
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
#[derive(Clone, Copy, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Suffix {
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
