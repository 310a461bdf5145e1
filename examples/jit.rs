//! One code path that emits `v0 = max(s2 * v0 + 10, -v1)` for two generations of GPU.
//!
//! Run it with `cargo run -p gpuisa-examples --example jit`.

use gpuisa::amd::op::{V_ADD_F32, V_MAX_F32, V_MUL_F32};
use gpuisa::amd::{s, v};
use gpuisa::{Error, Target, build};

/// Writes the code, and returns its length. Each instruction gets its shortest legal form.
fn emit(target: Target, code: &mut [u8]) -> Result<usize, Error> {
    let mut length = 0;
    for instruction in [
        build(target, V_MUL_F32, (v(0), s(2), v(0)))?,
        build(target, V_ADD_F32, (v(0), 10.0, v(0)))?,
        build(target, V_MAX_F32, (v(0), v(0), -v(1)))?,
    ] {
        length += instruction.encode(&mut code[length..])?;
    }
    Ok(length)
}

fn main() -> Result<(), Error> {
    for target in [Target::GFX803, Target::GFX1100] {
        let mut code = [0; 64];
        let length = emit(target, &mut code)?;
        println!("{target}: {:02x?}", &code[..length]);
        for (offset, instruction) in gpuisa::instructions(target, &code[..length]) {
            println!("{offset:4}  {}", instruction?);
        }
    }

    // An error names the operand and the rule.
    let refusal = build(Target::GFX803, V_ADD_F32, (v(0), s(1), s(2))).unwrap_err();
    println!("v_add_f32 v0, s1, s2 is refused: {refusal}");
    Ok(())
}
