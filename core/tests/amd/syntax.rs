//! Spellings that people write and compilers do not. llvm-mc 22 takes and refuses the same lines.

use gpuisa::Target;

use crate::{hex, parse};

const GFX8: Target = Target::GFX803;
const GFX11: Target = Target::GFX1100;

#[test]
fn expressions_have_llvms_precedence_and_its_true_is_minus_one() {
    let moved = |value: &str| hex(parse(GFX8, &format!("s_mov_b32 s0, {value}")));
    for (value, expressions) in [
        ("-1", &["2 <= 2", "2 >= 2", "3 > 2", "-1 < 2"][..]),
        ("0", &["3 <= 2", "1 >= 2", "2 > 2", "2 < 2"]),
        ("5", &["6 ^ 3"]),
        ("6", &["1 + 6 ^ 3"]),
        ("73", &[r"'\t' + '\r' + '\f' + '\''"]),
        ("3", &["1 /* a */ + 2"]),
    ] {
        for expression in expressions {
            assert_eq!(moved(expression), moved(value), "{expression}");
        }
    }
}

#[test]
fn lists_formats_and_named_values_give_llvms_bytes() {
    #[rustfmt::skip]
    let cases = [
        (GFX8, "tbuffer_load_format_x v0, off, s[0:3], dfmt:15, nfmt:2, s1", "000078e900000001"),
        (GFX8, "tbuffer_load_format_x v0, off, s[0:3], nfmt:2, dfmt:4, s1", "000020e900000001"),
        (GFX8, "s_mov_b64 [s2, s3], [s4,s5]", "040182be"),
        (GFX8, "exp mrt0 v0, v1, v2, v2 compr", "0f0400c400020000"),
        (GFX11, "s_delay_alu instid0(VALU_DEP_1) | instskip(NEXT) | instid1(VALU_DEP_2)", "110187bf"),
        (GFX11, "image_sample v0, [v1], s[0:7], s[8:11] dmask:1 dim:SQ_RSRC_IMG_1D", "00016cf001000008"),
        (GFX11, "v_pk_add_f16 v0, 0x12345678, v1", "00400fccff02021878563412"),
        (Target::GFX1201, "global_load_b32 v0, v[0:1], off th:TH_LOAD_BYPASS scope:SCOPE_SYS", "7c0005ee00003c0000000000"),
        (Target::GFX1250, "s_mov_b64 s[0:1], lit64(0x1234)", "fe0180be3412000000000000"),
        (Target::GFX1250, "s_mov_b64 s[0:1], lit(0x1234)", "ff0180be34120000"),
        (Target::GFX1250, "v_add_f64_e64 v[0:1], 0x4000000100000000, v[2:3]", "000002d5ff04020001000040"),
        (Target::GFX908, "v_mfma_f32_4x4x1f32 a[0:3], v0, v1, a[2:5]", "0000c2d300030a04"),
    ];
    for (target, line, code) in cases {
        assert_eq!(hex(parse(target, line)), code, "{line}");
    }
}

#[test]
fn a_refused_line_is_told_its_reason() {
    #[rustfmt::skip]
    let cases = [
        (GFX8, "tbuffer_load_format_x v0, off, s[0:3], dfmt:16, s1", "dfmt goes up to 15"),
        (GFX11, "tbuffer_load_format_x v0, off, s[0:3], dfmt:1, s1", "takes only `format:`"),
        (GFX8, "tbuffer_load_format_x v0, off, s[0:3], s1 format:[BUF_DATA_FORMAT_8,BUF_DATA_FORMAT_16]", "give one data format"),
        (GFX8, "s_mov_b64 [s2, s4], 0", "single, consecutive"),
        (GFX8, "s_sendmsg sendmsg(MSG_GS)", "needs an operation"),
        (GFX8, "v_mov_b32 v0, v1 row_shl:16", "row_shl must be from 1 to 15"),
        (GFX8, "v_mov_b32 v0, v1 wave_shl:2", "takes only 1"),
        (GFX8, "v_mov_b32 v0, v1 row_bcast:16", "must be 15 or 31"),
        (GFX11, "s_waitcnt_depctr depctr_va_vdst(1) depctr_va_vdst(1)", "given twice"),
        (GFX11, "s_getreg_b32 s0, {id: 1, id: 2}", "given twice"),
        (GFX11, "ds_swizzle_b32 v0, v1 offset:swizzle(BROADCAST,3,0)", "power of two"),
        (GFX8, "buffer_load_dword v0, v1, s[0:3], 0 glc offen", "offen must come before glc"),
        (GFX8, "buffer_load_dword v0, off, s[2:5], 0", "multiple of 4"),
        (GFX11, "v_dual_mov_b32 v0, v1", "a second operation must follow"),
        (GFX11, "v_dual_mov_b32 v0, v1 :: v_mov_b32 v1, v2", "cannot be this half"),
        (GFX11, "v_add_f32 v0, v1, v2 :: v_dual_mov_b32 v1, v2", "cannot be this half"),
        (Target::GFX1250, "v_dual_mov_b32 v0, 0x1234 :: v_mov_b32 v1, v2", "v_mov_b32 cannot be this half"),
        (Target::GFX1250, "v_dual_mov_b32 v0, v1 :: v_dual_fmamk_f32 v1, v2, v3, v7", "expected a number"),
        (Target::GFX1250, "v_dual_mov_b32 v0, v1 :: v_dual_fmamk_f32 v1, v2, v7", "must be 4, not 3"),
        (Target::GFX1250, "v_dual_mov_b32 v0, v1 :: v_dual_fma_f32 v1, v2, s3, v7", "expected a VGPR"),
        (Target::GFX1201, "global_load_b32 v0, v[0:1], off th:TH_LOAD_BYPASS scope:SCOPE_SE", "is called BYPASS"),
        (Target::GFX1201, "global_load_b32 v0, v[0:1], off th:TH_LOAD_LU scope:SCOPE_SYS", "is called BYPASS"),
        (Target::GFX700, "s_load_dword s0, s[0:1], 1.5", "expected an integer"),
        (Target::GFX908, "v_mfma_f32_4x4x1f32 a[0:3], v0, v1, 1.0", "a constant cannot stand here"),
        (Target::GFX950, "v_mfma_scale_f32_16x16x128_f8f6f4 a[0:3], a[0:7], a[0:7], 0, v0, 1", "a constant cannot stand here"),
        (Target::GFX700, "v_cvt_f32_f16_e64 v38, 64", "a constant cannot stand here"),
        (Target::GFX908, "v_mfma_f32_16x16x1f32 a[0:15], v0, v1, a[2:17]", "share no register"),
        (GFX11, "v_add_f64 v[0:1], 0x4000000100000000, v[2:3]", "32 bits"),
        (GFX8, "image_atomic_cmpswap v[0:1], v4, s[0:7] dmask:5", "0x3 or 0xf"),
        (GFX8, "image_atomic_add v0, v4, s[0:7] dmask:2", "0x1 or 0x3"),
        (GFX8, "image_gather4 v[0:3], v4, s[0:7], s[8:11] dmask:3", "exactly one bit"),
        (GFX8, "v_mov_b32 v0, 1e39", "out of the operand's range"),
        (GFX8, "v_mov_b32 v0, 1e-50", "out of the operand's range"),
        (GFX8, "v_add_f16 v0, 70000.0, v1", "out of the operand's range"),
    ];
    for (target, line, reason) in cases {
        let message = parse(target, line).expect_err(line).to_string();
        assert!(message.contains(reason), "{line}: {message}");
    }
}
