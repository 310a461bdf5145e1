//! `patch`

use std::fs;

use crate::run::{
    DATA, DATA_OBJECT, Outcome, PICK, RATIO, SAXPY, code_of, command, finish, gpuisa, statements,
};

/// Patches a copy of `file` in place, and gives what it then holds.
pub fn patch(file: &[u8], arguments: &[&str], listing: &str) -> (Outcome, Vec<u8>) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join("file");
    fs::write(&path, file).unwrap();
    let mut patch = command("patch");
    patch.arg(&path).args(arguments).arg("-o").arg(&path);
    let outcome = finish(patch, listing);
    assert_eq!(fs::read_dir(&folder).unwrap().count(), 1);
    (outcome, fs::read(&path).unwrap())
}

pub fn with_listing(file: &[u8], listing: &str) -> (Outcome, Vec<u8>) {
    patch(file, &["--listing", "-"], listing)
}

#[track_caller]
pub fn assert_refused(file: &[u8], (outcome, after): (Outcome, Vec<u8>), complaints: &[&str]) {
    assert_eq!(outcome.says(1, complaints).stdout, "");
    assert!(after == file);
}

/// Each byte that differs, before and after.
fn differences(old: &[u8], new: &[u8]) -> Vec<(u8, u8)> {
    assert_eq!(old.len(), new.len());
    old.iter().copied().zip(new.iter().copied()).filter(|(old, new)| old != new).collect()
}

/// The exact listing, with the first line that has `text` after the one behind it.
fn moved_down(file: &[u8], text: &str) -> String {
    let listing = gpuisa("dis --exact", file).output();
    let mut lines = Vec::from_iter(listing.lines());
    let at = lines.iter().position(|line| line.contains(text)).unwrap();
    lines.swap(at, at + 1);
    lines.join("\n")
}

#[test]
fn one_instruction_changes_by_symbol_or_by_address_and_is_shown() {
    for place in ["saxpy+0x2c", "saxpy + 44", "<saxpy+0x2c>", "0x172c", "00000000172C"] {
        let (outcome, after) = patch(SAXPY, &["--at", place, "v_mov_b32 v1, 7"], "");
        assert_eq!(outcome.output(), "saxpy+0x2c:\n- v_mov_b32_e32 v1, 0\n+ v_mov_b32_e32 v1, 7\n");
        assert_eq!(differences(SAXPY, &after), [(0x80, 0x87)]);
    }
}

#[test]
fn raw_code_is_patched_and_a_shorter_instruction_is_padded() {
    let code = hex::decode("ff02007e78563412000081bf").unwrap();
    let (outcome, after) = patch(
        &code,
        &["--target", "gfx803", "--at", "0", "s_branch 1", "--at", "8", "s_nop 2"],
        "",
    );
    assert!(outcome.output().contains("+ s_branch 1\n+ s_nop 0\n"));
    assert_eq!(hex::encode(after), "010082bf000080bf020080bf");
    let listing = gpuisa("dis --target gfx803", &code).output().replace("v0", "v5");
    assert_eq!(
        differences(&code, &patch(&code, &["--target", "gfx803", "--listing", "-"], &listing).1),
        [(0, 10)]
    );
}

#[test]
fn a_delay_follows_the_padding_that_it_counts_across() {
    let (outcome, _) = patch(SAXPY, &["--at", "saxpy+0x34", "v_mov_b32 v0, v0"], "");
    assert!(
        outcome
            .output()
            .contains("+ s_delay_alu instid0(VALU_DEP_1) | instskip(SKIP_2) | instid1(VALU_DEP_1)")
    );
}

#[test]
fn sass_keeps_its_control_bits_and_descriptor_only_with_its_opcode() {
    let (outcome, after) = patch(RATIO, &["--at", "0x70", "LDG.E R2, [R4.64]"], "");
    assert!(outcome.output().contains("+ [B------:R-:W2:-:S01] LDG.E R2, hidden[UR4][R4.64] ;"));
    assert_eq!(differences(RATIO, &after), [(0, 2)]);
    assert_refused(
        RATIO,
        patch(RATIO, &["--at", "ratio+0x70", "NOP"], ""),
        &["must state its control bits"],
    );
    patch(RATIO, &["--at", "ratio+0x70", "[B------:R-:W-:-:S01] NOP"], "").0.output();
}

#[test]
fn a_bad_edit_keeps_the_good_ones_out_too() {
    for (place, text, complaint) in [
        ("saxpy+4", "s_nop 0", "inside the instruction at saxpy+0x0"),
        ("saxpy+0x2c", "s_nop 0", "edited twice"),
        ("saxpy+0x10", "s_frob", "unknown instruction"),
        ("daxpy+4", "s_nop 0", "no function `daxpy`"),
        ("0x10", "s_nop 0", "no code at 0x10"),
    ] {
        assert_refused(
            SAXPY,
            patch(SAXPY, &["--at", "saxpy+0x2c", "s_nop 0", "--at", place, text], ""),
            &[complaint],
        );
    }
    assert_refused(PICK, patch(PICK, &["--at", "0x10", "NOP"], ""), &["count+0x10 or pick+0x10"]);
}

#[test]
fn an_unedited_listing_changes_nothing() {
    for file in [SAXPY, RATIO, PICK, DATA, DATA_OBJECT] {
        for command in ["dis", "dis --exact", "dis --exact --bare"] {
            let (outcome, after) = with_listing(file, &gpuisa(command, file).output());
            assert!(outcome.output() == "no instruction changes\n" && after == file);
        }
    }
}

#[test]
fn a_listing_of_one_function_changes_its_stalls() {
    let listing = gpuisa("dis --exact --function pick", PICK)
        .output()
        .replace("S05] MOV R5, 0x2", "S06] MOV R5, 0x2");
    let (outcome, after) = with_listing(PICK, &listing);
    assert!(outcome.output().starts_with("pick+0xf0:\n- [B------:R-:W-:Y:S05] MOV"));
    assert_eq!(differences(PICK, &after), [(0xca, 0xcc)]);
}

#[test]
fn the_records_of_an_exit_and_a_shuffle_follow_them_with_or_without_comments() {
    for (mnemonic, from) in [("EXIT", 0x30), ("SHFL", 0x90)] {
        let listing = moved_down(RATIO, mnemonic);
        for text in [listing.clone(), statements(&listing).join("\n")] {
            let (outcome, after) = patch(RATIO, &["--allow-hazards", "--listing", "-"], &text);
            assert!(outcome.output().contains(mnemonic));
            assert!(code_of(&after) == gpuisa("asm", &listing).code());
            assert!(differences(RATIO, &after).contains(&(from, from + 16)));
        }
    }
}

#[test]
fn an_operand_under_a_relocation_cannot_change() {
    assert_refused(PICK, patch(PICK, &["--at", "pick+0x140", "MOV R20, 0x1"], ""), &["relocation"]);
    let listing = gpuisa("dis", PICK).output();
    assert!(listing.contains("MOV R20, 32@lo((pick + 0x170))"), "{listing}");
    let renamed = listing.replace("32@lo((pick + ", "32@lo((count + ");
    assert_refused(PICK, with_listing(PICK, &renamed), &["relocation"]);
}

#[test]
fn a_function_must_keep_its_name_and_its_target() {
    let listing = gpuisa("dis --function saxpy", SAXPY).output();
    for (from, to, complaint) in [
        ("F8000010", "F8000014", "the listing is of another file"),
        ("saxpy:", "daxpy:", "in no function of the file"),
        ("gfx1100", "gfx1030", "the file is for gfx1100"),
    ] {
        assert_refused(SAXPY, with_listing(SAXPY, &listing.replace(from, to)), &[complaint]);
    }
}

#[test]
fn a_moved_branch_keeps_its_target() {
    let code = hex::decode("020082bf000080bf010080bf000081bf").unwrap();
    let listing = "s_nop 0 // 000000000004: BF800000\ns_branch 2 // 000000000000: BF820002\ns_nop 1\ns_endpgm // 00000000000C: BF810000";
    let (outcome, after) = patch(&code, &["--target", "gfx803", "--listing", "-"], listing);
    outcome.output();
    assert_eq!(hex::encode(after), "000080bf010082bf010080bf000081bf");
}

#[test]
fn a_branch_must_land_on_an_instruction() {
    let edit = |file, place, text| {
        assert_refused(file, patch(file, &["--at", place, text], ""), &["no instruction starts"])
    };
    edit(SAXPY, "saxpy+0x10", "s_branch -2");
    edit(RATIO, "ratio+0x10", "[B------:R-:W-:-:S05] BRA 0x18");
    edit(RATIO, "ratio+0x10", "[B------:R-:W-:-:S05] BRA 0x50000");
}

#[test]
fn a_vendor_listing_without_its_bytes_cannot_undo_the_control_bits() {
    assert_refused(RATIO, with_listing(RATIO, "ratio:\n/*0000*/ NOP ;"), &["nvdisasm -hex"]);
}
