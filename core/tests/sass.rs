//! SASS through the public API. The words and their vendor text are nvdisasm 13.5's.

#![cfg(all(feature = "sm_86", feature = "sm_90", feature = "text"))]

use gpuisa::sass::{Control, Guard, PT, RZ, URZ, c, cx, encoding, modifier, op, p, r, ur};
use gpuisa::text::{Parser, Warning};
use gpuisa::{Argument, Builder, Error, ErrorKind, Instruction, Target, build, decode, scan};

/// `F2FP.PACK_AB R1, R2, R4` with `[B------:R-:W-:-:S01]`.
const PACK: u128 = 0x000f_e200_0000_00ff_0000_0004_0201_723e;

fn parse(target: Target, text: &str) -> Result<Instruction, Error> {
    Parser::new(target).parse(text).map(|parsed| parsed.instruction)
}

fn word(instruction: &Instruction) -> u128 {
    let mut bytes = [0; 16];
    instruction.encode(&mut bytes).unwrap();
    u128::from_le_bytes(bytes)
}

/// The exact text of an sm_86 word, having checked that it assembles to that word.
fn exact(bits: u128) -> String {
    let text = format!("{:#}", decode(Target::SM_86, &bits.to_le_bytes()).unwrap());
    assert_eq!(word(&parse(Target::SM_86, &text).unwrap()), bits, "{text}");
    text
}

#[test]
fn exact_text_shows_what_vendor_text_loses() {
    assert_eq!(exact(PACK), "[B------:R-:W-:-:S01] F2FP.PACK_AB R1, R2, R4 ;");
    let barriers = PACK & !(0x3f << 110) | 2 << 110 | 5 << 113 | 0b100001 << 116;
    assert!(exact(barriers).starts_with("[B0----5:R5:W2:-:S01] "));
    assert!(exact(PACK | 1 << 127).ends_with("R4 {ignored:0x80000000000000000000000000000000} ;"));
    assert!(exact(PACK ^ 1 << 105).ends_with("R4 {illegal} ;"));
    let hidden_reuse = PACK ^ 1 << 109 | 1 << 122;
    assert_eq!(exact(hidden_reuse), "[B------:R-:W-:Y:S01] F2FP.PACK_AB R1, R2.reuse, R4 ;");
    let vendor = decode(Target::SM_86, &hidden_reuse.to_le_bytes()).unwrap().to_string();
    assert_eq!(vendor, "F2FP.PACK_AB R1, R2, R4 ;");
}

#[test]
fn float_immediates_keep_every_bit() {
    let with = |bits: u128| exact(PACK & !(0xffff_ffff << 32 | 0xfff) | 0x83e | bits << 32);
    assert!(with(0x7fc0_0000).ends_with(", +QNAN  ;"));
    assert!(with(0xffc0_1234).ends_with(", -QNAN(0x1234)  ;"));
    assert!(with(0x7f80_0002).ends_with(", +SNAN(0x2)  ;"));
    assert!(with(0x8000_0000).ends_with(", -0.0  ;"));
    assert!(with(1).ends_with(", 1.4012984643248170709e-45 ;"));
    let bits =
        |text| word(&parse(Target::SM_86, &format!("F2FP.PACK_AB R1, R2, {text}")).unwrap()) >> 32;
    let spelled = ["1", "0x3f800000", "0.1", "-0"].map(|text| bits(text) as u32);
    assert_eq!(spelled, [0x3f80_0000, 0x3f80_0000, 0x3dcc_cccd, 0x8000_0000]);
}

#[test]
fn text_without_control_bits_gets_safe_ones_and_a_warning() {
    let parser = Parser::new(Target::SM_90);
    let plain = parser.parse("VIMNMX3 R0, R1, -1, R3, PT").unwrap();
    assert_eq!(plain.warning, Some(Warning::DefaultControl));
    assert_eq!(
        format!("{:#}", plain.instruction),
        "[B012345:R-:W-:Y:S15] VIMNMX3 R0, R1, 0xffffffff, R3, PT ;"
    );
    let reusing = parser.parse("VIMNMX3 R0, R1.reuse, R2, R3, PT").unwrap().instruction;
    assert_eq!(reusing.control(), Some(Control::stalling(11).with_wait_mask(0x3f)));
    assert_eq!(parser.parse(&format!("{reusing:#}")).unwrap().warning, None);
}

#[test]
fn operands_and_modifiers_choose_the_form() {
    let merge = Builder::new(Target::SM_86, op::F2FP)
        .modifiers(&[(modifier::MERGE_C, 1), (modifier::RS, 0)]);
    let built = merge.guard(Guard::when(p(3))).build((RZ, r(2), cx(4, 0xfffc))).unwrap();
    assert_eq!(built.to_string(), "@P3 F2FP.MERGE_C RZ, R2, cx[UR4] [0xfffc] ;");
    assert_eq!(built.form().encoding(), encoding::RRCX);
    assert_eq!(built.modifier(modifier::BF16), Some(0));
    assert_eq!(
        merge.build((r(0), 1.5f32, r(1).high())).unwrap().to_string(),
        "F2FP.MERGE_C R0, 1.5, R1.H1 ;"
    );
    let values = [(modifier::FORMAT, 3), (gpuisa::sass::unnamed(0), 1)];
    let reserved = merge.modifiers(&values);
    assert_eq!(
        reserved.build((r(0), r(1), URZ)).unwrap().to_string(),
        "F2FP.INVALID3.???0 R0, R1, URZ ;"
    );
}

#[test]
fn typed_operands_are_never_rounded_or_truncated() {
    let pack = Builder::new(Target::SM_86, op::F2FP).modifiers(&[(modifier::PACK_AB, 1)]);
    let refused: [Argument; 8] = [
        0.1f64.into(),
        1.into(),
        ur(63).into(),
        r(2).span(2).into(),
        c(32, 0).into(),
        c(0, 2).into(),
        c(0, 1 << 24).into(),
        -r(2),
    ];
    for argument in refused {
        let error = pack.build((r(0), r(1), argument)).unwrap_err();
        assert_eq!(
            (error.kind(), error.operand()),
            (ErrorKind::BadOperand, Some(2)),
            "{argument:?}"
        );
    }
    assert!(build(Target::SM_90, op::VIMNMX3, (r(0), r(1), 1i64 << 32, r(3), PT)).is_err());
}

#[test]
fn errors_in_text_point_at_their_cause() {
    use ErrorKind::*;
    let cases = [
        ("VIMNMX3 R0, R1, R2, R3, PT", NotOnTarget, "VIMNMX3"),
        ("FOO R0", UnknownMnemonic, "FOO"),
        ("F2FP R0, R1, R2", BadModifier, "F2FP"),
        ("F2FP.PACK_AB.U32 R0, R1, R2", BadModifier, "U32"),
        ("F2FP.PACK_AB R0, R1", OperandCount, "F2FP.PACK_AB"),
        ("F2FP.PACK_AB R255, R1, R2", BadOperand, "R255"),
        ("F2FP.PACK_AB R0, R1, 1e39", BadOperand, "1e39"),
        ("F2FP.PACK_AB R0, R1, UR2.reuse", BadOperand, "UR2.reuse"),
        ("@P7 F2FP.PACK_AB R0, R1, R2", BadOperand, "@P7"),
        ("[B------:R-:W-:-:S12] F2FP.PACK_AB R0, R1, R2", BrokenRule, "[B------:R-:W-:-:S12]"),
        ("[B------:R7:W-:Y:S01] F2FP.PACK_AB R0, R1, R2", BadModifier, "[B------:R7:W-:Y:S01]"),
        ("F2FP.PACK_AB R0, R1, R2 {ignored:0x1}", BadModifier, "{ignored:0x1}"),
        ("F2FP.PACK_AB R0, R1, R2 ; F2FP", Syntax, "F2FP"),
    ];
    for (text, kind, place) in cases {
        let error = parse(Target::SM_86, text).unwrap_err();
        assert_eq!((error.kind(), &text[error.span().unwrap()]), (kind, place), "{text}: {error}");
    }
    let absent = parse(Target::SM_86, cases[0].0).unwrap_err();
    assert_eq!(absent.to_string(), "sm_86 does not have VIMNMX3; sm_90 does");
}

#[test]
fn bad_words_say_why_and_keep_their_length() {
    let fault =
        |code: &[u8]| decode(Target::SM_86, code).map_err(|error| (error.kind(), error.length()));
    assert_eq!(fault(&PACK.to_le_bytes()[..15]), Err((ErrorKind::Truncated, Some(16))));
    assert_eq!(fault(&(PACK ^ 1 << 8).to_le_bytes()), Err((ErrorKind::UnknownOpcode, Some(16))));
    assert_eq!(fault(&(PACK | 1 << 79).to_le_bytes()), Err((ErrorKind::IllegalField, Some(16))));
    assert_eq!(scan(Target::SM_86, &PACK.to_le_bytes()).map(|found| found.opcode), Ok(op::F2FP));
}

#[test]
fn setting_the_guard_or_control_changes_only_their_bits() {
    let mut instruction = decode(Target::SM_86, &PACK.to_le_bytes()).unwrap();
    instruction.set_guard(Guard::unless(PT)).unwrap();
    instruction.set_control(Control::stalling(3)).unwrap();
    assert_eq!(word(&instruction) ^ PACK, 1 << 15 | 1 << 106);
}

#[test]
fn each_part_of_the_control_bits_is_set_and_read_alone() {
    let control = Control::stalling(1).with_stall(14).with_yield(true).with_wait_mask(0b110);
    let control = control.with_read_barrier(Some(3)).with_write_barrier(Some(4));
    let parsed = parse(Target::SM_86, "[B-12---:R3:W4:Y:S14] @!P2 LDS R0, [R2]").unwrap();
    assert_eq!(parsed.control(), Some(control));
    assert_eq!((control.stall(), control.yields(), control.wait_mask()), (14, true, 0b110));
    assert_eq!((control.read_barrier(), control.write_barrier()), (Some(3), Some(4)));
    assert_eq!(parsed.guard().map(|it| (it.predicate(), it.is_negated())), Some((p(2), true)));
}

#[test]
fn a_builder_refuses_what_the_opcode_does_not_have() {
    let (mov, operands) = (Builder::new(Target::SM_90, op::MOV), [r(0).into(), r(1).into()]);
    assert_eq!(mov.build(&operands[..]).unwrap().to_string(), "MOV R0, R1 ;");
    for (builder, kind) in [
        (mov.modifiers(&[(modifier::FTZ, 1)]), ErrorKind::BadModifier),
        (mov.encoding(gpuisa::amd::encoding::VOP3), ErrorKind::NotOnTarget),
        (mov.paired(op::MOV, &operands), ErrorKind::NotOnTarget),
    ] {
        assert_eq!(builder.build(&operands[..]).unwrap_err().kind(), kind, "{builder:?}");
    }
}

#[test]
fn a_refused_operand_is_told_its_reason() {
    for (text, reason) in [
        ("FADD R0, R1, +QNAN(0x7fffffff)", "payload must be from 0 to 4194303"),
        ("FADD R0, R1, +SNAN(0x0)", "payload must be from 1 to"),
        ("MOV R0, |R1|", "cannot take an absolute value"),
        ("MOV R0, ~R1", "cannot be inverted"),
        (&format!("MOV R0{}", ", R1".repeat(17)), "too many operands"),
    ] {
        let message = parse(Target::SM_90, text).expect_err(text).to_string();
        assert!(message.contains(reason), "{text}: {message}");
    }
}

#[test]
fn a_missing_modifier_is_told_from_a_wrong_one() {
    for (mnemonic, reason) in [
        ("ISETP.GE", "a modifier is missing, such as .AND"),
        ("ISETP.WIDE", "WIDE does not go with"),
        ("ISETP.GE.LT.AND", "LT does not go with"),
    ] {
        let text = format!("{mnemonic} P0, PT, R1, R2, PT");
        let message = parse(Target::SM_90, &text).expect_err(&text).to_string();
        assert!(message.contains(reason), "{text}: {message}");
    }
}
