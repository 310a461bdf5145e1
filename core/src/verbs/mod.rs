//! What a caller does with an instruction. Each verb passes the work on to the target's vendor.

pub(crate) mod arguments;
pub(crate) mod build;
pub(crate) mod decode;
mod encode;
#[cfg(feature = "fast")]
pub(crate) mod fast;
mod forms;
#[cfg(feature = "arbitrary")]
mod generate;
mod inspect;
#[cfg(feature = "defmt")]
mod logging;
mod message;
mod operands;
pub(crate) mod output;
#[cfg(feature = "text")]
mod parse;
#[cfg(feature = "text")]
mod print;

/// Calls the function of this name in the target's vendor module, with its tables first.
macro_rules! dispatch {
    ($isa:expr, $($path:ident)::+ ($($argument:expr),*)) => {
        match $isa {
            $crate::types::target::Isa::Amd(isa) => $crate::amd::$($path)::+(isa, $($argument),*),
            $crate::types::target::Isa::Sass(isa) => $crate::sass::$($path)::+(isa, $($argument),*),
        }
    };
}
pub(crate) use dispatch;

/// Returns `$answer` if the fast build is there, and its verb gives something.
macro_rules! try_fast {
    ($verb:ident($($argument:expr),*), $found:pat => $answer:expr) => {
        #[cfg(feature = "fast")]
        if let Some($found) = $crate::verbs::fast::$verb($($argument),*) {
            return $answer;
        }
    };
}
pub(crate) use try_fast;
