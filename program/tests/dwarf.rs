//! Debug information under an edit. `inlined.hsaco` is `clang-22 -O2 -g` of `tests/kernels/programs/inlined.cl`.

use gpuisa_program::model::Module;
use gpuisa_program::object::Options;
use gpuisa_program::rewrite::{OnHazards, Rewriter};
use gpuisa_program::{ErrorKind, Result};

const AMD: &[u8] = include_bytes!("files/inlined.hsaco");
const CUBIN: &[u8] = include_bytes!("files/calls-sm_90.cubin");

/// With `count` no-ops before the second instruction of each function.
fn grown(file: &[u8], count: usize) -> Result<Vec<u8>> {
    let module = Module::read(file, Options::default())?;
    let no_op = if module.target.name().starts_with("sm_") { "NOP\n" } else { "s_nop 0\n" };
    let (mut rewriter, no_ops) =
        (Rewriter::new(&module)?.on_hazards(OnHazards::Allow), no_op.repeat(count));
    for function in module.functions() {
        if let Some(second) = function.items().nth(1) {
            let place = module.sections[function.section].place(second.address);
            rewriter.insert_before(place, &no_ops[..])?;
        }
    }
    Ok(rewriter.finish()?.bytes)
}

/// That of each instruction that has one, but the no-ops.
fn lines(file: &[u8]) -> Vec<String> {
    use gpuisa::{amd, sass};
    let module = Module::read(file, Options::default()).unwrap();
    let (lines, mut all) = (module.lines().unwrap(), Vec::new());
    for section in module.code() {
        for item in section.parts.iter().flat_map(|part| part.items()) {
            let opcode = item.decoded.unwrap().opcode();
            if ![amd::op::S_NOP, amd::op::S_CODE_END, sass::op::NOP].contains(&opcode) {
                let line = lines.at(section.place(item.address));
                all.extend(line.map(|line| format!("{}:{}", line.file, line.number)));
            }
        }
    }
    all
}

#[test]
fn an_instruction_has_the_line_that_the_vendors_tools_show() {
    let [first, next] = [10, 12].map(|line| format!("./inlined.cl:{line}"));
    assert_eq!(lines(AMD)[2..4], [first, next]);
    assert_eq!(lines(CUBIN)[6..8], [23, 24].map(|line| format!("calls.cu:{line}")));
}

#[test]
fn each_instruction_keeps_its_line_though_the_table_must_grow() {
    for file in [AMD, CUBIN] {
        let new = grown(file, 1100).unwrap();
        let size = |file| {
            let module = Module::read(file, Options::default()).unwrap();
            module.section_named(".debug_line").unwrap().bytes.len()
        };
        assert!(size(&new) > size(file));
        assert_eq!(lines(&new), lines(file));
    }
}

#[test]
fn a_debug_section_that_cannot_follow_is_named_with_the_way_to_strip_it() {
    let mut file = AMD.to_vec();
    let name = file.windows(12).position(|it| it == b".debug_frame").unwrap();
    file[name + 7] = b'g';
    let error = grown(&file, 1).unwrap_err();
    assert_eq!(error.kind(), ErrorKind::Refused);
    let message = error.to_string();
    assert!(message.starts_with(".debug_grame") && message.contains("--strip-debug"), "{message}");
}

#[test]
fn damaged_records_and_debug_sections_give_errors_and_no_panic() {
    let mut errors = 0;
    for file in [AMD, CUBIN] {
        let module = Module::read(file, Options::default()).unwrap();
        let is_table =
            |name: &str| ["debug", ".nv.info", ".nv.c"].iter().any(|it| name.contains(it));
        let tables = module.sections.iter().filter(|it| it.name.as_deref().is_some_and(is_table));
        let offsets =
            tables.flat_map(|it| it.bytes).map(|it| (&raw const *it).addr() - file.as_ptr().addr());
        for (offset, byte) in offsets.step_by(7).zip([0xff, 0, 0x80].into_iter().cycle()) {
            let mut file = file.to_vec();
            file[offset] = byte;
            let module = Module::read(&file, Options::default());
            errors += usize::from(module.and_then(|it| it.kernels().and(it.lines())).is_err());
            errors += usize::from(grown(&file, 9).is_err());
        }
    }
    assert!(errors > 50, "{errors}");
}

#[test]
fn a_frame_table_that_steps_backwards_follows_the_edit() {
    const ADVANCES: [usize; 2] = [0x55, 0x60];
    let advances = |file: &[u8]| {
        let module = Module::read(file, Options::default()).unwrap();
        let frames = module.section_named(".debug_frame").unwrap().bytes;
        ADVANCES.map(|at| u32::from_le_bytes(*frames[at..].first_chunk().unwrap()))
    };
    // In words: ptxas goes back to the function's start by wrapping around at 4 GiB.
    let there_and_back = |words: u32| [words, (1 << 30) - words];
    let module = Module::read(CUBIN, Options::default()).unwrap();
    let frames = module.section_named(".debug_frame").unwrap().bytes;
    let (mut file, start) = (CUBIN.to_vec(), frames.as_ptr().addr() - CUBIN.as_ptr().addr());
    for (at, advance) in ADVANCES.into_iter().zip(there_and_back(0x38)) {
        file[start + at..][..4].copy_from_slice(&advance.to_le_bytes());
    }
    assert_eq!(advances(&grown(&file, 1).unwrap()), there_and_back(0x3c));
}
