//! How many VGPRs each wave can have if a whole workgroup is to run at once.

use gpuisa::WaveSize;
use gpuisa::amd::kernel::{Descriptor, field};

/// The VGPRs of one SIMD, and how many of them a wave gets at a time.
type File = (u64, u64);

const GCN: File = (256, 4);
/// Where the AGPRs share it.
const UNIFIED: File = (512, 8);
/// These are for 32 lanes, and go by how a chip's name starts. They give the occupancy that llc does.
const RDNA: File = (1024, 16);
const RDNA_EXCEPTIONS: [(&[&str], File); 2] = [
    (&["gfx101", "gfx10-1-"], (1024, 8)),
    (&["gfx1100", "gfx1101", "gfx1151", "gfx120", "gfx12-"], (1536, 24)),
];

pub fn most_vgprs(descriptor: &Descriptor, workgroup_size: u64) -> u64 {
    let target = descriptor.target();
    let lanes = if target.wave_size() == WaveSize::Wave32 { 32 } else { 64 };
    let (size, step) = match descriptor.get(field::ACCUM_OFFSET_BLOCKS) {
        Some(_) => UNIFIED,
        None if descriptor.get(field::WAVEFRONT_SIZE32).is_none() => GCN,
        None => {
            let is_named = |starts: &[&str]| starts.iter().any(|it| target.name().starts_with(it));
            let exception = RDNA_EXCEPTIONS.iter().find(|(starts, _)| is_named(starts));
            let (size, step) = exception.map_or(RDNA, |(_, file)| *file);
            (size * 32 / lanes, step * 32 / lanes)
        }
    };
    let simds = if descriptor.get(field::WORKGROUP_PROCESSOR_MODE) == Some(0) { 2 } else { 4 };
    size / workgroup_size.div_ceil(lanes * simds).max(1) / step * step
}
