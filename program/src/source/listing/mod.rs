//! Writes a module's code as text that the assembler reads.

mod headings;
mod labels;
mod line;
mod mentions;
mod recent;
mod render;
mod run;

use std::num::NonZeroUsize;
use std::sync::mpsc;
use std::thread;

use gpuisa::text::{Printer, Style};

use crate::Error;
use crate::model::{Function, Module, Place};
use headings::Piece;
use line::Page;
use render::Renderer;
pub use run::is_label;

/// The bytes of code that a thread takes at a time.
const BATCH: usize = 1 << 14;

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

    /// Lists `functions`, or else all code. `out` gets whole lines, and the number of bytes of code in them.
    pub fn write<E: From<Error>>(
        &self,
        module: &Module,
        functions: Option<&[Function]>,
        mut out: impl FnMut(&[u8], usize) -> Result<(), E>,
    ) -> Result<Undecoded, E> {
        let relocations = module.relocations()?;
        let references = module.references_beside(&relocations)?;
        let runs = run::runs(self, module, functions, &references, &relocations);
        let lines = self.has_source_lines.then(|| module.lines()).transpose()?;
        let pieces = headings::pieces(self, &runs, BATCH);
        let size =
            |pieces: &[Piece]| pieces.iter().map(|piece| piece.part.code.len()).sum::<usize>();
        let mut filled = 0;
        let batches = Vec::from_iter(pieces.split_inclusive(|piece| {
            filled = if filled < BATCH { filled } else { 0 } + piece.part.code.len();
            filled >= BATCH
        }));

        let mut undecoded = Undecoded::default();
        let mut finish = |batch, (page, more): (Page, Undecoded)| {
            undecoded.add(more.bytes, more.first);
            out(page.text(), size(batch)).map(|()| page)
        };
        let renderer = || Renderer::new(self, module.target, lines.as_ref(), size(&pieces));
        let threads = self.threads.map_or(1, usize::from).min(batches.len() / 2);
        if threads <= 1 {
            let (mut renderer, mut room) = (renderer(), None);
            for &batch in &batches {
                room = Some(finish(batch, renderer.render(batch, room))?);
            }
            return Ok(undecoded);
        }
        thread::scope(|scope| {
            let start = |first: usize| {
                let ((done, pages), (reuse, rooms)) = (mpsc::sync_channel(2), mpsc::channel());
                let (mut renderer, mut own) =
                    (renderer(), batches.iter().skip(first).step_by(threads));
                scope.spawn(move || {
                    own.all(|it| done.send(renderer.render(it, rooms.try_recv().ok())).is_ok())
                });
                (pages, reuse)
            };
            let workers = Vec::from_iter((0..threads).map(start));
            for (&batch, (pages, reuse)) in batches.iter().zip(workers.iter().cycle()) {
                // A worker that has finished needs no more room.
                _ = reuse
                    .send(finish(batch, pages.recv().expect("a worker sends each of its pages"))?);
            }
            Ok::<_, E>(())
        })?;
        Ok(undecoded)
    }
}
