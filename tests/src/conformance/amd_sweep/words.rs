//! The bytes that the sweep decodes.

use anyhow::Result;
use gpuisa::amd::modifier::{DST_SEL, SRC0_SEL, SRC1_SEL};
use gpuisa::{Form, Target};
use gpuisa_tests::dialect::encode;
use gpuisa_tests::entropy::Entropy;

const INSTRUCTIONS_PER_FORM: usize = 12;
const SCRAMBLES_PER_FORM: usize = 24;
const RESERVED_SELECTS: usize = 4;
/// The longest instruction.
const LENGTH: usize = 20;
const NO_OP: [u8; 4] = 0xbf80_0000u32.to_le_bytes();

/// Valid instructions, one with each bit flipped, and some with a byte or more at
/// random.
pub fn near(form: Form, entropy: &mut Entropy) -> Result<Vec<Vec<u8>>> {
    let mut words = Vec::new();
    for _ in 0..INSTRUCTIONS_PER_FORM {
        words.push(encode(&entropy.instruction(form))?);
    }
    let plain = encode(&entropy.instruction(form).canonical())?;
    words.extend((0..plain.len() * 8).map(|bit| {
        let mut flipped = plain.clone();
        flipped[bit / 8] ^= 1 << (bit % 8);
        flipped
    }));
    for round in 0..SCRAMBLES_PER_FORM {
        let mut bytes = encode(&entropy.instruction(form).canonical())?;
        for _ in 0..=round % 3 {
            let index = entropy.0.usize(..bytes.len());
            bytes[index] = entropy.0.u8(..);
        }
        words.push(bytes);
    }
    Ok(words)
}

/// Bytes at random.
pub fn random(count: usize, entropy: &mut Entropy) -> Vec<Vec<u8>> {
    (0..count).map(|_| (0..LENGTH).map(|_| entropy.0.u8(..)).collect()).collect()
}

/// With no-ops behind them, up to the length of the longest instruction.
pub fn with_bytes_to_spare(bytes: &[u8]) -> Vec<u8> {
    bytes.iter().chain(NO_OP.iter().cycle()).copied().take(LENGTH).collect()
}

/// Gives each word just the bytes that its instruction takes.
pub fn fit_for_llvm_mc(target: Target, mut words: Vec<Vec<u8>>) -> Vec<Vec<u8>> {
    let mut reserved_selects = 0;
    words.retain_mut(|bytes| {
        *bytes = with_bytes_to_spare(bytes);
        // Bytes to spare slow llvm-mc down. If it needs more, it says so, and that is a difference.
        let decoded = gpuisa::decode(target, bytes);
        let length = decoded.map_or_else(|error| error.length(), |it| Some(it.length()));
        bytes.truncate(length.unwrap_or(LENGTH));
        // Each reserved SDWA select crashes llvm-mc, and finding the culprit takes a second. A few will do.
        let is_reserved = decoded
            .is_err_and(|error| matches!(error.modifier(), Some(DST_SEL | SRC0_SEL | SRC1_SEL)));
        reserved_selects += usize::from(is_reserved);
        !is_reserved || reserved_selects <= RESERVED_SELECTS
    });
    words
}
