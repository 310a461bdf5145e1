//! What the hardware leaves to the code: AMD's wait counts, wait states and errata, and SASS's barriers and stalls.
//!
//! A [`Tracker`] finds what is missing in a stream of instructions. Lent to an [`Assembler`](crate::Assembler), it
//! puts that in. Cache flushes, fences and SASS's asynchronous groups (`LDGSTS`, warpgroup matrices, TMA) stay the
//! caller's.
//!
//! ```
//! use gpuisa::amd::{Off, op::*, v};
//! use gpuisa::hazard::{Kind, Start, Tracker};
//! use gpuisa::{Target, build};
//!
//! let (target, mut found) = (Target::GFX1100, None);
//! let mut tracker = Tracker::new(target, Start::Kernel)?;
//! tracker.step(&build(target, GLOBAL_LOAD_B32, (v(0), v(2).span(2), Off))?, 0, |_| {});
//! tracker.step(&build(target, V_MOV_B32, (v(1), v(0)))?, 8, |hazard| found = Some(hazard));
//! assert_eq!(found.map(|it| (it.kind, it.producer, it.register)), Some((Kind::Wait, Some(0), Some(v(0)))));
//! # Ok::<(), gpuisa::Error>(())
//! ```

// For `gpuisa-program`, which mends over a flow graph.
#[doc(hidden)]
pub mod amd;
mod finding;
mod list;
#[doc(hidden)]
pub mod sass;
mod tracker;

pub use finding::{Hazard, Kind, Start};
#[doc(hidden)]
pub use tracker::ByVendor;
pub use tracker::Tracker;
