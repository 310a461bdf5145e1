//! Bundles, offload binaries and fat binaries behind each other, as a linker leaves them.

use super::bundle::BUNDLE;
use super::compressed_bundle::COMPRESSED_BUNDLE;
use super::fat_binary::FAT_BINARY;
use super::format::{Entry, Format, Holds, Wrapper, ensure_room_beside};
use super::offload_binary::OFFLOAD_BINARY;
use crate::Result;
use crate::error::{ensure, error};
use crate::object::field::span;

/// A file of its own, which can grow.
pub static RUN: Format = Format { entries, rewrite: |change| Ok(change.pushing_on(ALIGNMENT).0) };
/// A section of a host file, whose code holds the address of each.
pub static PINNED_RUN: Format =
    Format { entries, rewrite: |change| change.in_place(change.room(), NO_ROOM) };

pub const NO_ROOM: &str = "nothing in a host file can move, so take the code object out with \
    `gpuisa extract`, patch that, and load it as a module or link it in again";

static WRAPPERS: [&Wrapper; 4] = [&BUNDLE, &COMPRESSED_BUNDLE, &FAT_BINARY, &OFFLOAD_BINARY];
const ALIGNMENT: usize = 8;

/// The format that `bytes` start with.
pub fn wrapper(bytes: &[u8]) -> Option<&'static Wrapper> {
    WRAPPERS.into_iter().find(|wrapper| bytes.starts_with(wrapper.magic))
}

fn entries(run: &[u8]) -> Result<Vec<Entry>> {
    let (mut all, mut at) = (Vec::new(), 0);
    while let Some(padding) = run[at..].iter().position(|&byte| byte != 0) {
        ensure_room_beside(all.len())?;
        let start = at + padding;
        let stray = || error!(Damaged, "no bundle or fat binary starts at {start:#x}");
        let wrapper = wrapper(&run[start..]).ok_or_else(stray)?;
        let stored = span(run, start, (wrapper.length)(&run[start..])?)?;
        ensure!(!stored.is_empty(), Damaged, "the container at {start:#x} states a size of 0");
        at = stored.end;
        all.push(Entry::new(b"", stored, Holds::Container(&wrapper.format))?);
    }
    Ok(all)
}
