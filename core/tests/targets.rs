//! Targets by name and by number.

#![cfg(all(feature = "all-families", feature = "text"))]

use gpuisa::{ErrorKind, Target, WaveSize};

#[test]
fn a_target_id_takes_only_the_chips_features_and_each_one_way() {
    let target = Target::from_name("gfx90a:xnack-:sramecc+").unwrap();
    assert_eq!(target.to_string(), "gfx90a:sramecc+:xnack-");
    for name in ["gfx90a:xnack+:xnack-", "gfx90a:xnack", "gfx90a:fast+", "gfx1100:xnack+", "gfx91"]
    {
        assert_eq!(Target::from_name(name).unwrap_err().kind(), ErrorKind::UnknownTarget, "{name}");
    }
}

#[test]
fn a_number_keeps_the_modes_and_gives_no_chip_one_that_it_lacks() {
    let replaying = Target::from_name("gfx90a:xnack+").unwrap();
    let wide = Target::GFX1100.with_wave_size(WaveSize::Wave64).unwrap();
    for (target, other_chip) in [(replaying, Target::GFX1100), (wide, Target::GFX1250)] {
        assert_eq!(Target::from_number(target.number()), Ok(target));
        let mixed = target.number() & !0xffff | other_chip.number();
        assert_eq!(Target::from_number(mixed).unwrap_err().kind(), ErrorKind::UnknownTarget);
    }
}

#[test]
fn elf_flags_are_those_of_llvm_mc_and_ptxas() {
    for (name, flags) in [
        ("gfx1100", 0x41),
        ("gfx90a", 0x53f),
        ("gfx90a:sramecc+:xnack-", 0xe3f),
        ("gfx9-generic", 0x100_0151),
        ("sm_90a", 0x600_5a04),
        ("sm_120", 0x600_7802),
    ] {
        assert_eq!(Target::from_name(name).unwrap().elf_flags(), flags, "{name}");
    }
}
