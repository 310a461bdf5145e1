//! The instructions that wait, and their counters.

pub struct WaitCounter {
    /// The rules whose debts a wait for it may pay.
    pub rules: u64,
    /// Those of [`Hazards::waits`](super::Hazards::waits) that can be its cure.
    pub waits: u16,
}

/// An instruction that waits.
pub struct Wait {
    /// Its opcode, and its word where each count is 0. `None` if it does more than wait.
    pub blank: Option<(u16, u32)>,
    pub fields: &'static [CountField],
    /// The counters that it can be the cure for.
    pub serves: u32,
    /// It is a cure only where all of these are to be waited for.
    pub needs: u32,
}

/// The bits of a first word that hold a count, in at most two runs.
pub struct CountField {
    pub counter: u8,
    pub mask: u32,
    /// The first run.
    low: u32,
    /// How far each run's bits lie from their place in the count.
    shifts: [u8; 2],
}

impl CountField {
    #[allow(dead_code, reason = "there is none without an AMD family")]
    pub(super) const fn new(counter: u8, mask: u32) -> Self {
        let high = mask & mask.wrapping_add(mask & mask.wrapping_neg());
        let low = mask ^ high;
        let shifts = [low.trailing_zeros() as u8, (high.trailing_zeros() - low.count_ones()) as u8];
        Self { counter, mask, low, shifts }
    }

    #[inline]
    pub fn get(&self, word: u32) -> u8 {
        let [low, high] = self.shifts.map(u32::from);
        ((word & self.low).wrapping_shr(low) | (word & self.mask & !self.low).wrapping_shr(high))
            as u8
    }

    #[inline]
    pub fn place(&self, count: u8) -> u32 {
        let [low, high] = self.shifts.map(|shift| u32::from(count).wrapping_shl(shift.into()));
        low & self.low | high & self.mask & !self.low
    }
}
