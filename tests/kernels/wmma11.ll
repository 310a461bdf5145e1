; A matrix product on gfx11.
define amdgpu_ps void @product(ptr addrspace(1) %matrix, <16 x half> %a, <16 x half> %b, <8 x float> %c) {
  %d = call <8 x float> @llvm.amdgcn.wmma.f32.16x16x16.f16.v8f32.v16f16(<16 x half> %a, <16 x half> %b, <8 x float> %c)
  store <8 x float> %d, ptr addrspace(1) %matrix
  ret void
}
