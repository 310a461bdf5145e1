// What a linker joins, places and fills in beyond compiled kernels, for the check of loadable files.

.macro object name, size
.type \name, @object
.size \name, \size
\name:
.endm

.text
.globl walk, unused
.protected walk, guarded, number
.hidden far, own, __init_array_start
.weak far
.p2align 8
.type walk, @function
walk:
.irp name, exported, own, guarded, shared
    s_getpc_b64 s[0:1]
    s_add_u32 s0, s0, \name@gotpcrel32@lo+4
    s_addc_u32 s1, s1, \name@gotpcrel32@hi+12
.endr
.irp name, guarded, private, zeros, .Ltext, __init_array_start, __start_mine
    s_getpc_b64 s[0:1]
    s_add_u32 s0, s0, \name@rel32@lo+4
    s_addc_u32 s1, s1, \name@rel32@hi+12
.endr
    s_branch far
.size walk, . - walk

.section .text.far, "axG", @progbits, far, comdat
.p2align 6
.type far, @function
far:
    s_endpgm
.size far, . - far

.data
.globl exported, own, guarded, number
number = 77
.p2align 3
object exported, 40
    .quad exported, own + 1, guarded, private, number
object own, 8
    .quad 1
object guarded, 8
    .quad 2
object private, 8
    .quad 3

.section .data.rel.ro.table, "aw"
.p2align 3
object table, 8
    .quad walk
.section .init_array.200, "aw", @init_array
.p2align 3
object second, 8
    .quad walk
.section .init_array.100, "aw", @init_array
.p2align 3
object first, 8
    .quad far
.section .rodata.str1.1, "aMS", @progbits, 1
.Ltext: .asciz "some text"
.section mine, "a"
object custom, 4
    .long 4
.section .bss.zeros, "aw", @nobits
object zeros, 4096
    .zero 4096
.comm shared, 16, 4
.section .left_out, "e"
    .long 5

.rodata
.p2align 6
.amdhsa_kernel walk
    .amdhsa_next_free_vgpr 1
    .amdhsa_next_free_sgpr 2
.end_amdhsa_kernel

.amdgpu_metadata
amdhsa.version: [1, 2]
amdhsa.kernels: []
.end_amdgpu_metadata
