//! What the tables say of targets, opcodes and forms.

use core::fmt;

use super::dispatch;
use crate::{Encoding, Form, Mnemonic, Opcode, Target};

impl Target {
    /// Every form that this target has.
    pub fn forms(self) -> impl Iterator<Item = Form> {
        let count = self.isa().map_or(0, |isa| dispatch!(isa, form::count()));
        (0..count).filter_map(move |index| dispatch!(self.isa()?, form::nth(self, index)))
    }

    /// How this target spells `opcode`. `None` if it lacks it, or without the `text` feature.
    pub fn mnemonic(self, opcode: Opcode) -> Option<Mnemonic> {
        Mnemonic::join(dispatch!(self.isa()?, form::mnemonic(self, opcode))?)
    }

    /// Whether it has a form of `opcode`.
    pub fn supports(self, opcode: Opcode) -> bool {
        self.isa().is_some_and(|isa| dispatch!(isa, form::supports(self, opcode)))
    }
}

impl Opcode {
    /// The mnemonic on the last of [`Target::all`] that has it, which a later release
    /// may change. `None` without the `text` feature.
    pub fn name(self) -> Option<Mnemonic> {
        Target::all().rev().find_map(|target| target.mnemonic(self))
    }

    /// The built-in chips that have it, in their default modes.
    pub fn targets(self) -> impl Iterator<Item = Target> {
        Target::all().filter(move |target| target.supports(self))
    }
}

impl Form {
    /// Its kind. An opcode can have several forms of one kind, which differ in their operands.
    pub fn encoding(self) -> Encoding {
        let encoding = self.target.isa().and_then(|isa| dispatch!(isa, form::encoding(self.id)));
        encoding.unwrap_or(Encoding(u16::MAX))
    }
}

impl fmt::Debug for Form {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:?} {:?} {:?} #{}", self.target, self.opcode, self.encoding(), self.id.shape)
    }
}
