//! From the bytes of one code object, cubin or run of raw code to its module.

use gpuisa::Target;
use object::LittleEndian;
use object::elf::{ELFMAG, EM_AMDGPU, EM_CUDA, ET_REL};

use super::options::Options;
use super::{amd, container, cubin, elf, parts};
use crate::Result;
use crate::error::error;
use crate::model::{Format, Kernel, Module, Part, Section};

impl<'a> Module<'a> {
    /// Reads an ELF file as a code object or a cubin, and anything else as raw code, unless it is
    /// plainly none: a [container](super::visit), PTX, bitcode or a compressed file.
    pub fn read(bytes: &'a [u8], options: Options) -> Result<Self> {
        container::ensure_may_be_code(bytes)?;
        if !bytes.starts_with(&ELFMAG) {
            let no_target = || error!(NoTarget, "raw code does not state its target");
            return Ok(Self::raw(
                bytes,
                options.in_wave_size(options.target.ok_or_else(no_target)?)?,
            ));
        }
        let (header, sections) = (elf::header(bytes)?, elf::sections(bytes)?);
        let (format, stated) = match header.e_machine.get(LittleEndian) {
            EM_CUDA => (Format::Cubin, cubin::chip(header, &sections)),
            EM_AMDGPU if header.e_type.get(LittleEndian) == ET_REL => {
                (Format::Relocatable, amd::chip(header, &sections))
            }
            EM_AMDGPU => (Format::Linked, amd::chip(header, &sections)),
            _ => return Err(error!(Unsupported, "it is not an AMD GPU code object or a cubin")),
        };
        let (stated_target, symbols) = (stated.clone().ok(), elf::main_symbols(bytes, &sections)?);
        let target = options.target.map_or(stated, Ok)?;
        let mut module = Self {
            bytes,
            format,
            target,
            stated_target,
            sections,
            symbols,
            assumes_wave64: options.wave64,
        };
        let entries = match format {
            Format::Cubin => cubin::entries(&module),
            _ => amd::entries(&module)?,
        };
        parts::cut(&mut module, &entries, options)?;
        Ok(module)
    }

    /// Takes `code` for instructions at address 0, whatever it starts with.
    pub fn raw(code: &'a [u8], target: Target) -> Self {
        let section = Section { parts: vec![Part::new(target, 0, code)], ..elf::raw_section(code) };
        let (sections, symbols) = (vec![section], Vec::new());
        Self {
            bytes: code,
            format: Format::Raw,
            target,
            stated_target: None,
            sections,
            symbols,
            assumes_wave64: false,
        }
    }

    /// Some of raw code, at the addresses that it has.
    pub(crate) fn excerpt(&self, range: std::ops::Range<u64>) -> Self {
        let part = self.sections[0].parts[0].within(range);
        let mut excerpt = Self::raw(part.code, self.target);
        (excerpt.sections[0].address, excerpt.sections[0].parts) = (part.address, vec![part]);
        excerpt
    }

    /// The resources and arguments of each kernel, in the order of their code.
    pub fn kernels(&self) -> Result<Vec<Kernel>> {
        match self.format {
            Format::Raw => Ok(Vec::new()),
            Format::Cubin => cubin::kernels(self),
            Format::Relocatable | Format::Linked => amd::kernels::kernels(self),
        }
    }
}
