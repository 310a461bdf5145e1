.target gfx1100
.wave_size 32
.style exact

// section .text

saxpy:
    s_load_b64 s[2:3], s[0:1], 0x10                             // 000000001700: F4040080 F8000010
    v_lshl_or_b32 v0, s15, 6, v0                                // 000000001708: D6560000 04010C0F
    s_waitcnt lgkmcnt(0)                                        // 000000001710: BF89FC07
    s_delay_alu instid0(VALU_DEP_1)                             // 000000001714: BF870001
    v_cmp_gt_u32_e32 vcc_lo, s3, v0                             // 000000001718: 7C980003
    s_and_saveexec_b32 s3, vcc_lo                               // 00000000171C: BE83206A
    s_cbranch_execz .L0                                         // 000000001720: BFA50018
    s_load_b128 s[4:7], s[0:1], null                            // 000000001724: F4080100 F8000000
    v_mov_b32_e32 v1, 0                                         // 00000000172C: 7E020280
    s_delay_alu instid0(VALU_DEP_1) | instskip(SKIP_1) | instid1(VALU_DEP_1) // 000000001730: BF8700A1
    v_lshlrev_b64 v[0:1], 2, v[0:1]                             // 000000001734: D73C0000 00020082
    s_waitcnt lgkmcnt(0)                                        // 00000000173C: BF89FC07
    v_add_co_u32 v2, vcc_lo, s6, v0                             // 000000001740: D7006A02 00020006
    s_delay_alu instid0(VALU_DEP_1) | instskip(SKIP_1) | instid1(VALU_DEP_1) // 000000001748: BF8700A1
    v_add_co_ci_u32_e64 v3, null, s7, v1, vcc_lo                // 00000000174C: D5207C03 01AA0207
    v_add_co_u32 v0, vcc_lo, s4, v0                             // 000000001754: D7006A00 00020004
    v_add_co_ci_u32_e64 v1, null, s5, v1, vcc_lo                // 00000000175C: D5207C01 01AA0205
