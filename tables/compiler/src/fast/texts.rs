//! The texts of operands that read alike wherever they stand.

use std::collections::BTreeMap;

const WIDTH: usize = 16;
const NUMBERS: usize = 256;
const TAGS: usize = 64;

/// By tag and variant, and then by number.
#[derive(Default)]
pub struct Texts(BTreeMap<usize, BTreeMap<u8, String>>);

impl Texts {
    /// Passes over a text that is too long for the table.
    pub fn add(&mut self, tag: u8, variant: u8, number: u8, text: &str) {
        let text = format!("{text}, ");
        if text.len() < WIDTH {
            let key = usize::from(variant) * TAGS + usize::from(tag);
            self.0.entry(key).or_default().insert(number, text);
        }
    }

    /// The static `TEXTS`.
    pub fn emit(&self) -> String {
        // The first block is for the operands without a text.
        let (mut blocks, mut bytes) = (vec![0; TAGS * TAGS], vec![0; NUMBERS * WIDTH]);
        for ((&key, texts), block) in self.0.iter().zip(1u8..) {
            blocks[key] = block;
            for number in 0..=u8::MAX {
                let text = texts.get(&number).map_or("", String::as_str);
                bytes.extend(format!("{text:0$}", WIDTH - 1).bytes().chain([text.len() as u8]));
            }
        }
        format!(
            "pub static TEXTS: crate::texts::Texts = \
             crate::texts::Texts {{ blocks: *b\"{}\", texts: b\"{}\".as_chunks().0 }};\n",
            blocks.escape_ascii(),
            bytes.escape_ascii()
        )
    }
}
