//! The faults of a spec that stop the build.

use std::collections::{BTreeMap, HashSet};

use super::{Architecture, Form, Layout, Spec};
use crate::source::Result;

/// The most operands that a form can have.
const MAX_SLOTS: usize = 11;
/// The most modifiers that a form can have.
const MAX_MODIFIERS: usize = 16;

pub(super) fn check(architecture: &Architecture) -> Result<()> {
    let Architecture { name, layout, forms, lines, .. } = architecture;
    let mut siblings: BTreeMap<u128, Vec<usize>> = BTreeMap::new();
    for (index, form) in forms.iter().enumerate() {
        let encoding = architecture.encoding(form);
        let error = |fault| lines[index].error(format!("{encoding} on {name}: {fault}"));
        fault(layout, form).map_or(Ok(()), |fault| Err(error(fault)))?;
        let earlier = siblings.entry(form.fixed.value & layout.code_mask()).or_default();
        if let Some(&other) = earlier.iter().find(|&&other| forms[other].overlap(form).is_some()) {
            return Err(error(format!("its words also decode as {}", lines[other].place)));
        }
        earlier.push(index);
    }
    Ok(())
}

/// Fails on a `form` line whose conditions leave no form on any architecture.
pub(super) fn each_line_counts(spec: &Spec, all: &[Architecture]) -> Result<()> {
    let used: HashSet<_> = all.iter().flat_map(|it| &it.lines).map(|line| &line.place).collect();
    let mut lines = spec.instructions().flat_map(|it| &it.sections).flat_map(|it| &it.lines);
    let idle = lines.find(|line| line.words[0] == "form" && !used.contains(&line.place));
    idle.map_or(Ok(()), |line| Err(line.error("no architecture has a word of this form")))
}

/// What is wrong with one form, if anything.
pub fn fault(layout: &Layout, form: &Form) -> Option<String> {
    if form.slots.len() > MAX_SLOTS || form.modifiers.len() > MAX_MODIFIERS {
        return Some("there are too many operands or modifiers".into());
    }
    if form.overlap(form).is_none() {
        return Some("no word is of this form".into());
    }
    let mut masks = vec![form.fixed.mask, layout.control_mask()];
    masks.extend(form.guard.map(|_| layout.guard_mask()));
    masks.extend(form.tables().map(|table| table.bits.mask()));
    let mut numbers = Vec::new();
    for slot in &form.slots {
        if super::mode(slot).is_none() && matches!(slot.kind, super::Kind::Address(_)) {
            return Some("no kind of address has these parts".into());
        }
        let mut names: Vec<_> =
            slot.names.iter().flat_map(|table| table.entries.iter().flatten()).collect();
        names.sort_unstable();
        if names.array_windows().any(|[one, next]| one == next) {
            return Some("two values of an operand have the same name".into());
        }
        // An operand may repeat the number of an earlier one.
        let own = slot.parts.values().map(|field| field.bits.mask());
        let own: Vec<u128> = own.filter(|mask| !numbers.contains(mask)).collect();
        numbers.extend(own);
    }
    let claim = |owned: u128, mask: u128| match owned & mask {
        0 => Ok(owned | mask),
        shared => Err(format!("bit {} has two owners", shared.trailing_zeros())),
    };
    masks.into_iter().chain(numbers).try_fold(0, claim).err()
}
