//! `explain`

use crate::run::{Outcome, gpuisa_with};

fn explain(target: &str, input: &str) -> Outcome {
    gpuisa_with(&format!("explain --target {target}"), input, "")
}

/// With one space between words.
fn lines(text: &str) -> Vec<String> {
    text.lines().map(|line| Vec::from_iter(line.split_whitespace()).join(" ")).collect()
}

#[track_caller]
fn assert_shows(text: &str, expected: &[&str]) {
    let lines = lines(text);
    expected
        .iter()
        .for_each(|line| assert!(lines.iter().any(|it| it == line), "no {line:?} in:\n{text}"));
}

#[test]
fn each_field_has_its_range_name_value_and_meaning() {
    let text = explain("gfx1100", "v_fma_f32 v0, -v1, s2, 0x1234 mul:2").output();
    let expected = [
        "16-25 opcode 0x213 v_fma_f32",
        "0-7 vdst 0 v0: written, 32 bits",
        "41-49 src1 2 s2: read, 32 bits",
        "59-60 omod 1 mul:2",
        "61 src0.neg 1 negated",
        "64-95 literal 0x1234 the value of each literal operand",
        "│1 1 0 1 0 1│1 0 0 0 0 1 0 0 1 1│0│0 0 0 0│0│0│0│0 0 0 0 0 0 0 0│",
        "reads v1, s2, exec_lo",
        "writes v0",
    ];
    assert_shows(&text, &expected);
}

#[test]
fn amd_fields_have_the_names_of_the_manuals() {
    let text = explain("gfx1100", "global_load_b32 v0, v1, s[2:3]").output();
    assert_shows(
        &text,
        &["48-54 saddr 2 s[2:3]: read, 64 bits", "56-63 vdst 0 v0: written, 32 bits"],
    );
    let text = explain("gfx900", "buffer_load_dword v1, off, s[4:7], s1").output();
    assert_shows(&text, &["56-63 soffset 1 s1: read, 32 bits"]);
    let text = explain("gfx1100", "v_dual_mov_b32 v0, v2 :: v_dual_mov_b32 v1, v3").output();
    assert!(["src0x", "src0y", "vdstx", "vdsty"].iter().all(|name| text.contains(name)), "{text}");
}

#[test]
fn a_sass_instruction_has_its_meaning_and_its_blocks_names() {
    let expected = [
        "The minimum of three integers, or their maximum if Pp is false.",
        "76 relu 1 .RELU (clamps the result at 0)",
    ];
    assert_shows(
        &explain("sm_90", "[B------:R-:W-:-:S01] VIMNMX3.RELU R0, R1, R2, R3, PT").output(),
        &expected,
    );
    assert_shows(
        &explain("sm_90", "VIMNMX3").output(),
        &["For example: VIMNMX3.U32 R0, R1, R2, R3, PT"],
    );
}

#[test]
fn bytes_words_and_text_give_the_same_picture() {
    let text =
        explain("sm_86", "[B------:R-:W-:-:S02] IMAD.MOV.U32 R1, RZ, RZ, c[0x0][0x28]").output();
    assert_eq!(explain("sm_86", "247601ff000a0000ff008e0700e40f00").output(), text);
    assert_eq!(explain("sm_86 --words", "0x00000a00ff017624 0x000fe400078e00ff").output(), text);
    assert_shows(
        &text,
        &[
            "105-108 stall 2 2 cycles",
            "110-112 write barrier 7 none",
            "12-14 guard 7 PT",
            "writes R1",
        ],
    );
    explain("gfx803", "0xbf810000").says(1, &["--words"]);
}

#[test]
fn bytes_that_do_not_decode_show_the_field_at_fault() {
    for (target, bytes, culprit) in [
        ("gfx803", "f902027e02170600", "40-42 dst_sel 7"),
        ("gfx803", "f902027e02061600", "52-53 fixed 1"),
        ("gfx803", "d102027e", "0-8 src0 0xd1"),
        ("gfx1100", "0000ffd70f0c0104", "16-25 opcode 0x3ff"),
        ("gfx803", "ffffffff", "31 fixed"),
        ("sm_90", "ff7101ff000a0000ff008e0700e40f00", "0-8 opcode 0x1ff"),
        ("sm_90", "0f7e01ff000a0000ff008e0700e40f00", "9-11 fixed 7"),
    ] {
        let text = explain(target, bytes).says(1, &["error: "]).stdout;
        let faults =
            Vec::from_iter(lines(&text).into_iter().filter(|line| line.contains("AT FAULT")));
        assert!(
            matches!(&faults[..], [fault] if fault.contains(culprit)) && text.contains('^'),
            "{text}"
        );
    }
    explain("gfx803", "ff02007e").says(1, &["truncated: needs 8 bytes"]);
}

#[test]
fn a_bare_mnemonic_lists_its_forms() {
    let forms = ["VOP2 4 v_add_f32_e32 v0, v1, v2", "VOP3 8 v_add_f32_e64 v0, v1, v2"];
    assert_shows(&explain("gfx1100", "V_ADD_F32").output(), &forms);
    assert_shows(
        &explain("gfx1100", "global_load_dword").output(),
        &["global_load_b32 has 2 forms on gfx1100:"],
    );
    assert_shows(&explain("sm_90", "VIMNMX3").output(), &["VIMNMX3 has 5 forms on sm_90:"]);
    assert!(explain("sm_90", "FADD").output().starts_with("FADD has"), "a mnemonic is not hex");
    explain("gfx1100", "v_add_f32 v0, v1, v999").says(1, &[":1:19"]);
}
