//! A module on its way back to bytes. What does not have to move stays where it is.

use std::borrow::Cow;
use std::ops::Range;

use object::elf::{self, ProgramHeader64, SectionHeader64};
use object::read::elf::{FileHeader, ProgramHeader, SectionHeader};
use object::{LittleEndian as LE, bytes_of, bytes_of_slice};

use super::sections::header;
use crate::Result;
use crate::error::ensure;
use crate::model::{Format, Module};

/// More than any GPU's page. A file that asks for more would grow out of all proportion.
const LARGEST_ALIGNMENT: u64 = 1 << 21;

/// The sections of a module, open to change. One that grows pushes on those behind it.
pub struct Image<'a> {
    module: &'a Module<'a>,
    contents: Vec<Cow<'a, [u8]>>,
    /// Offsets, addresses and sizes are set on writing.
    pub headers: Vec<SectionHeader64<LE>>,
    /// What `e_flags` is to be, if it changes.
    pub flags: Option<u32>,
}

/// A run of the file that moves as one.
struct Extent {
    holder: Holder,
    old: Range<u64>,
    new: Range<u64>,
}

#[derive(Clone, Copy, PartialEq)]
enum Holder {
    FileHeader,
    ProgramHeaders,
    SectionHeaders,
    Section(usize),
}

impl Extent {
    fn shift(&self) -> u64 {
        self.new.start - self.old.start
    }
}

impl<'a> Image<'a> {
    pub fn new(module: &'a Module<'a>) -> Self {
        let contents = module.sections.iter().map(|section| section.bytes.into()).collect();
        let headers = module.sections.iter().map(|it| it.header).collect();
        Self { module, contents, headers, flags: None }
    }

    /// What the section at `index` holds by now.
    pub fn bytes(&self, index: usize) -> &[u8] {
        &self.contents[index]
    }

    /// The same, to change. A loaded section keeps its size once the addresses have been asked for.
    pub fn bytes_mut(&mut self, index: usize) -> &mut Vec<u8> {
        self.contents[index].to_mut()
    }

    pub fn replace(&mut self, index: usize, bytes: Vec<u8>) {
        self.contents[index] = bytes.into();
    }

    /// The others keep their indices, so it leaves a null header unless it is among the last.
    pub fn remove(&mut self, index: usize) {
        self.contents[index] = Cow::default();
        object::bytes_of_mut(&mut self.headers[index]).fill(0);
    }

    /// The new address of each section.
    pub fn addresses(&self) -> Result<Vec<u64>> {
        let mut addresses = Vec::from_iter(self.module.sections.iter().map(|it| it.address));
        if self.module.format == Format::Linked {
            for extent in self.lay_out()? {
                if let Holder::Section(index) = extent.holder
                    && self.module.sections[index].is_loaded()
                {
                    addresses[index] = addresses[index].wrapping_add(extent.shift());
                }
            }
        }
        Ok(addresses)
    }

    pub fn write(mut self) -> Result<Vec<u8>> {
        if self.module.format == Format::Raw {
            return Ok(self.contents.swap_remove(0).into());
        }
        let (old, extents, addresses) = (self.module.bytes, self.lay_out()?, self.addresses()?);
        let mut file = *header(old)?;
        file.e_flags.set(LE, self.flags.unwrap_or(file.e_flags(LE)));
        let mut segments = file.program_headers(LE, old)?.to_vec();
        segments.iter_mut().for_each(|segment| self.follow(segment, &extents));
        for Extent { holder, old, new } in &extents {
            match *holder {
                Holder::FileHeader => {}
                Holder::ProgramHeaders => file.e_phoff.set(LE, new.start),
                Holder::SectionHeaders => file.e_shoff.set(LE, new.start),
                Holder::Section(index) if self.headers[index].sh_type(LE) == elf::SHT_NULL => {}
                Holder::Section(index) => {
                    let header = &mut self.headers[index];
                    header.sh_offset.set(LE, new.start);
                    header.sh_addr.set(LE, addresses[index]);
                    if new.end - new.start != old.end - old.start {
                        header.sh_size.set(LE, new.end - new.start);
                    }
                }
            }
        }

        let is_removed = |&index: &usize| {
            self.headers[index].sh_type(LE) == elf::SHT_NULL
                && self.module.sections[index].kind() != elf::SHT_NULL
        };
        let removed = (0..self.headers.len()).rev().take_while(is_removed).count();
        file.e_shnum.set(LE, file.e_shnum(LE).saturating_sub(removed as u16));

        let size = extents.iter().map(|it| it.new.end).max().unwrap_or(0);
        let (mut bytes, mut passed) = (Vec::with_capacity(old.len().max(size as usize)), 0);
        for extent in &extents {
            // What lies between sections stays, as far as it still has room.
            let start = extent.new.start as usize;
            let gap = old.get(passed..extent.old.start as usize).unwrap_or_default();
            let gap = &gap[gap.len().saturating_sub(start.saturating_sub(bytes.len()))..];
            bytes.resize(bytes.len().max(start - gap.len()), 0);
            bytes.extend(gap);
            let contents = match extent.holder {
                Holder::FileHeader => bytes_of(&file),
                Holder::ProgramHeaders => bytes_of_slice(&segments),
                Holder::SectionHeaders => bytes_of_slice(&self.headers),
                Holder::Section(index) => &self.contents[index],
            };
            bytes.extend(contents.get(bytes.len() - start..).unwrap_or_default());
            passed = passed.max(extent.old.end as usize);
        }
        bytes.extend(&old[passed..]);
        Ok(bytes)
    }

    /// In the file's order. Each moves by a multiple of its alignment, and the start of a segment by
    /// whole pages, so an address moves as far as its offset.
    fn lay_out(&self) -> Result<Vec<Extent>> {
        let (old, table) = (self.module.bytes, align_of::<u64>() as u64);
        let file = header(old)?;
        let segments = file.program_headers(LE, old)?;
        let mut all = vec![(Holder::FileHeader, 0, size_of_val(file), table)];
        if !segments.is_empty() {
            all.push((Holder::ProgramHeaders, file.e_phoff(LE), size_of_val(segments), table));
        }
        if file.e_shoff(LE) != 0 && !file.section_headers(LE, old)?.is_empty() {
            all.push((
                Holder::SectionHeaders,
                file.e_shoff(LE),
                size_of_val(&self.headers[..]),
                table,
            ));
        }
        for section in self.module.sections.iter().filter(|it| it.kind() != elf::SHT_NULL) {
            let (offset, alignment) =
                (section.header.sh_offset(LE), section.header.sh_addralign(LE));
            if offset <= old.len() as u64 {
                all.push((Holder::Section(section.index), offset, section.bytes.len(), alignment));
            }
        }
        all.sort_by_key(|&(_, offset, length, _)| (offset, length));
        let loaded = segments.iter().filter(|it| it.p_type(LE) == elf::PT_LOAD);
        let pages = std::collections::HashMap::<_, _>::from_iter(
            loaded.map(|it| (it.p_offset(LE), it.p_align(LE))),
        );

        let (mut extents, mut old_end, mut new_end) = (Vec::<Extent>::new(), 0, 0u64);
        for (holder, offset, length, alignment) in all {
            let (new_length, is_changed) = match holder {
                Holder::Section(index) => (
                    self.contents[index].len(),
                    *self.contents[index] != *self.module.sections[index].bytes,
                ),
                _ => (length, false),
            };
            // Sections that share their bytes go on doing so while neither changes.
            let shared =
                extents.last().filter(|last| offset < old_end && !is_changed && self.is_kept(last));
            let shift = match (shared, new_end.saturating_sub(offset)) {
                (Some(last), _) => last.shift(),
                (None, 0) => 0,
                (None, push) => {
                    let alignment = alignment.max(pages.get(&offset).copied().unwrap_or(1)).max(1);
                    ensure!(
                        alignment <= LARGEST_ALIGNMENT,
                        TooLarge,
                        "it asks for an alignment of {alignment:#x}"
                    );
                    push.next_multiple_of(alignment)
                }
            };
            let (old, new) = (
                offset..offset + length as u64,
                offset + shift..offset + shift + new_length as u64,
            );
            (old_end, new_end) = (old_end.max(old.end), new_end.max(new.end));
            extents.push(Extent { holder, old, new });
        }
        Ok(extents)
    }

    fn is_kept(&self, extent: &Extent) -> bool {
        let Holder::Section(index) = extent.holder else { return true };
        *self.contents[index] == *self.module.sections[index].bytes
    }

    /// Makes `segment` cover what it covered.
    fn follow(&self, segment: &mut ProgramHeader64<LE>, extents: &[Extent]) {
        let (start, size) = segment.file_range(LE);
        let (first, end) =
            (extents.partition_point(|it| it.old.start < start), start.saturating_add(size));
        let within = &extents[first
            ..extents.partition_point(|it| (it.old.start, it.old.end) <= (end, end)).max(first)];
        let (Some(first), Some(last)) = (within.first(), within.last()) else { return };
        let filled = within.iter().rfind(|it| !it.old.is_empty()).unwrap_or(first);
        let first = within.iter().find(|it| !it.old.is_empty()).unwrap_or(last);
        let growth =
            |last: &Extent| last.new.end.wrapping_sub(last.old.end).wrapping_sub(first.shift());
        let add = |field: &mut object::U64<LE>, more: u64| {
            field.set(LE, field.get(LE).wrapping_add(more))
        };
        add(&mut segment.p_offset, first.shift());
        if size != 0 {
            let has_zeros = segment.p_memsz(LE) > size && self.module.format == Format::Linked;
            add(&mut segment.p_memsz, growth(if has_zeros { last } else { filled }));
            add(&mut segment.p_filesz, growth(filled));
        }
        for extent in within {
            // A cubin's shared memory may have grown.
            if let Holder::Section(index) = extent.holder
                && self.headers[index].sh_type(LE) == elf::SHT_NOBITS
                && segment.p_flags(LE) & elf::PF_W != 0
            {
                let old = self.module.sections[index].header.sh_size(LE);
                add(&mut segment.p_memsz, self.headers[index].sh_size(LE).wrapping_sub(old));
            }
        }
        if self.module.format == Format::Linked {
            add(&mut segment.p_vaddr, first.shift());
            add(&mut segment.p_paddr, first.shift());
        }
    }
}
