//! Operands that are names, and the names that follow an operand.

use gpuisa_tables::sass::{FIRST_INVALID, FIRST_UNNAMED, KEYWORDS, SUFFIXES};

use crate::numbers::numbered;
use crate::{Argument, Modifier, Operand, OperandFlags, Register, Value};

numbered! {
    /// An operand that is a name: `SR_TID.X`, `B3`, `2D`, `{2,0}`. See [`keyword`](super::keyword).
    Keyword(u16)
}

numbered! {
    /// All that follows an operand and picks its part, size or scale: `.H0_H0`, `.64`, `.F32x2.HI_LO`. See
    /// [`suffix`](super::suffix).
    Suffix(u8)
}

macro_rules! named_by {
    ($name:ident, $names:ident) => {
        impl $name {
            /// Its text. `None` without the `text` feature.
            pub fn name(self) -> Option<&'static str> {
                $names.name(self.0.into())
            }

            /// The inverse of [`name`](Self::name).
            pub fn from_name(name: &str) -> Option<Self> {
                let found = $names.find(name.as_bytes()).map(|number| Self(number as _));
                found.filter(|found| found.name() == Some(name))
            }
        }
    };
}
named_by!(Keyword, KEYWORDS);
named_by!(Suffix, SUFFIXES);

/// The modifier for the reserved value that nvdisasm prints as `INVALID<value>`.
pub const fn invalid(value: u8) -> Modifier {
    Modifier(FIRST_INVALID + value as u16)
}

/// The modifier for the reserved value that nvdisasm prints as `???<value>`.
pub const fn unnamed(value: u8) -> Modifier {
    Modifier(FIRST_UNNAMED + value as u16)
}

/// The flags that hold a suffix: `.H1` has one of its own, and the others share a byte.
pub(super) const SUFFIX_FLAGS: OperandFlags =
    OperandFlags::from_bits_retain(0xff00).union(OperandFlags::HIGH);

impl Suffix {
    /// It as an operand's [`flags`](Operand::flags). Number 0 is no suffix.
    pub const fn flags(self) -> OperandFlags {
        match self.0 {
            number if number == super::suffix::H1.0 => OperandFlags::HIGH,
            number => OperandFlags::from_bits_retain((number as u16) << 8),
        }
    }
}

impl OperandFlags {
    /// SASS: the suffix that they hold.
    pub const fn suffix(self) -> Option<Suffix> {
        match (self.bits() >> 8) as u8 {
            0 if self.contains(Self::HIGH) => Some(super::suffix::H1),
            0 => None,
            number => Some(Suffix(number)),
        }
    }
}

impl Operand {
    /// SASS: what follows it, other than `.reuse`.
    pub const fn suffix(self) -> Option<Suffix> {
        self.flags().suffix()
    }
}

impl Argument {
    /// SASS: the same with this suffix, in place of any other.
    pub const fn with_suffix(self, suffix: Suffix) -> Self {
        self.with_flags(self.flags().difference(SUFFIX_FLAGS).union(suffix.flags()))
    }
}

impl Register {
    /// SASS: with a suffix, as in `R1.H0_H0`.
    pub fn with_suffix(self, suffix: Suffix) -> Argument {
        Argument::from(self).with_suffix(suffix)
    }
}

impl From<Keyword> for Argument {
    fn from(keyword: Keyword) -> Self {
        Value::Keyword(keyword).into()
    }
}
