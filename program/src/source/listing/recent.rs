//! The text of recent instructions. About half of compiled code repeats one.

use std::hash::BuildHasher;

use gpuisa::Target;
use rustc_hash::FxBuildHasher;

/// The longest text that is kept, with the blanks behind it.
pub const TEXT_LENGTH: usize = 96;

const MOST_ENTRIES: usize = 1 << 13;
const CODE_PER_ENTRY: usize = 32;

/// An instruction's bytes, their number, and its target.
#[derive(Clone, Copy, Default, PartialEq)]
pub struct Key {
    bytes: [u64; 2],
    length: u32,
    target: u32,
}

/// The keys stand apart, so that a miss does not fetch a text.
pub struct Recent {
    keys: Box<[(Key, usize)]>,
    texts: Box<[[u8; TEXT_LENGTH]]>,
}

impl Key {
    /// For the first `length` bytes of `code`, unless they are too many or among its last few.
    #[inline]
    pub fn new(target: Target, code: &[u8], length: usize) -> Option<Self> {
        let spare = size_of::<u128>().checked_sub(length).filter(|_| length != 0)?;
        let bytes = u128::from_le_bytes(*code.first_chunk()?) & u128::MAX >> (8 * spare);
        Some(Self {
            bytes: [bytes as u64, (bytes >> 64) as u64],
            length: length as u32,
            target: target.number(),
        })
    }
}

impl Recent {
    /// For `size` bytes of code in all.
    pub fn new(size: usize) -> Self {
        let entries = (size / CODE_PER_ENTRY).next_power_of_two().min(MOST_ENTRIES);
        Self {
            keys: vec![Default::default(); entries].into(),
            texts: vec![[0; TEXT_LENGTH]; entries].into(),
        }
    }

    /// The text, and how much of it counts.
    #[inline]
    pub fn get(&self, key: Key) -> Option<(&[u8; TEXT_LENGTH], usize)> {
        let index = self.index(key);
        let (known, length) = self.keys[index];
        (known == key).then(|| (&self.texts[index], length))
    }

    #[inline]
    pub fn insert(&mut self, key: Key, (text, length): (&[u8; TEXT_LENGTH], usize)) {
        let index = self.index(key);
        (self.keys[index], self.texts[index]) = ((key, length), *text);
    }

    #[inline]
    fn index(&self, key: Key) -> usize {
        FxBuildHasher.hash_one((key.bytes[0], key.bytes[1])) as usize & (self.keys.len() - 1)
    }
}
