//! SASS's numbered names: opcodes, modifiers, encodings, keywords and suffixes.

use gpuisa_tables::sass::{FIRST_INVALID, FIRST_UNNAMED, KEYWORDS, SUFFIXES};

use crate::types::numbers::{constants, numbered};
use crate::{Encoding, Modifier, Opcode};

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

constants! {
    /// Opcodes.
    op: Opcode from for_each_sass_opcode
}

constants! {
    /// Modifiers. They are flags, named for their suffix, and types go in the order of the text:
    /// `[(F32, 1), (F64, 1)]` is `.F32.F64`. [`invalid`] and [`unnamed`] give the reserved values.
    /// `FORMAT` and `PACKING` are the values of whole fields of sm_86's `F2FP`.
    modifier: Modifier from for_each_sass_modifier
}

constants! {
    /// Encodings, named for the kinds of their three sources: `R` for a register, `U` for a uniform
    /// one, `I` for an immediate, `C` for `c[][]` and `Cx` for `cx[][]`.
    encoding: Encoding from for_each_sass_encoding
}
constants! {
    /// The operands that are names.
    keyword: Keyword from for_each_sass_keyword
}
constants! {
    /// What can follow an operand.
    suffix: Suffix from for_each_sass_suffix
}
