//! A program that is being made: what a text or a JIT comes to, before it is a file.

use std::ops::Range;

use gpuisa::Target;

/// Sections, symbols and kernels that are yet to be written as a file.
#[derive(Clone, Debug)]
pub struct Unit {
    /// The chip, in the wave size of code that states none.
    pub(crate) target: Target,
    pub(crate) system: System,
    pub(crate) sections: Vec<Section>,
    pub(crate) symbols: Vec<Symbol>,
    /// Those whose descriptors and records are still to be worked out from their code.
    pub(crate) declared: Vec<Declared>,
    /// The symbols whose address is significant, if the text tells with `.addrsig`.
    pub(crate) significant: Option<Vec<usize>>,
}

/// What loads AMD's code.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum System {
    /// ROCm, with this version of the code object.
    Hsa(u8),
    Mesa,
    Pal,
}

/// What cannot be worked out from a kernel's code.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Declaration {
    /// The name that a launch finds it by.
    pub name: String,
    /// Its arguments, in order.
    pub parameters: Vec<Parameter>,
    /// The bytes of shared memory (LDS) of each workgroup, without what a launch adds.
    pub shared_memory: u32,
    /// The bytes of scratch (local) memory of each thread.
    pub stack: u32,
    /// The most threads that a workgroup may have.
    pub max_threads: Option<u32>,
}

/// One argument of a [`Declaration`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Parameter {
    /// In bytes.
    pub size: u32,
    /// In bytes, and a power of 2.
    pub alignment: u32,
}

#[derive(Clone, Debug)]
pub(crate) struct Declared {
    pub declaration: Declaration,
    /// In the kernel's wave size.
    pub target: Target,
    /// A global function whose size is stated.
    pub symbol: usize,
}

#[derive(Clone, Debug, Default)]
pub(crate) struct Section {
    pub name: String,
    /// ELF's `sh_type`, `sh_flags` and `sh_entsize`.
    pub kind: u32,
    pub flags: u64,
    pub entry_size: u64,
    pub alignment: u64,
    /// The symbol that names its COMDAT group.
    pub group: Option<usize>,
    pub bytes: Vec<u8>,
    /// The size of one that takes no room in the file, and so has no bytes.
    pub reserved: u64,
    /// In code, the runs that directives made, in order: values, fills and padding.
    pub data: Vec<Range<usize>>,
    pub relocations: Vec<Relocation>,
}

/// Labels that start with `.L` are among them only where a relocation needs one.
#[derive(Clone, Debug, Default)]
pub(crate) struct Symbol {
    pub name: String,
    pub home: Home,
    /// An offset in its section, a number, or the alignment of one that a linker places.
    pub value: u64,
    pub size: u64,
    /// ELF's `STB_`, `STT_` and `STV_` numbers.
    pub binding: u8,
    pub kind: u8,
    pub visibility: u8,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub(crate) enum Home {
    #[default]
    Undefined,
    Absolute,
    Section(usize),
    /// `.comm`
    Common,
    /// `.amdgpu_lds`
    SharedMemory,
}

#[derive(Clone, Copy, Debug)]
pub(crate) struct Relocation {
    pub offset: u64,
    /// The vendor's number.
    pub kind: u32,
    pub symbol: usize,
    pub addend: i64,
}

impl Unit {
    /// One with nothing in it.
    pub fn new(target: Target) -> Self {
        let (sections, symbols, declared) = (Vec::new(), Vec::new(), Vec::new());
        Self { target, system: System::DEFAULT, sections, symbols, declared, significant: None }
    }
}

impl Section {
    pub fn has_flag(&self, flag: u32) -> bool {
        self.flags & u64::from(flag) != 0
    }

    pub fn is_code(&self) -> bool {
        self.has_flag(object::elf::SHF_EXECINSTR)
    }
}

impl System {
    pub const NEWEST_VERSION: u8 = 6;
    /// As llvm-mc has it.
    pub const DEFAULT: Self = Self::Hsa(Self::NEWEST_VERSION);
}

impl Declaration {
    /// The most threads that any workgroup has.
    pub const MOST_THREADS: u32 = 1024;

    /// A kernel without arguments or memory.
    pub fn new(name: impl Into<String>) -> Self {
        Self { name: name.into(), ..Self::default() }
    }

    /// With one more argument of `size` bytes, aligned to the greatest power of 2 that divides its
    /// size, up to 16.
    pub fn parameter(self, size: u32) -> Self {
        self.aligned_parameter(size, 1 << size.trailing_zeros().min(4))
    }

    /// With one more argument of `size` bytes, at a multiple of `alignment`.
    pub fn aligned_parameter(mut self, size: u32, alignment: u32) -> Self {
        self.parameters.push(Parameter { size, alignment });
        self
    }

    /// With so many bytes of shared memory (LDS) for each workgroup.
    pub fn shared_memory(self, shared_memory: u32) -> Self {
        Self { shared_memory, ..self }
    }

    /// With so many bytes of scratch (local) memory for each thread.
    pub fn stack(self, stack: u32) -> Self {
        Self { stack, ..self }
    }

    /// For workgroups of at most so many threads.
    pub fn max_threads(self, threads: u32) -> Self {
        Self { max_threads: Some(threads), ..self }
    }

    /// Where each argument is, in bytes from the first.
    pub fn arguments(&self) -> impl Iterator<Item = Range<u64>> {
        self.parameters.iter().scan(0u64, |end, parameter| {
            let start = end.next_multiple_of(parameter.alignment.max(1).into());
            *end = start + u64::from(parameter.size);
            Some(start..*end)
        })
    }
}
