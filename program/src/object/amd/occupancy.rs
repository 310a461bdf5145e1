//! How many VGPRs each wave can have if a whole workgroup is to run at once.

use gpuisa::amd::kernel::{Descriptor, field};
use gpuisa_tables::VGPR_FILES;

/// The VGPRs of one SIMD, and how many of them a wave gets at a time.
type File = (u64, u64);

const GCN: File = (256, 4);
/// Where the AGPRs share it.
const UNIFIED: File = (512, 8);
/// For 32 lanes, where the spec says no other.
const RDNA: File = (1024, 16);

pub fn most_vgprs(descriptor: &Descriptor, workgroup_size: u64) -> u64 {
    let target = descriptor.target();
    let lanes = u64::from(target.wave_size().lanes());
    let (size, step) = match descriptor.get(field::ACCUM_OFFSET_BLOCKS) {
        Some(_) => UNIFIED,
        None if descriptor.get(field::WAVEFRONT_SIZE32).is_none() => GCN,
        None => {
            let own = VGPR_FILES.iter().find(|(name, ..)| *name == target.name());
            let (size, step) = own.map_or(RDNA, |&(_, size, step)| (size.into(), step.into()));
            (size * 32 / lanes, step * 32 / lanes)
        }
    };
    let simds = if descriptor.get(field::WORKGROUP_PROCESSOR_MODE) == Some(0) { 2 } else { 4 };
    size / workgroup_size.div_ceil(lanes * simds).max(1) / step * step
}
