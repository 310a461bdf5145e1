//! SASS's control bits: the default ones, those of CUDA 12.8's listings, and those around a patch.

#![cfg(all(feature = "sass", feature = "text"))]

use gpuisa::patch::{Detour, Patcher, Trampolines};
use gpuisa::sass::{Control, modifier, op, r};
use gpuisa::text::Parser;
use gpuisa::{Assembler, Builder, Error, ErrorKind, Target, Value, instructions};

const HMMA: &str = "HMMA.16816.F32 R8, R4, R4, R8";
const NO_OP: &str = "[B012345:R-:W-:Y:S15] NOP ;";

/// Instructions that `|` separates.
fn assemble(target: Target, text: &str) -> Result<Vec<u8>, Error> {
    let mut code = [0; 512];
    let mut asm = Assembler::<4>::new(target, &mut code);
    asm.emit_text(&text.replace('|', "\n"), &[])?;
    Ok(asm.finish()?.to_vec())
}

fn controls(target: Target, code: &[u8]) -> Vec<Control> {
    instructions(target, code).map(|(_, it)| it.unwrap().control().unwrap()).collect()
}

fn listing(code: &[u8]) -> Vec<String> {
    instructions(Target::SM_90, code).map(|(_, it)| format!("{:#}", it.unwrap())).collect()
}

fn branch_targets(code: &[u8]) -> Vec<u64> {
    let all = instructions(Target::SM_90, code);
    all.filter_map(|(offset, it)| it.unwrap().branch_target(offset as u64)).collect()
}

#[test]
fn default_code_waits_as_long_as_ptxas_does() {
    for (target, text, cycles) in [
        (Target::SM_86, HMMA, 24),
        (Target::SM_90, "IMMA.16832.S8.S8 R8, R4.reuse.ROW, R2.COL, R8", 24),
        (Target::SM_100, HMMA, 20),
        (Target::SM_120, "HMMA.16816.F32 R8, R4, R2.reuse, R8", 29),
        (Target::SM_90, "ISETP.GE.AND P0, PT, R1.reuse, R2, PT", 13),
        (Target::SM_90, "IADD3 R0, P0, R1.reuse, R2, RZ", 13),
        (Target::SM_90, "R2P PR, R1.reuse, 0x3", 13),
        (Target::SM_100, "R2UR UR4, R1.reuse", 14),
    ] {
        let code = assemble(target, text).unwrap();
        let stalls: u8 = controls(target, &code).iter().map(|it| it.stall()).sum();
        assert!((cycles..cycles + 15).contains(&stalls), "{target} {text}: {stalls}");
    }
}

#[test]
fn what_a_stall_covers_gets_no_no_op() {
    for text in ["ISETP.GE.AND P0, PT, R1, R2, PT", "IADD3 R0, R1.reuse, R2, RZ"] {
        assert_eq!(assemble(Target::SM_90, text).unwrap().len(), 16, "{text}");
    }
}

#[test]
fn default_code_has_the_barriers_of_its_architecture() {
    let barriers = |target, text| {
        let control = controls(target, &assemble(target, text).unwrap())[0];
        (control.write_barrier(), control.read_barrier())
    };
    assert_eq!(barriers(Target::SM_75, "HMMA.1688.F32 R8, R4, R4, R8"), (Some(0), Some(1)));
    assert_eq!(barriers(Target::SM_100, "IMMA.16832.S8.S8 R8, R4.ROW, R2.COL, R8").0, Some(0));
    assert_eq!(barriers(Target::SM_86, "R2UR UR4, R1"), (Some(0), Some(1)));
    assert_eq!(barriers(Target::SM_90, "R2UR UR4, R1"), (None, None));
    assert_eq!(barriers(Target::SM_90, "BAR.SYNC R1, R1"), (None, Some(1)));
}

#[test]
fn a_call_for_one_instruction_that_needs_a_no_op_asks_for_control_bits() {
    let message = "this HMMA takes 24 cycles, but can stall for only 15: give its control bits";
    let parser = Parser::new(Target::SM_90);
    assert_eq!(parser.parse(HMMA).unwrap_err().to_string(), message);
    assert_eq!(parser.in_stream().parse(HMMA).unwrap().no_ops, 1);

    let modifiers = [(modifier::_16816, 1), (modifier::F32, 1)];
    let builder = Builder::new(Target::SM_90, op::HMMA).modifiers(&modifiers);
    let operands = (r(8), r(4), r(4), r(8));
    assert_eq!(builder.build(operands).unwrap_err().to_string(), message);
    assert!(builder.control(Control::stalling(1)).build(operands).is_ok());

    let mut code = [0; 48];
    let mut asm = Assembler::<0>::new(Target::SM_90, &mut code);
    asm.emit_with(builder, operands).unwrap();
    assert_eq!(asm.emit_with(builder, operands).unwrap_err().kind(), ErrorKind::BufferTooSmall);
    assert_eq!(listing(asm.finish().unwrap())[1..], [NO_OP]);
}

#[test]
fn a_branch_follows_its_line_past_the_no_ops() {
    let numbers = format!("@P0 BRA 0x30|{HMMA}|{HMMA}|@P1 BRA 0x20|BRA 0x50");
    let labels = format!("@P0 BRA `(b)|{HMMA}|a: {HMMA}|b: @P1 BRA `(a)|BRA `(c)|c:");
    for text in [numbers, labels] {
        assert_eq!(branch_targets(&assemble(Target::SM_90, &text).unwrap()), [0x50, 0x30, 0x70]);
    }
}

#[test]
fn no_no_op_moves_an_address_that_the_code_holds() {
    for holder in ["BRX R2 -0x10", "LEPC R2", "RET.REL.NODEC R20 0x0", "a: CALL.REL.NOINC `(a)"] {
        assert!(assemble(Target::SM_90, &format!("{holder}|FADD R0, R1, R2")).is_ok());
        for text in [format!("{holder}|{HMMA}"), format!("{HMMA}|{holder}")] {
            let error = assemble(Target::SM_90, &text).unwrap_err().to_string();
            assert!(error.ends_with("give control bits"), "{text}: {error}");
        }
    }
}

#[test]
fn no_no_op_comes_under_a_branch_that_was_given_as_a_distance() {
    let mut asm = Assembler::<0>::measuring(Target::SM_90);
    asm.emit(op::BRA, Value::Branch(16)).unwrap();
    assert_eq!(asm.emit_text(HMMA, &[]).unwrap_err().kind(), ErrorKind::BrokenRule);
    asm.emit(op::NOP, ()).unwrap();
    asm.emit_text(HMMA, &[]).unwrap();
    assert_eq!(asm.emit(op::BRA, Value::Branch(-32)).unwrap_err().kind(), ErrorKind::BrokenRule);
    asm.emit(op::BRA, Value::Branch(-16)).unwrap();
}

/// The words are those beside the text in nvdisasm 12.8's listings.
#[test]
fn annotations_state_control_bits() {
    const SHIFT: &str = "IMAD.SHL.U32 R26, R0, 0x40, RZ";
    const LOAD: &str = "LDG.E.128 R4, desc[UR6][R26.64]";
    const ATOM: &str = "ATOM.E.ADD.64.STRONG.GPU P1, R12, desc[UR4][R18.64+0x40], R20";
    for (text, annotations, high) in [
        (LOAD, "&req={4} &wr=0x2  ?trans4;", 0x010e_a800),
        (LOAD, "&wr=0x2; // ?trans1", 0x000e_8000),
        (LOAD, "&wr=0x2 ?trans2 ?BARRIER_EXEMPT", 0x140e_a400),
        (ATOM, "&wr_early=0x1 &wr=0x5 ?trans1;", 0x0003_6200),
        (SHIFT, "?WAIT12_END_GROUP;", 0x000f_d800),
        (SHIFT, "?WAIT2_END_GROUP ?BATCH_START;", 0x040f_c400),
        (SHIFT, "?trans2 ?PM2;", 0x000f_e480),
        ("MOV R0, 0x10", "&req={5,3,0} ?trans1", 0x029f_e200),
    ] {
        let parsed = Parser::new(Target::SM_120).parse(&format!("{text} {annotations}")).unwrap();
        let mut bytes = [0; 16];
        parsed.instruction.encode(&mut bytes).unwrap();
        assert_eq!(u128::from_le_bytes(bytes) >> 96, high, "{annotations}");
        assert_eq!((parsed.instruction.to_string(), parsed.warning), (format!("{text} ;"), None));
    }
}

#[test]
fn a_bad_annotation_is_pointed_at() {
    for (line, place) in [
        ("NOP &req={9} ?trans1", "&req={9"),
        ("NOP &wr=0x7 ?trans1", "&wr=0x7 ?trans1"),
        ("NOP ?trans1 ?WAIT2_END_GROUP", "?WAIT2_END_GROUP"),
        ("NOP ?trans1 ?later", "?later"),
        ("NOP ?trans12", "?trans12"),
        ("[B------:R-:W-:-:S01] NOP ?trans1", "[B------:R-:W-:-:S01]"),
    ] {
        let error = Parser::new(Target::SM_120).parse(line).unwrap_err();
        assert_eq!(&line[error.span().unwrap()], place, "{error}");
    }
}

const SITE: &str = "[B-1--4-:R-:W-:-:S09] FADD R0, R1, R2";

#[test]
fn a_replacement_waits_for_what_the_site_did() {
    let replaced = |text| {
        let (mut code, new) = (assemble(Target::SM_90, SITE)?, assemble(Target::SM_90, text)?);
        Patcher::new(Target::SM_90, &mut code).replace(0, &new).map(|()| listing(&code).concat())
    };
    let multiply = replaced("[B0-----:R-:W-:-:S04] FMUL R0, R1, R2");
    assert_eq!(multiply.unwrap(), "[B01--4-:R-:W-:-:S04] FMUL R0, R1, R2 ;");
    assert_eq!(replaced("").unwrap(), "[B-1--4-:R-:W-:-:S09] NOP ;");
    let cannot_wait = replaced("WARPGROUP.DEPBAR.LE gsb0, 0x0");
    assert_eq!(cannot_wait.unwrap_err().kind(), ErrorKind::BadSite);
}

#[test]
fn the_next_instruction_waits_for_a_replacement_with_default_barriers() {
    let mut code = assemble(Target::SM_90, &format!("{SITE}|{SITE}")).unwrap();
    let load = assemble(Target::SM_90, "LDS R0, [R1]").unwrap();
    Patcher::new(Target::SM_90, &mut code).replace(0, &load).unwrap();
    assert_eq!(controls(Target::SM_90, &code)[1].wait_mask(), 0b1_0011);
}

#[test]
fn a_detour_runs_behind_the_waits_of_the_site_and_is_waited_for() {
    let (mut code, mut space) = (assemble(Target::SM_90, SITE).unwrap(), [0; 128]);
    let [before, after] =
        ["S2R R1, SR_TID.X", "STS [R1], R0"].map(|it| assemble(Target::SM_90, it).unwrap());
    let mut trampolines = Trampolines::new(&mut space, 0x100);
    let mut patcher = Patcher::new(Target::SM_90, &mut code);
    patcher.divert(0, Detour::around(&before, &after), &mut trampolines).unwrap();
    let waits =
        |code| Vec::from_iter(controls(Target::SM_90, code).iter().map(|it| it.wait_mask()));
    assert_eq!(waits(&code), [0b1_0010]);
    assert_eq!(waits(trampolines.code()), [0b11_1111, 0b1_0011, 0b11_1111, 0b10]);
}
