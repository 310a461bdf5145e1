.target gfx1250
.wave_size 32
.style exact
    v_add_f64_e64 v[4:5], lit64(0x3ff0000000000000), v[8:9]     // 000000000000: D5020004 000210FE 00000000 3FF00000
    s_mov_b64 s[0:1], lit64(0x1)                                // 000000000010: BE8001FE 00000001 00000000
    s_mov_b64 s[0:1], lit32(0x1)                                // 00000000001C: BE8001FF 00000001
    s_mov_b64 s[0:1], src_private_base                          // 000000000024: BE8001ED
    v_cvt_pk_fp8_f16 v54, v6 clamp                              // 000000000028: D7728036 00000106
    v_wmma_f32_16x16x16_f16 v[0:7], v[0:3], v[0:3], v[0:7]      // 000000000030: CC404000 1C020100
    v_wmma_f32_16x16x32_f16 v[0:7], v[0:7], v[0:7], 4.0 neg_lo:[1,0,0] // 000000000038: CC600000 3BDA0100
    s_monitor_sleep 0x8000                                      // 000000000040: BF848000
    v_wmma_scale_f32_16x16x128_f8f6f4 v[0:7], v[8:23], v[24:39], v[40:47], v1, v2 matrix_a_scale_fmt:MATRIX_SCALE_FMT_E5M3 // 000000000044: CC350000 24020501 CC330000 04A23108
    s_prefetch_data s[0:1], 0x4, s2, 7 {ignored:0x400000}       // 000000000054: F444C1C0 04000004
    .long 0xd5fe8001, 0x08000102                                // 00000000005C: D5FE8001 08000102 (illegal field: v_sin_bf16 reserves bit 15)
    v_ashr_pk_u8_i32 v200, v12, 10, v3 op_sel:[0,0,0,1]         // 000000000064: D69140C8 040D150C
    tensor_load_to_lds s[0:3], s[4:11]                          // 00000000006C: D0710001 7C000000 7C7C0400
    s_sendmsg sendmsg(152, 0, 0)                                // 000000000078: BFB60098
    s_endpgm                                                    // 00000000007C: BFB00000
