//! What the fast build hands on: an instruction's bytes in two words, or why a form gave none.

/// The bytes of an instruction that has at most sixteen.
#[derive(Clone, Copy)]
pub(crate) struct Encoded {
    pub halves: [u64; 2],
    pub length: u8,
    /// Whether an assembler need know no more of it.
    pub is_plain: bool,
}

impl Encoded {
    /// Fills `code`, which has its length, and gives that. The last word takes the stores of all that it lacks, so that no
    /// branch depends on the length.
    #[inline]
    pub fn store(&self, code: &mut [u8]) -> usize {
        let (places, _) = code.as_chunks_mut();
        let ([low, high], Some(last)) = (self.halves, places.len().checked_sub(1)) else {
            return 0;
        };
        for (index, word) in [low, low >> 32, high, high >> 32].into_iter().enumerate().rev() {
            places
                .get_mut(index.min(last))
                .into_iter()
                .for_each(|it| *it = (word as u32).to_le_bytes());
        }
        code.len()
    }

    pub fn bytes(&self) -> [u8; 16] {
        (u128::from(self.halves[1]) << 64 | u128::from(self.halves[0])).to_le_bytes()
    }
}

/// Why the fast build does not take a form.
pub(crate) enum Miss {
    /// The compact build would go on to the next form too.
    Refused,
    /// Only the compact build can tell what is right.
    Unsure,
}
