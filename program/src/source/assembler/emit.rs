//! Any line that is an instruction, with what a listing or a patch tells of it.

use gpuisa::text::{ListingVersion, Warning};
use gpuisa::{Instruction, Target, Vendor};

use super::Assembler;
use super::deferred::Job;
use crate::Diagnostic;
use crate::model::spell;
use crate::source::assembly::{Chunk, NumberedBranch, Placed};
use crate::source::instruction::{Context, Made};
use crate::source::limits::{OUTPUT_SIZE, too_much_code};
use crate::source::listed::Listed;
use crate::source::no_ops::Site;
use crate::source::predefined::RegisterCounts;
use crate::source::reading::shows_relocation;
use crate::source::reference::UNLINKED;
use crate::source::scope::{Found, Unknown};
use crate::source::setting::Output;
use crate::source::text::{Line, Span};

impl Assembler<'_> {
    /// `span` is the end of `line`.
    pub(super) fn instruction(&mut self, line: &Line, span: Span) -> Result<(), Diagnostic> {
        let (target, (text, comment)) = (self.target(span)?, span.split_comment());
        if !self.sections.is_in_code() {
            let name = self.sections.header().section.name.escape_debug();
            return Err(Diagnostic::error(
                text,
                format_args!("this is in `{name}`, which is not a code section"),
            ));
        }
        let (context, is_sass) =
            (self.context(line, target, text, comment)?, target.vendor() == Vendor::Nvidia);
        let origin = context.listed.and_then(|it| it.address);
        if let (true, Some(origin)) = (is_sass, origin) {
            self.adopt_address(origin);
        }
        self.place(line.place(text).start, context.listed.as_ref())?;
        let (chunk, offset) = (self.sections.current, self.sections.chunk().code.len());
        if self.setting.wanted.is_some_and(|all| all.contains(&(chunk, offset))) {
            self.wanted.push(((chunk, offset), line.locate(Diagnostic::warning(text, ""))));
        }
        let Some(made) = self.emit(line, context, text)? else { return Ok(()) };
        let (warning, no_ops) = match made {
            Made::Parsed { warning, no_ops } => (warning, no_ops),
            Made::Unedited { branch_target } => {
                let is_numbered = origin.is_some() && self.setting.patch.is_none();
                if let Some(listed_target) = branch_target.filter(|_| is_numbered) {
                    self.numbered_branch(target, line.place(text), listed_target);
                }
                (None, 0)
            }
            Made::Unchecked => {
                let message = "this is not valid, so it has the bytes of its comment, and an edit would be lost";
                self.warn(line, Diagnostic::warning(text, message));
                (None, 0)
            }
        };
        let (gives_bits, step) = (warning != Some(Warning::DefaultControl), self.step);
        let site = || Site { place: line.place(text), step, target, chunk, offset };
        let Chunk { code, section, .. } = self.sections.chunk();
        if is_sass {
            self.needs.note(site(), *section, &code[offset..]);
        } else if self.setting.patch.is_none()
            && let Ok(instruction) = gpuisa::decode(target, &code[offset..])
        {
            self.count_registers(RegisterCounts::named_by(&instruction));
        }
        // An edit is scheduled with the code around it, and a first listing keeps its bytes.
        let is_scheduled = !gives_bits
            && self.setting.patch.is_none()
            && self.scope().version() > ListingVersion::V1;
        self.add_no_ops(site(), if is_scheduled { 0 } else { no_ops.into() });
        if is_scheduled {
            self.needs.bare.push((site(), self.sections.chunk().code.len()));
        }
        if let Some(warning) = warning.filter(|_| gives_bits) {
            self.warn(line, Diagnostic::of_warning(text, warning));
        }
        match is_sass.then(|| self.control.instruction(text, gives_bits)).flatten() {
            Some(remark) if remark.is_error => return Err(remark),
            remark => {
                self.diagnostics.extend(remark.filter(|_| !is_scheduled).map(|it| line.locate(it)))
            }
        }
        Ok(())
    }

    /// What the line's comments, and the instruction that it replaces, tell of it.
    fn context(
        &mut self,
        line: &Line,
        target: Target,
        text: Span,
        comment: Span,
    ) -> Result<Context, Diagnostic> {
        let is_sass = target.vendor() == Vendor::Nvidia;
        let behind = comment.strip_prefix(";").filter(|_| is_sass).map(Span::trim);
        if let Some(more) = behind.filter(|rest| !rest.is_at_end() && !rest.text.starts_with("/*"))
        {
            let message = "`;` ends the line's one instruction: start a comment with `//`";
            return Err(Diagnostic::error(more, message));
        }
        let is_annotated = is_sass && self.control.is_annotated(text.text);
        let mut listed = self.listed(comment);
        if let Some(original) =
            line.original.filter(|_| is_sass && listed.is_none() && self.setting.reads_listings)
        {
            let (before, after) =
                (&original[line.text.start..text.start], &original[text.range().end..]);
            listed = Listed::around_sass(before, after.trim_start_matches([' ', '\t']));
            let lacks_bits = listed.is_none()
                && before.contains("/*")
                && !text.text.starts_with('[')
                && !is_annotated;
            if lacks_bits && self.setting.patch.is_some_and(|patch| patch.is_listing) {
                let message =
                    "this listing has lost the control bits: make it with `nvdisasm -hex`";
                return Err(Diagnostic::error(text, message));
            }
        }
        let mut is_exact = self.is_exact;
        if let Some(replaced) = self.setting.patch.as_mut().and_then(|patch| patch.replaced.take())
        {
            // Only SASS takes anything from the instruction that it replaces.
            (listed, is_exact) = (Some(replaced), !is_sass);
        }
        if listed.is_some() && self.setting.patch.is_none() {
            self.heed_relocation(line, text, comment)?;
        }
        let written = line
            .original
            .filter(|_| listed.is_some() && !is_sass)
            .map(|it| &it[text.start..comment.start]);
        let is_marked = written.is_some_and(has_mark);
        Ok(Context { target, listed, is_exact, is_marked, is_annotated })
    }

    /// `None` if only the fix-up can tell what is wrong.
    fn emit(
        &mut self,
        line: &Line,
        context: Context,
        text: Span,
    ) -> Result<Option<Made>, Diagnostic> {
        let (scope, code) = (self.symbols.scope(self.here()), &mut self.sections.chunk().code);
        let start = code.len();
        let made = match context.append(text, &scope, code) {
            Ok(made) if matches!(scope.found(), Found::Numbers) => return Ok(Some(made)),
            Ok(made) => Some(made),
            Err(fault) if !scope.missed() => return Err(fault),
            Err(_) => context.append(text, &scope.where_unknown(Unknown::IsGuessed), code).ok(),
        };
        let bytes = code.split_off(start);
        self.defer(Job::Instruction(context), line.keep(text), bytes.len());
        self.sections.chunk().code.extend(bytes);
        Ok(made)
    }

    /// Such a line keeps the bytes that its file has, which are not yet those that run.
    fn heed_relocation(
        &mut self,
        line: &Line,
        text: Span,
        comment: Span,
    ) -> Result<(), Diagnostic> {
        let is_relocated = comment.text.ends_with(')') && comment.text.contains(UNLINKED)
            || text.text.contains('(') && shows_relocation(text.text);
        if is_relocated && self.setting.output != Output::Raw {
            return Err(Diagnostic::error(
                text,
                "this line's relocation would be lost: edit its file with `patch`",
            ));
        } else if is_relocated {
            self.warn_once(
                line,
                text,
                "raw code holds no relocation, so this and its like are still to be linked",
            );
        }
        Ok(())
    }

    /// Appends those that an earlier pass has asked for, and asks for them if there are fewer than `needed`.
    pub(super) fn add_no_ops(&mut self, site: Site, needed: usize) {
        let count = self.learned.no_ops.get(&site.step).copied().unwrap_or(0);
        for _ in 0..count {
            let chunk = self.sections.chunk();
            chunk.placed.push(Placed::new(site.place.end, site.step, chunk.code.len(), None));
            chunk.code.extend(spell::no_op(site.target, None));
        }
        if count < needed {
            self.needs.lacking.push((site, needed - count));
        }
    }

    #[inline]
    pub(super) fn listed(&self, comment: Span) -> Option<Listed> {
        (!comment.text.is_empty() && self.setting.reads_listings)
            .then(|| Listed::in_comment(comment))
            .flatten()
    }

    /// Lines that were cut from a SASS listing start at the address of the first, because their branch
    /// targets are addresses.
    fn adopt_address(&mut self, origin: u64) {
        let chunk = self.sections.chunk();
        if !chunk.is_addressed && chunk.code.is_empty() && self.symbols.entries.is_empty() {
            chunk.address = origin;
        }
    }

    /// Notes that the bytes of the statement at `position` of the text start here.
    #[inline]
    pub(super) fn place(
        &mut self,
        position: usize,
        listed: Option<&Listed>,
    ) -> Result<(), Diagnostic> {
        let origin = listed.and_then(|it| it.address);
        if let Some((origin, listed)) = origin.zip(listed) {
            self.fill_zeros(Some(origin))?;
            self.listed_end = origin.checked_add(listed.bytes().len() as u64);
        }
        if self.sections.size() >= OUTPUT_SIZE {
            return Err(Diagnostic::at(position..position, too_much_code()));
        }
        let chunk = self.sections.chunk();
        chunk
            .reserve(Instruction::MAX_LENGTH)
            .map_err(|why| Diagnostic::at(position..position, why))?;
        chunk.placed.push(Placed::new(position, self.step, chunk.code.len(), origin));
        let checked = listed.filter(|_| origin.is_some() && self.setting.patch.is_some());
        chunk.patch.listed.extend(checked.map(|&listed| (chunk.code.len(), listed)));
        Ok(())
    }

    /// The last instruction is a listing's unedited branch, which keeps its distance as its bytes say.
    fn numbered_branch(
        &mut self,
        target: Target,
        place: std::ops::Range<usize>,
        listed_target: u64,
    ) {
        let (index, chunk) = (self.sections.current, self.sections.chunk());
        let offset = chunk.placed.last().map_or(0, |last| last.offset());
        let branch = gpuisa::decode(target, &chunk.code[offset..]).ok();
        let aim = branch.and_then(|it| it.branch_target(chunk.address.wrapping_add(offset as u64)));
        let target = aim.unwrap_or(listed_target);
        self.branches.push(NumberedBranch { place, chunk: index, listed_target, target });
    }
}

/// As in `v160/*Invalid register…*/`.
fn has_mark(text: &str) -> bool {
    let marks = |at: usize| Span::new(&text[at..]).strip_keyword("*invalid").is_some();
    memchr::memchr_iter(b'*', text.as_bytes()).any(marks)
}
