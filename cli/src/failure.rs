//! The ways in which a command ends badly, and the exit status of each.

use std::{fmt, io};

use gpuisa_program::ErrorKind;

use crate::diagnostic;

pub const SUCCESS: u8 = 0;
const BAD_INPUT: u8 = 1;
const BAD_USAGE: u8 = 2;

/// The failures that need more than a message. Any other error is bad input.
#[derive(Debug)]
pub enum Failure {
    /// The command line is at fault.
    Usage(String),
    /// The input is at fault, and each fault has been shown.
    Reported,
}

impl Failure {
    pub fn no_target() -> Self {
        Self::Usage("the input does not state its target: give --target, such as gfx1100".into())
    }
}

impl fmt::Display for Failure {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.write_str(match self {
            Self::Usage(message) => message,
            Self::Reported => "the input has errors",
        })
    }
}

impl std::error::Error for Failure {}

/// Whether the reader has all that it wants, as with `| head`.
pub fn is_closed_pipe(error: &anyhow::Error) -> bool {
    error.downcast_ref().map(io::Error::kind) == Some(io::ErrorKind::BrokenPipe)
}

/// Tells the user what they do not know yet, and gives the exit status.
pub fn report(error: anyhow::Error) -> u8 {
    if is_closed_pipe(&error) {
        return SUCCESS;
    }
    let lacks_target =
        error.downcast_ref().map(gpuisa_program::Error::kind) == Some(ErrorKind::NoTarget);
    let error = if lacks_target { Failure::no_target().into() } else { error };
    let status = match error.downcast_ref() {
        Some(Failure::Reported) => return BAD_INPUT,
        Some(Failure::Usage(_)) => BAD_USAGE,
        None => BAD_INPUT,
    };
    diagnostic::error(format_args!("{error:#}"));
    status
}
