//! Exact listings that gpuisa 0.1.0 wrote, which state no version. Their comments have the bytes.

use std::fs;

use crate::run::{gpuisa, statements};

#[test]
fn listings_of_version_1_give_their_old_bytes() {
    let folder = concat!(env!("CARGO_MANIFEST_DIR"), "/tests/files/version-1");
    let paths = Vec::from_iter(fs::read_dir(folder).unwrap().map(|entry| entry.unwrap().path()));
    assert!(!paths.is_empty());
    for path in paths {
        let listing = fs::read_to_string(&path).unwrap();
        let comments = listing.lines().filter_map(|line| line.split_once("//")?.1.split_once(": "));
        let words = comments.flat_map(|(_, words)| {
            words.split(' ').map_while(|word| u32::from_str_radix(word, 16).ok())
        });
        let old = Vec::from_iter(words.flat_map(u32::to_le_bytes));
        let text = statements(&listing).join("\n");
        assert_eq!(gpuisa("asm", &text).code(), old, "{path:?}");

        let as_new = text.replace(".style exact", ".style exact 2");
        let is_alike =
            gpuisa("asm", &as_new).status == Some(0) && gpuisa("asm", as_new).code() == old;
        assert!(!is_alike, "{path:?} means the same in version 2");
    }
}

#[test]
fn version_1_keeps_its_default_control_bits() {
    let text = ".style exact\nHMMA.16816.F32 R8, R4, R4, R8\nR2UR UR4, R8\nLEPC R2";
    let old = [
        "3c720804040000000818000000deff03",
        "c27304080000000000000e0000deff03",
        "4e730200000000000000000000deff03",
    ]
    .concat();
    assert_eq!(hex::encode(gpuisa("asm --target sm_86", text).code()), old);
}

#[test]
fn a_twin_keeps_its_bytes_once_its_bits_are_known_to_be_ignored() {
    let text = "[B------:R-:W-:-:S01] BAR.SCAN R0, R0, P3 {twin:0x8000000000000000000}";
    let old = "1d730000000000000068800100e20f00";
    assert_eq!(hex::encode(gpuisa("asm --target sm_90", text).code()), old);
}
