; Sums over a row of lanes, in integers and in floats.
define amdgpu_kernel void @row_sums(ptr addrspace(1) %base) {
  %lane = call i32 @llvm.amdgcn.workitem.id.x()
  %at = getelementptr i32, ptr addrspace(1) %base, i32 %lane
  %x = load i32, ptr addrspace(1) %at
  %shifted = call i32 @llvm.amdgcn.update.dpp.i32(i32 0, i32 %x, i32 u0x111, i32 15, i32 15, i1 true)
  %pairs = add i32 %x, %shifted
  %mirrored = call i32 @llvm.amdgcn.update.dpp.i32(i32 %x, i32 %pairs, i32 u0x140, i32 10, i32 5, i1 false)
  %float = bitcast i32 %mirrored to float
  %swapped = call float @llvm.amdgcn.update.dpp.f32(float 0.0, float %float, i32 u0xb1, i32 15, i32 15, i1 true)
  %size = call float @llvm.fabs.f32(float %swapped)
  %sum = fadd float %size, %float
  store float %sum, ptr addrspace(1) %at
  ret void
}
