//! The lines of a listing: a statement, and a comment with its address and bytes as llvm-objdump has it.

use gpuisa::text::Printer;
use gpuisa::{Instruction, Vendor};

use super::recent::TEXT_LENGTH;

const INDENT: &[u8; 4] = b"    ";
/// SASS has more text, with its control bits.
const COMMENT_COLUMNS: [usize; 2] = [64, 80];
const ADDRESS_DIGITS: usize = 12;
/// More than a statement without its names, the comment and a message take.
const LINE_ROOM: usize = 1024;

/// Text that grows line by line. `core::fmt` would take longer here than decoding and printing an instruction.
pub struct Page {
    /// The text, and room behind it.
    bytes: Vec<u8>,
    length: usize,
    line_start: usize,
    comment_column: usize,
}

impl Page {
    /// `room` is a page that is done with.
    pub fn new(vendor: Vendor, room: Option<Self>) -> Self {
        let comment_column = COMMENT_COLUMNS[usize::from(vendor == Vendor::Nvidia)];
        Self {
            bytes: room.map_or(Vec::new(), |page| page.bytes),
            length: 0,
            line_start: 0,
            comment_column,
        }
    }

    pub fn text(&self) -> &[u8] {
        &self.bytes[..self.length]
    }

    #[inline]
    pub fn start_line(&mut self) {
        self.reserve(LINE_ROOM);
        self.line_start = self.length;
    }

    #[inline]
    pub fn end_line(&mut self) {
        self.push(b"\n");
    }

    /// `label` is how long the printer's label is.
    #[inline]
    pub fn instruction(&mut self, instruction: &Instruction, printer: Printer, label: usize) {
        self.reserve(LINE_ROOM + label);
        self.push(INDENT);
        self.length +=
            printer.print(instruction, &mut self.bytes[self.length..]).expect("there is room");
    }

    pub fn statement(&mut self, text: &str) {
        self.push(INDENT);
        self.add(text);
    }

    /// The line so far, if it is short, with what follows it.
    #[inline]
    pub fn short_line(&self) -> Option<(&[u8; TEXT_LENGTH], usize)> {
        let length = Some(self.length - self.line_start).filter(|&length| length <= TEXT_LENGTH)?;
        Some((self.bytes[self.line_start..].first_chunk()?, length))
    }

    /// Adds such a line. A copy of a fixed size takes no call.
    #[inline]
    pub fn repeat(&mut self, (text, length): (&[u8; TEXT_LENGTH], usize)) {
        self.bytes[self.length..][..TEXT_LENGTH].copy_from_slice(text);
        self.length += length;
    }

    pub fn data(&mut self, bytes: &[u8]) {
        let (directive, size) =
            if bytes.len().is_multiple_of(4) { (b".long", 4) } else { (b".byte", 1) };
        self.push(INDENT);
        self.push(directive);
        for (index, value) in bytes.chunks(size).enumerate() {
            self.push(if index == 0 { b" 0x" } else { b", 0x" });
            let value = value.iter().rev().fold(0, |all, &byte| all << 8 | u32::from(byte));
            self.push(&hex(value).map(|digit| digit.to_ascii_lowercase())[8 - 2 * size..]);
        }
    }

    /// Adds the blanks and the `// ` that start a comment.
    #[inline]
    pub fn start_comment(&mut self) {
        self.bytes[self.length..][..COMMENT_COLUMNS[1]].fill(b' ');
        self.length = (self.line_start + self.comment_column).max(self.length + 1);
        self.push(b"// ");
    }

    #[inline(always)]
    pub fn address(&mut self, address: u64) {
        match (address >> 32) as u32 {
            0 => self.push(&[b'0'; ADDRESS_DIGITS - 8]),
            high => self
                .push(&hex(high)[(high.leading_zeros() as usize / 4).min(16 - ADDRESS_DIGITS)..]),
        }
        self.push(&hex(address as u32));
    }

    /// Adds `: WORD WORD`.
    #[inline(always)]
    pub fn words(&mut self, bytes: &[u8]) {
        self.push(b":");
        let (words, rest) = bytes.as_chunks();
        for word in words {
            self.push(b" ");
            self.push(&hex(u32::from_le_bytes(*word)));
        }
        for &byte in rest {
            self.push(b" ");
            self.push(&hex(byte.into())[6..]);
        }
    }

    pub fn cause(&mut self, cause: &gpuisa::Error) {
        self.push(b" (");
        self.length += cause.write_message(&mut self.bytes[self.length..]);
        self.push(b")");
    }

    /// Adds text of any length.
    pub fn add(&mut self, text: &str) {
        self.reserve(LINE_ROOM + text.len());
        self.push(text.as_bytes());
    }

    #[inline]
    fn reserve(&mut self, room: usize) {
        if self.bytes.len() - self.length < room {
            self.bytes.resize((self.length + room).max(2 * self.bytes.len()), 0);
        }
    }

    #[inline(always)]
    fn push(&mut self, text: &[u8]) {
        self.bytes[self.length..][..text.len()].copy_from_slice(text);
        self.length += text.len();
    }
}

/// All eight digits at once: each nibble gets a byte, and those from 10 on are moved up to the letters.
#[inline(always)]
fn hex(value: u32) -> [u8; 8] {
    const EACH: u64 = 0x0101_0101_0101_0101;
    let halves = (u64::from(value) << 16 | u64::from(value)) & 0x0000_ffff_0000_ffff;
    let bytes = (halves << 8 | halves) & 0x00ff_00ff_00ff_00ff;
    let nibbles = (bytes << 4 | bytes) & (0x0f * EACH);
    let is_letter = (nibbles + 6 * EACH) >> 4 & EACH;
    (nibbles + u64::from(b'0') * EACH + is_letter * u64::from(b'A' - b'9' - 1)).to_be_bytes()
}
