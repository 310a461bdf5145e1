//! One architecture, once its spec is read.

use std::collections::BTreeMap;
use std::rc::Rc;

use super::{Bits, Defaults, Effect, Form, Layout, Table};
use crate::source::Line;

/// The spec as one architecture sees it.
pub struct Architecture {
    /// Its name, such as `sm_90`.
    pub name: String,
    /// The fields that every instruction has.
    pub layout: Layout,
    /// The name of each value of the variant field.
    pub encodings: BTreeMap<u128, String>,
    /// Every form.
    pub forms: Vec<Form>,
    /// Where each form is stated.
    pub lines: Vec<Line>,
    /// What else the block of each of its mnemonics says.
    pub facts: BTreeMap<String, Facts>,
    pub(super) defaults: Vec<Defaults>,
    pub(super) effects: Vec<Effect>,
    /// By mnemonic or register file: the cycles until a result is there, or `None` if that varies.
    pub(super) latencies: Vec<(String, Option<u8>)>,
    /// The modifiers that stand for a whole field: name, mnemonic and bits.
    pub(super) wholes: Vec<(String, String, Bits)>,
}

/// What an instruction's block says for one architecture, beside its forms and effects.
#[derive(Default)]
pub struct Facts {
    /// The name of its file.
    pub family: String,
    /// What its `traits` line names.
    pub traits: Vec<String>,
    /// A line of text that assembles to it.
    pub example: String,
    /// The name of its class of latency.
    pub latency: String,
    /// The fields that its forms print.
    pub fields: Vec<NamedField>,
}

/// A field whose values have spellings.
pub struct NamedField {
    /// What its block calls it.
    pub name: String,
    /// Its bits and values.
    pub table: Rc<Table>,
    /// The comment behind it.
    pub note: String,
}

impl Architecture {
    /// Whether the block of `form` names any of these traits.
    pub fn has_trait(&self, form: &Form, wanted: &[&str]) -> bool {
        let mut traits = self.facts.get(&form.mnemonic).into_iter().flat_map(|facts| &facts.traits);
        traits.any(|name| wanted.contains(&name.as_str()))
    }

    /// The ignored bits of `form` that NVIDIA's compiler sets, as this version of the exact listing has them.
    pub fn default_bits(&self, form: &Form, version: u128) -> u128 {
        Defaults::of(&self.defaults, form, version) & self.layout.ignored(form)
    }

    /// The name of the encoding of `form`.
    pub fn encoding(&self, form: &Form) -> &str {
        self.encodings.get(&self.layout.variant.get(form.fixed.value)).map_or("", String::as_str)
    }
}
