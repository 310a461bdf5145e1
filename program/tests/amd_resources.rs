//! An AMD kernel's registers rise to what an edit needs, or the edit is refused.

use gpuisa::amd::kernel::{Descriptor, field};
use gpuisa_program::model::{Kernel, Module};
use gpuisa_program::object::Options;
use gpuisa_program::rewrite::{Code, OnHazards, Rewriter, Rewritten};
use gpuisa_program::source::text::Source;
use gpuisa_program::{ErrorKind, Result};

/// For gfx1100, with 4 VGPRs and workgroups of 64.
const SAXPY: &[u8] = include_bytes!("../../examples/kernels/saxpy.hsaco");
/// For gfx900, with 3 VGPRs, 10 SGPRs, LDS and workgroups of 512.
const VERSION_2: &[u8] = include_bytes!("files/amd/version-2.hsaco");
const VERSION_3: &[u8] = include_bytes!("files/amd/version-3.hsaco");
const NO_SECTIONS: &[u8] = include_bytes!("files/amd/no-sections.hsaco");
/// For gfx90a.
const CALLERS: &[u8] = include_bytes!("files/amd/callers.hsaco");
const FILL: &str = "_Z4fillPfi";

fn read(file: &[u8]) -> Module<'_> {
    Module::read(file, Options::default()).unwrap()
}

/// With `text` before the first instruction of `function`.
fn edited(file: &[u8], function: &str, text: &str) -> Result<Rewritten> {
    let module = read(file);
    let function = module.find_functions(function)?[0];
    let first = module.sections[function.section].place(function.items().next().unwrap().address);
    let mut rewriter = Rewriter::new(&module)?.on_hazards(OnHazards::Allow);
    rewriter.insert_before(first, Code::Text(Source::new("", text.as_bytes())))?;
    rewriter.finish()
}

fn kernel(file: &[u8], name: &str) -> Kernel {
    read(file).kernels().unwrap().into_iter().find(|it| it.name == name).unwrap()
}

/// It must lead to its kernel.
fn descriptor(file: &[u8], kernel: &str) -> Descriptor {
    let module = read(file);
    let place =
        |name: &str| module.symbols.iter().find(|it| it.name == name).unwrap().place.unwrap();
    let own = place(&format!("{kernel}.kd"));
    let descriptor =
        Descriptor::from_bytes(module.target, module.bytes_at(own, 64).unwrap()).unwrap();
    assert_eq!(own.plus(descriptor.entry_offset()).address, place(kernel).address);
    descriptor
}

#[track_caller]
fn assert_refused(file: &[u8], function: &str, text: &str, words: &str) {
    let error = edited(file, function, text).expect_err("it must be refused");
    let message = error.to_string();
    assert!(message.contains(words) && message.contains(&format!("{function}+0x")), "{message}");
    assert_eq!(error.kind(), ErrorKind::Refused);
}

#[test]
fn vgprs_rise_in_the_descriptor_and_in_metadata_that_grows() {
    let new = edited(SAXPY, "saxpy", "v_mov_b32 v200, 0").unwrap();
    assert_eq!(new.notes, ["saxpy: 201 VGPRs, up from 4"]);
    assert_eq!(
        (kernel(&new.bytes, "saxpy").registers, descriptor(&new.bytes, "saxpy").vgprs()),
        (201, 208)
    );
    let stripped = edited(NO_SECTIONS, FILL, "v_mov_b32 v127, 0").unwrap().bytes;
    assert_eq!(
        (kernel(&stripped, FILL).registers, descriptor(&stripped, FILL).vgprs()),
        (128, 128)
    );
}

#[test]
fn registers_that_the_kernel_has_change_nothing() {
    let new = edited(SAXPY, "saxpy", "v_mov_b32 v3, s2\ns_mov_b32 vcc_lo, 0").unwrap();
    let notes = |file| read(file).section_named(".note").unwrap().bytes;
    assert!(new.notes.is_empty() && notes(&new.bytes) == notes(SAXPY));
    assert!(descriptor(&new.bytes, "saxpy").fields().eq(descriptor(SAXPY, "saxpy").fields()));
}

#[test]
fn sgprs_rise_with_those_that_the_hardware_keeps_behind_them() {
    // XNACK may be on, which takes four with vcc. flat_scratch takes two more.
    for (text, count, granted) in
        [("s_mov_b32 s59, 0", 64, 64), ("s_mov_b32 s59, flat_scratch_lo", 66, 72)]
    {
        let new = edited(VERSION_3, FILL, text).unwrap().bytes;
        assert_eq!(
            (kernel(&new, FILL).scalar_registers, descriptor(&new, FILL).sgprs()),
            (Some(count), Some(granted))
        );
    }
}

#[test]
fn agprs_move_on_when_vgprs_take_their_place() {
    let counts = |text| {
        let new = edited(CALLERS, "alone", text).unwrap().bytes;
        let (kernel, descriptor) = (kernel(&new, "alone"), descriptor(&new, "alone"));
        let first_agpr = 4 * (descriptor.get(field::ACCUM_OFFSET_BLOCKS).unwrap() + 1);
        (kernel.registers, kernel.accumulation_registers, first_agpr, descriptor.vgprs())
    };
    assert_eq!(counts("v_mov_b32 v21, 0"), (24, 10, 24, 40));
    assert_eq!(counts("v_accvgpr_write_b32 a40, 0"), (4, 41, 4, 48));
}

#[test]
fn version_2s_header_and_yaml_rise_together() {
    let new = edited(VERSION_2, FILL, "v_mov_b32 v99, s59").unwrap().bytes;
    let module = read(&new);
    let header = module.functions().next().unwrap().parts[0].code;
    let blocks = u16::from_le_bytes([header[48], header[49]]) & 0x3ff;
    assert_eq!((blocks, &header[84..88]), (7 << 6 | 24, &[64, 0, 100, 0][..]));
    let notes = String::from_utf8_lossy(module.section_named(".note").unwrap().bytes);
    assert!(notes.contains("NumSGPRs:        64\n      NumVGPRs:        100\n"), "{notes}");
    assert_eq!(kernel(&new, FILL).arguments, kernel(VERSION_2, FILL).arguments);
}

#[test]
fn the_registers_of_pal_and_mesa_rise() {
    let pal =
        edited(include_bytes!("files/amd/pal-32.o"), "pixel", "v_mov_b32 v99, 0").unwrap().bytes;
    assert_eq!([kernel(&pal, "compute").registers, kernel(&pal, "pixel").registers], [3, 100]);
    // In MessagePack: the register 0x2c0a, and a value of 4 bytes.
    let rsrc1 = pal.windows(8).find(|it| it.starts_with(b"\xcd\x2c\x0a\xce")).unwrap();
    assert_eq!(rsrc1[7] & 0x3f, 12);

    let mesa = edited(include_bytes!("files/amd/mesa-shaders.o"), "pixel", "v_mov_b32 v99, 0")
        .unwrap()
        .bytes;
    assert_eq!([kernel(&mesa, "compute").registers, kernel(&mesa, "pixel").registers], [4, 100]);
    let mesa =
        edited(include_bytes!("files/amd/mesa-64.o"), FILL, "v_mov_b32 v99, 0").unwrap().bytes;
    assert_eq!(read(&mesa).section_named(".AMDGPU.config").unwrap().bytes[4] & 0x3f, 24);
}

#[test]
fn a_function_raises_the_kernels_that_call_and_no_others() {
    let new = edited(CALLERS, "inner", "v_mov_b32 v99, 0").unwrap();
    assert_eq!(new.notes, ["caller: 100 VGPRs, up from 32"]);
    assert_eq!(
        [descriptor(&new.bytes, "caller").vgprs(), descriptor(&new.bytes, "alone").vgprs()],
        [104, 16]
    );
    assert!(edited(CALLERS, "inner", "v_mov_b32 v31, 0").unwrap().notes.is_empty());
    assert_refused(CALLERS, "exported", "v_mov_b32 v1, 0", "another file");
}

#[test]
fn more_registers_than_a_workgroup_can_be_launched_with_are_refused() {
    assert!(edited(VERSION_3, FILL, "v_mov_b32 v127, 0").is_ok());
    for file in [VERSION_2, VERSION_3] {
        assert_refused(
            file,
            FILL,
            "v_mov_b32 v128, 0",
            "512 threads can be launched with at most 128",
        );
    }
}

#[test]
fn memory_that_the_kernel_is_not_given_is_refused() {
    assert_refused(SAXPY, "saxpy", "ds_store_b32 v0, v1", "LDS");
    assert_refused(SAXPY, "saxpy", "scratch_store_b32 off, v1, off", "scratch");
    assert_refused(CALLERS, "inner", "scratch_store_dword off, v1, s32", "no frame");
    assert_refused(CALLERS, "inner", "ds_write_b32 v0, v1", "LDS");
    assert!(edited(SAXPY, "saxpy", "ds_bpermute_b32 v0, v0, v1\nds_swizzle_b32 v0, v1").is_ok());
    assert!(edited(VERSION_3, FILL, "ds_write_b32 v0, v1").is_ok());
}

#[test]
fn the_entry_for_preloaded_arguments_stays_256_bytes_on() {
    let file = include_bytes!("files/amd/preload.o");
    let code = |file| read(file).section_named(".text").unwrap().bytes;
    let new = edited(file, "preloaded", "s_sleep 1").unwrap().bytes;
    assert!(code(&new)[..256] != code(file)[..256] && code(&new)[256..] == code(file)[256..]);
    assert_refused(file, "preloaded", &"s_sleep 1\n".repeat(64), "firmware");
}
