//! Long decimal numbers that scale by powers of two: the exact arithmetic behind float text.

use core::mem;

const LIMB_DIGITS: i32 = 9;
const LIMB: u64 = 1_000_000_000;
/// A tie between two `f64`s has at most 768 digits. Beyond those, only zero or not matters.
const MAX_LIMBS: usize = 92;

/// A positive number in base 10^9, most significant limb first, with no leading zero limb.
pub(super) struct Decimal {
    limbs: heapless::Vec<u32, MAX_LIMBS>,
    /// How many limbs stand before the point.
    point: i32,
    /// Limbs that did not fit were not all zero.
    truncated: bool,
}

impl Decimal {
    pub const fn new() -> Self {
        Self { limbs: heapless::Vec::new(), point: 0, truncated: false }
    }

    /// Becomes `0.digits * 10^exponent`. The first digit must not be zero.
    pub fn load(&mut self, digits: impl Iterator<Item = u8>, exponent: i32) {
        let padding = (-exponent).rem_euclid(LIMB_DIGITS);
        self.point = (exponent + padding) / LIMB_DIGITS;
        let (mut limb, mut count) = (0, padding);
        for digit in digits {
            (limb, count) = (limb * 10 + u32::from(digit), count + 1);
            if count == LIMB_DIGITS {
                self.append(limb);
                (limb, count) = (0, 0);
            }
        }
        self.append((count..LIMB_DIGITS).fold(limb, |limb, _| limb * 10));
    }

    /// Becomes `significand * 2^exponent`. The significand must be from 1 to 10^18 - 1.
    pub fn load_binary(&mut self, significand: u64, mut exponent: i32) {
        self.append((significand % LIMB) as u32);
        self.point = 1;
        self.prepend((significand / LIMB) as u32);
        while exponent != 0 {
            exponent -= self.scale(exponent);
        }
    }

    /// The number as `significand * 2^exponent`, with at least 60 bits of which the lowest is set if
    /// any were lost, so that rounding it to an `f64` rounds only once.
    pub fn take_binary(&mut self) -> (u64, i32) {
        const WHOLE_LIMBS: i32 = 3;
        let mut exponent = 0;
        while self.point != WHOLE_LIMBS {
            exponent -= self.scale(if self.point < WHOLE_LIMBS { i32::MAX } else { i32::MIN });
        }
        let mut limbs = self.limbs.iter().map(|&limb| u128::from(limb));
        let whole = (0..WHOLE_LIMBS)
            .fold(0, |whole, _| whole * u128::from(LIMB) + limbs.next().unwrap_or(0));
        let excess = 64u32.saturating_sub(whole.leading_zeros());
        let lost = self.truncated || limbs.any(|limb| limb != 0) || whole.trailing_zeros() < excess;
        ((whole >> excess) as u64 | u64::from(lost), exponent + excess as i32)
    }

    /// Fills `digits` with the leading digits, ties to even, and gives the first one's power of ten.
    pub fn round_into(&self, digits: &mut [u8]) -> i32 {
        const PLACES: [u32; LIMB_DIGITS as usize] =
            [100_000_000, 10_000_000, 1_000_000, 100_000, 10_000, 1_000, 100, 10, 1];
        let digit = |limb: u32, place| (limb.checked_div(place).unwrap_or(0) % 10) as u8;
        let all = self.limbs.iter().flat_map(|&limb| PLACES.iter().map(move |&at| digit(limb, at)));
        let zeros = all.clone().take_while(|&digit| digit == 0).count();
        let mut rest = all.skip(zeros);
        digits.iter_mut().for_each(|digit| *digit = rest.next().unwrap_or(0));
        let odd = digits.last().is_some_and(|last| last % 2 == 1);
        let next = rest.next().unwrap_or(0);
        let mut carry = next > 5 || next == 5 && (odd || rest.any(|digit| digit != 0));
        for digit in digits.iter_mut().rev() {
            (*digit, carry) = ((*digit + u8::from(carry)) % 10, carry && *digit == 9);
        }
        if let (true, Some(first)) = (carry, digits.first_mut()) {
            *first = 1;
        }
        self.point * LIMB_DIGITS - zeros as i32 - 1 + i32::from(carry)
    }

    /// Multiplies by as much of `2^exponent` as adds one limb at most, and gives that exponent.
    fn scale(&mut self, exponent: i32) -> i32 {
        let exponent = exponent.clamp(-LIMB_DIGITS, LIMB.ilog2() as i32);
        let shift = exponent.unsigned_abs();
        let mut carry = 0;
        if exponent > 0 {
            for limb in self.limbs.iter_mut().rev() {
                let product = (u64::from(*limb) << shift) + carry;
                (*limb, carry) = ((product % LIMB) as u32, product / LIMB);
            }
            self.prepend(carry as u32);
        } else {
            for limb in self.limbs.iter_mut() {
                let dividend = carry * LIMB + u64::from(*limb);
                (*limb, carry) = ((dividend >> shift) as u32, dividend & ((1 << shift) - 1));
            }
            if self.limbs.first() == Some(&0) {
                self.limbs.iter_mut().rev().fold(0, |next, limb| mem::replace(limb, next));
                self.limbs.pop();
                self.point -= 1;
            }
            if carry != 0 {
                self.append(((carry * LIMB) >> shift) as u32);
            }
        }
        exponent
    }

    fn append(&mut self, limb: u32) {
        self.truncated |= self.limbs.push(limb).is_err() && limb != 0;
    }

    fn prepend(&mut self, limb: u32) {
        if limb != 0 {
            let last = self.limbs.iter_mut().fold(limb, |before, limb| mem::replace(limb, before));
            self.append(last);
            self.point += 1;
        }
    }
}
