//! The address and the bytes that a listing gives beside a line's text.

use gpuisa::{Instruction, Target};

use crate::source::text::Span;

/// Fewer digits before a colon are more likely a person's remark than an address.
const ADDRESS_DIGITS: std::ops::RangeInclusive<usize> = 8..=16;

#[derive(Clone, Copy)]
pub struct Listed {
    pub address: Option<u64>,
    bytes: [u8; Instruction::MAX_LENGTH],
    length: u8,
}

impl Listed {
    pub fn new(address: Option<u64>, bytes: &[u8]) -> Option<Self> {
        let mut listed = Self { address, bytes: [0; _], length: 0 };
        listed.push(bytes).map(|()| listed)
    }

    #[inline]
    pub fn bytes(&self) -> &[u8] {
        &self.bytes[..self.length.into()]
    }

    /// The instruction that the bytes are, with none left over.
    #[inline]
    pub fn decode(&self, target: Target) -> Option<Instruction> {
        gpuisa::decode(target, self.bytes()).ok().filter(|it| it.length() == self.bytes().len())
    }

    /// From `// 000000001700: F4040080 F8000010`, as llvm-objdump and `dis` have it, or from llvm-mc's
    /// `; encoding: [0x00,0x00,0x80,0xbf]`.
    #[inline]
    pub fn in_comment(comment: Span) -> Option<Self> {
        if let Some(rest) = comment.strip_prefix("//") {
            return Self::words(rest.text.as_bytes());
        }
        match comment.strip_prefix(";")?.trim_start().strip_keyword("encoding:") {
            Some(rest) => Self::encoding(rest.trim_start().text),
            None => Self::words(comment.text.split_once("//")?.1.as_bytes()),
        }
    }

    #[inline]
    fn words(text: &[u8]) -> Option<Self> {
        let (address, digits, rest) = hex_number(text.trim_ascii_start());
        let mut rest = rest.strip_prefix(b":").filter(|_| ADDRESS_DIGITS.contains(&digits))?;
        let mut listed = Self::new(Some(address), &[])?;
        loop {
            let (value, digits, after) = hex_number(rest.trim_ascii_start());
            match digits {
                8 => listed.push(&(value as u32).to_le_bytes())?,
                2 => listed.push(&[value as u8])?,
                _ => return (listed.length != 0).then_some(listed),
            }
            rest = after;
        }
    }

    /// A byte that a fix-up fills in is a letter, and then the text alone counts.
    fn encoding(text: &str) -> Option<Self> {
        let mut listed = Self::new(None, &[])?;
        for byte in text.strip_prefix('[')?.split_once(']')?.0.split(',') {
            let digits = Span::new(byte).trim().strip_keyword("0x")?;
            listed.push(&[u8::from_str_radix(digits.text, 16).ok()?])?;
        }
        Some(listed)
    }

    /// From `/*0010*/ TEXT ; /* 0x… */` and a second such word on the next line, as NVIDIA's tools have
    /// it. `before` is the line up to the text, and `after` all from its comment on.
    pub fn around_sass(before: &str, after: &str) -> Option<Self> {
        let (low, rest) = commented_word(after.strip_prefix(';').unwrap_or(after))?;
        // `nvdisasm -plr` draws life ranges in a comment behind each.
        let rest = rest.trim_start_matches([' ', '\t']);
        let rest = if rest.starts_with("//") { &rest[rest.find(['\n', '\r'])?..] } else { rest };
        let (high, _) = commented_word(rest)?;
        let digits =
            before.trim_ascii_start().strip_prefix("/*").and_then(|it| it.split_once("*/"));
        let address = digits.and_then(|(digits, _)| u64::from_str_radix(digits, 16).ok());
        Self::new(address, &(u128::from(high) << 64 | u128::from(low)).to_le_bytes())
    }

    #[inline]
    fn push(&mut self, bytes: &[u8]) -> Option<()> {
        self.bytes.get_mut(self.length.into()..)?.get_mut(..bytes.len())?.copy_from_slice(bytes);
        self.length += bytes.len() as u8;
        Some(())
    }
}

/// The address in the `// 0000000000F0` behind a label.
pub fn label_origin(rest: Span) -> Option<u64> {
    let (address, digits, rest) =
        hex_number(rest.trim().strip_prefix("//")?.trim().text.as_bytes());
    (ADDRESS_DIGITS.contains(&digits) && rest.is_empty()).then_some(address)
}

fn commented_word(text: &str) -> Option<(u64, &str)> {
    let number =
        Span::new(text).trim_start().strip_prefix("/*")?.trim_start().strip_keyword("0x")?;
    let (value, digits, _) = hex_number(number.text.as_bytes());
    let rest = number.text[digits..].trim_ascii_start().strip_prefix("*/")?;
    (digits == 16).then_some((value, rest))
}

/// The value of the hex digits that `text` starts with, their count, and the rest.
#[inline]
fn hex_number(text: &[u8]) -> (u64, usize, &[u8]) {
    const NOT_A_DIGIT: u8 = 0xff;
    // A table, because digits and letters follow each other at random.
    const VALUES: [u8; 256] = {
        let (mut table, mut byte) = ([NOT_A_DIGIT; 256], 0u8);
        while byte.is_ascii() {
            if let Some(value) = (byte as char).to_digit(16) {
                table[byte as usize] = value as u8;
            }
            byte += 1;
        }
        table
    };
    let digits =
        text.iter().map(|&byte| VALUES[usize::from(byte)]).take_while(|&it| it != NOT_A_DIGIT);
    let (value, count) =
        digits.fold((0, 0), |(all, count), it| (all << 4 | u64::from(it), count + 1));
    (value, count, &text[count..])
}
