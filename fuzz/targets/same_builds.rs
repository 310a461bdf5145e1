//! Law 6: the fast build and the compact build give the same answer, errors included.

#![cfg(not(test))]
#![no_main]

use gpuisa::Instruction;
use libfuzzer_sys::arbitrary::Unstructured;

libfuzzer_sys::fuzz_target!(|entropy: &[u8]| {
    let (choices, entropy) = entropy.split_at(entropy.len() / 3);
    let entropy = &mut Unstructured::new(entropy);
    let instruction = entropy.arbitrary::<Instruction>().expect("any bytes make an instruction");
    let donor = instruction.target().arbitrary_instruction(entropy).expect("and another");
    gpuisa_laws::same_builds(&instruction, &donor, choices);
});
