//! One line of a listing: a statement, and a comment with its address and bytes as llvm-objdump has it.

use std::io::Write;

use anyhow::Result;
use gpuisa::Instruction;
use gpuisa::text::Printer;

const INDENT: usize = 4;
const COMMENT_COLUMN: usize = 64;
const ADDRESS_DIGITS: u32 = 12;

/// The buffer in which each line in turn is put together.
#[derive(Default)]
pub struct Line(Vec<u8>);

impl Line {
    pub fn instruction(&mut self, instruction: &Instruction, printer: Printer) -> Result<()> {
        const LONGEST_LABEL: usize = 32;
        self.0.clear();
        self.0.resize(INDENT + Printer::MAX_LENGTH + LONGEST_LABEL, b' ');
        let length = printer.print(instruction, &mut self.0[INDENT..])?;
        self.0.truncate(INDENT + length);
        Ok(())
    }

    pub fn data(&mut self, bytes: &[u8]) -> Result<()> {
        let (directive, values): (_, Vec<_>) = match bytes.as_chunks() {
            (words, []) => {
                let words = words.iter().map(|word| u32::from_le_bytes(*word));
                (".long", words.map(|word| format!("{word:#010x}")).collect())
            }
            _ => (".byte", bytes.iter().map(|byte| format!("{byte:#04x}")).collect()),
        };
        self.0.clear();
        Ok(write!(self.0, "{:INDENT$}{directive} {}", "", values.join(", "))?)
    }

    /// Adds `// ADDRESS: WORD WORD`.
    pub fn comment(&mut self, address: u64, bytes: &[u8]) {
        self.0.resize(COMMENT_COLUMN.max(self.0.len() + 1), b' ');
        self.0.extend_from_slice(b"// ");
        self.hex(address, ADDRESS_DIGITS.max((u64::BITS - address.leading_zeros()).div_ceil(4)));
        self.0.push(b':');
        let (words, rest) = bytes.as_chunks();
        for word in words {
            self.0.push(b' ');
            self.hex(u32::from_le_bytes(*word).into(), 8);
        }
        for byte in rest {
            self.0.push(b' ');
            self.hex((*byte).into(), 2);
        }
    }

    pub fn as_bytes(&self) -> &[u8] {
        &self.0
    }

    /// `core::fmt` would take longer here than decoding and printing the instruction.
    #[inline]
    fn hex(&mut self, value: u64, digits: u32) {
        let digit = |place: u32| b"0123456789ABCDEF"[(value >> (4 * place)) as usize & 0xf];
        self.0.extend((0..digits).rev().map(digit));
    }
}
