//! What a caller knows of the code beside what its file says.

use gpuisa::{Target, WaveSize};

use crate::Result;
use crate::error::error;

/// How to read code.
#[derive(Clone, Copy, Debug, Default)]
#[non_exhaustive]
pub struct Options {
    /// The chip. Raw code needs it, and it overrules a file's.
    pub target: Option<Target>,
    /// Whether waves have 64 lanes wherever the input does not say.
    pub wave64: bool,
}

impl Options {
    /// For code of this chip.
    pub fn of(target: impl Into<Option<Target>>) -> Self {
        Self { target: target.into(), ..Self::default() }
    }

    /// `target` in the wave size that they ask for.
    pub fn in_wave_size(&self, target: Target) -> Result<Target> {
        let size = if self.wave64 { WaveSize::Wave64 } else { target.wave_size() };
        target.with_wave_size(size).map_err(|why| error!(Unsupported, "{why}"))
    }
}
