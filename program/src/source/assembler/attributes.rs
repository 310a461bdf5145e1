//! The directives that tell a file about its symbols, and about itself.

use object::elf::*;

use super::Assembler;
use super::deferred::Job;
use crate::Diagnostic;
use crate::model::unit::{Home, System};
use crate::object::amd::directives::{isa_note, register_note};
use crate::object::elf::STT_AMDGPU_HSA_KERNEL;
use crate::source::data::{Run, string};
use crate::source::directive::{Attribute, Note};
use crate::source::section_header::SectionHeader;
use crate::source::statement::{split_name, symbol_name};
use crate::source::symbols::Binding;
use crate::source::targets::system_of;
use crate::source::text::{Line, Span};

pub const OLD_VERSION: &str =
    "this is for version 2 of the code object, and only versions 4 to 6 are written";

const MOST_EXPONENT: i64 = 30;
const MOST_ALIGNMENT: i64 = 1 << MOST_EXPONENT;

const TYPES: [([&str; 2], u8); 5] = [
    (["function", "STT_FUNC"], STT_FUNC),
    (["object", "STT_OBJECT"], STT_OBJECT),
    (["notype", "STT_NOTYPE"], STT_NOTYPE),
    (["common", "STT_COMMON"], STT_OBJECT),
    (["tls_object", "STT_TLS"], STT_TLS),
];

impl Assembler<'_> {
    pub(super) fn attribute(
        &mut self,
        line: &Line,
        attribute: Attribute,
        arguments: Span,
    ) -> Result<(), Diagnostic> {
        let mut names = arguments.arguments().map(symbol_name);
        let (name, rest) = arguments.split_string().unwrap_or(split_name(arguments));
        let rest = rest.trim_start().strip_prefix(",").unwrap_or(rest).trim();
        match attribute {
            Attribute::Significant if arguments.text.is_empty() => {
                _ = self.significant.get_or_insert_default()
            }
            _ if name.text.is_empty() => {
                return Err(Diagnostic::error(arguments, "expected a symbol's name"));
            }
            Attribute::Significant => {
                self.significant.get_or_insert_default().push(self.symbols.enter(name.text))
            }
            Attribute::Binding(binding) => names.try_for_each(|name| {
                name.map(|it| self.symbols.attributes(it.text).binding = Some(binding))
            })?,
            Attribute::Visibility(visibility) => names.try_for_each(|name| {
                name.map(|it| self.symbols.attributes(it.text).visibility = visibility)
            })?,
            Attribute::Type => {
                let word = rest.text.trim_matches(['@', '%', '"']);
                let found = TYPES
                    .iter()
                    .find(|(words, _)| words.iter().any(|it| it.eq_ignore_ascii_case(word)));
                let unknown = || Diagnostic::error(rest, "expected @function, @object or @notype");
                self.symbols.attributes(name.text).kind = found.ok_or_else(unknown)?.1;
            }
            Attribute::Size => {
                let symbol = self.symbols.enter(name.text);
                self.defer(Job::Size(symbol), line.keep(rest), 0);
            }
            Attribute::KernelWithHeader => {
                self.symbols.attributes(name.text).kind = STT_AMDGPU_HSA_KERNEL;
                self.symbols.register_counts.set(self.step, Default::default());
                self.expect_mesa();
            }
            Attribute::Common | Attribute::LocalCommon | Attribute::SharedMemory => {
                self.allocate(line, attribute, name, rest)?
            }
        }
        Ok(())
    }

    /// `arguments` is the size and the alignment, which for common memory is an exponent.
    fn allocate(
        &mut self,
        line: &Line,
        attribute: Attribute,
        name: Span,
        arguments: Span,
    ) -> Result<(), Diagnostic> {
        let is_shared = matches!(attribute, Attribute::SharedMemory);
        let numbers = arguments.arguments().map(|it| self.scope().number(it));
        let (size, alignment) = match (&numbers.collect::<Result<Vec<_>, _>>()?[..], is_shared) {
            (&[size], _) => (size, if is_shared { 4 } else { 1 }),
            (&[size, bytes @ 1..=MOST_ALIGNMENT], true) if bytes.count_ones() == 1 => {
                (size, bytes as u64)
            }
            (&[size, exponent @ 0..=MOST_EXPONENT], false) => (size, 1 << exponent),
            (_, true) => {
                return Err(Diagnostic::error(
                    arguments,
                    "expected a size, and an alignment that is a power of 2",
                ));
            }
            (_, false) => {
                return Err(Diagnostic::error(
                    arguments,
                    "expected a size, and the alignment's exponent, up to 30",
                ));
            }
        };
        let size = u64::try_from(size)
            .map_err(|_| Diagnostic::error(arguments, "a size cannot be negative"))?;
        let is_defined = self.scope().defines(name.text);
        let attributes = self.symbols.attributes(name.text);
        if is_defined || attributes.allocation.is_some() && attributes.size != Some(size) {
            return Err(Diagnostic::error(name, "this symbol is already defined"));
        }
        (attributes.kind, attributes.size) = (STT_OBJECT, Some(size));
        if !matches!(attribute, Attribute::LocalCommon)
            && (is_shared || attributes.binding != Some(STB_LOCAL))
        {
            attributes.allocation =
                Some((if is_shared { Home::SharedMemory } else { Home::Common }, alignment));
            return Ok(());
        }
        let place = line.place(name);
        self.within_section(SectionHeader::named(".bss"), place.clone(), |this| {
            this.append_run(
                place.start,
                name,
                &Run::aligning(this.sections.end().address, alignment as usize),
            )?;
            let meaning = this.label_here(None);
            this.symbols.define(name, this.step, Binding::Label, meaning)?;
            this.append_run(place.start, name, &Run::zeros(size as usize))
        })
    }

    pub(super) fn note(
        &mut self,
        line: &Line,
        note: Note,
        name: Span,
        arguments: Span,
    ) -> Result<(), Diagnostic> {
        match note {
            Note::File if arguments.text.starts_with('"') => {}
            Note::File => self.leave_out_debug(line, name),
            Note::Ident => {
                let mut header =
                    SectionHeader::named(".comment").with_flags(SHF_MERGE | SHF_STRINGS);
                header.section.entry_size = 1;
                self.within_section(header, line.place(name), |this| {
                    let first = &[0][..usize::from(this.sections.end().address == 0)];
                    this.append_data(name, &[first, &string(arguments)?, &[0]].concat())
                })?
            }
            Note::Version => match self.scope().number(arguments)? {
                version @ 4..=6 => self.version = version as u8,
                _ => return Err(Diagnostic::error(arguments, "only versions 4 to 6 are written")),
            },
            Note::Isa => {
                self.system = system_of(arguments.unquoted().text);
                self.append_note(line.place(name), name, &isa_note(arguments.unquoted().text))?
            }
            Note::PalRegisters => {
                let numbers = arguments.arguments().map(|it| self.scope().number(it));
                let note = register_note(&numbers.collect::<Result<Vec<_>, _>>()?);
                self.system = System::Pal;
                self.append_note(line.place(name), name, &note)?
            }
            Note::Old => return Err(Diagnostic::error(name, OLD_VERSION)),
        }
        Ok(())
    }

    pub(super) fn append_note(
        &mut self,
        place: std::ops::Range<usize>,
        text: Span,
        note: &[u8],
    ) -> Result<(), Diagnostic> {
        let flags = if matches!(self.system, System::Hsa(_)) { SHF_ALLOC } else { 0 };
        self.within_section(
            SectionHeader::named(".note").with_flags(flags),
            place.clone(),
            |this| {
                this.append_run(place.start, text, &Run::aligning(this.sections.end().address, 4))?;
                this.append_data(text, note)
            },
        )
    }

    /// HSA has no kernel with a header any more.
    pub(super) fn expect_mesa(&mut self) {
        if matches!(self.system, System::Hsa(_)) {
            self.system = System::Mesa;
        }
    }

    pub(super) fn system(&self) -> System {
        if let System::Hsa(_) = self.system { System::Hsa(self.version) } else { self.system }
    }
}
