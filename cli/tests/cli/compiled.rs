//! `asm` on what a compiler or a person writes. llvm-mc 22 gives the same bytes.

use crate::run::{Outcome, gpuisa};

const COMPILED: &str = r#"	.amdgcn_target "amdgcn-amd-amdhsa--gfx1100"
	.amdhsa_code_object_version 6
	.text
	.globl	k                       ; -- Begin function k
	.p2align	8
	.type	k,@function
k:                                      ; @k
	.file	0 "/src/*" "a;b.cl"
	.cfi_startproc
	v_cmp_eq_u32_e32 vcc, v1, v1
	.p2align	4
.LBB0_1:                                ; =>This Inner Loop Header: Depth=1
	s_cbranch_scc1 .LBB0_1
	.section	.rodata,"a",@progbits
	.p2align	6, 0x0
	.amdhsa_kernel k
		.amdhsa_wavefront_size32 0
	.end_amdhsa_kernel
table:
	.uleb128 7
	.text
.Lfunc_end0:
	.size	k, .Lfunc_end0-k
	.set k.num_vgpr, max(5, amdgpu.max_num_vgpr, elsewhere.num_vgpr)
	.p2alignl 3, 3214868480
	.fill 1, 4, 3214868480
	.section	".note.GNU-stack","",@progbits
	.amdgpu_metadata
---
amdhsa.printf:
  - '1:0:/* %d'
...
	.end_amdgpu_metadata
"#;

fn asm(text: impl AsRef<[u8]>) -> Outcome {
    gpuisa("asm --target gfx1100", text)
}

#[track_caller]
fn assert_lines(text: &str, expected: &str) {
    assert_eq!(asm(text).output().trim_end().replace('\n', " "), expected);
}

#[test]
fn a_compilers_output_gives_its_code_and_says_once_what_is_left_out() {
    for text in [COMPILED.into(), COMPILED.to_uppercase()] {
        let outcome =
            gpuisa("asm", text).says(0, &["descriptors, metadata and data sections are left out"]);
        assert_eq!(
            outcome.stdout,
            "0103947c\n000080bf000080bf000080bf\nffffa2bf\n00009fbf\n00009fbf\n"
        );
        assert_eq!(outcome.stderr.matches("warning").count(), 1);
    }
}

#[test]
fn numeric_labels_are_the_nearest_before_or_after() {
    assert_lines(
        "1: s_branch 1f\n1: s_branch 1b\n s_branch 1b\n.long 1f - 1b, 0b11\n1:",
        "0000a0bf ffffa0bf feffa0bf 1000000003000000",
    );
    asm("s_branch 2b\n2:").says(1, &["unknown symbol", ":1:"]);
}

#[test]
fn a_symbol_can_be_assigned_from_later_ones() {
    assert_lines(".set base, first + 2\n.set first, 2\nv_mov_b32 v[base+1], base", "84020a7e");
    assert_lines(".set size, end - start\nstart: s_mov_b32 s0, size\nend:", "ff0080be08000000");
    asm(".set a, b\n.set b, a\n.long a").says(1, &["assigned from itself", ":3:7"]);
}

#[test]
fn alignment_fills_and_data_are_llvm_mcs() {
    assert_lines(
        ".byte 2\n.p2align 2, 0xcc\n.align 8\n.short 7\n.p2alignw 2, 0x1234\n.balign 64,,8",
        "02 cccccc 000080bf 0700 3412",
    );
    assert_lines(
        ".fill 2, 3, 0x223344\n.fill 1, 8, -1\n.space 2, 1\n.zero 1",
        "443322443322 ffffffff00000000 0101 00",
    );
    assert_lines(
        ".asciz \"a;\\n\\101\\\"\", \"\"\n.float 1.5\n.double 2\n.long max(1, 2)",
        "613b0a41220000 0000c03f 0000000000000040 02000000",
    );
    asm(".balign 3\n.zero -1\n.fill 1, 9").says(1, &["power of 2", "negative", "1 to 8"]);
}

#[test]
fn a_distance_within_the_section_is_what_the_linker_makes_it() {
    let text = "f: s_getpc_b64 s[0:1]\ns_add_u32 s0, s0, f@rel32@lo+4\ns_addc_u32 s1, s1, f@rel32@hi+12\ns_add_u32 s0, s0, g@rel32@lo\ng:";
    assert_lines(text, "004780be 00ff0080fcffffff 01ff0182ffffffff 00ff008004000000");
}

#[test]
fn a_reference_that_needs_a_linker_is_an_error() {
    let text = "s_add_u32 s0, s0, table@rel32@lo+4\ns_mov_b32 s0, x@gotpcrel32@lo\ns_branch other\ns_branch outside
.rodata\ntable: .long 1\n.section .text.other\nother: s_nop 0";
    let outcome = asm(text).says(
        1,
        &["data section", ":1:19", "linker", ":2:15", "another section", ":3:10", "unknown symbol"],
    );
    assert_eq!(outcome.stdout, "");
}

#[test]
fn a_directive_that_could_change_the_code_is_never_skipped() {
    for directive in [".reloc 0, R_AMDGPU_ABS32, x", ".subsection 1", ".text 1"] {
        asm(format!("s_nop 0\n{directive}")).says(1, &["not supported"]);
    }
    asm(".rodata\n.popsection").says(1, &["has no `.pushsection`"]);
    asm(".amd_kernel_code_t").says(1, &["has no `.end_amd_kernel_code_t`"]);
    asm(".amdgpu_metadata\ns_nop 0").says(1, &["has no `.end_amdgpu_metadata`"]);
    asm(".data\ns_nop 0").says(1, &["not a code section"]);
}

#[test]
fn code_sections_follow_each_other_whole_and_aligned() {
    let text = "s_nop 1\n.section .text.b,\"ax\"\n.p2align 4\ns_nop 3\n.text\ns_nop 2";
    assert_lines(text, "010080bf 020080bf 0000000000000000 030080bf");
}

#[test]
fn upper_case_gives_the_same_code() {
    let text = "s_waitcnt vmcnt(0) & lgkmcnt(1)\ns_getreg_b32 s0, hwreg(HW_REG_MODE, 0, 4)\ns_sendmsg sendmsg(MSG_DEALLOC_VGPRS)
s_delay_alu instid0(VALU_DEP_1) | instskip(NEXT)\nv_mov_b32_dpp v0, v1 quad_perm:[3,2,1,0] row_mask:0xf
v_add_f16_e64 v1.h, neg(abs(v2.l)), lit(0x3c00) mul:2\nglobal_load_b32 v0, v[2:3], off offset:-16 glc
ds_swizzle_b32 v0, v1 offset:swizzle(SWAP,1)\nv_mov_b32_dpp v0, v1 row_shl:1 bound_ctrl:1\nexp mrt0 v0, v0, off, off done
image_sample v[0:3], v[4:5], s[0:7], s[8:11] dmask:0xf dim:SQ_RSRC_IMG_2D\nv_mov_b32 v0, 1.5e1";
    assert_eq!(asm(text.to_uppercase()).output(), asm(text).output());
}
