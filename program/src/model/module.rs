//! One code object, cubin or run of raw code.

use std::borrow::Cow;

use gpuisa::Target;
use object::{LittleEndian, elf};

use super::code::{Function, Part};
use super::reference::Place;

/// A view of one code object, cubin or run of raw code. It borrows the bytes, and never changes them.
///
/// ```
/// use gpuisa_program::{model::Module, object::Options};
///
/// # let file = include_bytes!(concat!(env!("CARGO_MANIFEST_DIR"), "/../examples/kernels/saxpy.hsaco"));
/// let module = Module::read(file, Options::default())?;
/// let kernels = module.functions().filter(|function| function.is_kernel());
/// assert_eq!(Vec::from_iter(kernels.filter_map(|kernel| kernel.name)), ["saxpy"]);
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Module<'a> {
    /// The whole file.
    pub bytes: &'a [u8],
    /// What kind of file that is.
    pub format: Format,
    /// The chip that the code is read for. Each [`Part`] has its own wave size.
    pub target: Target,
    /// The chip that the file names, which the caller may have overruled.
    pub stated_target: Option<Target>,
    /// All of them, at the index that the file gives each.
    pub sections: Vec<Section<'a>>,
    /// Those of `.symtab` or else of `.dynsym`, at the index that the file gives each.
    pub symbols: Vec<Symbol<'a>>,
    /// Whether code that states no wave size was read for 64 lanes.
    pub(crate) assumes_wave64: bool,
}

/// What kind of file a [`Module`] is.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Format {
    /// Instructions, and nothing else.
    Raw,
    /// AMD's ELF file, before linking.
    Relocatable,
    /// AMD's ELF file, whose sections have addresses.
    Linked,
    /// NVIDIA's ELF file, whose sections each start at 0.
    Cubin,
}

/// Bytes at consecutive addresses. A file without section headers gets sections from its segments.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Section<'a> {
    /// Its place in [`Module::sections`].
    pub index: usize,
    /// `None` for raw code.
    pub name: Option<Cow<'a, str>>,
    /// Where it starts.
    pub address: u64,
    /// What the file holds of it.
    pub bytes: &'a [u8],
    /// For code: in order, and with no gaps.
    pub parts: Vec<Part<'a>>,
    pub(crate) header: elf::SectionHeader64<LittleEndian>,
}

/// A name for a place.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Symbol<'a> {
    /// A section's symbol has the section's name.
    pub name: Cow<'a, str>,
    /// `None` if it is undefined or absolute.
    pub place: Option<Place>,
    /// In bytes. Hand-written code often leaves it 0.
    pub size: u64,
    /// What it names.
    pub kind: SymbolKind,
    /// Whether other files cannot see it.
    pub is_local: bool,
    pub(crate) entry: &'a elf::Sym64<LittleEndian>,
}

/// What a [`Symbol`] names.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum SymbolKind {
    /// A function.
    Function,
    /// A kernel that starts with an `amd_kernel_code_t`.
    KernelWithHeader,
    /// Data.
    Data,
    /// The start of a section.
    Section,
    /// A label, or anything else.
    Other,
}

/// Bits that a linker or a loader fills in.
#[derive(Clone, Debug)]
#[non_exhaustive]
pub struct Relocation<'a> {
    /// Where they are.
    pub site: Place,
    /// The vendor's number for what is filled in.
    pub kind: u32,
    /// What they refer to.
    pub symbol: Symbol<'a>,
    /// `None` where the bits themselves hold it.
    pub addend: Option<i64>,
    /// The section that lists it.
    pub(crate) table: usize,
    /// The index of its symbol, in the table that that section links to.
    pub(crate) symbol_index: u32,
}

impl<'a> Module<'a> {
    /// The executable sections.
    pub fn code(&self) -> impl Iterator<Item = &Section<'a>> + Clone {
        self.sections.iter().filter(|section| section.is_code())
    }

    /// Each function of each section, in order.
    pub fn functions(&self) -> impl Iterator<Item = Function<'_>> + Clone {
        self.code().flat_map(Section::functions)
    }

    /// The first section of this name.
    pub fn section_named(&self, name: &str) -> Option<&Section<'a>> {
        self.sections.iter().find(|section| section.name.as_deref() == Some(name))
    }

    /// `length` bytes from `place` on, if its section has them.
    pub fn bytes_at(&self, place: Place, length: usize) -> Option<&'a [u8]> {
        let section = self.sections.get(place.section)?;
        let offset = usize::try_from(place.address.checked_sub(section.address)?).ok()?;
        section.bytes.get(offset..)?.get(..length)
    }

    /// In a linked file, the place that has `address`, or else ends there.
    pub fn place_at(&self, address: u64) -> Option<Place> {
        let holders = self.sections.iter().filter(|it| it.is_loaded() && it.address <= address);
        let holder = holders.filter(|it| address <= it.end()).max_by_key(|it| it.end())?;
        Some(Place { section: holder.index, address })
    }

    /// The chip, in the wave size of the code at `place`.
    pub fn target_at(&self, place: Place) -> Target {
        self.sections[place.section].part_at(place.address).map_or(self.target, |part| part.target)
    }

    /// Names `place` in a message, as `patch --at` takes it: `saxpy+0x10`.
    pub fn describe(&self, Place { section, address }: Place) -> String {
        let section = &self.sections[section];
        let named = section.function_at(address).and_then(|it| Some((it.name?, it.address())));
        match named.or(section.name.as_deref().map(|name| (name, section.address))) {
            Some((name, start)) => {
                format!("{}+{:#x}", name.escape_debug(), address.wrapping_sub(start))
            }
            None => format!("{address:#x}"),
        }
    }
}

impl<'a> Section<'a> {
    /// Whether it is executable.
    pub fn is_code(&self) -> bool {
        self.kind() == elf::SHT_PROGBITS && self.has_flag(elf::SHF_EXECINSTR)
    }

    /// Whether it takes memory when the program runs.
    pub fn is_loaded(&self) -> bool {
        self.has_flag(elf::SHF_ALLOC)
    }

    /// The address behind it, be it one that takes no room in the file.
    pub fn end(&self) -> u64 {
        self.address + self.header.sh_size.get(LittleEndian)
    }

    /// The place of `address` in it.
    pub fn place(&self, address: u64) -> Place {
        Place { section: self.index, address }
    }

    /// They cover the section. Code before the first symbol is one without a name.
    pub fn functions(&self) -> impl Iterator<Item = Function<'_>> + Clone {
        self.parts.chunk_by(|_, next| !next.starts_function).map(|parts| self.function(parts))
    }

    /// The function that has `address`.
    pub fn function_at(&self, address: u64) -> Option<Function<'_>> {
        let first = self.part_at(address)?.function;
        let parts = &self.parts[first..];
        Some(self.function(&parts[..parts.partition_point(|part| part.function == first)]))
    }

    /// The part that has `address`, or the last one for an address behind them all.
    pub fn part_at(&self, address: u64) -> Option<&Part<'a>> {
        self.parts[..self.parts.partition_point(|part| part.address <= address)].last()
    }

    /// The bytes of `range`, which must lie within it.
    pub(crate) fn bytes_in(&self, range: std::ops::Range<u64>) -> &'a [u8] {
        &self.bytes[(range.start - self.address) as usize..(range.end - self.address) as usize]
    }

    fn function<'s>(&self, parts: &'s [Part<'s>]) -> Function<'s> {
        Function { name: parts[0].symbol.as_deref(), section: self.index, parts }
    }

    pub(crate) fn alignment(&self) -> u64 {
        self.header.sh_addralign.get(LittleEndian).max(1)
    }

    /// ELF's `sh_type`.
    pub(crate) fn kind(&self) -> u32 {
        self.header.sh_type.get(LittleEndian)
    }

    pub(crate) fn has_flag(&self, flag: u32) -> bool {
        self.header.sh_flags.get(LittleEndian) & u64::from(flag) != 0
    }
}
