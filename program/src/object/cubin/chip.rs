//! What a cubin says of its target.

use gpuisa::{Target, Vendor};
use gpuisa_tables::cubin::{self, Cubin};
use object::LittleEndian;

use crate::Result;
use crate::error::error;
use crate::model::Section;
use crate::object::elf::Header;

/// From this version of the ABI on, the SM number is the second byte of the flags, and not the first.
const SECOND_BYTE_ABI: u8 = 8;
/// Code that runs only on its own architecture, as for `sm_90a`, has this flag beside the SM number in CUDA 12.
const SPECIFIC_FLAG: u8 = 8;
/// In CUDA 13 it has this record in `.nv.compat`.
const SPECIFIC: [u8; 4] = [2, cubin::compat::CUDA_ACCELERATOR_TARGET, 1, 0];
/// In `e_flags`: ptxas sets the first where it writes Mercury sections, and the second where it does not.
const WITH_MERCURY: u32 = 2;
const SASS_ONLY: u32 = 4;

pub fn chip(header: &Header, sections: &[Section]) -> Result<Target> {
    let [first, second, ..] = header.e_flags.get(LittleEndian).to_le_bytes();
    let (number, flags) = if is_old_abi(header) { (first, second) } else { (second, first) };
    let chip = Target::from_elf_number(Vendor::Nvidia, number.into());
    let chip = chip.map_err(|why| error!(Unsupported, "{why}"))?;
    let records = sections.iter().find(|section| section.name.as_deref() == Some(".nv.compat"));
    let is_specific = flags & SPECIFIC_FLAG != 0
        || records.is_some_and(|records| records.bytes.starts_with(&SPECIFIC));
    Ok(format!("{chip}a").parse().ok().filter(|_| is_specific).unwrap_or(chip))
}

/// For a chip that gpuisa lacks.
pub fn chip_name(header: &Header) -> String {
    let [first, second, ..] = header.e_flags.get(LittleEndian).to_le_bytes();
    format!("sm_{}", if is_old_abi(header) { first } else { second })
}

/// Whether it is laid out as CUDA 11 does it, and CUDA 12 for chips before sm_100.
pub fn is_old_abi(header: &Header) -> bool {
    header.e_ident.abi_version < SECOND_BYTE_ABI
}

/// The `e_flags` of a cubin that has its code only as SASS.
pub fn without_mercury(flags: u32) -> u32 {
    flags & !WITH_MERCURY | SASS_ONLY
}

/// The 90 of sm_90a.
pub fn sm_number(target: Target) -> u8 {
    target.elf_flags().to_le_bytes()[1]
}

/// What `tables/spec/cubin.txt` says of it.
pub fn facts(target: Target) -> Result<&'static Cubin> {
    cubin::of_chip(target.number()).ok_or_else(|| error!(Unsupported, "{target} has no cubins"))
}
