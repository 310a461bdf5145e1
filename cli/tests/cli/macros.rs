//! Macros, conditionals and included files. llvm-mc 22 gives the same texts and bytes.

use std::fs;

use crate::run::{Outcome, command, finish, gpuisa};

fn asm(text: impl AsRef<[u8]>) -> Outcome {
    gpuisa("asm --target gfx900", text)
}

/// What the `.ascii` lines of `text` come to.
fn said(text: &str) -> String {
    String::from_utf8(asm(text).code()).unwrap()
}

#[test]
fn arguments_are_cut_at_commas_and_at_blanks_without_an_operator() {
    for (call, expected) in [
        ("1 2 3 4, 5 ; 6", "1|2|3 4, 5"),
        ("1 + 2, , x", "1+2|7|x"),
        ("1 -2 3", "1-2|3|"),
        ("(1, 2) v[1:2]", "(1, 2)|v[1:2]|"),
        ("b=3, a = 4", "4|3|"),
        ("\"a b\", \"\"", "a b||"),
        ("a==b, ','", "a==b|','|"),
    ] {
        let text = format!(".macro m a, b=7, c:vararg\n.ascii \"\\a|\\b|\\c\"\n.endm\nm {call}");
        assert_eq!(said(&text), expected, "{call}");
    }
}

#[test]
fn a_bad_call_names_its_cause() {
    let call = |call| asm(format!(".macro m a:req b\n.endm\n{call}"));
    call("m").says(1, &["lacks a value for `a`", ":3:1"]);
    call("m 1, 2, 3").says(1, &["`m` takes 2", ":3:9"]);
    call("m c=1").says(1, &["no such parameter"]);
    call("m a=1, 2").says(1, &["without a keyword"]);
    call("m (1").says(1, &["not closed"]);
    call(".macro m\n.endm").says(1, &["already defined"]);
    call(".purgem m\nm 1").says(1, &[":4:1"]);
}

#[test]
fn backslashes_count_calls_and_rounds_and_end_names() {
    let text = ".macro n\n.endm\n.macro m a\n.ascii \"\\@\\+\\a\\()x \"\n.endm\nn\nm p\nn\nm q";
    assert_eq!(said(text), "10px 31qx ");
    assert_eq!(
        said(".rept 2\n.irp x, a b\n.irpc y, 12\n.ascii \"\\x\\y\"\n.endr\n.endr\n.endr"),
        "a1a2b1b2".repeat(2)
    );
}

#[test]
fn macros_recur_define_macros_and_exit() {
    let text = ".macro down n\n.if \\n == 0\n.exitm\n.endif\n.byte 48 + \\n\ndown (\\n-1)\n.endm
.macro define name\n.macro \\name\ndown 3\n.endm\n.endm\ndefine .go\nlabel: .go";
    assert_eq!(said(text), "321");
}

#[test]
fn altmacro_works_out_percents_and_needs_no_backslash() {
    let text = "n = 4\n.altmacro\n.macro m p q\n.ascii \"p p&q \\q pq\"\n.endm\nm %n*3, <x,!>>";
    assert_eq!(said(text), "12 12x,> x,> pq");
}

#[test]
fn each_conditional_takes_one_arm() {
    for (test, holds) in [
        ("if 2 > 1", true),
        ("ifeq 1", false),
        ("ifge 0", true),
        ("ifgt 0", false),
        ("ifle 0", true),
        ("iflt -1", true),
        ("ifdef early", true),
        ("ifdef late", false),
        ("ifnotdef late", true),
        ("ifdef .amdgcn.gfx_generation_number", true),
        ("ifdef .option.machine_version_major", false),
        ("ifb ; nothing", true),
        ("ifnb x", true),
        ("ifc a b , a b", true),
        ("ifnc a, A", true),
        ("ifeqs \"a\", \"b\"", false),
        ("ifnes \"a\", \"b\"", true),
    ] {
        let text = format!(
            "early:\n.{test}\n.ascii \"y\"\n.elseif 0\n.if ?\n.endif\n.else\n.ascii \"n\"\n.endif\nlate:"
        );
        assert_eq!(said(&text), if holds { "y" } else { "n" }, "{test}");
    }
}

#[test]
fn a_directive_without_its_partner_is_an_error() {
    for (text, complaint) in [
        (".if 1", "no `.endif`"),
        (".else", "no `.if`"),
        (".if 0\n.else\n.else\n.endif", "follows an `.else`"),
        (".if 0\n.else if 1\n.endif", "the line to end"),
        (".macro m", "no `.endm`"),
        (".rept 2", "no `.endr`"),
        (".endr", "no `.rept`"),
        (".rept 1\n.endr s_nop 2", "the line to end"),
        (".exitm", "no `.macro`"),
        (".if later\n.endif\nlater = 1", "unknown symbol"),
    ] {
        asm(format!("s_nop 0\n{text}")).says(1, &[complaint]);
    }
}

#[test]
fn an_error_in_a_macro_shows_its_line_and_each_call_once() {
    let text = ".macro inner r\n  v_mov_b32 \\r, 0\n.endm\n.macro outer\n.rept 9\n inner s1\n.endr\n.endm\nouter";
    let outcome =
        asm(text).says(1, &[":2:13", "v_mov_b32 s1, 0", "called from", ":6:2", ":5:1", ":9:1"]);
    assert_eq!(outcome.stderr.matches("error:").count(), 1);
    asm(".macro m\ns_branch nowhere\n.endm\nm").says(1, &["unknown symbol", ":2:10", ":4:1"]);
}

#[test]
fn a_text_can_speak_and_end() {
    asm(".error \"too \\\"big\\\"\"").says(1, &["error: too \"big\""]);
    let outcome = asm(".warning \"odd\"\n.print \"hello\"\ns_nop 0\n.end\n/* nonsense");
    assert_eq!(outcome.says(0, &["hello", "warning: odd"]).stdout, "000080bf\n");
}

#[test]
fn a_late_reference_sees_the_symbols_of_its_own_round() {
    let text =
        "i = 0\n.rept 3\n.byte end - start + i\ni = i + 5\ni = i - 4\n.endr\nstart: .byte 0\nend:";
    assert_eq!(asm(text).code(), [1, 2, 3, 0]);
}

#[test]
fn the_registers_named_so_far_are_counted() {
    let counts = ".byte .amdgcn.next_free_vgpr, .amdgcn.next_free_sgpr\n";
    let text = format!(
        "v_mov_b32 v7, s2\n{counts}.amdgcn.next_free_vgpr = 0\nv_mov_b32 v1, vcc_lo\n{counts}"
    );
    assert_eq!(asm(text).output(), "02020e7e\n0803\n6a02027e\n0203\n");
}

#[test]
fn files_are_found_by_flag_and_beside_their_includer_and_are_never_overwritten() {
    let folder = tempfile::tempdir().unwrap();
    fs::create_dir_all(folder.path().join("lib/deep")).unwrap();
    for (name, text) in [
        ("lib/deep/a.inc", "\u{feff}.include \"b.inc\"\r\n"),
        ("lib/deep/b.inc", "/* x */ s_nop N\n.incbin \"b.inc\", 1, 2"),
        ("lib/self.inc", ".include \"self.inc\""),
    ] {
        fs::write(folder.path().join(name), text).unwrap();
    }
    let asm = |flags: &str, name: &str| {
        let mut asm = command(&format!("asm --target gfx900 {flags}"));
        asm.current_dir(&folder);
        finish(asm, format!(".include \"{name}\""))
    };
    assert_eq!(asm("-I lib --defsym N=0x3", "deep/a.inc").output(), "030080bf\n2a20\n");
    asm("-Ilib", "deep/a.inc")
        .says(1, &["unknown symbol", "b.inc:1:15", "a.inc:1:1", "<stdin>:1:1"]);
    asm("", "deep/a.inc").says(1, &["no file `deep/a.inc`", "-I"]);
    asm("-I lib", "self.inc").says(1, &["limit of 100"]);
    asm("-I lib --defsym N=1 -o lib/deep/b.inc", "deep/a.inc").says(1, &["also the input"]);
}

#[test]
fn endless_expansion_is_one_error() {
    for (text, limit) in [
        (".macro m\nm\nm\n.endm\nm", "limit of 100"),
        (".macro m a\nm \\a\\a\\a\\a\n.endm\nm x", "limit of 1 MiB"),
        (".rept 1 << 40\n.endr", "limit of 512 MiB"),
        (".rept 1 << 20\n.rept 1 << 30\ns_nop 0\n.endr\n.endr", "limit of 512 MiB"),
    ] {
        let outcome = asm(text).says(1, &[limit]);
        assert!(
            outcome.stderr.matches("error:").count() == 1 && outcome.stderr.lines().count() < 30
        );
    }
}

#[test]
fn sass_and_patches_have_macros_too() {
    let text = ".macro wait\n1: BRA `(1b)\n.endm\n.rept 2\nwait\n.endr";
    let plain = "a: BRA `(a)\n.L1: BRA `(.L1)";
    assert_eq!(
        gpuisa("asm --target sm_90", text).code(),
        gpuisa("asm --target sm_90", plain).code()
    );
    let edit = ["--before", "saxpy", ".irp n, 1 2\ns_nop \\n\n.endr"];
    let report = crate::patch::patch(crate::run::SAXPY, &edit, "").0.output();
    assert!(report.contains("+ s_nop 1\n+ s_nop 2\n"), "{report}");
}

#[test]
fn mc_prints_what_the_macros_come_to() {
    let outcome = gpuisa("mc -arch=amdgcn -mcpu=gfx900 -defsym N=2", ".rept N\ns_nop \\+\n.endr");
    assert_eq!(outcome.output(), "\ts_nop 0\n\ts_nop 1\n");
}

#[test]
fn the_c_preprocessors_lines_are_not_taken_for_comments() {
    asm("#if 0\ns_nop 1\n#else\ns_nop 2\n#endif").says(1, &["C preprocessor", ":1:1"]);
    assert_eq!(asm("# if it is 0, go on\n# 1 \"a.S\"\ns_nop 1").output(), "010080bf\n");
}

#[test]
fn a_unicode_line_break_ends_a_comment() {
    for text in ["; a\u{2028}s_nop 1", "; a\u{2028}\ns_nop 1", "// a\u{2029}s_nop 1"] {
        assert_eq!(asm(text).output(), "010080bf\n");
    }
}
