//! Patches, with the code before and after as text.

use gpuisa::amd::{Counter, modifier, op::*, s, v};
use gpuisa::patch::{Detour, Patcher, Trampolines};
use gpuisa::sass::Control;
use gpuisa::{Assembler, Error, ErrorKind, Target, instructions};

const TARGET: Target = Target::GFX1100;
const SPACE: u64 = 0x100;

/// Instructions that `;` separates.
fn assemble(text: &str) -> Vec<u8> {
    let mut code = [0; 256];
    let mut asm = Assembler::<4>::new(TARGET, &mut code);
    asm.emit_text(&text.replace(';', "\n"), &[]).unwrap();
    asm.finish().unwrap().to_vec()
}

fn listing(code: &[u8]) -> Vec<String> {
    instructions(TARGET, code).map(|(_, decoded)| format!("{:#}", decoded.unwrap())).collect()
}

#[track_caller]
fn gives<T>(before: &str, patch: impl FnOnce(&mut Patcher) -> Result<T, Error>, after: &str) {
    let mut code = assemble(before);
    patch(&mut Patcher::new(TARGET, &mut code)).unwrap();
    assert_eq!(listing(&code), listing(&assemble(after)));
}

#[track_caller]
fn refuses<T>(before: &str, patch: impl FnOnce(&mut Patcher) -> Result<T, Error>, kind: ErrorKind) {
    let mut code = assemble(before);
    let result = patch(&mut Patcher::new(TARGET, &mut code));
    assert_eq!(result.err().map(|error| error.kind()), Some(kind));
    assert_eq!(code, assemble(before));
}

/// A patch that diverts to `SPACE`, and checks the trampoline.
fn divert(
    offset: usize,
    detour: Detour,
    expected: &str,
) -> impl FnOnce(&mut Patcher) -> Result<(), Error> {
    move |patcher| {
        let mut space = [0; 64];
        let mut trampolines = Trampolines::new(&mut space, SPACE);
        let result = patcher.divert(offset, detour, &mut trampolines);
        assert_eq!(listing(trampolines.code()), listing(&assemble(expected)));
        assert!(result.is_ok() || space == [0; 64]);
        result.map(|address| assert_eq!(address, SPACE))
    }
}

#[test]
fn finding_passes_over_damage_and_literals_and_sees_both_halves() {
    let mut code = assemble(
        "s_mov_b32 s0, 0xbf800001; s_nop 0; s_nop 0; s_nop 1;\
         v_dual_mov_b32 v0, v1 :: v_dual_mul_f32 v1, v2, v3",
    );
    code[12..16].fill(0xff);
    let patcher = Patcher::new(TARGET, &mut code);
    assert_eq!((patcher.find(S_NOP), patcher.find_after(S_NOP, 8)), (Some(8), Some(16)));
    assert_eq!((patcher.find_after(S_NOP, 16), patcher.find(V_DUAL_MUL_F32)), (None, Some(20)));
}

#[test]
fn a_literal_changes_only_where_no_other_operand_shares_it() {
    let set = |index, value: f32| move |code: &mut Patcher| code.set_operand(0, index, value);
    gives("v_add_f32 v0, 10.0, v1", set(1, 12.0), "v_add_f32 v0, 12.0, v1");
    gives("v_add_f32 v0, 10.0, v1", set(1, 1.0), "v_add_f32 v0, lit(1.0), v1");
    let shared = "v_fma_f32 v0, 10.0, 10.0, v1";
    gives(shared, set(1, 1.0), "v_fma_f32 v0, 1.0, 10.0, v1");
    gives(shared, set(3, 10.0), "v_fma_f32 v0, 10.0, 10.0, 10.0");
    refuses(shared, set(1, 12.0), ErrorKind::BadOperand);
    refuses("v_add_f32 v0, v2, v1", set(1, 12.0), ErrorKind::DoesNotFit);
    refuses("v_add_f32 v0, 10.0, v1", |code| code.set_operand(0, 1, v(2)), ErrorKind::DoesNotFit);
    refuses("s_mov_b64 s[0:1], 100", |code| code.set_operand(0, 1, -1), ErrorKind::BadOperand);
}

#[test]
fn an_edit_that_breaks_a_rule_or_has_no_place_is_refused() {
    let fma = "v_fma_f32 v0, s1, s2, v3";
    refuses(fma, |code| code.set_operand(0, 3, s(3)), ErrorKind::BrokenRule);
    refuses(fma, |code| code.set_operand(0, 4, v(0)), ErrorKind::OperandCount);
    refuses(fma, |code| code.set_modifier(0, modifier::GLC, 1), ErrorKind::BadModifier);
    refuses(fma, |code| code.set_branch_target(0, 0), ErrorKind::BadSite);
    refuses(fma, |code| code.set_wait_count(0, Counter::Vm, None), ErrorKind::BadSite);
    for offset in [2, 8, usize::MAX] {
        refuses(fma, |code| code.set_operand(offset, 0, v(1)), ErrorKind::BadSite);
    }
}

#[test]
fn one_counter_changes_and_the_others_stay() {
    let set = |counter, count| move |code: &mut Patcher| code.set_wait_count(0, counter, count);
    let wait = "s_waitcnt vmcnt(3) lgkmcnt(1) {ignored:0x8}";
    gives(wait, set(Counter::Vm, Some(0)), "s_waitcnt vmcnt(0) lgkmcnt(1) {ignored:0x8}");
    gives(wait, set(Counter::Lgkm, None), "s_waitcnt vmcnt(3) {ignored:0x8}");
    refuses(wait, set(Counter::Exp, Some(8)), ErrorKind::BadOperand);
}

#[test]
fn branch_targets_are_addresses() {
    let mut code = assemble("s_nop 0; s_branch 1");
    let mut patcher = Patcher::new(TARGET, &mut code).address(0x10_0000);
    assert_eq!(
        (patcher.branch_target(0), patcher.branch_target(4)),
        (Ok(None), Ok(Some(0x10_000c)))
    );
    assert_eq!(patcher.set_branch_target(4, 0).unwrap_err().kind(), ErrorKind::OutOfReach);
    patcher.set_branch_target(4, 0x10_0000).unwrap();
    assert_eq!(code, assemble("s_nop 0; s_branch -2"));
}

#[test]
fn control_bits_of_an_unknown_sass_word_can_be_set() {
    let unknown = u128::MAX.to_le_bytes();
    assert!(gpuisa::decode(Target::SM_90, &unknown).is_err());
    let mut code = unknown;
    let mut patcher = Patcher::new(Target::SM_90, &mut code);
    assert!(patcher.set_control(0, Control::stalling(16)).is_err());
    assert!(patcher.set_control(0, Control::stalling(0)).is_err());
    patcher.set_control(0, patcher.control(0).unwrap().with_stall(4)).unwrap();
    assert_eq!(u128::from_le_bytes(code), !(0b1011 << 105));
}

fn replace(offset: usize, text: &str) -> impl FnOnce(&mut Patcher) -> Result<(), Error> {
    move |patcher| patcher.replace(offset, &assemble(text))
}

#[test]
fn a_replacement_is_padded_and_must_fit_and_be_legal() {
    let long = "v_add_f32 v0, 10.0, v1; s_endpgm";
    gives(long, replace(0, "v_mov_b32 v0, v1"), "v_mov_b32 v0, v1; s_nop 0; s_endpgm");
    gives(long, replace(0, ""), "s_nop 0; s_nop 0; s_endpgm");
    refuses(long, replace(8, "v_add_f32 v0, 10.0, v1"), ErrorKind::DoesNotFit);
    refuses(long, replace(0, "v_fma_f32 v0, s1, s2, s3 {illegal}"), ErrorKind::BrokenRule);
    refuses(long, |code| code.replace(0, &[0, 0]), ErrorKind::Truncated);
    refuses("s_mov_b32 s0, 0xbf800001", replace(4, ""), ErrorKind::BadSite);
}

#[test]
fn a_clause_and_an_address_sequence_are_left_whole() {
    let clause = "s_clause 1; s_load_b32 s0, s[2:3]; s_load_b32 s1, s[2:3]; s_endpgm";
    let address =
        "s_getpc_b64 s[4:5]; s_add_u32 s4, s4, 100; s_nop 1; s_addc_u32 s5, s5, 0; s_endpgm";
    for (code, inside) in [(clause, &[4, 12][..]), (address, &[0, 4, 12, 16])] {
        for &offset in inside {
            refuses(code, replace(offset, ""), ErrorKind::BadSite);
            refuses(code, divert(offset, Detour::before(&[]), ""), ErrorKind::BadSite);
        }
        gives(code, replace(20, ""), &code.replace("s_endpgm", "s_nop 0"));
    }
    gives(clause, replace(0, ""), &clause.replace("s_clause 1", "s_nop 0"));
    refuses(clause, divert(0, Detour::before(&[]), ""), ErrorKind::BadSite);
}

#[test]
fn a_diverted_instruction_runs_in_the_trampoline_which_branches_back() {
    let (before, after) = (assemble("s_nop 1"), assemble("s_nop 2"));
    let code = "s_nop 3; v_add_f32 v0, 10.0, v1; s_endpgm";
    let diverted = "s_nop 3; s_branch 62; s_nop 0; s_endpgm";
    let trampoline = "s_nop 1; v_add_f32 v0, 10.0, v1; s_nop 2; s_branch -66";
    gives(code, divert(4, Detour::around(&before, &after), trampoline), diverted);
    gives(code, divert(4, Detour::instead(&after), "s_nop 2; s_branch -63"), diverted);
}

#[test]
fn a_moved_branch_keeps_its_target() {
    let patch = divert(4, Detour::before(&[]), "s_cbranch_scc0 -65; s_branch -64");
    gives("a: s_nop 0; s_cbranch_scc0 a", patch, "s_nop 0; s_branch 62");
}

#[test]
fn a_trampoline_that_is_out_of_reach_too_small_or_in_the_code_changes_nothing() {
    let to = |address, size| {
        move |code: &mut Patcher| {
            let mut space = vec![0; size];
            let result =
                code.divert(4, Detour::before(&[]), &mut Trampolines::new(&mut space, address));
            assert_eq!(space, vec![0; size]);
            result
        }
    };
    let code = "s_delay_alu instid0(VALU_DEP_1); v_mov_b32 v0, v1";
    refuses(code, to(1 << 20, 64), ErrorKind::OutOfReach);
    refuses(code, to(0x102, 64), ErrorKind::BadSite);
    refuses(code, to(0x100, 8), ErrorKind::BufferTooSmall);
    refuses(code, to(4, 64), ErrorKind::BadSite);
    refuses(code, divert(4, Detour::after(&assemble("s_branch 1")), ""), ErrorKind::OutOfReach);
}

#[test]
fn a_delay_that_skips_across_the_site_follows_its_instruction() {
    let code = |delay, site| {
        format!(
            "v_mov_b32 v0, 0; s_delay_alu instid0(SALU_CYCLE_1) {delay}; s_nop 1; {site}; v_mov_b32 v1, v0"
        )
    };
    let (long, padded) = ("s_mov_b32 s0, 100", "s_mov_b32 s0, 1; s_nop 0");
    let before = code("| instskip(SKIP_1) | instid1(VALU_DEP_1)", long);
    gives(
        &before,
        replace(12, "s_mov_b32 s0, 1"),
        &code("| instskip(SKIP_2) | instid1(VALU_DEP_1)", padded),
    );
    let patch = divert(12, Detour::before(&[]), "s_mov_b32 s0, 100; s_branch -62");
    gives(&before, patch, &code("", "s_branch 60; s_nop 0"));
    let furthest = code("| instskip(SKIP_4) | instid1(VALU_DEP_1)", long);
    gives(&furthest, replace(12, "s_mov_b32 s0, 1"), &code("", padded));
}

#[test]
fn a_delay_that_counts_back_across_the_site_keeps_its_cause() {
    let code = |site, cause| {
        format!(
            "v_rcp_f32 v9, v9; v_mov_b32 v0, 0; {site}; v_mov_b32 v2, 0; s_delay_alu instid0({cause}); v_mov_b32 v3, v0"
        )
    };
    let (long, two) = ("v_mov_b32 v1, 100", "v_mov_b32 v1, 1; v_mov_b32 v1, 2");
    let (none, reciprocal) = ("s_nop 0; s_nop 0", "v_rcp_f32 v1, 10.0");
    for (new, old_cause, new_cause) in [
        (two, "VALU_DEP_1", "VALU_DEP_1"),
        (two, "VALU_DEP_2", "VALU_DEP_2"),
        (two, "VALU_DEP_3", "VALU_DEP_4"),
        (two, "VALU_DEP_4", "NO_DEP"),
        (two, "TRANS32_DEP_1", "TRANS32_DEP_1"),
        (none, "VALU_DEP_2", "NO_DEP"),
        (none, "VALU_DEP_3", "VALU_DEP_2"),
        (reciprocal, "TRANS32_DEP_1", "TRANS32_DEP_2"),
    ] {
        gives(&code(long, old_cause), replace(8, new), &code(new, new_cause));
    }
    let one = assemble("v_nop");
    let patch = divert(8, Detour::after(&one), "v_mov_b32 v1, 100; v_nop; s_branch -64");
    gives(&code(long, "VALU_DEP_2"), patch, &code("s_branch 61; s_nop 0", "VALU_DEP_3"));
}

#[test]
fn the_dependency_of_a_moved_instruction_moves_with_it() {
    let one = assemble("v_nop");
    let trampoline = "v_nop; s_delay_alu instid0(VALU_DEP_2); v_mov_b32 v1, v0; s_branch -65";
    gives(
        "v_mov_b32 v0, 0; s_delay_alu instid0(VALU_DEP_1); v_mov_b32 v1, v0",
        divert(8, Detour::before(&one), trampoline),
        "v_mov_b32 v0, 0; s_delay_alu 0; s_branch 61",
    );
}

#[test]
fn a_dependency_stays_only_while_an_instruction_takes_the_place() {
    let code = |delay, site| format!("v_mov_b32 v0, 0; s_delay_alu {delay}; {site}");
    let (delay, other) = ("instid0(VALU_DEP_1)", "v_mov_b32 v2, v0");
    let before = code(delay, "v_mov_b32 v1, v0");
    gives(&before, replace(8, other), &code(delay, other));
    gives(&before, replace(8, ""), &code("0", "s_nop 0"));
    let one = assemble("v_nop");
    let trampoline = "s_delay_alu instid0(VALU_DEP_1); v_mov_b32 v1, v0; v_nop; s_branch -65";
    gives(&before, divert(8, Detour::after(&one), trampoline), &code("0", "s_branch 61"));
}

/// What diverting the instruction at `offset` to `address` fails with.
fn failure(target: Target, text: &str, offset: usize, address: u64) -> Option<ErrorKind> {
    let (mut code, mut space) = ([0; 64], [0; 64]);
    let mut asm = Assembler::<0>::new(target, &mut code);
    asm.emit_text(text, &[]).unwrap();
    let mut patcher = Patcher::new(target, asm.finish().unwrap());
    let trampolines = &mut Trampolines::new(&mut space, address);
    patcher.divert(offset, Detour::before(&[]), trampolines).err().map(|error| error.kind())
}

#[test]
fn an_instruction_that_counts_from_its_own_address_cannot_move_but_the_next_can() {
    for (target, text, length) in [
        (Target::SM_90, "BRX R2 -0x10\n NOP", 16),
        (Target::SM_90, "LEPC R2\n NOP", 16),
        (Target::GFX1250, "s_add_pc_i64 s[2:3]\n s_nop 0", 4),
        (Target::GFX1200, "s_prefetch_inst_pc_rel 0x40, s7, 3\n s_nop 0", 8),
    ] {
        assert_eq!(failure(target, text, 0, SPACE), Some(ErrorKind::BadSite), "{text}");
        assert_eq!(failure(target, text, length, SPACE), None, "{text}");
    }
}

#[test]
fn a_sass_trampoline_starts_at_a_whole_instruction() {
    assert_eq!(failure(Target::SM_90, "NOP", 0, SPACE + 4), Some(ErrorKind::BadSite));
}
