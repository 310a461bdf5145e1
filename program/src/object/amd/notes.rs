//! The notes of a code object.

use std::ops::Range;

use object::elf::SHT_NOTE;

use crate::Result;
use crate::model::Section;
use crate::object::elf::Image;
use crate::object::field::{Field, field, span};

/// A note's owner and type.
pub type Kind = (&'static [u8], u64);

/// Version 2's numbers for the chip.
pub const ISA_VERSION: Kind = (b"AMD\0", 3);
pub const YAML_METADATA: Kind = (b"AMD\0", 10);
pub const ISA_NAME: Kind = (b"AMD\0", 11);
/// PAL's first metadata: pairs of a register's number and its value.
pub const REGISTERS: Kind = (b"AMD\0", 12);
pub const METADATA: Kind = (b"AMDGPU\0", 32);

const OWNER_SIZE: Field = field(0, 4);
const CONTENTS_SIZE: Field = field(4, 4);
const TYPE: Field = field(8, 4);
/// Whatever the section says, as AMD's loaders have it.
pub const ALIGNMENT: usize = 4;

#[derive(Clone)]
pub struct Note<'a> {
    pub contents: &'a [u8],
    section: usize,
    /// Where its header and its contents are in that section.
    header: usize,
    room: Range<usize>,
}

/// Those of one kind, in the file's order.
pub fn notes<'a>(sections: &[Section<'a>], kind: Kind) -> Result<Vec<Note<'a>>> {
    let of_notes = sections.iter().filter(|section| section.kind() == SHT_NOTE);
    notes_in(of_notes.map(|it| (it.index, it.bytes)), kind)
}

/// The same, from the index and the bytes of each section of notes.
pub fn notes_in<'a>(
    sections: impl Iterator<Item = (usize, &'a [u8])>,
    (owner, number): Kind,
) -> Result<Vec<Note<'a>>> {
    let mut all = Vec::new();
    for (section, bytes) in sections {
        let (mut header, within) = (0, |why: crate::Error| why.within("in its notes"));
        while header + TYPE.end() <= bytes.len() {
            let note = &bytes[header..];
            let name = span(bytes, header + TYPE.end(), OWNER_SIZE.size(note)?).map_err(within)?;
            let start = name.end.next_multiple_of(ALIGNMENT).min(bytes.len());
            let contents = span(bytes, start, CONTENTS_SIZE.size(note)?).map_err(within)?;
            let end = contents.end.next_multiple_of(ALIGNMENT).min(bytes.len());
            if bytes[name] == *owner && TYPE.get(note)? == number {
                all.push(Note { contents: &bytes[contents], section, header, room: start..end });
            }
            header = end;
        }
    }
    Ok(all)
}

/// A whole note, with its header and padding.
pub fn note((owner, number): Kind, contents: &[u8]) -> Vec<u8> {
    let header = [owner.len() as u32, contents.len() as u32, number as u32];
    let mut note = header.map(u32::to_le_bytes).concat();
    for part in [owner, contents] {
        note.extend(part);
        note.resize(note.len().next_multiple_of(ALIGNMENT), 0);
    }
    note
}

impl Note<'_> {
    /// Its section's index, and where all of it is there.
    pub fn place(&self) -> (usize, Range<usize>) {
        (self.section, self.header..self.room.end)
    }

    /// Later notes of its section may move, so change those first.
    pub fn replace(&self, mut contents: Vec<u8>, image: &mut Image) -> Result<()> {
        let section = image.bytes_mut(self.section);
        CONTENTS_SIZE.set(&mut section[self.header..], contents.len())?;
        contents.resize(contents.len().next_multiple_of(ALIGNMENT), 0);
        section.splice(self.room.clone(), contents);
        Ok(())
    }
}
