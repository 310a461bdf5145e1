//! Law 5 for the command's readers: any bytes, as a listing, as hex text or as an ELF file, give code or an
//! error that points into the text.

#![cfg(not(test))]
#![no_main]

// The command is no library, so its modules are built again here.
#[allow(dead_code, unused_imports)]
#[path = "../../cli/src"]
mod command {
    pub mod asm;
    pub mod diagnostic;
    pub mod each_line;
    pub mod failure;
    pub mod input;
    pub mod limits;
    pub mod options;
    pub mod output;
    pub mod spell;
    pub mod terminal;
}

use command::*;
use gpuisa::Target;
use input::hex::{self, Unit};
use input::text::Source;
use input::{File, program};
use options::TargetOptions;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let file = File { name: "input".into(), bytes: bytes.into() };
    if bytes.starts_with(&object::elf::ELFMAG) {
        let sections = program::sections(&file, &TargetOptions::default()).unwrap_or_default();
        for part in sections.iter().flat_map(|section| &section.parts) {
            assert_eq!(part.items().map(|item| item.bytes.len()).sum::<usize>(), part.code.len());
        }
        return;
    }
    let source = Source::new(&file);
    let _ = (hex::read(&source, Unit::Bytes), hex::read(&source, Unit::Words));
    for target in [Target::GFX1100, Target::SM_86] {
        let options = TargetOptions::of(target);
        let assembly = asm::assemble(&source, asm::Setting::new(&options));
        for remark in assembly.iter().flat_map(|it| &it.diagnostics) {
            assert!(source.whole().text.get(remark.place.clone()).is_some(), "{remark:?}");
        }
    }
});
