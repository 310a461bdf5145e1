//! The arrays within a `Family`. Each is as long as the longest of any family that is built in, so that
//! finding an item takes no pointer and no length from memory, and a family alone wastes nothing.

use std::collections::BTreeMap;

use crate::emit::{constant_name, list};

/// Every member of `Family` that is such an array.
const NAMES: &str = "formats rows shapes layouts held_lists held_operands fields codings type_lists types \
    first_words later_words frame_values frame_masks kinds behaviours rule_sets modifier_sets \
    modifier_defaults modifier_lists modifier_fields";

/// Its items are Rust expressions.
pub struct Array {
    pub name: &'static str,
    pub items: Vec<String>,
    /// What stands behind them.
    pub filler: String,
}

pub struct Lengths(BTreeMap<&'static str, usize>);

impl Lengths {
    pub fn of<'a>(arrays: impl Iterator<Item = &'a Array>) -> Self {
        let mut lengths = BTreeMap::from_iter(NAMES.split(' ').map(|name| (name, 0)));
        for array in arrays {
            lengths.entry(array.name).and_modify(|most| *most = array.items.len().max(*most));
        }
        Self(lengths)
    }

    pub fn constants(&self) -> String {
        let constant = |(name, length): (&&str, _)| {
            format!("pub const {}: usize = {length};", constant_name(name))
        };
        format!("mod length {{ {} }}\n", String::from_iter(self.0.iter().map(constant)))
    }

    pub fn member(&self, Array { name, items, filler }: &Array) -> String {
        let padded = items.iter().chain(std::iter::repeat(filler)).take(self.0[name]);
        format!("{name}: {},\n", list(padded))
    }
}
