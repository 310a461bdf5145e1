//! What each format of container tells of the one level that it knows.

use std::ops::Range;

use super::member::Content;
use super::packing::Packed;
use crate::Result;
use crate::error::ensure;

/// More than any path.
pub const LONGEST_NAME: usize = 4096;
/// Of one container, and of the members of a file. The largest libraries have a few thousand.
const MOST_ENTRIES: usize = 1 << 18;

pub struct Format {
    /// In the order in which the vendor's tool lists them.
    pub entries: fn(&[u8]) -> Result<Vec<Entry>>,
    /// Gives the whole container, with one entry changed.
    pub rewrite: fn(&Change) -> Result<Vec<u8>>,
}

/// A format that says how long it is, so that a linker can put several behind each other.
pub struct Wrapper {
    pub magic: &'static [u8],
    /// That of the one which the bytes start with.
    pub length: fn(&[u8]) -> Result<usize>,
    pub format: Format,
}

pub struct Entry {
    pub name: String,
    /// Where the container has its bytes.
    pub stored: Range<usize>,
    pub packed: Option<Packed>,
    pub holds: Holds,
}

pub enum Holds {
    Container(&'static Format),
    /// What its bytes tell.
    Anything,
    /// The same, but what they do not tell is the host's, and no member.
    AnyOrHosts,
    /// What the container's own headers tell.
    Listed(Vec<Listed>),
}

pub struct Listed {
    pub content: Content,
    /// Where it is among the entry's unpacked bytes. Zeros may follow it there.
    pub range: Range<usize>,
}

pub struct Change<'a> {
    pub container: &'a [u8],
    pub entries: &'a [Entry],
    pub index: usize,
    /// Which of the entry's listed members it is to, or 0.
    pub listed: usize,
    /// All of the entry, unpacked.
    pub old: &'a [u8],
    pub new: &'a [u8],
}

impl Entry {
    pub fn new(name: &[u8], stored: Range<usize>, holds: Holds) -> Result<Self> {
        ensure!(name.len() <= LONGEST_NAME, TooLarge, "a name is over {LONGEST_NAME} bytes long");
        Ok(Self { name: String::from_utf8_lossy(name).into(), stored, packed: None, holds })
    }
}

impl Change<'_> {
    pub fn entry(&self) -> &Entry {
        &self.entries[self.index]
    }

    /// The entry's bytes and the padding behind them.
    pub fn room(&self) -> Range<usize> {
        let stored = &self.entry().stored;
        let starts = self.entries.iter().map(|entry| entry.stored.start);
        let next = starts.filter(|&start| start >= stored.end).min();
        stored.start..next.unwrap_or(self.container.len())
    }

    /// The container with the new bytes in `room`. Nothing moves, and `advice` is for when it would have to.
    pub fn in_place(&self, room: Range<usize>, advice: &str) -> Result<Vec<u8>> {
        let (needed, left) = (self.new.len(), room.len());
        ensure!(
            needed <= left,
            Refused,
            "with the edit it takes {needed} bytes, and has room for only {left}: {advice}"
        );
        Ok(splice(self.container, room, self.new, left))
    }

    /// The container with the new bytes, and how far later entries have moved: a multiple of `alignment`.
    pub fn pushing_on(&self, alignment: usize) -> (Vec<u8>, usize) {
        let room = self.room();
        let push = self.new.len().saturating_sub(room.len()).next_multiple_of(alignment);
        let is_last = room.end == self.container.len();
        let length = if is_last { self.new.len() } else { room.len() + push };
        (splice(self.container, room, self.new, length), push)
    }
}

/// Fails if there can be no more than these.
pub fn ensure_room_beside(count: usize) -> Result<()> {
    ensure!(count < MOST_ENTRIES, TooLarge, "it has more than the limit of {MOST_ENTRIES} entries");
    Ok(())
}

/// `bytes` with `new` in place of `old`, and zeros behind that to make up `length`.
pub fn splice(bytes: &[u8], old: Range<usize>, new: &[u8], length: usize) -> Vec<u8> {
    [&bytes[..old.start], new, &vec![0; length - new.len()], &bytes[old.end..]].concat()
}
