//! Where one operand is, and how its bits read.

use super::{FILES, Field, Isa, Run, Table, Word, list_at, word_at};

/// What an operand is.
#[derive(Clone, Copy, PartialEq, Eq)]
#[allow(missing_docs)]
pub enum Kind {
    /// A register of the file with this number.
    Register(u8),
    Integer,
    Branch,
    F16,
    BF16,
    F32,
    F64,
    Keyword,
    /// `c[bank][offset]`
    Constant,
    /// `cx[UR][offset]`
    Bindless,
    /// Anything else in square brackets, by its index in [`MODES`](super::MODES).
    Address(u8),
}

/// How an address prints when its first register is `RZ` or `URZ`.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum ZeroBase {
    /// Like any other.
    Kept,
    /// The register is left out if it has no suffix and something else is printed.
    Dropped,
    /// No suffix prints. It is left out if something else is printed, and a lone offset has no sign.
    Absolute,
    /// The same, also for an offset of 0.
    Number,
}

/// The bits of [`Slot::has`].
pub mod style {
    /// Text leaves the operand out where it has its default.
    pub const OMIT: u16 = 1 << 7;
    /// That default is inverted.
    pub const OMIT_NOT: u16 = 1 << 8;
    /// The operand before it must have its default too.
    pub const WITH_PREVIOUS: u16 = 1 << 9;
    /// So must the one after it.
    pub const WITH_NEXT: u16 = 1 << 10;
    /// A space stands between its two brackets.
    pub const SPACED: u16 = 1 << 11;
    /// No comma stands before it.
    pub const JOINED: u16 = 1 << 12;
    /// Its number is in the bits of an earlier operand's.
    pub const ECHO: u16 = 1 << 13;
    /// So is the first term of its address.
    pub const TERM_ECHO: u16 = 1 << 14;
    /// It is the offset of the address before it, which has no room for so many bits.
    pub const FAR_OFFSET: u16 = 1 << 15;
}

/// One operand: its kind and style, its value's field, two words of flags, its table, and its details.
#[derive(Clone, Copy)]
pub struct Slot {
    /// Its architecture.
    pub isa: &'static Isa,
    words: &'static [[u8; 2]; 6],
}

/// The words of a slot's details.
enum Detail {
    Default,
    Widths,
    Registers = 4,
}

impl Slot {
    #[inline]
    pub(super) fn new(isa: &'static Isa, at: u16) -> Self {
        let words = isa.records.get(usize::from(at)..).and_then(<[_]>::first_chunk);
        Self { isa, words: words.unwrap_or(&[[0; 2]; 6]) }
    }

    #[inline]
    fn detail(self, index: usize) -> u16 {
        word_at(self.isa.records, usize::from(u16::from_le_bytes(self.words[5])) + index)
    }

    /// What it is.
    #[inline]
    pub fn kind(self) -> Kind {
        match self.words[0][0] & 31 {
            file @ 0..4 => Kind::Register(FILES[usize::from(file)]),
            4 => Kind::Integer,
            5 => Kind::Branch,
            6 => Kind::F16,
            7 => Kind::BF16,
            8 => Kind::F32,
            9 => Kind::F64,
            10 => Kind::Keyword,
            11 => Kind::Constant,
            12 => Kind::Bindless,
            mode => Kind::Address(mode & 15),
        }
    }

    /// How it prints without a register, if it is an address.
    #[inline]
    pub fn zero_base(self) -> ZeroBase {
        let all = [ZeroBase::Kept, ZeroBase::Dropped, ZeroBase::Absolute, ZeroBase::Number];
        all[usize::from(self.words[0][0] >> 5 & 3)]
    }

    /// Whether it has one of these bits of [`style`].
    #[inline]
    pub fn has(self, style: u16) -> bool {
        u16::from_le_bytes(self.words[0]) & style != 0
    }

    /// The register's number, the immediate, or the offset of an address.
    #[inline]
    pub fn value(self) -> Field {
        Field::new(self.isa, u16::from_le_bytes(self.words[1]))
    }

    /// The other numbers of an address: the first or second of those that it has among a bank, a base
    /// and a uniform register.
    #[inline]
    pub fn term(self, index: usize) -> Field {
        Field::new(self.isa, self.detail(Detail::Registers as usize + index))
    }

    /// Its flags for negation, absolute value, inversion and reuse.
    #[inline]
    pub fn flags(self) -> [Flag; 4] {
        let ([neg, abs], [not, reuse]) = (self.words[2], self.words[3]);
        [Flag(neg), Flag(abs), Flag(not), Flag(reuse)]
    }

    /// Those of its flags that are set in `word`, as bits in the same order.
    #[inline]
    pub fn set_flags(self, word: &Word) -> u8 {
        let pair = |[low, high]: [u8; 2]| match (low, high) {
            (0, 0) => 0,
            _ => u8::from(Flag(low).get(word)) | u8::from(Flag(high).get(word)) << 1,
        };
        pair(self.words[2]) | pair(self.words[3]) << 2
    }

    /// Whether its reuse flag is one of the control bits, which the yield flag voids.
    #[inline]
    pub fn has_control_reuse(self) -> bool {
        u16::from(self.words[3][1] & 127) >= super::common::REUSE.0 & 127
    }

    /// The spellings of a keyword, or the suffixes of anything else.
    #[inline]
    pub fn names(self) -> Option<Table> {
        Some(u16::from_le_bytes(self.words[4]))
            .filter(|&at| at != 0)
            .map(|at| Table::new(self.isa, at))
    }

    /// Sets the bits that it reads in `mask`.
    pub fn mark(self, mask: &mut Word) {
        self.value().mark(mask);
        self.term(0).mark(mask);
        self.term(1).mark(mask);
        self.names().inspect(|names| names.field().mark(mask));
        self.flags().iter().for_each(|flag| flag.run().set(mask, 1));
    }

    /// The immediate that text leaves out.
    pub fn default(self) -> u32 {
        self.detail(Detail::Default as usize).into()
    }

    /// How many registers its value covers in `word`, or with an index of 1 or 2, its terms.
    #[inline]
    pub fn width(self, index: usize, word: &Word) -> u8 {
        match self.detail(Detail::Widths as usize + index) {
            0 => 1,
            at => self.listed_width(at, word),
        }
    }

    #[inline]
    fn listed_width(self, at: u16, word: &Word) -> u8 {
        let atoms = list_at(self.isa.atoms, at);
        let value = Field::new(self.isa, atoms.at(0).unwrap_or(0)).get(word);
        atoms.at((value as usize).wrapping_add(1)).unwrap_or(1) as u8
    }

    /// The most that [`width`](Self::width) gives for any word.
    pub fn widest(self, index: usize) -> u8 {
        let atoms = list_at(self.isa.atoms, self.detail(Detail::Widths as usize + index));
        atoms.items().skip(1).max().unwrap_or(1) as u8
    }
}

/// One bit, plus 128 if it is clear when the flag is set. Bit 0 stands for none.
#[derive(Clone, Copy)]
pub struct Flag(u8);

impl Flag {
    /// Its bit, which has no width if the flag never changes.
    #[inline]
    pub fn run(self) -> Run {
        Run(u16::from(self.0 & 127) | u16::from(self.0 & 127 != 0) << 8)
    }

    /// Whether it is set in `word`.
    #[inline]
    pub fn get(self, word: &Word) -> bool {
        self.run().get(word) != u32::from(self.0 >> 7)
    }

    /// Sets or clears it, and says whether it can be so.
    #[inline]
    pub fn set(self, word: &mut Word, value: bool) -> bool {
        let bit = u32::from(value) ^ u32::from(self.0 >> 7);
        self.run().set(word, bit);
        bit <= self.run().maximum()
    }
}
