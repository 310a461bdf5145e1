// What the firmware must make of the shader, for llvm-mc: the code, and from 0x200 the trampolines.

    .incbin "shader.bin", 0, 0x30
    s_delay_alu 0
    s_branch trampoline
    s_nop 0
back:
    .incbin "shader.bin", 0x3c, 0x28
    global_load_b32 v2, v[2:3], off glc
    .incbin "shader.bin", 0x6c

    .org 0x200
trampoline:
    s_delay_alu instid0(VALU_DEP_1)
    v_lshlrev_b64 v[0:1], 2, v[0:1]
    v_nop
    s_branch back
