//! The registers that an instruction reads and writes.

use super::Access;
use crate::Register;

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
pub(crate) struct RegisterUses(pub heapless::Vec<RegisterUse, 32>);

impl RegisterUses {
    pub fn add(&mut self, register: Register, access: Access, operand: Option<usize>) {
        self.add_unless(false, register, access, operand);
    }

    /// The same, where a write may not happen if `may_skip`.
    pub fn add_unless(
        &mut self,
        may_skip: bool,
        register: Register,
        access: Access,
        operand: Option<usize>,
    ) {
        let (operand, must_write) =
            (operand.map(|index| index as u8), access.writes() && !may_skip);
        self.0.push(RegisterUse { register, access, operand, must_write }).ok();
    }

    /// The writes so far that meet `condition` may not happen.
    pub fn may_skip(&mut self, condition: impl Fn(&RegisterUse) -> bool) {
        self.0.iter_mut().for_each(|used| used.must_write &= !condition(used));
    }
}
