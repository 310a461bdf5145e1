.kernel k
.param 8
.shared 64
k:
.if .amdgcn.gfx_generation_number
  s_load_dwordx2 s[6:7], .kernarg_ptr, .param.0
  s_endpgm
.endif
