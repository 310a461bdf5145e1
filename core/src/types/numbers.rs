//! Opcodes, modifiers and encodings: numbers from append-only lists, the same in every release.

use gpuisa_tables as tables;

/// Defines a type of such numbers, which must have a method `name`.
macro_rules! numbered {
    ($(#[$doc:meta])* $name:ident($number:ty)) => {
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
        #[cfg_attr(feature = "defmt", derive(defmt::Format))]
        pub struct $name(pub(crate) $number);

        impl $name {
            /// Its number, which depends on neither the release nor the Cargo features.
            pub const fn number(self) -> $number {
                self.0
            }

            /// The inverse of [`number`](Self::number). No target has one that is not assigned.
            pub const fn from_number(number: $number) -> Self {
                Self(number)
            }
        }

        impl core::fmt::Debug for $name {
            fn fmt(&self, f: &mut core::fmt::Formatter) -> core::fmt::Result {
                match self.name() {
                    Some(name) => write!(f, "{name}"),
                    None => write!(f, "{}({})", stringify!($name), self.0),
                }
            }
        }
    };
}

numbered! {
    /// An operation, whatever its target and form. See [`amd::op`](crate::amd::op) and
    /// [`sass::op`](crate::sass::op).
    Opcode(u16)
}

numbered! {
    /// A setting of a whole instruction, such as `glc`, `offset` or `.RELU`. See
    /// [`amd::modifier`](crate::amd::modifier) and [`sass::modifier`](crate::sass::modifier).
    Modifier(u16)
}

numbered! {
    /// A kind of form, such as VOP2 or VOP3. See [`amd::encoding`](crate::amd::encoding) and
    /// [`sass::encoding`](crate::sass::encoding).
    Encoding(u16)
}

impl Modifier {
    /// The name in assembly text. Those of SASS need the `text` feature.
    pub fn name(self) -> Option<&'static str> {
        tables::sass::MODIFIERS
            .name(self.0)
            .or_else(|| name(self.0, tables::AMD_MODIFIER_NAMES, &[]))
    }
}

impl Encoding {
    /// The vendor's name for it.
    pub fn name(self) -> Option<&'static str> {
        name(self.0, tables::AMD_ENCODING_NAMES, tables::SASS_ENCODING_NAMES)
    }
}

fn name(number: u16, amd: &[&'static str], sass: &[&'static str]) -> Option<&'static str> {
    match number.checked_sub(tables::SASS_BASE) {
        Some(index) => sass.get(usize::from(index)).copied(),
        None => amd.get(usize::from(number)).copied(),
    }
}

/// Defines a module of constants of type `$type`, from one of the tables' `for_each` macros.
macro_rules! constants {
    ($(#[$doc:meta])* $module:ident: $type:ident from $($list:ident),+) => {
        $(#[$doc])*
        pub mod $module {
            use super::$type as Numbered;
            use $crate::types::numbers::constant_items;
            $(gpuisa_tables::$list!(constant_items);)+
        }
    };
}

macro_rules! constant_items {
    ($($constant:ident $name:literal $number:literal,)*) => {
        $(
            #[doc = concat!("`", $name, "`")]
            pub const $constant: Numbered = Numbered::from_number($number);
        )*
    };
}

pub(crate) use {constant_items, constants, numbered};
