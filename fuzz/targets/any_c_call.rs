//! Law 5 for the C functions, with hostile structs and lengths.

#![cfg(not(test))]
#![no_main]

libfuzzer_sys::fuzz_target!(|entropy: &[u8]| {
    gpuisa_laws::c_calls(entropy);
});
