//! AMD's blocks: kernel descriptors, `amd_kernel_code_t` and metadata.

use gpuisa::amd::kernel::Descriptor;
use gpuisa::{Vendor, WaveSize};
use object::elf::{STB_GLOBAL, STT_OBJECT, STV_DEFAULT, STV_PROTECTED};

use super::Assembler;
use super::attributes::OLD_VERSION;
use super::deferred::{Field, Fixup, Job, OpenBlock};
use crate::Diagnostic;
use crate::model::unit::System;
use crate::object::amd::RelocationKind;
use crate::object::amd::descriptors::ENTRY_OFFSET;
use crate::object::amd::directives::{Fault, descriptor, kernel_code, metadata_note};
use crate::object::amd::kernel_code;
use crate::source::directive::Block;
use crate::source::scope::Unknown;
use crate::source::setting::Output;
use crate::source::statement::{split_name, symbol_name};
use crate::source::symbols::Binding;
use crate::source::text::{Line, Span};
use crate::source::value::{Reference, Value};

const WAVE_SIZE_FIELD: &str = "wavefront_size32";

impl Assembler<'_> {
    pub(super) fn open_block(
        &mut self,
        line: &Line,
        block: Block,
        name: Span,
        arguments: Span,
    ) -> Result<(), Diagnostic> {
        let kernel = if block == Block::Descriptor { symbol_name(arguments) } else { Ok(name) };
        let (start, fields, lines) = (line.keep(name), Vec::new(), Vec::new());
        let kept = line.keep(*kernel.as_ref().unwrap_or(&name));
        self.block = Some(OpenBlock { block, start, kernel: kept, fields, lines });
        if self.is_left_out(block) {
            self.leave_out(line, name);
        } else if block == Block::OldMetadata {
            return Err(Diagnostic::error(name, OLD_VERSION));
        } else if self.target(name)?.vendor() != Vendor::Amd {
            return Err(Diagnostic::error(
                name,
                "this is AMD's: declare a SASS kernel with `.kernel`",
            ));
        }
        kernel.map(drop)
    }

    fn is_left_out(&self, block: Block) -> bool {
        match block {
            Block::Descriptor | Block::KernelCode => self.sections.is_left_out(),
            _ => self.setting.output == Output::Raw,
        }
    }

    pub(super) fn block_line(&mut self, line: &Line, text: Span) -> Result<(), Diagnostic> {
        let Some(mut open) = self.block.take() else { return Ok(()) };
        if text.strip_keyword(open.block.end()).is_some() {
            let states_size = open.fields.iter().any(|it| it.name == WAVE_SIZE_FIELD);
            if let (Block::Descriptor, false, Some(size)) =
                (open.block, states_size, self.default_wave_size())
            {
                self.describe_wave_size(open.kernel.span().text, size);
            }
            let is_wanted = !self.is_left_out(open.block) && self.error_count == 0;
            // Its errors have their places already.
            is_wanted.then(|| self.close_block(open).unwrap_or_else(|fault| self.fail(fault)));
            return Ok(());
        }
        self.block_lines += 1;
        let outcome = match open.block {
            Block::Descriptor | Block::KernelCode if text.is_at_end() => Ok(()),
            Block::Descriptor | Block::KernelCode => {
                self.field(&mut open, line, text.without_comment())
            }
            _ => {
                open.lines.push(line.keep(without_assembler_comment(line.text)));
                Ok(())
            }
        };
        self.block = Some(open);
        outcome
    }

    /// `.amdhsa_name value` or `name = value`
    fn field(&mut self, open: &mut OpenBlock, line: &Line, text: Span) -> Result<(), Diagnostic> {
        let (name, rest) = split_name(text);
        let parts = match open.block {
            Block::Descriptor => name.strip_keyword(".amdhsa_").zip(Some(rest)),
            _ => Some(name).zip(rest.strip_prefix("=").map(Span::trim_start)),
        };
        let expected =
            || Diagnostic::error(text, format_args!("expected a field or `{}`", open.block.end()));
        let (name, value) = parts.ok_or_else(expected)?;
        let name = name.text.to_ascii_lowercase();
        let number = name.starts_with("wavefront_size").then(|| self.scope().number(value).ok());
        match (&*name, number.flatten()) {
            (WAVE_SIZE_FIELD, Some(0)) => {
                self.describe_wave_size(open.kernel.span().text, WaveSize::Wave64)
            }
            (WAVE_SIZE_FIELD, Some(1)) => {
                self.describe_wave_size(open.kernel.span().text, WaveSize::Wave32)
            }
            // As a power of 2, and before the code.
            ("wavefront_size", Some(5)) => self.adopt_wave_size(Some(WaveSize::Wave32)),
            ("wavefront_size", Some(6)) => self.adopt_wave_size(Some(WaveSize::Wave64)),
            _ => {}
        }
        open.fields.push(Field {
            name,
            text: line.keep(text),
            value: value.start - text.start,
            here: self.here(),
        });
        self.symbols.deferred = self.step;
        Ok(())
    }

    fn close_block(
        &mut self,
        OpenBlock { block, start, kernel, fields, lines }: OpenBlock,
    ) -> Result<(), Diagnostic> {
        let (text, locate) = (start.span(), |fault| start.locate(fault));
        let length = match block {
            Block::Descriptor => {
                self.name_descriptor(kernel.span()).map_err(|fault| kernel.locate(fault))?;
                Descriptor::LENGTH
            }
            Block::KernelCode => {
                self.expect_mesa();
                kernel_code::LENGTH
            }
            _ => {
                let system = if block == Block::PalMetadata {
                    self.system = System::Pal;
                    System::Pal
                } else {
                    System::Hsa(self.version)
                };
                let yaml =
                    String::from_iter(lines.iter().flat_map(|line| [line.span().text, "\n"]));
                let note = metadata_note(system, &yaml).map_err(|Fault { at, message }| {
                    let line = at.and_then(|at| lines.get(at)).unwrap_or(&start);
                    line.locate(Diagnostic::error(line.span().trim(), message))
                })?;
                return self.append_note(start.place(), text, &note).map_err(locate);
            }
        };
        self.place(start.place().start, None)?;
        self.defer(Job::Block(block, fields), kernel, length);
        self.append_data(text, &vec![0; length]).map_err(locate)
    }

    /// Defines `NAME.kd`, which takes after the kernel's symbol as that is now.
    fn name_descriptor(&mut self, kernel: Span) -> Result<(), Diagnostic> {
        let (is_defined, meaning) = (self.scope().defines(kernel.text), self.label_here(None));
        let code = self.symbols.attributes(kernel.text);
        let (binding, visibility) =
            (code.binding.or((!is_defined).then_some(STB_GLOBAL)), code.visibility);
        if visibility == STV_DEFAULT {
            code.visibility = STV_PROTECTED;
        }
        let name = format!("{}.kd", kernel.text);
        let defined = self.symbols.define(Span::new(&name), self.step, Binding::Label, meaning);
        let number = defined.map_err(|fault| Diagnostic { place: kernel.range(), ..fault })?;
        let own = &mut self.symbols.entries[number].attributes;
        (own.binding, own.visibility) = (binding, visibility);
        (own.kind, own.size) = (STT_OBJECT, Some(Descriptor::LENGTH as u64));
        Ok(())
    }

    pub(super) fn late_block(
        &mut self,
        fixup: &Fixup,
        block: Block,
        fields: &[Field],
    ) -> Result<Vec<u8>, Diagnostic> {
        let value = |field: &Field| {
            let number =
                self.symbols.scope(field.here).number(field.text.span().split_at(field.value).1);
            number.map_err(|fault| field.text.locate(fault))
        };
        let numbers = fields.iter().map(value).collect::<Result<Vec<_>, _>>()?;
        let values = Vec::from_iter(fields.iter().map(|it| &*it.name).zip(numbers));
        let blame = |Fault { at, message }| {
            at.map_or(&fixup.text, |at: usize| &fields[at].text).error(message)
        };
        let (kernel, target) = (fixup.text.span().text, self.target(fixup.text.span())?);
        if block == Block::KernelCode {
            return Ok(kernel_code(target, &values).map_err(blame)?.into());
        }
        let target = self
            .wave_size_of(kernel)
            .and_then(|it| target.with_wave_size(it).ok())
            .unwrap_or(target);
        let mut bytes = descriptor(target, self.system(), &values).map_err(blame)?;

        let read_in = i64::from(target.wave_size() == WaveSize::Wave32);
        if let Some(at) = values.iter().position(|&it| it == (WAVE_SIZE_FIELD, 1 - read_in)) {
            return Err(fields[at].text.error("the kernel's code was read in the other wave size"));
        }

        let kind = RelocationKind::distance(8);
        let entry =
            match self.symbols.scope(fixup.here).where_unknown(Unknown::IsExternal).named(kernel) {
                Some(Value::Reference(entry)) => {
                    Reference { addend: entry.addend + ENTRY_OFFSET, kind: Some(kind), ..entry }
                }
                _ => return Err(fixup.text.error("expected a label")),
            };
        let distance = self.link(fixup.chunk, fixup.here.place.plus(ENTRY_OFFSET), kind, entry);
        let distance = distance.map_err(|why| fixup.text.error(why))?;
        bytes[ENTRY_OFFSET as usize..][..8].copy_from_slice(&distance.to_le_bytes());
        Ok(bytes.into())
    }
}

/// YAML has its own `#`, and strings in single quotes too.
fn without_assembler_comment(line: Span<'_>) -> Span<'_> {
    let (bytes, mut quote, mut is_escaped) = (line.text.as_bytes(), None, false);
    for (at, &byte) in bytes.iter().enumerate() {
        let starts_word = || at == 0 || !bytes[at - 1].is_ascii_alphanumeric();
        match quote {
            _ if is_escaped => is_escaped = false,
            Some(b'"') if byte == b'\\' => is_escaped = true,
            Some(opener) => quote = quote.filter(|_| byte != opener),
            None if byte == b';' || bytes[at..].starts_with(b"//") => return line.split_at(at).0,
            None => quote = Some(byte).filter(|it| b"'\"".contains(it) && starts_word()),
        }
    }
    line
}
