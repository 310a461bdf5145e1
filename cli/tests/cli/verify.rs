//! `verify`

use crate::run::{SAXPY, gpuisa};

#[test]
fn it_counts_the_instructions_of_a_sound_file() {
    assert_eq!(gpuisa("verify", SAXPY).output(), "<stdin>: 45 instructions verified\n");
}

#[test]
fn an_instruction_that_breaks_a_rule_still_keeps_the_laws() {
    assert!(gpuisa("verify --target gfx803", [0; 8]).output().contains("2 instructions"));
}

#[test]
fn bytes_that_do_not_decode_fail_with_their_offset_and_cause() {
    gpuisa("verify --target gfx803 --hex", "000080bf ffffffff ff02007e")
        .says(1, &["offset 0x4", "unknown opcode", "offset 0x8", "truncated", "2 of 3"]);
}
