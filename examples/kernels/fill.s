// fill(int *out, int value) for gfx9 and later. Each work-item stores the value, in workgroups of 64.
.kernel fill
.param 8
.param 4
fill:
    s_load_dwordx2 s[16:17], .kernarg_ptr, .param.0
    s_load_dword s18, .kernarg_ptr, .param.1
    v_bfe_u32 v3, .workitem_id.x, .workitem_id.x.shift, .workitem_id.x.width
    v_lshl_add_u32 v3, .workgroup_id.x, 6, v3
    v_lshlrev_b32 v3, 2, v3
.if .amdgcn.gfx_generation_number < 12
    s_waitcnt lgkmcnt(0)
.else
    s_wait_kmcnt 0
.endif
    v_mov_b32 v4, s18
    global_store_dword v3, v4, s[16:17]
    s_endpgm
