// The records of AMD's fast tables, which include this file.

/// Marks an operand among the meanings that only the compact build can judge.
pub const UNSURE: u64 = 0x80;
/// Where a [`Field`] has an operand's code, once it is rotated: at the sign of a branch's distance.
pub const CODE_PLACE: u32 = 49;
/// Marks the code of the literal.
pub const IS_LITERAL: u16 = 1 << 14;
/// Marks the code of what takes the constant bus.
pub const IS_ON_BUS: u16 = 1 << 15;
/// How many operands a plan reads without a loop.
pub const DIRECT_OPERANDS: usize = 4;
/// The room for a mnemonic, its suffix and a space.
pub const NAME_WIDTH: usize = 32;

/// What the top nine bits of a first word tell: where to look next, and the likely length.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[repr(align(32))]
pub struct Prefix {
    /// The lowest bit of each field that can hold the literal's code.
    pub lowest: u64,
    /// The highest bit of each.
    pub highest: u64,
    /// Those of them that are clear in that code.
    pub clear: u64,
    /// Where its keys start in `by_key`.
    pub first_key: u16,
    /// A key is the span of lower bits that has the rest of the opcode.
    pub key_mask: u16,
    /// The lowest bit of that span.
    pub key_shift: u8,
    /// In bytes, without a literal.
    pub length: u8,
}

/// One form on one target, or a pair of them in VOPD. Entry 0 ends each list.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Entry {
    /// The index of its plan.
    pub plan: u16,
    /// Its opcode's number.
    pub opcode: u16,
    /// Its row and its shape.
    pub id: [u16; 2],
    /// Those of the second operation, or `u16::MAX`.
    pub paired_id: [u16; 2],
    /// That one's opcode, or `u16::MAX`.
    pub paired_opcode: u16,
    /// The index of each operation's name, or 0.
    pub names: [u16; 2],
    /// Its opcode fields, in the first word.
    pub op_bits: u32,
}

/// How one rotation of 64 bits brings an operand out. A code then picks a meaning, and a number is added
/// to that as it stands.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Field {
    /// The bits of the operand that are a number.
    pub number_mask: u64,
    /// Where the meanings of its codes start.
    pub meanings: u32,
    /// The bits of a code that it holds.
    pub code_mask: u16,
    /// To the left.
    pub rotation: u8,
    /// Which 64 bits of the instruction it is in.
    pub half: u8,
}

/// All of one operand. Its single bits are among the first 64.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Slot {
    /// Its value.
    pub field: Field,
    /// The bit elsewhere that is part of its code, if there is one.
    pub outer_bit: u64,
    /// What that bit adds to the index of the meaning.
    pub outer_step: u16,
    /// The bit of a code that decides it, or 0 if an earlier operand does.
    pub outer_code: u16,
    /// Whether it is set when that bit is clear.
    pub is_outer_inverted: bool,
    /// What the flag HIGH adds to a code.
    pub high_code: u16,
    /// [`IS_ON_BUS`] in a source, and otherwise 0.
    pub bus: u16,
    /// The flags that have bits of their own.
    pub flags: u8,
    /// Those bits.
    pub flag_bits: [u8; 4],
    /// Its index among the instruction's operands.
    pub position: u8,
    /// Whether text may name half of a register in it.
    pub is_half: bool,
    /// Whether its number is the counters of `s_waitcnt`.
    pub is_wait: bool,
}

/// What the compact build must still check of operands that each fit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Check {
    /// Nothing.
    None,
    /// The rules across operands.
    Across,
    /// Every rule.
    All,
    /// The plan does not describe the form, and only tells which requests could be for it.
    #[default]
    Everything,
}

/// How to read and write a shape, with one value of each modifier that decides an operand's width.
#[derive(Clone, Debug, Default, PartialEq, Eq, Hash)]
#[repr(C, align(64))]
pub struct Plan {
    /// Its bits with opcode 0, all operands zero, and the default modifiers.
    pub blank: [u64; 2],
    /// The bits that select it.
    pub select_mask: u64,
    /// Another form may take a word that differs from `blank` in these bits by `yield_bits`.
    pub yield_mask: u64,
    /// See `yield_mask`.
    pub yield_bits: u64,
    /// Those of its prefix's `highest` bits whose field cannot call for a literal here.
    pub no_literal: u64,
    /// The bits that are as in `blank` if `fields` and the offset are all that there is to read.
    pub plain_mask: u64,
    /// Whether its prefix tells its length, and the first 64 bits select it.
    pub is_measured: bool,
    /// Its size in bytes, without a literal.
    pub length: u8,
    /// Where execution goes after it.
    pub flow: Flow,
    /// How many operands a caller gives.
    pub operand_count: u8,
    /// How many of those are the first operation's.
    pub first_count: u8,
    /// Its encoding's number.
    pub encoding: u8,
    /// Rotating a half left by this brings the offset to its place among the modifier values.
    pub offset_rotation: u8,
    /// Which half that is.
    pub offset_half: u8,
    /// Its first operands. In a plan that has more to it, the first is never sure.
    pub fields: [Field; DIRECT_OPERANDS],
    /// The modifier values of `blank`.
    pub values: u64,
    /// The place among them of an offset that is not negative.
    pub offset_mask: u64,
    /// The start and the end of its slots.
    pub slots: [u16; 2],
    /// The number of the modifier that is that offset, or `u16::MAX`.
    pub offset_modifier: u16,
    /// How many scalar values its operands may surely read.
    pub bus_room: u8,
    /// What is left to check.
    pub check: Check,
    /// The suffix that asks for it.
    pub suffix: Suffix,
    /// A bit for each operand that prints as it does anywhere else.
    pub plain_texts: u8,
    /// Whether text shows no modifier if they have `values`.
    pub is_quiet: bool,
    /// Its opcode fields, in the first word.
    pub op_mask: u32,
    /// A bit for each modifier that it has.
    pub modifiers: u128,
    /// The same for those that a caller must give.
    pub required: u128,
    /// The bits that must be as in `blank`.
    pub frame_mask: [u64; 2],
    /// Those of its modifiers, but for the offset.
    pub modifier_mask: [u64; 2],
    /// Those of its operands' flags.
    pub flag_mask: u64,
}
