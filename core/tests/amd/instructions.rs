//! Building, decoding, printing and parsing, on gfx8 and gfx11.

use gpuisa::ErrorKind::*;
use gpuisa::amd::modifier::{CLAMP, DIM, DMASK, OP_SEL, OP_SEL_HI};
use gpuisa::amd::op::*;
use gpuisa::amd::{AddressList, VCC, WaitCounts, encoding, lit, s, ttmp, v};
use gpuisa::text::{Parser, Printer, Style, Warning};
use gpuisa::{
    Argument, Builder, Flow, Operand, OperandFlags, Target, Value, WaveSize, build, decode,
    instructions, scan,
};

use crate::{bytes, hex, parse, refusal, texts};

const GFX8: Target = Target::GFX803;
const GFX11: Target = Target::GFX1100;

fn wave64() -> Target {
    GFX11.with_wave_size(WaveSize::Wave64).unwrap()
}

#[test]
fn building_takes_the_shortest_form_that_holds_the_operands() {
    assert_eq!(hex(build(GFX8, V_ADD_F32, (v(0), s(2), v(1)))), "02020002");
    assert_eq!(hex(build(GFX8, V_ADD_F32, (v(0), v(1), s(2)))), "000001d101050000");
    assert_eq!(hex(build(GFX8, V_ADD_F32, (v(0), -v(1), v(2)))), "000001d101050220");
    let clamped = Builder::new(GFX11, V_ADD_F32).modifiers(&[(CLAMP, 1)]);
    assert_eq!(hex(clamped.build((v(0), v(1), v(2)))), "008003d501050200");
}

#[test]
fn a_forced_encoding_is_taken_or_refused() {
    let add = |encoding| Builder::new(GFX11, V_ADD_F32).encoding(encoding);
    assert_eq!(hex(add(encoding::VOP3).build((v(0), s(2), v(1)))), "000003d502020200");
    assert_eq!(refusal(add(encoding::VOP2).build((v(0), v(1), s(2)))), (BadOperand, Some(2)));
    assert_eq!(refusal(add(encoding::SDWA).build((v(0), v(1), v(2)))), (NotOnTarget, None));
}

#[test]
fn a_constant_is_inline_where_it_can_be_unless_forced() {
    assert_eq!(hex(build(GFX11, V_ADD_F32, (v(0), 1.0, v(1)))), "f2020006");
    assert_eq!(hex(build(GFX11, V_ADD_F32, (v(0), lit(1.0), v(1)))), "ff0200060000803f");
    let mov = |value: i64| hex(build(GFX8, S_MOV_B32, (s(0), value)));
    assert_eq!([64, 65].map(mov), ["c00080be", "ff0080be41000000"]);
    assert_eq!([-16, 0xffff_fff0].map(mov), ["d00080be"; 2]);
}

#[test]
fn all_operands_share_one_literal_and_gfx8_has_none_in_vop3() {
    let fma = |target, addend| build(target, V_FMA_F32, (v(0), 10.0, v(1), addend));
    assert_eq!(hex(fma(GFX11, 10.0)), "000013d6ff02fe0300002041");
    assert_eq!(fma(GFX11, 10.0).unwrap().literal(), Some(0x4120_0000));
    assert_eq!(refusal(fma(GFX11, 11.0)).1, Some(3));
    assert_eq!(refusal(fma(GFX8, 10.0)), (BadOperand, Some(1)));
}

#[test]
fn typed_numbers_are_never_rounded_or_truncated() {
    assert_eq!(hex(build(GFX8, V_ADD_F32, (v(0), 0.1f32, v(1)))), "ff020002cdcccc3d");
    assert_eq!(hex(build(GFX8, V_FRACT_F64, (v(0).span(2), 1.5))), "ff64007e0000f83f");
    for built in [
        build(GFX8, V_ADD_F32, (v(0), 0.1f64, v(1))),
        build(GFX8, V_ADD_F16, (v(0), 0.1f32, v(1))),
        build(GFX8, V_FRACT_F64, (v(0).span(2), 0.1)),
        build(GFX8, S_MOV_B32, (s(0), 1i64 << 32)),
        build(GFX8, S_MOVK_I32, (s(0), 0x1_0000)),
    ] {
        assert_eq!(refusal(built), (BadOperand, Some(1)));
    }
}

#[test]
fn a_float_operand_takes_bits_but_no_bare_integer() {
    assert_eq!(refusal(build(GFX8, V_ADD_F32, (v(0), 1, v(1)))), (BadOperand, Some(1)));
    assert_eq!(hex(build(GFX8, V_ADD_F32, (v(0), Argument::bits(1), v(1)))), "81020002");
    assert_eq!(hex(parse(GFX8, "v_add_f32 v0, 1, v1")), "81020002");
}

#[test]
fn text_rounds_decimals_and_warns_of_a_lost_low_word() {
    assert_eq!(hex(parse(GFX8, "v_add_f16 v0, 0.1, v1")), "ff02003e662e0000");
    let fract = |text| Parser::new(GFX8).parse(&format!("v_fract_f64 v[0:1], {text}")).unwrap();
    assert_eq!(hex(Ok(fract("0.1").instruction)), "ff64007e9999b93f");
    assert_eq!((fract("0.1").warning, fract("1.5").warning), (Some(Warning::LowWordLost), None));
}

#[test]
fn lane_masks_take_the_width_of_the_wave() {
    let compare = |mask| move |target| hex(build(target, V_CMP_LT_F32, (mask, v(0), v(1))));
    assert_eq!([GFX8, GFX11, wave64()].map(compare(VCC)), ["0003827c", "0003227c", "0003227c"]);
    let in_sgprs = [GFX8, GFX11].map(compare(s(4).lane_mask()));
    assert_eq!(in_sgprs, ["040041d000030200", "040011d400030200"]);
    assert_eq!(texts(GFX11, "0003227c")[0], "v_cmp_lt_f32_e32 vcc_lo, v0, v1");
    assert_eq!(texts(wave64(), "0003227c")[0], "v_cmp_lt_f32_e32 vcc, v0, v1");
}

#[test]
fn a_lane_mask_overlaps_its_whole_pair() {
    let mask = s(4).lane_mask();
    let others = [s(3), s(4), s(5), s(6), s(2).span(2), s(4).span(4), mask, v(4), VCC];
    let expected = [false, true, true, false, false, true, true, false, false];
    assert_eq!(others.map(|other| mask.overlaps(other)), expected);
    assert_eq!(others.map(|other| other.overlaps(mask)), expected);
    let compare = build(GFX11, V_CMP_LT_F32, (VCC, v(0), v(1))).unwrap();
    assert!(compare.writes().any(|written| written.overlaps(VCC)));
}

#[test]
fn wait_counts_take_the_layout_and_limits_of_the_target() {
    let wait = |target, vm| build(target, S_WAITCNT, WaitCounts::NONE.vm(vm).lgkm(0));
    assert_eq!([hex(wait(GFX8, 3)), hex(wait(GFX11, 3))], ["73008cbf", "070c89bf"]);
    assert_eq!(hex(wait(GFX11, 17)), "074489bf");
    assert_eq!(refusal(wait(GFX8, 17)), (BadOperand, Some(0)));
}

#[test]
fn a_renamed_instruction_is_one_opcode() {
    assert_eq!(FLAT_LOAD_DWORD, FLAT_LOAD_B32);
    let load = |target| build(target, FLAT_LOAD_B32, (v(0), v(2).span(2)));
    assert_eq!(texts(GFX8, &hex(load(GFX8)))[0], "flat_load_dword v0, v[2:3]");
    assert_eq!(texts(GFX11, &hex(load(GFX11)))[0], "flat_load_b32 v0, v[2:3]");
    assert_eq!(parse(GFX11, "flat_load_dword v0, v[2:3]"), load(GFX11));
}

#[test]
fn vopd_pairs_two_operations_under_bank_and_parity_rules() {
    let dual = |target, result, source| {
        let second = [v(result).into(), v(source).into(), v(7).into(), 10.0.into()];
        let first = Builder::new(target, V_DUAL_MUL_F32);
        first.paired(V_DUAL_FMAAK_F32, &second).build((v(0), v(1), v(2)))
    };
    assert_eq!(hex(dual(GFX11, 3, 4)), "0105c2c8040f020000002041");
    let built = dual(GFX11, 3, 4).unwrap();
    assert_eq!(built.paired(), Some((V_DUAL_FMAAK_F32, &built.operands()[3..])));
    assert_eq!(refusal(dual(GFX11, 3, 5)), (BrokenRule, Some(4)));
    assert_eq!(refusal(dual(GFX11, 2, 4)).1, Some(3));
    assert_eq!(refusal(dual(wave64(), 3, 4)).0, NotOnTarget);
}

#[test]
fn an_address_list_is_as_long_as_the_modifiers_say() {
    const THREE_DIMENSIONS: i32 = 2;
    let sample = |addresses: &[_]| {
        let list = AddressList::new(addresses).unwrap();
        Builder::new(GFX11, IMAGE_SAMPLE)
            .modifiers(&[(DMASK, 0xf), (DIM, THREE_DIMENSIONS)])
            .build((v(0).span(4), list, s(0).span(8), s(8).span(4)))
    };
    let addresses = [v(4), v(9), v(2)];
    assert_eq!(hex(sample(&addresses)), "090f6cf00400000809020000");
    assert!(sample(&addresses).unwrap().addresses().unwrap().registers().eq(addresses));
    assert_eq!(refusal(sample(&addresses[..2])), (BadOperand, Some(1)));
}

#[test]
fn a_modifier_has_the_default_of_its_opcode() {
    let packed = build(GFX11, V_PK_ADD_F16, (v(0), v(1), v(2)));
    let mixed = build(GFX11, V_FMA_MIX_F32, (v(0), v(1), v(2), v(3)));
    assert_eq!([packed, mixed].map(hex), ["00400fcc01050218", "000020cc01050e04"]);
    assert_eq!([packed, mixed].map(|built| built.unwrap().modifier(OP_SEL_HI)), [Some(3), Some(0)]);
}

#[test]
fn the_constant_bus_counts_distinct_scalar_values() {
    assert_eq!(hex(parse(GFX8, "v_add_f32 v0, s1, s1")), "000001d101020000");
    assert_eq!(hex(parse(GFX11, "v_add_f32 v0, s1, s2")), "000003d501040000");
    for (target, text, operand) in [
        (GFX8, "v_add_f32 v0, s1, s2", 2),
        (GFX11, "v_fma_f32 v0, s1, s2, s3", 3),
        (GFX11, "v_fma_f32 v0, s1, s2, 10.0", 3),
        (GFX11, "v_lshlrev_b64 v[0:1], s1, s[2:3]", 2),
    ] {
        assert_eq!(refusal(parse(target, text)), (BrokenRule, Some(operand)), "{text}");
    }
}

#[test]
fn a_broken_rule_decodes_and_is_marked_in_exact_text() {
    let padding = "v_cndmask_b32_e32 v0, s0, v0, vcc";
    assert_eq!(texts(GFX8, "00000000"), [padding, &format!("{padding} {{illegal}}")]);
    assert_eq!(decode(GFX8, &[0; 4]).unwrap().validate().unwrap_err().kind(), BrokenRule);
    assert_eq!(refusal(parse(GFX8, padding)).0, BrokenRule);
}

#[test]
fn high_halves_fit_one_word_only_below_v128() {
    let add = |result| build(GFX11, V_ADD_F16, (v(result).high(), v(2), v(3).high()));
    assert_eq!([hex(add(1)), hex(add(200))], ["02070365", "c85032d502070200"]);
    assert_eq!(parse(GFX11, "v_add_f16 v1.h, v2.l, v3.h"), add(1));
    assert_eq!(refusal(parse(GFX8, "v_add_f16 v1.h, v2.l, v3.h")), (BadOperand, Some(0)));
}

#[test]
fn a_typed_op_sel_picks_only_the_halves_that_exist() {
    let compare = |op_sel| {
        Builder::new(GFX11, V_CMP_LT_F16).modifiers(&[(OP_SEL, op_sel)]).build((s(0), v(1), v(2)))
    };
    assert_eq!(compare(0b001), build(GFX11, V_CMP_LT_F16, (s(0), v(1).high(), v(2))));
    let message = compare(0b100).unwrap_err().to_string();
    assert!(message.contains("a half of an operand that has none"), "{message}");
}

#[test]
fn true16_is_only_spelling() {
    assert_eq!(hex(parse(GFX11, "v_add_f16 v1, v2.l, v3")), "02070264");
    let print = |true16, code| {
        let (instruction, mut text) = (decode(GFX11, &bytes(code)).unwrap(), [0; 64]);
        let length = Printer::new(Style::Vendor).true16(true16).print(&instruction, &mut text);
        String::from_utf8(text[..length.unwrap()].to_vec()).unwrap()
    };
    assert_eq!(print(true, "02070264"), "v_add_f16_e32 v1.l, v2.l, v3.l");
    assert_eq!(print(false, "02070264"), "v_add_f16_e32 v1, v2, v3");
    assert_eq!(print(false, "02070365"), "v_add_f16_e32 v1.h, v2.l, v3.h");
}

#[test]
fn exact_text_keeps_the_literal_bits_that_vendor_text_loses() {
    let sign_extended = ["v_sub_u16_e32 v15, 0x8000, v7", "v_sub_u16_e32 v15, lit(0xffff8000), v7"];
    assert_eq!(texts(GFX8, "ff0e1e4e0080ffff"), sign_extended);
    assert_eq!(texts(GFX11, "ff0080be01000000"), ["s_mov_b32 s0, lit(0x1)"; 2]);
}

#[test]
fn ignored_bits_are_carried_until_canonical_clears_them() {
    let (with_third_source, plain) = ("000001d101050600", "v_add_f32_e64 v0, v1, v2");
    let exact = format!("{plain} {{ignored:0x4000000000000}}");
    assert_eq!(texts(GFX8, with_third_source), [plain, &exact]);
    let decoded = decode(GFX8, &bytes(with_third_source)).unwrap();
    assert_eq!(decoded.ignored_bits(), 1 << 50);
    assert_ne!(parse(GFX8, plain), Ok(decoded));
    assert_eq!(parse(GFX8, plain), Ok(decoded.canonical()));
    assert!(parse(GFX8, &format!("{plain} {{ignored:0x1}}")).is_err());
}

#[test]
fn bad_bytes_give_their_cause_and_length_and_decoding_goes_on() {
    let fault = |code| {
        let error = decode(GFX11, &bytes(code)).unwrap_err();
        (error.kind(), error.length())
    };
    assert_eq!(fault("000003d5"), (Truncated, Some(8)));
    assert_eq!(fault("ff0080be"), (Truncated, Some(8)));
    assert_eq!(fault("00f080be"), (UnknownOpcode, Some(4)));
    assert_eq!(fault("0000ffd700000000"), (UnknownOpcode, Some(8)));
    assert_eq!(fault("000000fc"), (UnknownOpcode, None));
    assert_eq!(fault("d10080be"), (IllegalField, Some(4)));

    let code = bytes(concat!("0000ffd700000000", "d10080be", "0000b0bf", "ff"));
    let items = instructions(GFX11, &code).map(|(offset, item)| (offset, item.is_ok()));
    assert!(items.eq([(0, false), (8, false), (12, true), (16, false)]));
}

#[test]
fn bad_text_gives_its_cause_and_span() {
    for (line, kind, span, message) in [
        ("v_addd_f32 v0, v1, v2", UnknownMnemonic, "v_addd_f32", "unknown instruction"),
        ("s_clause 1", NotOnTarget, "s_clause", "gfx803 does not have this instruction; gfx1100"),
        ("v_add_f32 v0, v1", OperandCount, "v_add_f32", "must be 3, not 2"),
        ("v_add_f32 v0, v1, v256", BadOperand, "v256", "gfx803 has no v256"),
        ("v_add_f32 v0, s1, s2", BrokenRule, "s2", "one scalar value, and already reads s1"),
        ("s_mov_b64 s[1:2], 0", BrokenRule, "s[1:2]", "must start at a multiple of 2"),
        ("ds_read_b32 v0, v1 offset:-1", BadModifier, "offset:-1", "from 0 to 65535"),
        ("s_mov_b32 s0, nowhere", UnknownSymbol, "nowhere", "unknown symbol"),
    ] {
        let error = parse(GFX8, line).unwrap_err();
        assert_eq!((error.kind(), &line[error.span().unwrap()]), (kind, span), "{line}");
        assert!(error.to_string().contains(message), "{line}: {error}");
    }
}

#[test]
fn encoding_refuses_an_operand_that_does_not_fit_and_writes_nothing() {
    let with = |index, operand: Operand| {
        let mut add = build(GFX8, V_ADD_F32, (v(0), v(1), v(1))).unwrap();
        add.set_operand(index, operand).map(|()| add)
    };
    assert_eq!(hex(with(1, s(2).into())), "02020002");
    assert_eq!(refusal(with(3, v(0).into())).0, OperandCount);
    for (index, operand) in [
        (0, v(256).into()),
        (1, v(2).span(2).into()),
        (1, Value::InlineInteger(65).into()),
        (1, Operand::from(v(2)).with_flags(OperandFlags::NEG)),
        (2, s(2).into()),
    ] {
        let mut code = [0xaa; 8];
        let error = with(index, operand).unwrap().encode(&mut code).unwrap_err();
        assert_eq!((error.kind(), error.operand(), code), (BadOperand, Some(index), [0xaa; 8]));
    }
    let too_short = with(0, v(1).into()).unwrap().encode(&mut [0; 3]).unwrap_err();
    assert_eq!((too_short.kind(), too_short.length()), (BufferTooSmall, Some(4)));
}

#[test]
fn scanning_and_decoding_tell_where_execution_goes() {
    for (code, opcode, flow, target) in [
        ("ff0080be41000000", S_MOV_B32, Flow::Next, None),
        ("feffa0bf", S_BRANCH, Flow::Branch, Some(0xfc)),
        ("0300a1bf", S_CBRANCH_SCC0, Flow::ConditionalBranch, Some(0x110)),
        ("004880be", S_SETPC_B64, Flow::IndirectBranch, None),
        ("030000ba", S_CALL_B64, Flow::Call, Some(0x110)),
        ("024980be", S_SWAPPC_B64, Flow::IndirectCall, None),
        ("020090bf", S_TRAP, Flow::Trap, None),
        ("0000b0bf", S_ENDPGM, Flow::End, None),
    ] {
        let code = bytes(code);
        let (scanned, decoded) = (scan(GFX11, &code).unwrap(), decode(GFX11, &code).unwrap());
        assert_eq!((scanned.opcode, scanned.flow, scanned.length), (opcode, flow, code.len()));
        assert_eq!((decoded.flow(), decoded.branch_target(0x100)), (flow, target));
    }
}

#[test]
fn an_upper_case_symbol_is_not_taken_for_a_register() {
    use gpuisa::text::{Parser, Symbol};
    let symbols = |name: &str| (name == "S0").then_some(Symbol::Constant(3));
    let parser = Parser::new(Target::GFX1100).symbols(&symbols);
    let text = |line| parser.parse(line).unwrap().instruction.to_string();
    assert_eq!(text("s_mov_b32 s0, S0"), "s_mov_b32 s0, 3");
    assert_eq!(text("s_mov_b32 s0, S1"), "s_mov_b32 s0, s1");
}

#[test]
fn braces_and_double_minus_signs_read_as_in_llvm_mc() {
    let parse = |line| gpuisa::text::Parser::new(Target::GFX803).parse(line);
    let same = |left, right| assert_eq!(parse(left).unwrap(), parse(right).unwrap());
    same("s_getreg_b32 s0, {id: 1, offset: 2, size: 3}", "s_getreg_b32 s0, hwreg(1, 2, 3)");
    same("s_mov_b32 s0, --3", "s_mov_b32 s0, 3");
    assert!(parse("v_ceil_f32 v0, --1").is_err());
}

#[test]
fn typed_signs_apply_in_order_as_in_text() {
    let add = |source: Argument| build(GFX11, V_ADD_F32, (v(0), source, ttmp(3)));
    for (source, text) in [(-v(1).abs(), "-|v1|"), ((-v(1)).abs(), "|v1|"), (-(-v(1)), "v1")] {
        assert_eq!(add(source), parse(GFX11, &format!("v_add_f32 v0, {text}, ttmp3")));
    }
    assert_eq!(refusal(add(!v(1))), (BadOperand, Some(1)));
}

#[test]
fn setting_an_operand_never_changes_the_length() {
    let mut moved = build(GFX8, S_MOV_B32, (s(0), 65)).unwrap();
    moved.set_operand(1, s(1)).unwrap();
    let error = moved.encode(&mut [0; 8]).unwrap_err();
    assert_eq!(error.to_string(), "adding or removing the literal would change the length");
}

#[test]
fn a_guard_or_control_bits_are_refused_and_not_dropped() {
    use gpuisa::sass::{Control, Guard};
    let barrier = Builder::new(GFX11, S_BARRIER);
    assert_eq!(refusal(barrier.guard(Guard::ALWAYS).build(())).0, BadModifier);
    assert_eq!(refusal(barrier.control(Control::stalling(1)).build(())).0, BadModifier);
}

#[test]
fn an_atomic_writes_its_data_only_if_it_returns_there() {
    for (line, written) in [
        ("buffer_atomic_add v1, off, s[0:3], 0 glc", &["v1"][..]),
        ("buffer_atomic_add v1, off, s[0:3], 0", &[]),
        ("buffer_store_dword v1, off, s[0:3], 0 glc", &[]),
        ("flat_atomic_add v0, v[2:3], v1 glc", &["v0"]),
        ("flat_atomic_add v[2:3], v1", &[]),
    ] {
        let instruction = parse(Target::GFX803, line).unwrap();
        let writes = Vec::from_iter(instruction.writes().map(|register| register.to_string()));
        assert_eq!(writes, written, "{line}");
    }
}
