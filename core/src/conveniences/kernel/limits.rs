//! What the spec says of a target's kernels, and the error for going past it.

use gpuisa_tables::amd::{KERNELS, Kernel};

use crate::types::target::Isa;
use crate::{Error, ErrorKind, Target};

pub(super) fn facts(target: Target) -> Result<&'static Kernel, Error> {
    let kernel = match target.require_isa()? {
        Isa::Amd(isa) => KERNELS.get(usize::from(isa.number)),
        Isa::Sass(_) => None,
    };
    kernel.ok_or_else(|| Error::new(ErrorKind::NotOnTarget, "{} has no AMD kernels").with(target))
}

pub(super) fn at_most(name: &'static &'static str, value: u32, most: u32) -> Result<(), Error> {
    if value <= most {
        return Ok(());
    }
    let message = "{} would be {}, but goes only up to {}";
    Err(Error::new(ErrorKind::DoesNotFit, message).with(name).with(value).with(most))
}
