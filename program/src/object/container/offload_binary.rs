//! LLVM's offload binaries: one image behind a few strings that describe it.

use super::format::{Change, Entry, Format, Holds, LONGEST_NAME, Wrapper, splice};
use crate::Result;
use crate::error::ensure;
use crate::object::field::{Field, field, from, span};

pub static OFFLOAD_BINARY: Wrapper =
    Wrapper { magic: b"\x10\xff\x10\xad", length, format: Format { entries, rewrite } };

const VERSION: Field = field(4, 4);
const SIZE: Field = field(8, 8);
const ENTRY_OFFSET: Field = field(16, 8);
// In the entry:
const STRINGS_OFFSET: Field = field(8, 8);
const STRING_COUNT: Field = field(16, 8);
const IMAGE_OFFSET: Field = field(24, 8);
const IMAGE_SIZE: Field = field(32, 8);
// In each row of strings:
const KEY_OFFSET: Field = field(0, 8);
const VALUE_OFFSET: Field = field(8, 8);

const ALIGNMENT: usize = 8;

fn length(bytes: &[u8]) -> Result<usize> {
    let version = VERSION.get(bytes)?;
    ensure!(version == 1, Unsupported, "it is an offload binary of version {version}");
    SIZE.size(bytes)
}

fn entries(binary: &[u8]) -> Result<Vec<Entry>> {
    let entry = from(binary, ENTRY_OFFSET.size(binary)?)?;
    let image = span(binary, IMAGE_OFFSET.size(entry)?, IMAGE_SIZE.size(entry)?)?;
    let rows = from(binary, STRINGS_OFFSET.size(entry)?)?.chunks(VALUE_OFFSET.end());
    let mut name: &[u8] = &[];
    for row in rows.take(STRING_COUNT.size(entry)?) {
        if from(binary, KEY_OFFSET.size(row)?)?.starts_with(b"arch\0") {
            name = from(binary, VALUE_OFFSET.size(row)?)?;
        }
    }
    let length = name.iter().take(LONGEST_NAME).take_while(|&&byte| byte != 0).count();
    Ok(vec![Entry::new(&name[..length], image, Holds::Anything)?])
}

/// It never shrinks, since LLVM takes no gap between one and the next.
fn rewrite(change: &Change) -> Result<Vec<u8>> {
    let (old, room) = (change.container, change.room());
    let entry = ENTRY_OFFSET.size(old)?;
    let is_last = old[change.entry().stored.end..].iter().all(|&byte| byte == 0)
        && entry + IMAGE_SIZE.end() <= room.start;
    ensure!(is_last, Unsupported, "the offload binary does not end with its image");
    let size = (room.start + change.new.len()).next_multiple_of(ALIGNMENT).max(old.len());
    let mut binary = splice(old, room.clone(), change.new, size - room.start);
    SIZE.set(&mut binary, size)?;
    IMAGE_SIZE.set(&mut binary[entry..], change.new.len())?;
    Ok(binary)
}
