//! Collects the edits of a module.

use super::edits::{Code, Known, Position, Spots, listing};
use super::finish::finish;
use super::hazards::{OnHazards, Reach, mend, refuse_added};
use super::passage::Passage;
use super::report::Rewritten;
use crate::error::ensure;
use crate::model::{Module, Place};
use crate::source::text::Source;
use crate::{Diagnostic, Result};

/// Edits a module. Every place is one of the module as it was, whatever other edits there are.
///
/// Each edit gives the warnings about its text. One that fails leaves the others as they were.
///
/// ```
/// use gpuisa::Target;
/// use gpuisa_program::{model::Module, object::Options, rewrite::Rewriter};
///
/// let code = [0x00, 0x00, 0x82, 0xbf, 0x00, 0x00, 0x81, 0xbf]; // s_branch to the s_endpgm behind it
/// let module = Module::read(&code, Options::of(Some(Target::GFX900)))?;
/// let mut rewriter = Rewriter::new(&module)?;
/// rewriter.insert_after(rewriter.place("0")?, "s_nop 0")?;
/// assert_eq!(rewriter.finish()?.bytes[..4], [0x01, 0x00, 0x82, 0xbf]); // The branch has followed.
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
pub struct Rewriter<'a> {
    known: Known<'a>,
    spots: Spots<'a>,
    /// The functions of listings.
    passages: Vec<Passage<'a>>,
    /// How many anchors have been handed out.
    anchors: usize,
    on_hazards: OnHazards,
}

impl<'a> Rewriter<'a> {
    /// Finds the references of `module`.
    pub fn new(module: &'a Module<'a>) -> Result<Self> {
        if let Some(stated) = module.stated_target {
            let given = module.target;
            ensure!(
                stated.name() == given.name(),
                Refused,
                "it is for {stated}, and would not run code for {given}"
            );
        }
        Ok(Self {
            known: Known::new(module)?,
            spots: Spots::default(),
            passages: Vec::new(),
            anchors: 0,
            on_hazards: OnHazards::default(),
        })
    }

    /// Says what [`finish`](Self::finish) does about hazards. By default it refuses an edit that adds one.
    pub fn on_hazards(self, on_hazards: OnHazards) -> Self {
        Self { on_hazards, ..self }
    }

    /// The place that `text` names: `symbol`, `symbol+offset` or an address.
    pub fn place(&self, text: &str) -> Result<Place> {
        self.known.names.place(text)
    }

    /// Puts `code` before the instruction at `place`. What led to that instruction now leads to `code`.
    pub fn insert_before<'c>(
        &mut self,
        place: Place,
        code: impl Into<Code<'c>>,
    ) -> Result<Vec<Diagnostic>> {
        self.edit(place, Position::Before, code.into())
    }

    /// Puts `code` behind the instruction at `place`. It runs only if that one has.
    pub fn insert_after<'c>(
        &mut self,
        place: Place,
        code: impl Into<Code<'c>>,
    ) -> Result<Vec<Diagnostic>> {
        self.edit(place, Position::After, code.into())
    }

    /// Puts `code` in the place of the instruction at `place`. No-ops fill what shorter code leaves, and
    /// no code at all removes it.
    pub fn replace<'c>(
        &mut self,
        place: Place,
        code: impl Into<Code<'c>>,
    ) -> Result<Vec<Diagnostic>> {
        self.edit(place, Position::At, code.into())
    }

    /// Replaces each function that an edited listing of this module has.
    pub fn replace_functions(&mut self, listing: &Source) -> Result<Vec<Diagnostic>> {
        let (passages, warnings) = listing::passages(&self.known, listing, &mut self.anchors)?;
        self.passages.extend(passages);
        Ok(warnings)
    }

    /// The new file. Without an edit, and unless it mends, that is the old one byte for byte.
    pub fn finish(mut self) -> Result<Rewritten> {
        self.passages.extend(self.spots.into_passages(&self.known));
        let (module, is_unedited) = (self.known.module, self.passages.is_empty());
        let has_default_control = self.known.has_default_control.get();
        let finished = finish(self.known, self.passages, self.anchors)?;
        match self.on_hazards {
            OnHazards::Refuse => refuse_added(module, finished, has_default_control),
            OnHazards::Mend if is_unedited => mend(module, finished, Reach::Whole),
            OnHazards::Mend => mend(module, finished, Reach::Edited),
            OnHazards::Allow => Ok(finished.rewritten),
        }
    }

    fn edit(&mut self, place: Place, position: Position, code: Code) -> Result<Vec<Diagnostic>> {
        self.spots.add(&self.known, place, position, &code, &mut self.anchors)
    }
}
