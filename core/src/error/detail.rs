//! The values that go into an error's message.

use crate::writer::Writer;
use crate::{Label, Modifier, Opcode, Register, RegisterFile, Target, amd};

/// A value to put into a message.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Detail {
    None,
    Number(i64),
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
    i32 => Number,
    u32 => Number,
    i64 => Number,
    &'static &'static str => Text,
    Target => Target,
    Modifier => Modifier,
    Register => Register,
    Label => Label,
}

impl Detail {
    /// Its kind and its value, but for a text's.
    #[inline(always)]
    pub(super) fn pack(self) -> (u8, u64) {
        let pair = |low: u32, high: u16| u64::from(high) << 32 | u64::from(low);
        match self {
            Self::None => (0, 0),
            Self::Number(number) => (1, number as u64),
            Self::Hex(bits) => (2, bits),
            Self::Text(_) => (3, 0),
            Self::Target(target) => (4, target.number().into()),
            Self::Opcode(target, opcode) => (5, pair(target.number(), opcode.0)),
            Self::Modifier(modifier) => (6, modifier.0.into()),
            Self::Register(Register { file, count, first }) => {
                (7, pair(u32::from(file.0) | u32::from(count) << 8, first))
            }
            Self::Label(label) => (8, label.number().into()),
        }
    }

    pub(super) fn unpack(kind: u8, value: u64, text: &'static &'static str) -> Self {
        let (low, high) = (value as u32, (value >> 32) as u16);
        match kind {
            1 => Self::Number(value as i64),
            2 => Self::Hex(value),
            3 => Self::Text(text),
            4 => Self::Target(Target::unpack(low)),
            5 => Self::Opcode(Target::unpack(low), Opcode(high)),
            6 => Self::Modifier(Modifier(low as u16)),
            7 => Self::Register(Register::new(RegisterFile(low as u8), high, (low >> 8) as u8)),
            8 => Self::Label(Label::from_number(low)),
            _ => Self::None,
        }
    }

    pub(super) fn write(self, out: &mut Writer) {
        match self {
            Self::None => out,
            Self::Number(number) => out.decimal(number),
            Self::Hex(bits) => out.hex(bits),
            Self::Text(text) => out.text(text),
            Self::Target(target) => out.text(target.name()),
            Self::Opcode(target, opcode) => match target.mnemonic(opcode).or_else(|| opcode.name())
            {
                Some(name) => out.text(name),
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
