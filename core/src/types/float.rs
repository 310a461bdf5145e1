//! Rounding to the binary float formats, in integer arithmetic.

/// A float format that is narrower than `f64`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum FloatFormat {
    F16,
    BF16,
    F32,
}

/// What [`narrow`] gives. The flags are those of LLVM's `APFloat::convert`.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) struct Narrowed {
    pub bits: u32,
    pub exact: bool,
    /// A finite value became infinite.
    pub overflow: bool,
    /// The result is subnormal or zero, and not exact.
    pub underflow: bool,
}

/// The field widths of a binary format.
#[derive(Clone, Copy)]
pub(crate) struct Layout {
    exponent_bits: u32,
    fraction_bits: u32,
}

impl Layout {
    pub const F64: Self = Self { exponent_bits: 11, fraction_bits: 52 };

    const fn of(format: FloatFormat) -> Self {
        match format {
            FloatFormat::F16 => Self { exponent_bits: 5, fraction_bits: 10 },
            FloatFormat::BF16 => Self { exponent_bits: 8, fraction_bits: 7 },
            FloatFormat::F32 => Self { exponent_bits: 8, fraction_bits: 23 },
        }
    }

    const fn infinity(self) -> u64 {
        ((1 << self.exponent_bits) - 1) << self.fraction_bits
    }

    /// The power of two that is the smallest subnormal.
    const fn lowest_exponent(self) -> i32 {
        2 - (1 << (self.exponent_bits - 1)) - self.fraction_bits as i32
    }

    /// The bits nearest to `significand * 2^exponent`, ties to even, and whether they are exact.
    pub fn round(self, significand: u64, exponent: i32) -> (u64, bool) {
        if significand == 0 {
            return (0, true);
        }
        let spare = significand.leading_zeros();
        let (significand, exponent) = (significand << spare, exponent - spare as i32);
        let last_place = (exponent + 63 - self.fraction_bits as i32).max(self.lowest_exponent());
        let (kept, lost) = match last_place - exponent {
            shift @ ..64 => (significand >> shift, significand << (64 - shift)),
            64 => (0, significand),
            _ => (0, 1),
        };
        let round_up = lost | (kept & 1) > 1 << 63;
        // The implicit one, and any carry out of the fraction, add to the exponent field.
        let field = (last_place - self.lowest_exponent()).min(1 << self.exponent_bits) as u64;
        let bits = (field << self.fraction_bits) + kept + u64::from(round_up);
        (bits.min(self.infinity()), lost == 0 && bits < self.infinity())
    }
}

/// The magnitude of a finite `value`, as `significand * 2^exponent`.
pub(crate) fn split(value: f64) -> (u64, i32) {
    const IMPLICIT_ONE: u64 = 1 << Layout::F64.fraction_bits;
    let (bits, lowest) = (value.abs().to_bits(), Layout::F64.lowest_exponent());
    match (bits / IMPLICIT_ONE) as i32 {
        0 => (bits, lowest),
        field => (bits % IMPLICIT_ONE + IMPLICIT_ONE, lowest + field - 1),
    }
}

/// Rounds `value` to the nearest of `format`, ties to even. A NaN keeps the top of its payload, and
/// becomes quiet.
pub(crate) fn narrow(value: f64, format: FloatFormat) -> Narrowed {
    let layout = Layout::of(format);
    let (magnitude, exact) = if value.is_finite() {
        let (significand, exponent) = split(value);
        layout.round(significand, exponent)
    } else {
        let payload = value.abs().to_bits() - Layout::F64.infinity();
        let dropped = Layout::F64.fraction_bits - layout.fraction_bits;
        let kept = payload >> dropped | u64::from(payload != 0) << (layout.fraction_bits - 1);
        (layout.infinity() | kept, kept << dropped == payload)
    };
    let sign = u32::from(value.is_sign_negative()) << (layout.exponent_bits + layout.fraction_bits);
    Narrowed {
        bits: sign | magnitude as u32,
        exact,
        overflow: !exact && magnitude == layout.infinity(),
        underflow: !exact && magnitude >> layout.fraction_bits == 0,
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn narrowing_to_f32_agrees_with_a_cast() {
        for step in 0..300_000u64 {
            let random = step.wrapping_mul(0x9e37_79b9_7f4a_7c15);
            // Clearing low bits makes ties and exact values common.
            let value = f64::from_bits(random & u64::MAX << (step % 32));
            let (narrowed, cast) = (narrow(value, FloatFormat::F32), value as f32);
            if !value.is_nan() {
                assert_eq!(narrowed.bits, cast.to_bits(), "{value:e}");
                assert_eq!(narrowed.exact, f64::from(cast) == value, "{value:e}");
                assert_eq!(narrowed.overflow, cast.is_infinite() && value.is_finite());
            }
        }
    }

    #[test]
    fn half_formats_round_and_flag_at_their_edges() {
        let half = |value| {
            let Narrowed { bits, exact, overflow, underflow } = narrow(value, FloatFormat::F16);
            (bits, exact, overflow, underflow)
        };
        assert_eq!(half(65519.0), (0x7bff, false, false, false));
        assert_eq!(half(-65520.0), (0xfc00, false, true, false));
        assert_eq!(half(2f64.powi(-24)), (1, true, false, false));
        assert_eq!(half(2f64.powi(-25)), (0, false, false, true));
        assert_eq!(half(f64::INFINITY), (0x7c00, true, false, false));
        assert_eq!(half(f64::NAN).0 & 0x7fff, 0x7e00);
        assert_eq!(narrow(-1.5, FloatFormat::BF16).bits, 0xbfc0);
    }
}
