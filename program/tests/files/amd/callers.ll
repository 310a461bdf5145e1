; A kernel that calls, one that does not but has AGPRs, and a function that other files can call.
define internal void @inner() noinline {
  call void asm sideeffect "", ""()
  ret void
}

define void @exported() {
  ret void
}

define amdgpu_kernel void @caller() "amdgpu-flat-work-group-size"="1,256" {
  call void @inner()
  ret void
}

define amdgpu_kernel void @alone() "amdgpu-flat-work-group-size"="1,256" {
  call void asm sideeffect "v_accvgpr_write_b32 a9, v2", "~{a9},~{v2}"()
  ret void
}
