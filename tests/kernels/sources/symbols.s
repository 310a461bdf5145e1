; Each kind of section, symbol and relocation.
.file "symbols.s"
.text
.globl entry, size
.weak missing, replaceable
.hidden elsewhere
.protected entry
.type entry, @function
.set alias, entry
.set second_alias, alias
.set inside, start + 4
.set twice, 5
.equ twice, 6
.equiv once, twice + 1
size = .Lend - start

start: s_nop 0
entry: s_branch entry
  s_branch start
  s_branch cold
  .irp value, start, entry, alias, outside+4, outside-4, start-4, outside+(4-1), cold, cold-., cold-start, entry-start
    s_mov_b32 s0, \value
  .endr
  .irp value, start@rel32@lo+4, .Lend@rel32@hi+4, entry@abs32@lo, outside@gotpcrel32@hi+12, .Lsecond@rel32@lo+4
    s_mov_b32 s0, \value
  .endr
  s_mov_b32 s0, shared@abs32@lo
replaceable:
.Lend:
.size entry, .Lend - entry

.section .text.cold, "ax"
  s_nop 0
  .p2align 4
cold: s_nop 1
.data
  .long start, entry, outside - ., start - ., .Lend - start, inside
  .quad .data + 4, start + 1, outside - ., entry@rel64, outside@abs64
table: .byte 1
  .p2align 3
  .uleb128 300, 1
  .sleb128 -300
  .org table + 32, 0xee
  . = . + 2
  .incbin "symbols.s", 2, 9
.section .rodata.str1.1, "aMS", @progbits, 1
  .asciz "a"
.Lsecond: .asciz "b"
.previous
  .short 7
.section .bss.zeros
  .zero 4
  .long 0
.section .text.inline, "axG", @progbits, inline, comdat
.weak inline
inline: s_endpgm
.section .text.inline, "ax", @progbits, unique, 3
  s_nop 3
.section .words, #alloc, #write
.comm common, 8, 4
.lcomm private, 8
.local aligned
.comm aligned, 4, 5
.amdgpu_lds shared, 16, 8
.ident "one"
.ident "two"

.rodata
.irp kernel, entry, start, unseen
  .p2align 6
  .amdhsa_kernel \kernel
    .amdhsa_next_free_vgpr max(registers, 3)
    .amdhsa_next_free_sgpr .amdgcn.next_free_sgpr + extrasgprs(1, 0, 0)
  .end_amdhsa_kernel
.endr
.set registers, 21
