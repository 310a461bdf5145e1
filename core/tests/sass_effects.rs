//! What SASS instructions do beyond their plain operands, and the bits that their text does not show.

#![cfg(all(feature = "sass", feature = "text"))]

use gpuisa::inspect::AddressSpace::*;
use gpuisa::patch::Patcher;
use gpuisa::sass::{op, r};
use gpuisa::text::Parser;
use gpuisa::{ErrorKind, Instruction, Register, Target, build, decode};

fn parse(target: Target, text: &str) -> Instruction {
    Parser::new(target)
        .in_stream()
        .parse(text)
        .unwrap_or_else(|why| panic!("{text}: {why}"))
        .instruction
}

fn names(registers: impl Iterator<Item = Register>) -> String {
    let each = |it: Register| {
        (it.first()..).take(it.count().into()).map(move |n| format!("{}{n}", it.file().name()))
    };
    Vec::from_iter(registers.flat_map(each)).join(" ")
}

#[test]
fn registers_that_no_register_operand_names_are_read_and_written() {
    const ALL: &str = "P0 P1 P2 P3 P4 P5 P6";
    for (text, reads, writes) in [
        ("R2P PR, R1, 0x5", "R1", "P0 P2"),
        ("R2P PR, R1, R2", &format!("{ALL} R1 R2"), ALL),
        ("P2R R0, PR, RZ, 0x42", "P1 P6", "R0"),
        ("UR2UP UPR, UR4, 0x2", "UR4", "UP1"),
        ("UP2UR UR4, UPR, URZ, 0x1", "UP0", "UR4"),
        ("BSSY B3, 0x100", "", "B3"),
        ("BSSY P0, B3, 0x100", "P0 B3", "B3"),
        ("BSYNC B10", "B10", "B10"),
        ("BREAK B2", "B2", "B2"),
        ("BMOV.32 R0, B1", "B1", "R0"),
        ("BMOV.32.CLEAR R0, B1", "B1", "R0 B1"),
        ("BMOV.32 B1, R0", "R0", "B1"),
        ("R2UR.OR P1, UR4, R0", "P1 R0", "P1 UR4"),
        ("MOV R0, R1", "R1", "R0"),
        ("MOV R0, R1, 0x3", "R0 R1", "R0"),
        ("RET.REL.NODEC R20 0x0", "R20 R21", ""),
        ("BRX R2 -0x10", "R2 R3", ""),
    ] {
        let instruction = parse(Target::SM_90, text);
        assert_eq!(
            [names(instruction.reads()), names(instruction.writes())],
            [reads, writes],
            "{text}"
        );
    }
}

#[test]
fn only_a_write_without_a_guard_must_happen() {
    let must_write = |text| parse(Target::SM_90, text).registers().any(|used| used.must_write());
    assert!(must_write("MOV R0, R1") && must_write("@PT MOV R0, R1"));
    assert!(!must_write("@P0 MOV R0, R1") && !must_write("@!PT MOV R0, R1"));
}

#[test]
fn a_copy_touches_both_its_ends() {
    for (text, from, to) in [
        ("LDG.E R0, desc[UR4][R2.64]", Some(Global), None),
        ("LDGSTS.E [R0], desc[UR4][R2.64]", Some(Global), Some(Shared)),
        ("UBLKCP.S.G [UR4], [UR8], UR6", Some(Global), Some(Shared)),
        ("UBLKCP.G.S [UR4], [UR8], UR6", Some(Shared), Some(Global)),
        ("UTCCP.T.S tmem[UR4], gdesc[UR6]", Some(Shared), Some(Tensor)),
        ("UMEMSETS.64 [UR4], URZ, UR5", None, Some(Shared)),
        ("SYNCS.EXCH.64 URZ, [UR4], UR6", Some(Shared), Some(Shared)),
    ] {
        let access = parse(Target::SM_100, text).memory().unwrap();
        assert_eq!((access.loads_from(), access.stores_to()), (from, to), "{text}");
    }
}

#[test]
fn a_branch_of_more_than_32_bits_has_a_target() {
    let mut code = [0; 16];
    parse(Target::SM_90, "BRA 0x200000000").encode(&mut code).unwrap();
    let mut patcher = Patcher::new(Target::SM_90, &mut code);
    assert_eq!(patcher.branch_target(0), Ok(Some(0x2_0000_0000)));
    for target in [0x40, 0x3_0000_0000] {
        patcher.set_branch_target(0, target).unwrap();
        assert_eq!(
            patcher.instruction(0).unwrap(),
            parse(Target::SM_90, &format!("BRA {target:#x}"))
        );
    }
    assert_eq!(patcher.set_branch_target(0, 1 << 62).unwrap_err().kind(), ErrorKind::OutOfReach);
}

#[test]
fn a_wide_register_is_aligned() {
    for (line, place) in [
        ("LDG.E.64 R3, desc[UR4][R4.64]", "R3"),
        ("LDG.E.64 R2, desc[UR4][R5.64]", "desc[UR4][R5.64]"),
        ("LDG.E R2, desc[UR5][R4.64]", "desc[UR5][R4.64]"),
        ("LDS.128 R2, [R1]", "R2"),
        ("IMAD.WIDE R0, R1, R2, R5", "R5"),
        ("ULDC.64 UR5, c[0x0][0x0]", "UR5"),
    ] {
        let error = Parser::new(Target::SM_90).parse(line).unwrap_err();
        assert_eq!((error.kind(), &line[error.span().unwrap()]), (ErrorKind::BrokenRule, place));
        let illegal = parse(Target::SM_90, &format!("{line} {{illegal}}"));
        assert!(format!("{illegal:#}").ends_with(" {illegal} ;"));
    }
    let error = build(Target::SM_90, op::DADD, (r(0), r(3), r(4))).unwrap_err();
    assert_eq!(
        error.to_string(),
        "operand 2: the first of these 2 registers must be a multiple of 2"
    );
    assert_eq!(error.operand(), Some(1));
    parse(Target::SM_90, "DADD RZ, RZ, R2");
}

/// The words are ptxas's.
#[test]
fn text_without_a_note_gives_the_compilers_bits() {
    for (target, bits, note) in [
        (Target::SM_100, 0x004fca00_00000000_00000006_0404724a, ""), // FMUL2
        (Target::SM_100, 0x001fcc00_01000000_40400000_0202784a, ""), // FMUL2
        (Target::SM_100, 0x001fcc00_00200000_40400000_0202744b, ""), // FADD2
        (Target::SM_100, 0x001fcc00_01000004_40400000_02027849, ""), // FFMA2
        (Target::SM_100, 0x001fcc00_00200004_40400000_02027449, ""), // FFMA2
        (Target::SM_100, 0x000fc000_080e0500_00000028_000079c8, ""), // USETMAXREG
        (Target::SM_100, 0x001fe200_082188ff_00000004_050472ba, ""), // UF2FP
        (Target::SM_100, 0x001fe200_0a001600_00000004_0000723e, ""), // F2FP
        (Target::SM_100, 0x204ff600_00004a0c_00000004_0808723c, "{reuse:0x8}"), // HMMA
        (Target::SM_75, 0x000ea800_081f4d44_00000008_ff0279a8, ""),  // ATOMG
        (Target::SM_75, 0x000ea200_0c1eeb00_00000004_ff047981, ""),  // LDG
    ] {
        let instruction = decode(target, &u128::to_le_bytes(bits)).unwrap();
        let text = format!("{instruction:#}");
        assert_eq!(text.find('{').map_or("", |at| &text[at..text.len() - 2]), note, "{text}");
        assert_eq!(parse(target, &text), instruction);
    }
}

#[test]
fn sparse_vectors_are_as_wide_as_their_elements_and_indices() {
    for (text, counts) in [
        ("__HIR0X1C0.4.U4.2TO4.X16 R0, R32, R64, UR4", &[16, 16, 32, 1][..]),
        ("__HIR0X1C0.8.U2.2TO4.X64 R0, R32, R96, URZ", &[16, 64, 128]),
        ("__HIR0X1D0.16.U4.N2.M4.X16 R0, R32, R64", &[32, 16, 4]),
    ] {
        let found = parse(Target::SM_107, text).registers().map(|it| it.register.count());
        assert_eq!(Vec::from_iter(found), counts, "{text}");
    }
}
