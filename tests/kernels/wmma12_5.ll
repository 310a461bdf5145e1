; A matrix product on gfx12.5, with a negated source and one that is kept for the next.
define amdgpu_ps void @product(ptr addrspace(1) %matrix, <16 x half> %a, <16 x half> %b, <8 x float> %c) {
  %d = call <8 x float> @llvm.amdgcn.wmma.f32.16x16x32.f16.v8f32.v16f16(i1 true, <16 x half> %a, i1 false, <16 x half> %b, i16 0, <8 x float> %c, i1 true, i1 false)
  store <8 x float> %d, ptr addrspace(1) %matrix
  ret void
}
