//! A JIT that ends with the file for `hipModuleLoadData` or `cuModuleLoadData`. Its kernel is
//! `fill(int *out, int x)`, which stores `x` in `out[threadIdx.x]`, with one code path for each vendor.
//!
//! Run it with `cargo run -p gpuisa-examples --example jit [FOLDER]`. It writes the files to that folder.

use std::error::Error;
use std::path::Path;

use gpuisa::hazard::{Start, Tracker};
use gpuisa::{Assembler, Axis, Builder, Target, Vendor};
use gpuisa_program::model::{Declaration, Unit};

type Result<T = ()> = std::result::Result<T, Box<dyn Error>>;

/// For gfx9 and later.
fn emit_amd(target: Target, asm: &mut Assembler<0>) -> Result {
    use gpuisa::amd::kernel::Descriptor;
    use gpuisa::amd::{byte_offset, op::*, s, v};

    let start = Descriptor::plain(target, 0)?;
    let (arguments, lane) =
        start.kernarg_ptr().zip(start.workitem_id(Axis::X)).ok_or("no start")?;
    let (out, x) = (s(20).span(2), s(22));
    asm.emit(S_LOAD_B64, (out, arguments, byte_offset(0)))?;
    asm.emit(S_LOAD_B32, (x, arguments, byte_offset(8)))?;
    asm.emit(V_AND_B32, (v(0), lane.mask(), lane.register))?;
    asm.emit(V_LSHLREV_B32, (v(0), 2, v(0)))?;
    asm.emit(V_MOV_B32, (v(1), x))?;
    asm.emit(GLOBAL_STORE_B32, (v(0), v(1), out))?;
    Ok(asm.emit(S_ENDPGM, ())?)
}

/// For sm_80 and later.
fn emit_nvidia(target: Target, asm: &mut Assembler<0>) -> Result {
    use gpuisa::sass::kernel::Start;
    use gpuisa::sass::{modifier::_64, op::*, r, ur};

    let start = Start::new(target, 12)?;
    let wide = |opcode| Builder::new(target, opcode).modifiers(&[(_64, 1)]);
    let load_uniform = if target.supports(LDCU) { LDCU } else { ULDC };
    asm.emit_with(wide(load_uniform), (ur(4), start.global_descriptor().ok_or("no descriptor")?))?;
    asm.emit_with(wide(LDC), (r(2), start.argument(0)))?;
    asm.emit(LDC, (r(4), start.argument(8)))?;
    asm.emit_text(
        "S2R R0, SR_TID.X \n IMAD.WIDE.U32 R2, R0, 0x4, R2 \n STG.E desc[UR4][R2.64], R4",
        &[],
    )?;
    Ok(asm.emit(EXIT, ())?)
}

fn main() -> Result {
    let fill = Declaration::new("fill").parameter(8).parameter(4);
    for target in [Target::GFX900, Target::GFX1201, Target::SM_86, Target::SM_120] {
        let (mut code, mut tracker) = ([0; 256], Tracker::new(target, Start::Kernel)?);
        // The tracker puts in every wait and control bit.
        let mut asm = Assembler::<0>::new(target, &mut code).tracking(&mut tracker)?;
        let ending = match target.vendor() {
            Vendor::Amd => emit_amd(target, &mut asm).map(|()| "hsaco")?,
            _ => emit_nvidia(target, &mut asm).map(|()| "cubin")?,
        };
        let (code, mut unit) = (asm.finish()?, Unit::new(target));
        unit.add_kernel(&fill, code)?;
        let (name, file) = (format!("fill-{target}.{ending}"), unit.to_loadable()?);

        println!("{name}: {} bytes", file.len());
        for (offset, instruction) in gpuisa::instructions(target, code) {
            println!("{offset:4}  {}", instruction?);
        }
        if let Some(folder) = std::env::args_os().nth(1) {
            std::fs::write(Path::new(&folder).join(name), file)?;
        }
    }
    Ok(())
}
