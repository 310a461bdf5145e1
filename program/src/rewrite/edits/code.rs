//! What a caller can put at a place.

use crate::source::text::Source;

/// New instructions.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub enum Code<'a> {
    /// Text, which can name its own labels and the file's symbols.
    Text(Source<'a>),
    /// Their bytes, as an [`Assembler`](gpuisa::Assembler) makes them. A branch counts as if they stood alone at the place.
    Bytes(&'a [u8]),
}

impl<'a> From<&'a str> for Code<'a> {
    fn from(text: &'a str) -> Self {
        Self::Text(text.into())
    }
}

impl<'a> From<&'a [u8]> for Code<'a> {
    fn from(bytes: &'a [u8]) -> Self {
        Self::Bytes(bytes)
    }
}
