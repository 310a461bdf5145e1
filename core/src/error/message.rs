//! An error's whole sentence, as a template and its details.

use super::{Detail, ErrorKind};
use crate::writer::Writer;
use crate::{Label, Modifier, Opcode, Register, RegisterFile, Target};

/// In plain words, which take less room than [`Detail`]s.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) struct Message {
    template: &'static str,
    count: u8,
    kinds: [u8; 3],
    values: [[u32; 2]; 3],
    /// The value of a `Detail::Text`, of which a message has at most one.
    text: &'static &'static str,
}

impl Message {
    #[inline(always)]
    pub const fn new(template: &'static str) -> Self {
        Self { template, count: 0, kinds: [0; 3], values: [[0; 2]; 3], text: &"" }
    }

    #[inline(always)]
    pub fn add(&mut self, detail: Detail) {
        if let Detail::Text(text) = detail {
            self.text = text;
        }
        self.push(detail.pack());
    }

    #[inline(never)]
    fn push(&mut self, (kind, value): (u8, u64)) {
        let index = usize::from(self.count);
        if let Some((to_kind, to_value)) = self.kinds.get_mut(index).zip(self.values.get_mut(index))
        {
            (*to_kind, *to_value) = (kind, [value as u32, (value >> 32) as u32]);
            self.count += 1;
        }
    }

    pub fn details(&self) -> impl Iterator<Item = Detail> {
        self.values.iter().zip(&self.kinds).map(|(&[low, high], &kind)| {
            Detail::unpack(kind, u64::from(high) << 32 | u64::from(low), self.text)
        })
    }

    pub fn write(&self, _: ErrorKind, out: &mut Writer) {
        let mut details = self.details();
        for byte in self.template.bytes() {
            match byte {
                b'{' => details.next().unwrap_or(Detail::None).write(out),
                b'}' => {}
                _ => drop(out.byte(byte)),
            }
        }
    }
}

impl Detail {
    /// Its kind and its value, but for a text's.
    #[inline(always)]
    fn pack(self) -> (u8, u64) {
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

    fn unpack(kind: u8, value: u64, text: &'static &'static str) -> Self {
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
}
