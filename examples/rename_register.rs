//! Edits code in place, as a loader does: each use of `v2` becomes `v9`, and no other bit changes.
//!
//! Run it with `cargo run -p gpuisa-examples --example rename_register`.

use gpuisa::amd::v;
use gpuisa::{Error, Operand, Register, Target};

fn rename(target: Target, mut code: &mut [u8], from: Register, to: Register) -> Result<(), Error> {
    while !code.is_empty() {
        let old = gpuisa::decode(target, code)?;
        let mut new = old;
        for (index, operand) in old.operands().iter().enumerate() {
            if operand.register() == Some(from) {
                new.set_operand(index, Operand::from(to).with_flags(operand.flags()))?;
            }
        }
        new.validate()?;
        let length = new.encode(code)?;
        println!("{old:48} -> {new}");
        code = &mut code[length..];
    }
    Ok(())
}

fn main() -> Result<(), Error> {
    let words = [0xdc52_0000_u32, 0x027c_0004, 0xbf89_03f7, 0x5606_0402, 0xbfb0_0000];
    let mut code = words.map(u32::to_le_bytes);
    rename(Target::GFX1100, code.as_flattened_mut(), v(2), v(9))?;
    assert_eq!(u32::from_le_bytes(code[3]), 0x5606_1202);
    Ok(())
}
