//! What a text comes to.

use std::collections::{HashMap, HashSet};
use std::ops::Range;

use gpuisa::Target;

use super::limits::{OUTPUT_SIZE, too_much_code};
use super::reference::Link;
use super::setting::{Output, Spot};
use super::symbols::Step;
use crate::error::{ensure, error};
use crate::model::{Place, Unit};
use crate::{Diagnostic, Error, Result};

/// The code is of use only if no diagnostic is an error.
#[non_exhaustive]
pub struct Assembly {
    /// The code.
    #[doc(hidden)]
    pub chunks: Vec<Chunk>,
    /// The chip that it is for, unless the text has no code and names none.
    pub target: Option<Target>,
    /// The errors and the warnings.
    pub diagnostics: Vec<Diagnostic>,
    /// What `.print` has said.
    pub printed: String,
    /// Whether it has SASS that got the default control bits.
    pub(crate) has_default_control: bool,
    /// The first error.
    pub(crate) failure: Option<Error>,
    pub(crate) transcript: Vec<(Step, String)>,
    pub(crate) output: Output,
    /// The lines that the setting has asked for.
    pub(crate) wanted: Vec<(Spot, Diagnostic)>,
    /// For a file: all but the bytes, and the chunk that has those of each section.
    pub(crate) unit: Option<(Unit, Vec<usize>)>,
}

/// Code at consecutive addresses: a section or, in a patch, a function.
#[derive(Default)]
pub struct Chunk {
    /// The bytes of the text that start it.
    pub(crate) place: Range<usize>,
    /// The index of its section's first chunk. The chunks of a section can name each other's labels.
    pub(crate) section: usize,
    pub(crate) address: u64,
    /// Whether the text tells the address. If not, it is 0 or that of a listing's first line.
    pub(crate) is_addressed: bool,
    /// What its start must be a multiple of, when it follows other sections.
    pub(crate) alignment: usize,
    /// Its bytes.
    pub code: Vec<u8>,
    /// The runs of those that are no instructions.
    pub(crate) data: Vec<Range<usize>>,
    /// One for each statement that made code, in order.
    pub(crate) placed: Vec<Placed>,
    pub(crate) patch: Patch,
}

/// What only the chunks of a patch have.
#[derive(Default)]
pub(crate) struct Patch {
    /// Where in the file it goes.
    pub home: Option<Place>,
    /// The instructions that name a place, in order. Their code holds stand-ins.
    pub links: Vec<(usize, Link)>,
    /// Each label's offset, and its address in the file where its name or its comment tells that.
    pub labels: Vec<(usize, Option<u64>)>,
    /// The offset of each line with an address in its comment, with the bytes of that comment.
    pub listed: Vec<(usize, super::listed::Listed)>,
    /// The offset of each label that looks like a function's, and whose name the file does not have.
    pub stray_names: Vec<usize>,
    /// Whether llvm-objdump has listed it, which can leave out a function's first lines and keep its label.
    pub is_dumped: bool,
    /// Whether it holds a distance between its own labels, so that nothing can be put in between.
    pub is_rigid: bool,
}

/// A statement and its code. It is small, because there is one for each line.
#[derive(Clone, Copy)]
pub struct Placed {
    position: u32,
    step: Step,
    offset: u32,
    /// One more than the address, or 0.
    origin: u64,
}

impl Placed {
    #[inline]
    pub(crate) fn new(position: usize, step: Step, offset: usize, origin: Option<u64>) -> Self {
        let [position, offset] = [position, offset].map(|it| it.try_into().unwrap_or(u32::MAX));
        Self { position, step, offset, origin: origin.map_or(0, |it| it.wrapping_add(1)) }
    }

    /// Where the statement starts in the text, or the outermost call that led to it.
    pub fn position(&self) -> usize {
        self.position as usize
    }

    /// Where its code starts in the chunk.
    pub fn offset(&self) -> usize {
        self.offset as usize
    }

    /// The address that its comment gives.
    pub fn origin(&self) -> Option<u64> {
        self.origin.checked_sub(1)
    }
}

/// A listing's branch that has a number for its target, and so cannot follow that line.
pub(crate) struct NumberedBranch {
    pub place: Range<usize>,
    pub chunk: usize,
    pub listed_target: u64,
    pub target: u64,
}

impl Assembly {
    /// Whether any diagnostic is an error.
    pub fn has_errors(&self) -> bool {
        self.diagnostics.iter().any(|diagnostic| diagnostic.is_error)
    }

    /// Fails with the first error, if there is any.
    pub fn judged(self) -> Result<Self> {
        match self.failure {
            Some(error) => Err(error.with_diagnostics(self.diagnostics)),
            None => Ok(self),
        }
    }

    /// The raw code or the file that the setting asked for.
    pub fn into_bytes(self) -> Result<Vec<u8>> {
        let mut assembly = self.judged()?;
        let output = assembly.output;
        if output == Output::Raw {
            return assembly.into_raw();
        }
        let unfinished = || error!(Refused, "a symbol that the file needs has no value");
        let (mut unit, chunks) = assembly.unit.take().ok_or_else(unfinished)?;
        for (section, chunk) in unit.sections.iter_mut().zip(chunks) {
            section.bytes = std::mem::take(&mut assembly.chunks[chunk].code);
        }
        drop(assembly);
        output.write(&unit)
    }

    fn into_raw(self) -> Result<Vec<u8>> {
        let gaps = Vec::from_iter(self.aligned()?.into_iter().map(|(gap, _)| gap));
        let mut full = self.chunks.into_iter().filter(|chunk| !chunk.code.is_empty()).zip(gaps);
        let mut all = full.next().map_or(Vec::new(), |(first, _)| first.code);
        for (chunk, gap) in full {
            all.try_reserve(gap + chunk.code.len())
                .map_err(|_| error!(TooLarge, "there is no memory for the code"))?;
            all.resize(all.len() + gap, 0);
            all.extend(chunk.code);
        }
        Ok(all)
    }

    /// Each statement without an error, as the macros gave it, and any bytes that it made. A blank line is one
    /// too. The setting must [ask for them](super::Setting::transcribes).
    #[doc(hidden)]
    pub fn statements(&self) -> impl Iterator<Item = (&str, Option<&[u8]>)> {
        let mut code = HashMap::new();
        for (placed, bytes) in self.chunks.iter().flat_map(Chunk::lines) {
            code.entry(placed.step).or_insert(bytes);
        }
        self.transcript.iter().map(move |(step, text)| (&text[..], code.get(step).copied()))
    }

    /// Each chunk that has code, behind the number of zeros that align it in raw code.
    #[doc(hidden)]
    pub fn aligned(&self) -> Result<Vec<(usize, &Chunk)>> {
        let mut size = 0usize;
        let full = self.chunks.iter().filter(|chunk| !chunk.code.is_empty());
        full.map(|chunk| {
            let gap = size.next_multiple_of(chunk.alignment.max(1)) - size;
            size += gap + chunk.code.len();
            ensure!(size <= OUTPUT_SIZE, TooLarge, "{}", too_much_code());
            Ok((gap, chunk))
        })
        .collect()
    }
}

impl Output {
    /// The file of this kind that has `unit`. Raw code is no file, and is [refused](crate::ErrorKind::Unsupported).
    pub fn write(self, unit: &Unit) -> Result<Vec<u8>> {
        match self {
            Self::Raw => Err(error!(Unsupported, "raw code has no place for kernels")),
            Self::Object => unit.to_object(),
            Self::Loadable => unit.to_loadable(),
        }
    }
}

impl Chunk {
    /// Code that a caller gives as bytes, for `home`.
    pub(crate) fn of_bytes(home: Place, code: &[u8]) -> Self {
        let patch = Patch { home: Some(home), ..Patch::default() };
        Self { address: home.address, code: code.into(), patch, ..Self::default() }
    }

    /// The text that starts it, or else the start of its first statement.
    pub(crate) fn heading(&self) -> Range<usize> {
        let first = self.placed.first().filter(|_| self.place.is_empty());
        first.map_or(self.place.clone(), |it| it.position()..it.position())
    }

    /// Makes room for `length` more bytes. A short text can ask for more memory than the process may have.
    #[inline]
    pub(crate) fn reserve(&mut self, length: usize) -> Result<(), String> {
        let modest = length + self.code.len() / 16;
        let outcome =
            self.code.try_reserve(length).or_else(|_| self.code.try_reserve_exact(modest));
        outcome.map_err(|_| format!("there is no memory for {length} more bytes"))
    }

    pub(crate) fn end(&self) -> u64 {
        self.address.wrapping_add(self.code.len() as u64)
    }

    /// Each statement with its bytes.
    pub fn lines(&self) -> impl Iterator<Item = (&Placed, &[u8])> {
        let ends = self.placed.iter().skip(1).map(|next| next.offset()).chain([self.code.len()]);
        self.placed.iter().zip(ends).map(|(it, end)| (it, &self.code[it.offset()..end]))
    }

    /// Where the code of the statement of `step` starts.
    pub(crate) fn offset_of(&self, step: Step) -> Option<usize> {
        let index = self.placed.partition_point(|it| it.step < step);
        self.placed.get(index).map(Placed::offset)
    }

    /// Where `other`, which is made of the same text, has what this chunk has at `address`.
    pub(crate) fn address_in(&self, other: &Self, address: u64) -> Option<u64> {
        let offset = usize::try_from(address.wrapping_sub(self.address)).ok()?;
        if offset >= self.code.len() {
            return (offset == self.code.len()).then(|| other.end());
        }
        let statement =
            self.placed[..self.placed.partition_point(|it| it.offset() <= offset)].last()?;
        let moved = other.offset_of(statement.step)? + offset - statement.offset();
        Some(other.address.wrapping_add(moved as u64))
    }

    fn origin_at(&self, address: u64) -> Option<u64> {
        let offset = usize::try_from(address.wrapping_sub(self.address)).ok()?;
        self.placed[self.placed.binary_search_by_key(&offset, |it| it.offset()).ok()?].origin()
    }
}

/// Warns of the branches whose target's line is still there, but not where they aim.
pub(crate) fn stale_branches(chunks: &[Chunk], branches: Vec<NumberedBranch>) -> Vec<Diagnostic> {
    const MESSAGE: &str = "the line that this branch aimed at is elsewhere now: give it a label for the branch to follow";
    let mut origins: Vec<Option<HashSet<u64>>> = vec![None; chunks.len()];
    let is_stale = |branch: &NumberedBranch| {
        let chunk = &chunks[branch.chunk];
        let all = || chunk.placed.iter().filter_map(|it| it.origin()).collect();
        chunk.origin_at(branch.target) != Some(branch.listed_target)
            && origins[branch.chunk].get_or_insert_with(all).contains(&branch.listed_target)
    };
    let stale = branches.into_iter().filter(is_stale);
    stale.map(|it| Diagnostic::at(it.place, MESSAGE).into_warning()).collect()
}
