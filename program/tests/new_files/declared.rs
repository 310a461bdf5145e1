//! AMD's kernels whose descriptors and metadata are worked out from their code.

use gpuisa::amd::kernel::{Descriptor, field};
use gpuisa::{Assembler, Target, Vendor, WaveSize};
use gpuisa_program::model::{Declaration, Format, Module, Unit};
use gpuisa_program::object::Options;
use gpuisa_program::{ErrorKind, Result};

fn code(target: Target, text: &str) -> Vec<u8> {
    let mut code = [0; 256];
    let mut assembler = Assembler::<4>::new(target, &mut code);
    assembler.emit_text(text, &[]).unwrap();
    assembler.finish().unwrap().to_vec()
}

fn loadable(target: Target, kernel: &Declaration, text: &str) -> Result<Vec<u8>> {
    let mut unit = Unit::new(target);
    unit.add_kernel(kernel, &code(target, text))?;
    unit.to_loadable()
}

fn read(file: &[u8]) -> Module<'_> {
    Module::read(file, Options::default()).unwrap()
}

fn descriptor(module: &Module, name: &str) -> (Descriptor, u64) {
    let place = module.symbols.iter().find(|it| it.name == name).unwrap().place.unwrap();
    let bytes = module.bytes_at(place, Descriptor::LENGTH).unwrap();
    (Descriptor::from_bytes(module.target, bytes).unwrap(), place.address)
}

#[test]
fn each_chip_gets_what_its_kernels_declare_and_use_in_both_formats() {
    let chips = Target::all().filter(|it| it.vendor() == Vendor::Amd);
    let sizes = [WaveSize::Wave32, WaveSize::Wave64];
    for target in chips.flat_map(|chip| sizes.map(|it| chip.with_wave_size(it))).flatten() {
        let mut unit = Unit::new(target);
        let first = Declaration::new("first").parameter(4).parameter(8).parameter(1);
        let second = Declaration::new("second").shared_memory(512).stack(16);
        unit.add_kernel(&first, &code(target, "v_mov_b32 v40, s30\ns_endpgm")).unwrap();
        unit.add_kernel(&second, &code(target, "s_endpgm")).unwrap();
        for file in [unit.to_object().unwrap(), unit.to_loadable().unwrap()] {
            let module = read(&file);
            let [first, second] = &module.kernels().unwrap()[..] else { panic!() };
            assert_eq!((first.target, first.registers, first.arguments_size), (target, 41, 20));
            assert_eq!(Vec::from_iter(first.arguments.iter().map(|it| it.offset)), [0, 8, 16]);
            assert!(first.scalar_registers >= Some(31) && second.registers <= 3);
            assert_eq!((second.shared_memory, second.scratch, second.code_size), (512, 16, 4));

            let (descriptor, address) = descriptor(&module, "second.kd");
            assert_eq!((descriptor.validate(), address % 64), (Ok(()), 0));
            let entry = module.functions().last().unwrap();
            let end = gpuisa::amd::kernel::padded_length(target, 260).unwrap() as u64 - 256;
            assert_eq!((entry.address() % 256, entry.end() - entry.address()), (0, end));
            if module.format == Format::Linked {
                assert_eq!(address + descriptor.entry_offset() as u64, entry.address());
            }
        }
    }
}

#[test]
fn agprs_follow_the_vgprs_where_they_share_a_file() {
    let text = "v_accvgpr_write_b32 a9, v5\ns_endpgm";
    let file = loadable(Target::GFX942, &Declaration::new("k"), text).unwrap();
    let (descriptor, _) = descriptor(&read(&file), "k.kd");
    assert_eq!((descriptor.get(field::ACCUM_OFFSET_BLOCKS), descriptor.vgprs()), (Some(1), 24));
    assert_eq!(read(&file).kernels().unwrap()[0].accumulation_registers, 10);
}

#[test]
fn a_kernel_that_could_not_run_is_refused_by_name() {
    let kernel = || Declaration::new("k");
    let scratch = "scratch_store_dword off, v0, s9\ns_endpgm";
    for (kernel, text, cause) in [
        (kernel().shared_memory(1 << 20), "s_endpgm", "group_segment_fixed_size"),
        (kernel().parameter(0), "s_endpgm", "argument 0 has no size"),
        (kernel().aligned_parameter(4, 3), "s_endpgm", "power of 2"),
        (kernel().parameter(u32::MAX).parameter(8), "s_endpgm", "arguments take"),
        (kernel().max_threads(0), "s_endpgm", "1 to 1024 threads"),
        (kernel().max_threads(512), "v_mov_b32 v200, 0\ns_endpgm", "can have 256 threads"),
        (kernel(), "", "no whole instructions"),
        (kernel(), scratch, "states no stack"),
        (kernel().stack(4), scratch, ".scratch_buffer"),
    ] {
        let message = loadable(Target::GFX900, &kernel, text).unwrap_err().to_string();
        assert!(message.starts_with("kernel `k`") && message.contains(cause), "{message}");
    }
}

#[test]
fn code_that_does_not_decode_and_a_name_that_is_taken_are_refused() {
    let mut unit = Unit::new(Target::GFX1100);
    unit.add_kernel(&Declaration::new("k"), &[0xff; 4]).unwrap();
    assert!(unit.to_loadable().unwrap_err().to_string().contains("cannot be counted"));

    for names in [["k", "k"], ["k", "k.kd"]] {
        let mut unit = Unit::new(Target::GFX1100);
        let end = code(Target::GFX1100, "s_endpgm");
        names.iter().for_each(|&it| unit.add_kernel(&Declaration::new(it), &end).unwrap());
        assert_eq!(unit.to_object().unwrap_err().kind(), ErrorKind::Refused);
    }
}
