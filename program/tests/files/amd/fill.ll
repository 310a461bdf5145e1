; A kernel with LDS, scratch memory and a mangled name, in the syntax that LLVM 14 and 22 both read.
@tile = internal addrspace(3) global [64 x float] undef

define amdgpu_kernel void @_Z4fillPfi(float addrspace(1)* %out, i32 %at) "amdgpu-flat-work-group-size"="1,512" {
  %stack = alloca [40 x float], addrspace(5)
  %slot = getelementptr [40 x float], [40 x float] addrspace(5)* %stack, i32 0, i32 %at
  store volatile float 1.0, float addrspace(5)* %slot
  %cell = getelementptr [64 x float], [64 x float] addrspace(3)* @tile, i32 0, i32 %at
  store volatile float 1.0, float addrspace(3)* %cell
  store float 2.0, float addrspace(1)* %out
  ret void
}
