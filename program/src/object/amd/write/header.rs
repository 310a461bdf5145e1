//! What a new code object's header says of its system and its target.

use object::elf::EM_AMDGPU;
use object::write::elf::FileHeader;

use crate::model::Unit;
use crate::model::unit::System;
use crate::object::amd::chip::{OS_HSA, OS_MESA, OS_PAL};

/// The first version of the code object that has generic targets. Its flags have their version here.
pub const FIRST_WITH_GENERICS: u8 = 6;
pub const GENERIC_VERSION: u32 = 0xff << 24;
const CHIP: u32 = 0xff;
/// Where a target ID's flags say that XNACK and SRAM ECC may be on, and where older flags do.
const SETTINGS: [(u32, u32); 2] = [(0x100, 0x100), (0x400, 0x200)];

pub fn header(unit: &Unit, e_type: u16) -> FileHeader {
    let flags = unit.target.elf_flags();
    let settings = SETTINGS.iter().filter(|(new, _)| flags & new != 0);
    let old_flags = settings.fold(flags & CHIP, |all, (_, old)| all | old);
    let (os_abi, abi_version, e_flags) = match unit.system {
        System::Hsa(version @ FIRST_WITH_GENERICS..) => (OS_HSA, version - 2, flags),
        System::Hsa(version) => (OS_HSA, version.saturating_sub(2), flags & !GENERIC_VERSION),
        System::Pal => (OS_PAL, 0, old_flags),
        System::Mesa => (OS_MESA, 0, old_flags),
    };
    FileHeader { os_abi, abi_version, e_type, e_machine: EM_AMDGPU, e_entry: 0, e_flags }
}
