//! Labels, as arguments and errors hold them.

/// A place in an [`Assembler`](crate::Assembler)'s code, which a branch can name before or after it is known.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Label(pub(crate) u32);

impl Label {
    /// Its number. An assembler counts its labels from 0.
    pub const fn number(self) -> u32 {
        self.0
    }

    /// The inverse of [`number`](Self::number).
    pub const fn from_number(number: u32) -> Self {
        Self(number)
    }
}
