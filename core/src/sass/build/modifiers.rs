//! From a list of modifiers to the values of a form's tables.

use gpuisa_tables::SASS_BASE;
use gpuisa_tables::sass::{POSITIONAL, Row, Table, Word, entry};

/// The most modifiers that an instruction can be given, and the most tables of a form.
pub(in super::super) const MAX_MODIFIERS: usize = 20;
const MAX_TABLES: usize = 16;
/// No list of modifiers that a form has needs nearly this many steps.
const FUEL: u32 = 512;

/// The modifiers that a caller or a line of text asks for.
#[derive(Clone, Copy)]
pub(in super::super) struct Wishes {
    numbers: [u16; MAX_MODIFIERS],
    count: u8,
    /// The bits that the modifiers of whole fields give, and their values.
    pub forced: (Word, Word),
}

/// How the order of the wishes matters.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(in super::super) enum Order {
    /// They are as in nvdisasm's text.
    Text,
    /// Only types keep their order, as in `F2F.F32.F64`.
    Types,
}

impl Wishes {
    pub const NONE: Self = Self { numbers: [0; _], count: 0, forced: (Word::ZERO, Word::ZERO) };

    /// Adds one, unless there are too many.
    pub fn push(&mut self, modifier: u16) -> bool {
        let free = self.numbers.get_mut(usize::from(self.count));
        free.map(|place| (*place, self.count) = (modifier, self.count + 1)).is_some()
    }

    pub fn all(&self) -> &[u16] {
        self.numbers.get(..self.count.into()).unwrap_or(&[])
    }

    /// Takes the modifiers of one entry out of `left`, which has a bit for each wish.
    fn take(&self, table: Table, name: u16, mut left: u32, order: Order) -> Option<u32> {
        for modifier in table.phrase(name) {
            let mut open = self.all().iter().zip(0..).filter(|(_, index)| left >> index & 1 != 0);
            let keeps_order = order == Order::Text || is_positional(modifier);
            let is_next = |&(&wish, _): &(&u16, u32)| {
                wish == modifier || keeps_order && (order == Order::Text || is_positional(wish))
            };
            left &= !(1 << open.find(is_next).filter(|(wish, _)| **wish == modifier)?.1);
        }
        Some(left)
    }

    /// What is left of the wishes if `table` has `value`.
    fn after(&self, table: Table, value: usize, left: u32, order: Order) -> Option<u32> {
        let name = table.entries().at(value).filter(|&name| name != entry::ILLEGAL)?;
        let (mask, forced) = self.forced;
        if mask == Word::ZERO {
            return self.take(table, name, left, order);
        }
        let (own, mut word) = (table.field().mask(), Word::ZERO);
        table.field().set(&mut word, value as i64);
        let is_given = own.without(mask) == Word::ZERO;
        self.take(table, name, left, order)
            .or(is_given.then_some(left))
            .filter(|_| word.and(mask) == forced.and(own))
    }

    /// Sets the modifiers of `word` so that they spell the wishes from `first` on. Otherwise gives the
    /// index of the wish that could not be granted, which is past them if a modifier is missing.
    pub fn grant(
        &self,
        row: Row,
        first: usize,
        order: Order,
        word: &mut Word,
    ) -> Result<(), usize> {
        // For each table: the wishes that are left before it, and how many of its values it has tried.
        let (mut lefts, mut tried) = ([0; MAX_TABLES + 1], [0u16; MAX_TABLES + 1]);
        let (mut level, mut left) =
            (0, ((1u32 << (self.count & 31)) - 1) >> (first & 1) << (first & 1));
        let mut fewest = left;
        for _ in 0..FUEL {
            let table = row.modifier(level);
            let (fixed_mask, fixed) = row.fixed();
            if table.is_none()
                && left == 0
                && fixed.xor(self.forced.1).and(fixed_mask).and(self.forced.0) == Word::ZERO
            {
                return Ok(());
            }
            let Some((before, steps)) = lefts.get_mut(level).zip(tried.get_mut(level)) else {
                break;
            };
            *before = left;
            match table.and_then(|table| self.next_value(table, steps, left, order, word)) {
                Some(rest) => (level, left) = (level + 1, rest),
                None => {
                    *steps = 0;
                    let Some(back) = level.checked_sub(1) else { break };
                    (level, left) = (back, lefts.get(back).copied().unwrap_or(0));
                }
            }
            if left.count_ones() < fewest.count_ones() {
                fewest = left;
            }
        }
        Err(fewest.trailing_zeros() as usize)
    }

    /// Gives `table` the next value that goes with the wishes: first those with names, and then the first
    /// default.
    fn next_value(
        &self,
        table: Table,
        steps: &mut u16,
        left: u32,
        order: Order,
        word: &mut Word,
    ) -> Option<u32> {
        let (entries, count) = (table.entries(), table.entries().size());
        for step in usize::from(*steps)..2 * count {
            let (value, wants_default) =
                if step < count { (step, false) } else { (step - count, true) };
            let name = entries.at(value)?;
            if (name == entry::EMPTY) != wants_default
                || !wants_default && left == 0 && self.forced.0 == Word::ZERO
            {
                continue;
            }
            if let Some(rest) = self.after(table, value, left, order) {
                table.field().set(word, value as i64);
                *steps = if wants_default { 2 * count } else { step + 1 } as u16;
                return Some(rest);
            }
        }
        None
    }
}

/// Reserved values are too: they stand in for anything.
fn is_positional(modifier: u16) -> bool {
    let index = usize::from(modifier.wrapping_sub(SASS_BASE));
    POSITIONAL.get(index / 8).is_none_or(|bits| bits >> (index % 8) & 1 != 0)
}
