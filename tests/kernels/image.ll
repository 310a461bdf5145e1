; Samples, gathers, loads, stores and an atomic, with addresses of several lengths.
define amdgpu_ps <4 x float> @images(<8 x i32> inreg %image, <4 x i32> inreg %sampler, float %s, float %t, float %r, i32 %x, i32 %y) {
  %flat = call <4 x float> @llvm.amdgcn.image.sample.2d.v4f32.f32(i32 15, float %t, float %s, <8 x i32> %image, <4 x i32> %sampler, i1 false, i32 0, i32 0)
  %sloped = call <4 x float> @llvm.amdgcn.image.sample.c.d.cl.2d.v4f32.f32.f32(i32 15, float %r, float %t, float %s, float %r, float %t, float %s, float %r, float %t, <8 x i32> %image, <4 x i32> %sampler, i1 true, i32 0, i32 1)
  %corners = call <4 x float> @llvm.amdgcn.image.gather4.l.cube.v4f32.f32(i32 2, float %r, float %s, float %t, float %s, <8 x i32> %image, <4 x i32> %sampler, i1 false, i32 0, i32 0)
  %texel = call <4 x float> @llvm.amdgcn.image.load.mip.2d.v4f32.i32(i32 15, i32 %y, i32 %x, i32 %y, <8 x i32> %image, i32 0, i32 2)
  call void @llvm.amdgcn.image.store.1d.v4f32.i32(<4 x float> %texel, i32 15, i32 %x, <8 x i32> %image, i32 0, i32 0)
  %old = call i32 @llvm.amdgcn.image.atomic.add.2d.i32.i32(i32 %x, i32 %x, i32 %y, <8 x i32> %image, i32 0, i32 0)
  %weight = bitcast i32 %old to float
  %both = fadd <4 x float> %flat, %sloped
  %all = fmul <4 x float> %both, %corners
  %result = insertelement <4 x float> %all, float %weight, i32 0
  ret <4 x float> %result
}
