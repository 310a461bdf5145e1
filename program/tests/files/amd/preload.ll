; A kernel whose argument the firmware preloads.
define amdgpu_kernel void @preloaded(ptr addrspace(1) inreg %out) {
  store i32 1, ptr addrspace(1) %out
  ret void
}
