; A compute shader and a pixel shader.
define amdgpu_cs void @compute(ptr addrspace(1) %out, float %value) {
  store float %value, ptr addrspace(1) %out
  ret void
}

define amdgpu_ps void @pixel() {
  ret void
}
