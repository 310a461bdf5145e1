//! The values that are too wide for an [`Operand`](crate::Operand).

use gpuisa_tables::sass::{Kind, Slot};

use super::form;
use crate::target::Isa;
use crate::{Argument, Instruction, Value};

impl Instruction {
    fn sass_slot(&self, index: usize) -> Option<Slot> {
        let Isa::Sass(isa) = self.target().isa()? else { return None };
        form::row(isa, self)?.slot(index)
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

    /// The argument for a SASS operand, even a wide one.
    pub(crate) fn sass_argument(&self, index: usize) -> Option<Argument> {
        Some(form::argument(self, index, self.sass_slot(index)?))
    }
}
