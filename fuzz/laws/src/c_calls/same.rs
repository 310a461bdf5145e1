//! Law 6 in C. `gpuisa_emit`, `gpuisa_decode` and `gpuisa_operands` go straight to the fast tables, and must
//! answer as the calls do that go through the library's verbs.

use std::mem::zeroed;
use std::ptr::null_mut;

use gpuisa::Instruction;
use gpuisa_ffi::*;

use super::Parts;
use crate::same_builds::Choices;

/// What C leaves where it stores nothing.
const UNTOUCHED: u8 = 0xaa;

/// Any struct of plain numbers without padding, as its bytes.
fn bytes_of<T>(items: &mut [T]) -> &mut [u8] {
    unsafe { std::slice::from_raw_parts_mut(items.as_mut_ptr().cast(), size_of_val(items)) }
}

/// Flips one bit, most often a low one.
fn damage(bytes: &mut [u8], choices: &mut Choices) {
    let (at, bit) = (choices.below(bytes.len()), choices.below(8).min(choices.below(8)));
    bytes.get_mut(at).into_iter().for_each(|byte| *byte ^= 1 << bit);
}

/// Emits what `choices` make of an instruction's parts, and compares that with building it.
pub fn same_emitting(instruction: &Instruction, choices: &mut Choices) {
    let (target, mut parts) = (instruction.target().number(), Parts::of(instruction));
    parts.settings.retain(|setting| setting.value != 0);
    parts.options.modifier_count = parts.settings.len();
    parts.options.given &= !GPUISA_WITH_ENCODING;
    for _ in 0..3 {
        let Parts { opcode, operands, options, .. } = &parts;
        // Only an assembler knows labels, and a damaged list would point anywhere.
        let is_apart = |it: &gpuisa_operand| {
            [GPUISA_OPERAND_LABEL, GPUISA_OPERAND_ADDRESSES].contains(&it.kind)
        };
        if operands.iter().any(is_apart) {
            return;
        }
        let options = Some(options).filter(|it| it.given != 0 || it.modifier_count != 0);
        let (given, count) = (operands.as_ptr(), operands.len());
        let (mut built, mut code) = (gpuisa_instruction::default(), [UNTOUCHED; GPUISA_MAX_LENGTH]);
        let (emitted, expected) = unsafe {
            let mut state: gpuisa_assembler = zeroed();
            gpuisa_assembler_init(&mut state, target, code.as_mut_ptr(), code.len(), null_mut(), 0);
            let status = gpuisa_emit(Some(&mut state), *opcode, given, count, options);
            let expected =
                gpuisa_build(target, *opcode, given, count, options, &mut built, null_mut());
            ((status, state.length), (expected, built.length.into()))
        };
        built.bytes[built.length.into()..].fill(UNTOUCHED);
        assert_eq!(
            (emitted, code),
            (expected, built.bytes),
            "{:?} emits {instruction:?}",
            instruction.target()
        );
        match choices.below(6) {
            0 => damage(bytes_of(&mut parts.settings), choices),
            1 => damage(bytes_of(std::slice::from_mut(&mut parts.options.guard)), choices),
            2 => damage(bytes_of(std::slice::from_mut(&mut parts.options.control)), choices),
            _ => damage(bytes_of(&mut parts.operands), choices),
        }
    }
}

/// Decodes `code` by itself, with all its parts, and as a run.
pub fn same_decoding(target: gpuisa_target, code: &[u8]) {
    let (start, size) = (code.as_ptr(), code.len());
    unsafe {
        let (mut alone, mut first, mut parts): (_, _, gpuisa_parts) =
            (zeroed(), zeroed(), zeroed());
        let status = gpuisa_decode(target, start, size, &mut alone, null_mut());
        let with_parts = gpuisa_decode_parts(target, start, size, &mut parts, null_mut());
        assert_eq!(
            (status, alone),
            (with_parts, parts.instruction),
            "{target} decodes {code:02x?}"
        );
        let (mut count, mut length) = (0, 0);
        gpuisa_decode_run(target, start, size, null_mut(), &mut first, 1, &mut count, &mut length);
        assert_eq!(
            (count, length),
            (size.min(1), alone.length.into()),
            "{target} runs {code:02x?}"
        );
        assert!(count == 0 || first == alone, "{target} runs {code:02x?}");
        if status == GPUISA_OK {
            let mut operands: [gpuisa_operand; GPUISA_MAX_OPERANDS] = zeroed();
            let listed =
                gpuisa_operands(Some(&alone), operands.as_mut_ptr(), operands.len(), &mut count);
            assert_eq!(
                (listed, count),
                (GPUISA_OK, alone.operand_count.into()),
                "{target} {code:02x?}"
            );
            assert_eq!(
                bytes_of(&mut operands),
                bytes_of(&mut parts.operands),
                "{target} {code:02x?}"
            );
        }
    }
}
