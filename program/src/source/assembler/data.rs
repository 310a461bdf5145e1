//! The directives that append bytes to a section.

use std::ops::Range;

use gpuisa::Vendor;
use object::elf::SHT_NOBITS;

use super::Assembler;
use super::deferred::Job;
use crate::Diagnostic;
use crate::source::data::{Filler, Run, Values, fitted};
use crate::source::limits::{OUTPUT_SIZE, too_much_code};
use crate::source::section_header::SectionHeader;
use crate::source::setting::Output;
use crate::source::text::{Line, Span};
use crate::source::value::Value;

impl Assembler<'_> {
    pub(super) fn values(
        &mut self,
        line: &Line,
        values: Values,
        arguments: Span,
        comment: Span,
    ) -> Result<(), Diagnostic> {
        if arguments.text.is_empty() {
            return Ok(());
        }
        self.place(line.place(arguments).start, self.listed(comment).as_ref())?;
        let mut bytes = Vec::new();
        for text in arguments.arguments() {
            let scope = self.scope();
            match values {
                Values::Integers { size } => match scope.value(text) {
                    Ok(Value::Constant(value)) => bytes.extend(&fitted(value, size, text)?[..size]),
                    Err(fault) if !scope.missed() => return Err(fault),
                    _ => {
                        self.defer(Job::Integer, line.keep(text), size);
                        bytes.resize(size, 0);
                    }
                },
                _ => values.append(text, &scope, &mut bytes)?,
            }
            self.append_data(text, &bytes)?;
            bytes.clear();
        }
        Ok(())
    }

    pub(super) fn filler(
        &mut self,
        line: &Line,
        filler: Filler,
        arguments: Span,
    ) -> Result<(), Diagnostic> {
        let run = filler.run(
            arguments,
            self.sections.is_in_code(),
            self.symbols.target,
            &self.scope(),
        )?;
        self.append_run(line.place(arguments).start, arguments, &run)
    }

    /// `"name", bytes to skip, count`
    pub(super) fn include_bytes(&mut self, line: &Line, arguments: Span) -> Result<(), Diagnostic> {
        let mut parts = arguments.arguments();
        let (_, bytes) = self.files.bytes(line, parts.next().unwrap_or(arguments))?;
        let mut bytes = &bytes[..];
        for (index, text) in parts.enumerate().filter(|(_, it)| !it.text.is_empty()) {
            let count = usize::try_from(self.scope().number(text)?).ok();
            let part = match index {
                0 => count.and_then(|count| bytes.get(count..)),
                1 => count.map(|count| &bytes[..count.min(bytes.len())]),
                _ => return Err(Diagnostic::error(text, "this is one argument too many")),
            };
            let outside = || Diagnostic::error(text, format_args!("expected 0 to {}", bytes.len()));
            bytes = part.ok_or_else(outside)?;
        }
        self.place(line.place(arguments).start, None)?;
        self.append_data(arguments, bytes)
    }

    /// Makes the zeros of a `...`, now that the listing has come to `address`.
    #[inline]
    pub(super) fn fill_zeros(&mut self, address: Option<u64>) -> Result<(), Diagnostic> {
        let Some(line) = self.zeros.take() else { return Ok(()) };
        let length = address.zip(self.listed_end).and_then(|(end, start)| end.checked_sub(start));
        let unknown = || {
            line.error("no address tells how many zeros these are: list with `llvm-objdump -d -z`")
        };
        let length = length.ok_or_else(unknown)?.try_into().unwrap_or(usize::MAX);
        self.append_run(line.place().start, line.span(), &Run::zeros(length))
    }

    pub(super) fn append_run(
        &mut self,
        position: usize,
        text: Span,
        run: &Run,
    ) -> Result<(), Diagnostic> {
        // A cubin's sections are loaded one by one, so in raw code nothing pads between them.
        if self.setting.output != Output::Raw
            || self.symbols.target.is_none_or(|it| it.vendor() == Vendor::Amd)
        {
            let chunk = self.sections.chunk();
            chunk.alignment = chunk.alignment.max(run.alignment);
        }
        if self.takes_no_room(text, &run.pattern, run.length)? || run.length == 0 {
            return Ok(());
        }
        self.place(position, None)?;
        self.reserve_data(text, run.length).map(|code| run.append(code))
    }

    pub(super) fn append_data(&mut self, text: Span, bytes: &[u8]) -> Result<(), Diagnostic> {
        if !self.takes_no_room(text, bytes, bytes.len())? {
            self.reserve_data(text, bytes.len())?.extend(bytes);
        }
        Ok(())
    }

    /// Calls `append` in another section, and comes back.
    pub(super) fn within_section(
        &mut self,
        header: SectionHeader,
        place: Range<usize>,
        append: impl FnOnce(&mut Self) -> Result<(), Diagnostic>,
    ) -> Result<(), Diagnostic> {
        self.sections.push();
        let outcome = self.enter_section(header, place).and_then(|()| append(self));
        self.sections.pop();
        outcome
    }

    /// In a section such as `.bss`, only counts the bytes.
    fn takes_no_room(
        &mut self,
        text: Span,
        pattern: &[u8],
        length: usize,
    ) -> Result<bool, Diagnostic> {
        if self.sections.header().section.kind != SHT_NOBITS {
            return Ok(false);
        } else if pattern.iter().any(|&byte| byte != 0) {
            return Err(Diagnostic::error(
                text,
                "this section takes no room in the file, and so holds only zeros",
            ));
        }
        let chunk = self.sections.chunk();
        let end = chunk.address.checked_add(length as u64).filter(|&end| end < 1 << 48);
        chunk.address =
            end.ok_or_else(|| Diagnostic::error(text, "the section would not fit any memory"))?;
        Ok(true)
    }

    /// Room for `length` more bytes that are no instructions.
    fn reserve_data(&mut self, text: Span, length: usize) -> Result<&mut Vec<u8>, Diagnostic> {
        if self.sections.size().saturating_add(length) > OUTPUT_SIZE {
            return Err(Diagnostic::error(text, too_much_code()));
        }
        let chunk = self.sections.chunk();
        let start = chunk.code.len();
        chunk.reserve(length).map_err(|why| Diagnostic::error(text, why))?;
        match chunk.data.last_mut() {
            Some(run) if run.end == start => run.end += length,
            _ => chunk.data.push(start..start + length),
        }
        Ok(&mut chunk.code)
    }
}
