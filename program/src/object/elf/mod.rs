//! What AMD's and NVIDIA's ELF files have in common.

mod image;
pub mod plan;
mod relocations;
mod sections;
mod segments;
mod symbols;

pub use image::Image;
pub use sections::{Header, SHARING, header, raw_section, sections};
pub use symbols::STT_AMDGPU_HSA_KERNEL;
pub use symbols::{entries, main_symbols};
