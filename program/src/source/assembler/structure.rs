//! The lines that make no bytes themselves: headers, labels, assignments and changes of section.

use std::ops::Range;

use object::elf::{SHF_ALLOC, SHF_EXECINSTR, STB_LOCAL};

use super::{Assembler, Skipping};
use crate::Diagnostic;
use crate::model::Place;
use crate::source::data::{Filler, string};
use crate::source::directive::{Directive, Message, SectionChange};
use crate::source::header::Header;
use crate::source::limits::PRINTED;
use crate::source::listed::label_origin;
use crate::source::predefined::Predefined;
use crate::source::section_header::SectionHeader;
use crate::source::setting::{Output, Patching};
use crate::source::statement::{is_number, lowered, symbol_name};
use crate::source::symbols::{Binding, Meaning, Miss};
use crate::source::text::{Line, Span};
use crate::source::value::{Anchor, Reference, Value};

const ONLY_CODE: &str =
    "raw code holds only instructions: kernel descriptors, metadata and data sections are left out";
const NO_DEBUG: &str =
    "no debug information is written: `.loc`, `.cfi_…` and the `.debug_` sections are left out";

impl Assembler<'_> {
    pub(super) fn header(&mut self, line: &Line, header: Header) -> Result<(), Diagnostic> {
        match header {
            Header::Remark => {}
            Header::Fatbin => self.skipping = Skipping::FatbinProperties,
            Header::Table => self.skipping = Skipping::Tables,
            Header::Target(name) => self.state_target(name, name.text)?,
            Header::Section(name) | Header::Function(name) => {
                let header = SectionHeader::named(name.text).with_flags(SHF_ALLOC | SHF_EXECINSTR);
                self.start_section(header, line.place(name))?
            }
            Header::Symbol { address, name } => {
                self.fill_zeros(address)?;
                self.listed_end = address.or(self.listed_end);
                let meaning = self.start_function(line, name);
                self.sections.chunk().patch.is_dumped = true;
                self.symbols.define_listed(name, self.step, meaning);
            }
            Header::Zeros(text) => self.zeros = Some(line.keep(text)),
        }
        Ok(())
    }

    /// `rest` is what follows it on its line.
    pub(super) fn label(&mut self, line: &Line, name: Span, rest: Span) -> Result<(), Diagnostic> {
        let binding = if is_number(name.text) { Binding::Variable } else { Binding::Label };
        let is_local = binding == Binding::Variable || name.text.starts_with(".L");
        if !is_local {
            self.start_any_kernel(line, name)?;
        }
        let meaning = match is_local {
            _ if self.sections.is_left_out() => Meaning::Unusable(Miss::InData),
            true => self.label_here(label_origin(rest)),
            false => self.start_function(line, name),
        };
        let number = self.symbols.define(name, self.step, binding, meaning)?;
        self.symbols.entries[number].attributes.wave_size =
            self.symbols.target.map(|it| it.wave_size());
        Ok(())
    }

    /// `origin` is the address that it had in the patched file.
    pub(super) fn label_here(&mut self, origin: Option<u64>) -> Meaning {
        let (place, chunk) = (self.sections.end(), self.sections.chunk());
        chunk.patch.labels.extend(self.setting.patch.map(|_| (chunk.code.len(), origin)));
        Meaning::Known(Value::Reference(Reference::to(Anchor::Label(place, None), None)))
    }

    fn start_function(&mut self, line: &Line, name: Span) -> Meaning {
        self.control.start_function();
        let origin = self.go_to_named(name.text, line.place(name));
        self.label_here(origin)
    }

    /// In a listing for a patch, goes on where the file has `name`, and gives that address.
    fn go_to_named(&mut self, name: &str, in_text: Range<usize>) -> Option<u64> {
        let patch = self.setting.patch.filter(|patch| patch.is_listing)?;
        let (place, chunk) = (patch.names.in_code(name), self.sections.chunk());
        chunk.patch.stray_names.extend(place.is_none().then_some(chunk.code.len()));
        let place = place?;
        let home = chunk.patch.home.filter(|_| !chunk.place.is_empty());
        let is_inner = |home| {
            home == place || !chunk.code.is_empty() && patch.names.share_function(home, place)
        };
        if !home.is_some_and(is_inner) {
            self.go_to(in_text, patch, place);
        }
        Some(place.address)
    }

    pub(super) fn go_to(&mut self, in_text: Range<usize>, patch: Patching, place: Place) {
        self.sections.locate(in_text, place);
        self.set_target(patch.names.module.target_at(place));
    }

    pub(super) fn assign(
        &mut self,
        line: &Line,
        name: Span,
        value: Span,
    ) -> Result<(), Diagnostic> {
        if name.text == "." {
            return self.filler(line, Filler::UpTo, value.trim());
        }
        let scope = self.scope();
        let meaning = match (scope.value(value.trim()), Predefined::named(name.text)) {
            (_, Some((Predefined::Count(file), _))) => {
                let mut counts = self.symbols.register_counts.last().copied().unwrap_or_default();
                let unfit = |_| Diagnostic::error(value.trim(), "expected a count of registers");
                counts.0[file] = scope.number(value)?.try_into().map_err(unfit)?;
                self.symbols.register_counts.set(self.step, counts);
                self.symbols.attributes(name.text).binding.get_or_insert(STB_LOCAL);
                return Ok(());
            }
            (Ok(value), _) => Meaning::Known(value),
            // It is worked out when it is used.
            (Err(_), _) if scope.missed() => {
                self.symbols.pending.push((line.keep(value.trim()), self.here()));
                self.symbols.deferred = self.step;
                Meaning::Pending(self.symbols.pending.len() - 1)
            }
            (Err(fault), _) => return Err(fault),
        };
        self.symbols.define(name, self.step, Binding::Variable, meaning).map(drop)
    }

    pub(super) fn directive(
        &mut self,
        line: &Line,
        name: Span,
        rest: Span,
    ) -> Result<(), Diagnostic> {
        let (arguments, comment) = rest.split_comment();
        let (directive, is_raw) =
            (Directive::named(&lowered(name.text)[1..]), self.setting.output == Output::Raw);
        match directive {
            Some(Directive::Set | Directive::SetOnce) => {
                let expected = || Diagnostic::error(arguments, "expected `name, value`");
                let (name, value) = arguments.split_once(',').ok_or_else(expected)?;
                let name = symbol_name(name.trim_end())?;
                if matches!(directive, Some(Directive::SetOnce)) && self.scope().defines(name.text)
                {
                    return Err(Diagnostic::error(name, "this symbol is already defined"));
                }
                self.assign(line, name, value)?
            }
            Some(Directive::Mode(mode)) => self.mode(line, mode, arguments)?,
            // LLVM 14's `#alloc` is no comment.
            Some(Directive::Section(change)) if arguments.text.ends_with(',') => {
                self.change_section(line, change, name, rest.trim())?
            }
            Some(Directive::Section(change)) => {
                self.change_section(line, change, name, arguments)?
            }
            Some(Directive::Block(block)) => self.open_block(line, block, name, arguments)?,
            Some(Directive::Kernel(part)) => self.kernel_part(line, part, name, arguments)?,
            Some(Directive::Message(message)) => self.message(line, message, name, arguments)?,
            Some(Directive::Remark) => {}
            Some(Directive::Symbol(_) | Directive::Note(_) | Directive::Debug) if is_raw => {}
            Some(Directive::Symbol(attribute)) => self.attribute(line, attribute, arguments)?,
            Some(Directive::Note(note)) => self.note(line, note, name, arguments)?,
            Some(Directive::Debug) => self.leave_out_debug(line, name),
            _ if self.sections.is_left_out() => self.leave_out(line, name),
            Some(Directive::Values(values)) => self.values(line, values, arguments, comment)?,
            Some(Directive::Filler(filler)) => self.filler(line, filler, arguments)?,
            Some(Directive::IncludeBytes) => self.include_bytes(line, arguments)?,
            None => {
                let message = format_args!(
                    "`{}` is no macro, and as a directive it is not supported",
                    name.text
                );
                return Err(Diagnostic::error(name, message));
            }
        }
        Ok(())
    }

    fn message(
        &mut self,
        line: &Line,
        message: Message,
        name: Span,
        text: Span,
    ) -> Result<(), Diagnostic> {
        let words = match text.text {
            "" => format!("the text has come to this `{}`", name.text),
            _ if text.text.starts_with('"') => String::from_utf8_lossy(&string(text)?).into(),
            words => words.into(),
        };
        match message {
            Message::Error => return Err(Diagnostic::error(name, words)),
            Message::Warning => self.warn(line, Diagnostic::warning(name, words)),
            Message::Print if self.printed.len() > PRINTED => {
                let message =
                    format_args!("this is past the limit of {} MiB for `.print`", PRINTED >> 20);
                return Err(Diagnostic::error(name, message));
            }
            Message::Print => self.printed.extend([&words, "\n"]),
        }
        Ok(())
    }

    fn change_section(
        &mut self,
        line: &Line,
        change: SectionChange,
        name: Span,
        arguments: Span,
    ) -> Result<(), Diagnostic> {
        let mut parts = arguments.arguments();
        let (header, name) = match change {
            SectionChange::Named | SectionChange::Push => {
                let name = parts.next().unwrap_or(arguments).unquoted();
                if name.text.is_empty() {
                    return Err(Diagnostic::error(arguments, "expected a section's name"));
                }
                let mut header = SectionHeader::named(name.text);
                // Raw code needs only the flags, and nvdisasm has types of its own.
                let stated = header.state(parts, arguments.split_at(arguments.text.len()).1);
                stated.or_else(|fault| {
                    (self.setting.output == Output::Raw).then_some(()).ok_or(fault)
                })?;
                (header, name)
            }
            _ if !arguments.text.is_empty() => {
                return Err(Diagnostic::error(arguments, "subsections are not supported"));
            }
            SectionChange::Short => (SectionHeader::named(&lowered(name.text)), name),
            SectionChange::Previous => {
                self.sections.go_back();
                return Ok(());
            }
            SectionChange::Pop => {
                return self
                    .sections
                    .pop()
                    .ok_or_else(|| Diagnostic::error(name, "this has no `.pushsection`"));
            }
        };
        if let SectionChange::Push = change {
            self.sections.push();
        }
        self.enter_section(header, line.place(name))
    }

    pub(super) fn enter_section(
        &mut self,
        header: SectionHeader,
        place: Range<usize>,
    ) -> Result<(), Diagnostic> {
        let is_left_out = match self.setting.output {
            Output::Raw => !header.section.is_code(),
            _ => header.section.name.starts_with(".debug_") && self.told.contains(NO_DEBUG),
        };
        match self.sections.resume(&header) {
            true => {}
            false if is_left_out => self.sections.start(header, None),
            false => self.start_section(header, place)?,
        }
        Ok(())
    }

    pub(super) fn start_section(
        &mut self,
        header: SectionHeader,
        place: Range<usize>,
    ) -> Result<(), Diagnostic> {
        let name = header.section.name.clone();
        if header.section.is_code() {
            self.control.start_function();
        }
        self.sections.start(header, Some(place.clone()));
        self.name_section();
        self.go_to_named(&name, place);
        self.listed_end = None;
        self.fill_zeros(None)
    }

    /// Lets the name of the section that has just begun stand for its start.
    pub(super) fn name_section(&mut self) {
        if self.setting.patch.is_none() {
            let name = self.sections.header().section.name.clone();
            self.symbols.sections.entry(name).or_insert(self.sections.end());
        }
    }

    pub(super) fn leave_out(&mut self, line: &Line, place: Span) {
        if self.setting.output == Output::Raw {
            self.warn_once(line, place, ONLY_CODE);
        }
    }

    pub(super) fn leave_out_debug(&mut self, line: &Line, place: Span) {
        self.warn_once(line, place, NO_DEBUG);
    }
}
