//! Law 4: setting one field changes only that field, or fails and changes nothing.

#![cfg(not(test))]
#![no_main]

use gpuisa::Instruction;
use libfuzzer_sys::arbitrary::Unstructured;

libfuzzer_sys::fuzz_target!(|input: (u8, &[u8], &[u8])| {
    let (choice, first, second) = input;
    let instruction = Unstructured::new(first).arbitrary::<Instruction>();
    let instruction = instruction.expect("any bytes make an instruction");
    let donor = instruction.form().arbitrary_instruction(&mut Unstructured::new(second));
    let donor = donor.expect("and one of any form");
    for instruction in &gpuisa_laws::in_both_builds(&instruction) {
        gpuisa_laws::one_field(instruction, &donor, choice.into());
    }
});
