//! How many registers edited SASS needs.

use gpuisa::sass::op;

use super::changes::{Change, instructions};
use crate::Result;
use crate::object::cubin::LENGTH;
use crate::object::cubin::registers::{RESERVED, limits_at_run_time, named};

/// The count that the section must declare, and the change that needs it.
pub fn needed<'a>(
    changes: &[Change<'a>],
    old: &[u8],
    new: &[u8],
    declared: u32,
) -> Result<Option<(u32, Change<'a>)>> {
    let is_more = |it: &&Change| named(it.instruction()) > it.old.as_ref().map_or(0, named);
    let most = changes.iter().filter(is_more).max_by_key(|it| named(it.instruction()));
    let resizing = changes.iter().find(|it| it.instruction().opcode() == op::USETMAXREG);
    let Some(module) = most.or(resizing).map(|change| change.module) else { return Ok(None) };

    let code = Vec::from_iter(gpuisa::instructions(module.target, new).map(|(_, it)| it.ok()));
    if let Some(limits) = limits_at_run_time(&code, declared) {
        for change in changes.iter().filter(is_more) {
            let limit = limits.get((change.added.offset / LENGTH) as usize).copied().unwrap_or(0);
            let count = named(change.instruction()) + RESERVED;
            if count > limit {
                let why = format!("needs {count} registers, but USETMAXREG leaves it {limit}");
                return Err(change.refusal(why));
            }
        }
        let is_short = |(it, &limit): (&Option<_>, &u32)| it.as_ref().map_or(0, named) > limit;
        return match resizing.filter(|_| code.iter().zip(&limits).any(is_short)) {
            Some(change) => {
                Err(change.refusal("leaves fewer registers than the code behind it names"))
            }
            None => Ok(None),
        };
    }
    let is_new = |change: &&Change| {
        let count = named(change.instruction());
        count + RESERVED > declared && instructions(module, old).all(|(_, it)| named(&it) < count)
    };
    Ok(most.filter(is_new).map(|&change| (named(change.instruction()) + RESERVED, change)))
}
