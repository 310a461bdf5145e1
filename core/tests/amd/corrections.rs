//! Where LLVM 24 or AMD's manuals correct LLVM 22. The bytes are LLVM 24's, with unused fields as 22 fills them.

use gpuisa::amd::op::V_WMMA_F32_16X16X16_F16;
use gpuisa::text::{ListingVersion, Parser};
use gpuisa::{ErrorKind, Target};

use super::{hex, parse, refusal, texts};

#[test]
fn what_a_later_llvm_assembles_converts_both_ways() {
    for (target, code, text) in [
        (
            Target::GFX1250,
            "010071d00000007c00040c7c",
            "tensor_load_to_lds s[0:3], s[4:11], s[12:15], null",
        ),
        (
            Target::GFX1250,
            "010071d00000007c00047c0c",
            "tensor_load_to_lds s[0:3], s[4:11], null, s[12:15]",
        ),
        (
            Target::GFX1200,
            "020906c9020b0000",
            "v_dual_add_f32 v0, v2, v4 :: v_dual_mul_f32 v1, v2, v5",
        ),
        (Target::GFX1250, "ff0180be01000000", "s_mov_b64 s[0:1], lit(0x1)"),
        (Target::GFX1251, "00404bcc0009021a", "v_pk_add_f64 v[0:3], v[0:3], v[4:7]"),
        (
            Target::GFX1251,
            "08005bcc0009221c",
            "v_wmma_f64_16x16x4_f64 v[8:23], v[0:3], v[4:7], v[8:23]",
        ),
        (Target::GFX1250, "0180fed502010008", "v_sin_bf16_e64 v1, v2 clamp mul:2"),
        (Target::GFX1250, "c0c144f404000004", "s_prefetch_data s[0:1], 0x4, s2, 7 scope:SCOPE_DEV"),
        (Target::GFX1250, "00c005eefe00000000000000", "global_load_b128 v[254:257], v0, s[0:1]"),
        (Target::GFX1170, "000031d601050e04", "v_med3_num_f32 v0, v1, v2, v3"),
        (Target::GFX1170, "01d9007e", "v_cvt_f32_fp8_e32 v0, v1"),
    ] {
        assert_eq!(texts(target, code)[0], text);
        assert_eq!(hex(parse(target, text)), code, "{text}");
    }
}

#[test]
fn unused_fields_decode_however_a_compiler_fills_them() {
    let scaled = "v_wmma_scale_f32_16x16x128_f8f6f4 v[0:7], v[8:23], v[24:39], v[40:47], v1, v2";
    assert_eq!(texts(Target::GFX1250, "000035cc01050202000033cc0831a204")[0], scaled);
    assert_eq!(hex(parse(Target::GFX1250, scaled)), "000035cc01050204000033cc0831a204");
    let tensor = "tensor_load_to_lds s[0:3], s[4:11], s[12:15], null";
    assert_eq!(texts(Target::GFX1250, "000071d00000007c00040c7c")[0], tensor);
}

#[test]
fn two_null_groups_of_a_tensor_may_be_spelled() {
    let [short, long] = ["", ", null, null"]
        .map(|end| parse(Target::GFX1250, &format!("tensor_load_to_lds s[0:3], s[4:11]{end}")));
    assert_eq!(long, short);
    assert_eq!(hex(long), "010071d00000007c00047c7c");
}

#[test]
fn a_packed_shift_may_name_the_half_that_it_writes() {
    let parsed = parse(Target::GFX1250, "v_ashr_pk_u8_i32 v200.h, v12, 10, v3");
    assert_eq!(hex(parsed), "c84091d60c150d04");
}

#[test]
fn only_later_chips_share_a_vopd_source_or_cross_v255() {
    let shared = "v_dual_add_f32 v0, v2, v4 :: v_dual_mul_f32 v1, v2, v5";
    assert_eq!(refusal(parse(Target::GFX1170, shared)).0, ErrorKind::BrokenRule);
    assert!(parse(Target::GFX1201, "global_load_b128 v[254:257], v0, s[0:1]").is_err());
}

#[test]
fn a_constant_of_a_scalar_transcendental_half_is_a_literal() {
    assert_eq!(hex(parse(Target::GFX1201, "v_s_exp_f16 s0, 0.5")), "000081d6ff00000000380000");
    assert_eq!(hex(parse(Target::GFX1201, "v_s_exp_f16 s0, 1")), "000081d6ff00000001000000");
    assert_eq!(texts(Target::GFX1201, "000081d6f0000000")[1], "v_s_exp_f16 s0, 0.5 {illegal}");
}

#[test]
fn what_only_llvm_22_takes_is_refused_but_in_the_first_listings() {
    for (target, code, text) in [
        (
            Target::GFX1250,
            "040002d5fe100200000000000000f03f",
            "v_add_f64_e64 v[4:5], lit64(1.0), v[8:9]",
        ),
        (Target::GFX1250, "ed0180be", "s_mov_b64 s[0:1], src_private_base"),
        (Target::GFX942, "ef0080be", "s_mov_b32 s0, src_pops_exiting_wave_id"),
        (Target::GFX1250, "368072d706010000", "v_cvt_pk_fp8_f16 v54, v6 clamp"),
        (
            Target::GFX1250,
            "004040cc0001021c",
            "v_wmma_f32_16x16x16_f16 v[0:7], v[0:3], v[0:3], v[0:7]",
        ),
        (
            Target::GFX1250,
            "000060cc0001da3b",
            "v_wmma_f32_16x16x32_f16 v[0:7], v[0:7], v[0:7], 4.0 neg_lo:[1,0,0]",
        ),
        (Target::GFX1250, "008084bf", "s_monitor_sleep 0x8000"),
        (Target::GFX1250, "c34f80be", "s_barrier_signal_isfirst -3"),
        (Target::GFX1201, "a84e80be", "s_barrier_signal 40"),
        (
            Target::GFX1250,
            "000035cc01050224000033cc0831a204",
            "v_wmma_scale_f32_16x16x128_f8f6f4 v[0:7], v[8:23], v[24:39], v[40:47], v1, v2 matrix_a_scale_fmt:MATRIX_SCALE_FMT_E5M3",
        ),
    ] {
        assert_eq!(refusal(parse(target, text)).0, ErrorKind::BrokenRule, "{text}");
        assert!(texts(target, code)[1].ends_with("{illegal}"), "{text}");
        let first = Parser::new(target).listing_version(ListingVersion::V1).parse(text);
        assert_eq!(hex(first.map(|parsed| parsed.instruction)), code, "{text}");
    }
    assert!(!Target::GFX1250.supports(V_WMMA_F32_16X16X16_F16));
}

#[test]
fn the_first_listings_may_call_a_modifier_ignored_but_no_operand() {
    let line = |bits| format!("s_prefetch_data s[0:1], 0x4, s2, 7 {{ignored:{bits}}}");
    let first = Parser::new(Target::GFX1250).listing_version(ListingVersion::V1);
    assert_eq!(hex(first.parse(&line("0x400000")).map(|it| it.instruction)), "c0c144f404000004");
    assert!(first.parse(&line("0x1")).is_err());
    assert!(parse(Target::GFX1250, &line("0x400000")).is_err());
}

#[test]
fn in_the_first_listings_lit_has_the_width_of_its_operand() {
    let first = Parser::new(Target::GFX1250).listing_version(ListingVersion::V1);
    let parsed = first.parse("s_mov_b64 s[0:1], lit(1)").map(|it| it.instruction);
    assert_eq!(hex(parsed), "fe0180be0100000000000000");
}

#[test]
fn a_branch_takes_no_literal() {
    assert_eq!(refusal(parse(Target::GFX900, "s_branch lit(1)")), (ErrorKind::BadOperand, Some(0)));
}
