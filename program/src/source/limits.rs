//! The limits on text. Each is far above anything real.

/// The bytes of a line.
pub const LINE_LENGTH: usize = 1 << 20;
/// The bytes of code and data that a text comes to.
pub const OUTPUT_SIZE: usize = 1 << 30;
/// The links in a chain of symbols that are each assigned from a later one.
pub const SYMBOL_DEPTH: usize = 64;
/// The passes over a text in which each no-op behind a gfx10.1 branch may call for another.
pub const PASSES: usize = 256;
/// How deep macros, repetitions and included files nest, all together.
pub const NESTING: usize = 100;
/// The bytes of text that those come to. Each line, and each symbol that they define, counts for some more.
pub const EXPANSION: usize = 512 << 20;
/// The parameters of a macro.
pub const PARAMETERS: usize = 256;
/// The bytes that `.print` says.
pub const PRINTED: usize = 16 << 20;
/// The errors after which reading stops.
pub const ERRORS: usize = 10_000;

/// The message for a line past [`LINE_LENGTH`].
pub fn too_long_a_line() -> String {
    format!("this line is longer than the limit of {} MiB", LINE_LENGTH >> 20)
}

pub(crate) fn too_much_code() -> String {
    format!("the code would be larger than the limit of {} GiB", OUTPUT_SIZE >> 30)
}

pub(crate) fn too_much_expansion() -> String {
    format!("macros, repetitions and includes would pass the limit of {} MiB", EXPANSION >> 20)
}
