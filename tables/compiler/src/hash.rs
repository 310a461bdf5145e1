// The hash behind mnemonic lookup. The compiler builds tables with it, and copies this file into
// `gpuisa-tables` so that lookups use the very same one.

/// Hashes a name, eight bytes at a time, blind to letter case.
#[inline]
pub fn hash(name: &[u8]) -> u64 {
    const LOWER_CASE: u64 = 0x2020_2020_2020_2020;
    let mix = |state: u64, word: u64| {
        (state.rotate_left(29) ^ (word | LOWER_CASE)).wrapping_mul(0x9e37_79b9_7f4a_7c15)
    };
    let tail = match name.last_chunk() {
        Some(last) => u64::from_le_bytes(*last),
        None => name.iter().fold(0, |word, &byte| word << 8 | u64::from(byte)),
    };
    let (words, _) = name.as_chunks();
    let start = mix((name.len() as u64) << 11, tail);
    let state = words.iter().fold(start, |state, word| mix(state, u64::from_le_bytes(*word)));
    mix(state, 0)
}

/// The bucket, out of `buckets`, whose seed places this hash.
#[inline]
pub fn bucket(hash: u64, buckets: usize) -> usize {
    (((hash >> 32) * buckets as u64) >> 32) as usize
}

/// The slot, out of `slots`, where `seed` places this hash.
#[inline]
pub fn slot(hash: u64, seed: u16, slots: usize) -> usize {
    let seeded = hash ^ u64::from(seed).wrapping_mul(0xd6e8_feb8_6659_fd93);
    bucket(seeded.wrapping_mul(0xff51_afd7_ed55_8ccd), slots)
}
