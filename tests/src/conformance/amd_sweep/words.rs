//! The bytes that the sweep decodes.

use anyhow::Result;
use gpuisa::Form;
use gpuisa_tests::dialect::encode;
use gpuisa_tests::entropy::Entropy;

const INSTRUCTIONS_PER_FORM: usize = 12;
const SCRAMBLES_PER_FORM: usize = 24;
/// The longest instruction.
const LENGTH: usize = 12;

/// For each form: valid instructions, one with each bit flipped, and some with a byte or more at
/// random. All are padded, so that none is cut short.
pub fn near(forms: &[Form], entropy: &mut Entropy) -> Result<Vec<Vec<u8>>> {
    let mut words = Vec::new();
    for &form in forms {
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
    }
    words.iter_mut().for_each(|bytes| bytes.resize_with(LENGTH, || entropy.0.u8(..)));
    Ok(words)
}
