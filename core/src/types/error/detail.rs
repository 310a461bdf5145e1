//! The values that go into an error's message.

use crate::{Label, Modifier, Opcode, Register, Target};

/// A value to put into a message.
#[derive(Clone, Copy, PartialEq, Eq)]
#[cfg_attr(not(feature = "text"), allow(dead_code, reason = "a brief message drops most"))]
pub(crate) enum Detail {
    Number(u32),
    Signed(i32),
    /// Like `Hex`, it takes the room of two others.
    Size(u64),
    Hex(u64),
    /// Behind a second reference, to keep errors small.
    Text(&'static &'static str),
    Target(Target),
    /// Spelled as on this target.
    Opcode(Target, Opcode),
    /// The chip most like this one that has the opcode, as `; gfx900 does`, or nothing.
    Elsewhere(Target, Opcode),
    Modifier(Modifier),
    Register(Register),
    Label(Label),
}

macro_rules! details {
    ($($type:ty => $variant:ident,)*) => {$(
        impl From<$type> for Detail {
            #[inline(always)]
            fn from(value: $type) -> Self {
                Self::$variant(value.into())
            }
        }
    )*};
}
details! {
    u8 => Number,
    i32 => Signed,
    u32 => Number,
    &'static &'static str => Text,
    Target => Target,
    Modifier => Modifier,
    Register => Register,
    Label => Label,
}
