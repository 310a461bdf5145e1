; Two matrix products on CDNA, one feeding the other.
define amdgpu_kernel void @products(ptr addrspace(1) %matrix, <4 x half> %a, <4 x half> %b, float %x) {
  %c = load <16 x float>, ptr addrspace(1) %matrix
  %first = call <16 x float> @llvm.amdgcn.mfma.f32.32x32x8f16(<4 x half> %a, <4 x half> %b, <16 x float> %c, i32 0, i32 0, i32 0)
  %second = call <16 x float> @llvm.amdgcn.mfma.f32.16x16x1f32(float %x, float 2.0, <16 x float> %first, i32 1, i32 1, i32 3)
  store <16 x float> %second, ptr addrspace(1) %matrix
  ret void
}
