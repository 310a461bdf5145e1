//! Short texts, and those of operands that read alike wherever they stand.

use std::collections::BTreeMap;

const WIDTH: usize = 16;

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
        let (mut indices, mut blocks, mut texts) = (vec![0; 1 << 14], vec![[0; 4]], Vec::new());
        for (&key, block) in &self.0 {
            let [first, last] =
                [block.keys().next(), block.keys().last()].map(|it| it.map_or(0, |&it| it));
            indices[usize::from(key)] = blocks.len() as u8;
            blocks.push([first, last - first + 1, texts.len() as i32, 0]);
            texts.extend(
                (first..=last).map(|payload| block.get(&payload).copied().unwrap_or_default()),
            );
        }
        blocks.resize(1 << u8::BITS, [0; _]);
        format!(
            "pub static TEXTS: crate::fast::Texts = \
             crate::fast::Texts {{ indices: *b\"{}\", blocks: {blocks:?}, texts: {} }};\n",
            indices.escape_ascii(),
            chunks(texts.as_flattened())
        )
    }
}
