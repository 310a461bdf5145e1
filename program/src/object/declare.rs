//! Kernels that a caller declares, and gives the code of.

use gpuisa::{Target, Vendor};
use object::elf;

use super::amd::write::{ENTRY_ALIGNMENT, plain_descriptor};
use super::cubin;
use crate::Result;
use crate::error::ensure;
use crate::model::unit::{Declared, Home, Section, Symbol};
use crate::model::{Declaration, Unit, spell};

/// Neither vendor's runtime aligns the arguments further.
const MOST_ALIGNMENT: u32 = 256;

impl Unit {
    /// Adds a kernel whose code starts with its entry. The registers that it needs are counted from
    /// that code. On failure it changes nothing.
    ///
    /// ```
    /// use gpuisa::{Assembler, Target, amd::op::S_ENDPGM};
    /// use gpuisa_program::model::{Declaration, Module, Unit};
    ///
    /// let mut code = [0; 64];
    /// let mut asm = Assembler::<0>::new(Target::GFX1100, &mut code);
    /// asm.emit(S_ENDPGM, ())?;
    ///
    /// let mut unit = Unit::new(Target::GFX1100);
    /// let fill = Declaration::new("fill").parameter(8).parameter(4).shared_memory(1024);
    /// unit.add_kernel(&fill, asm.finish()?)?;
    /// let file = unit.to_loadable()?;
    ///
    /// let kernel = &Module::read(&file, Default::default())?.kernels()?[0];
    /// assert_eq!((kernel.arguments_size, kernel.shared_memory), (12, 1024));
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn add_kernel(&mut self, declaration: &Declaration, code: &[u8]) -> Result<()> {
        let (target, name) = (self.target, &declaration.name);
        declaration.validate(target)?;
        let is_whole =
            !code.is_empty() && code.len().is_multiple_of(target.instruction_alignment());
        let length = code.len();
        ensure!(
            is_whole,
            Refused,
            "kernel `{}`: {length} bytes are no whole instructions",
            name.escape_debug()
        );

        let (index, alignment) = match target.vendor() {
            Vendor::Amd => {
                (self.sections.iter().position(|it| it.name == ".text"), ENTRY_ALIGNMENT)
            }
            _ => (None, cubin::CODE_ALIGNMENT as usize),
        };
        let index = index.unwrap_or_else(|| {
            let name = if target.vendor() == Vendor::Amd {
                ".text".into()
            } else {
                format!(".text.{name}")
            };
            let (kind, flags) = (elf::SHT_PROGBITS, (elf::SHF_ALLOC | elf::SHF_EXECINSTR).into());
            self.sections.push(Section { name, kind, flags, ..Section::default() });
            self.sections.len() - 1
        });
        let section = &mut self.sections[index];
        let gap = section.bytes.len()..section.bytes.len().next_multiple_of(alignment);
        section.alignment = section.alignment.max(alignment as u64);
        section.bytes.extend(spell::padding(target).iter().cycle().take(gap.len()));
        section.bytes.extend(code);
        section.data.extend(Some(gap.clone()).filter(|it| !it.is_empty()));

        self.declared.push(Declared {
            declaration: declaration.clone(),
            target,
            symbol: self.symbols.len(),
        });
        self.symbols.push(Symbol {
            name: name.clone(),
            home: Home::Section(index),
            value: gap.end as u64,
            size: length as u64,
            binding: elf::STB_GLOBAL,
            kind: elf::STT_FUNC,
            visibility: elf::STV_DEFAULT,
        });
        Ok(())
    }
}

impl Declaration {
    /// Checks that a kernel for `target` can have all this, whatever its code.
    pub fn validate(&self, target: Target) -> Result<()> {
        self.check(target)
            .map_err(|why| why.within(format_args!("kernel `{}`", self.name.escape_debug())))
    }

    fn check(&self, target: Target) -> Result<()> {
        ensure!(
            !self.name.is_empty() && !self.name.contains('\0'),
            Refused,
            "no kernel can have this name"
        );
        for (number, parameter) in self.parameters.iter().enumerate() {
            let alignment = parameter.alignment;
            ensure!(parameter.size != 0, Refused, "argument {number} has no size");
            ensure!(
                alignment.is_power_of_two() && alignment <= MOST_ALIGNMENT,
                Refused,
                "argument {number} is aligned to {alignment}, which must be a power of 2, up to {MOST_ALIGNMENT}"
            );
        }
        let (threads, most) = (self.max_threads.unwrap_or(1), Self::MOST_THREADS);
        ensure!(
            (1..=most).contains(&threads),
            Refused,
            "a workgroup has 1 to {most} threads, and not {threads}"
        );
        match target.vendor() {
            Vendor::Amd => plain_descriptor(target, self).map(drop),
            _ => cubin::Arguments::of(target, self).map(drop),
        }
    }
}
