.target gfx1201
.wave_size 32
.style exact
    v_s_exp_f16 s0, 0.5                                         // 000000000000: D6810000 000000F0
    s_barrier_signal 40                                         // 000000000008: BE804EA8
    v_dual_add_f32 v0, v2, v4 :: v_dual_mul_f32 v1, v2, v5 {illegal} // 00000000000C: C9060902 00000B02
    s_prefetch_data s[0:1], 0x4, s2, 7 {ignored:0x400000}       // 000000000014: F444C1C0 04000004
    s_endpgm                                                    // 00000000001C: BFB00000
