; Nearly nothing but macros, for the benchmark: 144,000 instructions.
.macro fma4 c, a, b
  .irp k, 0, 1, 2, 3
    v_fma_f32 v[\c+\k], v[\a+\k], v[\b], v[\c+\k]
  .endr
.endm
.macro tile n, base=8
  i = 0
  .rept \n
    .if (i & 3) == 0
      ds_read_b128 v[4:7], v0 offset:0+(i*16)
      s_waitcnt lgkmcnt(0)
    .endif
    fma4 (\base+4*(i%32)), 4, 1
    i = i + 1
  .endr
.endm
.rept 500
  tile 64
.endr
