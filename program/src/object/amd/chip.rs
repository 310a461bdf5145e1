//! What a code object says of its target.

use gpuisa::{Target, Vendor};
use object::LittleEndian;

use super::metadata::Metadata;
use super::notes::{ISA_NAME, ISA_VERSION, notes};
use crate::Result;
use crate::error::error;
use crate::model::Section;
use crate::object::elf::Header;
use crate::object::field::{Field, field};

/// The systems in `EI_OSABI`.
pub const OS_HSA: u8 = 64;
pub const OS_PAL: u8 = 65;
pub const OS_MESA: u8 = 66;
/// From this version of AMD's ABI on, the flags state the settings of a target ID.
const TARGET_ID_ABI: u8 = 2;
/// The mask and the value of each setting that a target's name can state.
const SETTINGS: [(u32, u32, &str); 4] = [
    (0xc00, 0x800, ":sramecc-"),
    (0xc00, 0xc00, ":sramecc+"),
    (0x300, 0x200, ":xnack-"),
    (0x300, 0x300, ":xnack+"),
];
/// With all its settings.
const LONGEST_NAME: usize = 64;

// In version 2's note:
const MAJOR: Field = field(4, 4);
const MINOR: Field = field(8, 4);
const STEPPING: Field = field(12, 4);
/// The numbers that it has for a chip beside that chip's own, mostly to tell that XNACK is on.
const RENUMBERED: [(&str, &str); 6] = [
    ("gfx800", "gfx802"),
    ("gfx804", "gfx803"),
    ("gfx901", "gfx900"),
    ("gfx903", "gfx902"),
    ("gfx905", "gfx904"),
    ("gfx907", "gfx906"),
];

pub fn chip(header: &Header, sections: &[Section]) -> Result<Target> {
    let flags = header.e_flags.get(LittleEndian);
    let unknown = || {
        let name = chip_name(header, sections);
        error!(Unsupported, "it is for an unknown target, {}", name.escape_debug())
    };
    let chip = Target::from_elf_number(Vendor::Amd, (flags as u8).into()).ok();
    if header.e_ident.abi_version < TARGET_ID_ABI {
        return chip.or_else(|| numbered_name(sections)?.parse().ok()).ok_or_else(unknown);
    }
    let settings = SETTINGS.iter().filter(|(mask, value, _)| flags & mask == *value);
    let name = settings.fold(chip.ok_or_else(unknown)?.to_string(), |name, (.., text)| name + text);
    name.parse().map_err(|why| error!(Unsupported, "{name}: {why}"))
}

/// For a chip that gpuisa lacks: what the notes call it, or else its number.
pub fn chip_name(header: &Header, sections: &[Section]) -> String {
    let in_metadata = || {
        let metadata = Metadata::read(sections).ok()?;
        metadata.get("amdhsa.target").find_map(|it| Some(it.value.as_str()?.to_owned()))
    };
    let in_note =
        || Some(String::from_utf8_lossy(notes(sections, ISA_NAME).ok()?.first()?.contents).into());
    let behind_triple = |id: String| Some(id.split_once("--")?.1.trim_end_matches('\0').to_owned());
    let is_its_own = |name: &String| name.len() <= LONGEST_NAME && name.parse::<Target>().is_err();
    let name =
        in_metadata().or_else(in_note).and_then(behind_triple).or_else(|| numbered_name(sections));
    let number = header.e_flags.get(LittleEndian) as u8;
    name.filter(is_its_own).unwrap_or_else(|| format!("number {number} in ELF"))
}

/// The major, the minor and the stepping in a chip's name. gfx90a is 9.0.10, and gfx9-4-generic is 9.4.
pub fn version(name: &str) -> Option<[Option<i64>; 3]> {
    let name = name.strip_prefix("gfx")?;
    let [major, minor, stepping] = match name.strip_suffix("-generic") {
        Some(family) => {
            let (major, minor) = family.split_once('-').unwrap_or((family, "0"));
            [major, minor, ""]
        }
        None => {
            let (major, rest) = name.split_at(name.len() - 2);
            [major, &rest[..1], &rest[1..]]
        }
    };
    Some([major.parse().ok(), minor.parse().ok(), i64::from_str_radix(stepping, 16).ok()])
}

/// The first code objects have no chip in their flags, only in a note.
fn numbered_name(sections: &[Section]) -> Option<String> {
    let note = notes(sections, ISA_VERSION).ok()?.first()?.contents;
    let [major, minor, stepping] = [MAJOR, MINOR, STEPPING].map(|it| it.get(note).ok());
    let name = format!("gfx{}{}{:x}", major?, minor?, stepping?);
    Some(RENUMBERED.iter().find(|(old, _)| *old == name).map_or(name, |(_, new)| (*new).into()))
}
