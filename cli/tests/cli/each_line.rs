//! `--each-line`, in both directions.

use crate::run::gpuisa;

/// The lines of standard output, with each error cut to `error`.
fn answers(stdout: &str) -> Vec<&str> {
    stdout.lines().map(|line| if line.starts_with("error: ") { "error" } else { line }).collect()
}

#[test]
fn dis_answers_every_line_even_after_a_bad_one() {
    let lines = "010080bf\nffffffff\n\nff02007e\n010080bf00\nxyz\n0x240: 000081bf";
    let outcome = gpuisa("dis --each-line --target gfx803", lines).says(1, &[]);
    let expected = ["s_nop 1", "error", "error", "error", "error", "error", "s_endpgm"];
    assert_eq!(answers(&outcome.stdout), expected);
    for cause in ["unknown opcode", "truncated", "left-over bytes"] {
        assert!(outcome.stdout.contains(cause), "{outcome:?}");
    }
}

#[test]
fn asm_answers_every_line_even_after_a_bad_one() {
    let lines = "s_nop 1\noops\n\n0x240: s_endpgm\r\n";
    let outcome = gpuisa("asm --each-line --target gfx803", lines).says(1, &[]);
    assert_eq!(answers(&outcome.stdout), ["010080bf", "error", "error", "000081bf"]);
}

#[test]
fn exact_sass_lines_give_back_their_bytes() {
    let word = "0f78011e01000000ff00800300e20f00\n";
    let text = gpuisa("dis --each-line --exact --target SM90", word).output();
    assert!(text.starts_with("[B------:R-:W-:-:S01] VIMNMX3.U32 R1, R30, 0x1, RZ, PT"), "{text}");
    assert_eq!(gpuisa("asm --each-line --target SM90", text).output(), word);
}

#[test]
fn default_control_bits_are_announced_once_and_off_standard_output() {
    let lines = "VIMNMX3.U32 R1, R30, 0x1, RZ, PT ;\n".repeat(3);
    let outcome = gpuisa("asm --each-line --target sm_90", lines).says(0, &["no control bits"]);
    assert_eq!((outcome.stdout.lines().count(), outcome.stderr.matches("warning").count()), (3, 1));
}

#[test]
fn a_line_knows_its_own_address_and_its_chips_number() {
    let lines = "0x40: s_branch .\ns_mov_b32 s0, .option.machine_version_major\n\
                 s_mov_b32 s0, .amdgcn.gfx_generation_stepping\n";
    let outcome = gpuisa("asm --each-line --target gfx90a", lines).says(0, &[]);
    assert_eq!(answers(&outcome.stdout), ["ffff82bf", "890080be", "8a0080be"]);
}

#[test]
fn sass_in_lower_case_gives_the_same_bytes() {
    let text = "@!P0 LDG.E R4, desc[UR4][R2.64+0x10]\nIADD3 R1, -R2.reuse, RZ, RZ\n";
    let [upper, lower] = [text.to_owned(), text.to_lowercase()]
        .map(|text| gpuisa("asm --target sm_90 --each-line", text).stdout);
    assert!(upper == lower && !upper.contains("error"), "{upper}{lower}");
}
