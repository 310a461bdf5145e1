//! The text functions of a library without text, which has the same symbols.

use core::ffi::c_char;

use gpuisa::{Assembler, Instruction, Target};

use crate::status::{Failure, Result};
use crate::*;

pub unsafe fn print(
    _: &Instruction,
    _: &gpuisa_print_options,
    _: (*mut c_char, usize, *mut usize),
) -> Result {
    Err(Failure::NoText)
}

pub unsafe fn parse(_: Target, _: &str, _: &gpuisa_parse_options) -> Result<gpuisa_instruction> {
    Err(Failure::NoText)
}

pub unsafe fn emit(
    _: &mut Assembler,
    _: &str,
    _: *const gpuisa_named_label,
    _: usize,
) -> Result<u8> {
    Err(Failure::NoText)
}
