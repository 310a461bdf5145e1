//! Printing and parsing.

use core::ffi::c_char;

use crate::status::{report, status};
use crate::*;

/// In place of a text's length: it ends at its NUL.
pub const GPUISA_NUL_TERMINATED: usize = usize::MAX;
/// Room for any instruction's text and its NUL, with a label of up to 127 bytes.
pub const GPUISA_TEXT_SIZE: usize = 512;

/// Prints what llvm-mc or nvdisasm prints, spacing aside.
pub const GPUISA_STYLE_VENDOR: u32 = 0;
/// Adds all that vendor text loses, so that it parses back to the same bytes.
pub const GPUISA_STYLE_EXACT: u32 = 1;

/// Prints low halves as llvm-mc does for the target.
pub const GPUISA_TRUE16_DEFAULT: u32 = 0;
/// Prints them as v1.l.
pub const GPUISA_TRUE16_ON: u32 = 1;
/// Prints them as v1.
pub const GPUISA_TRUE16_OFF: u32 = 2;

/// A literal holds only the high word of a 64-bit float, and the low word was not zero.
pub const GPUISA_WARNING_LOW_WORD_LOST: u8 = 1;
/// The SASS text gave no control bits, and got the slow, safe default.
pub const GPUISA_WARNING_DEFAULT_CONTROL: u8 = 2;

/// How to print. All zeros is vendor style, at address 0.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct gpuisa_print_options {
    /// One of `GPUISA_STYLE_*`.
    pub style: u32,
    /// One of `GPUISA_TRUE16_*`.
    pub true16: u32,
    /// Where the instruction is. SASS prints branch targets as addresses.
    pub address: u64,
    /// What to print in place of the branch target, or null.
    pub label: *const c_char,
    /// Zero.
    pub reserved: [u32; 4],
}

/// What a name in an expression stands for.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct gpuisa_symbol {
    /// Its value.
    pub value: i64,
    /// The name.
    pub name: *const c_char,
    /// 0 for a number. 1 for an address, which a branch aims at and any other AMD operand takes as
    /// a literal.
    pub is_address: u32,
    /// Zero.
    pub reserved: u32,
}

/// How to parse. All zeros is at address 0, without symbols.
#[derive(Clone, Copy, Debug, Default)]
#[repr(C)]
pub struct gpuisa_parse_options {
    /// Where the instruction will be.
    pub address: u64,
    /// The names that the text may use.
    pub symbols: *const gpuisa_symbol,
    /// How many they are.
    pub symbol_count: usize,
    /// Zero.
    pub reserved: [u32; 4],
}

/// Prints an instruction. `options` may be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpuisa_print(
    instruction: Option<&gpuisa_instruction>,
    options: Option<&gpuisa_print_options>,
    text: *mut c_char,
    capacity: usize,
    length: *mut usize,
) -> gpuisa_status {
    let options = options.copied().unwrap_or_default();
    status(|| unsafe {
        verbs::print(&instruction::get(instruction)?, &options, (text, capacity, length))
    })
}

/// Parses and validates one instruction in either style, which a comment may follow. `options` may
/// be null.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn gpuisa_parse(
    target: gpuisa_target,
    text: *const c_char,
    length: usize,
    options: Option<&gpuisa_parse_options>,
    instruction: *mut gpuisa_instruction,
    error: *mut gpuisa_error,
) -> gpuisa_status {
    let options = options.copied().unwrap_or_default();
    unsafe {
        report(error, || {
            let (target, text) =
                (gpuisa::Target::from_number(target)?, pointers::string(text, length)?);
            pointers::put(instruction, verbs::parse(target, text, &options)?)
        })
    }
}

/// cbindgen:ignore
#[cfg_attr(not(feature = "text"), path = "text/absent.rs")]
pub(crate) mod verbs;
