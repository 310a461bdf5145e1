//! Law 3: `parse(print_exact(x)) == x`, for generated instructions, and for decoded ones, which may
//! break rules.

#![cfg(not(test))]
#![no_main]

use gpuisa::{Instruction, Target};

libfuzzer_sys::fuzz_target!(|input: (u32, Result<Instruction, (Target, &[u8])>)| {
    let (address, generated) = input;
    if let Ok(instruction) = generated.or_else(|(target, code)| gpuisa::decode(target, code)) {
        for instruction in &gpuisa_laws::in_both_builds(&instruction) {
            gpuisa_laws::reparse(instruction, u64::from(address) * 16);
            gpuisa_laws::prints_in_any_room(instruction);
        }
    }
});
