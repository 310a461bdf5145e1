//! Choosing a target by name, number or mode, and the errors for what a target lacks.

use gpuisa_tables::{CHIPS, feature};

use super::error::Detail;
use super::target::{Isa, Modes, TARGET_ID_SETTINGS};
use crate::{Error, ErrorKind, Opcode, Target, Vendor, WaveSize};

impl Target {
    /// The target that its vendor spells so: `gfx1100`, `tonga`, `gfx801:xnack-`, `sm_90a`, `SM90`.
    pub fn from_name(name: &str) -> Result<Self, Error> {
        let mut parts = name.as_bytes().split(|&byte| byte == b':');
        let chip = parts.next().unwrap_or_default();
        let is_chip = |known: &&str| known.as_bytes().eq_ignore_ascii_case(chip);
        let mut target = Self::known()
            .find(|target| is_chip(&target.name()) || target.aliases().iter().any(is_chip))
            .ok_or(Error::new(ErrorKind::UnknownTarget, "unknown target"))?;
        for setting in parts {
            let mode = TARGET_ID_SETTINGS.iter().find_map(|&(name, _, on, off)| {
                match setting.strip_prefix(name.as_bytes())? {
                    b"+" => Some(on),
                    b"-" => Some(off),
                    _ => None,
                }
            });
            target.modes |= mode.unwrap_or(Modes::all());
            if !target.has_its_settings() {
                let message = "{} has no such target feature, or it is set both ways";
                return Err(Error::new(ErrorKind::UnknownTarget, message).with(target));
            }
        }
        target.require_isa().map(|_| target)
    }

    /// The chip that an ELF header's flags name: by `EF_AMDGPU_MACH`, or by a cubin's SM number.
    pub fn from_elf_number(vendor: Vendor, number: u32) -> Result<Self, Error> {
        let unknown = Error::new(ErrorKind::UnknownTarget, "unknown target, number {} in ELF");
        let target = Self::known()
            .find(|target| target.vendor() == vendor && number == target.chip().elf_number.into())
            .ok_or(unknown.with(number))?;
        target.require_isa().map(|_| target)
    }

    /// The inverse of [`number`](Self::number). It takes wave64 for any chip that has it.
    #[inline]
    pub fn from_number(number: u32) -> Result<Self, Error> {
        match u8::try_from(number).map(|chip| Self::new(chip, Modes::empty())) {
            Ok(target) if target.isa().is_some() => Ok(target),
            _ => Self::with_modes(number),
        }
    }

    #[inline(never)]
    fn with_modes(number: u32) -> Result<Self, Error> {
        let unknown = || {
            Error::new(ErrorKind::UnknownTarget, "no target has the number {}")
                .with(Detail::Hex(number.into()))
        };
        let chip =
            u8::try_from(number & 0xffff).ok().filter(|&chip| usize::from(chip) < CHIPS.len());
        let modes = u8::try_from(number >> 16).ok().and_then(Modes::from_bits);
        let (chip, modes) = chip.zip(modes).ok_or_else(unknown)?;
        let target = Self::new(chip, modes - Modes::WAVE64);
        if !target.has_its_settings() {
            return Err(unknown());
        }
        target.require_isa()?;
        match modes.contains(Modes::WAVE64) {
            true => target.with_wave_size(WaveSize::Wave64),
            false => Ok(target),
        }
    }

    /// Whether the chip has each feature that its target ID sets, and none is set both ways.
    fn has_its_settings(self) -> bool {
        TARGET_ID_SETTINGS.iter().all(|&(_, feature, on, off)| {
            !self.modes.contains(on | off)
                && (self.has(feature) || !self.modes.intersects(on | off))
        })
    }

    /// This target with another wave size, if the chip has it.
    pub fn with_wave_size(mut self, size: WaveSize) -> Result<Self, Error> {
        if self.chip().features & (feature::WAVE32 | feature::NO_WAVE64) == feature::WAVE32 {
            self.modes.set(Modes::WAVE64, size == WaveSize::Wave64);
            self = Self::new(self.chip, self.modes);
        } else if size != self.wave_size() {
            return Err(Error::new(ErrorKind::UnknownTarget, "{} has no such wave size").with(self));
        }
        Ok(self)
    }

    /// The error for an opcode that this target does not have.
    #[cold]
    pub(crate) fn lacks(self, opcode: Opcode) -> Error {
        let error = Error::new(ErrorKind::NotOnTarget, "{} does not have {}{}").with(self);
        error.with(Detail::Opcode(self, opcode)).with(Detail::Elsewhere(self, opcode))
    }

    #[inline(always)]
    pub(crate) fn require_isa(self) -> Result<Isa, Error> {
        match self.isa() {
            Some(isa) => Ok(isa),
            None => Err(self.left_out()),
        }
    }

    fn left_out(self) -> Error {
        let message = "this build leaves out {}: turn on its Cargo feature";
        Error::new(ErrorKind::UnknownTarget, message).with(self)
    }
}

impl core::str::FromStr for Target {
    type Err = Error;

    fn from_str(name: &str) -> Result<Self, Error> {
        Self::from_name(name)
    }
}
