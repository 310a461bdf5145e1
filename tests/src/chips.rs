//! The chips that stand for the others in checks and benchmarks.

use std::fmt;

use gpuisa::amd::op::FLAT_LOAD_B32;
use gpuisa::{Target, Vendor, WaveSize};

/// One chip of each distinct instruction set.
pub const DISTINCT: [Target; 25] = [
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
    Target::GFX1170,
    Target::GFX1201,
    Target::GFX12_5_GENERIC,
    Target::GFX1250_STRICT,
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

/// The chips with vectors in `tests/vectors`: one of each family, and those with many opcodes of their own.
pub fn recorded() -> impl Iterator<Item = Target> {
    FAMILIES.into_iter().chain([Target::GFX950, Target::GFX1170]).chain(architectures())
}

/// NVIDIA's chips without a suffix. One such as `sm_90a` has the instructions of its architecture.
pub fn architectures() -> impl Iterator<Item = Target> {
    Target::all()
        .filter(|chip| chip.vendor() == Vendor::Nvidia && !chip.name().ends_with(['a', 'f']))
}

/// A version of LLVM that serves as an oracle.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Llvm {
    /// Debian's, with all its tools.
    V22,
    /// The assembler of the development branch, and nothing else of it.
    V24,
}

impl Llvm {
    /// Oldest first.
    pub const ALL: [Self; 2] = [Self::V22, Self::V24];

    /// The one whose bytes we write for the chip.
    pub fn oldest_with(target: Target) -> Self {
        if Self::V22.knows(target) { Self::V22 } else { Self::V24 }
    }

    /// Whether it has the chip.
    pub fn knows(self, target: Target) -> bool {
        let is_among = |chips: &[Target]| chips.iter().any(|chip| chip.name() == target.name());
        target.vendor() == Vendor::Amd
            && !is_among(DROPPED_BEFORE_22)
            && (self == Self::V24 || !is_among(ADDED_AFTER_22))
    }
}

impl fmt::Display for Llvm {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(if *self == Self::V22 { "LLVM 22" } else { "LLVM 24" })
    }
}

const DROPPED_BEFORE_22: &[Target] = &[Target::GFX940, Target::GFX941];
const ADDED_AFTER_22: &[Target] = &[
    Target::GFX1154,
    Target::GFX1170,
    Target::GFX1171,
    Target::GFX1172,
    Target::GFX11_7_GENERIC,
    Target::GFX1250_STRICT,
    Target::GFX12_5_GENERIC,
];

/// The chip itself if LLVM 22 has it, and otherwise those of which it has its instructions.
pub fn relatives_in_llvm_22(target: Target) -> Vec<Target> {
    let relatives = match target.name() {
        _ if Llvm::V22.knows(target) => return vec![target],
        name if name.starts_with("gfx11") => vec![Target::GFX1150, Target::GFX1201],
        _ => vec![Target::GFX1250],
    };
    relatives.into_iter().flat_map(|chip| chip.with_wave_size(target.wave_size())).collect()
}

/// Every AMD chip that LLVM 22 has.
pub fn all() -> impl Iterator<Item = Target> {
    Target::all().filter(|&target| Llvm::V22.knows(target))
}

/// Whether LLVM 22 can disassemble the chip's code, which it cannot for gfx6 and gfx7.
pub fn llvm_disassembles(target: Target) -> bool {
    Llvm::V22.knows(target) && !matches!(target.name().as_bytes(), [.., b'x', b'6' | b'7', _, _])
}

/// Whether the chip has flat addresses, which gfx6 lacks.
pub fn has_flat(target: Target) -> bool {
    target.supports(FLAT_LOAD_B32)
}

/// What LLVM's `-mattr` needs for the target's wave size.
pub fn wave_attribute(target: Target) -> &'static str {
    if target.wave_size() == WaveSize::Wave64 { "+wavefrontsize64" } else { "" }
}
