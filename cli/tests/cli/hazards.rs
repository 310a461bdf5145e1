//! `hazards`, and what `asm` and `patch` do about them.

use serde_json::{Value, json};

use crate::patch::{assert_refused, patch};
use crate::run::{RATIO, SAXPY, gpuisa, statements};

const RACE: &str = "\
.macro fetch to
    global_load_b32 \\to, v[4:5], off
.endm
.kernel k
k:  fetch v0
    fetch v1
    v_mov_b32 v2, v0
    s_endpgm
";

/// `saxpy` without its first wait.
fn racing() -> Vec<u8> {
    let (outcome, file) = patch(SAXPY, &["--allow-hazards", "--at", "saxpy+0x10", "s_nop 0"], "");
    outcome.output();
    file
}

#[test]
fn compiled_code_has_none() {
    assert_eq!(gpuisa("hazards", SAXPY).output(), "<stdin>: no hazards\n");
    assert_eq!(gpuisa("hazards --json", SAXPY).output(), "[]\n");
}

#[test]
fn a_finding_in_source_has_its_lines_its_macro_call_and_its_cure() {
    let found = gpuisa("hazards --target gfx1100", RACE).says(1, &[]).stdout;
    for part in ["<stdin>:7:5", "global_load_b32", "fetch v0", "s_waitcnt vmcnt(1)", "1 hazard\n"] {
        assert!(found.contains(part), "no {part:?} in:\n{found}");
    }
    let found = gpuisa("hazards --json --target gfx1100", RACE).says(1, &[]).stdout;
    let found = &serde_json::from_str::<Value>(&found).unwrap()[0];
    let fields = ["function", "kind", "register", "line"].map(|it| found[it].clone());
    assert_eq!(fields, [json!("k"), json!("wait"), json!("v0"), json!(7)]);
}

#[test]
fn a_finding_in_a_file_has_both_addresses() {
    let found = gpuisa("hazards --json", racing()).says(1, &[]).stdout;
    let found = &serde_json::from_str::<Value>(&found).unwrap()[0];
    let fields = ["function", "earlier_address", "address"].map(|it| found[it].clone());
    assert_eq!(fields, [json!("saxpy"), json!(0x1700), json!(0x1718)]);
}

#[test]
fn asm_warns_of_one_in_a_loadable_file_and_mends_it_when_asked() {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("k.hsaco");
    let asm = |more| gpuisa(&format!("asm --target gfx1100 {more} -o {}", path.display()), RACE);
    asm("").says(0, &["warning", "s_waitcnt vmcnt(1)", "<stdin>:7:5"]);
    gpuisa("hazards", std::fs::read(&path).unwrap()).says(1, &[]);
    asm("--fix").output();
    let listing = gpuisa("dis", std::fs::read(&path).unwrap()).output();
    assert!(statements(&listing).join("\n").contains("s_waitcnt vmcnt(1)\nv_mov_b32_e32 v2, v0"));
}

#[test]
fn patch_refuses_a_new_one_or_mends_it() {
    let edit = ["--before", "saxpy+0x10", "v_mov_b32 v3, s2"];
    assert_refused(SAXPY, patch(SAXPY, &edit, ""), &["s2", "--fix"]);
    let (outcome, file) = patch(SAXPY, &[&edit[..], &["--fix"]].concat(), "");
    assert!(outcome.output().ends_with("mended at saxpy+0x10: s_waitcnt lgkmcnt(0)\n"));
    gpuisa("hazards", file).output();
}

#[test]
fn one_that_the_file_had_does_not_stop_an_edit() {
    patch(&racing(), &["--before", "saxpy", "s_nop 1"], "").0.output();
}

#[test]
fn sass_without_control_bits_gets_the_stall_that_it_needs_before_it() {
    let stated = ["--before", "ratio+0x10", "[B------:R-:W-:-:S05] MOV R20, R1"];
    assert_refused(RATIO, patch(RATIO, &stated, ""), &["R1 is read 3 cycles too soon"]);
    let (outcome, file) = patch(RATIO, &["--before", "ratio+0x10", "MOV R20, R1"], "");
    assert_eq!(outcome.says(0, &[]).stdout.matches("mended at").count(), 1);
    gpuisa("hazards", file).output();
}
