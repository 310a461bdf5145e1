//! The names of chips and of systems.

use gpuisa::Target;

use crate::model::unit::System;

/// The target of this name, or a message that tells how to find the right name.
pub fn target_named(name: &str) -> Result<Target, String> {
    Target::from_name(name).map_err(|error| format!("{error}; `gpuisa targets` lists them"))
}

/// That of a triple such as `amdgcn-amd-amdhsa`, which a chip may follow.
pub fn system_of(triple: &str) -> System {
    match &*triple.split('-').nth(2).unwrap_or_default().to_ascii_lowercase() {
        "amdhsa" => System::DEFAULT,
        "amdpal" => System::Pal,
        _ => System::Mesa,
    }
}
