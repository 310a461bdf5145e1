; A matrix product on gfx12.
define amdgpu_ps void @product(ptr addrspace(1) %matrix, <8 x half> %a, <8 x half> %b, <8 x float> %c) {
  %d = call <8 x float> @llvm.amdgcn.wmma.f32.16x16x16.f16.v8f32.v8f16(<8 x half> %a, <8 x half> %b, <8 x float> %c)
  store <8 x float> %d, ptr addrspace(1) %matrix
  ret void
}
