//! Reads the rules of a `control` line.

use super::super::{Bits, Control, Form, Layout, Part, Spec};
use super::scope::Statement;
use crate::source::Result;

/// Whether the sources of a form with these rules have reuse flags.
pub fn has_reuse((_, rules): Statement) -> bool {
    rules.iter().any(|rule| rule.starts_with("reuse="))
}

/// The name of the common rules that `form` has, and whether they give its sources reuse flags.
pub fn name_of<'a>(spec: &'a Spec, layout: &Layout, form: &Form) -> Option<(&'a str, bool)> {
    let needs_reuse = form.slots.iter().any(|slot| slot.parts.contains_key(&Part::Reuse));
    spec.common.iter().filter(|line| line.words[0] == "control").find_map(|line| {
        let rules = (line, line.words.get(2..)?);
        let fits = allowed(rules, layout, form).ok()? == form.control;
        (fits && (has_reuse(rules) || !needs_reuse)).then(|| (&*line.words[1], has_reuse(rules)))
    })
}

/// The control bits that these rules allow `form`.
pub fn allowed((line, rules): Statement, layout: &Layout, form: &Form) -> Result<Control> {
    let mut control = Control { wait: true, ..Control::default() };
    let is_bare = form.owned() & layout.reuse.mask() == 0;
    for rule in rules {
        let unknown = || line.error(format!("`{rule}` is no rule of the control bits"));
        let (key, values) = rule.split_once('=').unwrap_or((rule, ""));
        let set = || {
            let set = Bits::parse(values).and_then(|set| u16::try_from(set.mask()).ok());
            set.ok_or_else(unknown)
        };
        match key {
            "stall" => control.stalls = set()?,
            "stall_with_yield" => control.stalls_with_yield = set()?,
            "reuse" => control.reuse = set()? & layout.reuse_values(form),
            "any_reuse" => control.reuse = set()?,
            "reuse_with_yield" => control.reuse_with_yield = set()?,
            "bare_with_yield" if is_bare => control.reuse_with_yield = set()?,
            "bare_with_yield" => {}
            "write_barrier" => control.write_barrier = true,
            "read_barrier" => control.read_barrier = true,
            "no_wait" => control.wait = false,
            _ => return Err(unknown()),
        }
    }
    Ok(control)
}
