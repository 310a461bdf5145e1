// The low byte of an operand, which says what its payload means. The tables include this file.

/// No operand.
pub const OFF: u8 = 0;
/// An inline integer.
pub const INLINE_INTEGER: u8 = 1;
/// An inline float.
pub const INLINE_FLOAT: u8 = 2;
/// The literal.
pub const LITERAL: u8 = 3;
/// A number in a field of its own.
pub const IMMEDIATE: u8 = 4;
/// A branch's distance.
pub const BRANCH: u8 = 5;
/// The address list.
pub const ADDRESSES: u8 = 6;
/// Wait counts.
pub const WAIT: u8 = 7;
/// A 32-bit float.
pub const FLOAT32: u8 = 8;
/// A place in a constant bank.
pub const CONSTANT: u8 = 9;
/// Only in an argument: a number, a list or a label.
pub const UNSETTLED: u8 = 0x0a;
/// A value that the instruction holds elsewhere.
pub const WIDE: u8 = 0x0d;
/// The count is 0 for an f16, 1 for a bf16 and 2 for an f64.
pub const OTHER_FLOAT: u8 = 0x0e;
/// A name.
pub const KEYWORD: u8 = 0x0f;
/// Each kind of address has a tag, from this one on.
pub const ADDRESS: u8 = 0x10;
/// A register of file 0. The other files follow.
pub const REGISTER: u8 = 0x20;

/// A register of this file.
pub const fn register(file: u8) -> u8 {
    REGISTER + file
}

/// The lowest bit of an operand's count, which follows its tag.
pub const COUNT: u32 = 8;
/// That of its flags.
pub const FLAGS: u32 = 16;
/// That of its payload.
pub const PAYLOAD: u32 = 32;

/// The bits of an operand without flags.
#[inline]
pub const fn pack(tag: u8, count: u8, payload: u32) -> u64 {
    tag as u64 | (count as u64) << COUNT | (payload as u64) << PAYLOAD
}
