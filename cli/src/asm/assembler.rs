//! One pass over the text, and then fix-ups for the statements that named a later symbol.
//!
//! That is enough because no instruction's length depends on the value of an address.

use std::ops::Range;

use gpuisa::text::{Symbol, Warning};
use gpuisa::{Target, Vendor};

use super::control::ControlRule;
use super::directive::{Directive, evaluate};
use super::emit::Emit;
use super::statement::Statement;
use super::symbols::{Binding, SymbolTable};
use crate::diagnostic::Diagnostic;
use crate::failure::Failure;
use crate::input::text::Span;
use crate::options::TargetOptions;

/// What a text comes to. The code is of use only if no diagnostic is an error.
#[derive(Default)]
pub struct Assembly {
    pub code: Vec<u8>,
    /// The offset behind each instruction or data directive.
    pub statement_ends: Vec<usize>,
    pub diagnostics: Vec<Diagnostic>,
}

/// A statement to assemble again once every symbol is known.
struct Fixup<'a> {
    emit: Emit,
    span: Span<'a>,
    room: Range<usize>,
}

pub struct Assembler<'a> {
    options: &'a TargetOptions,
    target: Option<Target>,
    symbols: SymbolTable<'a>,
    control: ControlRule,
    fixups: Vec<Fixup<'a>>,
    out: Assembly,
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
    pub fn new(options: &'a TargetOptions) -> Result<Self, Failure> {
        let target = options.target.map(|target| options.in_wave_size(target)).transpose()?;
        let (symbols, control, fixups, out) = Default::default();
        Ok(Self { options, target, symbols, control, fixups, out })
    }

    pub fn assemble(mut self, text: Span<'a>) -> Result<Assembly, Failure> {
        for line in text.lines() {
            match self.line(line) {
                Ok(()) => {}
                Err(Fault::Line(diagnostic)) => self.out.diagnostics.push(diagnostic),
                Err(Fault::NoTarget) if self.out.diagnostics.is_empty() => {
                    return Err(Failure::no_target());
                }
                // Most likely the `.target` line is among them.
                Err(Fault::NoTarget) => return Ok(self.out),
            }
        }
        for fixup in std::mem::take(&mut self.fixups) {
            let fault = self.fix_up(fixup).err();
            self.out.diagnostics.extend(fault);
        }
        Ok(self.out)
    }

    fn line(&mut self, mut line: Span<'a>) -> Result<(), Fault> {
        loop {
            return match Statement::read(line) {
                None => Ok(()),
                Some(Statement::Instruction(span)) => {
                    self.emit(Emit::Instruction(self.target.ok_or(Fault::NoTarget)?), span)
                }
                Some(Statement::Directive { name, arguments }) => self.directive(name, arguments),
                Some(Statement::Assignment { name, value }) => self.assign(name, value),
                Some(Statement::Label { name, rest }) => {
                    self.control.label(name.text);
                    self.symbols.define(name, Binding::Label, Symbol::Address(self.address()))?;
                    line = rest;
                    continue;
                }
            };
        }
    }

    fn directive(&mut self, name: Span<'a>, arguments: Span<'a>) -> Result<(), Fault> {
        let fault = |message: String| Diagnostic::error(arguments.without_comment(), message);
        match Directive::read(name, arguments)? {
            Directive::Target(stated) => {
                if let Some(given) = self.options.target.filter(|it| it.name() != stated.name()) {
                    return Err(fault(format!(
                        "the text is for {stated}, but --target is {given}"
                    ))
                    .into());
                }
                let target = self.options.in_wave_size(stated);
                self.target = Some(target.map_err(|why| fault(why.to_string()))?);
            }
            Directive::WaveSize(size) => {
                let target = self.target.ok_or(Fault::NoTarget)?.with_wave_size(size);
                self.target = Some(target.map_err(|why| fault(why.to_string()))?);
            }
            Directive::Set { name, value } => self.assign(name, value)?,
            Directive::Data { size } => self.emit(Emit::Data { size }, arguments)?,
            Directive::Text => {}
        }
        Ok(())
    }

    fn assign(&mut self, name: Span<'a>, value: Span<'a>) -> Result<(), Fault> {
        let value = evaluate(value, &self.symbols.scope(name, self.address()))?;
        Ok(self.symbols.define(name, Binding::Variable, value)?)
    }

    fn emit(&mut self, emit: Emit, span: Span<'a>) -> Result<(), Fault> {
        let start = self.out.code.len();
        let scope = self.symbols.scope(span, self.address());
        let mut outcome = emit.append(span, &scope, &mut self.out.code);
        let is_forward = outcome.is_err() && scope.missed();
        if is_forward {
            self.out.code.truncate(start);
            outcome = emit.append(span, &scope.with_stand_ins(), &mut self.out.code);
            self.fixups.push(Fixup { emit, span, room: start..self.out.code.len() });
        }
        self.out.statement_ends.push(self.out.code.len());
        match outcome {
            Ok(warning) => self.remark(emit, span, warning),
            // The fix-up tells what is wrong with the real symbols.
            Err(_) if is_forward => {}
            Err(diagnostic) => return Err(diagnostic.into()),
        }
        Ok(())
    }

    fn remark(&mut self, emit: Emit, span: Span, warning: Option<Warning>) {
        let gives_bits = warning != Some(Warning::DefaultControl);
        if matches!(emit, Emit::Instruction(target) if target.vendor() == Vendor::Nvidia) {
            self.out.diagnostics.extend(self.control.instruction(span, gives_bits));
        }
        if let (Some(warning), true) = (warning, gives_bits) {
            self.out
                .diagnostics
                .push(Diagnostic::warning(span.without_comment(), warning.message()));
        }
    }

    fn fix_up(&mut self, Fixup { emit, span, room }: Fixup) -> Result<(), Diagnostic> {
        let mut bytes = Vec::new();
        emit.append(span, &self.symbols.scope(span, room.start as u64), &mut bytes)?;
        if bytes.len() != room.len() {
            let message = "the symbols in this statement must be defined before it";
            return Err(Diagnostic::error(span.without_comment(), message));
        }
        self.out.code[room].copy_from_slice(&bytes);
        Ok(())
    }

    fn address(&self) -> u64 {
        self.out.code.len() as u64
    }
}
