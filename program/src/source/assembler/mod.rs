//! From statements to sections and symbols: one pass, and then fix-ups for what named a later symbol.
//!
//! That is enough because no instruction's length depends on the value of an address.

mod attributes;
mod blocks;
mod data;
mod deferred;
mod emit;
mod fixup;
mod kernels;
mod modes;
mod plain;
mod structure;
mod unit;

use std::cell::LazyCell;
use std::collections::{HashMap, HashSet};

use gpuisa::WaveSize;

use super::assembly::{Assembly, NumberedBranch, stale_branches};
use super::control::ControlRule;
use super::header::{Header, is_fatbin_property, is_for_preprocessor};
use super::macros::{Files, Statements};
use super::no_ops::{Needs, NoOps};
use super::patterns::Patterns;
use super::predefined::Predefined;
use super::recent::RecentLines;
use super::scope::{Scope, as_number};
use super::sections::Sections;
use super::setting::{Output, Setting};
use super::statement::Statement;
use super::symbols::{Binding, Here, Meaning, Step, SymbolTable};
use super::targets::system_of;
use super::text::{Kept, Line, Span};
use super::value::Value;
use crate::error::ensure;
use crate::model::unit::System;
use crate::{Diagnostic, Result};
use deferred::{Fixup, OpenBlock, ShortKernel, Unlinked};

/// The lines and the patterns that are remembered, until a text proves to be long and from then on.
const FEW_ENTRIES: usize = 32;
const MANY_ENTRIES: usize = 4096;
const LONG_TEXT: Step = 500;

/// What one pass tells the next.
#[derive(Default)]
pub struct Learned {
    pub no_ops: NoOps,
    /// Each kernel's, as its descriptor has it. A compiler puts that behind the code.
    wave_sizes: HashMap<String, WaveSize>,
    /// The first descriptor's, which holds until a kernel starts.
    first_wave_size: Option<WaveSize>,
}

#[expect(clippy::large_enum_variant, reason = "there is one at a time")]
pub enum Pass {
    Done(Assembly, Needs),
    /// Code was read in the wrong wave size.
    Again,
}

pub struct Assembler<'a> {
    setting: Setting<'a>,
    files: &'a Files<'a>,
    learned: &'a mut Learned,
    step: Step,
    /// Why the rest of the text is not read.
    halt: Option<Halt>,
    /// Whether a descriptor is yet to come, which may make errors so far void.
    has_descriptor: LazyCell<bool, Box<dyn FnOnce() -> bool + 'a>>,
    has_misread_code: bool,

    system: System,
    version: u8,
    is_wave_size_stated: bool,
    is_exact: bool,
    /// See [`Recent::mode`](super::recent::Recent::mode).
    mode: u32,
    skipping: Skipping,
    block: Option<OpenBlock>,
    /// Those of all blocks so far.
    block_lines: usize,

    sections: Sections,
    symbols: SymbolTable<'a>,
    recent: RecentLines,
    patterns: Patterns,
    control: ControlRule,
    needs: Needs,
    fixups: Vec<Fixup>,
    unlinked: Vec<Unlinked>,
    kernels: Vec<ShortKernel>,
    /// The index of each among those, by its name.
    kernel_names: HashMap<String, usize>,
    /// The one whose code the text is in.
    open_kernel: Option<usize>,
    /// For `.addrsig`.
    significant: Option<Vec<usize>>,

    branches: Vec<NumberedBranch>,
    /// The address behind the last line, as its listing has it.
    listed_end: Option<u64>,
    /// A `...` that waits for the next address.
    zeros: Option<Kept>,

    /// The warnings that are given once.
    told: HashSet<&'static str>,
    diagnostics: Vec<Diagnostic>,
    error_count: usize,
    printed: String,
    transcript: Vec<(Step, String)>,
}

#[derive(Clone, Copy, PartialEq)]
enum Halt {
    NoTarget,
    Limit,
    WrongWaveSize,
}

/// Lines of a listing that are not statements.
#[derive(PartialEq)]
enum Skipping {
    Nothing,
    FatbinProperties,
    Tables,
}

impl<'a> Assembler<'a> {
    pub fn new(
        text: &'a str,
        setting: Setting<'a>,
        files: &'a Files<'a>,
        learned: &'a mut Learned,
    ) -> Result<Self> {
        let has_descriptor = move || text.to_ascii_lowercase().contains(".amdhsa_wavefront_size32");
        let mut assembler = Self {
            setting,
            files,
            learned,
            step: 0,
            halt: None,
            has_descriptor: LazyCell::new(Box::new(has_descriptor)),
            has_misread_code: false,
            system: setting.triple.map_or(System::DEFAULT, system_of),
            version: System::NEWEST_VERSION,
            is_wave_size_stated: false,
            is_exact: false,
            mode: 1,
            skipping: Skipping::Nothing,
            block: None,
            sections: Sections::new(),
            symbols: SymbolTable::default(),
            recent: RecentLines::new(FEW_ENTRIES),
            patterns: Patterns::new(FEW_ENTRIES),
            control: ControlRule::default(),
            needs: Needs::default(),
            fixups: Vec::new(),
            unlinked: Vec::new(),
            kernels: Vec::new(),
            kernel_names: HashMap::new(),
            open_kernel: None,
            significant: None,
            block_lines: 0,
            branches: Vec::new(),
            listed_end: None,
            zeros: None,
            told: HashSet::new(),
            diagnostics: Vec::new(),
            error_count: 0,
            printed: String::new(),
            transcript: Vec::new(),
        };
        if let Some(target) = setting.options.target {
            assembler.start_target(target)?;
        }
        for (name, value) in setting.definitions {
            let meaning = Meaning::Known(Value::Constant(*value));
            let _ = assembler.symbols.define(Span::new(name), 0, Binding::Variable, meaning);
        }
        assembler.name_section();
        if let Some(patch) = setting.patch {
            assembler.symbols.file = Some(patch.names);
            assembler.go_to(0..0, patch, patch.start);
        }
        Ok(assembler)
    }

    pub fn finish(mut self) -> Result<Pass> {
        if self.has_misread_code {
            return Ok(Pass::Again);
        }
        // Most likely the `.target` line is among any errors.
        let lacks_target = self.halt == Some(Halt::NoTarget)
            || self.symbols.target.is_none() && self.setting.output != Output::Raw;
        ensure!(
            !lacks_target || self.error_count > 0,
            NoTarget,
            "the text does not state its target"
        );
        if !self.is_over() {
            self.complete();
        }
        let unit =
            (self.error_count == 0 && self.setting.output != Output::Raw).then(|| self.unit());
        let assembly = Assembly {
            chunks: self.sections.chunks,
            diagnostics: self.diagnostics,
            printed: self.printed,
            has_default_control: self.control.told_of_default,
            failure: None,
            transcript: self.transcript,
            unit: unit.flatten().map(|(unit, chunks)| (self.setting.output, unit, chunks)),
        };
        Ok(Pass::Done(assembly, self.needs))
    }

    fn complete(&mut self) {
        if let Some(open) = self.block.take() {
            self.fail(open.start.error(format_args!("this has no `{}`", open.block.end())));
        }
        self.fill_zeros(None).unwrap_or_else(|fault| self.fail(fault));
        self.symbols.is_complete = true;
        let mut failed = HashSet::new();
        for fixup in std::mem::take(&mut self.fixups) {
            if self.error_count <= self.setting.most_errors
                && let Err(fault) = self.fix_up(&fixup)
            {
                failed.insert(fixup.here.step);
                self.fail(fault);
            }
        }
        self.transcript.retain(|(step, _)| !failed.contains(step));
        self.complete_kernels();
        self.settle_exported();
        if self.error_count == 0 {
            let branches = std::mem::take(&mut self.branches);
            self.diagnostics.extend(stale_branches(&self.sections.chunks, branches));
        }
    }

    fn fail(&mut self, error: Diagnostic) {
        self.error_count += 1;
        if self.error_count - 1 <= self.setting.most_errors {
            self.diagnostics.push(error);
        }
    }

    fn warn(&mut self, line: &Line, place: Span, message: impl std::fmt::Display) {
        if self.diagnostics.len().saturating_sub(self.error_count) <= self.setting.most_errors {
            self.diagnostics.push(line.locate(Diagnostic::warning(place, message)));
        }
    }

    fn warn_once(&mut self, line: &Line, place: Span, message: &'static str) {
        if self.told.insert(message) {
            self.warn(line, place, message);
        }
    }

    #[inline]
    fn here(&self) -> Here {
        Here {
            step: self.step,
            place: self.sections.end(),
            is_left_out: self.sections.is_left_out(),
        }
    }

    #[inline]
    fn scope(&self) -> Scope<'_> {
        self.symbols.scope(self.here())
    }

    /// That of a line that the macros read, which comes behind the last statement.
    fn next_scope(&self) -> Scope<'_> {
        self.symbols.scope(Here { step: self.step + 1, ..self.here() })
    }

    #[inline]
    fn statement<'t>(
        &mut self,
        line: &Line,
        text: Span<'t>,
    ) -> Result<Option<Span<'t>>, Diagnostic> {
        if self.block.is_some() {
            return self.block_line(line, text).map(|()| None);
        } else if self.skipping != Skipping::Nothing && self.skips(text) {
            return Ok(None);
        }
        match text.text.as_bytes() {
            [] | [b';', ..] => return Ok(None),
            [b'a'..=b'z', ..] if self.repeats_recent(line, text) => return Ok(None),
            _ => {}
        }
        let statement = Statement::read(text);
        if let Some(Statement::Instruction(text)) = statement
            && self.plain_instruction(line, text)
        {
            return Ok(None);
        } else if let Some(header) = line.original.and_then(|_| Header::read(text)) {
            return self.header(line, header).map(|()| None);
        }
        match statement {
            None if is_for_preprocessor(text) => {
                let message = "this is for the C preprocessor: run that first, or write `.if`, `.set` and `.include`";
                return Err(Diagnostic::error(text.trim_end(), message));
            }
            None => {}
            Some(Statement::Instruction(text)) => self.instruction(line, text)?,
            Some(Statement::Directive { name, arguments }) => {
                self.directive(line, name, arguments)?
            }
            Some(Statement::Assignment { name, value }) => {
                self.assign(line, name, value.without_comment())?
            }
            Some(Statement::Label { name, rest }) => {
                return self.label(line, name, rest).map(|()| Some(rest));
            }
        }
        Ok(None)
    }

    fn skips(&mut self, line: Span) -> bool {
        let goes_on = match self.skipping {
            _ if line.text.is_empty() => true,
            Skipping::FatbinProperties => is_fatbin_property(line),
            _ => !matches!(Header::read(line), Some(Header::Section(_))),
        };
        if !goes_on {
            self.skipping = Skipping::Nothing;
        }
        goes_on
    }
}

impl Statements for Assembler<'_> {
    #[inline]
    fn take<'t>(&mut self, line: &Line, text: Span<'t>) -> Result<Option<Span<'t>>, Diagnostic> {
        self.step += 1;
        if self.step == LONG_TEXT {
            (self.recent, self.patterns) =
                (RecentLines::new(MANY_ENTRIES), Patterns::new(MANY_ENTRIES));
        }
        let was_in_block = self.block.is_some();
        let rest = self.statement(line, text)?;
        if self.setting.transcribes {
            let is_blank =
                || line.original.is_none_or(|it| it[line.text.range()].trim().is_empty());
            let text = rest.map_or(text, |rest| text.split_at(rest.start - text.start).0);
            if !text.is_at_end() || line.text.trim().text.is_empty() && is_blank() {
                let whole = if was_in_block { line.text } else { text };
                self.transcript.push((self.step, whole.without_comment().text.into()));
            }
        }
        Ok(rest)
    }

    fn report(&mut self, error: Diagnostic) {
        if self.halt.is_none() {
            self.fail(error);
        }
    }

    fn give_up(&mut self, error: Diagnostic) {
        self.fail(error);
        self.halt = Some(Halt::Limit);
    }

    #[inline]
    fn is_over(&self) -> bool {
        self.halt.is_some()
            || self.error_count > self.setting.most_errors
                && (self.learned.first_wave_size.is_some() || !*self.has_descriptor)
    }

    fn kept(&self) -> usize {
        let statements = self.fixups.len() + self.block_lines + self.transcript.len();
        self.symbols.kept() + self.sections.kept() + statements
    }

    fn is_defined(&self, name: &str) -> bool {
        let (scope, is_hsa) = (self.next_scope(), matches!(self.system, System::Hsa(_)));
        let is_its_systems =
            |(_, for_hsa): (_, Option<bool>)| for_hsa.is_none_or(|it| it == is_hsa);
        scope.defines(name)
            || Predefined::named(name).is_some_and(is_its_systems)
                && scope.predefined(name).is_some()
    }

    fn leading_number<'t>(&self, text: Span<'t>) -> Result<(i64, Span<'t>), Diagnostic> {
        let (value, rest) = self.next_scope().leading_value(text)?;
        Ok((as_number(value, text)?, rest))
    }

    fn number(&self, text: Span) -> Result<i64, Diagnostic> {
        self.next_scope().number(text)
    }
}
