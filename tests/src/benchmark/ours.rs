//! The loops that the benchmark times in gpuisa. The target is opaque and every result is kept, so the
//! optimiser can leave out nothing. Each returns the number of instructions.

use std::hint::black_box;

use anyhow::Result;
use gpuisa::text::{Printer, Style};
use gpuisa::{Instruction, Target, fast};

#[inline(never)]
pub fn scan(target: Target, code: &[u8]) -> Result<usize> {
    let (target, mut code, mut count) = black_box((target, code, 0));
    while !code.is_empty() {
        let found = gpuisa::scan(target, code)?;
        black_box(&found);
        code = &code[found.length..];
        count += 1;
    }
    Ok(count)
}

#[inline(never)]
pub fn decode(target: Target, code: &[u8]) -> Result<usize> {
    decode_each(target, code, |instruction| {
        black_box(instruction);
        Ok(())
    })
}

/// One call at a time, as C decodes.
#[inline(never)]
pub fn operands(target: Target, code: &[u8]) -> Result<usize> {
    let (target, mut code, mut count) = black_box((target, code, 0));
    while !code.is_empty() {
        let decoded = gpuisa::decode(target, code);
        let instruction = decoded.as_ref().map_err(|error| *error)?;
        black_box(instruction.operands());
        code = &code[instruction.length()..];
        count += 1;
    }
    Ok(count)
}

#[inline(never)]
pub fn print(target: Target, code: &[u8]) -> Result<usize> {
    let printer = black_box(Printer::new(Style::Vendor));
    let mut text = [0; Printer::MAX_LENGTH];
    decode_each(target, code, |instruction| {
        let length = printer.print(instruction, &mut text)?;
        black_box(&text[..length]);
        Ok(())
    })
}

#[inline(never)]
pub fn encode(instructions: &[Instruction]) -> Result<usize> {
    let mut bytes = [0; Instruction::MAX_LENGTH];
    for instruction in black_box(instructions) {
        let length = instruction.encode(&mut bytes)?;
        black_box(&bytes[..length]);
    }
    Ok(instructions.len())
}

/// The percentages of the instructions that the fast build decodes and encodes, and that it builds.
pub fn fast_shares(target: Target, code: &[u8]) -> [f64; 2] {
    let (mut count, mut taken) = (0, [0; 2]);
    for instruction in gpuisa::instructions(target, code).flat_map(|(_, decoded)| decoded) {
        let request = gpuisa_laws::Request::of(&instruction);
        taken[0] += u32::from(fast::encode(&instruction).is_some());
        taken[1] += u32::from(fast::build(&request.builder(target), &request.arguments).is_some());
        count += 1;
    }
    taken.map(|taken| 100.0 * f64::from(taken) / f64::from(count))
}

fn decode_each(
    target: Target,
    code: &[u8],
    mut visit: impl FnMut(&Instruction) -> Result<(), gpuisa::Error>,
) -> Result<usize> {
    let (mut all, mut count) = (gpuisa::instructions(black_box(target), black_box(code)), 0);
    // By reference, so that no instruction is copied.
    while let Some((_, decoded)) = &all.next() {
        visit(decoded.as_ref().map_err(|error| *error)?)?;
        count += 1;
    }
    Ok(count)
}
