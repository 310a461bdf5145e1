//! The short form of a kernel: `.kernel`, and what its code cannot tell.

use gpuisa::{Vendor, WaveSize};
use object::elf::{STB_GLOBAL, STT_FUNC};

use super::Assembler;
use super::deferred::ShortKernel;
use crate::Diagnostic;
use crate::model::{Declaration, Parameter, spell};
use crate::object::amd::write::ENTRY_ALIGNMENT;
use crate::source::data::Run;
use crate::source::directive::KernelPart;
use crate::source::section_header::SectionHeader;
use crate::source::statement::symbol_name;
use crate::source::text::{Line, Span};

impl Assembler<'_> {
    pub(super) fn kernel_part(
        &mut self,
        line: &Line,
        part: KernelPart,
        name: Span,
        arguments: Span,
    ) -> Result<(), Diagnostic> {
        if let KernelPart::Start = part {
            let kernel = symbol_name(arguments)?;
            if self.scope().defines(kernel.text) {
                return Err(Diagnostic::error(kernel, "`.kernel` must come before this label"));
            } else if self.kernel_names.contains_key(kernel.text) {
                return Err(Diagnostic::error(kernel, "this kernel is already declared"));
            }
            self.kernel_names.insert(kernel.text.into(), self.kernels.len());
            let declaration = Declaration::new(kernel.text);
            self.kernels.push(ShortKernel {
                name: line.keep(kernel),
                declaration,
                start: None,
                strays: None,
            });
            // The names of the kernel before would be taken for this one's.
            self.symbols.kernels.set(self.step, None);
            self.leave_out(line, name);
            return Ok(());
        }
        let count = |text| {
            let unfit =
                |_| Diagnostic::error(text, "expected a number of 32 bits that is not negative");
            u32::try_from(self.scope().number(text)?).map_err(unfit)
        };
        let numbers = arguments.arguments().map(count).collect::<Result<Vec<_>, _>>()?;
        let misplaced =
            || Diagnostic::error(name, "this belongs between a `.kernel` and its label");
        let kernel =
            self.kernels.last_mut().filter(|it| it.start.is_none()).ok_or_else(misplaced)?;
        let declaration = &mut kernel.declaration;
        match (part, &numbers[..]) {
            (KernelPart::Parameter, &[size]) if !size.is_power_of_two() => {
                *declaration = std::mem::take(declaration).parameter(size)
            }
            (KernelPart::Parameter, &[size]) => {
                declaration.parameters.push(Parameter { size, alignment: size })
            }
            (KernelPart::Parameter, &[size, alignment]) => {
                declaration.parameters.push(Parameter { size, alignment })
            }
            (KernelPart::SharedMemory, &[size]) => declaration.shared_memory = size,
            (KernelPart::Stack, &[size]) => declaration.stack = size,
            (KernelPart::MaxThreads, &[count]) => declaration.max_threads = Some(count),
            _ => return Err(Diagnostic::error(arguments, "this is one argument too many")),
        }
        Ok(())
    }

    /// Does what a kernel needs before its label, if `name` is one's.
    pub(super) fn start_any_kernel(&mut self, line: &Line, name: Span) -> Result<(), Diagnostic> {
        self.adopt_wave_size(self.learned.wave_sizes.get(name.text).copied());
        let index = self.kernel_names.get(name.text).copied();
        let Some(index) = index.filter(|&it| self.kernels[it].start.is_none()) else {
            return Ok(());
        };
        self.end_kernel();
        self.adopt_wave_size(self.default_wave_size());
        let (target, place) = (self.target(name)?, line.place(name));
        let ShortKernel { name: declared, declaration, .. } = &self.kernels[index];
        if let Err(why) = declaration.validate(target) {
            self.fail(declared.error(why));
        }
        if target.vendor() == Vendor::Nvidia {
            self.start_section(SectionHeader::named(&format!(".text.{}", name.text)), place)?;
        } else if self.sections.is_in_code() {
            let zeros = Run::aligning(self.sections.end().address, ENTRY_ALIGNMENT);
            self.append_run(place.start, name, &Run { pattern: spell::padding(target), ..zeros })?;
        } else {
            return Err(Diagnostic::error(
                name,
                "a kernel must be in a code section, such as `.text`",
            ));
        }
        let attributes = self.symbols.attributes(name.text);
        (attributes.binding, attributes.kind) = (attributes.binding.or(Some(STB_GLOBAL)), STT_FUNC);
        self.kernels[index].start = Some((self.here(), target));
        self.symbols
            .kernels
            .set(self.step, Some((target, self.kernels[index].declaration.clone())));
        self.open_kernel = Some(index);
        Ok(())
    }

    pub(super) fn complete_kernels(&mut self) {
        self.end_kernel();
        let unstarted = self.kernels.iter().filter(|it| it.start.is_none());
        let faults = Vec::from_iter(unstarted.map(|it| it.name.error("this kernel has no label")));
        faults.into_iter().for_each(|fault| self.fail(fault));
    }

    pub(super) fn note_wave_size(&mut self, line: &Line, text: Span, size: WaveSize) {
        let Some(kernel) = self.open_kernel.map(|it| &mut self.kernels[it]) else { return };
        if let Some((start, _)) = kernel.start.filter(|it| it.1.wave_size() != size) {
            kernel
                .strays
                .get_or_insert((line.keep(text), self.sections.chunks[start.place.section].end()));
        }
    }

    /// The latest runs up to where its section ends now, unless a `.size` says otherwise.
    fn end_kernel(&mut self) {
        let Some(kernel) = self.open_kernel.take().map(|it| &self.kernels[it]) else { return };
        let Some((start, _)) = kernel.start else { return };
        let end = self.sections.chunks[start.place.section].end();
        self.symbols
            .attributes(&kernel.declaration.name)
            .size
            .get_or_insert(end.saturating_sub(start.place.address));
        if let Some((text, _)) = kernel.strays.as_ref().filter(|it| it.1 < end) {
            self.fail(text.error("a kernel has one wave size: state it before the kernel's label"));
        }
    }
}
