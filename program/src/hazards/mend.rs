//! What must go into a function so that it has no hazards.

use gpuisa::Vendor;

use super::amd;
use super::check::Checker;
use crate::Result;
use crate::error::error;
use crate::flow::Change;
use crate::model::{Function, Place};
use crate::schedule;

impl Checker<'_> {
    /// For the graph that has `function`. It fails where a cure would change an instruction.
    pub fn mend(&self, function: Function, only_findings: bool) -> Result<Vec<(Place, Change)>> {
        let paths = self.paths(function);
        let changes = match self.module.target.vendor() {
            Vendor::Amd => amd::mend(&paths, |tracker, index, hazard| {
                error!(
                    Refused,
                    "this cannot be mended: {}",
                    self.finding(&paths, Some(tracker), index, hazard)
                )
            })?,
            _ => schedule::mend(&paths.graph, only_findings)?,
        };
        let place = |index: usize| Place {
            section: function.section,
            address: paths.graph.code().address(index),
        };
        Ok(changes.into_iter().map(|it| (place(it.index), it)).collect())
    }
}
