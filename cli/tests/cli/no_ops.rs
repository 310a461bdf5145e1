//! The no-ops that `asm` adds, and SASS control bits that a text leaves out or gives as CUDA 12.8 does.

use crate::run::{gpuisa, statements};

const HMMA: &str = "HMMA.16816.F32 R8, R4, R4, R8";

/// The lines that `dis` makes of what `asm` makes of `text`, each at its address.
fn relisted(target: &str, style: &str, text: &str) -> Vec<String> {
    let code = gpuisa(&format!("asm --target {target}"), text).code();
    let words = code
        .chunks(16)
        .enumerate()
        .map(|(at, it)| format!("{:#x}: {}\n", 16 * at, hex::encode(it)));
    let listing =
        gpuisa(&format!("dis --target {target} --each-line {style}"), String::from_iter(words));
    statements(&listing.output())
        .into_iter()
        .map(|line| line.trim_end_matches(" ;").into())
        .collect()
}

#[test]
fn a_no_op_follows_a_slow_instruction_and_branches_follow_their_lines() {
    let text = format!(
        "@P0 BRA 0x20\n{HMMA}\n.La: FADD R11, R8, R11\n@P1 BRA `(.La+0x10)\n@P2 BRA 0x10\nBRA 0x60"
    );
    assert_eq!(
        relisted("sm_90", "", &text),
        [
            "@P0 BRA 0x30",
            HMMA,
            "NOP",
            "FADD R11, R8, R11",
            "@P1 BRA 0x40",
            "@P2 BRA 0x10",
            "BRA 0x70"
        ]
    );
}

#[test]
fn a_branch_with_control_bits_follows_its_line_too() {
    let stated = "[B------:R-:W-:-:S05]";
    let text = format!("{HMMA}\ng: {stated} BRA 0x30\n{stated} NOP\n{stated} EXIT");
    assert_eq!(relisted("sm_90", "", &text), [HMMA, "NOP", "BRA 0x40", "NOP", "EXIT"]);
}

#[test]
fn explain_tells_of_the_no_op() {
    crate::run::gpuisa_with("explain --target sm_90", HMMA, "")
        .says(0, &["only with 1 NOP behind"]);
}

#[test]
fn text_that_holds_addresses_and_needs_a_no_op_is_refused() {
    for holder in ["BRX R2 -0x10", "LEPC R2", "RET.REL.NODEC R20 0x0"] {
        let mnemonic = &holder[..3];
        gpuisa("asm --target sm_90", format!("{HMMA}\nFADD R0, R8, R0\nf:\n{holder}"))
            .says(1, &["need a no-op here", mnemonic, "give control bits", HMMA]);
        assert_eq!(relisted("sm_90", "", &format!("FADD R0, R1, R2\n{holder}")).len(), 2);
    }
}

#[test]
fn each_line_asks_for_the_control_bits_of_a_slow_instruction() {
    let outcome = gpuisa("asm --target sm_90 --each-line", HMMA).says(1, &[]);
    assert!(outcome.stdout.ends_with("give its control bits\n"), "{outcome:?}");
}

#[test]
fn annotations_give_the_control_bits_of_a_whole_listing() {
    let text = "/*0000*/ S2R R0, SR_TID.X &wr=0x2 ?trans1;\n/*0010*/ EXIT &req={2} ?trans5;\n/*0020*/ NOP;";
    assert_eq!(
        relisted("sm_120", "--exact", text),
        [
            "[B------:R-:W2:-:S01] S2R R0, SR_TID.X",
            "[B--2---:R-:W-:-:S05] EXIT",
            "[B------:R-:W-:Y:S00] NOP"
        ]
    );
    for bare in ["MOV R1, R0", "MEMBAR.SC.GPU", "EXIT"] {
        gpuisa("asm --target sm_120", format!("{text}\n{bare};")).says(1, &["lacks control bits"]);
    }
}

#[test]
fn an_edited_annotation_counts_and_not_the_bytes_beside_it() {
    let line = |edit| {
        format!(
            "/*0010*/ S2R R0, SR_TID.X {edit}; /* 0x0000000000007919 */\n/* 0x000ea20000002100 */"
        )
    };
    for (annotations, control) in
        [("&wr=0x2 ?trans1", "W2:-:S01"), ("&wr=0x3 ?WAIT4_END_GROUP", "W3:Y:S04")]
    {
        let expected = format!("[B------:R-:{control}] S2R R0, SR_TID.X");
        assert_eq!(relisted("sm_120", "--exact", &line(annotations)), [expected]);
    }
}

fn far_branch(branch: &str) -> String {
    format!("{branch}\n{}a: s_endpgm\n", "v_nop\n".repeat(63))
}

#[test]
fn a_gfx1010_branch_of_0x3f_words_gets_a_no_op_unless_it_is_of_version_1_or_unedited() {
    let start = |target: &str, text: &str| {
        hex::encode(&gpuisa(&format!("asm --target {target}"), text).code()[..8])
    };
    for branch in ["s_branch a", ".style exact 2\ns_branch a"] {
        assert_eq!(start("gfx1010", &far_branch(branch)), "400082bf000080bf", "{branch}");
    }
    for (target, branch) in [
        ("gfx1030", "s_branch a"),
        ("gfx1010", ".style exact\ns_branch a"),
        ("gfx1010", "s_branch 63"),
        ("gfx1010", "s_branch a // 000000000000: BF82003F"),
    ] {
        assert_eq!(start(target, &far_branch(branch)), "3f0082bf0000007e", "{branch}");
    }
}

#[test]
fn an_exact_listing_keeps_a_gfx1010_branch_of_0x3f_words_without_its_comments() {
    let code = gpuisa("asm --target gfx1010", far_branch("s_branch 63")).code();
    let listing = gpuisa("dis --target gfx1010 --exact", &code).output();
    assert_eq!(gpuisa("asm", statements(&listing).join("\n")).code(), code);
}

#[test]
fn patch_gives_a_gfx1010_branch_of_0x3f_words_a_no_op() {
    let code = gpuisa("asm --target gfx1010", far_branch("s_branch 0")).code();
    let (outcome, after) =
        crate::patch::patch(&code, &["--target", "gfx1010", "--at", "0", "s_branch 63"], "");
    outcome.output();
    assert_eq!(after, gpuisa("asm --target gfx1010", far_branch("s_branch 64\ns_nop 0")).code());
}
