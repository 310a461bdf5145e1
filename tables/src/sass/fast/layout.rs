//! Reading and writing operands, by the same moves and cases. Each list of slots gets functions of its own, in
//! which the optimiser folds those into the logic here.

use core::hint::cold_path;

use super::{Case, Move, SLOTS, Slot};
use crate::fast::Operands;
use crate::tag::PAYLOAD;

pub const MISFIT: u16 = 1 << 15;

pub struct Layout {
    /// The operands that are not intricate. A distance that is too far has the bit `REFUSED`.
    pub read: fn(u128) -> Operands,
    /// Gives the bits of the operands. Each that does not fit them gets its bit in the set, with [`MISFIT`] if
    /// it is of a kind that never would.
    pub write: fn(&Operands, &mut u16) -> u128,
}

/// Each has the index in [`SLOTS`] of each operand.
macro_rules! layouts {
    ($($index:literal $length:literal [$($at:literal: $slot:literal),*])*) => {
        static LAYOUTS: [Layout; LAYOUT_COUNT] = [$(Layout {
            read: |_word| {
                let mut _operands = [0; _];
                $(_operands[$at] = layout::read::<$slot>(_word);)*
                _operands
            },
            write: |_operands, _left| 0 $(| layout::write::<$slot>(_operands[$at], _left, 1 << $at))*,
        }),*];
    };
}
pub(super) use layouts;

#[inline]
pub fn read<const SLOT: usize>(word: u128) -> u64 {
    let slot = const { &SLOTS[SLOT] };
    if let Some(&keyword) = slot
        .keywords
        .get((word >> slot.keyword_place) as usize & slot.keywords.len().wrapping_sub(1))
    {
        return keyword;
    }
    let moved =
        slot.moves.iter().map(|&Move { mask, from, to }| ((word >> from) as u64) << to & mask);
    let cases = slot.cases.iter().filter(|case| word & case.word_mask == case.word_value);
    cases.fold(moved.fold(slot.base, |all, bits| all | bits), |all, case| all ^ case.flips)
}

/// Takes an operand apart into the bits of a word. If anything is left of it, `member` joins that set.
#[inline]
pub fn write<const SLOT: usize>(operand: u64, left: &mut u16, member: u16) -> u128 {
    let slot = const { &SLOTS[SLOT] };
    let moved = slot.moved();
    let mut cases = slot.cases.iter().filter(|case| case.may_hold_for(slot.base, moved));
    if slot.keywords.is_empty()
        && operand & !moved == slot.base
        && !cases.any(|case| case.holds_for(operand))
    {
        return slot.numbers(operand);
    }
    cold_path();
    write_cases::<SLOT>(operand, left, member)
}

/// The same for one that is more than its numbers. All layouts share this.
#[inline(never)]
fn write_cases<const SLOT: usize>(mut operand: u64, left: &mut u16, member: u16) -> u128 {
    let (slot, mut word) = (const { &SLOTS[SLOT] }, 0);
    if !slot.keywords.is_empty() {
        let value = slot.keyword_values.get((operand >> PAYLOAD) as usize).copied().unwrap_or(0);
        *left |= if slot.keywords.get(usize::from(value)) == Some(&operand) { 0 } else { member };
        return u128::from(value) << slot.keyword_place;
    }
    let is_taken = slot.takes >> (operand & 63) & 1 == 1;
    for case in slot.cases {
        if case.holds_for(operand) {
            (operand, word) = (operand ^ case.flips, word | case.word_value & case.word_mask);
        }
    }
    if operand & !slot.moved() != slot.base {
        *left |= if is_taken { member } else { MISFIT };
    }
    word | slot.numbers(operand)
}

impl Slot {
    /// The bits of an operand that are its numbers.
    #[inline(always)]
    fn moved(&self) -> u64 {
        self.moves.iter().fold(0, |all, it| all | it.mask)
    }

    /// A word that holds only those.
    #[inline(always)]
    fn numbers(&self, operand: u64) -> u128 {
        self.moves
            .iter()
            .fold(0, |word, it| word | u128::from((operand & it.mask) >> it.to) << it.from)
    }
}

impl Case {
    #[inline(always)]
    fn holds_for(&self, operand: u64) -> bool {
        operand & self.operand_mask == self.operand_value
    }

    /// Whether it can hold for an operand that differs from `base` only in the bits that are `moved`.
    #[inline(always)]
    fn may_hold_for(&self, base: u64, moved: u64) -> bool {
        (base & self.operand_mask ^ self.operand_value) & !moved == 0
    }
}
