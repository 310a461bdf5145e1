//! NVIDIA's fat binaries, as `fatbinary` writes them and `cuobjdump` reads them.

use std::ops::Range;

use super::format::{Change, Entry, Format, Holds, Listed, Wrapper, ensure_room_beside, splice};
use super::member::Content;
use super::packing::{Method, Packed};
use crate::Result;
use crate::error::{ensure, error};
use crate::object::field::{Field, field, from, span};

pub static FAT_BINARY: Wrapper =
    Wrapper { magic: b"\x50\xed\x55\xba", length, format: Format { entries, rewrite } };

const HEADER_SIZE: Field = field(6, 2);
const ENTRIES_SIZE: Field = field(8, 8);

// The header of each entry, which its payload follows:
const KIND: Field = field(0, 2);
const PAYLOAD_OFFSET: Field = field(4, 4);
const PADDED_SIZE: Field = field(8, 8);
const PACKED_SIZE: Field = field(16, 4);
/// Where the header has [`OPTIONS_OFFSET`] and [`OPTIONS_SIZE`], or 0.
const OPTIONS_RECORD: Field = field(20, 4);
const SM_NUMBER: Field = field(28, 4);
const IDENT_OFFSET: Field = field(32, 4);
const IDENT_SIZE: Field = field(36, 4);
const FLAGS: Field = field(40, 8);
const UNPACKED_SIZE: Field = field(56, 8);
const OPTIONS_OFFSET: Field = field(0, 4);
const OPTIONS_SIZE: Field = field(4, 4);
/// The header of a group goes on with one for each member, whose payloads are in the group's.
const GROUP_COUNT: Field = field(64, 4);
const GROUP_HEADERS: usize = 72;

const PTX: u64 = 1;
const CUBIN: u64 = 2;
const NVVM: u64 = 8;
/// What `--concat` makes of several entries, to pack them as one.
const GROUP: u64 = 0x100;

const METHODS: [(u64, Method); 2] = [(0x2000, Method::Lz4), (0x8000, Method::Zstd)];
const SUFFIXES: [(u64, &str); 2] = [(0x10_0000, "a"), (0x20_0000, "f")];
const ALIGNMENT: usize = 8;

fn length(bytes: &[u8]) -> Result<usize> {
    Ok(span(bytes, HEADER_SIZE.size(bytes)?, ENTRIES_SIZE.size(bytes)?)?.end)
}

/// The header and the padded payload of each entry.
fn layout(binary: &[u8]) -> Result<Vec<(usize, Range<usize>)>> {
    let (mut all, mut at) = (Vec::new(), HEADER_SIZE.size(binary)?);
    ensure!(at >= ENTRIES_SIZE.end(), Damaged, "a fat binary's header is too short");
    while at < binary.len() {
        ensure_room_beside(all.len())?;
        let header = span(binary, at, PAYLOAD_OFFSET.size(&binary[at..])?)?;
        ensure!(header.len() >= FLAGS.end(), Damaged, "the header at {at:#x} is too short");
        let payload = span(binary, header.end, PADDED_SIZE.size(&binary[at..])?)?;
        at = payload.end;
        all.push((header.start, payload));
    }
    Ok(all)
}

fn entries(binary: &[u8]) -> Result<Vec<Entry>> {
    let entry = |(at, payload): (usize, Range<usize>)| {
        let header = &binary[at..payload.start];
        let (flags, packed_size) = (FLAGS.get(header)?, PACKED_SIZE.size(header)?);
        let (packed, stored) = match METHODS.iter().find(|(flag, _)| flags & flag != 0) {
            Some(&(_, method)) => (
                Some(Packed { method, size: UNPACKED_SIZE.size(header)? }),
                span(&binary[..payload.end], payload.start, packed_size)?,
            ),
            None if packed_size == 0 => (None, payload),
            None => {
                return Err(error!(
                    Unsupported,
                    "its entry at {at:#x} is packed in an unknown way"
                ));
            }
        };
        let size = packed.map_or(stored.len(), |packed| packed.size);
        let listed = match KIND.get(header)? {
            GROUP => group(header, size)?.into_iter().map(|(_, listed)| listed).collect(),
            _ => vec![Listed { content: content(header)?, range: 0..size }],
        };
        Ok(Entry { name: String::new(), stored, packed, holds: Holds::Listed(listed) })
    };
    layout(binary)?.into_iter().map(entry).collect()
}

fn content(header: &[u8]) -> Result<Content> {
    let (number, flags) = (SM_NUMBER.get(header)?, FLAGS.get(header)?);
    let suffix = SUFFIXES.iter().find(|(flag, _)| flags & flag != 0).map_or("", |(_, it)| it);
    Ok(match KIND.get(header)? {
        CUBIN => Content::for_chip(format!("sm_{number}{suffix}")),
        PTX => Content::Ptx,
        NVVM => Content::Bitcode,
        _ => Content::Other,
    })
}

/// Each member with the place of its header in the group's, whose payload unpacks to `size` bytes.
fn group(headers: &[u8], size: usize) -> Result<Vec<(usize, Listed)>> {
    let (mut all, mut at, mut passed) = (Vec::new(), GROUP_HEADERS, 0);
    for _ in 0..GROUP_COUNT.get(headers)? {
        let header = from(headers, at)?;
        let start = PAYLOAD_OFFSET.size(header)?;
        let range = start..start.saturating_add(PADDED_SIZE.size(header)?);
        ensure!(passed <= start && range.end <= size, Damaged, "the members of a group overlap");
        passed = range.end;
        all.push((at, Listed { content: content(header)?, range }));
        at += member_header_length(header)?;
    }
    Ok(all)
}

/// It ends behind its last string, and that string's NUL.
fn member_header_length(header: &[u8]) -> Result<usize> {
    let mut strings = vec![(IDENT_OFFSET.size(header)?, IDENT_SIZE.size(header)?)];
    if let record @ 1.. = OPTIONS_RECORD.size(header)? {
        let record = from(header, record)?;
        strings.push((OPTIONS_OFFSET.size(record)?, OPTIONS_SIZE.size(record)?));
    }
    let mut length = UNPACKED_SIZE.end();
    for (offset, size) in strings {
        length = length.max((span(header, offset, size)?.end + 1).next_multiple_of(ALIGNMENT));
    }
    Ok(length)
}

/// It never shrinks, since NVIDIA's tools take no gap between one and the next.
fn rewrite(change: &Change) -> Result<Vec<u8>> {
    let (at, room) = layout(change.container)?.swap_remove(change.index);
    let mut header = change.container[at..room.start].to_vec();
    let mut payload = match KIND.get(&header)? {
        GROUP => regroup(&mut header, change)?,
        _ => change.new.to_vec(),
    };
    if let Some(packed) = change.entry().packed {
        UNPACKED_SIZE.set(&mut header, payload.len())?;
        payload = packed.method.pack(&payload, room.len())?;
        PACKED_SIZE.set(&mut header, payload.len())?;
    }
    let padded = payload.len().next_multiple_of(ALIGNMENT).max(room.len());
    PADDED_SIZE.set(&mut header, padded)?;
    let entry = [&header[..], &payload].concat();
    let mut binary = splice(change.container, at..room.end, &entry, header.len() + padded);
    let size = binary.len() - HEADER_SIZE.size(&binary)?;
    ENTRIES_SIZE.set(&mut binary, size)?;
    Ok(binary)
}

/// The new payload of a group, for which it sets the members' headers.
fn regroup(headers: &mut [u8], change: &Change) -> Result<Vec<u8>> {
    let mut payload = Vec::new();
    for (index, (at, member)) in group(headers, change.old.len())?.into_iter().enumerate() {
        let bytes = if index == change.listed { change.new } else { &change.old[member.range] };
        PAYLOAD_OFFSET.set(&mut headers[at..], payload.len())?;
        PADDED_SIZE.set(&mut headers[at..], bytes.len().next_multiple_of(ALIGNMENT))?;
        payload.extend(bytes);
        payload.resize(payload.len().next_multiple_of(ALIGNMENT), 0);
    }
    Ok(payload)
}
