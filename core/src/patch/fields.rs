//! Setting one field. That changes only the field's bits, and no other operand's meaning. It succeeds
//! whenever the result is legal in the same form and length.

use super::patcher::{Patcher, decode_at, is_place};
use crate::amd::Counter;
use crate::sass::{self, Control, Guard};
use crate::types::change::{no_instruction, refuse_erratum};
use crate::types::instruction::NO_SUCH_OPERAND;
use crate::types::target::Isa;
use crate::verbs::dispatch;
use crate::verbs::output::Output;
use crate::{Argument, Error, ErrorKind, Instruction, Modifier, Value};

/// A field, and its new value.
#[derive(Clone, Copy)]
enum Edit<'a> {
    Operand(usize, &'a Argument),
    Modifier(Modifier, i32),
    WaitCount(Counter, Option<u8>),
    Guard(Guard),
    BranchTarget(u64),
}

impl Patcher<'_> {
    /// Sets an operand, with its flags.
    ///
    /// A number takes the place of a literal that no other operand shares, even where an inline
    /// constant would do. A shared literal keeps its value.
    pub fn set_operand(
        &mut self,
        offset: usize,
        index: usize,
        operand: impl Into<Argument>,
    ) -> Result<(), Error> {
        self.edit(offset, &Edit::Operand(index, &operand.into()))
    }

    /// Sets a modifier that the form has. A flag takes 1 or 0.
    pub fn set_modifier(
        &mut self,
        offset: usize,
        modifier: Modifier,
        value: i32,
    ) -> Result<(), Error> {
        self.edit(offset, &Edit::Modifier(modifier, value))
    }

    /// AMD: sets one counter of `s_waitcnt`. `None` does not wait for it.
    pub fn set_wait_count(
        &mut self,
        offset: usize,
        counter: Counter,
        count: Option<u8>,
    ) -> Result<(), Error> {
        self.edit(offset, &Edit::WaitCount(counter, count))
    }

    /// The address that a branch aims at, or `None` for an instruction without a branch target.
    pub fn branch_target(&self, offset: usize) -> Result<Option<u64>, Error> {
        let branch = &mut Instruction::unread(self.target);
        decode_at(self.code, offset, branch).map(|()| branch.branch_target(self.address_of(offset)))
    }

    /// Aims a branch at `address`.
    pub fn set_branch_target(&mut self, offset: usize, address: u64) -> Result<(), Error> {
        self.edit(offset, &Edit::BranchTarget(address))
    }

    /// SASS: sets the guard.
    pub fn set_guard(&mut self, offset: usize, guard: Guard) -> Result<(), Error> {
        self.edit(offset, &Edit::Guard(guard))
    }

    /// SASS: the control bits of any word, known or not.
    pub fn control(&self, offset: usize) -> Result<Control, Error> {
        let Isa::Sass(_) = self.target.require_isa()? else { return Err(sass::NOT_SASS) };
        let word = self.code.get(offset..).filter(|_| is_place(self.target, self.code, offset));
        sass::patch::control(word.ok_or_else(|| no_instruction(offset))?)
    }

    /// SASS: sets the control bits of any word. One that is not known must only keep the rules that
    /// hold for all. To set one field, give it `patcher.control(offset)?.with_stall(4)`.
    pub fn set_control(&mut self, offset: usize, control: Control) -> Result<(), Error> {
        let Isa::Sass(isa) = self.target.require_isa()? else { return Err(sass::NOT_SASS) };
        let is_place = is_place(self.target, self.code, offset);
        let word = self.code.get_mut(offset..).filter(|_| is_place);
        sass::patch::set_control(isa, word.ok_or_else(|| no_instruction(offset))?, control)
    }

    #[inline(never)]
    fn edit(&mut self, offset: usize, edit: &Edit) -> Result<(), Error> {
        let instruction = &mut Instruction::unread(self.target);
        decode_at(self.code, offset, instruction)?;
        let had_erratum = instruction.has_offset_erratum();
        edit.apply(instruction)?;
        instruction.validate()?;
        let Self { target, address, .. } = *self;
        let mut output = Output { target, code: None, length: offset, address };
        if let Edit::BranchTarget(to) = *edit {
            output.branch(instruction, to)?;
        }
        if !had_erratum {
            refuse_erratum(instruction)?;
        }
        output = Output { code: Some(self.code), length: offset, ..output };
        output.instruction(instruction)
    }
}

impl Edit<'_> {
    #[inline(never)]
    fn apply(&self, instruction: &mut Instruction) -> Result<(), Error> {
        let isa = instruction.target().require_isa()?;
        let waiting;
        let (index, argument) = match *self {
            Self::Operand(index, argument) => (index, argument),
            Self::WaitCount(counter, count) => {
                let no_counters =
                    Error::new(ErrorKind::BadSite, "the instruction has no wait counters");
                let (index, counts) = instruction.find_wait_counts().ok_or(no_counters)?;
                waiting = Value::Wait(counts.with_count(counter, count)).into();
                (index, &waiting)
            }
            Self::Modifier(modifier, value) => {
                return dispatch!(isa, patch::set_modifier(instruction, modifier, value));
            }
            Self::Guard(guard) => return instruction.set_guard(guard),
            Self::BranchTarget(_) => return Ok(()),
        };
        if instruction.operand(index).is_none() {
            return Err(NO_SUCH_OPERAND);
        }
        dispatch!(isa, patch::set_operand(instruction, index, argument))
            .map_err(|error| error.at_operand(index))
    }
}
