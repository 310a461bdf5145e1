//! Law 1: `decode(encode(x)) == x`, for a typed instruction that the decoder had no part in making.

#![cfg(not(test))]
#![no_main]

libfuzzer_sys::fuzz_target!(|instruction: gpuisa::Instruction| {
    gpuisa_laws::is_legal(&instruction);
    gpuisa_laws::roundtrip(&instruction);
});
