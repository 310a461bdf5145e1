//! The lines that make no code themselves: headers, labels, assignments and most directives.

use gpuisa::Target;
use gpuisa::text::ListingVersion;

use super::{Assembler, Fault, Patching, Skipping};
use crate::Diagnostic;
use crate::model::Place;
use crate::source::directive::target_named;
use crate::source::directive::{DESCRIPTOR_END, Directive, described_wave_size};
use crate::source::header::Header;
use crate::source::listed::label_origin;
use crate::source::sections::Key;
use crate::source::statement::is_number;
use crate::source::symbols::{Binding, Meaning, Miss};
use crate::source::text::Span;

impl<'a> Assembler<'a> {
    pub(super) fn header(&mut self, header: Header<'a>) -> Result<(), Fault> {
        match header {
            Header::Remark => {}
            Header::Fatbin => self.skipping = Skipping::FatbinProperties,
            Header::Table => self.skipping = Skipping::Tables,
            Header::Target(name) => {
                self.set_target(
                    name,
                    target_named(name.text).map_err(|why| Diagnostic::error(name, why))?,
                )?;
            }
            Header::Section(name) | Header::Function(name) => {
                self.start_section((name.text, ""), name)?
            }
            Header::Symbol { address, name } => {
                self.fill_zeros(address)?;
                self.listed_end = address.or(self.listed_end);
                let meaning = self.start_function(name);
                self.symbols.define_listed(name, meaning);
            }
            Header::Zeros(line) => self.zeros = Some(line),
        }
        Ok(())
    }

    /// `rest` is what follows it on its line.
    pub(super) fn label(&mut self, name: Span<'a>, rest: Span) -> Result<(), Diagnostic> {
        let binding = if is_number(name.text) { Binding::Variable } else { Binding::Label };
        let meaning = match self.sections.data {
            Some(_) => Meaning::Unusable(Miss::InData),
            None if binding == Binding::Variable || name.text.starts_with(".L") => {
                self.label_here(label_origin(rest))
            }
            None => self.start_function(name),
        };
        self.symbols.define(name, binding, meaning)
    }

    /// `origin` is the address that it had in the patched file.
    fn label_here(&mut self, origin: Option<u64>) -> Meaning<'a> {
        let ((section, address), chunk) = (self.here(), self.sections.chunk());
        chunk.patch.labels.extend(self.setting.patch.map(|_| (chunk.code.len(), origin)));
        Meaning::Address { section, address }
    }

    fn start_function(&mut self, name: Span) -> Meaning<'a> {
        self.control.start_function();
        let origin = self.go_to_named(name);
        self.label_here(origin)
    }

    /// In a listing for a patch, goes on where the file has `name`, and gives that address.
    fn go_to_named(&mut self, name: Span) -> Option<u64> {
        let patch = self.setting.patch.filter(|patch| patch.is_listing)?;
        let (place, chunk) = (patch.names.in_code(name.text), self.sections.chunk());
        chunk.patch.stray_names.extend(place.is_none().then_some(chunk.code.len()));
        let place = place?;
        let home = chunk.patch.home.filter(|_| !chunk.place.is_empty());
        let is_inner = |home| {
            home == place || !chunk.code.is_empty() && patch.names.share_function(home, place)
        };
        if !home.is_some_and(is_inner) {
            self.go_to(name, patch, place);
        }
        Some(place.address)
    }

    pub(super) fn go_to(&mut self, name: Span, patch: Patching, place: Place) {
        self.sections.locate(name, place);
        self.target = Some(patch.names.module.target_at(place));
    }

    fn start_section(&mut self, key: Key<'a>, name: Span) -> Result<(), Diagnostic> {
        self.control.start_function();
        self.sections.start(key, name);
        self.go_to_named(name);
        self.listed_end = None;
        self.fill_zeros(None)
    }

    pub(super) fn assign(&mut self, name: Span<'a>, value: Span<'a>) -> Result<(), Fault> {
        let (section, address) = self.here();
        Ok(self.symbols.assign(name, value.without_comment(), section, address)?)
    }

    pub(super) fn directive(&mut self, name: Span<'a>, arguments: Span<'a>) -> Result<(), Fault> {
        let (arguments, comment) = arguments.split_comment();
        let is_in_data = self.sections.data.is_some();
        match Directive::read(name, arguments)? {
            Directive::Target(stated) => self.set_target(arguments, stated)?,
            Directive::CompiledFor(stated) => {
                self.set_target(arguments, stated)?;
                let size =
                    *self.described_wave_size.get_or_init(|| described_wave_size(self.original));
                self.target =
                    size.and_then(|size| stated.with_wave_size(size).ok()).or(self.target);
            }
            Directive::HeaderFlags(stated) => self.target = self.target.or(stated),
            Directive::WaveSize(size) => {
                let target = self.target.ok_or(Fault::NoTarget)?.with_wave_size(size);
                self.target = Some(target.map_err(|why| Diagnostic::error(arguments, why))?);
            }
            Directive::Style { exact } => {
                self.is_exact = exact.is_some();
                self.symbols.state_version(name, exact.unwrap_or(ListingVersion::CURRENT));
            }
            Directive::Address => {
                let (section, address) = self.here();
                let address = self.symbols.scope(name, section, address).number(arguments)?;
                self.sections.jump(arguments, address as u64);
            }
            Directive::Set { name, value } => self.assign(name, value)?,
            Directive::Section { key, .. } if self.sections.resume(key) => {}
            Directive::Section { key, is_code: true } => {
                self.start_section(key, Span { text: key.0, ..arguments })?
            }
            Directive::Section { key, is_code: false } => self.sections.data = Some(key.0),
            Directive::Metadata { end } => self.skip_block(name, end),
            Directive::Descriptor => {
                self.skip_block(name, DESCRIPTOR_END);
                if !is_in_data {
                    let message = "a descriptor among the code is not supported: put it in .rodata";
                    return Err(Diagnostic::error(name, message).into());
                }
            }
            Directive::Remark => {}
            Directive::Values(_) | Directive::Filler(_) | Directive::Unknown if is_in_data => {
                self.leave_out(name)
            }
            Directive::Values(values) => self.values(values, arguments, comment)?,
            Directive::Filler(filler) => self.filler(filler, arguments)?,
            Directive::Structural | Directive::Unknown => {
                let message = format_args!("the directive `{}` is not supported", name.text);
                return Err(Diagnostic::error(name, message).into());
            }
        }
        Ok(())
    }

    fn set_target(&mut self, place: Span, stated: Target) -> Result<(), Diagnostic> {
        // `sm_90a` has the instructions of `sm_90`.
        let chip = |target: Target| {
            target.name().strip_prefix("sm_").map_or(target.name(), |it| it.trim_end_matches('a'))
        };
        let (options, in_file) =
            (self.setting.options, self.setting.patch.map(|it| it.names.module.target));
        if let Some(given) = in_file.or(options.target).filter(|&given| chip(given) != chip(stated))
        {
            // On the other target, every later line would be an error too.
            self.target = Some(stated);
            let what = if in_file.is_some() { "the file is for" } else { "--target is" };
            return Err(Diagnostic::error(
                place,
                format_args!("the text is for {stated}, but {what} {given}"),
            ));
        }
        self.target =
            Some(options.in_wave_size(stated).map_err(|why| Diagnostic::error(place, why))?);
        Ok(())
    }

    fn skip_block(&mut self, start: Span<'a>, end: &'static str) {
        self.skipping = Skipping::Block { start, end };
        self.leave_out(start);
    }

    fn leave_out(&mut self, place: Span) {
        if !std::mem::replace(&mut self.told_of_data, true) {
            let message = "only code is assembled: kernel descriptors, metadata and data sections are left out";
            self.diagnostics.push(Diagnostic::warning(place, message));
        }
    }
}
