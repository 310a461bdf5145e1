//! AMD's code objects of every version and system give their kernels, and functions are found by name.

use gpuisa::{Target, WaveSize};
use gpuisa_program::ErrorKind;
use gpuisa_program::model::{Kernel, Module, demangle};
use gpuisa_program::object::Options;

const VERSION_2: &[u8] = include_bytes!("files/amd/version-2.hsaco");
const VERSION_3: &[u8] = include_bytes!("files/amd/version-3.hsaco");
const NO_SECTIONS: &[u8] = include_bytes!("files/amd/no-sections.hsaco");
const CALLERS: &[u8] = include_bytes!("files/amd/callers.hsaco");
const MESA: [&[u8]; 2] =
    [include_bytes!("files/amd/mesa-32.o"), include_bytes!("files/amd/mesa-64.o")];
const PAL: [&[u8]; 2] =
    [include_bytes!("files/amd/pal-32.o"), include_bytes!("files/amd/pal-64.o")];
const MESA_SHADERS: &[u8] = include_bytes!("files/amd/mesa-shaders.o");

fn read(file: &[u8]) -> Module<'_> {
    Module::read(file, Options::default()).unwrap()
}

fn kernels(file: &[u8]) -> Vec<Kernel> {
    read(file).kernels().unwrap()
}

#[test]
fn one_kernel_has_the_same_resources_in_each_version_and_without_section_headers() {
    let [kernel] = &kernels(VERSION_3)[..] else { panic!() };
    assert_eq!(
        (&*kernel.name, kernel.target, kernel.code_size),
        ("_Z4fillPfi", Target::GFX900, 88)
    );
    assert_eq!((kernel.registers, kernel.scalar_registers), (3, Some(10)));
    assert_eq!((kernel.shared_memory, kernel.scratch, kernel.arguments_size), (256, 164, 12));
    let arguments = kernel.arguments.iter().map(|it| (it.name.as_deref(), it.offset, it.size));
    assert_eq!(Vec::from_iter(arguments), [(Some("out"), 0, 8), (Some("at"), 8, 4)]);
    assert_eq!(kernels(VERSION_2), kernels(VERSION_3));
    assert_eq!(kernels(NO_SECTIONS), kernels(VERSION_3));
}

#[test]
fn a_kernels_header_is_not_code() {
    let opcodes = |file| {
        let module = read(file);
        Vec::from_iter(
            module.functions().flat_map(|it| it.items()).map(|it| it.decoded.unwrap().opcode()),
        )
    };
    assert_eq!(opcodes(VERSION_2), opcodes(VERSION_3));
    let mesa = read(MESA[1]);
    assert_eq!(mesa.functions().next().unwrap().items().next().unwrap().address, 256);
}

#[test]
fn version_2s_note_names_the_chip_where_the_flags_do_not() {
    let mut file = VERSION_2.to_vec();
    file[48..52].fill(0);
    assert_eq!(read(&file).target, Target::GFX900);
}

#[test]
fn the_wave_sizes_of_pal_and_mesa_are_read() {
    for files in [MESA, PAL] {
        for (file, size) in files.into_iter().zip([WaveSize::Wave32, WaveSize::Wave64]) {
            assert!(
                read(file).functions().all(|it| it.is_kernel() && it.target().wave_size() == size)
            );
        }
    }
}

#[test]
fn shaders_are_kernels_and_called_functions_are_not() {
    let names = |file| Vec::from_iter(kernels(file).into_iter().map(|it| it.name));
    assert_eq!(names(PAL[0]), ["compute", "pixel"]);
    assert_eq!(names(MESA_SHADERS), ["compute", "pixel"]);
    assert_eq!(names(CALLERS), ["caller", "alone"]);
}

#[test]
fn agprs_are_counted_apart_and_hidden_arguments_are_left_out() {
    let alone = &kernels(CALLERS)[1];
    assert_eq!((alone.registers, alone.accumulation_registers), (4, 10));
    assert_eq!((alone.arguments_size, alone.arguments.len()), (256, 0));
}

#[test]
fn a_function_is_found_by_its_name_its_demangled_name_or_a_pattern() {
    let found = |file, pattern| {
        let module = read(file);
        module
            .find_functions(pattern)
            .map(|all| Vec::from_iter(all.iter().map(|it| it.name.unwrap())).join(" "))
    };
    for pattern in ["_Z4fillPfi", "fill", "fill(float*, int)", "f?l*", "*float*"] {
        assert_eq!(found(VERSION_3, pattern).unwrap(), "_Z4fillPfi");
    }
    assert_eq!(found(CALLERS, "*er").unwrap(), "inner caller");
    let error = found(CALLERS, "call").unwrap_err();
    assert_eq!(error.kind(), ErrorKind::NotFound);
    assert_eq!(error.to_string(), "there is no function `call`; try caller");
}

#[test]
fn a_name_that_would_demangle_out_of_all_proportion_stays_as_it_is() {
    // Each parameter is a pair of the one before.
    let pairs = (1..30).map(|at| {
        format!("S_IS{0}_S{0}_E", char::from_digit(at, 36).unwrap().to_ascii_uppercase())
    });
    let pairs = Vec::from_iter(pairs);
    let name = |count: usize| format!("_Z1f1pIiiES_IS0_S0_E{}", pairs[..count].concat());
    assert!(demangle(&name(1)).starts_with("f(p<int, int>, p<p<int, int>, p<int, int> >, "));
    assert_eq!(demangle(&name(29)), name(29));
}

#[test]
fn damaged_notes_and_headers_give_an_error_or_kernels_but_no_panic() {
    let (mut random, mut failures) = (fastrand::Rng::with_seed(1), 0);
    for file in [VERSION_2, NO_SECTIONS, MESA[0], PAL[1], MESA_SHADERS].iter().cycle().take(20_000)
    {
        let mut file = file.to_vec();
        let (at, byte) = (random.usize(..file.len()), [0, 0xff, random.u8(..)][random.usize(..3)]);
        file.iter_mut().skip(at).take(1 << random.usize(..4)).for_each(|it| *it = byte);
        failures += usize::from(
            Module::read(&file, Options::default()).and_then(|it| it.kernels()).is_err(),
        );
    }
    assert!(failures > 1000, "{failures}");
}
