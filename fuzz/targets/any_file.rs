//! Law 5 for the readers of files and of hex: any bytes give code, or an error.

#![cfg(not(test))]
#![no_main]

use gpuisa_program::Error;
use gpuisa_program::model::Module;
use gpuisa_program::object::{self, Options};
use gpuisa_program::source::Listing;
use gpuisa_program::source::hex::{self, Unit};
use gpuisa_program::source::text::Source;

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    let mut listing = Listing::default();
    (listing.demangles, listing.has_source_lines) = (true, true);
    _ = object::visit(bytes, |member| {
        let module = Module::read(member.bytes()?, Options::default())?;
        let mut listed = 0;
        listing.write(&module, None, |_, code| {
            listed += code;
            Ok::<_, Error>(())
        })?;
        assert_eq!(listed, module.code().map(|section| section.bytes.len()).sum());
        module.kernels().map(drop)
    });
    let source = Source::new("input", bytes);
    _ = [Unit::Bytes, Unit::Words].map(|unit| hex::read(source.whole(), unit));
});
