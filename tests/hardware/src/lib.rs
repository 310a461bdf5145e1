//! What the builder of the cases and their runner agree on.
//!
//! A case is a folder with a cubin for each architecture, such as `sm_90.cubin`, and its data. Its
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
/// The file of a profiled case with what its counters must come to, from 0.
pub const COUNTS: &str = "counts";
/// Their address in such a cubin. The runner puts the real one in its place, which only it knows.
pub const COUNTERS: u64 = 0x7a5a_1234_5a5a_0000;
