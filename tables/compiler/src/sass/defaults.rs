//! The bits that NVIDIA's compiler sets where a form ignores them.

use super::definitions::Definitions;
use super::{Form, Layout, Pattern};
use crate::source::{Line, Result};

/// One `sets` statement.
pub struct Defaults {
    /// The fixed bits of the forms that it is for.
    forms: Vec<Pattern>,
    bits: u128,
    /// The first version of the exact listing in which it holds.
    since: u128,
}

impl Defaults {
    /// `words` follow the mnemonic.
    pub(super) fn read(
        definitions: &Definitions,
        layout: &Layout,
        line: &Line,
        words: &[String],
    ) -> Result<Self> {
        let [opcode, bits, limits @ ..] = words else {
            return Err(line.error("expected an opcode and some bits"));
        };
        let opcode = layout.opcode.place(line.number(opcode)?);
        let mut defaults = Self {
            forms: vec![Pattern::new(layout.opcode.mask(), opcode)],
            bits: if bits == "-" { 0 } else { definitions.bits(line, bits)?.mask() },
            since: 1,
        };
        let in_encoding = |name| {
            let variant = layout.variant.place(definitions.variant(line, name)?);
            Ok(Pattern::new(layout.code_mask(), opcode | variant))
        };
        for limit in limits {
            match limit.split_once(':') {
                Some(("in", names)) => {
                    defaults.forms = names.split(',').map(in_encoding).collect::<Result<_>>()?
                }
                Some(("since", version)) => defaults.since = line.number(version)?,
                _ => return Err(line.error("expected `in:` or `since:`")),
            }
        }
        Ok(defaults)
    }

    /// The bits that `all` give `form` in this version of the exact listing.
    pub(super) fn of(all: &[Self], form: &Form, version: u128) -> u128 {
        let fits = |defaults: &&Self| {
            defaults.since <= version
                && defaults.forms.iter().any(|it| it.matches(form.fixed.value))
        };
        all.iter().rfind(fits).map_or(0, |defaults| defaults.bits)
    }
}
