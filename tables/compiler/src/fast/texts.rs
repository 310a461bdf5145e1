//! Short texts, and those of operands that read alike wherever they stand.

use std::collections::BTreeMap;
use std::ops::Range;

const WIDTH: usize = 16;
/// The payloads that a block has.
const PAYLOADS: Range<i32> = -16..256;

/// A text with its length in the last byte, unless it is too long.
pub fn padded(text: &str) -> Option<[u8; WIDTH]> {
    format!("{text:0$}{1}", WIDTH - 1, text.len() as u8 as char).into_bytes().try_into().ok()
}

/// The expression of a slice of arrays with these bytes.
pub fn chunks(bytes: &[u8]) -> String {
    format!("b\"{}\".as_chunks().0", bytes.escape_ascii())
}

/// By tag and variant, and then by payload.
#[derive(Default)]
pub struct Texts(BTreeMap<u16, BTreeMap<i32, [u8; WIDTH]>>);

impl Texts {
    /// Passes over a text that is too long for the table.
    pub fn add(&mut self, tag: u8, variant: u8, payload: i32, text: &str) {
        if let Some(text) = padded(&format!("{text}, ")) {
            self.0.entry(u16::from_le_bytes([tag, variant])).or_default().insert(payload, text);
        }
    }

    /// The static `TEXTS`.
    pub fn emit(&self) -> String {
        // The first block is for the operands without a text.
        let (mut starts, mut texts) = (vec![[0; 2]; 1 << 14], vec![[0; WIDTH]; PAYLOADS.len()]);
        for (&key, block) in &self.0 {
            starts[usize::from(key)] = (texts.len() as u16).to_le_bytes();
            texts.extend(PAYLOADS.map(|payload| block.get(&payload).copied().unwrap_or_default()));
        }
        format!(
            "pub static TEXTS: crate::fast::Texts = \
             crate::fast::Texts {{ starts: {}.first_chunk().unwrap(), texts: {} }};\n",
            chunks(starts.as_flattened()),
            chunks(texts.as_flattened())
        )
    }
}
