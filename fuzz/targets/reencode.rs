//! Law 2: `encode(decode(b)) == b`, for any bytes.

#![cfg(not(test))]
#![no_main]

libfuzzer_sys::fuzz_target!(|input: (gpuisa::Target, &[u8])| {
    gpuisa_laws::reencode(input.0, input.1);
    gpuisa_laws::reencode(input.0.compact(), input.1);
});
