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
mod lines;
mod modes;
mod plain;
mod structure;
mod unit;

use std::cell::LazyCell;
use std::collections::{HashMap, HashSet};

use gpuisa::WaveSize;

use super::assembly::{Assembly, NumberedBranch, stale_branches};
use super::control::ControlRule;
use super::macros::{Files, Statements};
use super::no_ops::{Needs, NoOps};
use super::patterns::Patterns;
use super::recent::RecentLines;
use super::scope::Scope;
use super::sections::Sections;
use super::setting::{Output, Setting, Spot};
use super::symbols::{Binding, Here, Meaning, Step, SymbolTable};
use super::targets::system_of;
use super::text::{Kept, Line, Span};
use super::value::Value;
use crate::error::ensure;
use crate::model::unit::System;
use crate::{Diagnostic, Result};
use deferred::{Fixup, OpenBlock, ShortKernel, Unlinked};

/// The lines and the patterns that are remembered, until a text proves to be long.
const FEW_ENTRIES: usize = 32;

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
    wanted: Vec<(Spot, Diagnostic)>,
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
            wanted: Vec::new(),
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
        let output = self.setting.output;
        let unit = (self.error_count == 0 && output != Output::Raw).then(|| self.unit()).flatten();
        let assembly = Assembly {
            chunks: self.sections.chunks,
            target: self.symbols.target,
            diagnostics: self.diagnostics,
            printed: self.printed,
            has_default_control: self.control.told_of_default,
            failure: None,
            transcript: self.transcript,
            wanted: self.wanted,
            output,
            unit,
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

    fn warn(&mut self, line: &Line, warning: Diagnostic) {
        if self.diagnostics.len().saturating_sub(self.error_count) <= self.setting.most_errors {
            self.diagnostics.push(line.locate(warning));
        }
    }

    fn warn_once(&mut self, line: &Line, place: Span, message: &'static str) {
        if self.told.insert(message) {
            self.warn(line, Diagnostic::warning(place, message));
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
}
