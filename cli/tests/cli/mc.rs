//! `mc`. The expected text is llvm-mc 22's.

use crate::run::gpuisa;

#[test]
fn text_prints_in_llvm_mcs_layout() {
    let expected = "\t.amdgcn_target \"amdgcn-amd-amdhsa--gfx1100\"
top:
\ts_nop 0                                 ; encoding: [0x00,0x00,0x80,0xbf]
\ts_branch top                            ; encoding: [A,A,0xa0,0xbf]
                                        ;   fixup A - offset: 0, value: top, kind: fixup_si_sopp_br
\tv_mov_b32_e32 v3, 1.0                   ; encoding: [0xf2,0x02,0x06,0x7e]
";
    let text = "top: s_nop 0 ; encoding: [0x00,0x01,0x80,0xbf]\ns_branch top\nv_mov_b32 v[1+2], 1.0 // CHECK";
    assert_eq!(
        gpuisa("mc -triple=amdgcn-amd-amdhsa -mcpu=gfx1100 -show-encoding", text).output(),
        expected
    );
    assert_eq!(
        gpuisa("mc --arch amdgcn -mcpu tonga", "// a\n\ns_nop 0x1").output(),
        "\n\ts_nop 1\n"
    );
}

#[test]
fn attributes_choose_the_wave_size_and_the_16_bit_spelling() {
    let list = |flags| {
        gpuisa(
            &format!("mc -triple=amdgcn -mcpu=gfx1100 -disassemble {flags}"),
            "0x02 0x07,\n2 100 # a\n[0x01,0x03,0x94,0x7c]",
        )
    };
    assert_eq!(
        list("").output(),
        "\tv_add_f16_e32 v1, v2, v3\n\tv_cmp_eq_u32_e32 vcc_lo, v1, v1\n"
    );
    let other = "\tv_add_f16_e32 v1.l, v2.l, v3.l\n\tv_cmp_eq_u32_e32 vcc, v1, v1\n";
    assert_eq!(
        list("-mattr=-WavefrontSize32,+WavefrontSize64 -mattr=+real-true16").output(),
        other
    );
    assert_eq!(list("-mattr -wavefrontsize32,+wavefrontsize64,+real-true16").output(), other);
    list("-mattr=+dpp").says(2, &["`+dpp` is not supported"]);
}

#[test]
fn errors_have_llvm_mcs_form_and_the_good_lines_still_print() {
    let outcome = gpuisa("mc -arch=amdgcn -mcpu=tonga", "v_frob\ns_nop 0")
        .says(1, &["<stdin>:1:1: error: ", "\nv_frob\n^\n"]);
    assert_eq!(outcome.stdout, "\ts_nop 0\n");
    let list = |bytes| gpuisa("mc -arch=amdgcn -mcpu=tonga -disassemble", bytes);
    assert_eq!(
        list("255 255 255 255 0 0 128 191")
            .says(0, &[":1:1: warning: invalid instruction encoding"])
            .stdout,
        "\ts_nop 0\n"
    );
    list("[0xff,0xff,0xff,0xff]").says(1, &[":1:2: warning: invalid instruction encoding"]);
    gpuisa("mc -triple=x86_64 -mcpu=tonga", "").says(2, &["amdgcn"]);
}
