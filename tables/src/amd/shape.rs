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
        let none = &const { FrameWord::new([0; 5]) };
        let words = self.frame().words.iter().take(usize::from(self.kind().length / 4));
        words.enumerate().map(move |(place, &index)| match place {
            0 => item(&self.family.first_words, index, none),
            _ => item(&self.family.later_words, index, none),
        })
    }

    /// The lowest of its selecting bits that `words` do not have.
    #[inline]
    pub fn first_wrong_bit(self, words: &Words) -> Option<u32> {
        self.frame_words().zip(&words.0).enumerate().find_map(|(index, (frame, word))| {
            let wrong = (word ^ frame.usual) & frame.selecting();
            (wrong != 0).then(|| index as u32 * u32::BITS + wrong.trailing_zeros())
        })
    }

    /// Its format, length and the like.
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
    /// The index of each word, among [`Family::first_words`] for the first and [`Family::later_words`] for
    /// the others.
    pub words: [u8; 4],
}

/// One word of a [`Frame`]. Each of its bits is of at most one kind, so three masks tell four kinds.
pub struct FrameWord {
    /// The word with opcode 0, all operands zero, and the default modifiers.
    pub usual: u32,
    /// Bits that hold modifiers and operand flags.
    pub options: u32,
    selecting_or_reserved: u32,
    selecting_or_ignored: u32,
}

impl FrameWord {
    pub(super) const fn new([usual, options, selecting, reserved, ignored]: [u32; 5]) -> Self {
        assert!(selecting & reserved | selecting & ignored | reserved & ignored == 0);
        let (selecting_or_reserved, selecting_or_ignored) =
            (selecting | reserved, selecting | ignored);
        Self { usual, options, selecting_or_reserved, selecting_or_ignored }
    }

    /// The bits that tell its shape from the row's others of the format. A shape with an extension word
    /// comes first, and otherwise the first that matches is the one.
    #[inline]
    pub fn selecting(&self) -> u32 {
        self.selecting_or_reserved & self.selecting_or_ignored
    }

    /// Other bits that must be as in `usual`.
    #[inline]
    pub fn reserved(&self) -> u32 {
        self.selecting_or_reserved & !self.selecting_or_ignored
    }

    /// Bits that can be anything.
    #[inline]
    pub fn ignored(&self) -> u32 {
        self.selecting_or_ignored & !self.selecting_or_reserved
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
