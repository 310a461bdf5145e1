//! The values that go into an error's message.

use crate::writer::Writer;
use crate::{Label, Modifier, Opcode, Register, Target, amd};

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

impl Detail {
    pub(super) fn write(self, out: &mut Writer) {
        match self {
            Self::Number(number) => out.decimal(number.into()),
            Self::Signed(number) => out.decimal(number.into()),
            Self::Size(size) => out.decimal(size as i64),
            Self::Hex(bits) => out.hex(bits),
            Self::Text(text) => out.text(text),
            Self::Target(target) => out.text(target.name()),
            Self::Opcode(target, opcode) => match target.mnemonic(opcode).or_else(|| opcode.name())
            {
                Some(name) => out.bytes(name.as_bytes()),
                None => out.text("opcode ").decimal(opcode.0.into()),
            },
            // Text never spells these two by their names.
            Self::Modifier(amd::modifier::OMOD) => out.text("mul or div"),
            Self::Modifier(amd::modifier::DPP_CTRL) => out.text("row_shl, quad_perm or the like"),
            Self::Modifier(modifier) => out.text(modifier.name().unwrap_or("an unknown modifier")),
            Self::Label(label) => out.decimal(label.number().into()),
            Self::Register(register) => amd::write_register(out, register),
        };
    }
}
