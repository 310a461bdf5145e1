//! The texts of operands that read alike wherever they stand, for the fast build.

/// A block of 256 texts for some pairs of a tag and a variant. Each vendor says what a variant is.
pub struct Texts {
    pub(crate) blocks: [u8; 64 * 64],
    /// Each is padded, and has its length in its last byte.
    pub(crate) texts: &'static [[u8; 16]],
}

impl Texts {
    /// What follows each text.
    pub const SEPARATOR: &str = ", ";

    /// The padded text of an operand with the separator, and their length. `variant` is the lowest of the
    /// six bits of the operand that hold that.
    #[inline]
    pub fn get(&self, operand: u64, variant: u32) -> Option<(&'static [u8; 16], usize)> {
        let known = 0xff << 32 | 63 << variant | 63;
        let block = self.blocks[((operand >> variant & 63) << 6 | operand & 63) as usize];
        let text = self.texts.get(usize::from(block) << 8 | usize::from((operand >> 32) as u8))?;
        (operand & !known == 0 && text[15] != 0).then_some((text, text[15].into()))
    }
}
