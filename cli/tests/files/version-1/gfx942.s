.target gfx942
.wave_size 64
.style exact
    s_mov_b32 s0, src_pops_exiting_wave_id                      // 000000000000: BE8000EF
    s_endpgm                                                    // 000000000004: BF810000
