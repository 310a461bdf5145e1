//! AMD through the public API. The bytes and their vendor text are llvm-mc 22's.

#![cfg(all(feature = "all-families", feature = "text"))]

mod corrections;
mod effects;
mod generations;
mod instructions;
mod kernel;
mod syntax;
mod typed;

use gpuisa::text::Parser;
use gpuisa::{Error, ErrorKind, Instruction, Target, decode};

fn bytes(hex: &str) -> Vec<u8> {
    (0..hex.len()).step_by(2).map(|at| u8::from_str_radix(&hex[at..at + 2], 16).unwrap()).collect()
}

/// The bytes of an instruction, having checked that they decode to it.
#[track_caller]
fn hex(instruction: Result<Instruction, Error>) -> String {
    let (instruction, mut code) = (instruction.unwrap(), [0; Instruction::MAX_LENGTH]);
    let length = instruction.encode(&mut code).unwrap();
    assert_eq!(decode(instruction.target(), &code[..length]), Ok(instruction));
    code[..length].iter().map(|byte| format!("{byte:02x}")).collect()
}

fn parse(target: Target, text: &str) -> Result<Instruction, Error> {
    Parser::new(target).parse(text).map(|parsed| parsed.instruction)
}

/// The vendor and exact text of some bytes, having checked that the exact text assembles to them.
#[track_caller]
fn texts(target: Target, code: &str) -> [String; 2] {
    let instruction = decode(target, &bytes(code)).unwrap();
    let exact = format!("{instruction:#}");
    assert_eq!(hex(parse(target, &exact)), code, "{exact}");
    [instruction.to_string(), exact]
}

#[track_caller]
fn refusal(built: Result<Instruction, Error>) -> (ErrorKind, Option<usize>) {
    let error = built.unwrap_err();
    (error.kind(), error.operand())
}
