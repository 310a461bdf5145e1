// The kernel that jit.c and jit.cpp emit for AMD, for llvm-mc. Its arguments are `out`, `n` and `x`, and each
// lane stores in out[lane] what n rounds of y = x * y + 10 make of 1. The tracker puts in the wait.

    s_load_dwordx4 s[4:7], s[0:1], 0x0
    v_and_b32 v0, 0x3ff, v0
    v_lshlrev_b32 v0, 2, v0
    v_mov_b32 v2, 1.0
    s_waitcnt lgkmcnt(0)
    s_cmp_eq_u32 s6, 0
    s_cbranch_scc1 done
again:
    v_mul_f32 v2, s7, v2
    v_add_f32 v2, 10.0, v2
    s_sub_u32 s6, s6, 1
    s_cmp_lg_u32 s6, 0
    s_cbranch_scc1 again
done:
    v_mov_b32 v1, s5
.if .amdgcn.gfx_generation_number < 10
    v_add_u32 v0, vcc, s4, v0
    v_addc_u32 v1, vcc, 0, v1, vcc
.else
    v_add_co_u32 v0, vcc_lo, s4, v0
    v_add_co_ci_u32 v1, vcc_lo, 0, v1, vcc_lo
.endif
    flat_store_dword v[0:1], v2 glc
    s_endpgm
