//! `defmt` output for the types whose fields would mean little to a reader.

use defmt::{Format, Formatter, write};

use crate::types::writer::as_text;
use crate::{Error, Instruction, Operand, Register, Target};

impl Format for Target {
    fn format(&self, f: Formatter) {
        write!(f, "{=str} {}", self.name(), self.wave_size());
    }
}

impl Format for Register {
    fn format(&self, f: Formatter) {
        let last = u32::from(self.first) + u32::from(self.count.max(1)) - 1;
        write!(f, "{=str}[{=u16}:{=u32}]", self.file.name(), self.first, last);
    }
}

impl Format for Operand {
    fn format(&self, f: Formatter) {
        write!(f, "{}", self.value());
        self.flags().iter_names().for_each(|(name, _)| write!(f, " {=str}", name));
    }
}

/// By its parts, so that firmware without the `text` feature can log it too.
impl Format for Instruction {
    fn format(&self, f: Formatter) {
        write!(f, "{} {} {}", self.target(), self.opcode(), self.operands());
        if let Some(literal) = self.literal() {
            write!(f, " literal:{=u64:#x}", literal);
        }
        for (modifier, value) in self.modifiers().filter(|&(_, value)| value != 0) {
            write!(f, " {=str}:{=i32}", modifier.name().unwrap_or(""), value);
        }
    }
}

impl Format for Error {
    fn format(&self, f: Formatter) {
        let mut buffer = [0; Self::MAX_MESSAGE_LENGTH];
        let length = self.write_message(&mut buffer);
        write!(f, "{}: {=str}", self.kind(), as_text(&buffer, length));
    }
}
