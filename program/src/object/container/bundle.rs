//! Clang's offload bundles, which HIP calls fat binaries.

use super::format::{Change, Entry, Format, Holds, Wrapper, ensure_room_beside};
use crate::Result;
use crate::error::ensure;
use crate::object::field::{Field, field, from, span};

/// It also starts the name of each section of a bundled object.
pub const MAGIC: &[u8] = b"__CLANG_OFFLOAD_BUNDLE__";
pub static BUNDLE: Wrapper = Wrapper { magic: MAGIC, length, format: Format { entries, rewrite } };

const COUNT: Field = field(MAGIC.len(), 8);
// A row for each entry follows, which ends with its ID.
const OFFSET: Field = field(0, 8);
const SIZE: Field = field(8, 8);
const ID_LENGTH: Field = field(16, 8);

/// Clang aligns code objects to this. The bundler by itself does not align them.
const PAGE: usize = 4096;

/// What the entry with this ID may hold.
pub fn holds(id: &[u8]) -> Holds {
    if id.starts_with(b"host-") { Holds::AnyOrHosts } else { Holds::Anything }
}

/// Each entry with the place of its row, and the end of the rows.
fn rows(bundle: &[u8]) -> Result<(Vec<(usize, Entry)>, usize)> {
    let (mut rows, mut at) = (Vec::new(), COUNT.end());
    for _ in 0..COUNT.get(bundle)? {
        ensure_room_beside(rows.len())?;
        let row = from(bundle, at)?;
        let id = &row[span(row, ID_LENGTH.end(), ID_LENGTH.size(row)?)?];
        let stored = span(bundle, OFFSET.size(row)?, SIZE.size(row)?)?;
        rows.push((at, Entry::new(id, stored, holds(id))?));
        at += ID_LENGTH.end() + id.len();
    }
    Ok((rows, at))
}

fn length(bytes: &[u8]) -> Result<usize> {
    let (rows, end) = rows(bytes)?;
    Ok(rows.iter().map(|(_, entry)| entry.stored.end).fold(end, usize::max))
}

fn entries(bundle: &[u8]) -> Result<Vec<Entry>> {
    let (rows, end) = rows(bundle)?;
    let is_apart = rows.iter().all(|(_, it)| it.stored.is_empty() || it.stored.start >= end);
    ensure!(is_apart, Damaged, "an entry overlaps the bundle's header");
    Ok(rows.into_iter().map(|(_, entry)| entry).collect())
}

fn rewrite(change: &Change) -> Result<Vec<u8>> {
    let starts = change.entries.iter().fold(PAGE, |all, entry| all | entry.stored.start);
    let (mut bundle, push) = change.pushing_on(1 << starts.trailing_zeros());
    for (index, (row, entry)) in rows(change.container)?.0.into_iter().enumerate() {
        if index == change.index {
            SIZE.set(&mut bundle[row..], change.new.len())?;
        } else if entry.stored.start >= change.entry().stored.end {
            let offset = (entry.stored.start + push).min(bundle.len());
            OFFSET.set(&mut bundle[row..], offset)?;
        }
    }
    Ok(bundle)
}
