//! Law 9: mended code has no hazards, and differs from its input only by cures.

#![cfg(not(test))]
#![no_main]

use libfuzzer_sys::arbitrary::Unstructured;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let input = &mut Unstructured::new(bytes);
    _ = input.arbitrary().and_then(|target| gpuisa_laws::mended_code_is_sound(target, input));
});
