//! The bits that NVIDIA's compiler sets where a form ignores them.

use super::{Form, Pattern};

/// One `sets` statement.
pub struct Defaults {
    pub mnemonic: String,
    /// The fixed bits of the forms that it is for.
    pub forms: Pattern,
    pub bits: u128,
    /// The first version of the exact listing in which it holds.
    pub since: u128,
}

impl Defaults {
    /// The bits that `all` give `form` in this version of the exact listing.
    pub fn of(all: &[Self], form: &Form, version: u128) -> u128 {
        let fits = |it: &&Self| {
            it.since <= version
                && it.forms.matches(form.fixed.value)
                && it.mnemonic == form.mnemonic
        };
        all.iter().rfind(fits).map_or(0, |defaults| defaults.bits)
    }
}
