//! The operands that do not fit into [`Instruction::operands`].

use gpuisa_tables::sass::{Kind, Slot};

use super::form;
use crate::instruction::MAX_OPERANDS;
use crate::target::Isa;
use crate::{Argument, Instruction, Operand, Value};

impl Instruction {
    fn sass_slot(&self, index: usize) -> Option<Slot> {
        let Isa::Sass(isa) = self.target().isa()? else { return None };
        form::row(isa, self)?.slot(index)
    }

    /// How many operands [`operand`](Self::operand) gives.
    #[inline]
    pub fn operand_count(&self) -> usize {
        match self.operands().len() {
            MAX_OPERANDS => {
                (MAX_OPERANDS..).map_while(|index| self.sass_slot(index)).count() + MAX_OPERANDS
            }
            count => count,
        }
    }

    /// The operand at `index`. A few SASS texture and matrix instructions have more than the eight that
    /// [`operands`](Self::operands) holds.
    pub fn operand(&self, index: usize) -> Option<Operand> {
        let late = || Some(form::operand(self, index, self.sass_slot(index)?));
        self.operands().get(index).copied().or_else(late)
    }

    /// SASS: the number that the operand at `index` stands for, if it is [`Value::Wide`].
    pub fn wide_value(&self, index: usize) -> Option<i64> {
        self.operand(index).filter(|operand| operand.value() == Value::Wide)?;
        Some(self.sass_slot(index)?.value().get(&form::held(self)))
    }

    /// The index of a SASS branch's target, however far that is.
    #[cold]
    pub(crate) fn sass_branch(&self) -> Option<usize> {
        (0..).map_while(|index| self.sass_slot(index)).position(|slot| slot.kind() == Kind::Branch)
    }

    /// The argument for a SASS operand, even a wide one or one past the eighth.
    pub(crate) fn sass_argument(&self, index: usize) -> Option<Argument> {
        Some(form::argument(self, index, self.sass_slot(index)?))
    }
}
