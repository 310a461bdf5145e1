; Each way in which a macro can be defined and called. What a call is given goes into .rodata.
.macro say text:vararg
  .pushsection .rodata
  .asciz \text
  .popsection
.endm

.macro show a, b=7, rest:vararg
  say "[\a] [\b] [\rest] \@ \+ \a\()x \t.y"
.endm
show 1 2 3 4, 5
show 1 + 2, , x
show 1 -2 3
show (1, 2) v[1:2]
show b=3, a=4
show "a b", c
show a % 3
show a==b, - v1, |v2|
show x . y, ','
show 1, b=2, rest = 3 4

.irp x, 1 2, , "a b"
  say "irp \x \@ \+"
.endr
.irp x,
  say "never"
.endr
.irpc x, abc
  say "irpc \x"
.endr
.rept 2
  .rept 2
    say "rept \+"
  .endr
.endr

.macro count_down n:req
  .if \n == 0
    .exitm
  .elseif \n & 1
    s_nop \n
  .else
    v_mov_b32 v[\n], \n
  .endif
  count_down (\n - 1)
.endm
count_down 5
.purgem count_down

.macro define name, operation
  .macro \name to, from
    \operation \to, \from
  .endm
.endm
define count_down, s_mov_b32
loop: count_down s[2 * 3], 99
.macro skip
  s_branch .Lpast\@
  s_nop 1
.Lpast\@:
1: s_cbranch_scc0 1b
  s_cbranch_scc1 1f
1:
.endm
skip
skip

.irp test, ifeq, ifne, ifge, ifgt, ifle, iflt, if
  .irp value, -1, 0, 1
    .\test \value
      say "\test \value"
    .endif
  .endr
.endr
.macro texts a, b
  .irp test, ifc, ifnc
    .\test \a, \b
      say "\test \a"
    .endif
  .endr
  .ifb \b
    say "blank"
  .endif
  .ifnb \b
    say "not blank"
  .endif
  .ifeqs "\a", "\b"
    say "same"
  .endif
  .ifnes "\a", "\b"
    say "different"
  .endif
.endm
texts x, x
texts x, y
texts x
.irp name, loop, later, .amdgcn.gfx_generation_minor, .option.machine_version_minor
  .ifdef \name
    say "\name"
  .endif
  .ifndef \name
    say "no \name"
  .endif
.endr
.if 0
  .if nonsense
  .else
    .error "never"
  .endif
.endif

.altmacro
.macro alternate first second
  .ascii "first \first first&second \first&x firsts"
.endm
.rodata
alternate %1+2, <a,!>b>
alternate %(3*4) %-5
alternate %.amdgcn.next_free_vgpr, %.amdgcn.next_free_sgpr
.noaltmacro

.text
.set .amdgcn.next_free_vgpr, 0
v_add_f32_e64 v2, -v1, s9
.long .amdgcn.next_free_vgpr, .amdgcn.next_free_sgpr, .amdgcn.gfx_generation_number
.include "symbols.s"
.set later, 3
.end
this is never read
