//! Building and encoding the same instructions from Rust and through the C ABI. Each side has its
//! operands ready in its own types, and C's calls go through pointers, so that none is inlined.

use std::hint::black_box;
use std::ptr::null_mut;

use anyhow::{Result, ensure};
use gpuisa::{Argument, Builder, Instruction, Modifier, Opcode, Target};
use gpuisa_ffi::*;
use gpuisa_laws::Parts;

/// One in this many of the corpus is taken, so that the operands stay in the cache.
const SHARE: usize = 100;

type RustParts = (Opcode, Vec<Argument>, Vec<(Modifier, i32)>);

pub struct Requests {
    target: Target,
    rust: Vec<RustParts>,
    c: Vec<Parts>,
}

impl Requests {
    /// The legal instructions of one operation, without a forced encoding or modifiers that are 0.
    pub fn new(target: Target, instructions: &[Instruction]) -> Self {
        let mut requests = Self { target, rust: Vec::new(), c: Vec::new() };
        for instruction in instructions.iter().step_by(SHARE) {
            let operands: Vec<_> = (0..).map_while(|index| instruction.argument(index)).collect();
            let modifiers: Vec<_> =
                instruction.modifiers().filter(|&(_, value)| value != 0).collect();
            let builder = Builder::new(target, instruction.opcode()).modifiers(&modifiers);
            if builder.build(&operands[..]).is_ok() {
                let mut parts = Parts::of(instruction);
                parts.settings.retain(|setting| setting.value != 0);
                (parts.options.modifier_count, parts.options.given) = (parts.settings.len(), 0);
                requests.c.push(parts);
                requests.rust.push((instruction.opcode(), operands, modifiers));
            }
        }
        requests
    }

    /// How many instructions each side builds, as it goes over them many times.
    pub fn count(&self) -> usize {
        SHARE * self.c.len()
    }

    #[inline(never)]
    pub fn in_rust(&self) -> Result<usize> {
        let mut code = [0; Instruction::MAX_LENGTH];
        for (opcode, operands, modifiers) in self.rust.iter().cycle().take(self.count()) {
            let built = Builder::new(black_box(self.target), *opcode)
                .modifiers(modifiers)
                .build(&operands[..]);
            let length = built.as_ref().map_err(|error| *error)?.encode(&mut code)?;
            black_box(&code[..length]);
        }
        Ok(self.count())
    }

    #[inline(never)]
    pub fn in_c(&self) -> Result<usize> {
        let build = black_box(gpuisa_build as unsafe extern "C" fn(_, _, _, _, _, _, _) -> _);
        let encode = black_box(gpuisa_encode as unsafe extern "C" fn(_, _, _, _) -> _);
        let (mut code, mut length) = ([0u8; GPUISA_MAX_LENGTH], 0usize);
        let mut built = gpuisa_instruction::default();
        let built = &raw mut built;
        for Parts { opcode, operands, options, .. } in self.c.iter().cycle().take(self.count()) {
            let (target, options) =
                (self.target.number(), Some(options).filter(|it| it.modifier_count != 0));
            // SAFETY: each pointer has its true count.
            let status = unsafe {
                build(
                    target,
                    *opcode,
                    operands.as_ptr(),
                    operands.len(),
                    options,
                    built,
                    null_mut(),
                ) | encode(built.as_ref(), code.as_mut_ptr(), code.len(), &raw mut length)
            };
            ensure!(status == GPUISA_OK, "C refuses opcode {opcode}");
            black_box(&code[..length]);
        }
        Ok(self.count())
    }
}
