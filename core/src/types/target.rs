//! Targets: a chip, and the modes that change how its code reads.

use core::fmt;

use bitflags::bitflags;
use gpuisa_tables::{
    self as tables, AMD_ISAS, CHIP_ALIASES, CHIP_NAMES, CHIPS, Chip, SASS_ISAS, feature,
};

/// A chip and, on AMD, its wave size.
///
/// ```
/// use gpuisa::{Target, WaveSize};
///
/// assert_eq!(Target::from_name("tonga")?, Target::GFX802);
/// let wide = Target::GFX1100.with_wave_size(WaveSize::Wave64)?;
/// assert_eq!(wide.wave_size(), WaveSize::Wave64);
/// # Ok::<(), gpuisa::Error>(())
/// ```
#[derive(Clone, Copy, Eq)]
#[repr(C)]
pub struct Target {
    pub(super) chip: u8,
    pub(super) modes: Modes,
    /// The chip's features, with `WAVE32` only where that mode is on. Every hot path asks for them.
    conditions: u16,
}

bitflags! {
    /// Departures from a chip's defaults.
    #[derive(Clone, Copy, PartialEq, Eq, Hash)]
    pub(super) struct Modes: u8 {
        const WAVE64 = 1;
        const XNACK_ON = 1 << 1;
        const XNACK_OFF = 1 << 2;
        const SRAMECC_ON = 1 << 3;
        const SRAMECC_OFF = 1 << 4;
    }
}

/// A mode that no number has.
const COMPACT: u8 = 1 << 7;

/// What a target ID can set, in its order: each one's name, the feature that it needs, and the modes for
/// `+` and for `-`.
pub(super) const TARGET_ID_SETTINGS: [(&str, u16, Modes, Modes); 2] = [
    ("sramecc", feature::SRAMECC, Modes::SRAMECC_ON, Modes::SRAMECC_OFF),
    ("xnack", feature::XNACK, Modes::XNACK_ON, Modes::XNACK_OFF),
];

/// Who makes a chip.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Vendor {
    /// GCN, RDNA and CDNA.
    Amd,
    /// SASS.
    Nvidia,
}

/// How many lanes run in step, and so how wide a lane mask is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum WaveSize {
    /// 32 lanes, as in every NVIDIA warp.
    Wave32,
    /// 64 lanes.
    Wave64,
}

impl WaveSize {
    /// 32 or 64.
    pub const fn lanes(self) -> u32 {
        match self {
            Self::Wave32 => 32,
            Self::Wave64 => 64,
        }
    }
}

/// The tables of a target whose family is built in.
#[derive(Clone, Copy)]
pub(crate) enum Isa {
    Amd(&'static tables::amd::Isa),
    Sass(&'static tables::sass::Isa),
}

macro_rules! chips {
    ($($constant:ident $name:literal $number:literal,)*) => {
        $(
            #[doc = concat!("`", $name, "`, in its default modes.")]
            pub const $constant: Self = Self::new($number, Modes::empty());
        )*
    };
}

impl Target {
    tables::for_each_chip!(chips);

    pub(super) const fn new(chip: u8, modes: Modes) -> Self {
        let features = match CHIPS.split_at_checked(chip as usize) {
            Some((_, [found, ..])) => found.features,
            _ => 0,
        };
        let off = if modes.contains(Modes::WAVE64) { feature::WAVE32 } else { 0 };
        Self { chip, modes, conditions: features & !off }
    }

    /// Every chip whose family is built in, in its default modes.
    pub fn all() -> impl DoubleEndedIterator<Item = Self> + Clone {
        Self::known().filter(|target| target.isa().is_some())
    }

    pub(super) fn known() -> impl DoubleEndedIterator<Item = Self> + Clone {
        (0..CHIPS.len() as u8).map(|chip| Self::new(chip, Modes::empty()))
    }

    /// The `e_flags` of an ELF file for it: of a code object of version 4 or later, or of a cubin as
    /// CUDA 13 writes it.
    pub fn elf_flags(self) -> u32 {
        const GENERIC_VERSION_1: u32 = 1 << 24;
        const SETTING_SHIFTS: [u32; 2] = [10, 8];
        let number = u32::from(self.chip().elf_number);
        if self.vendor() == Vendor::Nvidia {
            return cubin_flags(number);
        }
        let settings = TARGET_ID_SETTINGS.iter().zip(SETTING_SHIFTS);
        let flags = settings.fold(number, |flags, (&(_, feature, on, off), shift)| {
            let state = match self.modes {
                modes if modes.contains(on) => 3,
                modes if modes.contains(off) => 2,
                _ => u32::from(self.has(feature)),
            };
            flags | state << shift
        });
        if self.name().ends_with("-generic") { flags | GENERIC_VERSION_1 } else { flags }
    }

    /// The chip and its modes as one number, which depends on neither the release nor the Cargo
    /// features. The low 16 bits are the chip.
    pub const fn number(self) -> u32 {
        self.chip as u32 | ((self.modes.bits() & !COMPACT) as u32) << 16
    }

    /// For tests of law 6: the same target, on which only the compact build answers.
    #[doc(hidden)]
    pub const fn compact(self) -> Self {
        Self { modes: self.modes.union(Modes::from_bits_retain(COMPACT)), ..self }
    }

    /// Its place in the fast tables, or one past them.
    #[cfg(feature = "fast")]
    #[doc(hidden)]
    pub const fn fast_number(self) -> usize {
        let modes = u16::from_le_bytes([u8::MAX, Modes::WAVE64.bits() | COMPACT]);
        (u16::from_le_bytes([self.chip, self.modes.bits()]) & modes) as usize
    }

    pub(crate) const fn chip_number(self) -> u8 {
        self.chip
    }

    /// Its [`number`](Self::number) in fewer bits.
    #[cfg(feature = "text")]
    pub(crate) const fn pack(self) -> u16 {
        u16::from_le_bytes([self.chip, self.modes.bits() & !COMPACT])
    }

    #[cfg(feature = "text")]
    pub(crate) const fn unpack(packed: u16) -> Self {
        Self::new(packed as u8, Modes::from_bits_retain((packed >> 8) as u8))
    }

    /// Whether a faulting access may be replayed: the chip can, and the target ID does not say `xnack-`.
    pub fn may_replay(self) -> bool {
        self.has(feature::XNACK) && !self.modes.contains(Modes::XNACK_OFF)
    }

    /// Whether the chip mishandles a branch whose offset is 0x3f words, as gfx10.1 does.
    pub fn has_offset_3f_bug(self) -> bool {
        self.has(feature::OFFSET_3F_BUG)
    }

    /// The chip's name, without modes.
    pub fn name(self) -> &'static str {
        CHIP_NAMES.get(usize::from(self.chip)).copied().unwrap_or("")
    }

    /// The chip's other names.
    pub fn aliases(self) -> &'static [&'static str] {
        CHIP_ALIASES.get(usize::from(self.chip)).copied().unwrap_or(&[])
    }

    /// Who makes the chip.
    pub fn vendor(self) -> Vendor {
        if self.has(feature::SASS) { Vendor::Nvidia } else { Vendor::Amd }
    }

    /// The multiple of bytes that every instruction's address and length are: 4, or 16 in SASS.
    pub fn instruction_alignment(self) -> usize {
        match self.vendor() {
            Vendor::Amd => 4,
            Vendor::Nvidia => 16,
        }
    }

    /// The wave size that code is read and written for. It defaults to 32 where the chip has both.
    pub fn wave_size(self) -> WaveSize {
        match self.has(feature::WAVE32) || self.vendor() == Vendor::Nvidia {
            true => WaveSize::Wave32,
            false => WaveSize::Wave64,
        }
    }

    /// The suitable target whose name starts most like this one's, for a message.
    pub(crate) fn nearest(self, suits: impl FnMut(&Self) -> bool) -> Option<Self> {
        let likeness = |other: &Self| {
            self.name()
                .bytes()
                .zip(other.name().bytes())
                .take_while(|(own, its)| own == its)
                .count()
        };
        Self::all().rev().filter(suits).max_by_key(likeness)
    }

    pub(super) fn chip(self) -> &'static Chip {
        let [first, ..] = &CHIPS;
        CHIPS.get(usize::from(self.chip)).unwrap_or(first)
    }

    pub(crate) fn conditions(self) -> u16 {
        self.conditions
    }

    pub(crate) fn has(self, feature: u16) -> bool {
        self.conditions & feature != 0
    }

    /// Inlined, an empty array lets the optimiser drop the code of a vendor whose families are all off.
    #[inline(always)]
    pub(crate) fn isa(self) -> Option<Isa> {
        let chip = usize::from(self.chip);
        match AMD_ISAS.get(chip) {
            Some(&Some(isa)) => Some(Isa::Amd(isa)),
            _ => SASS_ISAS.get(chip)?.map(Isa::Sass),
        }
    }
}

/// NVIDIA documents only the SM number. The other bits are those that ptxas writes.
fn cubin_flags(sm: u32) -> u32 {
    0x0600_0000 | sm << 8 | if sm < 100 { 4 } else { 2 }
}

impl PartialEq for Target {
    fn eq(&self, other: &Self) -> bool {
        self.number() == other.number()
    }
}

impl core::hash::Hash for Target {
    fn hash<H: core::hash::Hasher>(&self, state: &mut H) {
        self.number().hash(state);
    }
}

/// The name that [`Target::from_name`] reads. The wave size is not part of it.
impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(self.name())?;
        TARGET_ID_SETTINGS.iter().try_for_each(|&(name, _, on, off)| {
            match self.modes & (on | off) {
                set if set.is_empty() => Ok(()),
                set => write!(f, ":{name}{}", if set == on { '+' } else { '-' }),
            }
        })
    }
}

impl fmt::Debug for Target {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{self}{}", if self.modes.contains(Modes::WAVE64) { " wave64" } else { "" })
    }
}
