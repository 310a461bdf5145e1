//! What differs between chips, and the inputs that LLVM 22 gets wrong.

use gpuisa::ErrorKind::*;
use gpuisa::amd::op::*;
use gpuisa::amd::{M0, WaitCounts, a, s, v};
use gpuisa::{Target, build, decode};

use crate::{bytes, hex, parse, refusal, texts};

#[test]
fn a_chip_has_only_its_own_instructions_and_the_error_names_it() {
    let line = "v_dot2_f32_f16 v0, v1, v2, v3";
    assert_eq!(hex(parse(Target::GFX906, line)), "0040a3d301050e1c");
    let error = parse(Target::GFX900, line).unwrap_err();
    assert_eq!(error.kind(), NotOnTarget);
    assert!(error.to_string().contains("gfx900"), "{error}");
    let error = decode(Target::GFX900, &bytes("0040a3d301050e1c")).unwrap_err();
    assert_eq!((error.kind(), error.length()), (UnknownOpcode, Some(8)));
}

#[test]
fn gfx6_and_gfx7_disassemble() {
    assert_eq!(texts(Target::GFX600, "02020006")[0], "v_add_f32_e32 v0, s2, v1");
    assert_eq!(texts(Target::GFX600, "100300c0")[0], "s_load_dword s0, s[2:3], 0x10");
    assert_eq!(texts(Target::GFX700, "000030dc02000000")[0], "flat_load_dword v0, v[2:3]");
    assert!(decode(Target::GFX600, &bytes("000030dc02000000")).is_err());
}

#[test]
fn one_opcode_takes_each_generations_number() {
    let add = |target| hex(build(target, V_ADD_F32, (v(0), s(2), v(1))));
    assert_eq!(add(Target::GFX600), "02020006");
    assert_eq!(add(Target::GFX942), "02020002");
    assert_eq!(add(Target::GFX1201), "02020006");
}

#[test]
fn gfx90a_aligns_register_pairs_and_loads_into_accumulators() {
    let odd = "v_add_f64 v[1:2], v[2:3], v[4:5]";
    assert_eq!(hex(parse(Target::GFX908, odd)), "010080d202090200");
    assert_eq!(refusal(parse(Target::GFX90A, odd)).1, Some(0));

    let load = "global_load_dword a1, v[2:3], off";
    let instruction = parse(Target::GFX90A, load);
    assert_eq!(instruction.unwrap().operands()[0].register(), Some(a(1)));
    assert_eq!(hex(instruction), "008050dc0200ff01");
    assert_eq!(refusal(parse(Target::GFX908, load)).1, Some(0));
}

#[test]
fn gfx1250_holds_a_whole_64_bit_literal() {
    let add = build(Target::GFX1250, V_ADD_F64, (v(0).span(2), 0.1f64, v(2).span(2)));
    assert_eq!(hex(add), "fe0400049a9999999999b93f");
    let moved = parse(Target::GFX1250, "s_mov_b64 s[0:1], 0x123456789");
    assert_eq!(hex(moved), "fe0180be8967452301000000");
    assert!(build(Target::GFX1201, V_ADD_F64, (v(0).span(2), 0.1f64, v(2).span(2))).is_err());
}

#[test]
fn wait_counts_become_one_instruction_or_one_for_each_counter() {
    let wait = |target| WaitCounts::NONE.lgkm(0).instructions(target).map(hex).collect::<Vec<_>>();
    assert_eq!(wait(Target::GFX803), ["7f008cbf"]);
    assert_eq!(wait(Target::GFX1201), ["0000c6bf", "0000c7bf"]);
}

#[test]
fn bytes_that_crash_llvm_give_an_error() {
    let fault = |target, code| {
        let error = decode(target, &bytes(code)).unwrap_err();
        (error.kind(), error.length())
    };
    assert_eq!(fault(Target::GFX900, "000003d100fe0100"), (IllegalField, Some(8)));
    assert_eq!(fault(Target::GFX1100, "ff02007e"), (Truncated, Some(8)));
}

#[test]
fn an_operand_that_llvm_prints_as_nonsense_is_an_illegal_field() {
    let fault = |target, code| {
        let error = decode(target, &bytes(code)).unwrap_err();
        (error.kind(), error.operand(), error.length())
    };
    assert_eq!(fault(Target::GFX950, "0000c1d300001500"), (IllegalField, Some(1), Some(8)));
    assert_eq!(fault(Target::GFX1250, "0204e07f"), (IllegalField, Some(0), Some(4)));
}

#[test]
fn exact_text_keeps_what_llvms_text_loses() {
    for (target, code) in
        [(Target::GFX1100, "050003d7f0040200"), (Target::GFX1030, "0b0061d701402d04")]
    {
        let [vendor, exact] = texts(target, code);
        assert!(!vendor.is_empty() && exact.starts_with(vendor.split(' ').next().unwrap()));
    }
}

#[test]
fn rare_spellings_give_llvms_bytes() {
    #[rustfmt::skip]
    let cases = [
        (Target::GFX700, "v_cmps_u_f32_e64 s[0:1], 3, |v0| noclamp", "000290d083000200"),
        (Target::GFX600, "v_cvt_pknorm_u16_f32_e64 v77, exec_lo, -|exec_lo| noclamp", "4d025cd27efc0040"),
        (Target::GFX700, "v_cvt_pknorm_i16_f32_e64 v143, v53, ttmp2 noclamp", "8f005ad235e50000"),
        (Target::GFX950, "v_mfma_f32_32x32x64_f8f6f4 a[12:27], v[0:7], a[0:7], a[16:31]", "0c80aed300014214"),
        (Target::GFX1250, "v_dual_fmac_f32 v148, s44, v125 :: v_dual_fmamk_f32 v25, 0.5, neg(0.5), v39", "2cfa04c8f04e1894000000bf"),
        (Target::GFX1250, "v_dual_mov_b32 v0, v1 :: v_dual_fmaak_f32 v25, v2, v39, abs(-2.0)", "010102ca024f180000000040"),
        (Target::GFX803, "v_add_f32_sdwa v0, v1, v2 src1_sel:1+1", "f904000201160602"),
        (Target::GFX803, "v_mov_b32_sdwa v0, v1 dst_unused:1", "f902007e010e0600"),
        (Target::GFX1030, "v_cmpx_class_f32 v223, sext(1)", "7e0098d4df030100"),
        (Target::GFX1100, "global_load_b32 v0, v0, s[0:1] inst_offset:4", "040052dc00000000"),
        (Target::GFX90A, "v_mfma_f64_4x4x4f64 a[2:3], v[0:1], a[0:1], src_scc", "0280efd30001f613"),
        (Target::GFX950, "ds_read_b96_tr_b6 v[3:5], v11", "0000c2d90b000003"),
        (Target::GFX950, "v_cvt_scalef32_sr_pk_fp4_f32 v20, src_scc, v1, v2", "14003ed2fd020a04"),
        (Target::GFX1250, "v_trunc_f64 v[254:255], |0|", "fe0197d580000000"),
        (Target::GFX1250, "v_dual_mul_f32 v84, neg(0x1234), v22 :: v_dual_mul_f32 v119, v1, v197", "ff2cc6c8018b775434120080"),
        (Target::GFX1100, "v_ceil_f16_fake16_e64 v1, v2", "0100dcd502010000"),
        (Target::GFX900, "v_mov_b32_e32_dpp v1, v2 row_shl:1", "fa02027e020101ff"),
        (Target::GFX1250, "v_dual_mov_b32 v121, v25 :: v_dual_mul_f32 v222, neg(2.0), v248", "190106caf5f0df79"),
        (Target::GFX1250, "v_dual_mul_f32 v84, neg(0.5), v22 :: v_dual_mul_f32 v119, v1, v197", "f0300ccf0103160054c50077"),
    ];
    for (target, line, code) in cases {
        assert_eq!(hex(parse(target, line)), code, "{line}");
    }
}

#[test]
fn gfx908_writes_no_scalar_to_an_accumulator() {
    let line = "v_accvgpr_write_b32 a1, vcc_lo";
    assert_eq!(hex(parse(Target::GFX90A, line)), "0140d9d36a000018");
    assert_eq!(refusal(parse(Target::GFX908, line)), (BrokenRule, Some(1)));
    assert_eq!(texts(Target::GFX908, "0140d9d36a000018")[0], line);
}

#[test]
fn a_name_of_another_generation_names_the_target() {
    let error = parse(Target::GFX803, "v_mov_b32 v0, v1 row_share:1").unwrap_err();
    assert_eq!(error.to_string(), "gfx803 does not have this name; only other targets do");
}

#[test]
fn an_export_of_a_row_reads_m0() {
    let reads_m0 = |line| parse(Target::GFX1100, line).unwrap().reads().any(|read| read == M0);
    assert!(reads_m0("exp pos0 v0, v1, v2, v3 row_en"));
    assert!(!reads_m0("exp pos0 v0, v1, v2, v3"));
}
