//! Inspecting: what an instruction does, and what its bits mean.

use super::dispatch;
use crate::sass::Guard;
use crate::types::inspect::{
    Field, MAX_WIDTH, MemoryAccess, OperandInfo, RegisterUse, RegisterUses, Role,
};
use crate::{Flow, Instruction, Modifier, Register};

impl Instruction {
    /// The value of a modifier: 1 or 0 for a flag, and `None` if this form does not have it.
    pub fn modifier(&self, modifier: Modifier) -> Option<i32> {
        self.modifiers().find(|&(other, _)| other == modifier).map(|(_, value)| value)
    }

    /// Each modifier that this form has, with its value.
    pub fn modifiers(&self) -> impl Iterator<Item = (Modifier, i32)> {
        (0..).map_while(|index| dispatch!(self.target().isa()?, form::modifier(self, index)))
    }

    /// Where execution goes after it.
    pub fn flow(&self) -> Flow {
        let flow = self.target().isa().and_then(|isa| dispatch!(isa, inspect::flow(self)));
        flow.unwrap_or(Flow::Next)
    }

    /// How it uses the operand at `index`.
    pub fn operand_info(&self, index: usize) -> Option<OperandInfo> {
        dispatch!(self.target().isa()?, inspect::operand(self, index))
    }

    /// Whether it counts from its own address other than by a branch operand, as `s_getpc_b64`, `LEPC` and
    /// `BRX` do.
    pub fn reads_pc(&self) -> bool {
        self.target().isa().is_some_and(|isa| dispatch!(isa, inspect::reads_pc(self)))
    }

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

    /// What it does to memory, if it is a load, a store, an atomic or a copy.
    pub fn memory(&self) -> Option<MemoryAccess> {
        dispatch!(self.target().isa()?, inspect::memory(self))
    }

    /// Its fields, from bit 0 up. Each bit is in exactly one.
    pub fn fields(&self) -> impl Iterator<Item = Field> {
        // A bit's role, and its place in the value. Bits without a value have no place.
        let meaning = move |bit: usize| {
            let isa = self.target().isa().filter(|_| bit < 8 * self.length())?;
            Some(dispatch!(isa, inspect::bit(self, bit)))
        };
        let field_from = move |start: usize| {
            let (role, shift) = meaning(start)?;
            let step = usize::from(!matches!(role, Role::Fixed | Role::Ignored));
            let goes_on =
                |&more: &usize| meaning(start + more) == Some((role, shift + more * step));
            let width = 1 + (1..MAX_WIDTH).take_while(goes_on).count();
            Some(Field { role, bits: start..start + width, shift })
        };
        core::iter::successors(field_from(0), move |last| field_from(last.bits.end))
    }

    /// Whether it goes with an address of code that no branch operand holds: a return address, an entry
    /// of a jump table, or its own. Such an address does not follow when code is put in between.
    pub fn needs_fixed_addresses(&self) -> bool {
        use Flow::*;
        matches!(self.flow(), Call | IndirectCall | IndirectBranch | ConditionalIndirectBranch)
            || self.reads_pc()
    }
}
