//! A cubin states what its kernels' code needs, or is refused. The check `cubins` compares it with ptxas's.

use gpuisa::text::Symbol;
use gpuisa::{Assembler, Target, Vendor};
use gpuisa_program::model::{Declaration, Module, Unit};
use gpuisa_program::rewrite::Rewriter;
use gpuisa_program::source::start_symbol;
use gpuisa_program::{ErrorKind, Result};

fn cubin(target: Target, kernel: &Declaration, text: &str) -> Result<Vec<u8>> {
    let (mut code, mut unit) = ([0; 512], Unit::new(target));
    let mut assembler = Assembler::<4>::new(target, &mut code);
    assembler.emit_text(text, &[]).unwrap();
    unit.add_kernel(kernel, assembler.finish().unwrap())?;
    unit.to_loadable()
}

fn read(file: &[u8]) -> Module<'_> {
    Module::read(file, Default::default()).unwrap()
}

#[test]
fn every_architecture_reads_back_what_was_declared_and_counted() {
    let kernel = Declaration::new("k").parameter(1).parameter(8).shared_memory(64).stack(16);
    for target in Target::all().filter(|it| it.vendor() == Vendor::Nvidia) {
        let file = cubin(target, &kernel, "LDS.128 R20, [R0]\nEXIT").unwrap();
        let (module, reserved) = (read(&file), start_symbol(target, &kernel, ".shared_start"));
        let found = &module.kernels().unwrap()[0];
        assert_eq!(module.target.name(), target.name().trim_end_matches('f'));
        assert_eq!((found.registers, found.scratch, found.arguments_size), (26, 16, 16));
        assert_eq!(reserved, Some(Symbol::Constant(found.shared_memory as i64 - 64)));
    }
}

#[test]
fn code_that_is_padded_already_stays_as_it_is() {
    let (kernel, mut unit) = (Declaration::new("k"), Unit::new(Target::SM_86));
    let file = cubin(Target::SM_86, &kernel, "EXIT").unwrap();
    let code = read(&file).section_named(".text.k").unwrap().bytes;
    unit.add_kernel(&kernel, code).unwrap();
    assert_eq!((code.len(), unit.to_loadable().unwrap()), (256, file.clone()));
}

#[test]
fn a_new_cubin_can_be_edited() {
    let file = cubin(Target::SM_120, &Declaration::new("k"), "EXIT").unwrap();
    let module = read(&file);
    let mut rewriter = Rewriter::new(&module).unwrap();
    rewriter.insert_before(rewriter.place("k").unwrap(), "MOV R40, RZ").unwrap();
    assert_eq!(read(&rewriter.finish().unwrap().bytes).kernels().unwrap()[0].registers, 43);
}

#[test]
fn what_no_cubin_could_state_is_refused_with_its_place() {
    let plain = || Declaration::new("k").parameter(8);
    for (kernel, line, complaint) in [
        (plain(), "STL [R1], R0", "the STL at k+0x10 uses local memory"),
        (
            plain().stack(8),
            "IADD3 R1, R1, -0x10, RZ\nSTL [R1], R0",
            "k+0x10 takes 16 bytes of stack",
        ),
        (plain(), "LDC R0, c[0x3][0x0]", "the LDC at k+0x10 reads constant bank 3"),
        (plain(), "LDC R0, c[0x0][0x218]", "the arguments end at 0x218"),
        (plain(), "BRX R2 -0x20", "the BRX at k+0x10 needs a jump table"),
        (plain(), "CALL.ABS.NOINC 0x0", "needs a linker"),
        (plain(), "BRA 0x4000", "the BRA at k+0x10 aims outside"),
        (plain(), "MOV R254, RZ", "needs 257 registers"),
        (
            plain().max_threads(1024),
            "MOV R62, RZ",
            "needs 65 registers, but the kernel can have only 64",
        ),
        (plain(), "USETMAXREG.DEALLOC.CTAPOOL 0x28", "declare the kernel's most threads"),
        (
            plain().max_threads(384),
            "USETMAXREG.DEALLOC.CTAPOOL 0x28\nMOV R40, RZ",
            "its warp has 40",
        ),
        (plain().shared_memory(0xc001), "NOP", "49153 bytes of shared memory"),
        (plain().stack(u32::MAX), "NOP", "bytes of stack"),
        (plain().aligned_parameter(u32::MAX, 4), "NOP", "can have only 32764"),
    ] {
        let error = cubin(Target::SM_90, &kernel, &format!("NOP\n{line}\nEXIT")).unwrap_err();
        assert!(error.to_string().contains(complaint), "{line}: {error}");
        assert_eq!(error.kind(), ErrorKind::Refused);
    }
    assert!(
        Unit::new(Target::SM_90).to_loadable().unwrap_err().to_string().contains("needs a kernel")
    );
}
