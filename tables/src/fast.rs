//! What the fast tables of both vendors share.

/// An instruction's operands as their bits. Those past its last are zero.
pub type Operands = [u64; crate::MOST_OPERANDS];

/// Why the fast build does not take a form.
#[derive(Clone, Copy, Debug)]
pub enum Miss {
    /// The compact build would go on to the next form too.
    Refused,
    /// Only the compact build can tell what is right.
    Unsure,
}

/// The start of some code, which has room for each instruction that the fast build takes.
pub type Window = [u8; 16];

/// The bytes of such an instruction.
#[derive(Clone, Copy)]
pub struct Encoded {
    /// The first is the lowest.
    pub bits: u128,
    /// How many they are.
    pub length: u8,
    /// What an assembler must know of it.
    pub aim: Aim,
}

/// Which addresses a SASS instruction depends on.
#[derive(Clone, Copy, PartialEq)]
pub enum Aim {
    /// None.
    Nowhere,
    /// That at this distance from its end.
    By(i32),
    /// Only the whole instruction can tell.
    Anywhere,
}

impl Encoded {
    /// Fills `code`, which has its length, and gives that.
    #[inline(always)]
    pub fn store(&self, code: &mut [u8]) -> usize {
        // In four bytes the first word covers the second, so that no branch tells the two lengths apart.
        let fill = |code: &mut [u8], words: u64| {
            let [first, second] = [words as u32, (words >> 32) as u32].map(u32::to_le_bytes);
            code.last_chunk_mut().into_iter().for_each(|it| *it = second);
            code.first_chunk_mut().into_iter().for_each(|it| *it = first);
        };
        if code.len() <= 8 {
            fill(code, self.bits as u64);
        } else if let Some((first, rest)) = code.split_first_chunk_mut() {
            *first = (self.bits as u64).to_le_bytes();
            fill(rest, (self.bits >> 64) as u64);
        }
        code.len()
    }
}

/// A text of up to 15 bytes, padded. Its length is in the last byte.
pub type Text = [u8; 16];

/// The texts of operands that read alike wherever they stand: a block for some pairs of a variant and a tag.
/// Each vendor says what a variant is.
pub struct Texts {
    /// That of each block, by the bytes of its tag and its variant.
    pub(crate) indices: [u8; 1 << 14],
    /// Its least payload, how many texts it has, where those start, and padding.
    pub(crate) blocks: [[i32; 4]; 256],
    pub(crate) texts: &'static [Text],
}

impl Texts {
    /// What follows each text.
    pub const SEPARATOR: &str = ", ";

    /// The text of an operand with the separator. `variant` is the lowest of the operand's six bits of that.
    #[inline(always)]
    pub fn get(&self, operand: u64, variant: u32) -> Option<&'static Text> {
        let (low, payload) = (operand as u32, (operand >> 32) as u32);
        let block = self.indices[(low >> (variant - 8) & 0x3f00 | low & 63) as usize];
        let &[least, count, start, _] = self.blocks.get(usize::from(block))?;
        let at = payload.wrapping_sub(least as u32);
        (low & !(63 << variant | 63) == 0 && at < count as u32).then_some(())?;
        self.texts.get((start as u32).wrapping_add(at) as usize).filter(|text| text[15] != 0)
    }
}
