//! Exact SASS listings that gpuisa 0.1.0 wrote, which state no version. Their comments have the bytes.

use std::fs;

use crate::run::{gpuisa, statements};

#[test]
fn listings_of_version_1_give_their_old_bytes() {
    for target in ["sm_75", "sm_86", "sm_90", "sm_100", "sm_107", "sm_120"] {
        let path = format!("{}/tests/files/version-1/{target}.sass", env!("CARGO_MANIFEST_DIR"));
        let listing = fs::read_to_string(path).unwrap();
        let comments = listing.lines().filter_map(|line| line.split_once("//")?.1.split_once(": "));
        let words = comments.flat_map(|(_, words)| words.split(' '));
        let old =
            Vec::from_iter(words.flat_map(|it| u32::from_str_radix(it, 16).unwrap().to_le_bytes()));
        let text = statements(&listing).join("\n");
        assert_eq!(gpuisa("asm", &text).code(), old, "{target}");

        let as_new = gpuisa("asm", text.replace(".style exact", ".style exact 2"));
        assert_eq!(as_new.status, Some(1), "{target} has nothing that version 2 refuses");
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
