; A kernel that only ends, so that all else is padding.
define amdgpu_kernel void @empty() {
  ret void
}
