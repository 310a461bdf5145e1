//! The lines of a text that findings are about.

use std::collections::{HashMap, HashSet};

use super::finding::{Finding, Site};
use crate::source::{Built, Setting, assemble};
use crate::{Diagnostic, Result};

/// Turns each of the `findings` in `built` into a warning on its line, with a note on the line of the earlier
/// instruction.
pub fn locate(built: &Built, findings: &[Finding]) -> Result<Vec<Diagnostic>> {
    if findings.is_empty() {
        return Ok(Vec::new());
    }
    let homes = built.homes.as_ref().map_err(Clone::clone)?;
    let spot = |site: &Site| homes.find(site.function.as_deref(), site.offset);
    let sites = findings.iter().flat_map(|it| it.producer.iter().chain([&it.consumer]));
    let wanted = HashSet::from_iter(sites.filter_map(spot));
    // Nothing keeps the calls that led to each line, so the text is read again for the few that matter.
    let setting = Setting { wanted: Some(&wanted), ..built.setting };
    let lines = HashMap::<_, _>::from_iter(assemble(built.source, setting)?.wanted);
    let remark =
        |site: &Site, message| Some(Diagnostic { message, ..lines.get(&spot(site)?)?.clone() });
    let locate = |finding: &Finding| {
        let Finding { consumer, producer, problem, advice, .. } = finding;
        let earlier = producer.as_ref().and_then(|site| remark(site, "it follows this".into()));
        match remark(consumer, format!("{problem}: {advice}")) {
            Some(warning) if earlier.is_some() == producer.is_some() => {
                Diagnostic { note: earlier.map(Box::new), ..warning }
            }
            warning => Diagnostic {
                message: finding.to_string(),
                ..warning.unwrap_or(Diagnostic::at(0..0, "").into_warning())
            },
        }
    };
    Ok(findings.iter().map(locate).collect())
}
