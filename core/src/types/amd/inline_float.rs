//! The floats that have an operand code.

/// A float that takes no extra word. It has the width of its operand.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
#[repr(u8)]
pub enum InlineFloat {
    /// 0.5
    Half,
    /// -0.5
    MinusHalf,
    /// 1.0
    One,
    /// -1.0
    MinusOne,
    /// 2.0
    Two,
    /// -2.0
    MinusTwo,
    /// 4.0
    Four,
    /// -4.0
    MinusFour,
    /// 1 / (2 pi)
    InverseTwoPi,
}

impl InlineFloat {
    pub(crate) const fn from_index(index: u32) -> Self {
        match index {
            0 => Self::Half,
            1 => Self::MinusHalf,
            2 => Self::One,
            3 => Self::MinusOne,
            4 => Self::Two,
            5 => Self::MinusTwo,
            6 => Self::Four,
            7 => Self::MinusFour,
            _ => Self::InverseTwoPi,
        }
    }
}
