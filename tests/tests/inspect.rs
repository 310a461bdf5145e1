//! What inspection says of an instruction agrees with what its bits do.

use gpuisa::inspect::{OperandPart, Role};
use gpuisa::{Instruction, Target, decode};
use gpuisa_tests::dialect::encode;
use gpuisa_tests::entropy::{for_each_form, is_second_twin};

/// Whether the part of the instruction that `role` names differs between the two.
fn differs(role: Role, before: &Instruction, after: &Instruction) -> bool {
    match role {
        Role::Ignored => before.canonical() == after.canonical(),
        Role::Operand(index, OperandPart::Flag(flag)) => {
            before.operand(index).unwrap().flags() ^ after.operand(index).unwrap().flags() == flag
        }
        Role::Operand(index, _) => {
            before.argument(index) != after.argument(index)
 || before.operand(index) != after.operand(index)
                || before.addresses() != after.addresses()
 || before.length() != after.length()
                // An operand that is `off` leaves its field without meaning.
                || before.canonical() == after.canonical()
        }
        Role::Modifier(_) => {
            !before.modifiers().eq(after.modifiers())
                || is_second_twin(before)
                || is_second_twin(after)
        }
        Role::Literal => before.literal() != after.literal(),
        Role::Guard(_) => before.guard() != after.guard(),
        Role::Control(_) => before.control() != after.control(),
        Role::PairedOpcode => before.paired().map(|it| it.0) != after.paired().map(|it| it.0),
        _ => false,
    }
}

#[test]
fn flipping_a_bit_changes_what_its_field_names() {
    for_each_form(1, |instruction, _| {
        let (target, code) = (instruction.target(), encode(&instruction).unwrap());
        let mut next = 0;
        for field in instruction.fields() {
            assert_eq!(field.bits.start, next, "`{instruction:#}` has a gap before {field:?}");
            next = field.bits.end;
            for bit in [field.bits.start, field.bits.end - 1] {
                let mut flipped = code.clone();
                flipped[bit / 8] ^= 1 << (bit % 8);
                assert_eq!(
                    field.value(&flipped) ^ field.value(&code),
                    1 << (bit - field.bits.start)
                );
                let Ok(after) = decode(target, &flipped) else { continue };
                assert!(
                    after.form() != instruction.form() || differs(field.role, &instruction, &after),
                    "{target:?} bit {bit} of {field:?} turns `{instruction:#}` into `{after:#}`"
                );
            }
        }
        assert_eq!(next, 8 * code.len());
    });
}

#[test]
fn every_operand_is_described_and_its_registers_are_listed() {
    for_each_form(2, |instruction, _| {
        let count = instruction.operand_count();
        assert!((0..count).all(|index| instruction.operand_info(index).is_some()));
        assert_eq!(instruction.operand_info(count), None);
        for used in instruction.registers() {
            let named = used.operand().and_then(|index| instruction.operand(index)?.register());
            assert!(named.is_none_or(|named| named.overlaps(used.register)), "`{instruction}`");
        }
        assert!(instruction.target().supports(instruction.opcode()));
    });
}

#[test]
fn an_opcode_lists_the_targets_that_have_it() {
    let targets: Vec<_> = gpuisa::amd::op::S_DELAY_ALU.targets().collect();
    assert!(targets.contains(&Target::GFX1100));
    assert!(!targets.contains(&Target::GFX803) && !targets.contains(&Target::SM_90));
}
