//! A unit becomes a file that says what its kernels need, or is refused.

mod cubins;
mod declared;
mod loadable;
mod start;
