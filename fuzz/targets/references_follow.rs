//! Law 8: after an edit, everything that referred to a place still refers to the same instruction or data.

#![cfg(not(test))]
#![no_main]

use gpuisa::Target;
use gpuisa_laws::{branching_code, references_follow};
use gpuisa_program::object::Options;
use libfuzzer_sys::arbitrary::{Result, Unstructured};

const FILES: [&[u8]; 5] = [
    include_bytes!("../../examples/kernels/saxpy.hsaco"),
    include_bytes!("../../examples/kernels/ratio.cubin"),
    include_bytes!("../../cli/tests/files/pick.cubin"),
    include_bytes!("../../cli/tests/files/data.o"),
    include_bytes!("../../cli/tests/files/data.hsaco"),
];

fn run(input: &mut Unstructured) -> Result<()> {
    if input.arbitrary()? {
        return references_follow(input.choose(&FILES)?, Options::default(), input);
    }
    let target = *input.choose(&[Target::GFX803, Target::GFX1010, Target::GFX1201])?;
    references_follow(&branching_code(target, input)?, Options::of(target), input)
}

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    _ = run(&mut Unstructured::new(bytes));
});
