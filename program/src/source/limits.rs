//! The limits on text. Each is far above anything real.

/// The bytes of a line.
pub const LINE_LENGTH: usize = 1 << 20;
/// The bytes of code that a text comes to.
pub const OUTPUT_SIZE: usize = 1 << 30;
/// The links in a chain of symbols that are each assigned from a later one.
pub const SYMBOL_DEPTH: usize = 64;
/// The passes over a text in which each no-op behind a gfx10.1 branch may call for another.
pub const PASSES: usize = 256;
/// The errors after which reading stops.
pub const ERRORS: usize = 10_000;

/// The message for a line past [`LINE_LENGTH`].
pub fn too_long_a_line() -> String {
    format!("this line is longer than the limit of {} MiB", LINE_LENGTH >> 20)
}

pub(crate) fn too_much_code() -> String {
    format!("the code would be larger than the limit of {} GiB", OUTPUT_SIZE >> 30)
}
