//! The host's executables, libraries and objects, in ELF, PE and COFF.

use object::{FileKind, Object, ObjectSection};

use super::bundle;
use super::format::{Entry, Format, Holds};
use super::run::{NO_ROOM, PINNED_RUN};
use crate::Result;
use crate::error::error;
use crate::object::elf::SHARING;
use crate::object::field::span;

pub static HOST: Format =
    Format { entries, rewrite: |change| change.in_place(change.entry().stored.clone(), NO_ROOM) };

const SECTIONS: [&[u8]; 4] =
    [b".hip_fatbin", b".nv_fatbin", b"__nv_relfatbin", b".llvm.offloading"];
/// A linker cuts the names in a PE file to so many bytes.
const PE_NAME: usize = 8;

/// COFF has no magic number, so raw code could start as it does.
pub fn is_windows_file(bytes: &[u8]) -> bool {
    match FileKind::parse(bytes) {
        Ok(FileKind::Pe32 | FileKind::Pe64 | FileKind::CoffBig) => true,
        Ok(FileKind::Coff) => object::File::parse(bytes)
            .is_ok_and(|file| file.sections().next().is_some() && file.symbols().next().is_some()),
        _ => bytes.starts_with(b"MZ\x90\0") || bytes.starts_with(b"MZx\0"),
    }
}

fn entries(bytes: &[u8]) -> Result<Vec<Entry>> {
    let (mut all, mut budget) = (Vec::new(), bytes.len().saturating_mul(SHARING));
    for section in object::File::parse(bytes)?.sections() {
        let name = section.name_bytes()?;
        budget =
            budget.checked_sub(name.len()).ok_or_else(|| error!(Damaged, "its names overlap"))?;
        let (name, holds) = match name.strip_prefix(bundle::MAGIC) {
            Some(id) => (id, bundle::holds(id)),
            None if SECTIONS.iter().any(|&it| name == it || *name == it[..PE_NAME]) => {
                (&[][..], Holds::Container(&PINNED_RUN))
            }
            None => continue,
        };
        if let Some((start, _)) = section.file_range() {
            all.push(Entry::new(name, span(bytes, start as usize, section.data()?.len())?, holds)?);
        }
    }
    Ok(all)
}
