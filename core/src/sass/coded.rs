//! The registers of an instruction's operands, from its form and its word.

use gpuisa_tables::sass::{Kind, Roles, Row, Slot, Word, common};

use super::{Guard, Keyword, PT, UPT, form, keyword, p, register, up};
use crate::types::inspect::Access;
use crate::{Operand, Register, RegisterFile, Value};

/// The convergence barriers, by their numbers.
const BARRIERS: [Keyword; 16] = {
    use keyword::*;
    [B0, B1, B2, B3, B4, B5, B6, B7, B8, B9, B10, B11, B12, B13, B14, B15]
};

/// All that the registers of its operands depend on. The fast build has this without making an `Instruction`.
pub(crate) struct Coded {
    pub row: Row,
    pub word: Word,
}

/// What an instruction does with the operand at `index`, if that is a register or names some.
#[inline]
pub(super) fn access((row, roles): (Row, Roles), word: &Word, index: usize) -> Access {
    match roles.has_effects().then(|| row.effect(Some(index), word)).flatten() {
        Some([number, ..]) if number == Access::ReadWrite as u8 => Access::ReadWrite,
        Some([number, ..]) if number == Access::Write as u8 => Access::Write,
        None if index < roles.results() => Access::Write,
        _ => Access::Read,
    }
}

/// The register of a [plain](Roles::is_plain) operand, unless that never changes.
pub(super) fn single(operand: Operand) -> Option<Register> {
    operand.register().filter(|it| it.first != register::unchanging(it.file).0).map(|it| it.span(1))
}

#[cfg(feature = "hazard")]
impl Coded {
    /// For `code` that starts with `instruction`. `None` if that is not SASS.
    pub fn new(instruction: &crate::Instruction, code: &[u8]) -> Option<Self> {
        let crate::types::target::Isa::Sass(isa) = instruction.target().isa()? else { return None };
        let word = u128::from_le_bytes(*code.first_chunk()?).into();
        Some(Self { row: form::row(isa, instruction)?, word })
    }

    /// All the registers of the operand at `index`, which names the `first`.
    #[inline(never)]
    pub fn wide(&self, index: usize, first: Register) -> Option<Register> {
        self.whole(first, self.row.slot(index)?, 0)
    }

    pub fn has(&self, modifier: crate::Modifier) -> bool {
        form::set_modifiers(self.row, self.word).any(|it| it == modifier.0)
    }
}

impl Coded {
    /// Its guard, if that can change.
    #[inline]
    pub fn guard(&self) -> Option<Guard> {
        (common::GUARD.get(&self.word) < PT.first.into()).then_some(())?;
        Some(form::guard(self.row, &self.word)).filter(|it| it.predicate.first < PT.first)
    }

    /// The operand at `index`, if it is an integer.
    pub fn integer(&self, index: usize) -> Option<i64> {
        let slot = self.row.slot(index).filter(|slot| slot.kind() == Kind::Integer)?;
        Some(slot.value().get(&self.word))
    }

    /// Visits the registers of an operand that is not [plain](Roles::is_plain).
    #[inline(always)]
    pub fn each_intricate(
        &self,
        roles: Roles,
        (index, operand): (usize, Operand),
        visit: &mut impl FnMut(Register, Access),
    ) {
        let Some(slot) = self.row.slot(index) else { return };
        let own = || access((self.row, roles), &self.word, index);
        let terms = match operand.value() {
            Value::Register(first) => {
                return self.whole(first, slot, 0).into_iter().for_each(|it| visit(it, own()));
            }
            Value::Keyword(name) => return self.each_named(name, own(), visit),
            Value::Constant(constant) => [Some(constant.handle()), None, None],
            Value::Address(address) => [
                address.bank().map(|_| address.handle()),
                address.base().map(Some),
                address.uniform().map(Some),
            ],
            _ => return,
        };
        let mut term = 0;
        for first in terms {
            term += usize::from(first.is_some());
            if let Some(all) = first.flatten().and_then(|it| self.whole(it, slot, term)) {
                visit(all, Access::Read);
            }
        }
    }

    /// All the registers of a slot's value or of one of its terms, from the `first`. They stop before the one that never
    /// changes.
    #[inline(always)]
    fn whole(&self, first: Register, slot: Slot, term: usize) -> Option<Register> {
        let room = register::zero_code(slot.isa, first.file).checked_sub(first.first)?;
        let count =
            if room == 0 { 0 } else { u16::from(slot.width(term, &self.word)).min(room) as u8 };
        (count != 0).then(|| first.span(count))
    }

    /// Visits the registers that a name stands for. `PR` and `UPR` are the predicates in the last operand's mask.
    fn each_named(&self, name: Keyword, access: Access, visit: &mut impl FnMut(Register, Access)) {
        if let Some(number) = BARRIERS.iter().position(|&barrier| barrier == name) {
            return visit(Register::new(RegisterFile::B, number as u16, 1), access);
        }
        let all = match name {
            keyword::PR => p(0).span(PT.first as u8),
            keyword::UPR => up(0).span(UPT.first as u8),
            _ => return,
        };
        match self.integer(self.row.slot_count().wrapping_sub(1)) {
            Some(mask) => (0..PT.first)
                .filter(|number| mask >> number & 1 != 0)
                .for_each(|number| visit(Register::new(all.file, number, 1), access)),
            _ if access.writes() => visit(all, Access::ReadWrite),
            _ => visit(all, access),
        }
    }
}
