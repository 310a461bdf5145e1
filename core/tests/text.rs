//! Parts of an instruction as text.

use gpuisa::text::{Parser, Printer, Style};
use gpuisa::{ErrorKind, Instruction, Target};

fn parsed(target: Target, text: &str) -> Instruction {
    Parser::new(target).parse(text).unwrap().instruction
}

fn operands(instruction: &Instruction) -> Vec<String> {
    let (printer, mut buffer) = (Printer::new(Style::Vendor), [0; Printer::MAX_LENGTH]);
    let text = |index| match printer.print_operand(instruction, index, &mut buffer) {
        Ok(length) => Some(String::from_utf8(buffer[..length].into()).unwrap()),
        Err(error) => {
            assert_eq!(error.kind(), ErrorKind::OperandCount);
            None
        }
    };
    (0..).map_while(text).collect()
}

#[test]
fn each_operand_prints_alone_even_where_the_text_leaves_it_out() {
    let fma = parsed(Target::GFX1100, "v_fma_f32 v0, -|s1|, 0x1234, 0.5");
    assert_eq!(operands(&fma), ["v0", "-|s1|", "0x1234", "0.5"]);
    let add = parsed(Target::SM_90, "IADD3 R5, -R5, 0x3, RZ");
    assert_eq!(operands(&add), ["R5", "PT", "PT", "-R5", "0x3", "RZ"]);
}

#[test]
fn registers_display_at_their_whole_width() {
    let names = |it: Instruction| Vec::from_iter(it.registers().map(|it| it.register.to_string()));
    let compare = parsed(Target::GFX1100, "v_cmp_eq_u64 vcc_lo, s[2:3], v[4:5]");
    assert_eq!(names(compare), ["vcc_lo", "s[2:3]", "v[4:5]", "exec_lo"]);
    assert_eq!(
        [gpuisa::sass::RZ, gpuisa::sass::r(2).span(2)].map(|it| it.to_string()),
        ["RZ", "R[2:3]"]
    );
}

#[test]
fn only_an_instruction_that_takes_its_own_address_reads_the_pc() {
    assert!(parsed(Target::GFX900, "s_getpc_b64 s[0:1]").reads_pc());
    assert!(parsed(Target::SM_86, "LEPC R20").reads_pc());
    assert!(!parsed(Target::GFX900, "s_setpc_b64 s[0:1]").reads_pc());
    assert!(!parsed(Target::SM_86, "EXIT").reads_pc());
}

#[test]
fn sass_parses_in_upper_case() {
    for text in [
        "FFMA R0, R1.reuse, c[0x0][0x160], R2",
        "LDG.E R0, desc[UR4][R2.64+0xa0]",
        "BRX R2 -0x10",
        "RPCMOV.32 R1, Rpc.HI",
    ] {
        assert_eq!(parsed(Target::SM_90, &text.to_uppercase()), parsed(Target::SM_90, text));
    }
}

#[test]
fn a_message_names_the_nearest_chip_and_the_legal_range() {
    for (text, message) in [
        ("v_dot2_f32_f16 v0, v1, v2, v3", "gfx900 does not have v_dot2_f32_f16; gfx906 does"),
        ("flat_load_dword v0, v[0:1] offset:8192", "offset must be from 0 to 4095"),
    ] {
        let error = gpuisa::text::Parser::new(Target::GFX900).parse(text).unwrap_err();
        assert_eq!(error.to_string(), message);
    }
}

#[test]
fn a_name_that_is_only_for_vop3_takes_no_other_suffix() {
    let parse = |text| gpuisa::text::Parser::new(Target::GFX700).parse(text);
    assert_eq!(parse("v_add_co_u32_e64 v2, vcc, s0, v2").unwrap().instruction.length(), 8);
    assert!(parse("v_add_co_u32_e32 v2, vcc, s0, v2").is_err());
}

#[test]
fn a_message_is_about_the_form_that_was_meant() {
    for (target, text, start) in [
        (Target::GFX1200, "s_buffer_load_b32 s0, s[4:7], -4", "expected a number from 0 to"),
        (Target::GFX1200, "s_load_b32 s0, s[4:5], 0x1000000", "expected a number from -8388608"),
        (Target::GFX1200, "s_load_b32 s0, s[4:5], v1", "expected a scalar register"),
        (Target::SM_90, "LDG.E R0, [R2.64]", "this address needs its descriptor"),
        (Target::SM_90, "LDS R0, [R2.64]", "this operand cannot take this suffix"),
    ] {
        let message = Parser::new(target).parse(text).unwrap_err().to_string();
        assert!(message.starts_with(start), "{text}: {message}");
    }
}

#[test]
fn a_label_takes_the_place_of_a_branch_target() {
    let (printer, mut buffer) =
        (Printer::new(Style::Vendor).label("top"), [0; Printer::MAX_LENGTH]);
    for (target, text, labelled) in [
        (Target::GFX900, "s_branch 3", "s_branch top"),
        (Target::GFX900, "s_nop 3", "s_nop 3"),
        (Target::SM_90, "BRA 0x40", "BRA `(top) ;"),
    ] {
        let length = printer.print(&parsed(target, text), &mut buffer).unwrap();
        assert_eq!(str::from_utf8(&buffer[..length]), Ok(labelled));
    }
}

#[test]
fn what_pasting_adds_to_a_line_is_named_as_the_cause() {
    for (target, line, cause, part) in [
        (Target::GFX900, "v_mov_b32 v0, −1 // é", "Unicode minus", "−"),
        (Target::SM_90, "IADD3 R0, R1, –R2, RZ ;", "Unicode minus", "–"),
        (Target::GFX900, "ds_swizzle_b32 v0, v0 offset:swizzle(BITMASK_PERM, “0”)", "quote", "“"),
        (Target::GFX900, "s_nop\u{200b} 0", "invisible", "\u{200b}"),
        (Target::GFX900, "```asm", "Markdown", "```asm"),
        (Target::GFX900, " 12 s_nop 0", "line number", "12"),
        (Target::SM_90, "=> 0x7ff0 <+16>: EXIT", "address", "=>"),
        (Target::GFX900, "s_nop v0 // −", "integer", "v0"),
    ] {
        let error = Parser::new(target).parse(line).unwrap_err();
        assert!(error.to_string().contains(cause), "{line}: {error}");
        assert_eq!(&line[error.span().unwrap()], part);
    }
}

#[test]
fn either_letter_case_is_read_unless_the_caller_has_that_symbol() {
    use gpuisa::text::{Parser, Symbol};
    let symbols = |name: &str| match name {
        "r7" => Some(Symbol::Constant(5)),
        "r1" | "OFF" => Some(Symbol::Address(0x40)),
        _ => None,
    };
    for (target, line, meaning) in [
        (Target::SM_90, "@!p0 iadd3 r1, -r2.reuse, ur4, rz", "@!P0 IADD3 R1, -R2.reuse, UR4, RZ"),
        (Target::SM_90, "lds r0, [r2+r7]", "LDS R0, [R2+0x5]"),
        (Target::SM_90, "BRA r1", "BRA 0x40"),
        (Target::GFX900, "S_BRANCH OFF", "s_branch 15"),
        (Target::GFX900, "GLOBAL_LOAD_DWORD V0, V[2:3], OFF", "global_load_dword v0, v[2:3], off"),
        (Target::GFX900, "S_WAITCNT VMCNT_SAT(99)", "s_waitcnt vmcnt(63)"),
        (
            Target::GFX900,
            "V_ADD_F32 V0, -ABS(VCC_HI), V1 DIV:2",
            "v_add_f32 v0, -|vcc_hi|, v1 div:2",
        ),
        (Target::GFX900, "V_INTERP_MOV_F32 V0, P10, ATTR1.Y", "v_interp_mov_f32 v0, p10, attr1.y"),
    ] {
        let read = Parser::new(target).symbols(&symbols).parse(line);
        assert_eq!(read, Ok(Parser::new(target).parse(meaning).unwrap()), "{line}");
    }
}

#[test]
fn a_symbol_stands_for_a_register_but_not_in_an_expression() {
    use gpuisa::text::{Parser, Symbol};
    let symbols = |name: &str| (name == ".id.x").then_some(Symbol::Register(gpuisa::amd::s(4)));
    let parse = |line| Parser::new(Target::GFX900).symbols(&symbols).parse(line);
    assert_eq!(parse("v_add_f32 v0, -.id.x, v1"), Ok(parse("v_add_f32 v0, -s4, v1").unwrap()));
    assert!(parse("s_mov_b32 s0, 1 + .id.x").is_err() && parse("s_mov_b32 s0, .id.x + 1").is_err());
}

#[test]
fn an_edit_keeps_relocated_numbers_and_takes_new_registers() {
    let parser = gpuisa::text::Parser::new(Target::SM_86);
    for (old, edit, new) in [
        ("MOV R2, 0x30", "MOV R3, 32@lo((f + .L_x_0@srel))", "MOV R3, 0x30"),
        ("LDS R0, [R2.X4+0x8]", "LDS R1, [R5.X4+`(tile)]", "LDS R1, [R5.X4+0x8]"),
        ("FADD R0, R1, c[0x3][0x8]", "FADD R0, R1, -c[0x3][`(k)]", "FADD R0, R1, -c[0x3][0x8]"),
        ("RET.REL.NODEC R4 0x0", "RET.REL.NODEC R6 `(f)", "RET.REL.NODEC R6 0x0"),
    ] {
        let whole = |text| parser.parse(&format!("[B-1----:R-:W-:Y:S07] {text}")).unwrap();
        let edited = parser.parse_edit(edit, &whole(old).instruction, 0, &|_| true);
        assert_eq!(edited, Ok(whole(new)), "{edit}");
    }
}
