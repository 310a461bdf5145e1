//! One hazard, and the words for it.

use gpuisa::Instruction;
use gpuisa::hazard::Hazard;
use gpuisa::text::{Printer, Style};

use crate::model::{Module, Place, spell};

/// An instruction that comes too soon behind another.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Finding {
    /// What is missing, and on which register.
    pub hazard: Hazard,
    /// The instruction that comes too soon.
    pub consumer: Site,
    /// The earlier one, unless it is a caller's or the hazard is of one instruction alone.
    pub producer: Option<Site>,
    /// What is wrong, such as "v0 is used 2 wait states too soon".
    pub problem: String,
    /// What to do, such as "add `s_nop 1` before it".
    pub advice: String,
}

/// An instruction of a module.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Site {
    /// Where it is.
    pub place: Place,
    /// The name of its function, if that has one.
    pub function: Option<String>,
    /// Its distance from the start of that, or else of its section.
    pub offset: u64,
    /// The instruction.
    pub instruction: Instruction,
}

impl Site {
    pub(super) fn new(module: &Module, place: Place, instruction: Instruction) -> Self {
        let section = &module.sections[place.section];
        let named =
            section.function_at(place.address).and_then(|it| Some((it.name?, it.address())));
        let offset = place.address - named.map_or(section.address, |(_, start)| start);
        Self { place, function: named.map(|(name, _)| name.into()), offset, instruction }
    }

    /// Its place as `patch --at` takes it: `saxpy+0x10`.
    pub fn name(&self) -> String {
        match &self.function {
            Some(name) => format!("{}+{:#x}", name.escape_debug(), self.offset),
            None => format!("{:#x}", self.place.address),
        }
    }

    /// Its text, with the control bits of SASS.
    pub fn text(&self) -> String {
        let style = if self.instruction.control().is_some() { Style::Exact } else { Style::Vendor };
        spell::instruction(Printer::new(style).address(self.place.address), &self.instruction)
    }
}

/// One line that has all: both instructions, the register, what is missing and what to add.
impl std::fmt::Display for Finding {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(f, "{}: `{}` at {}", self.problem, self.consumer.text(), self.consumer.name())?;
        if let Some(producer) = &self.producer {
            write!(f, " follows `{}` at {}", producer.text(), producer.name())?;
        }
        write!(f, ": {}", self.advice)
    }
}
