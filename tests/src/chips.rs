//! The AMD chips that stand for the others in checks and benchmarks.

use gpuisa::amd::op::FLAT_LOAD_B32;
use gpuisa::{Target, Vendor};

/// One chip of each distinct instruction set.
pub const DISTINCT: [Target; 22] = [
    Target::GFX600,
    Target::GFX700,
    Target::GFX803,
    Target::GFX810,
    Target::GFX9_GENERIC,
    Target::GFX900,
    Target::GFX904,
    Target::GFX906,
    Target::GFX908,
    Target::GFX90A,
    Target::GFX9_4_GENERIC,
    Target::GFX942,
    Target::GFX950,
    Target::GFX1010,
    Target::GFX1011,
    Target::GFX1013,
    Target::GFX1030,
    Target::GFX1100,
    Target::GFX1150,
    Target::GFX1201,
    Target::GFX1250,
    Target::GFX1251,
];

/// One chip of each family.
pub const FAMILIES: [Target; 7] = [
    Target::GFX700,
    Target::GFX803,
    Target::GFX90A,
    Target::GFX1030,
    Target::GFX1100,
    Target::GFX1201,
    Target::GFX1250,
];

/// Every AMD chip.
pub fn all() -> impl Iterator<Item = Target> {
    Target::all().filter(|target| target.vendor() == Vendor::Amd)
}

/// Whether LLVM can disassemble the chip's code, which it cannot for gfx6 and gfx7.
pub fn llvm_disassembles(target: Target) -> bool {
    !matches!(target.name().as_bytes(), [.., b'x', b'6' | b'7', _, _])
}

/// Whether the chip has flat addresses, which gfx6 lacks.
pub fn has_flat(target: Target) -> bool {
    target.supports(FLAT_LOAD_B32)
}
