//! Exports every C function, and every verb of the library with opaque arguments. Its panic handler
//! calls a function that does not exist. If the linked file does not need that function, no input
//! reaches a panic. There is no allocator either, so nothing can allocate. `./prove` builds it and looks.

#![no_std]
#![cfg_attr(feature = "planted-panic", allow(unused_imports))]

use gpuisa::amd::{AddressList, Counter, Dependency, Portable, WaitCounts, depctr};
use gpuisa::hazard::{Start, Tracker};
use gpuisa::patch::{Detour, Patcher, Trampolines};
use gpuisa::sass::{Control, Guard};
use gpuisa::text::{self, Parser, Printer, Symbols};
use gpuisa::{Argument, Builder, Error, Form, Instruction, Operand, Target, Vendor, WaveSize};
use gpuisa::{Assembler, Encoding, Label, Modifier, Opcode, Register};
#[cfg(not(feature = "planted-panic"))]
use gpuisa_ffi as _;

// Profiles that unwind, as those of `cargo test` and `cargo clippy` do, need std's handler.
#[cfg(panic = "unwind")]
extern crate std;

#[cfg(panic = "abort")]
#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    unsafe extern "C" {
        safe fn gpuisa_can_panic() -> !;
    }
    gpuisa_can_panic()
}

/// Makes the optimiser compute `value`.
fn keep<T>(value: T) {
    core::hint::black_box(&value);
}

/// Defines an exported function for each entry, which keeps the result of each of its calls.
macro_rules! exports {
    ($($name:ident($($argument:ident: $type:ty),*) { $($call:expr;)* })*) => {$(
        #[unsafe(no_mangle)]
        fn $name($($argument: $type),*) {
            $(keep($call);)*
        }
    )*};
}

#[cfg(not(feature = "planted-panic"))]
exports! {
    rust_find_target(name: &str, vendor: Vendor, number: u32) {
        Target::from_name(name);
        Target::from_elf_number(vendor, number);
        Target::all().for_each(keep);
    }
    rust_inspect_target(target: Target, size: WaveSize, opcode: Opcode) {
        (target.name(), target.aliases(), target.vendor(), target.wave_size());
        (target.with_wave_size(size), target.elf_flags());
        target.mnemonic(opcode);
        target.forms().for_each(keep);
    }
    rust_name(opcode: Opcode, modifier: Modifier, encoding: Encoding, form: Form) {
        (opcode.name(), modifier.name(), encoding.name(), form.encoding());
    }
    rust_decode(target: Target, code: &[u8]) {
        gpuisa::scan(target, code);
        gpuisa::decode(target, code);
        gpuisa::instructions(target, code).for_each(keep);
    }
    rust_inspect(instruction: &Instruction, modifier: Modifier, address: u64) {
        instruction.operands().iter().for_each(|operand| keep(operand.value()));
        instruction.modifiers().for_each(keep);
        instruction.modifier(modifier);
        (instruction.flow(), instruction.branch_target(address), instruction.canonical());
    }
    rust_inspect_vendor_parts(instruction: &Instruction, registers: &[Register]) {
        (instruction.literal(), instruction.paired(), instruction.guard(), instruction.control());
        instruction.addresses().iter().flat_map(AddressList::registers).for_each(keep);
        AddressList::new(registers);
    }
    rust_edit_sass(instruction: &mut Instruction, guard: Guard, control: Control) {
        (instruction.set_guard(guard), instruction.set_control(control));
    }
    rust_edit(instruction: &mut Instruction, index: usize, operand: Operand) {
        instruction.set_operand(index, operand);
    }
    rust_encode(instruction: &Instruction, code: &mut [u8]) {
        instruction.encode(code);
        instruction.validate();
    }
    rust_build(builder: &Builder, operands: &[Argument]) {
        builder.build(operands);
    }
    rust_portable(target: Target, operand: Portable, counts: &[(Dependency, u8)], wait: WaitCounts) {
        (operand.argument(target, counts.len()), depctr(counts));
        wait.instructions(target).for_each(keep);
    }
    rust_print(printer: &Printer, instruction: &Instruction, buffer: &mut [u8]) {
        printer.print(instruction, buffer);
    }
    rust_parse(parser: &Parser, line: &str, symbols: &dyn Symbols) {
        parser.parse(line);
        text::evaluate(line, symbols);
    }
    rust_effects(instruction: &Instruction, index: usize, code: &[u8]) {
        (instruction.operand_info(index), instruction.memory(), instruction.argument(index));
        instruction.reads().chain(instruction.writes()).for_each(keep);
        instruction.fields().for_each(|field| keep(field.value(code)));
        instruction.opcode().targets().for_each(keep);
    }
    rust_assemble(asm: &mut Assembler<4>, builder: Builder, operands: &[Argument], label: Label) {
        (asm.emit_with(builder, operands), asm.label(), asm.label_here(), asm.bind(label));
    }
    rust_assemble_text(asm: Assembler<4>, text: &str, labels: &[(&str, Label)]) {
        { asm }.emit_text(text, labels);
    }
    rust_track(tracker: &mut Tracker, other: &Tracker, instruction: &Instruction, target: Target, start: Start) {
        (Tracker::new(target, start), tracker.join(other));
        tracker.step(instruction, 0, keep);
    }
    rust_patch_field(code: &mut Patcher, at: usize, to: Argument, counter: Counter, count: Option<u8>) {
        (code.set_operand(at, at, to), code.set_wait_count(at, counter, count), code.branch_target(at));
    }
    rust_divert(code: &mut Patcher, at: usize, detour: Detour, trampolines: &mut Trampolines) {
        code.divert(at, detour, trampolines);
    }
    rust_explain(error: &Error, buffer: &mut [u8]) {
        error.write_message(buffer);
        (error.length(), error.operand(), error.modifier(), error.span());
    }
}

#[cfg(feature = "planted-panic")]
exports! {
    rust_planted_panic(instruction: &Instruction) {
        instruction.operands()[0];
    }
}
