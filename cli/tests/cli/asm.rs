//! `asm` on whole files.

use std::fs;

use crate::run::{Outcome, gpuisa, gpuisa_with};

const SASS: &str = "VIMNMX3.U32 R1, R30, 0x1, RZ, PT ;";
const CONTROL: &str = "[B------:R-:W-:-:S01]";

fn asm(text: impl AsRef<[u8]>) -> Outcome {
    gpuisa("asm --target gfx803", text)
}

#[track_caller]
fn assert_lines(text: &str, expected: &str) {
    assert_eq!(asm(text).output().trim_end().replace('\n', " "), expected);
}

#[test]
fn labels_may_come_before_or_after_their_use() {
    assert_lines(
        "top: s_branch done\n s_cbranch_scc0 top\n s_branch .\nalso: done:",
        "020082bf feff84bf ffff82bf",
    );
}

#[test]
fn a_label_in_an_operand_is_a_literal_with_the_value_that_llvm_mc_gives_it() {
    assert_lines("a: s_mov_b32 s0, b - a\nb: .long c - b\nc:", "ff0080be08000000 04000000");
    assert_lines(
        "a: s_add_u32 s0, s0, b+4\nv_mov_b32 v0, a\nb:",
        "00ff008010000000 ff02007ef4ffffff",
    );
    assert_lines(
        "a: d = b - a\ns_mov_b32 s0, d\ne = b\ns_mov_b32 s0, e\nb:",
        "ff0080be10000000 ff0080be04000000",
    );
}

#[test]
fn an_address_that_llvm_mc_leaves_to_the_linker_is_an_error() {
    asm("a: .long a\ns_mov_b32 s0, a - 4\n.quad b + 1\nb:")
        .says(1, &["linker", ":1:10", ":2:15", ":3:7"]);
}

#[test]
fn each_line_sees_the_latest_value_of_a_symbol() {
    assert_lines(
        ".set n, 1\nv_mov_b32 v[n], n\nn = n + 1\na: .long n, end - a\n.equ n, 9\nend:",
        "8102027e 0200000008000000",
    );
}

#[test]
fn only_a_comment_follows_a_sass_instruction() {
    gpuisa("asm --target sm_90", "NOP; EXIT;").says(1, &["one instruction", ":1:6"]);
    assert_eq!(gpuisa("asm --target sm_90", "NOP; // EXIT;").code().len(), 16);
}

#[test]
fn a_later_constant_takes_a_literal_but_cannot_name_a_register() {
    assert_lines("s_mov_b32 s0, n\n.set n, 1", "ff0080be01000000");
    asm("v_mov_b32 v[n], 0\n.set n, 1").says(1, &[":1:"]);
}

#[test]
fn data_must_fit_its_size() {
    assert_lines(
        ".byte 1, -1, 255\n.short 0x1234\n.long 1 << 31\n.quad -2",
        "01ffff 3412 00000080 feffffffffffffff",
    );
    asm(".byte 1, 256\n.short -32769\n.long 1 2\n.long 1,")
        .says(1, &["256 does not fit 8 bits", ":1:10", ":2:8", ":3:9", ":4:"]);
}

#[test]
fn comments_of_every_kind_are_skipped() {
    let text = "# a\n; b /* c\n// d /* e\n/* f\ns_nop 9 é */ s_nop /* ; */ 1 // g\ns_nop 2 ; h\n";
    assert_lines(text, "010080bf 020080bf");
    asm("s_nop 0\n /* open\ns_nop 1").says(1, &["never closed", ":2:2"]);
}

#[test]
fn text_from_other_editors_gives_the_same_code() {
    let text = ".text\na: s_nop 1 // one\n\ts_branch a\n";
    let utf16 = "\u{feff}".encode_utf16().chain(text.encode_utf16()).flat_map(u16::to_le_bytes);
    let variants: [Vec<u8>; 7] = [
        text.replace('\n', "\r\n").into(),
        text.replace('\n', "\r").into(),
        text.replace(' ', "\u{a0}").into(),
        text.trim_end().into(),
        format!("\u{feff}{text}").into(),
        [b"; caf\xe9\n", text.as_bytes()].concat(),
        utf16.collect(),
    ];
    for variant in variants {
        assert_eq!(asm(variant).output(), "010080bf\nfeff82bf\n");
    }
}

#[test]
fn an_error_has_a_line_a_column_and_a_caret() {
    let caret = "2 |   v_add_f32_e64 v0, s1, s2\n  |                         ^^";
    asm("s_nop 0\n  v_add_f32_e64 v0, s1, s2\n").says(1, &["error: ", "<stdin>:2:25", caret]);
}

#[test]
fn every_bad_line_is_reported_in_order_and_no_code_is_printed() {
    let text = "s_branch nowhere\nv_frobnicate v0\ns_nop 0\n.repeat 4\na:\na:\n.set a, 1\n";
    let complaints = [":1:10", ":2:1", "`.repeat` is no macro", "already defined", ":6:1", ":7:6"];
    let outcome = asm(text).says(1, &complaints);
    assert_eq!((outcome.stderr.matches("error: ").count(), outcome.stdout.as_str()), (5, ""));
}

#[test]
fn an_instruction_of_another_target_names_that_target() {
    asm("s_delay_alu 0").says(1, &["gfx11"]);
}

#[test]
fn a_branch_that_cannot_reach_its_label_is_an_error() {
    asm(format!("s_branch far\n{}far:", ".quad 0\n".repeat(1 << 14))).says(1, &[":1:10"]);
}

#[test]
fn text_cannot_send_escapes_through_an_error() {
    let mut coloured = crate::run::command("asm --target gfx803");
    coloured.env_remove("NO_COLOR").env("CLICOLOR_FORCE", "1");
    let output = coloured.stdin(crate::run::file_of("oops \x1b]0;title\x07")).output().unwrap();
    let stderr = String::from_utf8(output.stderr).unwrap();
    assert!(stderr.contains("title") && !stderr.contains("\x1b]"), "{stderr:?}");
}

#[test]
fn a_warning_is_shown_and_the_code_is_still_made() {
    let outcome = asm("v_rcp_f64 v[0:1], 1.1").says(0, &["warning: ", "high 32 bits", ":1:1"]);
    assert_eq!(outcome.stdout, "ff4a007e9999f13f\n");
}

#[test]
fn directives_choose_the_target_and_the_wave_size() {
    let text =
        ".target gfx1100\nv_cmp_eq_u32 vcc_lo, v1, v1\n.wave_size 64\nv_cmp_eq_u32 vcc, v1, v1";
    assert_eq!(gpuisa("asm", text).output(), "0103947c\n0103947c\n");
    asm(".target gfx1100").says(1, &["for gfx1100, but the given target is gfx803"]);
    let mistaken = asm(".target gfx1100\ns_delay_alu 0");
    assert_eq!(mistaken.stderr.matches("error:").count(), 1);
    asm(".wave_size 32").says(1, &["gfx803", ":1:12"]);
    gpuisa("asm", ".target gfx1\ns_nop 0").says(1, &["unknown target", ":1:9"]);
}

#[test]
fn out_is_written_whole_or_left_untouched() {
    let folder = tempfile::tempdir().unwrap();
    let out = folder.path().join("code.bin");
    let asm = |text| gpuisa_with("asm --target gfx803 -o", &out, text);
    asm("oops").says(1, &[]);
    assert!(!out.exists());
    assert_eq!(asm("s_nop 1").output(), "");
    asm("s_nop 2\noops").says(1, &[]);
    assert_eq!(fs::read(&out).unwrap(), [1, 0, 0x80, 0xbf]);
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
    gpuisa_with("asm --target gfx803 -o", out.join("x"), "s_nop 0").says(1, &["cannot write"]);
}

#[cfg(unix)]
#[test]
fn out_keeps_its_link_and_its_permissions() {
    use std::os::unix::fs::{PermissionsExt, symlink};
    let folder = tempfile::tempdir().unwrap();
    let (real, link) = (folder.path().join("real"), folder.path().join("link"));
    fs::write(&real, "old").unwrap();
    fs::set_permissions(&real, PermissionsExt::from_mode(0o640)).unwrap();
    symlink(&real, &link).unwrap();
    gpuisa_with("asm --target gfx803 -o", &link, "s_nop 1").output();
    assert_eq!(fs::read(&real).unwrap(), [1, 0, 0x80, 0xbf]);
    assert_eq!(fs::metadata(&real).unwrap().permissions().mode() & 0o777, 0o640);
}

#[test]
fn default_control_bits_are_announced_once_where_they_stay() {
    let text = format!("{SASS}\n{SASS}\nnext:\n{SASS}");
    gpuisa("asm --target sm_90", &text).output();
    let outcome = gpuisa("asm --target sm_90", format!(".style exact\n{text}"));
    assert_eq!(outcome.says(0, &["no control bits"]).stderr.matches("warning").count(), 1);
}

#[test]
fn a_function_gives_control_bits_throughout_or_not_at_all() {
    let asm = |text| gpuisa("asm --target sm_90", text);
    asm(format!("{CONTROL} {SASS}\n.L0:\n{SASS}")).says(1, &["lacks control bits", ":3:1"]);
    asm(format!("{SASS}\n{CONTROL} {SASS}")).says(1, &["has control bits", ":2:1"]);
    assert_eq!(asm(format!("f: {CONTROL} {SASS}\ng: {SASS}")).code().len(), 32);
}

#[test]
fn a_line_that_differs_from_others_in_its_registers_gets_its_own_form_and_checks() {
    let lines = |last: &str| {
        format!(
            "{}{last}",
            "n = 1\nv_add_f16 v1, v2, v[n]\nv_fma_f32 v[n], s1, -s1, v0\n".repeat(12)
        )
    };
    for last in
        ["v_add_f16 v200, v2, v[n+7]", "v_add_f16_e64 v3, v2, v1", "v_fma_f32 v9, s3, -s4, v7"]
    {
        let [behind, alone] = [lines(last), format!("n = 1\n{last}")]
            .map(|it| gpuisa("asm --target gfx1030", it).code());
        assert!(behind.ends_with(&alone), "{last}");
    }
    asm(lines("v_fma_f32 v9, s3, -s4, v7")).says(1, &["one scalar value", ":37:"]);
    asm(lines("v_add_f16 v256, v2, v3")).says(1, &[":37:11"]);
}

#[test]
fn a_repeated_line_follows_its_symbols_its_address_and_the_wave_size() {
    let line = "s_mov_b32 s0, n\n";
    assert_lines(&format!("n = 1\n{line}n = 2\n{line}"), "810080be 820080be");
    assert_lines("top:\ns_branch top\ns_branch top", "ffff82bf feff82bf");
    assert_lines("s_mov_b32 s0, M0\nM0 = 1\ns_mov_b32 s0, M0", "7c0080be 810080be");
    let line = "v_cmp_eq_u32_e64 s1, v1, v1\n";
    gpuisa("asm --target gfx1100", format!("{line}.wave_size 64\n{line}")).says(1, &[":3:"]);
}

#[test]
fn a_character_may_be_a_comma_or_start_a_comment() {
    assert_lines(".byte ';', ',', '#','a','b' ; c\n.long\n.ascii \"\\x4142\"", "3b2c236162 42");
}

#[test]
fn a_sass_branch_may_name_a_local_label_plainly() {
    let code = |text| gpuisa("asm --target sm_90", text).code();
    assert_eq!(code("BRA .Le\n.Le: EXIT"), code("BRA `(.Le)\n.Le: EXIT"));
}

#[test]
fn a_chain_of_other_names_takes_linear_time() {
    let chain = String::from_iter((0..60).map(|it| format!("a{} = a{it}\n", it + 1)));
    assert_lines(&format!("{chain}a0 = 3\n.byte a60"), "03");
}

#[test]
fn a_value_that_would_be_a_guess_is_an_error() {
    asm("s_branch n\nn = 8").says(1, &["must be defined before"]);
    asm(".rodata\na = .\n.long 1\nn = . - a\n.text\ns_mov_b32 s0, n").says(1, &[":6:15"]);
}
