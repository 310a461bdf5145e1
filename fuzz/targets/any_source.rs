//! Law 5 for the assembler: any text gives code or a file that reads back, or errors that point into it.

#![cfg(not(test))]
#![no_main]

use gpuisa::Target;
use gpuisa_program::model::Module;
use gpuisa_program::object::Options;
use gpuisa_program::source::text::Source;
use gpuisa_program::source::{Output, Setting, assemble};

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let source = Source::new("input", bytes);
    let includer = |name: &str, _: &str| Ok((name.to_owned(), bytes[bytes.len() / 2..].to_vec()));
    let output = [Output::Raw, Output::Object, Output::Loadable][bytes.len() % 3];
    for target in [Target::GFX1010, Target::SM_86] {
        let mut setting = Setting::for_file(Options::of(target), output);
        setting.includer = Some(&includer);
        let Ok(assembly) = assemble(&source, setting) else { continue };
        for remark in &assembly.diagnostics {
            assert!(source.whole().text.get(remark.place.clone()).is_some(), "{remark:?}");
            let inner = remark.within.as_ref().map(|(line, part)| line.text.get(part.clone()));
            assert!(inner != Some(None), "{remark:?}");
        }
        if let Some(file) = assembly.into_bytes().ok().filter(|_| output != Output::Raw) {
            assert_eq!(
                Module::read(&file, Options::default()).unwrap().target.name(),
                target.name()
            );
        }
    }
});
