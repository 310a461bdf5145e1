// The records of AMD's fast tables, which include this file.

/// Marks an operand among the meanings that only the compact build can judge.
pub const UNSURE: u64 = 0x80;
/// A meaning has an operand's tag and count, and above them its payload with a sign. This bit stands for HIGH.
pub const IS_HIGH: u32 = 1 << 15;
/// The mark of a code that takes the constant bus.
pub const IS_ON_BUS: u16 = 1;
/// The lowest bit of a code above that, with room for a sum of marks.
pub const CODE_PLACE: u32 = 4;
/// The lowest bit of a prefix.
pub const PREFIX_START: u32 = 23;
/// No plan is for more operands.
pub const MOST_SLOTS: usize = 8;
/// Modifiers have lower numbers.
pub const MODIFIERS: usize = 80;
/// The use of a modifier that a plan does not take. That of a flag is its bit.
pub const LACKED: u8 = 0x7f;
/// That of its offset.
pub const OFFSET: u8 = 0x7e;
/// That of a flag for which its form has another plan.
pub const ELSEWHERE: u8 = 0x7d;
/// That of one which only the compact build can write.
pub const INTRICATE: u8 = 0x7c;
/// Marks the use of a modifier that a caller must give.
pub const REQUIRED: u8 = 0x80;
/// The room for a mnemonic, its suffix and a space.
pub const NAME_WIDTH: usize = 32;

/// What the top nine bits of a first word tell: where to look next, and the likely length.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Prefix {
    /// Where its keys start in `BY_KEY`.
    pub first_key: u32,
    /// A key is the span of lower bits that has the rest of the opcode.
    pub key_mask: u16,
    /// The lowest bit of that span.
    pub key_shift: u8,
    /// Its index in `LENGTHS`.
    pub length: u8,
}

/// How long an instruction is.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Length {
    /// The lowest bit of each field that can hold the literal's code.
    pub lowest: u64,
    /// The highest bit of each.
    pub highest: u64,
    /// Those of them that are clear in that code.
    pub clear: u64,
    /// In bytes, without a literal.
    pub bytes: u8,
}

/// One form on one target, as the compact tables number it.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Operation {
    /// Its row, and above that its shape.
    pub id: u32,
    /// Its opcode's number.
    pub opcode: u16,
    /// The number of its name, from 1, or else 0.
    pub name: u16,
}

/// One plan of an operation, or of a pair of them in VOPD. Entry 0 is for nothing.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Entry {
    /// The operation.
    pub first: Operation,
    /// Its opcode fields, in the first word.
    pub op_bits: u32,
    /// The index of its plan.
    pub plan: u16,
    /// The index of the second operation, or 0.
    pub second: u8,
    /// Whether it ends the entries of its opcode.
    pub is_last: bool,
}

/// What an operand's field holds.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub enum Kind {
    /// Nothing.
    #[default]
    Off,
    /// A code, which picks a meaning.
    Code,
    /// The same where that is just the number of a VGPR or an AGPR.
    Vector,
    /// A number that means something whatever its value.
    Immediate,
    /// A distance in words, of 16 bits.
    Branch,
    /// The counters of `s_waitcnt`, in the instruction set with this index.
    Wait(usize),
}

/// Where one operand is. Its single bits are masks of the first 64, or 0 if it lacks them.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Slot {
    /// What its field holds.
    pub kind: Kind,
    /// The lowest bit of the field.
    pub start: u32,
    /// The bits from there on that it may have.
    pub mask: u32,
    /// How many low bits of a code it leaves out.
    pub scale: u32,
    /// The bit elsewhere that is part of its code.
    pub outer_bit: u64,
    /// What that bit adds to the index of the meaning.
    pub outer_step: u32,
    /// The bit of a code that decides it, or 0 if an earlier operand does.
    pub outer_code: u32,
    /// Whether it is set when that bit is clear.
    pub is_outer_inverted: bool,
    /// What the flag HIGH adds to a code.
    pub high_code: u32,
    /// The value of its field that calls for a literal.
    pub literal: Option<u32>,
    /// Whether the mark of its code counts.
    pub is_source: bool,
    /// The bit of each flag.
    pub flag_bits: [u64; 4],
}

/// What the compact build must still check of operands that each fit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub enum Check {
    /// The constant bus, if they come near its limit.
    Bus,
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
#[repr(align(64))]
pub struct Plan {
    /// Its bits with opcode 0, all operands zero, and the default modifiers.
    pub blank: [u32; 3],
    /// The bits that select it, and those that it does not read.
    pub frame_mask: [u32; 3],
    /// The same with the bits of its modifiers.
    pub plain_mask: [u32; 3],
    /// Another form may take a word that has `yield_bits` in these bits.
    pub yield_mask: u64,
    /// See `yield_mask`.
    pub yield_bits: u64,
    /// Those of its length's `highest` bits whose field cannot call for a literal here. If the prefix does
    /// not tell its length, these are all bits.
    pub no_literal: u64,
    /// The index of its layout, or `u16::MAX`.
    pub layout: u16,
    /// Its size in bytes, without a literal.
    pub length: u8,
    /// Where execution goes after it.
    pub flow: Flow,
    /// How many operands a caller gives.
    pub operand_count: u8,
    /// The same, but `u8::MAX` for a pair.
    pub single_count: u8,
    /// The same, but also if it requires a modifier.
    pub bare_count: u8,
    /// How many of those are the second operation's.
    pub second_count: u8,
    /// Its encoding's number.
    pub encoding: u8,
    /// With so many sources on the constant bus, or more, something is left to check.
    pub doubtful_bus: u8,
    /// Where the meanings of each operand's codes start.
    pub starts: [u32; MOST_SLOTS],
    /// The modifier values of `blank`.
    pub values: u64,
    /// The place among them of an offset that is not negative.
    pub offset_mask: u64,
    /// Rotating an instruction's bits left by this brings the offset to that place.
    pub offset_rotation: u8,
    /// What is left to check.
    pub check: Check,
    /// The suffix that asks for it.
    pub suffix: Suffix,
    /// Whether the caller leaves its optional operands out.
    pub omits: bool,
    /// How many modifiers a caller must give.
    pub required: u8,
    /// A bit for each operand that prints as it does anywhere else.
    pub plain_texts: u8,
    /// Whether text shows no modifier if they have `values`.
    pub is_quiet: bool,
    /// The index in `USES` of what it does with each modifier.
    pub uses: u16,
}
