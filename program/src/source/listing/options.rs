//! What a caller asks of a listing, and learns from it.

use std::num::NonZeroUsize;

use gpuisa::text::{Printer, Style};

use crate::model::Place;

/// How to list code.
///
/// ```
/// use gpuisa::Target;
/// use gpuisa_program::{Error, model::Module, source::Listing};
///
/// let (module, mut text) = (Module::raw(&[0x00, 0x00, 0x81, 0xbf], Target::GFX900), Vec::<u8>::new());
/// let mut listing = Listing::default();
/// listing.is_bare = true;
/// listing.write(&module, None, |lines, _| Ok::<_, Error>(text.extend(lines)))?;
/// assert_eq!(text, b".target gfx900\n.wave_size 64\n    s_endpgm\n");
/// # Ok::<(), Error>(())
/// ```
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Listing {
    /// Whether the text shows every bit.
    pub style: Style,
    /// Whether low halves print as `v1.l`, if not as llvm-mc has it.
    pub true16: Option<bool>,
    /// Leaves out addresses and bytes, and numbers each function's labels by themselves.
    pub is_bare: bool,
    /// Adds each function's readable name, as a comment.
    pub demangles: bool,
    /// Adds the source lines that the debug information gives, as comments.
    pub has_source_lines: bool,
    /// Adds how many registers are [live](crate::flow::Live) before each instruction, and marks each function's peak.
    pub has_live_counts: bool,
    /// How many threads may work on a large module, if more than one. The text is the same.
    pub threads: Option<NonZeroUsize>,
}

/// What was listed as data because it does not decode.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Undecoded {
    /// How many bytes.
    pub bytes: usize,
    /// The place and the cause of the first.
    pub first: Option<(Place, gpuisa::Error)>,
}

impl Undecoded {
    /// Counts in `bytes` more, at a later place.
    #[doc(hidden)]
    pub fn add(&mut self, bytes: usize, first: Option<(Place, gpuisa::Error)>) {
        self.bytes += bytes;
        self.first = self.first.or(first);
    }
}

impl Listing {
    /// The printer of its instructions.
    pub fn printer(&self) -> Printer<'static> {
        self.true16.map_or(Printer::new(self.style), |it| Printer::new(self.style).true16(it))
    }
}
