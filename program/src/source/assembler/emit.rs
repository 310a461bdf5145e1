//! The lines that make code.

use std::cell::Cell;

use gpuisa::text::{Symbols, Warning};
use gpuisa::{Instruction, Target, Vendor};

use super::emitter::Emit;
use super::{Assembler, Fault};
use crate::Diagnostic;
use crate::source::assembly::{Chunk, NumberedBranch, Placed};
use crate::source::data::{Filler, Run, Values};
use crate::source::instruction::{Context, Made};
use crate::source::limits::{OUTPUT_SIZE, too_much_code};
use crate::source::listed::Listed;
use crate::source::no_ops::{Site, no_op};
use crate::source::reading::shows_relocation;
use crate::source::recent::{Code, Line};
use crate::source::reference::UNLINKED;
use crate::source::text::Span;

impl<'a> Assembler<'a> {
    /// The short way for the usual line: an AMD instruction without a comment, whose symbols are known.
    /// On any other it does nothing.
    #[inline]
    pub(super) fn plain_instruction(&mut self, text: Span<'a>) -> Option<()> {
        let target = self.target.filter(|target| target.vendor() == Vendor::Amd)?;
        if self.next_comment <= text.start {
            let rest = &self.original.as_bytes()[text.start..];
            self.next_comment =
                text.start + memchr::memchr3(b';', b'/', b'#', rest).unwrap_or(rest.len());
        }
        let is_plain = text.text.starts_with(|first: char| first.is_ascii_lowercase())
            && text.range().end <= self.next_comment
            && self.sections.data.is_none()
            && self.setting.patch.is_none()
            && self.sections.size() < OUTPUT_SIZE;
        let (code, length) = is_plain.then(|| self.plain_code(target, text))??;
        let chunk = self.sections.chunk();
        let offset = chunk.code.len();
        chunk.placed.extend(self.setting.places_all.then(|| Placed::new(text.start, offset, None)));
        // A copy of a fixed size takes no call.
        chunk.code.extend_from_slice(&code);
        chunk.code.truncate(offset + usize::from(length));
        Some(())
    }

    #[inline]
    fn plain_code(&mut self, target: Target, text: Span<'a>) -> Option<Code> {
        let (section, address) = self.here();
        let scope = self.symbols.scope(text, section, address);
        let (place, version) = (self.recent.place(text.text), scope.version());
        if let Some(line) = place
            && (line.text, line.target, line.version) == (text.text, target, version)
        {
            return Some(line.code);
        }
        let names_symbol = Cell::new(false);
        let symbols = |name: &str| {
            names_symbol.set(true);
            scope.resolve(name)
        };
        let parsed = scope.parser(target).symbols(&symbols).parse(text.text);
        let instruction = &parsed.as_ref().ok().filter(|it| it.warning.is_none())?.instruction;
        let mut bytes = [0; Instruction::MAX_LENGTH];
        let length = instruction.encode(&mut bytes).ok()? as u8;
        if !names_symbol.get() {
            *place = Some(Line { target, version, text: text.text, code: (bytes, length) });
        } else if instruction.literal().is_some() {
            return None;
        }
        Some((bytes, length))
    }

    /// `span` is the end of `line`.
    #[inline]
    pub(super) fn instruction(&mut self, line: Span<'a>, span: Span<'a>) -> Result<(), Fault> {
        let (target, (text, comment)) = (self.target.ok_or(Fault::NoTarget)?, span.split_comment());
        if let Some(name) = self.sections.data {
            let message = format_args!("this is in `{name}`, which is not a code section");
            return Err(Diagnostic::error(text, message).into());
        }
        let is_sass = target.vendor() == Vendor::Nvidia;
        let behind = comment.strip_prefix(";").filter(|_| is_sass).map(Span::trim);
        if let Some(more) = behind.filter(|rest| !rest.is_at_end() && !rest.text.starts_with("/*"))
        {
            let message = "`;` ends the line's one instruction: start a comment with `//`";
            return Err(Diagnostic::error(more, message).into());
        }
        let is_annotated = is_sass && self.control.is_annotated(text.text);
        let mut listed = self.listed(comment);
        if is_sass && listed.is_none() && self.setting.reads_listings {
            let (before, after) =
                (&self.original[line.start..text.start], &self.original[text.range().end..]);
            listed = Listed::around_sass(before, after.trim_start_matches([' ', '\t']));
            let lacks_bits = listed.is_none()
                && before.contains("/*")
                && !text.text.starts_with('[')
                && !is_annotated;
            if lacks_bits && self.setting.patch.is_some_and(|patch| patch.is_listing) {
                let message =
                    "this listing has lost the control bits: make it with `nvdisasm -hex`";
                return Err(Diagnostic::error(text, message).into());
            }
        }
        let mut is_exact = self.is_exact;
        if let Some(replaced) = self.setting.patch.as_mut().and_then(|patch| patch.replaced.take())
        {
            // Only SASS takes anything from the instruction that it replaces.
            (listed, is_exact) = (Some(replaced), !is_sass);
        }
        if listed.is_some() && self.setting.patch.is_none() {
            self.warn_of_relocation(text, comment);
        }
        let origin = listed.and_then(|it| it.address);
        if let (true, Some(origin)) = (is_sass, origin) {
            self.adopt_address(origin);
        }
        self.place(text, listed.as_ref())?;
        let original = &self.original.as_bytes()[text.start..comment.start];
        let is_marked =
            listed.is_some() && !is_sass && self.has_block_comments && has_mark(original);
        let context = Context { target, listed, is_exact, is_marked, is_annotated };
        let (chunk, offset) = (self.sections.current, self.sections.chunk().code.len());
        let made = self.emit(Emit::Instruction(context), text)?;
        let no_ops = if let Some(Made::Parsed { no_ops, .. }) = made { no_ops } else { 0 };
        let warning = match made {
            Some(Made::Parsed { warning, .. }) => warning,
            Some(Made::Unedited { branch_target: Some(listed_target) })
                if origin.is_some() && self.setting.patch.is_none() =>
            {
                self.numbered_branch(target, text, listed_target);
                None
            }
            Some(Made::Unedited { .. }) => None,
            Some(Made::Unchecked) => {
                let message = "this is not valid, so it has the bytes of its comment, and an edit would be lost";
                self.diagnostics.push(Diagnostic::warning(text, message));
                None
            }
            None => return Ok(()),
        };
        let gives_bits = warning != Some(Warning::DefaultControl);
        let site = || Site { place: text.range(), target, chunk, offset };
        if is_sass {
            let Chunk { code, section, .. } = self.sections.chunk();
            self.needs.note(site(), *section, &code[offset..]);
        }
        self.add_no_ops(site(), no_ops.into());
        if let Some(warning) = warning.filter(|_| gives_bits) {
            self.diagnostics.push(Diagnostic::warning(text, warning.message()));
        }
        match is_sass.then(|| self.control.instruction(text, gives_bits)).flatten() {
            Some(remark) if remark.is_error => return Err(remark.into()),
            remark => self.diagnostics.extend(remark),
        }
        Ok(())
    }

    /// Such a line keeps the bytes that its file has, which are not yet those that run.
    fn warn_of_relocation(&mut self, text: Span, comment: Span) {
        let is_relocated = comment.text.ends_with(')') && comment.text.contains(UNLINKED)
            || text.text.contains('(') && shows_relocation(text.text);
        if is_relocated && !std::mem::replace(&mut self.told_of_relocation, true) {
            let message =
                "raw code holds no relocation, so this and its like are still to be linked";
            self.diagnostics.push(Diagnostic::warning(text, message));
        }
    }

    /// Appends those that an earlier pass has asked for, and asks for them if there are fewer than `needed`.
    fn add_no_ops(&mut self, site: Site, needed: usize) {
        let count = self.no_ops.get(&site.place.start).copied().unwrap_or(0);
        for _ in 0..count {
            let chunk = self.sections.chunk();
            chunk.placed.push(Placed::new(site.place.end, chunk.code.len(), None));
            chunk.code.extend(no_op(site.target));
        }
        if count < needed {
            self.needs.lacking.push((site, needed - count));
        }
    }

    pub(super) fn values(
        &mut self,
        values: Values,
        arguments: Span<'a>,
        comment: Span,
    ) -> Result<(), Diagnostic> {
        self.place(arguments, self.listed(comment).as_ref())?;
        self.emit(Emit::Values(values), arguments).map(drop)
    }

    pub(super) fn filler(&mut self, filler: Filler, arguments: Span<'a>) -> Result<(), Diagnostic> {
        let (section, address) = self.here();
        let run =
            filler.run(arguments, self.target, &self.symbols.scope(arguments, section, address))?;
        // A cubin's sections are loaded one by one, so nothing pads between them.
        if self.target.is_none_or(|target| target.vendor() == Vendor::Amd) {
            let chunk = self.sections.chunk();
            chunk.alignment = chunk.alignment.max(run.alignment);
        }
        self.append_run(arguments, &run)
    }

    /// Makes the zeros of a `...`, now that the listing has come to `address`.
    #[inline]
    pub(super) fn fill_zeros(&mut self, address: Option<u64>) -> Result<(), Diagnostic> {
        let Some(line) = self.zeros.take() else { return Ok(()) };
        let length = address.zip(self.listed_end).and_then(|(end, start)| end.checked_sub(start));
        let unknown = || {
            Diagnostic::error(
                line,
                "no address tells how many zeros these are: list with `llvm-objdump -d -z`",
            )
        };
        let length = length.ok_or_else(unknown)?.try_into().unwrap_or(usize::MAX);
        self.append_run(line, &Run { pattern: vec![0], length, alignment: 1 })
    }

    fn append_run(&mut self, text: Span, run: &Run) -> Result<(), Diagnostic> {
        if self.sections.size().saturating_add(run.length) > OUTPUT_SIZE {
            return Err(Diagnostic::error(text, too_much_code()));
        }
        if run.length > 0 {
            self.place(text, None)?;
            run.append(&mut self.sections.chunk().code);
        }
        Ok(())
    }

    #[inline]
    fn listed(&self, comment: Span) -> Option<Listed> {
        (!comment.text.is_empty() && self.setting.reads_listings)
            .then(|| Listed::in_comment(comment))
            .flatten()
    }

    /// Lines that were cut from a SASS listing start at the address of the first, because their branch
    /// targets are addresses.
    fn adopt_address(&mut self, origin: u64) {
        let chunk = self.sections.chunk();
        if !chunk.is_addressed && chunk.code.is_empty() && self.symbols.is_empty() {
            chunk.address = origin;
        }
    }

    /// Notes where the code of `text` starts.
    #[inline]
    fn place(&mut self, text: Span, listed: Option<&Listed>) -> Result<(), Diagnostic> {
        let origin = listed.and_then(|it| it.address);
        if let Some((origin, listed)) = origin.zip(listed) {
            self.fill_zeros(Some(origin))?;
            self.listed_end = origin.checked_add(listed.bytes().len() as u64);
        }
        if self.sections.size() >= OUTPUT_SIZE {
            return Err(Diagnostic::error(text, too_much_code()));
        }
        let chunk = self.sections.chunk();
        chunk.placed.push(Placed::new(text.start, chunk.code.len(), origin));
        let checked = listed.filter(|_| origin.is_some() && self.setting.patch.is_some());
        chunk.patch.listed.extend(checked.map(|&listed| (chunk.code.len(), listed)));
        Ok(())
    }

    /// The last instruction is a listing's unedited branch, which keeps its distance as its bytes say.
    fn numbered_branch(&mut self, target: Target, text: Span, listed_target: u64) {
        let (index, chunk) = (self.sections.current, self.sections.chunk());
        let offset = chunk.placed.last().map_or(0, |last| last.offset());
        let branch = gpuisa::decode(target, &chunk.code[offset..]).ok();
        let aim = branch.and_then(|it| it.branch_target(chunk.address.wrapping_add(offset as u64)));
        let (place, target) = (text.range(), aim.unwrap_or(listed_target));
        self.branches.push(NumberedBranch { place, chunk: index, listed_target, target });
    }
}

/// As in `v160/*Invalid register…*/`.
fn has_mark(text: &[u8]) -> bool {
    text.array_windows::<9>().any(|part| part.eq_ignore_ascii_case(b"/*invalid"))
}
