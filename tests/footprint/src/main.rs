//! An image that holds nothing but the library's verbs, each with all its arguments opaque and its
//! result on its own stack. It is measured, and never run.

#![cfg_attr(target_os = "none", no_std, no_main)]

use core::hint::black_box;

use gpuisa::amd::Counter;
#[cfg(feature = "hazard")]
use gpuisa::hazard;
use gpuisa::patch::{Detour, Patcher, Trampolines};
use gpuisa::sass::{Control, Guard};
use gpuisa::{Argument, Instruction, Modifier, Opcode, Target};

/// Defines `verbs::*`, which the measure finds by name, and `link`, which keeps them in the image.
macro_rules! verbs {
    ($($(#[$when:meta])* $name:ident($($argument:ident: $type:ty),*) => $call:expr;)*) => {
        mod verbs {
            use super::*;
            $($(#[$when])* pub fn $name($($argument: $type),*) {
                black_box(&$call);
            })*
        }

        fn link() {
            $($(#[$when])* black_box(verbs::$name as *const ());)*
        }
    };
}

verbs! {
    scan(target: Target, code: &[u8]) => gpuisa::scan(target, code);
    decode(target: Target, code: &[u8]) => gpuisa::decode(target, code);
    encode(instruction: &Instruction, code: &mut [u8]) => instruction.encode(code);
    validate(instruction: &Instruction) => instruction.validate();
    find(code: &Patcher, opcode: Opcode, at: usize) => (code.find(opcode), code.find_after(opcode, at));
    set_operand(code: &mut Patcher, at: usize, index: usize, operand: Argument)
        => code.set_operand(at, index, operand);
    set_modifier(code: &mut Patcher, at: usize, modifier: Modifier, value: i32)
        => code.set_modifier(at, modifier, value);
    set_wait_count(code: &mut Patcher, at: usize, counter: Counter, count: Option<u8>)
        => code.set_wait_count(at, counter, count);
    branch_target(code: &Patcher, at: usize) => code.branch_target(at);
    set_branch_target(code: &mut Patcher, at: usize, to: u64) => code.set_branch_target(at, to);
    set_guard(code: &mut Patcher, at: usize, guard: Guard) => code.set_guard(at, guard);
    control(code: &Patcher, at: usize) => code.control(at);
    set_control(code: &mut Patcher, at: usize, control: Control) => code.set_control(at, control);
    replace(code: &mut Patcher, at: usize, new: &[u8]) => code.replace(at, new);
    divert(code: &mut Patcher, at: usize, detour: Detour, space: &mut Trampolines)
        => code.divert(at, detour, space);
    #[cfg(feature = "hazard")]
    start_tracker(target: Target, start: hazard::Start) => hazard::Tracker::new(target, start);
    #[cfg(feature = "hazard")]
    step(tracker: &mut hazard::Tracker, instruction: &Instruction, place: u32)
        => tracker.step(instruction, place, |hazard| _ = black_box(hazard));
    #[cfg(feature = "text")]
    print(printer: &gpuisa::text::Printer, instruction: &Instruction, text: &mut [u8])
        => printer.print(instruction, text);
    #[cfg(feature = "text")]
    parse(parser: &gpuisa::text::Parser, line: &str) => parser.parse(line);
    #[cfg(feature = "text")]
    explain(error: &gpuisa::Error, text: &mut [u8]) => error.write_message(text);
}

#[cfg(target_os = "none")]
#[unsafe(no_mangle)]
extern "C" fn _start() {
    link();
}

#[cfg(target_os = "none")]
#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    loop {}
}

#[cfg(not(target_os = "none"))]
fn main() {
    link();
}
