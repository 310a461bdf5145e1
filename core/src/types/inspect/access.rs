//! How an instruction uses an operand.

/// Which way a value goes. The numbers never change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
#[repr(u8)]
pub enum Access {
    /// In.
    Read = 1,
    /// Out.
    Write = 2,
    /// Both: an accumulator, or a destination of which some part keeps its old value.
    ReadWrite = 3,
}

impl Access {
    /// Whether the old value matters.
    pub const fn reads(self) -> bool {
        !matches!(self, Self::Write)
    }

    /// Whether the value can change.
    pub const fn writes(self) -> bool {
        !matches!(self, Self::Read)
    }
}

/// How an instruction uses one of its operands.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct OperandInfo {
    /// Its direction.
    pub access: Access,
    /// The size in bits of its value in one lane, or of the field of a number that has its own. Where
    /// the bytes do not hold it, as with an image's address before gfx10, it is an upper bound.
    pub width: u16,
    /// Whether a mode can make it stand for other registers than it names, as `m0` does in the
    /// `movrel` instructions and after `s_set_gpr_idx_on`.
    pub is_redirectable: bool,
}
