//! Sections for a file that has only segments, as a loader sees it.

use std::ops::Range;

use object::elf::{self, FileHeader64, SectionHeader64};
use object::read::elf::{Dyn, FileHeader, GnuHashTable, HashTable, ProgramHeader};
use object::{LittleEndian as LE, U32, U64};

use crate::Result;
use crate::error::{ensure, error};

type Named = (&'static [u8], SectionHeader64<LE>);
type Segment = elf::ProgramHeader64<LE>;

/// What a kernel's entry needs, and more than any data does.
const ALIGNMENT: u64 = 256;
/// Linkers write about ten.
const MOST_SEGMENTS: usize = 256;

pub fn section_header(
    kind: u32,
    flags: u32,
    address: u64,
    file: Range<u64>,
) -> SectionHeader64<LE> {
    let (none, wide) = (U32::default(), |value| U64::new(LE, value));
    SectionHeader64 {
        sh_name: none,
        sh_type: U32::new(LE, kind),
        sh_flags: wide(flags.into()),
        sh_addr: wide(address),
        sh_offset: wide(file.start),
        sh_size: wide(file.end.saturating_sub(file.start)),
        sh_link: none,
        sh_info: none,
        sh_addralign: wide(ALIGNMENT),
        sh_entsize: wide(0),
    }
}

/// The notes and the loader's tables, and then what is left of each loaded segment.
pub fn sections<'a>(
    file: &FileHeader64<LE>,
    bytes: &[u8],
) -> Result<Vec<(&'a [u8], SectionHeader64<LE>)>> {
    let segments = file.program_headers(LE, bytes)?;
    ensure!(segments.len() <= MOST_SEGMENTS, Damaged, "it has {} segments", segments.len());
    for segment in segments {
        let is_sound = segment.data(LE, bytes).is_ok()
            && segment
                .p_vaddr(LE)
                .checked_add(segment.p_memsz(LE).max(segment.p_filesz(LE)))
                .is_some();
        ensure!(is_sound, Damaged, "a segment runs past its end");
    }
    let mut all = vec![(&b""[..], section_header(elf::SHT_NULL, 0, 0, 0..0))];
    all.extend(tables(segments, bytes)?);

    let headers_end = file.e_phoff(LE) + size_of_val(segments) as u64;
    let mut taken = Vec::from_iter(all.iter().map(|(_, it)| {
        it.sh_offset.get(LE)..it.sh_offset.get(LE).saturating_add(it.sh_size.get(LE))
    }));
    taken.extend([0..size_of_val(file) as u64, file.e_phoff(LE)..headers_end]);
    taken.sort_by_key(|range| range.start);
    for segment in segments.iter().filter(|it| it.p_type(LE) == elf::PT_LOAD) {
        let (name, flags): (&[u8], _) = match segment.p_flags(LE) {
            flags if flags & elf::PF_X != 0 => (b".text", elf::SHF_ALLOC | elf::SHF_EXECINSTR),
            flags if flags & elf::PF_W != 0 => (b".data", elf::SHF_ALLOC | elf::SHF_WRITE),
            _ => (b".rodata", elf::SHF_ALLOC),
        };
        let Range { mut start, end } = extent(segment);
        let address = |offset| segment.p_vaddr(LE) + (offset - segment.p_offset(LE));
        for next in taken.iter().chain([&(end..end)]) {
            if start < next.start.min(end) {
                let rest = start..next.start.min(end);
                all.push((name, section_header(elf::SHT_PROGBITS, flags, address(start), rest)));
            }
            start = start.max(next.end);
        }
        if let Some(zeros @ 1..) = segment.p_memsz(LE).checked_sub(segment.p_filesz(LE)) {
            let room = end..end.saturating_add(zeros);
            all.push((b".bss", section_header(elf::SHT_NOBITS, flags, address(end), room)));
        }
    }
    Ok(all)
}

fn extent(segment: &Segment) -> Range<u64> {
    segment.p_offset(LE)..segment.p_offset(LE) + segment.p_filesz(LE)
}

/// `.dynstr` and `.dynsym` come first, so that the others can link to them.
fn tables(segments: &[Segment], bytes: &[u8]) -> Result<Vec<Named>> {
    const DYNSTR: u32 = 1;
    const DYNSYM: u32 = 2;
    let dynamic = segments.iter().find_map(|it| it.dynamic(LE, bytes).transpose()).transpose()?;
    let value = |tag: u32| {
        let entry = dynamic?.iter().find(|entry| entry.d_tag(LE) == u64::from(tag))?;
        Some(entry.d_val(LE))
    };
    let offset = |tag| {
        let address = value(tag)?;
        let mut loaded = segments.iter().filter(|it| it.p_type(LE) == elf::PT_LOAD);
        let holder = loaded.find(|it| address.wrapping_sub(it.p_vaddr(LE)) < it.p_filesz(LE))?;
        Some(holder.p_offset(LE) + (address - holder.p_vaddr(LE)))
    };
    let from = |tag| bytes.get(offset(tag)? as usize..);
    let symbol_count = match (from(elf::DT_HASH), from(elf::DT_GNU_HASH)) {
        (Some(table), _) => {
            Some(HashTable::<FileHeader64<LE>>::parse(LE, table)?.symbol_table_length())
        }
        (_, Some(table)) => {
            GnuHashTable::<FileHeader64<LE>>::parse(LE, table)?.symbol_table_length(LE)
        }
        _ => None,
    };
    let symbols_size =
        symbol_count.map(|count| u64::from(count) * size_of::<elf::Sym64<LE>>() as u64);

    let mut all = Vec::new();
    for (name, kind, tag, size, link) in [
        (".dynstr", elf::SHT_STRTAB, elf::DT_STRTAB, value(elf::DT_STRSZ), 0),
        (".dynsym", elf::SHT_DYNSYM, elf::DT_SYMTAB, symbols_size, DYNSTR),
        (".rela.dyn", elf::SHT_RELA, elf::DT_RELA, value(elf::DT_RELASZ), DYNSYM),
        (".rel.dyn", elf::SHT_REL, elf::DT_REL, value(elf::DT_RELSZ), DYNSYM),
    ] {
        let Some(address) = value(tag) else { continue };
        let start = offset(tag).ok_or_else(|| error!(Damaged, "no segment holds its {name}"))?;
        let end = start.saturating_add(size.unwrap_or(0));
        let mut header = section_header(kind, elf::SHF_ALLOC, address, start..end);
        header.sh_link.set(LE, link);
        all.push((name.as_bytes(), header));
    }
    for segment in segments {
        let (name, kind) = match segment.p_type(LE) {
            elf::PT_NOTE => (".note", elf::SHT_NOTE),
            elf::PT_DYNAMIC => (".dynamic", elf::SHT_DYNAMIC),
            _ => continue,
        };
        let mut header = section_header(kind, elf::SHF_ALLOC, segment.p_vaddr(LE), extent(segment));
        header.sh_addralign = segment.p_align;
        all.push((name.as_bytes(), header));
    }
    Ok(all)
}
