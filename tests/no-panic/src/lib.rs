//! Exports every verb of the library with opaque arguments, and a panic handler that calls a function
//! that does not exist. If the linked file does not need that function, no input reaches a panic. There
//! is no allocator either, so nothing can allocate. `./prove` builds it and looks.

#![no_std]

use gpuisa::amd::AddressList;
use gpuisa::sass::{Control, Guard};
use gpuisa::text::{self, Parser, Printer, Symbols};
use gpuisa::{Argument, Builder, Error, Form, Instruction, Operand, Target, Vendor, WaveSize};
use gpuisa::{Encoding, Modifier, Opcode, Register};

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

exports! {
    gpuisa_find_target(name: &str, vendor: Vendor, number: u8) {
        Target::from_name(name);
        Target::from_elf_number(vendor, number);
        Target::all().for_each(keep);
    }
    gpuisa_inspect_target(target: Target, size: WaveSize, opcode: Opcode) {
        (target.name(), target.aliases(), target.vendor(), target.wave_size());
        target.with_wave_size(size);
        target.mnemonic(opcode);
        target.forms().for_each(keep);
    }
    gpuisa_name(opcode: Opcode, modifier: Modifier, encoding: Encoding, form: Form) {
        (opcode.name(), modifier.name(), encoding.name(), form.encoding());
    }
    gpuisa_decode(target: Target, code: &[u8]) {
        gpuisa::scan(target, code);
        gpuisa::decode(target, code);
        gpuisa::instructions(target, code).for_each(keep);
    }
    gpuisa_inspect(instruction: &Instruction, modifier: Modifier, address: u64) {
        instruction.operands().iter().for_each(|operand| keep(operand.value()));
        instruction.modifiers().for_each(keep);
        instruction.modifier(modifier);
        (instruction.flow(), instruction.branch_target(address), instruction.canonical());
    }
    gpuisa_inspect_vendor_parts(instruction: &Instruction, registers: &[Register]) {
        (instruction.literal(), instruction.paired(), instruction.guard(), instruction.control());
        instruction.addresses().iter().flat_map(AddressList::registers).for_each(keep);
        AddressList::new(registers);
    }
    gpuisa_edit_sass(instruction: &mut Instruction, guard: Guard, control: Control) {
        (instruction.set_guard(guard), instruction.set_control(control));
    }
    gpuisa_edit(instruction: &mut Instruction, index: usize, operand: Operand) {
        instruction.set_operand(index, operand);
    }
    gpuisa_encode(instruction: &Instruction, code: &mut [u8]) {
        instruction.encode(code);
        instruction.validate();
    }
    gpuisa_build(builder: &Builder, operands: &[Argument]) {
        builder.build(operands);
    }
    gpuisa_print(printer: &Printer, instruction: &Instruction, buffer: &mut [u8]) {
        printer.print(instruction, buffer);
    }
    gpuisa_parse(parser: &Parser, line: &str, symbols: &dyn Symbols) {
        parser.parse(line);
        text::evaluate(line, symbols);
    }
    gpuisa_explain(error: &Error, buffer: &mut [u8]) {
        error.write_message(buffer);
        (error.length(), error.operand(), error.modifier(), error.span());
    }
}

#[cfg(feature = "planted-panic")]
exports! {
    gpuisa_planted_panic(instruction: &Instruction) {
        instruction.operands()[0];
    }
}
