//! What each register is to an instruction, in the words of the rules.

use gpuisa_tables::amd as tables;
use gpuisa_tables::amd::hazard::{Effects, Parts};

use crate::inspect::Access;

/// Those of a register that no operand names.
#[inline(always)]
pub fn implied(access: Access) -> Parts {
    when(access.reads(), Parts::IMPLIED) | when(access.writes(), Parts::IMPLIED_RESULT)
}

/// What each operand is to an operation with so many `results` and these effects of its `own`.
#[inline(always)]
pub fn by_operand(results: usize, own: tables::Effects, effects: Effects) -> [Parts; 8] {
    /// By how many results it has, whether it sums in place, and whether its data comes first.
    #[allow(clippy::indexing_slicing, reason = "it runs at compile time")]
    static PLAIN: [[Parts; 8]; 16] = {
        let (mut all, mut index) = ([[Parts::empty(); 8]; 16], 0);
        while index < 16 * 8 {
            let (row, operand) = (index / 8, index % 8);
            all[row][operand] = plain_parts(operand, row / 4, row & 1 != 0, row & 2 != 0);
            index += 1;
        }
        all
    };
    let row = 4 * results
        + usize::from(effects.contains(Effects::SUMS_IN_PLACE))
        + 2 * usize::from(effects.contains(Effects::DATA_FIRST));
    let mut parts = PLAIN.get(row % 16).copied().unwrap_or([Parts::ANY; 8]);
    let is_kept =
        own.contains(tables::Effects::READS_RESULT) & !effects.contains(Effects::REACHES_MEMORY);
    let [first, ..] = &mut parts;
    *first |= when(is_kept & (results != 0), Parts::KEPT);
    if own.contains(tables::Effects::WRITES_SOURCE) {
        core::hint::cold_path();
        let each = parts.iter_mut().enumerate();
        each.for_each(|(operand, parts)| *parts |= when(operand == results, Parts::RESULT));
    }
    parts
}

const fn plain_parts(
    operand: usize,
    results: usize,
    sums_in_place: bool,
    is_data_first: bool,
) -> Parts {
    let Some(source) = operand.checked_sub(results) else {
        return Parts::RESULT.union(when(sums_in_place, Parts::ADDEND));
    };
    Parts::SOURCE
        .union(when(source < 3, Parts::from_bits_retain(1 << source)))
        .union(when(if is_data_first { operand == 0 } else { source == 1 }, Parts::DATA))
        .union(if source == 2 && !sums_in_place { Parts::ADDEND } else { Parts::FACTOR })
}

#[inline(always)]
const fn when(holds: bool, parts: Parts) -> Parts {
    if holds { parts } else { Parts::empty() }
}
