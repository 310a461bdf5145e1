//! Text as it comes from a web page, a pager or a debugger, and names that would drive a terminal.

use crate::run::{SAXPY, gpuisa, gpuisa_with};

#[test]
fn pasted_text_gives_the_code_of_the_plain_text() {
    let plain = "v_mov_b32 v0, -1\ns_endpgm\n";
    let expected = gpuisa("asm --target gfx900", plain).code();
    let listed = |text| gpuisa("mc -mcpu=gfx900", text).output().replace('\n', "");
    for text in [
        "v_mov_b32 v0, −1\ns_endpgm\n",
        "v_mov_b32\u{2009}v0, –1\u{200b}\n\u{feff}s_endpgm\n",
        "```asm\nv_mov_b32 v0, -1\ns_endpgm\n```\n",
        "     9\tv_mov_b32 v0, -1\n    10\t\n    11\ts_endpgm\n",
        "14 | v_mov_b32 v0, -1\n15 | s_endpgm\n",
        "1. v_mov_b32 v0, -1\n\n2. s_endpgm\n",
        "1 v_mov_b32 v0, -1\n2 s_endpgm\n",
        "(gdb) disassemble\nDump of assembler code for function f:\n\
         => 0x7ff0 <+16>:\tv_mov_b32_e32 v0, -1\n   0x7ff4 <f<int>::g()+20>:\ts_endpgm\n\
         End of assembler dump.\n",
    ] {
        assert_eq!(gpuisa("asm --target gfx900", text).code(), expected, "{text}");
        assert_eq!(listed(text), listed(plain), "{text}");
    }
    let explained = |text| gpuisa_with("explain --target gfx900", text, "").output();
    assert_eq!(explained("=> 0x7ff0 <+16>: v_mov_b32 v0, −1"), explained("v_mov_b32 v0, -1"));
    assert_eq!(
        gpuisa("asm --each-line --target gfx900", "v_mov_b32 v0, −1").output(),
        "c102007e\n"
    );
}

#[test]
fn smart_quotes_make_a_string_and_a_string_keeps_its_characters() {
    let data = |text: &str| gpuisa("asm --target gfx900", format!(".ascii {text}")).code();
    assert_eq!(data("“a−b”"), "a−b".as_bytes());
    assert_eq!(data("\"“\\\"\u{a0}–”\", “c”"), "“\"\u{a0}–”c".as_bytes());
}

#[test]
fn what_cannot_be_read_is_named_as_the_cause() {
    for (target, text, cause) in [
        ("gfx900", "v_mov_b32 v0, —1", "Unicode minus or dash"),
        ("gfx900", "v_mov_b32 ν0, 1", "not ASCII"),
        ("gfx900", "`s_nop 0`", "Markdown"),
        ("gfx900", "s_nop 0\n7 s_nop 0", "line number"),
        ("sm_90", "=> 0x7ff0 <+16>:\tBRA 0x40", "an address"),
    ] {
        gpuisa(&format!("asm --target {target}"), text).says(1, &[cause, "-->"]);
    }
    for command in ["asm", "dis"] {
        let answers =
            gpuisa(&format!("{command} --each-line --target gfx900"), "```\n").says(1, &[]);
        assert!(answers.stdout.starts_with("error: this is Markdown"), "{answers:?}");
    }
}

#[test]
fn control_characters_reach_no_terminal() {
    const NAME: &str = "\u{9b}\u{202e}";
    let mut file = SAXPY.to_vec();
    for at in memchr::memmem::find_iter(SAXPY, b"saxpy") {
        file[at..at + NAME.len()].copy_from_slice(NAME.as_bytes());
    }
    let text = format!("\"{NAME}\x07\":\n\"{NAME}\x07\":\n.globl {NAME}\n");
    for outcome in [
        gpuisa("dis", &file),
        gpuisa("dis --json", &file),
        gpuisa("dis --function missing", &file),
        gpuisa("patch - --at 0x1700 s_endpgm -o /dev/null", &file),
        gpuisa("asm --target gfx900", &text),
        gpuisa("mc -mcpu=gfx900", &text),
        gpuisa("dis --hex --target gfx900", &text),
        gpuisa_with("verify", NAME, ""),
    ] {
        let shown = outcome.stdout + &outcome.stderr;
        assert!(shown.chars().all(|it| !NAME.contains(it) && it != '\x07'), "{shown:?}");
    }
    let json: serde_json::Value =
        serde_json::from_str(&gpuisa("dis --json", &file).output()).unwrap();
    assert_eq!(json[0]["name"], NAME);
}

#[test]
fn a_line_that_ends_a_comment_is_no_margin() {
    for end in ["~~~~*/", "```*/", "(gdb) run */"] {
        let text = format!("/*\n{end}\ns_nop 1\n/* b */\ns_nop 2\n");
        assert_eq!(hex::encode(gpuisa("asm --target gfx900", text).code()), "010080bf020080bf");
    }
}
