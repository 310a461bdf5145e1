//! What a loader reads: the exported symbols in the order of their hashes, and the tags of `.dynamic`.

use object::Endianness;
use object::elf::{self, gnu_hash, hash};
use object::write::StreamingBuffer;
use object::write::elf::Writer;

use super::symbols::{Linked, Meaning};
use crate::object::elf::plan::Planned;

/// As lld has them.
const SYMBOLS_PER_BUCKET: usize = 4;
const BLOOM_BITS_PER_SYMBOL: usize = 12;
const BLOOM_SHIFT: u32 = 26;

/// The tags for the address of a section of each type, for its size, and for that of an entry.
const TAGS: [(u32, [Option<u32>; 3]); 7] = [
    (elf::SHT_RELA, [Some(elf::DT_RELA), Some(elf::DT_RELASZ), Some(elf::DT_RELAENT)]),
    (elf::SHT_DYNSYM, [Some(elf::DT_SYMTAB), None, Some(elf::DT_SYMENT)]),
    (elf::SHT_STRTAB, [Some(elf::DT_STRTAB), Some(elf::DT_STRSZ), None]),
    (elf::SHT_GNU_HASH, [Some(elf::DT_GNU_HASH), None, None]),
    (elf::SHT_HASH, [Some(elf::DT_HASH), None, None]),
    (elf::SHT_INIT_ARRAY, [Some(elf::DT_INIT_ARRAY), Some(elf::DT_INIT_ARRAYSZ), None]),
    (elf::SHT_FINI_ARRAY, [Some(elf::DT_FINI_ARRAY), Some(elf::DT_FINI_ARRAYSZ), None]),
];

pub struct Exports {
    /// The index of each symbol of `.dynsym`, behind the null one.
    pub order: Vec<usize>,
    pub gnu_hash: Vec<u8>,
    pub hash: Vec<u8>,
}

impl Exports {
    pub fn new(symbols: &[Linked]) -> Self {
        let name = |index: usize| symbols[index].symbol.name.as_bytes();
        let exported = (0..symbols.len()).filter(|&index| symbols[index].is_exported());
        let (mut order, mut defined): (Vec<_>, Vec<_>) =
            exported.partition(|&index| matches!(symbols[index].meaning, Meaning::Undefined));
        let buckets = (defined.len() / SYMBOLS_PER_BUCKET).max(1) as u32;
        let words = (defined.len() * BLOOM_BITS_PER_SYMBOL / 64 + 1).next_power_of_two() as u32;
        defined.sort_by_cached_key(|&index| gnu_hash(name(index)) % buckets);
        let (first, count) = (1 + order.len() as u32, defined.len() as u32);
        order.extend(&defined);

        let gnu_hash = written(|writer| {
            writer.reserve_gnu_hash(words, buckets, count);
            let of = |number: u32| gnu_hash(name(defined[number as usize]));
            writer.write_gnu_hash(first, BLOOM_SHIFT, words, buckets, count, of);
        });
        let hash = written(|writer| {
            writer.reserve_hash(first + count, first + count);
            let of = |number: u32| Some(hash(name(order[number.checked_sub(1)? as usize])));
            writer.write_hash(first + count, first + count, of);
        });
        Self { order, gnu_hash, hash }
    }
}

fn written(write: impl FnOnce(&mut Writer)) -> Vec<u8> {
    let mut buffer = StreamingBuffer::new(Vec::new());
    write(&mut Writer::new(Endianness::Little, true, &mut buffer));
    buffer.into_inner()
}

/// Each tag with its value. `relative` is how many relocations need no symbol.
pub fn tags<'s>(
    sections: impl Iterator<Item = &'s Planned> + Clone,
    relative: usize,
) -> Vec<(u32, u64)> {
    let mut all = Vec::new();
    for (kind, tags) in TAGS {
        let Some(section) =
            sections.clone().find(|it| it.kind == kind && it.has_flag(elf::SHF_ALLOC))
        else {
            continue;
        };
        let values = [section.address, section.size, section.entry_size];
        all.extend(tags.into_iter().zip(values).filter_map(|(tag, value)| Some((tag?, value))));
        if kind == elf::SHT_RELA && relative != 0 {
            all.push((elf::DT_RELACOUNT, relative as u64));
        }
    }
    all.push((elf::DT_NULL, 0));
    all
}
