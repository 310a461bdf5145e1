//! SASS has the caller load the address that a call returns to, so a new or a moved call can lack it.

use gpuisa::Flow;

use crate::Result;
use crate::error::error;
use crate::model::{Module, Obstacle, References, Section};
use crate::object::Options;

/// Fails if the `new` file has more calls whose return address cannot be found than `module` has.
pub(crate) fn ensure_calls_return(
    module: &Module,
    references: &[References],
    new: &[u8],
) -> Result<()> {
    let new = Module::read(new, Options::default())?;
    let lost = |section: &Section, references: &References| {
        let is_call = |it: &&Obstacle| {
            let scan = gpuisa::scan(module.target, section.bytes_in(it.site..section.end()));
            scan.is_ok_and(|it| matches!(it.flow, Flow::Call | Flow::IndirectCall))
        };
        Vec::from_iter(references.obstacles.iter().filter(is_call).map(|it| section.place(it.site)))
    };
    for ((old, before), (section, after)) in
        module.sections.iter().zip(references).zip(new.sections.iter().zip(new.references()?))
    {
        if let Some(&place) = lost(section, &after).get(lost(old, before).len()) {
            let place = new.describe(place);
            return Err(error!(
                Refused,
                "the call that would be at {place} has no return address: load one before it, as in MOV R2, `(label)"
            ));
        }
    }
    Ok(())
}
