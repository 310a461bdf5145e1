//! Law 7: a file that is read and written without an edit comes back byte for byte.

#![cfg(not(test))]
#![no_main]

libfuzzer_sys::fuzz_target!(|file: &[u8]| gpuisa_laws::unedited_file_comes_back(file));
