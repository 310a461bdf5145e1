//! Static libraries.

use object::read::archive::ArchiveFile;

use super::format::{Entry, Format, Holds};
use crate::Result;
use crate::error::ensure;
use crate::object::field::span;

pub static ARCHIVE: Format =
    Format { entries, rewrite: |change| change.in_place(change.entry().stored.clone(), NO_ROOM) };

const NO_ROOM: &str = "take it out with `ar x`, patch that, and put it back with `ar r`";

pub fn is_archive(bytes: &[u8]) -> bool {
    bytes.starts_with(&object::archive::MAGIC) || bytes.starts_with(&object::archive::THIN_MAGIC)
}

fn entries(bytes: &[u8]) -> Result<Vec<Entry>> {
    let archive = ArchiveFile::parse(bytes)?;
    ensure!(
        !archive.is_thin(),
        Unsupported,
        "it is a thin archive: open the files that `ar t` lists"
    );
    let entry = |member: object::Result<object::read::archive::ArchiveMember>| {
        let member = member?;
        let stored = span(bytes, member.file_range().0 as usize, member.data(bytes)?.len())?;
        Entry::new(member.name(), stored, Holds::AnyOrHosts)
    };
    archive.members().map(entry).collect()
}
