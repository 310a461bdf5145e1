//! What each register is to an instruction, in the words of the rules.

use gpuisa_tables::amd as tables;
use gpuisa_tables::amd::hazard::{Effects, Parts};

use crate::inspect::Access;

/// Those of a register that no operand names.
#[inline(always)]
pub fn implied(access: Access) -> Parts {
    when(access.reads(), Parts::IMPLIED) | when(access.writes(), Parts::IMPLIED_RESULT)
}

/// The effects that decide what an operand is: an opcode's in the rules, and those of an operation's own.
const DECIDING: Effects =
    Effects::SUMS_IN_PLACE.union(Effects::DATA_FIRST).union(Effects::REACHES_MEMORY);
const OWN_DECIDING: tables::Effects =
    tables::Effects::READS_RESULT.union(tables::Effects::WRITES_SOURCE);
/// An index in the table has the former, then the latter, and then the number of results.
const OWN_SHIFT: u32 = OWN_DECIDING.bits().trailing_zeros() - DECIDING.bits().count_ones();
const RESULTS_SHIFT: u32 = DECIDING.bits().count_ones() + OWN_DECIDING.bits().count_ones();
const ROWS: usize = 4 << RESULTS_SHIFT;
const _: () =
    assert!(DECIDING.bits() as u32 | OWN_DECIDING.bits() >> OWN_SHIFT == (1 << RESULTS_SHIFT) - 1);

/// What each operand is to an operation with so many `results` and these effects of its `own`.
#[inline(always)]
pub fn by_operand(results: usize, own: tables::Effects, effects: Effects) -> &'static [Parts; 8] {
    #[allow(clippy::indexing_slicing, reason = "it runs at compile time")]
    static ALL: [[Parts; 8]; ROWS] = {
        let (mut all, mut index) = ([[Parts::empty(); 8]; ROWS], 0);
        while index < ROWS * 8 {
            let (row, operand) = (index / 8, index % 8);
            let own = tables::Effects::from_bits_retain((row as u32) << OWN_SHIFT);
            all[row][operand] = of_operand(
                operand,
                row >> RESULTS_SHIFT,
                own,
                Effects::from_bits_retain(row as u16),
            );
            index += 1;
        }
        all
    };
    let flags = u32::from((effects & DECIDING).bits()) | (own & OWN_DECIDING).bits() >> OWN_SHIFT;
    ALL.get((results << RESULTS_SHIFT | flags as usize) % ROWS).unwrap_or(&[Parts::ANY; 8])
}

const fn of_operand(
    operand: usize,
    results: usize,
    own: tables::Effects,
    effects: Effects,
) -> Parts {
    let sums_in_place = effects.contains(Effects::SUMS_IN_PLACE);
    let Some(source) = operand.checked_sub(results) else {
        let is_kept = own.contains(tables::Effects::READS_RESULT)
            && !effects.contains(Effects::REACHES_MEMORY);
        return Parts::RESULT
            .union(when(sums_in_place, Parts::ADDEND))
            .union(when(is_kept && operand == 0, Parts::KEPT));
    };
    let is_data = if effects.contains(Effects::DATA_FIRST) { operand == 0 } else { source == 1 };
    Parts::SOURCE
        .union(when(source < 3, Parts::from_bits_retain(1 << source)))
        .union(when(is_data, Parts::DATA))
        .union(when(source == 0 && own.contains(tables::Effects::WRITES_SOURCE), Parts::RESULT))
        .union(if source == 2 && !sums_in_place { Parts::ADDEND } else { Parts::FACTOR })
}

#[inline(always)]
const fn when(holds: bool, parts: Parts) -> Parts {
    if holds { parts } else { Parts::empty() }
}
