//! Law 1: `decode(encode(x)) == x`, for a typed instruction that the decoder had no part in making.

#![cfg(not(test))]
#![no_main]

use gpuisa::Instruction;
use libfuzzer_sys::arbitrary::Unstructured;

// A typed parameter would let libFuzzer skip, unseen, each input on which the generator gives up.
libfuzzer_sys::fuzz_target!(|entropy: &[u8]| {
    let generated = Unstructured::new(entropy).arbitrary::<Instruction>();
    let instruction = generated.expect("any bytes make an instruction");
    gpuisa_laws::is_legal(&instruction);
    gpuisa_laws::in_both_builds(&instruction).iter().for_each(gpuisa_laws::roundtrip);
});
