//! The statuses of whole programs, and the guard that every call runs behind.

use std::ffi::c_char;
use std::panic::{AssertUnwindSafe, catch_unwind};

use gpuisa::Target;
use gpuisa_ffi::pointers::{Failure, offer};
use gpuisa_ffi::*;
use gpuisa_program::ErrorKind;

/// The file breaks the rules of its format.
pub const GPUISA_ERROR_DAMAGED: gpuisa_status = 512;
/// The file holds no code that gpuisa reads, or the vendor has no such kind of file.
pub const GPUISA_ERROR_UNSUPPORTED: gpuisa_status = 513;
/// Neither the input nor the caller states the target.
pub const GPUISA_ERROR_NO_TARGET: gpuisa_status = 514;
/// The input is past a stated limit.
pub const GPUISA_ERROR_TOO_LARGE: gpuisa_status = 515;
/// The file would be wrong.
pub const GPUISA_ERROR_REFUSED: gpuisa_status = 516;
/// A bug in gpuisa stopped the call.
pub const GPUISA_ERROR_INTERNAL: gpuisa_status = 517;

/// In place of a target: the one that the input states.
pub const GPUISA_STATED_TARGET: gpuisa_target = 0xffff_ffff;

pub(crate) struct Fault(Box<gpuisa_error>);

pub(crate) type Result<T = ()> = std::result::Result<T, Fault>;

impl Fault {
    pub(crate) fn new(status: gpuisa_status, message: &str) -> Self {
        const CUT: &str = "...";
        let mut error = Failure::BadArgument("").describe();
        let message = match message.len() < GPUISA_MESSAGE_SIZE {
            true => message.to_owned(),
            false => {
                message[..message.floor_char_boundary(GPUISA_MESSAGE_SIZE - 1 - CUT.len())]
                    .to_owned()
                    + CUT
            }
        };
        error.message.iter_mut().zip(message.bytes()).for_each(|(to, byte)| *to = byte as c_char);
        Self(Box::new(gpuisa_error { status, ..error }))
    }
}

impl From<Failure> for Fault {
    fn from(failure: Failure) -> Self {
        Self(Box::new(failure.describe()))
    }
}

impl From<gpuisa::Error> for Fault {
    fn from(error: gpuisa::Error) -> Self {
        Failure::from(error).into()
    }
}

impl From<gpuisa_program::Error> for Fault {
    fn from(error: gpuisa_program::Error) -> Self {
        let status = match error.kind() {
            ErrorKind::Damaged => GPUISA_ERROR_DAMAGED,
            ErrorKind::Unsupported => GPUISA_ERROR_UNSUPPORTED,
            ErrorKind::NoTarget => GPUISA_ERROR_NO_TARGET,
            ErrorKind::NotFound => GPUISA_ERROR_NOT_FOUND,
            ErrorKind::TooLarge => GPUISA_ERROR_TOO_LARGE,
            ErrorKind::BadText => GPUISA_ERROR_SYNTAX,
            _ => GPUISA_ERROR_REFUSED,
        };
        Self::new(status, &error.to_string())
    }
}

/// The status of a call, which fills `error` if it fails. No panic gets past it.
pub(crate) unsafe fn guard(
    error: *mut gpuisa_error,
    call: impl FnOnce() -> Result,
) -> gpuisa_status {
    let outcome = catch_unwind(AssertUnwindSafe(call));
    match outcome.unwrap_or_else(|_| {
        Err(Fault::new(GPUISA_ERROR_INTERNAL, "a bug in gpuisa stopped this call"))
    }) {
        Ok(()) => GPUISA_OK,
        Err(Fault(fault)) => {
            unsafe { offer(error, *fault) };
            fault.status
        }
    }
}

/// `None` for [`GPUISA_STATED_TARGET`].
pub(crate) fn given(target: gpuisa_target) -> Result<Option<Target>> {
    Ok((target != GPUISA_STATED_TARGET).then(|| Target::from_number(target)).transpose()?)
}
