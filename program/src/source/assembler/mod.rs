//! One pass over the text, and then fix-ups for the statements that named a later symbol.
//!
//! That is enough because no instruction's length depends on the value of an address. Only a text that
//! needs no-ops is read again.

mod emit;
mod emitter;
mod fixup;
mod structure;

use std::cell::OnceCell;

use gpuisa::{Target, WaveSize};

use super::assembly::{Assembly, NumberedBranch, stale_branches};
use super::control::ControlRule;
use super::header::{Header, is_fatbin_property};
use super::listed::Listed;
use super::no_ops::{Needs, NoOps};
use super::recent::RecentLines;
use super::sections::Sections;
use super::statement::Statement;
use super::symbols::SymbolTable;
use crate::Diagnostic;
use crate::Result;
use crate::error::error;
use crate::model::{Names, Place};
use crate::object::Options;
use crate::source::limits::{ERRORS, LINE_LENGTH, PASSES, too_long_a_line};
use crate::source::text::blank_blocks;
use crate::source::text::{Source, Span};
use emitter::Fixup;

/// How a text is to be assembled.
#[derive(Clone, Copy)]
#[non_exhaustive]
pub struct Setting<'a> {
    /// The target, where the text does not state it.
    pub options: Options,
    /// Whether the bytes in a listing's comments count.
    pub reads_listings: bool,
    /// Whether [`Chunk::lines`](super::Chunk::lines) must have every statement.
    pub places_all: bool,
    /// After more errors than this, the rest of the text is not read.
    pub most_errors: usize,
    pub(crate) patch: Option<Patching<'a>>,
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
    /// That of `gpuisa asm`.
    pub fn new(options: Options) -> Self {
        Self { options, reads_listings: true, places_all: true, most_errors: ERRORS, patch: None }
    }
}

/// Turns assembly text, a compiler's output or any tool's listing into code. It fails only where the
/// text has no target: any other fault is among the diagnostics.
pub fn assemble(source: &Source, setting: Setting) -> Result<Assembly> {
    let (text, unclosed_comment) = blank_blocks(source.whole());
    let pass = |no_ops: &NoOps| {
        Assembler::new(source.whole().text, setting, no_ops)?.run(Span::new(&text))
    };
    let (mut assembly, needs) = pass(&NoOps::new())?;
    if setting.patch.is_none() {
        assembly.diagnostics.extend(needs.refusals(&assembly.chunks));
    }
    if !needs.lacking.is_empty() && !assembly.has_errors() {
        let mut padded = with_no_ops(&needs, pass)?;
        // In a patch, a branch's number is an address of the old file.
        if !padded.has_errors() && setting.patch.is_none() {
            padded.diagnostics.extend(needs.follow(&assembly.chunks, &mut padded.chunks));
        }
        assembly = padded;
    }
    assembly.diagnostics.extend(unclosed_comment);
    Ok(assembly)
}

/// Repeats `pass` until no statement lacks a no-op.
fn with_no_ops(
    first: &Needs,
    pass: impl Fn(&NoOps) -> Result<(Assembly, Needs)>,
) -> Result<Assembly> {
    let (mut no_ops, mut latest, mut passes) = (NoOps::new(), None, 1);
    loop {
        for (site, count) in &latest.as_ref().unwrap_or(first).lacking {
            *no_ops.entry(site.place.start).or_default() += count;
        }
        let (mut assembly, needs) = pass(&no_ops)?;
        passes += 1;
        match needs.lacking.first().filter(|_| !assembly.has_errors()) {
            Some(_) if passes < PASSES => latest = Some(needs),
            unmended => {
                let message = "this branch has the offset 0x3f, which the chip mishandles, and no-ops behind it do not change that";
                let error = |place| Diagnostic { is_error: true, message: message.into(), place };
                assembly.diagnostics.extend(unmended.map(|(site, _)| error(site.place.clone())));
                return Ok(assembly);
            }
        }
    }
}

struct Assembler<'a> {
    setting: Setting<'a>,
    /// The text with its block comments.
    original: &'a str,
    has_block_comments: bool,
    /// No comment starts from the current line up to here.
    next_comment: usize,
    recent: RecentLines<'a>,
    target: Option<Target>,
    described_wave_size: OnceCell<Option<WaveSize>>,
    is_exact: bool,
    skipping: Skipping<'a>,
    sections: Sections<'a>,
    symbols: SymbolTable<'a>,
    control: ControlRule,
    no_ops: &'a NoOps,
    needs: Needs,
    fixups: Vec<Fixup<'a>>,
    branches: Vec<NumberedBranch>,
    /// The address behind the last line, as its listing has it.
    listed_end: Option<u64>,
    /// A `...` that waits for the next address.
    zeros: Option<Span<'a>>,
    told_of_data: bool,
    told_of_relocation: bool,
    diagnostics: Vec<Diagnostic>,
    error_count: usize,
}

/// Lines that are not statements.
enum Skipping<'a> {
    Nothing,
    FatbinProperties,
    Tables,
    Block { start: Span<'a>, end: &'static str },
}

/// Why a line came to nothing.
enum Fault {
    Line(Diagnostic),
    /// No later line can do better.
    NoTarget,
}

impl From<Diagnostic> for Fault {
    fn from(diagnostic: Diagnostic) -> Self {
        Self::Line(diagnostic)
    }
}

impl<'a> Assembler<'a> {
    fn new(original: &'a str, setting: Setting<'a>, no_ops: &'a NoOps) -> Result<Self> {
        let options = setting.options;
        let mut assembler = Self {
            setting,
            original,
            has_block_comments: false,
            next_comment: 0,
            recent: RecentLines::new(original),
            target: options.target.map(|target| options.in_wave_size(target)).transpose()?,
            described_wave_size: OnceCell::new(),
            is_exact: false,
            skipping: Skipping::Nothing,
            sections: Sections::new(),
            symbols: SymbolTable::new(setting.patch.map(|patch| patch.names)),
            control: ControlRule::default(),
            no_ops,
            needs: Needs::default(),
            fixups: Vec::new(),
            branches: Vec::new(),
            listed_end: None,
            zeros: None,
            told_of_data: false,
            told_of_relocation: false,
            diagnostics: Vec::new(),
            error_count: 0,
        };
        setting
            .patch
            .into_iter()
            .for_each(|patch| assembler.go_to(Span::new(""), patch, patch.start));
        Ok(assembler)
    }

    fn run(mut self, text: Span<'a>) -> Result<(Assembly, Needs)> {
        self.has_block_comments = !std::ptr::eq(text.text, self.original);
        for line in text.lines() {
            match self.line(line) {
                Ok(()) => continue,
                Err(Fault::Line(diagnostic)) => self.fail(diagnostic),
                Err(Fault::NoTarget) if self.error_count == 0 => {
                    return Err(error!(NoTarget, "the text does not state its target"));
                }
                // Most likely the `.target` line is among them.
                Err(Fault::NoTarget) => return Ok(self.finish()),
            }
            if self.error_count > self.setting.most_errors {
                return Ok(self.finish());
            }
        }
        if let Skipping::Block { start, end } = self.skipping {
            self.fail(Diagnostic::error(start, format_args!("this has no `{end}`")));
        }
        self.fill_zeros(None).unwrap_or_else(|fault| self.fail(fault));
        self.symbols.is_complete = true;
        for fixup in std::mem::take(&mut self.fixups) {
            if self.error_count <= self.setting.most_errors {
                self.fix_up(fixup).unwrap_or_else(|fault| self.fail(fault));
            }
        }
        if self.error_count == 0 {
            self.diagnostics
                .extend(stale_branches(&self.sections.chunks, std::mem::take(&mut self.branches)));
        }
        Ok(self.finish())
    }

    fn finish(self) -> (Assembly, Needs) {
        let (chunks, has_default_control) = (self.sections.chunks, self.control.told_of_default);
        (Assembly { chunks, diagnostics: self.diagnostics, has_default_control }, self.needs)
    }

    fn fail(&mut self, error: Diagnostic) {
        self.error_count += 1;
        self.diagnostics.push(error);
    }

    #[inline]
    fn line(&mut self, line: Span<'a>) -> Result<(), Fault> {
        if line.text.len() > LINE_LENGTH {
            return Err(Diagnostic::error(line.split_at(0).0, too_long_a_line()).into());
        }
        let mut rest = line.trim_start();
        if rest.text.is_empty() || self.skips(rest) || self.plain_instruction(rest).is_some() {
            return Ok(());
        }
        if let Some(header) = Header::read(rest) {
            return self.header(header);
        }
        loop {
            return match Statement::read(rest) {
                None => Ok(()),
                Some(Statement::Instruction(span)) => self.instruction(line, span),
                Some(Statement::Directive { name, arguments }) => self.directive(name, arguments),
                Some(Statement::Assignment { name, value }) => self.assign(name, value),
                Some(Statement::Label { name, rest: more }) => {
                    self.label(name, more)?;
                    rest = more;
                    continue;
                }
            };
        }
    }

    #[inline]
    fn skips(&mut self, line: Span) -> bool {
        let (skips, is_over) = match self.skipping {
            Skipping::Nothing => return false,
            Skipping::FatbinProperties => (is_fatbin_property(line), !is_fatbin_property(line)),
            Skipping::Tables => {
                let is_code = matches!(Header::read(line), Some(Header::Section(_)));
                (!is_code, is_code)
            }
            Skipping::Block { end, .. } => (true, line.strip_keyword(end).is_some()),
        };
        if is_over {
            self.skipping = Skipping::Nothing;
        }
        skips
    }

    /// The section and the address of the next byte.
    #[inline]
    fn here(&mut self) -> (usize, u64) {
        let chunk = self.sections.chunk();
        (chunk.section, chunk.end())
    }
}
