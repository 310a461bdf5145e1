//! The listing of code that is large enough to be shared among threads.

use std::num::NonZeroUsize;

use gpuisa::Target;
use gpuisa::text::Style;
use gpuisa_program::Error;
use gpuisa_program::model::Module;
use gpuisa_program::object::Options;
use gpuisa_program::source::text::Source;
use gpuisa_program::source::{Listing, Setting, assemble};

#[test]
fn noise_that_repeats_itself_lists_alike_on_any_number_of_threads_and_comes_back() {
    let mut random = fastrand::Rng::with_seed(3);
    for target in [Target::GFX900, Target::GFX1100, Target::GFX1250, Target::SM_90] {
        let words = Vec::from_iter((0..4000).map(|_| random.u32(..).to_le_bytes()));
        let code = Vec::from_iter((0..100_000).flat_map(|_| words[random.usize(..words.len())]));
        let [alone, shared] = [1, 3].map(|threads| {
            let (mut listing, mut text) = (Listing::default(), Vec::<u8>::new());
            (listing.style, listing.threads) = (Style::Exact, NonZeroUsize::new(threads));
            let write = |lines: &[u8], _| {
                text.extend(lines);
                Ok::<_, Error>(())
            };
            (listing.write(&Module::raw(&code, target), None, write).unwrap().bytes, text)
        });
        assert!(alone == shared);
        let assembly =
            assemble(&Source::new("", &alone.1), Setting::new(Options::default())).unwrap();
        assert!(!assembly.has_errors() && assembly.chunks[0].code == code, "{target}");
    }
}
