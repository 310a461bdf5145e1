//! The classes of errors.

/// The class of an [`Error`](crate::Error). The numbers never change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
#[repr(u8)]
pub enum ErrorKind {
    /// The bytes end within an instruction.
    Truncated = 1,
    /// No instruction of the target starts with these bits.
    UnknownOpcode = 2,
    /// The opcode is known, but a field holds a value that has no meaning.
    IllegalField = 3,
    /// The caller's buffer is too short.
    BufferTooSmall = 4,
    /// There is no such target, or its family is not built in.
    UnknownTarget = 5,
    /// No target has this mnemonic.
    UnknownMnemonic = 6,
    /// The target lacks this instruction, or this encoding of it.
    NotOnTarget = 7,
    /// There are too few or too many operands.
    OperandCount = 8,
    /// An operand is of the wrong kind or width, or does not fit.
    BadOperand = 9,
    /// A modifier is unknown, missing, repeated, or does not fit.
    BadModifier = 10,
    /// Every field fits, but together they break a rule.
    BrokenRule = 11,
    /// The text is malformed.
    Syntax = 12,
    /// The text names a symbol that the caller does not know.
    UnknownSymbol = 13,
    /// A branch aims at a label that was never bound.
    UnboundLabel = 14,
    /// A label is bound twice, is not this assembler's, or stands where no branch target can.
    BadLabel = 15,
    /// A branch cannot reach its target.
    OutOfReach = 16,
    /// A patch would change the instruction's length or needs more bytes than it has, padding is no
    /// whole number of no-ops, or a value is too large for a descriptor's field.
    DoesNotFit = 17,
    /// No instruction starts at this offset, or the one that does cannot take this kind of patch.
    BadSite = 18,
}
