//! Another Rust static library, with all of std.

#[unsafe(no_mangle)]
extern "C" fn other_digits(number: u32) -> usize {
    number.to_string().len()
}
