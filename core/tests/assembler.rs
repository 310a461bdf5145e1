//! The assembler's labels, buffers and errors.

use gpuisa::amd::{op::*, s, v};
use gpuisa::{Assembler, Error, ErrorKind, LabelSlot, Target, instructions};

const TARGET: Target = Target::GFX1100;
const S_NOP_0: [u8; 4] = [0x00, 0x00, 0x80, 0xbf];

/// The offset and target of each branch.
fn branches(code: &[u8]) -> Vec<(usize, u64)> {
    let target = |(offset, decoded): (usize, Result<gpuisa::Instruction, _>)| {
        Some((offset, decoded.unwrap().branch_target(offset as u64)?))
    };
    instructions(TARGET, code).filter_map(target).collect()
}

fn program<const N: usize>(asm: &mut Assembler<N>) -> Result<(), Error> {
    let (done, again) = (asm.label()?, asm.label_here()?);
    asm.emit(S_CBRANCH_EXECZ, done)?;
    asm.emit(V_ADD_F32, (v(0), 10.0, v(0)))?;
    asm.emit(S_CALL_B64, (s(4).span(2), done))?;
    asm.emit(S_CBRANCH_SCC0, again)?;
    asm.emit(S_BRANCH, done)?;
    asm.bind(done)?;
    asm.emit(S_ENDPGM, ())
}

const PROGRAM_BRANCHES: [(usize, u64); 4] = [(0, 24), (12, 24), (16, 0), (20, 24)];

#[test]
fn branches_reach_labels_before_and_behind_them() {
    let mut code = [0; 64];
    let mut asm = Assembler::<2>::new(TARGET, &mut code);
    program(&mut asm).unwrap();
    assert_eq!(branches(asm.finish().unwrap()), PROGRAM_BRANCHES);
}

#[test]
fn borrowed_slots_are_cleared_and_hold_the_labels() {
    let (mut code, mut slots) = ([0; 64], [LabelSlot::FREE; 2]);
    for _ in 0..2 {
        let mut asm = Assembler::with_labels(TARGET, &mut code, &mut slots);
        program(&mut asm).unwrap();
        assert_eq!(asm.label().unwrap_err().to_string(), "there is room for only 2 labels");
        assert_eq!(branches(asm.finish().unwrap()), PROGRAM_BRANCHES);
    }
}

#[test]
fn measuring_gives_the_size_that_writing_needs() {
    let mut asm = Assembler::<2>::measuring(TARGET);
    program(&mut asm).unwrap();
    assert_eq!(asm.length(), 28);
    assert_eq!(asm.finish().unwrap(), []);
    program(&mut Assembler::<2>::new(TARGET, &mut [0; 28])).unwrap();
    let error = program(&mut Assembler::<2>::new(TARGET, &mut [0; 27])).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::BufferTooSmall);
    assert_eq!(error.to_string(), "the code needs 28 bytes, and has room for 27");
}

#[test]
fn a_call_that_fails_writes_nothing() {
    let mut code = [0xaa; 6];
    let mut asm = Assembler::<1>::new(TARGET, &mut code);
    let label = asm.label().unwrap();
    asm.emit(V_ADD_F32, (v(0), 10.0, v(0))).unwrap_err();
    assert_eq!(asm.emit(V_MOV_B32, (v(0), label)).unwrap_err().operand(), Some(1));
    asm.emit(S_NOP, 0).unwrap();
    asm.emit(S_BRANCH, label).unwrap_err();
    assert_eq!(asm.finish().unwrap(), S_NOP_0);
    assert_eq!(code[4..], [0xaa; 2]);
}

#[test]
fn label_errors_name_the_label() {
    let mut code = [0; 16];
    let mut asm = Assembler::<3>::new(TARGET, &mut code);
    let [bound, _unused, lost] = [asm.label_here(), asm.label(), asm.label()].map(Result::unwrap);
    assert_eq!(asm.bind(bound).unwrap_err().to_string(), "label 0 is already bound");
    let foreign = asm.emit(S_BRANCH, gpuisa::Label::from_number(9)).unwrap_err();
    assert_eq!(foreign.kind(), ErrorKind::BadLabel);
    asm.emit(S_NOP, 0).unwrap();
    asm.emit(S_BRANCH, lost).unwrap();
    let error = asm.finish().unwrap_err();
    assert_eq!((error.kind(), error.label()), (ErrorKind::UnboundLabel, Some(lost)));
    assert_eq!(error.to_string(), "the branch at 0x4 aims at label 2, which is never bound");
}

#[test]
fn a_branch_reaches_exactly_as_far_as_its_field() {
    let mut code = vec![0; 1 << 18];
    let mut forward = |words: usize| {
        let mut asm = Assembler::<1>::new(TARGET, &mut code);
        let label = asm.label()?;
        asm.emit(S_BRANCH, label)?;
        asm.emit_bytes(&S_NOP_0.repeat(words - 1))?;
        asm.emit(S_BRANCH, label)?;
        asm.bind(label).and_then(|()| asm.finish()).map(|code| branches(code))
    };
    assert_eq!(forward(0x7fff).unwrap(), [(0, 0x20000), (0x1fffc, 0x20000)]);
    assert_eq!(forward(0x8000).unwrap_err().to_string(), "the branch at 0x0 cannot reach label 0");

    let backward = |words: usize| {
        let mut asm = Assembler::<1>::measuring(TARGET);
        let label = asm.label_here()?;
        asm.emit_bytes(&S_NOP_0.repeat(words - 1))?;
        asm.emit(S_BRANCH, label)
    };
    backward(0x8000).unwrap();
    assert_eq!(backward(0x8001).unwrap_err().kind(), ErrorKind::OutOfReach);
}

#[test]
fn aligning_pads_with_no_ops() {
    let mut code = [0; 32];
    let mut asm = Assembler::<0>::new(TARGET, &mut code);
    asm.emit(S_NOP, 0).unwrap();
    asm.align(16).and_then(|()| asm.align(16)).unwrap();
    let message = format!("an alignment of {} is not a power of two", usize::MAX);
    assert_eq!(asm.align(usize::MAX).unwrap_err().to_string(), message);
    asm.align(12).unwrap_err();
    assert_eq!(asm.align(64).unwrap_err().kind(), ErrorKind::BufferTooSmall);
    assert_eq!(asm.finish().unwrap(), S_NOP_0.repeat(4));
}

#[test]
fn text_has_its_own_labels_and_shares_others() {
    let mut code = [0; 64];
    let mut asm = Assembler::<2>::new(TARGET, &mut code);
    let done = asm.label().unwrap();
    let text = "again:\r\n s_cbranch_execz done // skip\n\n v_add_f32 v0, 10.0, v0\n\
                s_call_b64 s[4:5], done\n s_cbranch_scc0 again\n";
    asm.emit_text(text, &[("done", done)]).unwrap();
    asm.emit(S_BRANCH, done).unwrap();
    asm.emit_text("done: s_endpgm", &[("done", done)]).unwrap();
    assert_eq!(branches(asm.finish().unwrap()), PROGRAM_BRANCHES);
}

#[test]
fn an_error_in_text_points_into_the_whole_text() {
    for (text, kind, culprit) in [
        ("s_nop 0\na: s_branch b", ErrorKind::UnknownSymbol, "b"),
        ("a:\na: s_nop 0", ErrorKind::BadLabel, "a: s_nop 0"),
        ("a: s_branch a+4", ErrorKind::BadLabel, "a: s_branch a+4"),
        ("a:\ns_mov_b32 s0, a", ErrorKind::BadLabel, "s_mov_b32 s0, a"),
        ("s_nop 0\n v_mov_b32 v0, v999", ErrorKind::BadOperand, "v999"),
    ] {
        let error = Assembler::<2>::measuring(TARGET).emit_text(text, &[]).unwrap_err();
        assert_eq!((error.kind(), &text[error.span().unwrap()]), (kind, culprit), "{error}");
    }
}

#[test]
fn an_instruction_for_another_target_is_refused() {
    let nop = gpuisa::build(Target::GFX803, S_NOP, 0).unwrap();
    let error = Assembler::<0>::measuring(TARGET).emit_instruction(&nop).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::NotOnTarget);
}

#[test]
fn a_line_that_does_not_parse_leaves_its_label_free() {
    let mut asm = Assembler::<1>::measuring(TARGET);
    let labels = [("done", asm.label().unwrap())];
    assert!(asm.emit_text("done: s_nope", &labels).is_err());
    assert_eq!(asm.emit_text("done: s_nop 0", &labels), Ok(None));
}

#[test]
fn text_gives_the_first_warning_of_its_lines() {
    let emitted =
        Assembler::<0>::measuring(TARGET).emit_text("v_rcp_f64 v[0:1], 0.1\ns_nop 0", &[]);
    assert_eq!(emitted, Ok(Some(gpuisa::text::Warning::LowWordLost)));
}
