//! The short ways for a plain line: an AMD instruction that is not from a listing.

use std::cell::Cell;

use gpuisa::text::{Symbol, Symbols};
use gpuisa::{Instruction, Target, Vendor};

use super::Assembler;
use super::deferred::Job;
use crate::source::assembly::Placed;
use crate::source::instruction::Context;
use crate::source::limits::OUTPUT_SIZE;
use crate::source::no_ops::Site;
use crate::source::patterns::Match;
use crate::source::predefined::RegisterCounts;
use crate::source::recent::Code;
use crate::source::scope::{Found, Scope};
use crate::source::setting::Output;
use crate::source::text::{Line, Span};

/// Tells of each name that it is asked for.
struct Watched<'a, F>(&'a Scope<'a>, F);

impl<F: Fn(&str)> Symbols for Watched<'_, F> {
    fn resolve(&self, name: &str) -> Option<Symbol> {
        self.1(name);
        self.0.resolve(name)
    }

    fn refer(&self, expression: &str, value: u64) -> u64 {
        self.0.refer(expression, value)
    }
}

impl Assembler<'_> {
    /// For a line that [`plain_instruction`](Self::plain_instruction) has had before.
    #[inline]
    pub(super) fn repeats_recent(&mut self, line: &Line, text: Span) -> bool {
        let recent = self.recent.place(text.text);
        let code = (recent.mode == self.mode && recent.text == text.text).then_some(recent.code);
        code.filter(|_| self.takes_plain_code())
            .map(|code| self.append_code(line, text, &code))
            .is_some()
    }

    /// On any other line, and on an error, it does nothing.
    pub(super) fn plain_instruction(&mut self, line: &Line, whole: Span) -> bool {
        let Some(target) = self.symbols.target.filter(|it| it.vendor() == Vendor::Amd) else {
            return false;
        };
        let (text, comment) = whole.split_comment();
        if !self.takes_plain_code() || self.listed(comment).is_some() {
            return false;
        }
        let Some((code, names_symbol)) = self.plain_code(line, target, text) else { return false };
        if !names_symbol {
            let recent = self.recent.place(whole.text);
            whole.text.clone_into(&mut recent.text);
            (recent.mode, recent.code) = (self.mode, code);
        }
        self.append_code(line, text, &code);
        true
    }

    /// With whether the line names any symbol.
    #[inline]
    fn plain_code(&mut self, line: &Line, target: Target, text: Span) -> Option<(Code, bool)> {
        let (scope, names_symbol) = (self.symbols.scope(self.here()), Cell::new(false));
        let watched = Watched(&scope, |_: &str| names_symbol.set(true));
        let found = if self.is_exact {
            Match::None
        } else {
            self.patterns.find(target, self.mode, text.text, &watched)
        };
        if let Match::Made(code) = found {
            debug_assert_eq!(
                parsed(target, text, &scope, |_| {}).map(|it| it.1),
                Some(code),
                "{}",
                text.text
            );
            return Some((code, names_symbol.get()));
        }

        let (scope, is_fit) = (self.symbols.scope(self.here()), Cell::new(true));
        let (instruction, code) = parsed(target, text, &scope, |name| {
            names_symbol.set(true);
            let offset = name.as_ptr().addr().wrapping_sub(text.text.as_ptr().addr());
            is_fit.set(is_fit.get() && self.patterns.is_in_register(offset));
        })?;
        if let Match::Familiar(index) = found {
            self.patterns.learn(index, is_fit.get().then_some(&instruction), &code);
        }
        if !self.is_settled(&scope, &instruction) {
            let context = Context {
                target,
                listed: None,
                is_exact: self.is_exact,
                is_marked: false,
                is_annotated: false,
            };
            self.defer(Job::Instruction(context), line.keep(text), code.length.into());
        }
        Some((code, names_symbol.get()))
    }

    #[inline]
    fn takes_plain_code(&self) -> bool {
        self.sections.is_in_code()
            && self.setting.patch.is_none()
            && self.setting.wanted.is_none()
            && self.sections.size() < OUTPUT_SIZE
            && self.sections.has_room()
    }

    /// Whether no fix-up could change the bytes of `instruction`.
    #[inline]
    fn is_settled(&self, scope: &Scope, instruction: &Instruction) -> bool {
        match scope.found() {
            Found::Numbers | Found::Distance => true,
            // Whether a symbol is global may be stated later.
            Found::Reference(reference, _) => {
                reference
                    .within(scope.place().section)
                    .is_some_and(|address| address <= scope.address())
                    && instruction.literal().is_none()
                    && instruction.branch_target(0).is_some()
                    && (self.setting.output != Output::Object
                        || self.is_temporary(reference.anchor))
            }
            Found::Unlinkable(..) | Found::Guess => false,
        }
    }

    #[inline]
    fn append_code(&mut self, line: &Line, text: Span, code: &Code) {
        let chunk = self.sections.chunk();
        let offset = chunk.code.len();
        if self.setting.places_all {
            chunk.placed.push(Placed::new(line.place(text).start, self.step, offset, None));
        }
        // A copy of a fixed size takes no call.
        chunk.code.extend_from_slice(&code.bytes);
        chunk.code.truncate(offset + usize::from(code.length));
        self.count_registers(code.registers);
        if !self.learned.no_ops.is_empty()
            && let Some(target) = self.symbols.target
        {
            let (place, step, chunk) = (line.place(text), self.step, self.sections.current);
            self.add_no_ops(Site { place, step, target, chunk, offset }, 0);
        }
    }

    #[inline]
    pub(super) fn count_registers(&mut self, named: RegisterCounts) {
        let counts = self.symbols.register_counts.last().copied().unwrap_or_default();
        if counts.and(named) != counts {
            self.symbols.register_counts.set(self.step, counts.and(named));
        }
    }
}

/// `None` if there is anything to say about it. `watch` is told of each symbol.
#[inline]
fn parsed(
    target: Target,
    text: Span,
    scope: &Scope,
    watch: impl Fn(&str),
) -> Option<(Instruction, Code)> {
    let parsed = scope.parser(target).symbols(&Watched(scope, watch)).parse(text.text);
    let instruction = parsed.ok().filter(|it| it.warning.is_none())?.instruction;
    let mut code = Code { registers: RegisterCounts::named_by(&instruction), ..Code::default() };
    code.length = instruction.encode(&mut code.bytes).ok()? as u8;
    Some((instruction, code))
}
