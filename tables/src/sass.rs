//! The shape of the SASS tables.

use core::ops::RangeInclusive;

use crate::names::NameTable;

/// One SASS instruction set.
pub struct Isa {
    /// The fields that every instruction has.
    pub common: Common,
    /// The forms, by the value of their opcode field.
    pub rows: &'static [Row],
    /// For each value of the opcode field, its first row.
    pub first_rows: &'static [u16],
    /// The indices of the rows, by opcode number.
    pub rows_by_opcode: &'static [u16],
    /// What the rows refer to.
    pub shapes: &'static [Shape],
}

/// The fields and limits of these names in `spec/sass/common.txt`.
#[allow(missing_docs)]
pub struct Common {
    pub opcode: Bits,
    pub variant: Bits,
    pub guard: Bits,
    pub guard_not: Bits,
    pub stall: Bits,
    pub no_yield: Bits,
    pub write_barrier: Bits,
    pub read_barrier: Bits,
    pub wait_mask: Bits,
    pub reuse: Bits,
    pub stall_without_yield: RangeInclusive<u8>,
    pub reuse_with_yield: RangeInclusive<u8>,
}

/// One form of one opcode.
pub struct Row {
    /// The opcode's number.
    pub opcode: u16,
    /// The value of the opcode field.
    pub code: u16,
    /// The mnemonic's slot in [`MNEMONICS`].
    pub name: u16,
    /// An index in [`Isa::shapes`].
    pub shape: u16,
}

/// All of a form but its opcode.
pub struct Shape {
    /// The bits that tell this form from the others of its opcode.
    pub fixed_mask: u128,
    /// Their values.
    pub fixed: u128,
    /// The bits that nvdisasm accepts and does not print.
    pub ignored: u128,
    /// The encoding's number.
    pub encoding: u16,
    /// The modifiers, in the order of the text.
    pub groups: &'static [&'static Group],
    /// The operands, in the order of the text.
    pub slots: &'static [&'static Slot],
}

/// A field whose value is spelled as a suffix of the mnemonic.
pub struct Group {
    /// Where it is.
    pub bits: Bits,
    /// The values that it may have.
    pub choices: &'static [Choice],
    /// If some values are reserved, and so have no modifier: the one that stands for the whole field.
    pub raw_modifier: Option<u16>,
}

/// One value of a [`Group`].
pub struct Choice {
    /// The field's value.
    pub value: u8,
    /// The number of the flag that stands for it.
    pub modifier: Option<u16>,
    /// Whether it is what no suffix means.
    pub is_default: bool,
    /// The suffix, without its dot. Empty without the `text` feature.
    pub text: &'static str,
}

/// Where one operand is, and how its bits read.
pub struct Slot {
    /// What the bits mean.
    pub codec: Codec,
    /// The register number, the immediate, or a constant's offset in words.
    pub value: Bits,
    /// A constant's bank, or the register that names it.
    pub bank: Bits,
    /// `!P0`
    pub not: Bits,
    /// `R0.H1`
    pub high: Bits,
    /// `R0.reuse`
    pub reuse: Bits,
    /// Whether nvdisasm puts a space between a constant's two brackets.
    pub spaced: bool,
}

/// What an operand's bits mean.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Codec {
    /// A register of the file with this number. All ones is `RZ`, `URZ` or `PT`.
    Register(u8),
    /// An integer, which prints without a sign.
    Integer,
    /// A 32-bit float.
    Float32,
    /// `c[bank][offset]`, with a signed offset.
    Constant,
    /// `cx[UR][offset]`, with an unsigned offset.
    Bindless,
}

/// A field of up to 32 bits, as the start and width of its low run and then of its high run.
#[derive(Clone, Copy)]
pub struct Bits(pub [(u8, u8); 2]);

impl Bits {
    /// How many bits it has: 0 for a field that a form lacks.
    #[inline]
    pub fn width(self) -> u32 {
        let [(_, low), (_, high)] = self.0;
        u32::from(low) + u32::from(high)
    }

    /// The largest value.
    #[inline]
    pub fn maximum(self) -> u32 {
        ones(self.width()) as u32
    }

    /// Its value in `word`.
    #[inline]
    pub fn get(self, word: u128) -> u32 {
        let [low, high] = self.0;
        let run = |(start, width): (u8, u8)| (word >> start) as u64 & ones(width.into());
        (run(low) | run(high) << low.1) as u32
    }

    /// A word that holds only as much of `value` as fits.
    #[inline]
    pub fn place(self, value: u32) -> u128 {
        let [low, high] = self.0;
        let run = |(start, width): (u8, u8), value| u128::from(value & ones(width.into())) << start;
        run(low, value.into()) | run(high, u64::from(value) >> low.1)
    }

    /// A word that holds only `value`, if it fits.
    #[inline]
    pub fn fit(self, value: u32) -> Option<u128> {
        (value <= self.maximum()).then(|| self.place(value))
    }
}

#[inline]
fn ones(width: u32) -> u64 {
    (1 << width) - 1
}

include!(concat!(env!("OUT_DIR"), "/sass.rs"));
