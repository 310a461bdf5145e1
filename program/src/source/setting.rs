//! How a text is to be assembled.

use std::collections::HashSet;

use super::limits::ERRORS;
use super::listed::Listed;
use super::macros::Includer;
use crate::model::{Names, Place};
use crate::object::Options;

/// How a text is to be assembled.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Setting<'a> {
    /// The target, where the text does not state it.
    pub options: Options,
    /// What is to be made.
    pub output: Output,
    /// AMD's triple, such as `amdgcn-mesa-mesa3d`, where the text does not state it. Without one it is HSA's.
    pub triple: Option<&'a str>,
    /// Symbols that have these values before the first line.
    pub definitions: &'a [(String, i64)],
    /// Without one, `.include` and `.incbin` are errors.
    pub includer: Option<Includer<'a>>,
    /// Whether the bytes in a listing's comments count.
    #[doc(hidden)]
    pub reads_listings: bool,
    /// Whether [`Chunk::lines`](super::Chunk::lines) must have every statement.
    #[doc(hidden)]
    pub places_all: bool,
    /// Whether [`Assembly::statements`](super::Assembly::statements) is wanted.
    #[doc(hidden)]
    pub transcribes: bool,
    /// After more errors than this, the rest of the text is not read.
    pub most_errors: usize,
    pub(crate) patch: Option<Patching<'a>>,
    /// The instructions whose lines are asked for.
    pub(crate) wanted: Option<&'a HashSet<Spot>>,
}

/// A chunk's index, and an offset in it.
pub(crate) type Spot = (usize, usize);

/// What a text can be made into.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Output {
    /// The code sections, one behind the other.
    Raw,
    /// AMD's relocatable object, for a linker.
    Object,
    /// A code object or a cubin, for the runtime.
    Loadable,
}

/// The file that a text is to go into.
#[derive(Clone, Copy)]
pub(crate) struct Patching<'a> {
    pub names: &'a Names<'a>,
    /// Where the text goes.
    pub start: Place,
    /// Whether the name of a function leads there, and so the text is a listing.
    pub is_listing: bool,
    /// What the first instruction takes the place of.
    pub replaced: Option<Listed>,
}

impl Setting<'_> {
    /// That of `gpuisa asm`, for raw code.
    pub fn new(options: Options) -> Self {
        Self {
            options,
            output: Output::Raw,
            triple: None,
            definitions: &[],
            includer: None,
            reads_listings: true,
            places_all: true,
            transcribes: false,
            most_errors: ERRORS,
            patch: None,
            wanted: None,
        }
    }

    /// That for a file of this kind.
    pub fn for_file(options: Options, output: Output) -> Self {
        Self { output, places_all: false, ..Self::new(options) }
    }
}
