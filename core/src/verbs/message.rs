//! An error's message, which spells opcodes and registers as their vendor does.

use core::fmt;

use crate::types::error::Detail;
use crate::types::writer::{Writer, as_text};
use crate::{Error, amd};

impl Error {
    /// Writes as much of the message as fits, without `core::fmt`, and returns its whole length.
    pub fn write_message(&self, buffer: &mut [u8]) -> usize {
        let mut out = Writer::new(buffer);
        // In text, the span already shows which operand it is.
        if let (Some(index), None) = (self.operand(), self.span()) {
            out.text("operand ").decimal(index as i64 + 1).text(": ");
        }
        self.message.write(self.kind(), &mut out, Detail::write);
        out.length()
    }
}

impl Detail {
    fn write(self, out: &mut Writer) {
        match self {
            Self::Number(number) => out.decimal(number.into()),
            Self::Signed(number) => out.decimal(number.into()),
            Self::Size(size) => out.digits::<10>(size),
            Self::Hex(bits) => out.hex(bits),
            Self::Text(text) => out.text(text),
            Self::Target(target) => out.text(target.name()),
            Self::Opcode(target, opcode) => match target.mnemonic(opcode).or_else(|| opcode.name())
            {
                Some(name) => out.bytes(name.as_bytes()),
                None => out.text("opcode ").decimal(opcode.0.into()),
            },
            Self::Elsewhere(target, opcode) => match target.nearest(|it| it.supports(opcode)) {
                Some(other) => out.text("; ").text(other.name()).text(" does"),
                None => out,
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

impl fmt::Display for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let mut buffer = [0; Self::MAX_MESSAGE_LENGTH];
        let length = self.write_message(&mut buffer);
        f.pad(as_text(&buffer, length))
    }
}

impl fmt::Debug for Error {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:?}: {self}", self.kind())
    }
}

impl core::error::Error for Error {}
