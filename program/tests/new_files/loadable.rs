//! What keeps a code object from loading or running is refused, and nothing else is.

use gpuisa_program::model::Module;
use gpuisa_program::object::Options;
use gpuisa_program::source::{Output, Setting, assemble};

const METADATA: &str = ".amdgpu_metadata
amdhsa.version: [1, 2]
amdhsa.kernels:
- { .name: k, .symbol: k.kd, .kernarg_segment_size: 0, .kernarg_segment_align: 4, .wavefront_size: 64,
    .group_segment_fixed_size: 0, .private_segment_fixed_size: 0, .sgpr_count: 99, .vgpr_count: 99,
    .max_flat_workgroup_size: 64 }
.end_amdgpu_metadata";
const CALL: &str =
    "s_getpc_b64 s[0:1]\ns_add_u32 s0, s0, f@rel32@lo+4\ns_addc_u32 s1, s1, f@rel32@hi+12\n";
const HUNGRY: &str = ".type f, @function\nf: v_mov_b32 v40, 0\ns_setpc_b64 s[2:3]";

/// A kernel that has 8 VGPRs and a few SGPRs.
fn kernel(target: &str, code: &str, fields: &str) -> String {
    format!(
        ".target {target}\n.text\n.globl k\n.p2align 8\n.type k, @function\nk:\n{code}\n\
         .rodata\n.p2align 6\n.amdhsa_kernel k\n.amdhsa_next_free_vgpr 8\n.amdhsa_next_free_sgpr 8\n\
         {fields}\n.end_amdhsa_kernel\n{METADATA}\n"
    )
}

fn made(text: &str, output: Output) -> Result<Vec<u8>, String> {
    let assembly = assemble(&text.into(), Setting::for_file(Options::default(), output));
    assembly.and_then(|it| it.into_bytes()).map_err(|why| why.to_string())
}

#[track_caller]
fn assert_only_an_object(text: &str, cause: &str) {
    made(text, Output::Object).unwrap();
    let message = made(text, Output::Loadable).map(drop).expect_err(text);
    assert!(message.contains(cause), "{message}");
}

#[test]
fn code_that_needs_more_than_its_descriptor_grants_is_refused() {
    for (target, code, fields, cause) in [
        ("gfx900", "v_mov_b32 v8, 0", "", "needs 9 VGPRs, and its descriptor grants 8"),
        ("gfx900", "s_mov_b32 s14, vcc_lo", "", "SGPRs"),
        (
            "gfx900",
            "s_cbranch_scc0 .Lfar\ns_endpgm\n.Lfar: .long 0\nv_mov_b32 v9, 0",
            "",
            "10 VGPRs",
        ),
        ("gfx900", "scratch_store_dword off, v0, s1", "", "scratch"),
        ("gfx90a", "v_accvgpr_write_b32 a4, 0", ".amdhsa_accum_offset 4", "5 AGPRs"),
        (
            "gfx900",
            &format!("{CALL}s_swappc_b64 s[2:3], s[0:1]\ns_endpgm\n{HUNGRY}"),
            "",
            "41 VGPRs",
        ),
        (
            "gfx900",
            &format!("{CALL}s_setpc_b64 s[0:1]\n.section more, \"ax\"\n{HUNGRY}"),
            "",
            "41 VGPRs",
        ),
        ("gfx900", &format!("s_call_b64 s[2:3], f\ns_endpgm\n{HUNGRY}"), "", "41 VGPRs"),
    ] {
        assert_only_an_object(&kernel(target, &format!("{code}\ns_endpgm"), fields), cause);
    }
}

#[test]
fn data_and_functions_that_a_kernel_does_not_run_count_for_nothing() {
    for code in [
        "v_mov_b32 v7, 0\n.long 0x7e500280\ns_endpgm",
        &format!("{CALL}s_endpgm\n{HUNGRY}"),
        "flat_load_dword v0, v[0:1]\ns_mov_b32 s11, 0\ns_endpgm",
        &format!("s_trap 2\n{HUNGRY}"),
    ] {
        made(&kernel("gfx900", code, ""), Output::Loadable).unwrap();
    }
}

#[test]
fn vgprs_may_run_on_into_the_agprs() {
    let text = kernel("gfx90a", "v_mov_b32 v7, 0\ns_endpgm", ".amdhsa_accum_offset 4");
    made(&text, Output::Loadable).unwrap();
}

#[test]
fn what_the_runtime_would_reject_is_refused_with_its_cause() {
    let plain = kernel("gfx900", "s_endpgm", "");
    for (text, cause) in [
        (kernel("gfx900", CALL, ""), "`f` is not defined"),
        (kernel("gfx900", CALL, "") + ".weak f", "`f`, which is used at .text+0x8, is not defined"),
        (kernel("gfx900", "s_mov_b32 s0, k@abs32@lo", ""), "no address until it is loaded"),
        (format!("{plain}.rodata\n.quad k"), "no address until it is loaded"),
        (
            kernel("gfx1030", "s_endpgm", ""),
            "wave size of 32, and its metadata a .wavefront_size of 64",
        ),
        (kernel("gfx900", "s_endpgm", ".amdhsa_group_segment_fixed_size 70000"), "65536"),
        (plain.replace(".p2align 8", "s_nop 0"), ".p2align 8"),
        (plain.replace(".p2align 6", ".long 0"), ".p2align 6"),
        (plain.replace(".globl k", ""), ".globl"),
        (plain.replace(".symbol: k.kd", ".symbol: other.kd"), "other.kd"),
        (plain.replace("gfx900", "gfx9-generic\n.amdhsa_code_object_version 5"), "version 6"),
        (format!("{plain}.section far, \"ax\"\n.zero 200000\ns_branch k"), "out of reach"),
    ] {
        assert_only_an_object(&text, cause);
    }
}

#[test]
fn a_declared_kernel_counts_its_callees_and_joins_the_metadata_of_the_others() {
    let call = format!("{CALL}s_swappc_b64 s[2:3], s[0:1]\ns_endpgm");
    let text =
        format!("{}.text\n{HUNGRY}\n.kernel d\nd:\n{call}", kernel("gfx900", "s_endpgm", ""));
    let file = made(&text, Output::Loadable).unwrap();
    let kernels = Module::read(&file, Options::default()).unwrap().kernels().unwrap();
    assert_eq!(
        Vec::from_iter(kernels.iter().map(|it| (&*it.name, it.registers))),
        [("k", 99), ("d", 41)]
    );
    assert_eq!(file.windows(14).filter(|it| it == b"amdhsa.kernels").count(), 1);
}

#[test]
fn a_fault_in_a_block_is_shown_at_its_line() {
    let plain = kernel("gfx900", "s_endpgm", "");
    for (text, cause) in [
        (
            kernel("gfx900", "s_endpgm", ".amdhsa_next_free_vgpr 8"),
            ":13: `.amdhsa_next_free_vgpr` is repeated",
        ),
        (kernel("gfx900", "s_endpgm", ".amdhsa_tg_split 1"), ":13: `.amdhsa_tg_split` is no field"),
        (
            plain.replace(".vgpr_count: 99", ".vgpr_count: many"),
            ":19: `.vgpr_count` must be an integer",
        ),
        (plain.replace(".name: k, ", ""), ":18: this map of the metadata lacks `.name`"),
    ] {
        let message = made(&text, Output::Object).unwrap_err();
        assert!(message.contains(cause), "{message}");
    }
}
