//! Law 5 for the parser: any text gives an instruction that keeps the other laws, or a sound error.

#![cfg(not(test))]
#![no_main]

use gpuisa::Instruction;

// Few random strings get past the mnemonic, so the string is also spliced into a real line.
libfuzzer_sys::fuzz_target!(|input: (Instruction, [u8; 2], &str)| {
    let (instruction, [at, dropped], text) = input;
    let line = gpuisa_laws::splice(&instruction, at.into(), dropped.into(), text);
    for target in [instruction.target(), instruction.target().compact()] {
        gpuisa_laws::any_text(target, text);
        gpuisa_laws::any_text(target, &line);
    }
});
