//! The operands whose meaning depends on their form.

use gpuisa_tables::sass::{Kind, Slot};

use crate::sass::form;
use crate::types::operand::tag;
use crate::types::target::Isa;
use crate::{Argument, Instruction, Opcode, Operand, Value, amd};

impl Instruction {
    fn sass_slot(&self, index: usize) -> Option<Slot> {
        let Isa::Sass(isa) = self.target().isa()? else { return None };
        form::row(isa, self)?.slot(index)
    }

    /// SASS: the number that the operand at `index` stands for, if it is [`Value::Wide`].
    pub fn wide_value(&self, index: usize) -> Option<i64> {
        form::wide_value(self, index, self.sass_slot(index)?)
    }

    /// The index of a SASS branch's target, however far that is.
    #[cold]
    pub(crate) fn sass_branch(&self) -> Option<usize> {
        (0..).map_while(|index| self.sass_slot(index)).position(|slot| slot.kind() == Kind::Branch)
    }

    /// The argument for a SASS operand, even a wide one.
    fn sass_argument(&self, index: usize) -> Option<Argument> {
        Some(form::argument(self, index, self.sass_slot(index)?))
    }

    /// The argument that builds the operand at `index` again, with the literal, the address list or
    /// the wide value that it stands for.
    pub fn argument(&self, index: usize) -> Option<Argument> {
        let operand = self.operand(index)?;
        let argument = match operand.value() {
            Value::Literal if self.has_long_literal() => amd::long_literal(self.literal()?),
            Value::Literal => amd::literal_word(self.literal()? as u32),
            Value::Wide => return self.sass_argument(index),
            Value::Addresses => self.addresses()?.into(),
            _ => return Some(operand.into()),
        };
        Some(argument.with(operand.flags()))
    }

    /// Where it branches to, if it has a branch operand and stands at `address`.
    pub fn branch_target(&self, address: u64) -> Option<u64> {
        let end = address.wrapping_add(u64::from(self.length));
        let may_aim = |operand: &&Operand| matches!(operand.tag(), tag::BRANCH | tag::WIDE);
        let distance = match self.operands().iter().find(may_aim)? {
            branch if branch.tag() == tag::BRANCH => (branch.payload() as i32).into(),
            _ => self.wide_value(self.sass_branch()?)?,
        };
        Some(end.wrapping_add_signed(distance))
    }

    /// Whether its literal has two words, as `lit64(1)` has on gfx1250.
    pub fn has_long_literal(&self) -> bool {
        let Some(Isa::Amd(isa)) = self.target().isa() else { return false };
        amd::encode::literal_size(self, amd::form::shape(isa, self.form.id)) > amd::scan::WORD
    }

    /// The second operation of a VOPD instruction, and its operands: the last of
    /// [`operands`](Self::operands).
    pub fn paired(&self) -> Option<(Opcode, &[Operand])> {
        let (id, Isa::Amd(isa)) = (self.paired_id()?, self.target().isa()?) else { return None };
        let first_count = amd::form::shape(isa, self.form.id).operand_count();
        Some((amd::form::opcode(isa, id), self.operands().get(first_count..)?))
    }
}
