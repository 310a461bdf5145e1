//! One line of a listing: a statement, and a comment with its address and bytes as llvm-objdump has it.

use std::io::Write;

use anyhow::Result;
use gpuisa::text::Printer;
use gpuisa::{Instruction, Vendor};

const INDENT: usize = 4;
/// SASS has more text, with its control bits.
const COMMENT_COLUMNS: [usize; 2] = [64, 80];
const ADDRESS_DIGITS: usize = 12;
/// More than a statement, a label, the comment and a message take.
const CAPACITY: usize = 1024;

/// The buffer in which each line in turn is put together. `core::fmt` would take longer here than
/// decoding and printing the instruction.
pub struct Line {
    bytes: [u8; CAPACITY],
    length: usize,
    comment_column: usize,
}

impl Line {
    pub fn new(vendor: Vendor) -> Self {
        let comment_column = COMMENT_COLUMNS[usize::from(vendor == Vendor::Nvidia)];
        Self { bytes: [b' '; CAPACITY], length: 0, comment_column }
    }

    #[inline]
    pub fn instruction(&mut self, instruction: &Instruction, printer: Printer) -> Result<()> {
        self.length = INDENT + printer.print(instruction, &mut self.bytes[INDENT..])?;
        Ok(())
    }

    pub fn data(&mut self, bytes: &[u8]) {
        let (directive, size) =
            if bytes.len().is_multiple_of(4) { (b".long", 4) } else { (b".byte", 1) };
        self.length = INDENT;
        self.push(directive);
        for (index, value) in bytes.chunks(size).enumerate() {
            self.push(if index == 0 { b" 0x" } else { b", 0x" });
            let value = value.iter().rev().fold(0, |all, &byte| all << 8 | u32::from(byte));
            self.push(&hex(value).map(|digit| digit.to_ascii_lowercase())[8 - 2 * size..]);
        }
    }

    /// Adds `// ADDRESS: WORD WORD`.
    #[inline]
    pub fn comment(&mut self, address: u64, bytes: &[u8]) {
        self.bytes[self.length..][..COMMENT_COLUMNS[1]].fill(b' ');
        self.length = self.comment_column.max(self.length + 1);
        self.push(b"// ");
        let high = hex((address >> 32) as u32);
        match (address.checked_ilog2().unwrap_or(0) / 4 + 1) as usize {
            ..=ADDRESS_DIGITS => self.push(&high[16 - ADDRESS_DIGITS..]),
            digits => self.push(&high[16 - digits..]),
        }
        self.push(&hex(address as u32));
        self.push(b":");
        let (words, rest) = bytes.as_chunks();
        let (places, _) = self.bytes[self.length..].as_chunks_mut::<9>();
        for ([space, digits @ ..], word) in places.iter_mut().zip(words) {
            *space = b' ';
            write_hex(digits, u32::from_le_bytes(*word));
        }
        self.length += 9 * words.len();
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

    #[inline]
    pub fn write(&mut self, out: &mut impl Write, is_coloured: bool) -> Result<()> {
        self.push(b"\n");
        let line = &self.bytes[..self.length];
        Ok(if is_coloured { super::colour::statement(out, line) } else { out.write_all(line) }?)
    }

    #[inline(always)]
    fn push(&mut self, text: &[u8]) {
        self.bytes[self.length..][..text.len()].copy_from_slice(text);
        self.length += text.len();
    }
}

#[inline(always)]
fn hex(value: u32) -> [u8; 8] {
    let mut digits = [0; 8];
    write_hex(&mut digits, value);
    digits
}

#[inline(always)]
fn write_hex(digits: &mut [u8; 8], value: u32) {
    static PAIRS: [[u8; 2]; 256] = {
        let (mut table, mut byte) = ([[0; 2]; 256], 0);
        while byte < table.len() {
            table[byte] = [b"0123456789ABCDEF"[byte / 16], b"0123456789ABCDEF"[byte % 16]];
            byte += 1;
        }
        table
    };
    for (pair, byte) in digits.as_chunks_mut().0.iter_mut().zip(value.to_be_bytes()) {
        *pair = PAIRS[usize::from(byte)];
    }
}
