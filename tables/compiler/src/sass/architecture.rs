//! One architecture, once its spec is read.

use std::collections::BTreeMap;

use super::{Bits, Defaults, Effect, Form, Layout};
use crate::source::Line;

/// The spec as one architecture sees it.
pub struct Architecture {
    /// Its name, such as `sm_90`.
    pub name: String,
    /// The fields that every instruction has.
    pub layout: Layout,
    /// Every named field.
    pub fields: Vec<(String, Bits)>,
    /// The name of each value of the variant field.
    pub encodings: BTreeMap<u128, String>,
    /// Whether arithmetic reads constant banks, so that the encodings after a `+` hold.
    pub has_constant_sources: bool,
    /// Every form.
    pub forms: Vec<Form>,
    pub(super) defaults: Vec<Defaults>,
    pub(super) effects: Vec<Effect>,
    /// By mnemonic or register file: the cycles until a result is there, or `None` if that varies.
    pub(super) latencies: Vec<(String, Option<u8>)>,
    /// Where each form is stated.
    pub(super) lines: Vec<Line>,
    /// The modifiers that stand for a whole field: name, mnemonic and bits.
    pub(super) wholes: Vec<(String, String, Bits)>,
}

impl Architecture {
    /// The name of the encoding of `form`.
    pub fn encoding(&self, form: &Form) -> &str {
        self.encodings.get(&self.layout.variant.get(form.fixed.value)).map_or("", String::as_str)
    }
}
