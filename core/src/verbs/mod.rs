//! What a caller does with an instruction. Each verb passes the work on to the target's vendor.

pub(crate) mod arguments;
pub(crate) mod build;
pub(crate) mod decode;
mod encode;
#[cfg(feature = "fast")]
#[doc(hidden)]
pub mod fast;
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

/// Returns `$answer` if the fast build is there, and its verb gives something. That gets the target's index first.
/// Without an answer, the verb has all answers.
macro_rules! try_fast {
    ($target:expr, $verb:ident($($argument:expr),*)) => {
        #[cfg(feature = "fast")]
        if let Some(Some(index)) = gpuisa_tables::amd::fast::INDEXES.get($target.fast_number()) {
            return $crate::amd::fast::$verb(index, $($argument),*);
        } else if let Some(Some(index)) = gpuisa_tables::sass::fast::INDEXES.get($target.fast_number()) {
            return $crate::sass::fast::$verb(index, $($argument),*);
        }
    };
    ($target:expr, $verb:ident($($argument:expr),*), $found:pat => $answer:expr) => {
        #[cfg(feature = "fast")]
        if let Some(Some(index)) = gpuisa_tables::amd::fast::INDEXES.get($target.fast_number()) {
            if let Some($found) = $crate::amd::fast::$verb(index, $($argument),*) {
                return $answer;
            }
        } else if let Some(Some(index)) = gpuisa_tables::sass::fast::INDEXES.get($target.fast_number())
            && let Some($found) = $crate::sass::fast::$verb(index, $($argument),*)
        {
            return $answer;
        }
    };
}
pub(crate) use try_fast;
