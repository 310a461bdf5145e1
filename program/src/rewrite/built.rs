//! The last step from text to code: its hazards are mended, or warned of.

use super::hazards::OnHazards;
use super::rewriter::Rewriter;
use crate::hazards::locate;
use crate::source::{Built, Output};
use crate::{Diagnostic, Result};

impl Built<'_> {
    /// Adds the waits, no-ops and control bits that the code lacks if it `mends`. If not, a loadable file gets a
    /// warning on each of its first hazards, and one without a place if those are not all.
    pub fn mend_or_warn(&mut self, mends: bool) -> Result<(Vec<Diagnostic>, Option<String>)> {
        if mends {
            let mended = Rewriter::new(&self.module()?)?.on_hazards(OnHazards::Mend).finish()?;
            self.bytes = mended.bytes;
        }
        if mends || self.setting.output != Output::Loadable {
            return Ok((Vec::new(), None));
        }
        let findings = match self.module()?.hazards() {
            Ok(findings) => findings,
            Err(why) => {
                return Ok((Vec::new(), Some(format!("hazards are not looked for: {why}"))));
            }
        };
        let (shown, hidden) = findings.split_at(findings.len().min(Diagnostic::MOST_WARNINGS));
        let more = (!hidden.is_empty())
            .then(|| format!("`gpuisa hazards` shows {} more hazards", hidden.len()));
        Ok((locate(self, shown)?, more))
    }
}
