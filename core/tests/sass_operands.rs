//! SASS's kinds of operand, and what text leaves out. The words and their text are nvdisasm 13.5's.

#![cfg(all(feature = "sm_86", feature = "sm_90", feature = "sm_120", feature = "text"))]

use gpuisa::inspect::{AddressSpace, MemoryOperation};
use gpuisa::sass::{Address, Guard, Keyword, PT, RZ, Space, Suffix};
use gpuisa::sass::{at, c, keyword, modifier, op, p, r, suffix, up, ur};
use gpuisa::text::{Parser, Printer, Style};
use gpuisa::{Assembler, Builder, ErrorKind, Flow, Instruction, Target, Value, build, decode};

fn parse(target: Target, text: &str) -> Instruction {
    Parser::new(target).parse(text).unwrap_or_else(|error| panic!("{text}: {error}")).instruction
}

fn word(instruction: &Instruction) -> u128 {
    let mut bytes = [0; 16];
    instruction.encode(&mut bytes).unwrap();
    u128::from_le_bytes(bytes)
}

#[test]
fn an_alias_is_a_spelling_of_the_operands() {
    let print = |number: i32| {
        let unsigned = Builder::new(Target::SM_90, op::IMAD).modifiers(&[(modifier::U32, 1)]);
        unsigned.build((r(0), r(1), number, RZ)).unwrap().to_string()
    };
    assert_eq!(print(1), "IMAD.MOV.U32 R0, R1, 0x1, RZ ;");
    assert_eq!(print(0x8000), "IMAD.SHL.U32 R0, R1, 0x8000, RZ ;");
    assert_eq!(print(0x10000), "IMAD.U32 R0, R1, 0x10000, RZ ;");
    let spelled =
        ["IMAD.MOV R0, RZ, RZ, R3", "IMAD R0, RZ, RZ, R3"].map(|text| parse(Target::SM_90, text));
    assert_eq!(spelled[0], spelled[1]);
    let error = Parser::new(Target::SM_90).parse("IMAD.MOV R0, R1, R2, R3").unwrap_err();
    assert_eq!((error.kind(), error.span()), (ErrorKind::BadModifier, Some(5..8)));
}

#[test]
fn exact_text_says_which_of_two_optional_predicates_is_set() {
    let second = build(Target::SM_90, op::IADD3, (r(5), PT, p(1), r(5), r(3), RZ)).unwrap();
    assert_eq!(second.to_string(), "IADD3 R5, P1, R5, R3, RZ ;");
    assert!(format!("{second:#}").ends_with("IADD3 R5, PT, P1, R5, R3, RZ ;"));
    let first = parse(Target::SM_90, "IADD3 R5, P1, R5, R3, RZ");
    assert_eq!(first.operands()[1..3], [p(1).into(), PT.into()]);
}

#[test]
fn text_gets_the_ignored_bits_that_the_compiler_sets() {
    let compiled = [
        (
            "[B------:R-:W-:-:S01] BAR.SYNC.DEFER_BLOCKING 0x0",
            0x000f_e200_0001_0000_0000_0000_0000_7b1d,
        ),
        ("[B------:R-:W-:-:S01] IADD3 R1, R1, -0x8, RZ", 0x000f_e200_07ff_e0ff_ffff_fff8_0101_7810),
        (
            "[B------:R-:W-:-:S01] IMAD.MOV.U32 R2, RZ, RZ, R3",
            0x000f_e200_078e_0003_0000_00ff_ff02_7224,
        ),
    ];
    for (text, bits) in compiled {
        assert_eq!(word(&parse(Target::SM_90, text)), bits, "{text}");
    }
}

#[test]
fn a_hidden_descriptor_is_never_guessed() {
    let error = Parser::new(Target::SM_86).parse("LDG.E R5, [R22.64]").unwrap_err();
    assert_eq!(error.span(), Some(10..18));
    assert!(error.to_string().contains("hidden[UR4][R2.64]"), "{error}");
    let load = parse(Target::SM_86, "LDG.E R5, hidden[UR10][R22.64]");
    assert_eq!(load.to_string(), "LDG.E R5, [R22.64] ;");
    assert!(format!("{load:#}").ends_with("LDG.E R5, hidden[UR10][R22.64] ;"));
}

#[test]
fn text_that_may_or_may_not_hide_a_descriptor_must_say_which() {
    let line = "LDGSTS.E.BYPASS.128 [R1], [R2.64]";
    let error = Parser::new(Target::SM_86).parse(line).unwrap_err();
    assert!(error.to_string().contains("hidden[UR4][R2.64]"), "{error}");
    let without = parse(Target::SM_86, &format!("{line} {{twin:0x0}}"));
    assert!(format!("{without:#}").ends_with("[R2.64] {twin:0x0} ;"), "{without:#}");
    assert_eq!(parse(Target::SM_90, line).to_string(), without.to_string());
}

#[test]
fn a_modifier_of_another_architecture_names_that_one() {
    let error = Parser::new(Target::SM_90).parse("BSSY.RECONVERGENT B15, 0x100").unwrap_err();
    assert_eq!(error.to_string(), "sm_90 does not have BSSY with these modifiers; sm_100 does");
    assert_eq!(error.span(), Some(5..17));
}

#[test]
fn addresses_are_typed_and_leave_out_what_nvdisasm_leaves_out() {
    let shared = |address| build(Target::SM_90, op::LDS, (r(0), address)).map(|it| it.to_string());
    assert_eq!(shared(at(r(2)).plus(-16)).unwrap(), "LDS R0, [R2+-0x10] ;");
    assert_eq!(shared(at(RZ).plus(-16)).unwrap(), "LDS R0, [0xfffff0] ;");
    assert_eq!(shared(at(ur(4))).unwrap(), "LDS R0, [UR4] ;");
    assert_eq!(shared(at(r(2)).plus(1 << 23)).unwrap_err().operand(), Some(1));
    let store = parse(Target::SM_90, "STG.E.64 desc[UR4][R2.64 - 8], R6");
    let Value::Address(address) = store.operands()[0].value() else { panic!("{store:?}") };
    assert_eq!(
        (address.space(), address.handle(), address.base()),
        (Space::Descriptor, Some(ur(4)), Some(r(2)))
    );
    assert_eq!((address.offset(), store.operands()[0].suffix()), (-8, Some(suffix::_64)));
    let access = store.memory().unwrap();
    assert_eq!((access.operation, access.space), (MemoryOperation::Store, AddressSpace::Global));
    assert_eq!(
        build(Target::SM_90, op::LDC, (r(1), c(0, 0x28))).unwrap().to_string(),
        "LDC R1, c[0x0][0x28] ;"
    );
}

#[test]
fn floats_have_the_type_of_their_operand() {
    let value = |text, index: usize| parse(Target::SM_90, text).operands()[index].value();
    assert_eq!(value("HADD2 R0, R1, 1, -2", 3), Value::Float16(0xc000));
    assert_eq!(value("HADD2.BF16_V2 R0, R1, 1, -INF", 3), Value::BFloat16(0xff80));
    assert_eq!(value("DADD R0, R2, 1.5", 2), Value::Float64High(0x3ff8_0000));
    let error = Parser::new(Target::SM_90).parse("DADD R0, R2, 0.1").unwrap_err();
    assert_eq!(error.to_string(), "the field does not hold all bits of this float");
    let payload = parse(Target::SM_90, "HADD2 R0, R1, 0x7e01, +QNAN");
    assert_eq!(payload.to_string(), "HADD2 R0, R1, +QNAN , +QNAN  ;");
    assert!(format!("{payload:#}").ends_with("R1, 0x7e01, +QNAN  ;"));
}

#[test]
fn types_keep_their_order_and_other_modifiers_need_not() {
    let text = |text| parse(Target::SM_90, text).to_string();
    assert_eq!(text("FADD.SAT.RZ.FTZ R0, R1, R2"), "FADD.FTZ.RZ.SAT R0, R1, R2 ;");
    assert_eq!(text("F2F.F64.F32 R0, R2"), "F2F.F64.F32 R0, R2 ;");
    assert_eq!(text("F2F.RZ.F32.F64 R0, R2"), "F2F.F32.F64.RZ R0, R2 ;");
    assert!(Parser::new(Target::SM_90).parse("F2FP.F32.F16.PACK_AB R0, R1, R2").is_err());
}

#[test]
fn the_uniform_zero_register_is_one_value_however_wide_its_field() {
    let field = |target| word(&parse(target, "UMOV URZ, 0x1")) >> 16 & 0xff;
    assert_eq!([Target::SM_90, Target::SM_120].map(field), [63, 255]);
    assert!(Parser::new(Target::SM_90).parse("UMOV UR63, 0x1").is_err());
    assert_eq!(parse(Target::SM_120, "UMOV UR63, 0x1").operands()[0], ur(63).into());
}

#[test]
fn branches_aim_at_labels_and_print_as_addresses() {
    let mut code = [0; 48];
    let mut assembler = Assembler::<1>::new(Target::SM_90, &mut code);
    assembler.emit(op::S2R, (r(0), keyword::SR_TID_X)).unwrap();
    let again = assembler.label_here().unwrap();
    assembler.emit(op::NOP, ()).unwrap();
    assembler.emit(op::BRA, again).unwrap();
    let mut branch = decode(Target::SM_90, &assembler.finish().unwrap()[32..]).unwrap();
    assert_eq!((branch.flow(), branch.branch_target(32)), (Flow::Branch, Some(16)));
    let mut text = [0; 64];
    let length = Printer::new(Style::Vendor).address(0x120).print(&branch, &mut text).unwrap();
    assert_eq!(&text[..length], b"BRA 0x110 ;");
    branch.set_guard(Guard::when(p(0))).unwrap();
    assert_eq!(branch.flow(), Flow::ConditionalBranch);
}

#[test]
fn wide_values_and_late_operands_are_kept() {
    let call = parse(Target::SM_90, "CALL.ABS.NOINC 0x123456789ab0");
    assert_eq!(
        (call.operands()[1].value(), call.wide_value(1)),
        (Value::Wide, Some(0x1234_5678_9ab0))
    );
    let text = "TEX.LL P1, R4, R2, R0, R6, UR8, 0x3, ARRAY_2D, 0x5 ;";
    let texture = parse(Target::SM_90, text);
    assert_eq!((texture.to_string().as_str(), texture.operands().len()), (text, 9));
    assert_eq!(texture.operand_count(), 9);
    assert_eq!(texture.operand(8).map(|operand| operand.value()), Some(Value::Immediate(5)));
}

#[test]
fn default_control_bits_guard_what_can_finish_at_any_time() {
    let control = |text| format!("{:#}", parse(Target::SM_90, text))[..21].to_owned();
    assert_eq!(control("LDS R0, [R2]"), "[B012345:R1:W0:Y:S15]");
    assert_eq!(control("STS [R2], R0"), "[B012345:R1:W-:Y:S15]");
    assert_eq!(control("FADD R0, R1, R2"), "[B012345:R-:W-:Y:S15]");
    let error = Parser::new(Target::SM_90).parse("[B------:R-:W0:-:S01] EXIT").unwrap_err();
    assert_eq!(error.to_string(), "this instruction cannot set a write barrier");
}

#[test]
fn a_guard_or_a_predicate_makes_a_flow_conditional() {
    for (text, flow) in [
        ("EXIT", Flow::End),
        ("EXIT.KEEPREFCOUNT", Flow::End),
        ("@P0 EXIT", Flow::ConditionalEnd),
        ("EXIT P1", Flow::ConditionalEnd),
        ("RET.REL.NODEC R20 0x0", Flow::IndirectBranch),
        ("@!P0 RET.REL.NODEC R20 0x0", Flow::ConditionalIndirectBranch),
    ] {
        let instruction = parse(Target::SM_90, text);
        let scanned = gpuisa::scan(Target::SM_90, &word(&instruction).to_le_bytes()).unwrap();
        assert_eq!((instruction.flow(), scanned.flow), (flow, flow), "{text}");
    }
}

#[test]
fn an_address_that_no_form_holds_is_refused_and_never_becomes_zero() {
    let load = |address: Address| build(Target::SM_90, op::LDS, (r(0), address));
    let too_far = at(r(2)).with_register(ur(4)).plus(1 << 24);
    for address in
        [too_far, too_far.with_register(r(3)), at(r(300)), at(p(0)), at(p(0)).with_register(r(2))]
    {
        assert_eq!(load(address).unwrap_err().kind(), ErrorKind::BadOperand, "{address:?}");
    }
    for text in ["LDS R0, [R2+UR4+0x1000000]", "LDS R0, tmem[R2]", "LDS R0, gdesc[R2+UR4]"] {
        assert!(Parser::new(Target::SM_90).parse(text).is_err(), "{text}");
    }
    let lone_offset = Address::from_parts(Space::Memory, None, None, None, 0x10);
    assert_eq!(load(lone_offset).unwrap().to_string(), "LDS R0, [0x10] ;");
}

#[test]
fn typed_operands_are_those_of_the_text() {
    let (global, descriptor) = (Builder::new(Target::SM_90, op::LDG), at(r(2)).through(ur(4)));
    let address = descriptor.plus(16).with_suffix(suffix::_64);
    let select = (ur(4), ur(5), ur(6), !up(1));
    for (built, text) in [
        (
            global.modifiers(&[(modifier::E, 1)]).build((PT, r(0), address, PT)),
            "LDG.E R0, desc[UR4][R2.64+0x10]",
        ),
        (
            build(Target::SM_90, op::FADD, (r(0), r(1).reuse(), -r(2).abs())),
            "FADD R0, R1.reuse, -|R2|",
        ),
        (build(Target::SM_90, op::USEL, select), "USEL UR4, UR5, UR6, !UP1"),
    ] {
        assert_eq!(built, Ok(parse(Target::SM_90, text)), "{text}");
    }
}

#[test]
fn keywords_and_suffixes_are_found_by_their_whole_name() {
    assert_eq!(Keyword::from_name("SR_TID.X"), Some(keyword::SR_TID_X));
    assert_eq!(Keyword::from_name("SR_TID."), None);
    assert_eq!(suffix::H0_H0.name().and_then(Suffix::from_name), Some(suffix::H0_H0));
}

#[test]
fn an_address_is_as_wide_as_its_widest_register() {
    for (text, width) in [
        ("LDS R0, [R2]", 32),
        ("LDS R0, [R2+UR4]", 32),
        ("LDG.E R0, desc[UR4][R2.64]", 64),
        ("LDG.E R0, [R2]", 64),
        ("LDG.E R0, [R2.U32+UR4]", 64),
    ] {
        let load = parse(Target::SM_90, text);
        let address = load.operands().iter().position(|it| matches!(it.value(), Value::Address(_)));
        assert_eq!(load.operand_info(address.unwrap()).unwrap().width, width, "{text}");
    }
}
