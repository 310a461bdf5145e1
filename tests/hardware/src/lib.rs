//! What the builder of the cases and their runner agree on.
//!
//! A case is a folder with a cubin for each architecture, such as `sm_90.cubin`, and two more files. Its
//! kernel takes pointers to the input and to the output, and runs as one block.

use std::ffi::CStr;

/// The kernel's name.
pub const KERNEL: &CStr = c"check";
/// The threads of its block.
pub const THREADS: u32 = 32;
/// The file with the input.
pub const INPUT: &str = "input";
/// The file with the output that the host has worked out.
pub const EXPECTED: &str = "expected";
