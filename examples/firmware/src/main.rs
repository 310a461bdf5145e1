//! Firmware for a Cortex-M4, with no allocator, that mends GPU code before it is loaded. `./run` boots
//! it and checks its work. The errata are made up.

#![no_std]
#![no_main]

use defmt::{error, info};
use defmt_semihosting as _;
use gpuisa::amd::{modifier::GLC, op::*};
use gpuisa::patch::{Detour, Patcher, Trampolines};
use gpuisa::{Assembler, Error, Target};
// It has the critical sections that logging needs.
use cortex_m as _;
use semihosting::process::exit;

/// The code of `examples/kernels/saxpy.hsaco`, which `./run` takes out of it.
const SHADER: &[u8] = include_bytes!(env!("SHADER"));
const SHADER_ADDRESS: u64 = 0x1700;
const TRAMPOLINE_ADDRESS: u64 = 0x1900;

/// What ptxas makes of `*p += *p` for sm_90.
const SASS_KERNEL: [u128; 7] = [
    0x000f_f000_0000_0800_0000_0a00_ff01_7b82, // LDC R1, c[0x0][0x28]
    0x000e_2200_0000_0a00_0000_8400_ff02_7b82, // LDC.64 R2, c[0x0][0x210]
    0x000f_e400_0000_0a00_0000_8200_0004_7ab9, // ULDC.64 UR4, c[0x0][0x208]
    0x001e_a400_0c1e_1900_0000_0004_0200_7981, // LDG.E R0, desc[UR4][R2.64]
    0x004f_ca00_0000_0000_0000_0000_0005_7221, // FADD R5, R0, R0
    0x000f_e200_0c10_1904_0000_0005_0200_7986, // STG.E desc[UR4][R2.64], R5
    0x000f_ea00_0380_0000_0000_0000_0000_794d, // EXIT
];

/// The first global load must be coherent, and the first 64-bit shift needs a `v_nop` behind it.
fn mend_shader() -> Result<(), Error> {
    let target = Target::GFX1100;
    let (mut code, mut space) = ([0; SHADER.len()], [0; 64]);
    code.copy_from_slice(SHADER);
    let count = gpuisa::instructions(target, &code).filter(|(_, decoded)| decoded.is_ok()).count();
    info!("the shader has {} instructions", count);

    let mut patcher = Patcher::new(target, &mut code).address(SHADER_ADDRESS);
    let mut trampolines = Trampolines::new(&mut space, TRAMPOLINE_ADDRESS);
    if let Some(load) = patcher.find(GLOBAL_LOAD_B32) {
        patcher.set_modifier(load, GLC, 1)?;
        info!("{=usize:#x} is now {}", load, patcher.instruction(load)?);
    }
    if let Some(shift) = patcher.find(V_LSHLREV_B64) {
        let mut after = [0; 4];
        let mut asm = Assembler::<0>::new(target, &mut after);
        asm.emit(V_NOP, ())?;
        let address = patcher.divert(shift, Detour::after(asm.finish()?), &mut trampolines)?;
        info!("{=usize:#x} is diverted to {=u64:#x}", shift, address);
    }
    info!("shader: {=[u8]:02x}", patcher.code());
    info!("trampolines: {=[u8]:02x}", trampolines.code());
    Ok(())
}

/// An instruction that sets a write barrier must stall for at least 4 cycles.
fn mend_sass() -> Result<(), Error> {
    let mut words = SASS_KERNEL.map(u128::to_le_bytes);
    info!("sass before: {=[u8]:02x}", words.as_flattened());
    let mut patcher = Patcher::new(Target::SM_90, words.as_flattened_mut());
    for offset in (0..patcher.code().len()).step_by(size_of::<u128>()) {
        let control = patcher.control(offset)?;
        if control.write_barrier().is_some() && control.stall() < 4 {
            patcher.set_control(offset, control.with_stall(4))?;
            info!("{=usize:#x} now has {}", offset, patcher.control(offset)?);
        }
    }
    info!("sass after: {=[u8]:02x}", patcher.code());
    Ok(())
}

#[cortex_m_rt::entry]
fn main() -> ! {
    match mend_shader().and_then(|()| mend_sass()) {
        Ok(()) => exit(0),
        Err(error) => {
            error!("{}", error);
            exit(1)
        }
    }
}

#[panic_handler]
fn panic(_: &core::panic::PanicInfo) -> ! {
    exit(2)
}
