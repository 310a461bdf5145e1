//! A new ELF file: its sections get their places first, and their contents then.

use object::elf::{self, FileHeader64, ProgramHeader64, Rela64, SectionHeader64, Sym64};
use object::write::elf::{FileHeader, ProgramHeader, Writer};
use object::{Endianness, I64, LittleEndian as LE, Pod, U16, U32, U64, bytes_of, bytes_of_slice};

use crate::Result;
use crate::error::{ensure, error};
use crate::model::unit;

/// The most bytes of a file.
const LARGEST_FILE: u64 = 2 << 30;
/// The most that a section's addresses, or those of all, may come to.
pub const LARGEST_ADDRESS: u64 = 1 << 47;
pub const WORD: u64 = 8;

/// A section's header.
#[derive(Clone, Default)]
pub struct Planned {
    /// An offset in [`Strings`].
    pub name: u32,
    pub kind: u32,
    pub flags: u64,
    pub alignment: u64,
    pub entry_size: u64,
    pub link: usize,
    pub info: usize,
    pub size: u64,
    pub offset: u64,
    pub address: u64,
}

impl Planned {
    /// For `count` entries of one type.
    pub fn table<T>(kind: u32, count: usize) -> Self {
        let entry_size = size_of::<T>() as u64;
        let (alignment, size) = (entry_size.min(WORD), entry_size * count as u64);
        Self { kind, alignment, entry_size, size, ..Self::default() }
    }

    pub fn bytes(kind: u32, bytes: &[u8]) -> Self {
        Self { entry_size: 0, ..Self::table::<u8>(kind, bytes.len()) }
    }

    pub fn of(section: &unit::Section) -> Self {
        let &unit::Section { kind, flags, entry_size, .. } = section;
        let size = section.reserved.max(section.bytes.len() as u64);
        Self {
            kind,
            flags,
            entry_size,
            size,
            alignment: section.alignment.max(1),
            ..Self::default()
        }
    }

    pub fn has_flag(&self, flag: u32) -> bool {
        self.flags & u64::from(flag) != 0
    }

    pub fn size_in_file(&self) -> u64 {
        if self.kind == elf::SHT_NOBITS { 0 } else { self.size }
    }
}

/// A table of names.
pub struct Strings(pub Vec<u8>);

impl Strings {
    pub fn new() -> Self {
        Self(vec![0])
    }

    pub fn add(&mut self, name: &str) -> Result<u32> {
        ensure!(!name.contains('\0'), Refused, "no name in ELF can be `{}`", name.escape_debug());
        let offset = if name.is_empty() { 0 } else { self.0.len() as u32 };
        self.0.extend(name.bytes().chain((offset != 0).then_some(0)));
        Ok(offset)
    }
}

/// The entry of a symbol at `value`, in the section with the index `section`.
pub fn symbol_entry(symbol: &unit::Symbol, name: u32, section: usize, value: u64) -> Sym64<LE> {
    Sym64 {
        st_name: U32::new(LE, name),
        st_info: symbol.binding << 4 | symbol.kind,
        st_other: symbol.visibility,
        st_shndx: U16::new(LE, section as u16),
        st_value: U64::new(LE, value),
        st_size: U64::new(LE, symbol.size),
    }
}

pub fn relocation_entry(site: u64, kind: u32, symbol: usize, addend: i64) -> Rela64<LE> {
    let r_info = Rela64::r_info(LE, false, symbol as u32, kind);
    Rela64 { r_offset: U64::new(LE, site), r_info, r_addend: I64::new(LE, addend) }
}

/// Where the first section may start.
pub fn headers_end(segments: usize) -> u64 {
    (size_of::<FileHeader64<LE>>() + segments * size_of::<ProgramHeader64<LE>>()) as u64
}

/// The bytes of a file, and its sections.
pub struct NewFile<'p> {
    pub bytes: Vec<u8>,
    sections: &'p [Planned],
}

impl<'p> NewFile<'p> {
    /// With all its headers, and zeros for contents. `names` is the index of the sections' names.
    pub fn new(
        header: &FileHeader,
        segments: &[ProgramHeader],
        sections: &'p [Planned],
        names: usize,
    ) -> Result<Self> {
        let most = elf::SHN_LORESERVE;
        ensure!(
            sections.len() < most.into(),
            TooLarge,
            "the file would have {most} sections or more"
        );
        let ends = sections.iter().map(|it| it.offset + it.size_in_file());
        let table = ends.max().unwrap_or(0).next_multiple_of(WORD);
        let length = table + size_of::<SectionHeader64<LE>>() as u64 * sections.len() as u64;
        let too_large =
            || error!(TooLarge, "the file would have {length} bytes, which is too many");
        let mut bytes = Vec::new();
        if length > LARGEST_FILE || bytes.try_reserve_exact(length as usize).is_err() {
            return Err(too_large());
        }

        let mut writer = Writer::new(Endianness::Little, true, &mut bytes);
        writer.reserve_file_header();
        writer.reserve_program_headers(segments.len() as u32);
        writer.write_file_header(header).map_err(|_| too_large())?;
        segments.iter().for_each(|segment| writer.write_program_header(segment));
        // The writer would keep the names of sections apart from those of symbols, unlike llvm-mc.
        let (written, _) =
            object::from_bytes_mut::<FileHeader64<LE>>(&mut bytes).map_err(|()| too_large())?;
        written.e_shoff.set(LE, table);
        written.e_shentsize.set(LE, size_of::<SectionHeader64<LE>>() as u16);
        written.e_shnum.set(LE, sections.len() as u16);
        written.e_shstrndx.set(LE, names as u16);
        bytes.resize(table as usize, 0);
        sections.iter().for_each(|it| bytes.extend(bytes_of(&section_header(it))));
        Ok(Self { bytes, sections })
    }

    pub fn contents(&mut self, section: usize) -> &mut [u8] {
        let section = &self.sections[section];
        &mut self.bytes[section.offset as usize..][..section.size_in_file() as usize]
    }

    pub fn fill<T: Pod>(&mut self, section: usize, entries: &[T]) {
        self.contents(section).copy_from_slice(bytes_of_slice(entries));
    }
}

fn section_header(section: &Planned) -> SectionHeader64<LE> {
    SectionHeader64 {
        sh_name: U32::new(LE, section.name),
        sh_type: U32::new(LE, section.kind),
        sh_flags: U64::new(LE, section.flags),
        sh_addr: U64::new(LE, section.address),
        sh_offset: U64::new(LE, section.offset),
        sh_size: U64::new(LE, section.size),
        sh_link: U32::new(LE, section.link as u32),
        sh_info: U32::new(LE, section.info as u32),
        sh_addralign: U64::new(LE, section.alignment),
        sh_entsize: U64::new(LE, section.entry_size),
    }
}
