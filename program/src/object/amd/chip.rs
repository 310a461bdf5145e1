//! What a code object says of its target.

use gpuisa::{Target, Vendor};
use object::LittleEndian;

use crate::Result;
use crate::error::error;
use crate::model::Section;
use crate::object::elf::Header;

/// From this version of AMD's ABI on, the flags state the settings of a target ID.
const TARGET_ID_ABI: u8 = 2;
/// The mask and the value of each setting that a target's name can state.
const SETTINGS: [(u32, u32, &str); 4] = [
    (0xc00, 0x800, ":sramecc-"),
    (0xc00, 0xc00, ":sramecc+"),
    (0x300, 0x200, ":xnack-"),
    (0x300, 0x300, ":xnack+"),
];

pub fn chip(header: &Header, _sections: &[Section]) -> Result<Target> {
    let (flags, unknown) = (header.e_flags.get(LittleEndian), |why| error!(Unsupported, "{why}"));
    let chip = Target::from_elf_number(Vendor::Amd, (flags as u8).into()).map_err(unknown)?;
    if header.e_ident.abi_version < TARGET_ID_ABI {
        return Ok(chip);
    }
    let settings = SETTINGS.iter().filter(|(mask, value, _)| flags & mask == *value);
    settings.fold(chip.to_string(), |name, (.., text)| name + text).parse().map_err(unknown)
}
