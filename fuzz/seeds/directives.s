.set n, 2
f:
1: v_mov_b32 v[n+1], end - f
s_cbranch_scc0 1b
.p2align 4
.long 1, n
.section .rodata
.byte 1
.text
end: s_endpgm ; encoding: [0x00,0x00,0xb0,0xbf]
