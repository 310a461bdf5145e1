//! Which line of source each instruction comes from.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use gimli::{Dwarf, LineProgramHeader};
use object::elf::SHF_COMPRESSED;

use super::sections::{DebugSections, Reader, line_programs};
use crate::Result;
use crate::error::{ensure, error};
use crate::model::{Module, Place};
use crate::object::elf::SHARING;

/// A module's `.debug_line`.
#[derive(Clone, Debug, Default)]
pub struct Lines {
    files: Vec<String>,
    /// In order: where a run of code starts, and its file's index and line if it has any.
    rows: Vec<(Place, Option<(usize, u64)>)>,
}

/// A line of source.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Line<'a> {
    /// The file's path, as the compiler wrote it.
    pub file: &'a str,
    /// The first is 1.
    pub number: u64,
}

impl Lines {
    /// The line of the instruction at `place`.
    pub fn at(&self, place: Place) -> Option<Line<'_>> {
        let (start, line) = self.rows[..self.rows.partition_point(|row| row.0 <= place)].last()?;
        let (file, number) = line.filter(|_| start.section == place.section)?;
        Some(Line { file: &self.files[file], number })
    }

    /// Whether no code has a line.
    pub fn is_empty(&self) -> bool {
        self.files.is_empty()
    }
}

impl Module<'_> {
    /// The source lines of its code. A file that was built without them has none.
    pub fn lines(&self) -> Result<Lines> {
        let Some(section) = self.section_named(".debug_line") else { return Ok(Lines::default()) };
        ensure!(
            !section.has_flag(SHF_COMPRESSED),
            Unsupported,
            "its .debug_line is compressed: run `llvm-objcopy --decompress-debug-sections` on it"
        );
        let sections = DebugSections::new(self)?;
        let (dwarf, mut budget) = (sections.dwarf()?, SHARING * self.bytes.len());
        let (mut files, mut all) = (Vec::new(), Vec::new());
        for program in line_programs(sections.reader(section.index)) {
            let (mut rows, mut indices, mut start) = (program?.rows(), HashMap::new(), None);
            while let Some((header, row)) = rows.next_row()? {
                // The end of a sequence may also be the start of the next section.
                let (first, base) =
                    *start.get_or_insert_with(|| (row.address(), sections.place(row.address())));
                start = start.filter(|_| !row.end_sequence());
                let Some(base) = base else { continue };
                let place = base.plus(row.address().wrapping_sub(first) as i64);
                let Some(line) = row.line().filter(|_| !row.end_sequence()) else {
                    all.push((place, !row.end_sequence(), None));
                    continue;
                };
                if let Entry::Vacant(new) = indices.entry(row.file_index()) {
                    let path = path(&dwarf, header, row.file_index())?;
                    let overlap = || error!(Damaged, "the names in its .debug_line overlap");
                    budget = budget.checked_sub(path.len()).ok_or_else(overlap)?;
                    new.insert(files.len());
                    files.push(path);
                }
                all.push((place, true, Some((indices[&row.file_index()], line.get()))));
            }
        }
        // Where one sequence ends and another starts, the start counts.
        all.sort_by_key(|&(place, is_code, _)| (place, is_code));
        Ok(Lines { files, rows: all.into_iter().map(|(place, _, line)| (place, line)).collect() })
    }
}

fn path(dwarf: &Dwarf<Reader>, header: &LineProgramHeader<Reader>, index: u64) -> Result<String> {
    let Some(file) = header.file(index) else { return Ok("?".into()) };
    let name = dwarf.attr_line_string(file.path_name())?.to_string_lossy();
    Ok(match file.directory(header).filter(|_| !name.starts_with('/')) {
        Some(folder) => match dwarf.attr_line_string(folder)?.to_string_lossy() {
            folder if folder.is_empty() => name.into(),
            folder => format!("{folder}/{name}"),
        },
        None => name.into(),
    })
}
