//! An ELF file's header and sections.

use object::LittleEndian as LE;
use object::elf::{FileHeader64, SHF_ALLOC, SHF_EXECINSTR, SHT_NOBITS, SHT_NULL, SHT_PROGBITS};
use object::read::elf::{FileHeader, SectionHeader};

use super::segments::{self, section_header};
use crate::Result;
use crate::error::{ensure, error};
use crate::model::Section;

pub type Header = FileHeader64<LE>;

/// Names and sections may share their bytes, but not so often that reading them takes longer than reading the file.
pub const SHARING: usize = 16;

pub fn header(bytes: &[u8]) -> Result<&Header> {
    let header = Header::parse(bytes).ok().filter(|header| header.endian().is_ok());
    header.ok_or_else(|| error!(Damaged, "it is cut short, or not a 64-bit little-endian ELF file"))
}

pub fn sections(bytes: &[u8]) -> Result<Vec<Section<'_>>> {
    let file = header(bytes)?;
    let table = file.sections(LE, bytes)?;
    let mut budget = SHARING * bytes.len();
    let with_name = |header| {
        let name = table.section_name(LE, header)?;
        budget =
            budget.checked_sub(name.len()).ok_or_else(|| error!(Damaged, "its names overlap"))?;
        Ok((name, *header))
    };
    let named = match table.is_empty() {
        true => segments::sections(file, bytes)?,
        false => table.iter().map(with_name).collect::<Result<_>>()?,
    };
    let mut sections = Vec::with_capacity(named.len());
    for (index, (name, header)) in named.into_iter().enumerate() {
        let (name, address) = (String::from_utf8_lossy(name), header.sh_addr(LE));
        let has_bytes = ![SHT_NULL, SHT_NOBITS].contains(&header.sh_type(LE));
        let bytes = match header.data(LE, bytes) {
            Ok(bytes) if has_bytes => bytes,
            // Some of a cubin's own types take no room in the file either.
            Err(_) if header.sh_type(LE) < object::elf::SHT_LOPROC && has_bytes => {
                return Err(error!(
                    Damaged,
                    "the section {} runs past its end",
                    name.escape_debug()
                ));
            }
            _ => &[],
        };
        ensure!(
            address.checked_add(header.sh_size(LE)).is_some(),
            Damaged,
            "a section's address overflows"
        );
        sections.push(Section {
            index,
            name: Some(name),
            address,
            bytes,
            parts: Vec::new(),
            header,
        });
    }
    let size = |is_counted: fn(&&Section) -> bool| -> usize {
        sections.iter().filter(is_counted).map(|section| section.bytes.len()).sum()
    };
    let is_apart =
        size(|it| it.is_code()) <= bytes.len() && size(|_| true) <= SHARING * bytes.len();
    ensure!(is_apart, Damaged, "its sections overlap");
    Ok(sections)
}

/// The one section of raw code.
pub fn raw_section(code: &[u8]) -> Section<'_> {
    let header = section_header(SHT_PROGBITS, SHF_ALLOC | SHF_EXECINSTR, 0, 0..code.len() as u64);
    Section { index: 0, name: None, address: 0, bytes: code, parts: Vec::new(), header }
}
