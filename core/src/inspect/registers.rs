//! The registers that an instruction reads and writes.

use super::Access;
use crate::sass::Guard;
use crate::target::dispatch;
use crate::{Instruction, Register};

/// Consecutive registers that an instruction reads, writes or both.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub struct RegisterUse {
    /// The registers, at their whole width even where the text names only the first.
    pub register: Register,
    /// What is done to them.
    pub access: Access,
    operand: Option<u8>,
    must_write: bool,
}

impl RegisterUse {
    /// The index of the operand that names them, or `None` where no operand does.
    pub fn operand(&self) -> Option<usize> {
        self.operand.map(usize::from)
    }

    /// Whether they are written whatever the state of the wave. A write only *may* happen under a SASS
    /// guard, in the lanes that `exec` picks, and where a mode can send it to other registers. The old
    /// value is dead only if this holds and the [`access`](Self::access) is no read.
    pub fn must_write(&self) -> bool {
        self.must_write
    }
}

/// The list that each vendor fills. It has room for three runs in each operand, and eight more.
#[derive(Default)]
pub(crate) struct RegisterUses(heapless::Vec<RegisterUse, 32>);

impl RegisterUses {
    pub fn add(&mut self, register: Register, access: Access, operand: Option<usize>) {
        let operand = operand.map(|index| index as u8);
        self.0.push(RegisterUse { register, access, operand, must_write: access.writes() }).ok();
    }

    /// The writes so far that meet `condition` may not happen.
    pub fn may_skip(&mut self, condition: impl Fn(&RegisterUse) -> bool) {
        self.0.iter_mut().for_each(|used| used.must_write &= !condition(used));
    }
}

impl Instruction {
    /// The registers that it touches: those of its operands in order, and then the implicit ones, such
    /// as `exec`, `vcc`, `scc`, `m0` and a guard. Those that hold nothing (`null`, `RZ`, `PT`) are left
    /// out. A register comes once for each place that uses it.
    pub fn registers(&self) -> impl Iterator<Item = RegisterUse> + use<> {
        let mut uses = RegisterUses::default();
        if let Some(isa) = self.target().isa() {
            dispatch!(isa, inspect::registers(self, &mut uses));
        }
        if self.guard().is_some_and(|guard| guard != Guard::ALWAYS) {
            uses.may_skip(|_| true);
        }
        (0..).map_while(move |index| uses.0.get(index).copied())
    }

    /// Those of its [`registers`](Self::registers) that it reads.
    pub fn reads(&self) -> impl Iterator<Item = Register> + use<> {
        self.registers().filter(|used| used.access.reads()).map(|used| used.register)
    }

    /// Those of its [`registers`](Self::registers) that it may write.
    pub fn writes(&self) -> impl Iterator<Item = Register> + use<> {
        self.registers().filter(|used| used.access.writes()).map(|used| used.register)
    }
}

impl Register {
    /// Whether the two have a register in common.
    pub const fn overlaps(self, other: Self) -> bool {
        self.file.0 == other.file.0
            && (self.first as u32) < other.first as u32 + other.count as u32
            && (other.first as u32) < self.first as u32 + self.count as u32
    }
}
