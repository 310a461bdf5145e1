//! Clang's compressed offload bundles: a header, and a whole bundle packed behind it.

use md5::{Digest, Md5};

use super::format::{Change, Entry, Format, Holds, Wrapper};
use super::packing::{Method, Packed};
use crate::Result;
use crate::error::{ensure, error};
use crate::object::field::{Field, field, from};

pub static COMPRESSED_BUNDLE: Wrapper =
    Wrapper { magic: b"CCOB", length, format: Format { entries, rewrite } };

const VERSION: Field = field(4, 2);
const METHOD: Field = field(6, 2);
/// The header ends with so much of the bundle's MD5 hash.
const HASH_LENGTH: usize = 8;
/// How a zstd frame starts that unpacks to nothing.
const SKIPPABLE_FRAME: &[u8] = b"\x50\x2a\x4d\x18";
const SKIPPED_SIZE: Field = field(4, 4);

struct Header {
    total_size: Option<Field>,
    unpacked_size: Field,
    length: usize,
    packed: Packed,
}

fn header(bytes: &[u8]) -> Result<Header> {
    let (total_size, unpacked_size) = match VERSION.get(bytes)? {
        1 => (None, field(8, 4)),
        2 => (Some(field(8, 4)), field(12, 4)),
        3 => (Some(field(8, 8)), field(16, 8)),
        other => return Err(error!(Unsupported, "it is a compressed bundle of version {other}")),
    };
    let method = match METHOD.get(bytes)? {
        0 => Method::Zlib,
        1 => Method::Zstd,
        other => return Err(error!(Unsupported, "it is a bundle compressed by method {other}")),
    };
    let packed = Packed { method, size: unpacked_size.size(bytes)? };
    Ok(Header { total_size, unpacked_size, length: unpacked_size.end() + HASH_LENGTH, packed })
}

fn length(bytes: &[u8]) -> Result<usize> {
    let header = header(bytes)?;
    match header.total_size {
        Some(size) => size.size(bytes),
        None => Ok(header.length + header.packed.stream_length(from(bytes, header.length)?)?),
    }
}

fn entries(bytes: &[u8]) -> Result<Vec<Entry>> {
    let Header { length, packed, .. } = header(bytes)?;
    ensure!(length <= bytes.len(), Damaged, "a compressed bundle is shorter than its header");
    let entry = Entry::new(b"", length..bytes.len(), Holds::Anything)?;
    Ok(vec![Entry { packed: Some(packed), ..entry }])
}

fn rewrite(change: &Change) -> Result<Vec<u8>> {
    let header = header(change.container)?;
    let mut bytes = change.container[..header.unpacked_size.end()].to_vec();
    bytes.extend(&Md5::digest(change.new)[..HASH_LENGTH]);
    let (method, room) = (header.packed.method, change.entry().stored.len());
    let packed = method.pack(change.new, room.saturating_sub(SKIPPED_SIZE.end()))?;
    bytes.extend(&packed);
    // The bundler takes no zeros behind a zstd frame, and a host's section would have them.
    if let (Method::Zstd, Some(_)) = (method, header.total_size)
        && let Some(spare) = room.checked_sub(packed.len() + SKIPPED_SIZE.end())
    {
        let mut frame = [SKIPPABLE_FRAME, &vec![0; SKIPPED_SIZE.width + spare]].concat();
        SKIPPED_SIZE.set(&mut frame, spare)?;
        bytes.extend(frame);
    }
    header.unpacked_size.set(&mut bytes, change.new.len())?;
    let length = bytes.len();
    header.total_size.map_or(Ok(()), |size| size.set(&mut bytes, length))?;
    Ok(bytes)
}
