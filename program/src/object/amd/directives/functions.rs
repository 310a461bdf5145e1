//! The functions of compiled code's expressions that know of chips.

use gpuisa::Target;
use gpuisa::amd::kernel::{Descriptor, Registers};
use gpuisa_tables::amd::ACCUM_BLOCK;

use crate::object::amd::kernels::first_agpr;

pub const FUNCTIONS: &[&str] = &["extrasgprs", "occupancy", "totalnumvgprs"];

/// From each of LLVM's numbers for a generation on: the most SGPRs with which a SIMD holds 10 waves,
/// 9 waves, and so on. With more than the last it holds one fewer. Without any, SGPRs set no limit.
const SGPR_STEPS: [(u32, &[u32]); 3] = [(9, &[]), (7, &[80, 88, 100]), (0, &[48, 56, 64, 72, 80])];
const WAVES_WITH_FEWEST_SGPRS: u32 = 10;

/// `None` if it takes no such arguments.
pub fn function(target: Target, name: &str, arguments: &[i64]) -> Option<i64> {
    let counts: Option<Vec<u32>> = arguments.iter().map(|&it| it.try_into().ok()).collect();
    let value = match (name, &*counts?) {
        ("extrasgprs", &[vcc, flat_scratch, xnack]) => {
            let mut used = Registers::default();
            (used.vcc, used.flat_scratch) = (vcc != 0, flat_scratch != 0);
            used.hidden_sgprs(target, xnack != 0)
        }
        ("totalnumvgprs", &[agprs, vgprs]) => match first_agpr(&Descriptor::new(target).ok()?) {
            Some(_) if agprs != 0 => {
                vgprs.checked_next_multiple_of(ACCUM_BLOCK)?.checked_add(agprs)?
            }
            _ => vgprs.max(agprs),
        },
        ("occupancy", &[most, block, file, generation, start, sgprs, vgprs]) => {
            let by_sgprs = (sgprs != 0).then(|| waves_by_sgprs(generation, sgprs).unwrap_or(most));
            let by_vgprs = match vgprs {
                0 => start,
                _ if vgprs < block => most,
                _ => (file / vgprs.checked_next_multiple_of(block)?).max(1).min(most),
            };
            by_vgprs.min(by_sgprs.unwrap_or(start)).min(start)
        }
        _ => return None,
    };
    Some(value.into())
}

fn waves_by_sgprs(generation: u32, sgprs: u32) -> Option<u32> {
    let (_, steps) = SGPR_STEPS.iter().find(|(first, _)| generation >= *first)?;
    let passed = steps.iter().filter(|&&most| sgprs > most).count() as u32;
    (!steps.is_empty()).then(|| WAVES_WITH_FEWEST_SGPRS - passed)
}
