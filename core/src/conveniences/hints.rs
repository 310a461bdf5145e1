//! `s_clause` and `s_delay_alu`, which count the instructions around them.

use gpuisa_tables::amd::Effects;
use gpuisa_tables::symbols::{DELAY_SKIPS, TRANSCENDENTAL_DEPENDENCIES, VALU_DEPENDENCIES};

use crate::amd::form;
use crate::amd::patch::CLAUSE_LENGTH;
use crate::types::target::Isa;
use crate::{Error, ErrorKind, Instruction, Value};

/// What `s_delay_alu` counts back in.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Unit {
    /// Vector operations that are not transcendental.
    Valu,
    /// Transcendental ones.
    Transcendental,
}

/// What `s_delay_alu` makes an instruction wait for.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Cause {
    /// Nothing.
    None,
    /// The instruction that is so many of its unit back, where 1 is the nearest.
    Earlier(Unit, u32),
    /// Cycles, by the value of the field.
    Other(u32),
}

/// What an instruction says of those behind it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Hint {
    /// `s_clause`: so many of them issue together.
    Clause(u32),
    /// `s_delay_alu`
    Delay {
        /// What the next one waits for.
        first: Cause,
        /// How many instructions further on the second cause holds.
        skip: u32,
        /// What that one waits for.
        second: Cause,
    },
}

const UNITS: [(Unit, Effects, [u32; 2]); 2] = [
    (Unit::Transcendental, Effects::TRANSCENDENTAL, TRANSCENDENTAL_DEPENDENCIES),
    (Unit::Valu, Effects::VALU, VALU_DEPENDENCIES),
];

impl Hint {
    /// The largest `skip`.
    pub const LONGEST_SKIP: u32 = DELAY_SKIPS[1];
}

impl Cause {
    /// Whether `s_delay_alu` can state it. What lies further back has finished anyway.
    pub fn is_within_reach(self) -> bool {
        self.value().is_some()
    }

    fn of(value: u32) -> Self {
        match UNITS.iter().find(|(.., [first, last])| (*first..=*last).contains(&value)) {
            Some(&(unit, _, [first, _])) => Self::Earlier(unit, value - first + 1),
            None if value == 0 => Self::None,
            None => Self::Other(value),
        }
    }

    fn value(self) -> Option<u32> {
        match self {
            Self::None => Some(0),
            Self::Other(value) => Some(value),
            Self::Earlier(unit, distance) => {
                let &(.., [first, last]) = UNITS.iter().find(|it| it.0 == unit)?;
                first.checked_add(distance.checked_sub(1)?).filter(|&value| value <= last)
            }
        }
    }
}

impl Instruction {
    /// AMD: the unit that `s_delay_alu` counts it in.
    pub fn unit(&self) -> Option<Unit> {
        UNITS.iter().find(|(_, effect, _)| self.has_effect(*effect)).map(|&(unit, ..)| unit)
    }

    /// AMD: what it says of the instructions behind it, if it is `s_clause` or `s_delay_alu`.
    pub fn hint(&self) -> Option<Hint> {
        let (Isa::Amd(isa), Value::Immediate(bits)) =
            (self.target().isa()?, self.operand(0)?.value())
        else {
            return None;
        };
        if self.has_effect(Effects::STARTS_CLAUSE) {
            return Some(Hint::Clause((bits & CLAUSE_LENGTH) + 1));
        }
        let [first, skip, second] =
            isa.symbols.delay_fields.each_ref().map(|field| field.get(bits));
        let delay = Hint::Delay { first: Cause::of(first), skip, second: Cause::of(second) };
        self.has_effect(Effects::DELAYS).then_some(delay)
    }

    /// AMD: gives it another hint of the same kind, and keeps its other bits.
    pub fn set_hint(&mut self, hint: Hint) -> Result<(), Error> {
        let unfit = Error::new(ErrorKind::DoesNotFit, "the instruction cannot hold this hint");
        let bits = self.bits_with(hint).ok_or(unfit)?;
        self.set_operand(0, Value::Immediate(bits))
    }

    fn bits_with(&self, hint: Hint) -> Option<u32> {
        let (Isa::Amd(isa), Value::Immediate(bits)) =
            (self.target().isa()?, self.operand(0)?.value())
        else {
            return None;
        };
        match (self.hint()?, hint) {
            (Hint::Clause(_), Hint::Clause(length)) => Some(
                bits & !CLAUSE_LENGTH | length.checked_sub(1).filter(|&it| it <= CLAUSE_LENGTH)?,
            ),
            (
                Hint::Delay { .. },
                Hint::Delay { first, skip: skip @ ..=Hint::LONGEST_SKIP, second },
            ) => {
                let mut fields =
                    isa.symbols.delay_fields.iter().zip([first.value()?, skip, second.value()?]);
                fields.try_fold(bits, |bits, (field, value)| {
                    (value <= field.maximum()).then(|| bits & !field.mask() | field.place(value))
                })
            }
            _ => None,
        }
    }

    fn has_effect(&self, effect: Effects) -> bool {
        let Some(Isa::Amd(isa)) = self.target().isa() else { return false };
        form::shape(isa, self.form.id).effects().contains(effect)
    }
}
