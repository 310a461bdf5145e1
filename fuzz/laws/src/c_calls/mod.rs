//! Law 5 for the C library: whatever is in a struct or a count, a call gives a status, stays within
//! its buffers, and changes no code if it fails.

mod hostile;
mod parts;
pub mod same;

use std::ffi::CStr;
use std::mem::zeroed;
use std::ptr::null_mut;

use gpuisa_ffi::*;
use hostile::Hostile;
pub use parts::{Parts, decoded};

/// Makes some calls of one group of functions. Returns their statuses.
pub fn c_calls(entropy: &[u8]) -> Vec<gpuisa_status> {
    let h = &mut Hostile::new(entropy);
    let group = [names, reading, making, assembling, patching, kernels][h.below(6)];
    // SAFETY: each pointer is null, or has its true count, or a count that no object can have.
    let statuses = unsafe { group(h) };
    for &status in &statuses {
        assert_ne!(unsafe { CStr::from_ptr(gpuisa_status_message(status)) }, c"unknown status");
    }
    statuses
}

/// Makes a call that takes an error, which must then tell the same.
fn reporting(call: impl FnOnce(*mut gpuisa_error) -> gpuisa_status) -> gpuisa_status {
    let mut error: gpuisa_error = unsafe { zeroed() };
    let status = call(&mut error);
    assert_eq!((error.status, error.message[0] == 0), (status, status == GPUISA_OK));
    assert_eq!(error.message.last(), Some(&0));
    status
}

unsafe fn names(h: &mut Hostile) -> Vec<gpuisa_status> {
    let ((text, room), (targets, capacity)) = (h.outs(), h.outs());
    let (target, number, name) =
        (h.target_number(), h.small(200) as u32, h.string(h.target.name()));
    gpuisa_supports(target, number);
    unsafe {
        vec![
            reporting(|error| gpuisa_target_from_name(name, h.out(), error)),
            reporting(|error| gpuisa_target_from_elf(h.small(3) as u32, number, h.out(), error)),
            gpuisa_describe_target(target, h.out()),
            gpuisa_target_elf_flags(target, h.out()),
            gpuisa_targets(targets, capacity, h.out()),
            gpuisa_opcode_targets(number, targets, capacity, h.out()),
            gpuisa_target_name(target, text, room, h.out()),
            gpuisa_opcode_name(target, number, text, room, h.out()),
            gpuisa_modifier_name(number, text, room, h.out()),
            gpuisa_encoding_name(number, text, room, h.out()),
            gpuisa_register_file_name(number, text, room, h.out()),
        ]
    }
}

unsafe fn reading(h: &mut Hostile) -> Vec<gpuisa_status> {
    let mut instruction = h.c_instruction();
    let label = if h.any() { h.string("label") } else { std::ptr::null() };
    let (style, true16) = (h.small(2) as u32, h.small(3) as u32);
    let options =
        gpuisa_print_options { style, true16, address: h.any(), label, reserved: h.or_any([0; 4]) };
    let (code, text, operands) = (h.outs(), h.outs(), h.outs());
    let (settings, uses, fields) = (h.outs(), h.outs(), h.outs());
    let it = h.maybe(&instruction);
    unsafe {
        vec![
            reporting(|error| gpuisa_validate(it, error)),
            gpuisa_encode(it, code.0, code.1, h.out()),
            gpuisa_print(it, h.maybe(&options), text.0, text.1, h.out()),
            gpuisa_operands(it, operands.0, operands.1, h.out()),
            gpuisa_modifiers(it, settings.0, settings.1, h.out()),
            gpuisa_get_modifier(it, h.small(64) as u32, h.out()),
            gpuisa_get_guard(it, h.out()),
            gpuisa_get_control(it, h.out()),
            gpuisa_describe_operand(it, h.small(8), h.out()),
            gpuisa_registers(it, uses.0, uses.1, h.out()),
            gpuisa_memory(it, h.out()),
            gpuisa_branch_target(it, h.any(), h.out()),
            gpuisa_fields(it, fields.0, fields.1, h.out()),
            gpuisa_make_canonical(Some(&mut instruction)),
        ]
    }
}

unsafe fn making(h: &mut Hostile) -> Vec<gpuisa_status> {
    let (target, code, (text, length)) = (h.target_number(), h.code(1), h.text());
    let ((code, size), (opcode, (operands, count), options)) = (h.array(code), h.request());
    let (is_address, reserved) = (h.small(2) as u32, h.or_any(0));
    let symbol = gpuisa_symbol { value: h.any(), name: h.string("n"), is_address, reserved };
    let (symbols, symbol_count) = h.array(vec![symbol]);
    let parsing = gpuisa_parse_options {
        address: h.any(),
        symbols,
        symbol_count,
        reserved: h.or_any([0; 4]),
    };
    unsafe {
        vec![
            reporting(|error| gpuisa_scan(target, code, size, h.out(), error)),
            reporting(|error| gpuisa_decode(target, code, size, h.out(), error)),
            reporting(|error| gpuisa_decode_parts(target, code, size, h.out(), error)),
            gpuisa_decode_run(
                target,
                code,
                size,
                h.out(),
                null_mut(),
                h.below(2),
                h.out(),
                h.out(),
            ),
            gpuisa_decode_run(
                target,
                code,
                size,
                null_mut(),
                h.out(),
                h.below(2),
                h.out(),
                h.out(),
            ),
            reporting(|error| {
                gpuisa_build(target, opcode, operands, count, h.maybe(&options), h.out(), error)
            }),
            reporting(|error| {
                gpuisa_parse(target, text, length, h.maybe(&parsing), h.out(), error)
            }),
        ]
    }
}

unsafe fn assembling(h: &mut Hostile) -> Vec<gpuisa_status> {
    let (capacity, slot_count) = (4 * h.below(32), h.below(6));
    let ((code, capacity), (slots, slot_count)) =
        (h.array(vec![0; capacity]), h.array(vec![0; slot_count]));
    let mut a: gpuisa_assembler = unsafe { zeroed() };
    let started = unsafe {
        gpuisa_assembler_init(&mut a, h.target_number(), code, capacity, slots, slot_count)
    };
    let mut statuses = vec![started];
    for _ in 0..h.below(12) {
        (a.length, a.target, a.reserved) = h.or_any((a.length, a.target, a.reserved));
        if started == GPUISA_OK && slot_count != 0 {
            unsafe { *slots = h.or_any(*slots) };
        }
        let (label, length, it) = (h.small(4) as u32, a.length, Some(&mut a));
        let (choice, branch) = (h.below(10), gpuisa::amd::op::S_BRANCH.number().into());
        let status = unsafe {
            match choice {
                0 => {
                    let ((text, length), name) = (h.text(), h.string("n"));
                    let (labels, count) = h.array(vec![gpuisa_named_label { name, label }]);
                    gpuisa_emit_text(it, text, length, labels, count)
                }
                1 => gpuisa_new_label(it, h.out()),
                2 => gpuisa_bind(it, label),
                3 => gpuisa_label_offset(it.as_deref(), label, h.out()),
                4 => {
                    let (opcode, (operands, count), options) = h.request();
                    gpuisa_emit(it, opcode, operands, count, h.maybe(&options))
                }
                5 => {
                    let value = gpuisa_value { bits: label.into() };
                    let to = gpuisa_operand { kind: GPUISA_OPERAND_LABEL, value, ..zeroed() };
                    gpuisa_emit(it, branch, &to, 1, None)
                }
                6 => gpuisa_emit_instruction(it, Some(&h.c_instruction())),
                7 => {
                    let bytes = h.code(1);
                    let (bytes, size) = h.array(bytes);
                    gpuisa_emit_bytes(it, bytes, size)
                }
                8 => {
                    let counts =
                        std::array::from_fn(|at| if at < 4 { h.below(8) as u8 } else { 0xff });
                    let (kind, value) = (GPUISA_OPERAND_WAIT, gpuisa_value { counts });
                    gpuisa_emit_wait(it, h.operand(gpuisa_operand { kind, value, ..zeroed() }))
                }
                _ => gpuisa_align(it, 1 << h.below(usize::BITS as _)),
            }
        };
        assert!(
            status == GPUISA_OK || choice == 0 || a.length == length,
            "call {choice} fails, and emits"
        );
        statuses.push(status);
    }
    statuses.push(unsafe { gpuisa_finish(Some(&mut a), h.out()) });
    statuses
}

unsafe fn patching(h: &mut Hostile) -> Vec<gpuisa_status> {
    let (original, before, after) = (h.code(6), h.code(1), h.code(1));
    let ((code, size), (before, before_size)) = (h.array(original.clone()), h.array(before));
    let ((after, after_size), (space, room)) = (h.array(after), h.array(vec![0; 64]));
    // A trampoline over the code itself must be refused.
    let (space, room) = if h.below(32) == 31 { (code, size) } else { (space, room) };
    let (address, target, reserved) = (h.or_any(0), h.target_number(), h.or_any([0; 5]));
    let patcher = gpuisa_patcher { code, size, address, target, reserved };
    let detour = gpuisa_detour {
        before,
        before_size,
        after,
        after_size,
        drops_original: h.small(2) as u32,
        reserved,
    };
    let (address, length) = (h.or_any(0x400), h.or_any(0));
    let mut trampolines =
        gpuisa_trampolines { space, size: room, address, length, reserved: [0; 4] };

    let parts = Parts::of(&h.instruction());
    let operand = h.operand(parts.operands.last().copied().unwrap_or(unsafe { zeroed() }));
    let (it, at, number) = (h.maybe(&patcher), h.small(12).wrapping_mul(4), h.small(64) as u32);
    let change = reporting(|error| unsafe {
        match h.below(8) {
            0 => gpuisa_patch_operand(it, at, h.small(6), h.maybe(&operand), error),
            1 => gpuisa_patch_modifier(it, at, number, h.small(4) as i32, error),
            2 => gpuisa_patch_wait_count(it, at, h.small(3) as u32, number, error),
            3 => gpuisa_patch_branch_target(it, at, h.small(64) as u64, error),
            4 => gpuisa_patch_guard(it, at, Some(&h.guard(parts.options.guard)), error),
            5 => gpuisa_patch_control(it, at, Some(&h.control()), error),
            6 => gpuisa_patch_replace(it, at, after, after_size, error),
            _ => gpuisa_patch_divert(
                it,
                at,
                h.maybe(&detour),
                Some(&mut trampolines),
                h.out(),
                error,
            ),
        }
    });
    if change != GPUISA_OK && !code.is_null() {
        assert_eq!(unsafe { std::slice::from_raw_parts(code, original.len()) }, original);
        assert_eq!(trampolines.length, length);
    }
    unsafe {
        vec![
            change,
            gpuisa_patch_find(it, h.or_any(parts.opcode), h.out()),
            gpuisa_patch_find_after(it, parts.opcode, at, h.out()),
            reporting(|error| gpuisa_patch_get(it, at, h.out(), error)),
            reporting(|error| gpuisa_patch_get_control(it, at, h.out(), error)),
        ]
    }
}

unsafe fn kernels(h: &mut Hostile) -> Vec<gpuisa_status> {
    let (target, code, field) = (h.target_number(), h.code(3), h.small(64) as u32);
    let ((code, size), (padded, capacity)) = (h.array(code), h.outs());
    let mut descriptor = gpuisa_descriptor { bytes: std::array::from_fn(|_| h.any()), target };
    let (vcc, flat_scratch, reserved) = (h.small(2) as u8, h.small(2) as u8, h.or_any([0; 2]));
    let (vgprs, agprs, sgprs) = (h.any(), h.small(200) as u16, h.small(200) as u16);
    let counts = gpuisa_register_counts { vgprs, agprs, sgprs, vcc, flat_scratch, reserved };
    unsafe {
        vec![
            reporting(|error| gpuisa_count_registers(target, code, size, h.out(), error)),
            reporting(|error| gpuisa_descriptor_init(target, h.out(), error)),
            gpuisa_describe_descriptor(h.maybe(&descriptor), h.out()),
            reporting(|error| gpuisa_descriptor_validate(h.maybe(&descriptor), error)),
            gpuisa_descriptor_get(h.maybe(&descriptor), field, h.out()),
            reporting(|error| gpuisa_descriptor_set(Some(&mut descriptor), field, h.any(), error)),
            gpuisa_descriptor_set_entry(Some(&mut descriptor), h.any()),
            reporting(|error| {
                gpuisa_descriptor_grant(Some(&mut descriptor), h.maybe(&counts), error)
            }),
            reporting(|error| gpuisa_pad(target, padded, h.small(16), capacity, h.out(), error)),
        ]
    }
}
