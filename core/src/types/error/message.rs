//! An error's whole sentence, as a template and its details.

use core::ops::Range;

use super::{Detail, ErrorKind};
use crate::types::writer::Writer;
use crate::{Label, Modifier, Opcode, Register, RegisterFile, Target};

const WORDS: usize = 4;
const KIND_BITS: usize = 4;
/// The kind of the high word of the detail that follows.
const HIGH: u16 = 0xf;

/// Nearly every frame has room for an error, so the details are packed. Each new word pushes the others
/// along: that needs no index, and lets the optimiser build the error right where it goes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) struct Message {
    template: &'static str,
    /// The last one first.
    words: [u32; WORDS],
    /// What each word is, the last in the lowest bits.
    kinds: u16,
    /// The value of a `Detail::Text`, of which a message has at most one.
    text: &'static &'static str,
    span_start: u32,
    /// One more than the span's length, or 0.
    span_size: u16,
}

impl Message {
    #[inline(always)]
    pub const fn new(template: &'static str) -> Self {
        Self { template, words: [0; WORDS], kinds: 0, text: &"", span_start: 0, span_size: 0 }
    }

    #[inline(always)]
    pub fn at(self, span: Range<usize>) -> Self {
        let span_size = span.end.wrapping_sub(span.start).min(usize::from(u16::MAX - 1)) as u16 + 1;
        Self { span_start: span.start as u32, span_size, ..self }
    }

    pub fn span(&self) -> Option<Range<usize>> {
        let start = self.span_start as usize;
        Some(start..start.wrapping_add(self.span_size.checked_sub(1)?.into()))
    }

    #[inline(always)]
    pub fn add(&mut self, detail: Detail) {
        match detail {
            Detail::Text(text) => self.text = text,
            Detail::Hex(wide) | Detail::Size(wide) => self.push((HIGH, (wide >> 32) as u32)),
            _ => {}
        }
        self.push(detail.pack());
    }

    #[inline(always)]
    fn push(&mut self, (kind, word): (u16, u32)) {
        debug_assert!(self.kinds >> (KIND_BITS * (WORDS - 1)) == 0, "too many details");
        let [a, b, c, _] = self.words;
        (self.words, self.kinds) = ([word, a, b, c], self.kinds << KIND_BITS | kind);
    }

    pub fn details(&self) -> impl Iterator<Item = Detail> {
        (0..WORDS).rev().filter_map(move |index| {
            let word = |index: usize| self.words.get(index).copied().unwrap_or(0);
            Detail::unpack(
                self.kinds >> (KIND_BITS * index) & 0xf,
                word(index),
                word(index + 1),
                self.text,
            )
        })
    }

    pub fn write(&self, _: ErrorKind, out: &mut Writer, write: impl Fn(Detail, &mut Writer)) {
        let mut details = self.details();
        for byte in self.template.bytes() {
            match byte {
                b'{' => details.next().into_iter().for_each(|detail| write(detail, out)),
                b'}' => {}
                _ => drop(out.byte(byte)),
            }
        }
    }
}

impl Detail {
    /// Its kind and its low word.
    #[inline(always)]
    fn pack(self) -> (u16, u32) {
        let pair = |low: u16, high: u16| u32::from(high) << 16 | u32::from(low);
        match self {
            Self::Number(number) => (1, number),
            Self::Signed(number) => (2, number as u32),
            Self::Size(size) => (3, size as u32),
            Self::Hex(bits) => (4, bits as u32),
            Self::Text(_) => (5, 0),
            Self::Target(target) => (6, target.pack().into()),
            Self::Opcode(target, opcode) => (7, pair(target.pack(), opcode.0)),
            Self::Modifier(modifier) => (8, modifier.0.into()),
            Self::Register(Register { file, count, first }) => {
                (9, pair(u16::from_le_bytes([file.0, count]), first))
            }
            Self::Label(label) => (10, label.number()),
            Self::Elsewhere(target, opcode) => (11, pair(target.pack(), opcode.0)),
        }
    }

    fn unpack(kind: u16, word: u32, earlier: u32, text: &'static &'static str) -> Option<Self> {
        let (low, high, wide) =
            (word as u16, (word >> 16) as u16, u64::from(earlier) << 32 | u64::from(word));
        Some(match kind {
            1 => Self::Number(word),
            2 => Self::Signed(word as i32),
            3 => Self::Size(wide),
            4 => Self::Hex(wide),
            5 => Self::Text(text),
            6 => Self::Target(Target::unpack(low)),
            7 => Self::Opcode(Target::unpack(low), Opcode(high)),
            8 => Self::Modifier(Modifier(low)),
            9 => Self::Register(Register::new(RegisterFile(low as u8), high, (low >> 8) as u8)),
            10 => Self::Label(Label::from_number(word)),
            11 => Self::Elsewhere(Target::unpack(low), Opcode(high)),
            _ => return None,
        })
    }
}
