//! What a cubin's header says of its target.

use gpuisa::{Error, Target, Vendor};
use object::read::elf::{ElfFile64, FileHeader};
use object::{LittleEndian, Object, ObjectSection};

/// From this version of the ABI on, the SM number is the second byte of the flags, and not the first.
const SECOND_BYTE_ABI: u8 = 8;
/// The record in `.nv.compat` of code that runs only on its own architecture, as for `sm_90a`.
const SPECIFIC: [u8; 4] = [2, 9, 1, 0];

pub fn chip(file: &ElfFile64<LittleEndian>) -> Result<Target, Error> {
    let header = file.elf_header();
    let [first, second, ..] = header.e_flags(LittleEndian).to_le_bytes();
    let number = if header.e_ident.abi_version < SECOND_BYTE_ABI { first } else { second };
    let chip = Target::from_elf_number(Vendor::Nvidia, number.into())?;
    let records = file.section_by_name(".nv.compat").and_then(|section| section.data().ok());
    let is_specific = records.is_some_and(|records| records.starts_with(&SPECIFIC));
    Ok(format!("{chip}a").parse().ok().filter(|_| is_specific).unwrap_or(chip))
}
