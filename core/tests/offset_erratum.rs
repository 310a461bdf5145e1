//! gfx10.1 mishandles a branch of 0x3f words.

#![cfg(all(feature = "gfx10", feature = "text"))]

use gpuisa::amd::op::*;
use gpuisa::patch::{Detour, Patcher, Trampolines};
use gpuisa::{Assembler, Error, ErrorKind, Target, Value};

const TARGET: Target = Target::GFX1010;
const BRANCH: u32 = 0xbf82_0000;
const NO_OP: u32 = 0xbf80_0000;
const FILLER: u32 = 0x7e00_0000;

fn words(code: &[u8]) -> Vec<u32> {
    code.as_chunks().0.iter().map(|word| u32::from_le_bytes(*word)).collect()
}

/// Lines that `|` separates, where a number stands for so many `v_nop`.
fn emit<const N: usize>(asm: &mut Assembler<N>, text: &str) -> Result<(), Error> {
    let line =
        |line: &str| line.parse().map_or(format!("{line}\n"), |count| "v_nop\n".repeat(count));
    asm.emit_text(&String::from_iter(text.split('|').map(line)), &[]).map(drop)
}

fn assemble(target: Target, text: &str) -> Vec<u8> {
    let mut code = [0; 1024];
    let mut asm = Assembler::<4>::new(target, &mut code);
    emit(&mut asm, text).unwrap();
    asm.finish().unwrap().to_vec()
}

fn without_fillers(code: &[u8]) -> Vec<u32> {
    words(code).into_iter().filter(|&word| word != FILLER).collect()
}

/// The words are llvm-mc's.
#[test]
fn a_no_op_follows_the_branch_and_other_branches_follow_their_labels() {
    for (text, expected) in [
        ("s_branch a|63|a:", &[BRANCH | 0x40, NO_OP][..]),
        ("s_branch a|62|a:", &[BRANCH | 0x3e]),
        ("s_branch a|s_branch a|62|a:", &[BRANCH | 0x40, NO_OP, BRANCH | 0x3e]),
        ("b:|s_branch a|s_branch b|62|a:", &[BRANCH | 0x40, NO_OP, BRANCH | 0xfffd]),
        ("s_branch b|s_branch a|b:|63|a:", &[BRANCH | 2, BRANCH | 0x40, NO_OP]),
        (
            "s_branch b|s_branch a|s_branch b|62|a:|1|b:",
            &[BRANCH | 0x43, BRANCH | 0x41, NO_OP, BRANCH | 0x40, NO_OP],
        ),
        ("s_branch b|s_branch a|61|b:|2|a:", &[BRANCH | 0x40, NO_OP, BRANCH | 0x40, NO_OP]),
    ] {
        assert_eq!(without_fillers(&assemble(TARGET, text)), expected, "{text}");
    }
    assert_eq!(without_fillers(&assemble(Target::GFX1030, "s_branch a|63|a:")), [BRANCH | 0x3f]);
}

#[test]
fn measuring_counts_the_no_op() {
    for text in
        ["s_branch a|63|a:", "s_branch a|s_branch a|62|a:", "s_branch b|s_branch a|62|a:|9|b:"]
    {
        let mut asm = Assembler::<4>::measuring(TARGET);
        emit(&mut asm, text).unwrap();
        assert_eq!(asm.length(), assemble(TARGET, text).len(), "{text}");
    }
}

#[test]
fn measuring_leaves_room_for_a_chain_of_no_ops() {
    for text in [
        "s_branch b|s_branch a|61|b:|2|a:",
        "s_branch c|39|s_branch b|22|c:|7|s_branch a|32|b:|31|a:",
    ] {
        let (mut asm, code) = (Assembler::<4>::measuring(TARGET), assemble(TARGET, text));
        emit(&mut asm, text).unwrap();
        let no_ops = words(&code).into_iter().filter(|&word| word == NO_OP).count();
        assert_eq!(no_ops, text.matches("s_branch").count(), "{text}");
        assert_eq!(asm.length(), code.len() + 4, "{text}");
    }
}

#[test]
fn data_moves_unchanged_and_alignment_is_kept() {
    let mut code = [0; 1024];
    let mut asm = Assembler::<2>::new(TARGET, &mut code);
    let (data, done) = ((BRANCH | 0x20).to_le_bytes(), asm.label().unwrap());
    asm.emit_bytes(&data).unwrap();
    asm.emit(S_BRANCH, done).unwrap();
    asm.align(16).unwrap();
    let aligned = asm.label_here().unwrap();
    emit(&mut asm, "61").unwrap();
    asm.bind(done).unwrap();
    assert_eq!([aligned, done].map(|label| asm.offset_of(label)), [Some(32), Some(276)]);
    assert_eq!(words(asm.finish().unwrap())[..2], [BRANCH | 0x20, BRANCH | 0x43]);
}

#[test]
fn without_room_for_the_no_op_the_label_is_not_bound() {
    for (text, size) in [("s_branch a|63|a:", 256), ("s_branch b|s_branch a|61|b:|2|a:", 264)] {
        let mut code = vec![0; size];
        let mut asm = Assembler::<2>::new(TARGET, &mut code);
        assert_eq!(emit(&mut asm, text).unwrap_err().kind(), ErrorKind::BufferTooSmall);
        assert_eq!(asm.finish().unwrap_err().kind(), ErrorKind::UnboundLabel);
    }
}

#[test]
fn a_patch_that_would_make_such_a_branch_is_refused() {
    let (before, new) = (assemble(TARGET, "s_branch 0|v_nop"), (BRANCH | 0x3f).to_le_bytes());
    let (mut code, mut space) = (before.clone(), [0; 16]);
    let mut patcher = Patcher::new(TARGET, &mut code);
    for outcome in [
        patcher.set_branch_target(0, 256),
        patcher.set_operand(0, 0, Value::Branch(252)),
        patcher.replace(4, &new),
        patcher.divert(4, Detour::before(&[]), &mut Trampolines::new(&mut space, 260)).map(drop),
    ] {
        assert!(outcome.unwrap_err().to_string().contains("offset 0x3f"));
    }
    assert_eq!(code, before);
    Patcher::new(Target::GFX1030, &mut code).set_branch_target(0, 256).unwrap();
}
