//! `asm` on the listings of llvm-objdump, llvm-mc, cuobjdump and nvdisasm.

use crate::run::{Outcome, gpuisa, statements};

const OBJDUMP: &str = "
out/my_kernel-1.o:\tfile format elf64-amdgpu

Disassembly of section .text:

0000000000001000 <first>:
\tv_sub_u16_e32 v15, 0x8000, v7                              // 000000001000: 4E1E0EFF FFFF8000
\t\t0000000000001004:  R_AMDGPU_REL32_LO\ttable+0x4
\ts_cbranch_scc1 65533                                       // 000000001008: BF85FFFD <first>
\tv_cndmask_b32_e32 v0, s0, v0, vcc                          // 00000000100C: 00000000
\t.long 0xffffffff                                           // 000000001010: FFFFFFFF
\t\t...

0000000000001020 <operator new(unsigned long)>:
\ts_endpgm                                                   // 000000001020: BF810000
";
const OBJDUMP_CODE: &str =
    "ff0e1e4e0080fffffdff85bf00000000ffffffff000000000000000000000000000081bf";

const CUOBJDUMP: &str = r#"
Fatbin elf code:
================
arch = sm_86
code version = [1,8]
compile_size = 64bit
compressed

	code for sm_86
		Function : first
	.headerflags	@"EF_CUDA_SM86 EF_CUDA_VIRTUAL_SM(EF_CUDA_SM75)"
        /*0000*/                   ST.E [R2.64+0x4], R5 ;      /* 0x0000040502007985 */
                                                               /* 0x000fe2000c101904 */
        /*0010*/                   MOV R20, 0x0 ;              /* 0x0000000000147802 */
                                                               /* 0x000fe40000000f00 */
		..........

		Function : EXIT
	.headerflags	@"EF_CUDA_SM86 EF_CUDA_VIRTUAL_SM(EF_CUDA_SM75)"
        /*0000*/                   BRA 0x0;                    /* 0xfffffff000007947 */
                                                               /* 0x000fc0000383ffff */
		..........
"#;

const NVDISASM: &str = r#"	.target	sm_86
	.elftype	@"ET_REL"
//--------------------- .nv.info --------------------------
	.section	.nv.info,"",@"SHT_CUDA_INFO"
.L_1:
        /*0004*/ 	.word	index@(pick)
	.section	.text.pick,"ax",@progbits
	.sectioninfo	@"SHI_REGISTERS=24"
	.align	128
        .size           pick,(.L_x_1 - pick)
pick:
.text.pick:
        /*0000*/   BRXU UR6 -0xc0   (*"BRANCH_TARGETS .L_x_0,.L_x_1"*);  /* 0xffffff4006007958 */
                                                                         /* 0x000fea000b83ffff */
        /*0010*/   MOV R20, 32@lo((pick + .L_x_0@srel)) ;                /* 0x0000000000147802 */
                                                                         /* 0x000fe40000000f00 */
        /*0020*/   CALL.ABS.NOINC `(report) ;                            /* 0x0000000000007943 */
                                                                         /* 0x000fea0003c00000 */
.L_x_0:
        /*0030*/   BRA `(.L_x_0);                                        /* 0xfffffff000007947 */
                                                                         /* 0x000fc0000383ffff */
.L_x_1:
"#;

fn amd(text: impl AsRef<[u8]>) -> Outcome {
    gpuisa("asm --target gfx803", text)
}

/// The bytes of the words in a SASS listing's comments.
fn commented(listing: &str) -> Vec<u8> {
    let words =
        listing.split("/* 0x").skip(1).map(|it| u64::from_str_radix(&it[..16], 16).unwrap());
    words.flat_map(u64::to_le_bytes).collect()
}

/// The exact text of what `listing` assembles to.
fn relisted(listing: String) -> Vec<String> {
    let again = gpuisa("dis --exact --target sm_86", gpuisa("asm", listing).code()).output();
    statements(&again).into_iter().filter(|line| line.starts_with('[')).map(String::from).collect()
}

fn as_people_have_it(text: &str) -> [String; 6] {
    [
        text.into(),
        text.to_uppercase(),
        text.replace("  ", "\t").replace(", ", ",\t"),
        format!("\u{feff}{}", text.replace('\n', "\r\n")),
        text.replace(' ', "\u{a0}"),
        text.trim().replace('\n', " \n\n"),
    ]
}

#[test]
fn an_objdump_listing_gives_exactly_its_bytes() {
    for text in as_people_have_it(OBJDUMP) {
        assert_eq!(hex::encode(amd(&text).code()), OBJDUMP_CODE, "{text}");
    }
}

#[test]
fn zeros_that_no_address_ends_are_an_error() {
    amd(format!("{OBJDUMP}\t\t...\n")).says(1, &["how many zeros", "-z"]);
}

#[test]
fn an_edited_line_gives_what_its_text_says() {
    let edited = amd(OBJDUMP.replace("v15,", "v14,").replace("s_endpgm", "s_nop 3")).code();
    assert_eq!(
        (hex::encode(&edited[..8]), &edited[32..]),
        ("ff0e1c4e00800000".into(), &[3, 0, 0x80, 0xbf][..])
    );
    amd(OBJDUMP.replace("v0, s0", "v1, s0")).says(1, &["scalar value", ":10:"]);
}

#[test]
fn a_numbered_branch_keeps_its_bytes_and_warns_when_its_target_has_moved() {
    let outcome = amd(OBJDUMP.replace("\ts_cbranch", "s_nop 0\ns_cbranch"))
        .says(0, &["elsewhere now", ":10:1"]);
    assert_eq!(outcome.stdout.lines().nth(2), Some("fdff85bf"));
}

#[test]
fn llvm_mc_output_gives_its_encodings() {
    let text = "\t.amdgcn_target \"amdgcn-amd-amdhsa--gfx803\"\ntop:
\tv_sub_u16_e32 v15, 0x8000, v7           ; encoding: [0xff,0x0e,0x1e,0x4e,0x00,0x80,0xff,0xff]
\ts_nop 2                                 ; encoding: [0x01,0x00,0x80,0xbf]
\ts_branch top                            ; encoding: [A,A,0x82,0xbf]
                                        ;   fixup A - offset: 0, value: top, kind: fixup_si_sopp_br\n";
    for text in as_people_have_it(text) {
        assert_eq!(gpuisa("asm", text).output(), "ff0e1e4e0080ffff\n020080bf\nfcff82bf\n");
    }
}

#[test]
fn exact_text_does_not_depend_on_its_comments() {
    let listing = gpuisa("dis --exact --hex --target gfx803", "000001d101050600").output();
    assert_eq!(
        gpuisa("asm", listing.replace("{ignored:0x4000000000000}", "")).output(),
        "000001d101050200\n"
    );
}

#[test]
fn nvidias_listings_give_exactly_their_bytes() {
    for listing in [CUOBJDUMP, NVDISASM] {
        for text in as_people_have_it(listing) {
            assert_eq!(gpuisa("asm", &text).code(), commented(listing), "{text}");
        }
    }
}

#[test]
fn an_edited_sass_line_keeps_its_control_bits_and_its_descriptor() {
    let lines = relisted(
        CUOBJDUMP
            .replace("[R2.64+0x4], R5", "[R6.64], R9")
            .replace("MOV R20, 0x0", "@P1 MOV R20, R3"),
    );
    assert_eq!(lines[0], "[B------:R-:W-:-:S01] ST.E hidden[UR4][R6.64], R9 ;");
    assert_eq!(lines[1], "[B------:R-:W-:-:S02] @P1 MOV R20, R3 ;");
    let stated = relisted(CUOBJDUMP.replace("ST.E", "[B0-----:R1:W-:Y:S09] ST.E"));
    assert_eq!(stated[0], "[B0-----:R1:W-:Y:S09] ST.E hidden[UR4][R2.64+0x4], R5 ;");
}

#[test]
fn an_edited_sass_line_keeps_the_bits_that_no_text_shows() {
    let exact = "[B------:R-:W-:Y:S04] FADD R0, R1.reuse, +QNAN(0x1234)  {ignored:0x1000000000000000000000000} ;";
    let vendor = gpuisa("dis --target sm_86", gpuisa("asm --target sm_86", exact).code()).output();
    assert_eq!(relisted(vendor.replace("R0,", "R7,")), [exact.replace("R0,", "R7,")]);
    assert!(relisted(vendor.replace("+QNAN", "2"))[0].contains("R1.reuse, 2 {ignored"));
}

#[test]
fn a_new_sass_opcode_must_state_its_control_bits_and_its_descriptor() {
    gpuisa("asm", CUOBJDUMP.replace("MOV R20, 0x0", "NOP"))
        .says(1, &["must state its control bits", "S02]"]);
    let store = CUOBJDUMP.replace("ST.E", "[B------:R-:W-:-:S01] STG.E");
    gpuisa("asm", &store).says(1, &["hidden[UR4]"]);
    assert!(
        relisted(store.replace("[R2.64", "hidden[UR6][R2.64"))[0].contains("STG.E hidden[UR6]")
    );
}

#[test]
fn a_sass_branch_follows_its_label_and_counts_within_its_function() {
    let longer = relisted(NVDISASM.replace("\n.L_x_0:", "\n.L_x_0: [B------:R-:W-:-:S01] NOP"));
    assert_eq!(longer[3..], ["[B------:R-:W-:-:S01] NOP ;", "[B------:R-:W-:Y:S00] BRA `(.L0) ;"]);
    let edited = gpuisa("asm", CUOBJDUMP.replace("BRA 0x0", "BRA 0x10")).code();
    assert_eq!(edited[36..42], [0; 6]);
    gpuisa("asm", NVDISASM.replace("`(.L_x_0);", "`(.L_x_7);")).says(1, &["unknown symbol"]);
}

#[test]
fn without_its_bytes_a_relocation_is_an_error() {
    gpuisa("asm --target sm_86", "MOV R20, 32@lo(counter) ;").says(1, &["needs a linker"]);
    gpuisa("asm --target sm_86", "BRXU UR6 -0xc0 (*\"BRANCH_TARGETS .L_x_0\"*);").output();
}

#[test]
fn a_line_that_objdump_marks_invalid_keeps_its_bytes_with_a_warning() {
    let line = "v_mul_f16_e32 v87, s27, v204/*Invalid register*/// 000000000060: 6AAF981B";
    assert_eq!(
        gpuisa("asm --target gfx1201", line).says(0, &["an edit would be lost"]).stdout,
        "1b98af6a\n"
    );
    assert_eq!(amd("s_nop 1 ; a.o: file format elf64-amdgpu").output(), "010080bf\n");
}
