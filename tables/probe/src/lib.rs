//! The oracles: the vendors' own tools, installed on first use and asked in batches.

pub mod chains;
pub mod cubins;
pub mod life_ranges;
pub mod llvm_mc;
pub mod nvdisasm;
pub mod ptx;
pub mod tools;

/// `text` with each run of spaces collapsed and without a final `;`, which is how texts are compared.
pub fn normalize(text: &str) -> String {
    text.trim_end().trim_end_matches(';').split_whitespace().collect::<Vec<_>>().join(" ")
}
