//! What the new instructions of AMD code need, and which of them to blame.

use gpuisa::amd::kernel::Descriptor;

use crate::error::error;
use crate::model::{Edited, Module, Place};
use crate::object::amd::needs::{BANK, Needs};
use crate::{Error, Result};

/// What new instructions need that the code around them did not.
#[derive(Default)]
pub struct Demand {
    pub needs: Needs,
    pub causes: Vec<(Needs, Place)>,
}

pub fn refusal(module: &Module, place: Place, why: impl std::fmt::Display) -> Error {
    error!(Refused, "the instruction at {} {why}", module.describe(place))
}

impl Demand {
    /// With what the function needed before. `None` if that covers it.
    pub fn new(edit: &Edited) -> Option<(Self, Needs)> {
        let mut causes =
            Vec::from_iter(edit.added.iter().map(|it| (Needs::of(&it.instruction), it.near)));
        causes.retain(|(needs, _)| *needs != Needs::default());
        let old = (!causes.is_empty()).then(|| Needs::of_function(edit.function).0)?;
        // Any bank that the function chooses may be in force, and a new one applies to the old code too.
        let bank = causes.iter().fold(old.bank, |bank, (needs, _)| bank.max(needs.bank));
        for (needs, _) in &mut causes {
            let named =
                if needs.bank > old.bank { old.registers.vgprs } else { needs.registers.vgprs };
            needs.registers.vgprs = if named == 0 { 0 } else { bank * BANK + named };
        }
        causes.retain(|(needs, _)| !old.covers(*needs));
        let needs = causes.iter().map(|(needs, _)| *needs).reduce(Needs::and)?;
        Some((Self { needs, causes }, old))
    }

    pub fn extend(&mut self, other: &Self) {
        self.needs = self.needs.and(other.needs);
        self.causes.extend(&other.causes);
    }

    /// For a function that is no kernel, and needed `old`.
    pub fn ensure_callable(
        &self,
        module: &Module,
        old: Needs,
        has_callers_elsewhere: bool,
    ) -> Result<()> {
        let counts_sgprs = Descriptor::new(module.target).is_ok_and(|it| it.sgprs().is_some());
        for &(mut needs, place) in &self.causes {
            if needs.scratch && !old.scratch {
                return Err(refusal(
                    module,
                    place,
                    "uses scratch memory, and its function has no frame there",
                ));
            }
            if !counts_sgprs {
                (needs.registers.sgprs, needs.registers.vcc) = (0, false);
            }
            if has_callers_elsewhere && !old.covers(needs) {
                let why = "needs more than its function did, and the kernels that call that \
                    function may be in another file";
                return Err(refusal(module, place, why));
            }
        }
        Ok(())
    }
}
