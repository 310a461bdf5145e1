//! `asm` to objects and loadable files.

use std::fs;

use object::{Object, ObjectKind, ObjectSection, ObjectSymbol, RelocationFlags, RelocationTarget};

use crate::run::{Outcome, gpuisa, gpuisa_with};

const KERNEL: &str = ".kernel fill\n.param 8\n.param 4\nfill:\n";
const DESCRIPTOR: &str = ".amdhsa_next_free_vgpr 4\n.amdhsa_next_free_sgpr 4\n.end_amdhsa_kernel\n";

/// The file is empty if none was written.
fn asm(flags: &str, name: &str, text: &str) -> (Outcome, Vec<u8>) {
    let folder = tempfile::tempdir().unwrap();
    let outcome = gpuisa_with(&format!("asm {flags} -o"), folder.path().join(name), text);
    (outcome, fs::read(folder.path().join(name)).unwrap_or_default())
}

#[track_caller]
fn written(flags: &str, name: &str, text: &str) -> Vec<u8> {
    let (outcome, file) = asm(flags, name, text);
    outcome.says(0, &[]);
    file
}

#[track_caller]
fn assert_refused(name: &str, text: &str, complaints: &[&str]) {
    let (outcome, file) = asm("--target gfx1100", name, text);
    outcome.says(1, complaints);
    assert!(file.is_empty());
}

#[test]
fn the_ending_picks_the_format_unless_a_flag_does() {
    let text = format!("{KERNEL}s_endpgm");
    for (flags, name, kind) in [
        ("", "k.o", Some(ObjectKind::Relocatable)),
        ("", "k.hsaco", Some(ObjectKind::Dynamic)),
        ("", "K.CO", Some(ObjectKind::Dynamic)),
        ("", "k.bin", None),
        ("--format raw", "k.o", None),
        ("--format object", "k", Some(ObjectKind::Relocatable)),
    ] {
        let file = written(&format!("--target gfx1100 {flags}"), name, &text);
        assert_eq!(object::File::parse(&*file).ok().map(|it| it.kind()), kind, "{flags} {name}");
    }
    gpuisa("asm --target gfx1100 --format object", &text).says(2, &["--output"]);
}

#[test]
fn the_other_vendors_ending_is_refused() {
    for (flags, name, end) in
        [("--target gfx1100", "k.cubin", "s_endpgm"), ("--target sm_90", "k.co", "EXIT")]
    {
        let (outcome, file) = asm(flags, name, &format!("{KERNEL}{end}"));
        outcome.says(2, &["the other vendor's ending"]);
        assert!(file.is_empty());
    }
}

#[test]
fn a_short_kernel_gets_its_counts_from_its_code() {
    for (target, name, code, registers) in [
        (
            "gfx1100",
            "k.hsaco",
            "s_load_b64 s[6:7], .kernarg_ptr, .param.1\nv_mov_b32 v17, 0\ns_endpgm",
            18,
        ),
        ("sm_90", "k.cubin", "MOV R17, c[0x0][.param.1]\nEXIT", 20),
    ] {
        let file = written(&format!("--target {target}"), name, &format!("{KERNEL}{code}"));
        let info: serde_json::Value =
            serde_json::from_str(&gpuisa("info --json", file).output()).unwrap();
        let kernel = &info[0]["kernels"][0];
        assert_eq!((&kernel["name"], &kernel["registers"]), (&"fill".into(), &registers.into()));
        assert_eq!(kernel["arguments"][1]["offset"], 8);
    }
}

#[test]
fn a_bad_declaration_is_refused_at_its_line() {
    assert_refused("k.hsaco", ".kernel a\ns_endpgm", &["has no label", ":1:9"]);
    assert_refused(
        "k.hsaco",
        ".kernel a\na: s_endpgm\n.param 4",
        &["between a `.kernel` and its label", ":3:1"],
    );
    assert_refused("k.hsaco", ".kernel a\n.param 8, 3\na: s_endpgm", &["power of 2", ":1:9"]);
    assert_refused("k.hsaco", ".kernel a\n.kernel a\na: s_endpgm", &["already declared", ":2:9"]);
}

#[test]
fn what_the_text_does_not_define_is_a_relocation_or_an_error_that_names_it() {
    let text =
        "s_add_u32 s0, s0, table@rel32@lo+4\nv_add_f32_e64 v0, -v1, table\n.data\n.quad table - 8";
    let bytes = written("--target gfx1100", "k.o", text);
    let file = object::File::parse(&*bytes).unwrap();
    let relocations = file.sections().flat_map(|section| section.relocations()).map(|(at, it)| {
        let (RelocationTarget::Symbol(symbol), RelocationFlags::Elf { r_type }) =
            (it.target(), it.flags())
        else {
            panic!()
        };
        (at, r_type, file.symbol_by_index(symbol).unwrap().name().unwrap(), it.addend())
    });
    assert_eq!(
        Vec::from_iter(relocations),
        [(4, 10, "table", 4), (16, 4, "table", 0), (0, 3, "table", -8)]
    );
    assert_refused("k.hsaco", text, &["`table` is not defined", ":1:19"]);
    assert_refused(
        "k.o",
        "s_branch nowhere\ns_mov_b32 s0, .Lnone",
        &["unknown symbol", ":1:10", ":2:15"],
    );
    assert_refused(
        "k.o",
        "a: .long a * 2, 1\n.short a",
        &["only a number can be added", "needs a linker"],
    );
}

#[test]
fn a_minus_on_another_operand_leaves_a_label_its_distance() {
    let outcome = gpuisa("asm --target gfx1100", "v_add_f32_e64 v0, -v1, label\nlabel:");
    assert_eq!(outcome.output(), "000003d501ff012004000000\n");
}

#[test]
fn each_kernel_is_read_in_the_wave_size_of_its_descriptor_and_never_a_comments() {
    let kernel = |name: &str, vcc: &str, is_32: u8| {
        format!(
            ".text\n.p2align 8\n{name}: v_cmp_eq_u32_e32 {vcc}, v1, v1\ns_endpgm\n.rodata\n\
             .amdhsa_kernel {name}\n.amdhsa_wavefront_size32 {is_32}\n{DESCRIPTOR}"
        )
    };
    let text = [kernel("a", "vcc", 0), kernel("b", "vcc_lo", 1), kernel("c", "vcc", 0)].concat();
    let listing = gpuisa("dis --bare", written("--target gfx1100", "k.o", &text)).output();
    assert_eq!([" vcc,", " vcc_lo,"].map(|it| listing.matches(it).count()), [2, 1]);
    let commented = ".amdgcn_target \"amdgcn-amd-amdhsa--gfx1100\"\n; .amdhsa_wavefront_size32 0\n";
    gpuisa("asm", format!("{commented}v_cmp_eq_u32_e64 s1, v1, v1")).output();
}

#[test]
fn a_fault_in_a_block_is_shown_at_its_line() {
    let descriptor =
        |field| format!("k: s_endpgm\n.rodata\n.amdhsa_kernel k\n{field}\n{DESCRIPTOR}");
    assert_refused("k.o", &descriptor(".amdhsa_colour 1"), &["colour", ":4:1"]);
    assert_refused("k.o", &descriptor(".amdhsa_ieee_mode later"), &["unknown symbol", ":4:19"]);
    assert_refused(
        "k.o",
        "s_nop 0\n.amdgpu_metadata\n---\na: [1,\n}\n.end_amdgpu_metadata",
        &[":5:1"],
    );
    assert_refused("k.o", "s_nop 0\n.hsa_code_object_version 2,1", &["versions 4 to 6"]);
    assert_refused("k.o", "s_nop 0\n.bss\n.byte 1", &["only zeros"]);
}

#[test]
fn a_file_never_drops_a_feature_that_the_flag_states() {
    let text = ".amdgcn_target \"amdgcn-amd-amdhsa--gfx90a\"\ns_endpgm";
    asm("--target gfx90a:xnack-", "k.o", text).0.says(1, &["the given target is gfx90a:xnack-"]);
}

#[test]
fn vgprs_may_lie_among_the_agprs_but_not_past_the_grant() {
    let kernel = |highest| {
        format!(
            "k: v_mov_b32 v{highest}, 0\ns_endpgm\n.rodata\n.amdhsa_kernel k\n.amdhsa_accum_offset 4\n{DESCRIPTOR}"
        )
    };
    let says = |highest| asm("--target gfx90a", "k.hsaco", &kernel(highest)).0.stderr;
    assert!(says(8).contains("9 VGPRs") && !says(7).contains("VGPRs"), "{}", says(8));
}

#[test]
fn debug_information_is_said_to_be_left_out() {
    let text = ".file 1 \"a.cl\"\n.loc 1 2 3\ns_nop 0\n.section .debug_info\n.long .Lnowhere";
    let (outcome, file) = asm("--target gfx1100", "k.o", text);
    assert_eq!(outcome.says(0, &["no debug information"]).stderr.matches("warning").count(), 1);
    assert!(object::File::parse(&*file).unwrap().section_by_name(".debug_info").is_none());
}

#[test]
fn a_cubin_has_only_kernels_and_their_subroutines() {
    let kernel =
        ".kernel k\nk: MOV R4, 0x20\nCALL.REL.NOINC `(f)\nEXIT\nf: RET.REL.NODEC R4 `(k)\n";
    let file = written("--target sm_90", "k.cubin", kernel);
    let file = object::File::parse(&*file).unwrap();
    let subroutine = file.symbol_by_name("f").unwrap();
    assert_eq!((subroutine.address(), subroutine.is_local()), (0x30, true));
    for (text, complaint) in [
        (format!("NOP\n{kernel}"), "`.text` has code outside any kernel"),
        (format!("{kernel}.data\n.long 1"), "`.data` has data"),
        (format!("{kernel}.long 1"), "the word at k+0x40 is no instruction"),
        (format!("{kernel}.p2align 13"), "at most 4096 bytes"),
    ] {
        let (outcome, file) = asm("--target sm_90", "k.cubin", &text);
        outcome.says(1, &[complaint]);
        assert!(file.is_empty());
    }
}

#[test]
fn each_first_kernel_serves_old_and_new_chips() {
    let amd = include_str!("../../../examples/kernels/fill.s");
    let nvidia = include_str!("../../../examples/kernels/fill.sass");
    for (target, name, text, line) in [
        ("gfx900", "k.hsaco", amd, "v_lshl_add_u32 v3, s2, 6, v3"),
        ("gfx1100", "k.hsaco", amd, "v_lshl_add_u32 v3, s13, 6, v3"),
        ("gfx1250", "k.hsaco", amd, "v_lshl_add_u32 v3, ttmp9, 6, v3"),
        ("sm_75", "k.cubin", nvidia, "LDC R6, c[0x0][0x168]"),
        ("sm_89", "k.cubin", nvidia, "ULDC.64 UR4, c[0x0][0x118]"),
        ("sm_121", "k.cubin", nvidia, "LDC R5, c[0x0][0x360]"),
    ] {
        let listing = gpuisa("dis", written(&format!("--target {target}"), name, text)).output();
        assert!(listing.contains(line), "{listing}");
    }
}

#[test]
fn an_undefined_symbol_never_comes_to_a_number() {
    for value in ["x > 100", "x == 5", "x & 8", "x | 2", "x ^ 8", "(x >> 8) & 1"] {
        assert_refused("k.o", &format!(".long {value}"), &["unknown symbol", ":1:"]);
    }
    assert_refused("k.o", "a: .long a == 5", &["only a number can be added"]);
    assert_refused("k.o", ".globl x\nx = typo + 1\ns_endpgm", &["unknown symbol", ":2:5"]);
    assert_refused(
        "k.o",
        &format!("{KERNEL}s_mov_b32 s20, .param.2\ns_endpgm"),
        &["unknown symbol"],
    );
    let before_its_label =
        format!("{KERNEL}s_endpgm\n.kernel j\nn = .param.1\nj: s_mov_b32 s20, n\ns_endpgm");
    assert_refused("k.o", &before_its_label, &[":8:"]);
}

#[test]
fn code_and_its_descriptor_have_one_wave_size() {
    assert_refused("k.o", ".kernel k\nk:\n.wave_size 64\ns_endpgm", &["one wave size", ":3:"]);
    let described = |name, field| {
        format!(".text\n{name}: s_endpgm\n.rodata\n.amdhsa_kernel {name}\n{field}\n{DESCRIPTOR}")
    };
    let wide = described("a", ".amdhsa_wavefront_size32 0");
    assert_refused("k.o", &format!(".wave_size 32\n{wide}"), &["the other wave size"]);
    for narrow in [described("b", ""), ".text\n.kernel b\nb: s_endpgm".into()] {
        let narrow = narrow.replace("b: ", "b: v_cmp_eq_u32_e64 s1, v1, v1\n");
        written("--target gfx1100", "k.o", &format!("{wide}{narrow}"));
    }
}

#[test]
fn a_short_kernel_must_end() {
    assert_refused("k.hsaco", ".kernel k\nk: v_mov_b32 v0, 0", &["past its end"]);
    assert_refused("k.hsaco", ".kernel k\nk: s_cbranch_scc0 1f\ns_endpgm\n1:", &["aims outside"]);
    written(
        "--target gfx1100",
        "k.hsaco",
        ".kernel k\n.param 12\nk: s_endpgm\n.long 0x7e000280\n.p2align 6",
    );
    for (code, complaint) in
        [("@P0 EXIT", "past the kernel's end"), ("@P0 BRA `(.Le)\nEXIT\n.Le:", "aims outside")]
    {
        let text = format!(".kernel k\n.if .sm_number == 90\nk: {code}\n.endif");
        asm("--target sm_90", "k.cubin", &text).0.says(1, &[complaint]);
    }
}

#[test]
fn a_short_kernel_counts_a_function_that_stands_behind_another_kernel() {
    let text = ".kernel k\nk: s_getpc_b64 s[4:5]\ns_add_u32 s4, s4, f@rel32@lo+4\ns_addc_u32 s5, s5, f@rel32@hi+12
1: s_swappc_b64 s[30:31], s[4:5]\ns_cbranch_scc0 1b\ns_endpgm\n.kernel j\nj: s_endpgm\nf: v_mov_b32 v100, 0\ns_setpc_b64 s[30:31]";
    let info = gpuisa("info --json", written("--target gfx900", "k.hsaco", text)).output();
    assert_eq!(
        serde_json::from_str::<serde_json::Value>(&info).unwrap()[0]["kernels"][0]["registers"],
        101
    );
}

#[cfg(target_os = "linux")]
#[test]
fn a_cap_on_memory_gives_an_error_and_no_abort() {
    for text in [".zero 900000000", ".kernel k\nk: .zero 300000000\ns_endpgm"] {
        let mut capped = std::process::Command::new("sh");
        capped
            .args(["-c", "ulimit -v 500000; exec \"$0\" asm --target gfx900 --format object -o -"]);
        capped.arg(env!("CARGO_BIN_EXE_gpuisa"));
        crate::run::finish(capped, text).says(1, &["no memory"]);
    }
}
