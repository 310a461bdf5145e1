//! The order of a loadable file's sections, their addresses, and the segments that cover them.

use object::elf::{self, PF_R, PF_W, PF_X};
use object::write::elf::ProgramHeader;

use crate::Result;
use crate::error::ensure;
use crate::object::elf::plan::{LARGEST_ADDRESS, Planned, WORD, headers_end};

const PAGE: u64 = 0x1000;
/// It fills the last page of what is written only while loading.
pub const RELRO_PADDING: &str = ".relro_padding";
const RELRO: [&str; 6] =
    [".data.rel.ro", ".init_array", ".fini_array", ".dynamic", ".got", RELRO_PADDING];
/// The linker's own tables, which come before the read-only data.
const TABLES: [u32; 5] =
    [elf::SHT_DYNSYM, elf::SHT_GNU_HASH, elf::SHT_HASH, elf::SHT_STRTAB, elf::SHT_RELA];

/// Sections that share a segment, in the order of the segments.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
enum Access {
    Read,
    Execute,
    WriteAndExecute,
    WriteWhileLoading,
    Write,
    NotLoaded,
}

fn access(name: &str, section: &Planned) -> Access {
    match [elf::SHF_ALLOC, elf::SHF_WRITE, elf::SHF_EXECINSTR].map(|it| section.has_flag(it)) {
        [false, ..] => Access::NotLoaded,
        [_, false, false] => Access::Read,
        [_, false, true] => Access::Execute,
        [_, true, true] => Access::WriteAndExecute,
        _ if RELRO.contains(&name) => Access::WriteWhileLoading,
        _ => Access::Write,
    }
}

/// Sections are in the order of this.
pub fn rank(name: &str, section: &Planned) -> impl Ord + use<> {
    let (access, kind) = (access(name, section), section.kind);
    let is_loaded = access != Access::NotLoaded;
    (
        access,
        is_loaded
            .then(|| (kind == elf::SHT_NOBITS, kind != elf::SHT_NOTE, !TABLES.contains(&kind))),
    )
}

/// Gives each section its offset and its address. They are in order, and without the null section.
pub fn place(sections: &mut [(&str, Planned)]) -> Result<Vec<ProgramHeader>> {
    // How many segments there are does not depend on where they start.
    let count = place_behind(0, sections)?.len();
    place_behind(count, sections)
}

fn place_behind(count: usize, sections: &mut [(&str, Planned)]) -> Result<Vec<ProgramHeader>> {
    let (table, start) = (headers_end(0), headers_end(count));
    let headers =
        Planned { offset: table, address: table, size: start - table, ..Planned::default() };
    let mut segments = vec![segment(elf::PT_PHDR, PF_R, WORD, [&headers].into_iter())];
    let (mut offset, mut address, mut relro) = (start, start, None);
    for run in sections.chunk_by_mut(|one, next| access(one.0, &one.1) == access(next.0, &next.1)) {
        let kind = access(run[0].0, &run[0].1);
        let page = run.iter().fold(PAGE, |most, (_, it)| most.max(it.alignment));
        if kind != Access::Read {
            address = address.next_multiple_of(page) + offset % page;
        }
        for (index, (name, section)) in run.iter_mut().enumerate() {
            if *name == RELRO_PADDING {
                section.size = address.next_multiple_of(PAGE) - address;
            }
            let gap = address.next_multiple_of(section.alignment) - address;
            // A segment's offset must agree with its address, even if the file has none of it.
            let is_in_file = section.kind != elf::SHT_NOBITS || index == 0;
            section.offset = offset + if is_in_file { gap } else { 0 };
            section.address = if kind == Access::NotLoaded { 0 } else { address + gap };
            (offset, address) =
                (section.offset + section.size_in_file(), address + gap + section.size);
            ensure!(
                address <= LARGEST_ADDRESS,
                TooLarge,
                "the sections are larger than any memory"
            );
        }
        let flags = match kind {
            Access::NotLoaded => continue,
            Access::Read => PF_R,
            Access::Execute => PF_R | PF_X,
            Access::WriteAndExecute => PF_R | PF_W | PF_X,
            Access::WriteWhileLoading | Access::Write => PF_R | PF_W,
        };
        let origin = Planned::default();
        let all =
            (kind == Access::Read).then_some(&origin).into_iter().chain(run.iter().map(|it| &it.1));
        if run.iter().any(|(_, it)| it.size != 0) {
            segments.push(segment(elf::PT_LOAD, flags, page, all.clone()));
        }
        if kind == Access::WriteWhileLoading {
            relro = Some(segment(elf::PT_GNU_RELRO, PF_R, 1, all));
        }
    }

    let loaded = sections.iter().map(|it| &it.1).filter(|it| it.has_flag(elf::SHF_ALLOC));
    let dynamic = loaded.clone().filter(|it| it.kind == elf::SHT_DYNAMIC);
    segments.push(segment(elf::PT_DYNAMIC, PF_R | PF_W, WORD, dynamic));
    segments.extend(relro);
    segments.push(segment(elf::PT_GNU_STACK, PF_R | PF_W, 0, [].into_iter()));
    let notes = Vec::from_iter(loaded.filter(|it| it.kind == elf::SHT_NOTE));
    for run in
        notes.chunk_by(|one, next| (one.alignment, one.flags) == (next.alignment, next.flags))
    {
        segments.push(segment(elf::PT_NOTE, PF_R, run[0].alignment, run.iter().copied()));
    }
    Ok(segments)
}

fn segment<'s>(
    p_type: u32,
    p_flags: u32,
    p_align: u64,
    sections: impl Iterator<Item = &'s Planned> + Clone,
) -> ProgramHeader {
    let none = Planned::default();
    let (first, last) =
        (sections.clone().next().unwrap_or(&none), sections.last().unwrap_or(&none));
    let p_filesz = last.offset + last.size_in_file() - first.offset;
    let (p_vaddr, p_memsz) = (first.address, last.address + last.size - first.address);
    let p_offset = first.offset;
    ProgramHeader {
        p_type,
        p_flags,
        p_offset,
        p_vaddr,
        p_paddr: p_vaddr,
        p_filesz,
        p_memsz,
        p_align,
    }
}
