//! Writes a module's code as text that the assembler reads.

mod headings;
mod labels;
mod line;
mod mentions;
mod options;
mod pressure;
mod recent;
mod render;
mod run;

use std::sync::mpsc;
use std::thread;

use crate::Error;
use crate::model::{Function, Module};
use headings::Piece;
pub use labels::is_label;
use line::Page;
pub use options::{Listing, Undecoded};
use pressure::Pressure;
use render::Renderer;

/// The bytes of code that a thread takes at a time.
const BATCH: usize = 1 << 14;

impl Listing {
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
        let pressure =
            self.has_live_counts.then(|| Pressure::new(module, functions)).transpose()?;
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
        let renderer =
            || Renderer::new(self, module.target, lines.as_ref(), pressure.as_ref(), size(&pieces));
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
