//! What instructions read and write, by the pseudocode of AMD's manuals.

use gpuisa::Target;
use gpuisa::inspect::{Access, AddressSpace};

use super::parse;

/// Each register that it touches, with `r` if it is read, and `w` or `?` for a write that must or may happen.
fn uses(target: Target, text: &str) -> String {
    let uses = parse(target, text).unwrap().registers().map(|used| {
        let read = if used.access.reads() { "r" } else { "" };
        let write = if used.must_write() {
            "w"
        } else if used.access.writes() {
            "?"
        } else {
            ""
        };
        format!("{}:{read}{write}", used.register)
    });
    Vec::from_iter(uses).join(" ")
}

#[test]
fn a_write_that_keeps_part_of_a_register_reads_it() {
    let result = |target, text| parse(target, text).unwrap().operand_info(0).unwrap().access;
    for (target, text) in [
        (Target::GFX900, "s_bitset0_b32 s0, s2"),
        (Target::GFX1100, "s_bitset1_b64 s[0:1], s2"),
        (Target::GFX1100, "v_mov_b16 v0.h, v1.l"),
        (Target::GFX1030, "v_add_f16 v0, v1, v2"),
        (Target::GFX900, "v_fma_f16 v0, v1, v2, v3"),
        (Target::GFX900, "v_interp_p2_f16 v0, v1, attr0.x, v2"),
        (Target::GFX950, "v_ashr_pk_i8_i32 v0, v1, v2, v3"),
        (Target::GFX900, "buffer_load_format_d16_x v0, off, s[0:3], 0"),
        (Target::GFX1100, "image_load v0, v1, s[0:7] dmask:0x1 dim:SQ_RSRC_IMG_1D d16"),
        (Target::GFX1201, "global_load_block v[0:31], v[32:33], off"),
        (Target::GFX1100, "v_wmma_f16_16x16x16_f16 v[0:7], v[8:15], v[16:23], v[24:31]"),
    ] {
        assert_eq!(result(target, text), Access::ReadWrite, "{text}");
    }
    for (target, text) in [
        (Target::GFX803, "v_fma_f16 v0, v1, v2, v3"),
        (Target::GFX900, "v_add_f16 v0, v1, v2"),
        (Target::GFX1100, "v_pk_add_f16 v0, v1, v2"),
    ] {
        assert_eq!(result(target, text), Access::Write, "{text}");
    }
}

#[test]
fn only_a_write_that_neither_exec_nor_a_mode_can_stop_must_happen() {
    assert_eq!(
        uses(Target::GFX1100, "v_add_co_u32 v0, s1, v2, v3"),
        "v0:? s1:w v2:r v3:r exec_lo:r"
    );
    assert_eq!(uses(Target::GFX1100, "s_add_u32 s0, s1, 1"), "s0:w s1:r src_scc:w");
    assert_eq!(uses(Target::GFX1100, "s_movreld_b32 s0, s1"), "s0:? s1:r m0:r");
    assert_eq!(uses(Target::SM_90, "MOV R0, R1"), "R0:w R1:r");
    assert_eq!(uses(Target::SM_90, "@P0 MOV R0, R1"), "R0:? R1:r P0:r");
}

#[test]
fn forks_and_joins_change_exec_and_their_stack() {
    assert_eq!(uses(Target::GFX900, "s_cbranch_join s40"), "s40:r exec:rw s[0:31]:r?");
    assert_eq!(
        uses(Target::GFX900, "s_cbranch_i_fork s[40:41], 1"),
        "s[40:41]:r exec:rw s[0:31]:r?"
    );
}

#[test]
fn a_derived_source_reads_what_it_stands_for() {
    assert_eq!(uses(Target::GFX900, "s_mov_b32 s0, src_vccz"), "s0:w src_vccz:r vcc:r");
    let direct = parse(Target::GFX900, "v_mov_b32 v0, src_lds_direct").unwrap();
    assert!(direct.reads().any(|register| register == gpuisa::amd::M0));
    assert_eq!(direct.memory().unwrap().loads_from(), Some(AddressSpace::Shared));
}

#[test]
fn a_copy_has_both_its_ends() {
    let ends = |target, text| {
        let memory = parse(target, text).unwrap().memory().unwrap();
        (memory.loads_from(), memory.stores_to())
    };
    let [global, shared] = [AddressSpace::Global, AddressSpace::Shared].map(Some);
    assert_eq!(ends(Target::GFX950, "global_load_lds_dword v[0:1], off"), (global, shared));
    assert_eq!(ends(Target::GFX1250, "tensor_store_from_lds s[0:3], s[4:11]"), (shared, global));
    assert_eq!(ends(Target::GFX950, "global_load_dword v0, v[0:1], off"), (global, None));
}
