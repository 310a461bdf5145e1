//! The C functions, called from Rust.

use std::collections::BTreeSet;
use std::ffi::CStr;
use std::ptr::{null, null_mut};

use gpuisa::amd::op::{S_ENDPGM, V_MOV_B32};
use gpuisa::text::Parser;
use gpuisa::{Modifier, Target};
use gpuisa_ffi::*;
use gpuisa_laws::{Parts, decoded};
use gpuisa_tests::entropy::{Entropy, for_each_form, is_second_twin};

#[test]
fn every_form_is_built_again_from_the_parts_that_c_reads() {
    for_each_form(2, |instruction, _| {
        let (Parts { opcode, operands, options, .. }, target) =
            (&Parts::of(&instruction), instruction.target());
        let mut built = gpuisa_instruction::default();
        let status = unsafe {
            gpuisa_build(
                target.number(),
                *opcode,
                operands.as_ptr(),
                operands.len(),
                Some(options),
                &mut built,
                null_mut(),
            )
        };
        let context = format!("{target:?} `{instruction:#}`");
        assert_eq!(status, GPUISA_OK, "{context}");
        let expected = instruction.canonical();
        if is_second_twin(&instruction) {
            // Its parts are those of the first twin too, which prints alike.
            let twin = gpuisa::decode(target, &built.bytes).unwrap();
            assert_eq!(twin.to_string(), expected.to_string(), "{context}");
        } else {
            assert_eq!(built, decoded(&expected), "{context}");
        }
    });
}

#[test]
fn one_call_gives_all_parts_of_an_instruction() {
    let parts_of = |target: Target, text| unsafe {
        let code = decoded(&Parser::new(target).parse(text).unwrap().instruction).bytes;
        let mut parts: gpuisa_parts = std::mem::zeroed();
        let status =
            gpuisa_decode_parts(target.number(), code.as_ptr(), code.len(), &mut parts, null_mut());
        assert_eq!(status, GPUISA_OK);
        let set = parts.modifiers[..parts.modifier_count].iter().filter(|it| it.value != 0);
        let name = |it: &gpuisa_setting| Modifier::from_number(it.modifier as u16).name().unwrap();
        (parts, Vec::from_iter(set.map(|it| (name(it), it.value))))
    };
    let (amd, set) = parts_of(Target::GFX1100, "global_load_b32 v1, v2, s[4:5] offset:-8 glc");
    assert_eq!(set, [("offset", -8), ("glc", 1)]);
    assert_eq!(amd.operands.map(|it| (it.reg.first, it.reg.count))[..3], [(1, 1), (2, 1), (4, 2)]);

    let (sass, set) = parts_of(Target::SM_90, "@!P2 FADD.FTZ.SAT R1, -R2, R3 ;");
    assert_eq!((set, sass.modifier_count), (vec![("FTZ", 1), ("SAT", 1)], 2));
    assert_eq!((sass.guard.predicate.first, sass.guard.negated), (2, 1));
    assert_eq!((sass.instruction.operand_count, sass.operands[1].flags), (3, GPUISA_NEG));
    assert_ne!(sass.control, gpuisa_control::default());
}

#[test]
fn a_run_keeps_its_place_past_bad_bytes_and_stops_when_the_array_is_full() {
    // `v_mov_b32 v0, 0x12345`, an unknown word, `s_endpgm`, and half a word.
    let code = hex::decode("ff02007e45230100ffffffff0000b0bf0000").unwrap();
    let run = |results: *mut _, instructions: *mut _, capacity| unsafe {
        let (target, mut count, mut length) = (Target::GFX1100.number(), 9, 9);
        let (start, size) = (code.as_ptr(), code.len());
        let status = gpuisa_decode_run(
            target,
            start,
            size,
            results,
            instructions,
            capacity,
            &mut count,
            &mut length,
        );
        (status, count, length)
    };
    let (mut results, mut instructions) = ([Default::default(); 5], [Default::default(); 5]);
    assert_eq!(run(results.as_mut_ptr(), null_mut(), 2), (GPUISA_OK, 2, 12));
    assert_eq!(results[2], gpuisa_scan_result::default());
    assert_eq!(run(results.as_mut_ptr(), null_mut(), 5), (GPUISA_OK, 4, 18));
    assert_eq!(run(null_mut(), instructions.as_mut_ptr(), 5), (GPUISA_OK, 4, 18));
    let [mov, end] = [V_MOV_B32, S_ENDPGM].map(|opcode| opcode.number().into());
    let expected = [(mov, 8), (GPUISA_NONE, 4), (end, 4), (GPUISA_NONE, 2), (0, 0)];
    assert_eq!(results.map(|it| (it.opcode, it.length)), expected);
    assert_eq!(instructions.map(|it| (it.opcode, it.length)), expected);
    let both = run(results.as_mut_ptr(), instructions.as_mut_ptr(), 5);
    assert_eq!(both, (GPUISA_ERROR_BAD_ARGUMENT, 0, 0));
}

#[test]
fn emitting_refuses_too_many_operands_and_buffers_that_overlap() {
    let (target, mut code) = (Target::GFX90A, [0u32; 8]);
    let parts = |text| Parts::of(&Parser::new(target).parse(text).unwrap().instruction);
    let mut emit = |Parts { opcode, operands, .. }: &Parts, slot_count| unsafe {
        let (mut state, start) = (std::mem::zeroed(), code.as_mut_ptr());
        gpuisa_assembler_init(&mut state, target.number(), start.cast(), 32, start, slot_count);
        (
            gpuisa_emit(Some(&mut state), *opcode, operands.as_ptr(), operands.len(), None),
            state.length,
        )
    };
    let plain = parts("v_mov_b32 v0, v1");
    assert_eq!(
        [0, 1].map(|slots| emit(&plain, slots)),
        [(GPUISA_OK, 4), (GPUISA_ERROR_BAD_ARGUMENT, 0)]
    );
    // The tables mark a form that needs a modifier with a count of 255.
    let mut needy = parts("ds_gws_init v0 gds");
    needy.operands.resize(255, plain.operands[0]);
    assert_eq!(emit(&needy, 0), (GPUISA_ERROR_BAD_ARGUMENT, 0));
}

#[test]
fn hostile_calls_give_every_status() {
    let (Entropy(mut random), mut entropy, mut seen) =
        (Entropy::new(4), [0; 2048], BTreeSet::new());
    for _ in 0..40_000 {
        random.fill(&mut entropy);
        seen.extend(gpuisa_laws::c_calls(&entropy));
    }
    let others = [GPUISA_ERROR_BAD_ARGUMENT, GPUISA_ERROR_NOT_FOUND];
    assert_eq!(seen, (GPUISA_OK..=GPUISA_ERROR_BAD_SITE).chain(others).collect());
}

#[test]
fn text_is_cut_and_measured_as_by_snprintf() {
    let end = decoded(&gpuisa::build(Target::GFX803, S_ENDPGM, ()).unwrap());
    let print = |capacity| {
        let (mut text, mut length) = ([b'?' as _; 12], 0);
        text[11] = 0;
        let status =
            unsafe { gpuisa_print(Some(&end), None, text.as_mut_ptr(), capacity, &mut length) };
        (status, unsafe { CStr::from_ptr(text.as_ptr()) }.to_owned(), length)
    };
    assert_eq!(print(9), (GPUISA_OK, c"s_endpgm".into(), 8));
    assert_eq!(print(8), (GPUISA_ERROR_BUFFER_TOO_SMALL, c"s_endpg".into(), 8));
    assert_eq!(print(0), (GPUISA_ERROR_BUFFER_TOO_SMALL, c"???????????".into(), 8));
}

#[test]
fn a_null_pointer_or_a_number_out_of_range_gives_a_status() {
    let (target, opcode) = (Target::GFX803.number(), u32::from(S_ENDPGM.number()));
    let out = &raw mut *Box::leak(Box::<gpuisa_instruction>::default());
    let build = |target, opcode, count, out| unsafe {
        gpuisa_build(target, opcode, null(), count, None, out, null_mut())
    };
    assert_eq!(build(target, opcode, 0, out), GPUISA_OK);
    assert_eq!(build(target, opcode, 1, out), GPUISA_ERROR_BAD_ARGUMENT);
    assert_eq!(build(target, opcode, 0, null_mut()), GPUISA_ERROR_BAD_ARGUMENT);
    assert_eq!(build(target, opcode + 0x1_0000, 0, out), GPUISA_ERROR_BAD_ARGUMENT);
    for wrong in [0xffff, target | 0x100, target | 1 << 31, Target::SM_90.number() | GPUISA_WAVE64]
    {
        assert_eq!(build(wrong, opcode, 0, out), GPUISA_ERROR_UNKNOWN_TARGET);
    }
}

#[test]
fn a_descriptor_grants_the_registers_that_were_counted() {
    // v_mov_b32 v9, s4; s_endpgm
    let (target, mut code) = (Target::GFX1030.number() | GPUISA_WAVE64, [0; 256]);
    code[..8].copy_from_slice(&[0x04, 0x02, 0x12, 0x7e, 0x00, 0x00, 0x81, 0xbf]);
    let mut descriptor = gpuisa_descriptor { bytes: [0; 64], target: 0 };
    let (mut counts, mut info, mut length) = Default::default();
    let statuses = unsafe {
        [
            gpuisa_count_registers(target, code.as_ptr(), 8, &mut counts, null_mut()),
            gpuisa_descriptor_init(target, &mut descriptor, null_mut()),
            gpuisa_descriptor_grant(Some(&mut descriptor), Some(&counts), null_mut()),
            gpuisa_descriptor_set_entry(Some(&mut descriptor), 256),
            gpuisa_describe_descriptor(Some(&descriptor), &mut info),
            gpuisa_pad(target, code.as_mut_ptr(), 8, code.len(), &mut length, null_mut()),
        ]
    };
    assert_eq!(statuses, [GPUISA_OK; 6]);
    assert_eq!((counts.vgprs, counts.sgprs, length), (10, 5, 256));
    assert_eq!((info.target, info.vgprs, info.sgprs), (target, 12, GPUISA_NONE));
    assert_eq!(info.entry_offset, 256);
    assert_eq!(code[252..], [0x00, 0x00, 0x9f, 0xbf]);

    let validate = |it| unsafe { gpuisa_descriptor_validate(Some(&it), null_mut()) };
    assert_eq!(validate(descriptor), GPUISA_OK);
    descriptor.bytes[..4].fill(0xff);
    assert_eq!(validate(descriptor), GPUISA_ERROR_DOES_NOT_FIT);
}

#[test]
fn a_wait_is_emitted_whole_or_not_at_all() {
    let emit = |capacity| {
        let (mut code, mut assembler) = ([0; 8], unsafe { std::mem::zeroed() });
        let counts = [0, 0, 0, 0, GPUISA_NO_WAIT, GPUISA_NO_WAIT, GPUISA_NO_WAIT, GPUISA_NO_WAIT];
        let (kind, value) = (GPUISA_OPERAND_WAIT, gpuisa_value { counts });
        let (target, buffer) = (Target::GFX1100.number(), code.as_mut_ptr());
        let status = unsafe {
            gpuisa_assembler_init(&mut assembler, target, buffer, capacity, null_mut(), 0);
            gpuisa_emit_wait(
                Some(&mut assembler),
                gpuisa_operand { kind, value, ..std::mem::zeroed() },
            )
        };
        (status, hex::encode(code))
    };
    assert_eq!(emit(8), (GPUISA_OK, "000089bf00007cbc".into()));
    assert_eq!(emit(4), (GPUISA_ERROR_BUFFER_TOO_SMALL, "0000000000000000".into()));
}

#[test]
fn a_target_gives_its_elf_flags() {
    let mut flags = 0;
    let status = unsafe { gpuisa_target_elf_flags(Target::GFX90A.number(), &mut flags) };
    assert_eq!((status, flags), (GPUISA_OK, 0x53f));
}

#[test]
fn c_is_told_of_sure_writes_and_of_a_copys_other_end() {
    let parse = |text| decoded(&Parser::new(Target::SM_90).parse(text).unwrap().instruction);
    let must_write = |text| {
        let (mut uses, mut count) = ([gpuisa_register_use::default(); 4], 0);
        unsafe { gpuisa_registers(Some(&parse(text)), uses.as_mut_ptr(), uses.len(), &mut count) };
        Vec::from_iter(uses[..count].iter().map(|used| used.must_write))
    };
    assert_eq!(must_write("MOV R0, R1"), [1, 0]);
    assert_eq!(must_write("@P0 MOV R0, R1"), [0, 0, 0]);
    let mut access = gpuisa_memory_access::default();
    unsafe { gpuisa_memory(Some(&parse("LDGSTS.E [R0], desc[UR4][R2.64]")), &mut access) };
    assert_eq!((access.space, access.other_end), (GPUISA_SPACE_GLOBAL, GPUISA_SPACE_SHARED));
}
