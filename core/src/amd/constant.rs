//! Constants: which are inline, and what word the others leave in the literal.

use gpuisa_tables::amd::{Classes, Isa, Number, Shape, Slot};

use super::InlineFloat;
use super::registers::code_of;
use super::scan::WORD;
use crate::types::argument::{Given, Placement};
use crate::types::error::Reason;
use crate::types::float::{FloatFormat, narrow};
use crate::{Argument, Operand, OperandFlags, Value};

impl InlineFloat {
    /// Its value in a 64-bit operand.
    pub fn to_f64(self) -> f64 {
        f64::from_bits(F64.bits(self))
    }
}

/// Puts a number in the literal even where an inline constant would do.
pub fn lit(number: impl Into<Argument>) -> Argument {
    number.into().placed(Placement::Literal)
}

/// A literal with exactly these bits, whatever the operand's type.
pub fn literal_word(bits: u32) -> Argument {
    Argument::new(Given::TextInteger(bits.into())).placed(Placement::OneWord)
}

/// A literal of two words with exactly these bits, which gfx1250 has for 64-bit operands.
pub fn long_literal(bits: u64) -> Argument {
    Argument::new(Given::TextInteger(bits as i64)).placed(Placement::TwoWords)
}

/// The patterns of the inline floats in one float format.
#[derive(Clone, Copy)]
pub(super) struct Patterns {
    width: u32,
    half: u64,
    /// Adding this doubles a value.
    exponent_unit: u64,
    inverse_two_pi: u64,
}

pub(super) const F16: Patterns =
    Patterns { width: 16, half: 0x3800, exponent_unit: 1 << 10, inverse_two_pi: 0x3118 };
const BF16: Patterns =
    Patterns { width: 16, half: 0x3f00, exponent_unit: 1 << 7, inverse_two_pi: 0x3e22 };
const F32: Patterns =
    Patterns { width: 32, half: 0x3f00_0000, exponent_unit: 1 << 23, inverse_two_pi: 0x3e22_f983 };
const F64: Patterns = Patterns {
    width: 64,
    half: 0x3fe0 << 48,
    exponent_unit: 1 << 52,
    inverse_two_pi: 0x3fc4_5f30_6dc9_c882,
};

impl Patterns {
    fn sign(self) -> u64 {
        1u64.wrapping_shl(self.width - 1)
    }

    pub fn bits(self, float: InlineFloat) -> u64 {
        match float {
            InlineFloat::InverseTwoPi => self.inverse_two_pi,
            _ => {
                (self.half + float as u64 / 2 * self.exponent_unit)
                    | (float as u64 % 2 * self.sign())
            }
        }
    }

    fn find(self, bits: u64) -> Option<Value> {
        let above_half = (bits & !self.sign()).wrapping_sub(self.half);
        let doublings = above_half.wrapping_shr(self.exponent_unit.trailing_zeros());
        let index = match doublings < 4 && above_half & (self.exponent_unit - 1) == 0 {
            true => doublings as u32 * 2 + u32::from(bits & self.sign() != 0),
            false if bits == self.inverse_two_pi => InlineFloat::InverseTwoPi as u32,
            false => return None,
        };
        Some(Value::InlineFloat(InlineFloat::from_index(index)))
    }
}

/// The inline constant that gives an operand of this type these bits.
pub(super) fn inline(number: Number, bits: u64) -> Option<Value> {
    let small =
        |value: i64| (-16..=64).contains(&value).then_some(Value::InlineInteger(value as i8));
    let (word, half) = (i64::from(bits as i32), i64::from(bits as i16));
    match number {
        Number::B32 | Number::F32 | Number::I16 => small(word).or_else(|| F32.find(bits)),
        Number::F16 => small(half).or_else(|| F16.find(bits & 0xffff)),
        Number::Bf16 => small(half).or_else(|| BF16.find(bits & 0xffff)),
        Number::F16x2 => small(word).or_else(|| F16.find(bits)),
        Number::Bf16x2 => small(word).or_else(|| BF16.find(bits)),
        Number::F16Twice if bits >> 16 == bits & 0xffff => inline(Number::F16, bits),
        Number::F16Twice => small(word),
        Number::I64 | Number::F64 => small(bits as i64).or_else(|| F64.find(bits)),
        Number::K16 | Number::K32 | Number::K64 | Number::Raw32 | Number::Offset32 => None,
    }
}

/// A literal as an instruction holds it: the low word first.
pub(super) const fn words(literal: u64) -> [u32; 2] {
    [literal as u32, (literal >> 32) as u32]
}

/// Where a constant goes.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Placed {
    Inline(Operand),
    Literal(u32),
    /// The high word of a double whose low word was not zero.
    Rounded(u32),
    /// A literal of two words.
    Long(u64),
}

const NO_NUMBER: Reason = Reason::new("expected a number");
/// Lets the optimiser drop what only the parser gives.
const HAS_TEXT: bool = cfg!(feature = "text");

/// The codes that a constant can take in `slot`. Behind a form of two words, a literal has two only
/// when asked to.
pub(super) fn codes(shape: Shape, slot: Slot, placement: Placement) -> Classes {
    let is_short = usize::from(shape.kind().length) == WORD;
    if is_short || placement == Placement::TwoWords {
        slot.accepts
    } else {
        slot.accepts - Classes::LITERAL64
    }
}

/// Places `argument` for an operand of this type that takes these codes. `fold` has the flags to apply
/// to the value itself, for want of bits to hold them.
pub(super) fn place(
    isa: &Isa,
    number: Number,
    accepts: Classes,
    argument: &Argument,
    fold: OperandFlags,
    is_version_1: bool,
) -> Result<Placed, Reason> {
    let forced = argument.placement() != Placement::Shortest;
    // In text, `lit()` is one word wherever one can stand.
    let is_one_word = match (argument.placement(), argument.given()) {
        (Placement::Literal, Given::TextInteger(_) | Given::TextFloat(_)) => {
            accepts.contains(Classes::LITERAL) && !is_version_1
        }
        (placement, _) => placement == Placement::OneWord,
    };
    let can_be_long = accepts.contains(Classes::LITERAL64) && !is_one_word;
    // Where some form has long literals, llvm-mc takes a double's whole pattern in any.
    let has_long = || accepts.contains(Classes::LITERAL) && has_long_literals(isa);
    let must_be_long = match argument.placement() {
        Placement::TwoWords if !can_be_long => {
            return Err(Reason::new("this operand takes no literal of two words"));
        }
        Placement::TwoWords => true,
        Placement::Literal
            if number == Number::I64 && matches!(argument.given(), Given::TextInteger(_)) =>
        {
            can_be_long
        }
        _ => can_be_long && !accepts.contains(Classes::LITERAL),
    };
    let mut bits = match argument.given() {
        Given::TextAddress(_) | Given::TextFloat(_) if !HAS_TEXT => return Err(NO_NUMBER),
        Given::TextAddress(address) if can_be_long => return Ok(Placed::Long(address as u64)),
        Given::TextAddress(address) => {
            return word(address).map(|bits| Placed::Literal(bits as u32));
        }
        Given::Integer(_) if is_float(number) => {
            return Err(Reason::new(
                "a float operand takes a float or explicit bits, not an integer",
            ));
        }
        Given::Integer(value) | Given::TextInteger(value) if number == Number::Offset32 => {
            u32::try_from(value)
                .map_err(|_| Reason::new("expected an offset from 0 to 0xffffffff"))?
                .into()
        }
        Given::TextInteger(value)
            if can_be_long
                && (argument.placement() == Placement::TwoWords || word(value).is_err()) =>
        {
            value as u64
        }
        Given::TextInteger(value)
            if number == Number::F64 && value != 0 && value as u32 == 0 && has_long() =>
        {
            value as u64
        }
        Given::Bits(bits) if can_be_long => bits,
        Given::Integer(value) => integer_bits(number, value, false)?,
        Given::TextInteger(value) if fold.is_empty() || number != Number::F64 => {
            integer_bits(number, value, forced)?
        }
        Given::Bits(bits) => explicit_bits(number, bits)?,
        Given::Float(value) => float_bits(number, value, true)?,
        Given::TextFloat(value) => float_bits(number, value, false)?,
        _ => return Err(NO_NUMBER),
    };
    let sign = 1u64.wrapping_shl(element_width(number) - 1);
    bits &= if fold.contains(OperandFlags::ABS) { !sign } else { u64::MAX };
    bits ^= if fold.contains(OperandFlags::NEG) { sign } else { 0 };

    let is_rounded =
        HAS_TEXT && matches!(argument.given(), Given::TextFloat(_)) && number == Number::F64;
    let exists = |operand: &Operand| {
        !forced
            && accepts.contains(Classes::INLINE)
            && isa.codes.meaning(code_of(isa, *operand)).room != 0
    };
    let find = |bits| inline(number, bits).map(Operand::new).filter(exists).map(Placed::Inline);
    if let Some(placed) = find(bits) {
        return Ok(placed);
    }
    match number {
        Number::I64 if matches!(argument.given(), Given::TextFloat(_) | Given::Float(_)) => {
            Err(Reason::new("a 64-bit integer operand takes no float but the inline ones"))
        }
        Number::Offset32
            if bits <= u8::MAX.into() && argument.placement() != Placement::OneWord =>
        {
            Err(Reason::new("the offset needs no literal"))
        }
        _ if must_be_long => Ok(Placed::Long(bits)),
        Number::I64 if can_be_long && bits > i32::MAX as u64 => Ok(Placed::Long(bits)),
        Number::F64 if can_be_long && bits as u32 != 0 => Ok(Placed::Long(bits)),
        Number::F64 if bits as u32 == 0 => Ok(Placed::Literal((bits >> 32) as u32)),
        Number::F64 if is_rounded => {
            Ok(find(bits >> 32 << 32).unwrap_or(Placed::Rounded((bits >> 32) as u32)))
        }
        Number::F64 => Err(Reason::new("a literal holds only the high 32 bits of a 64-bit float")),
        // The hardware widens a literal with zeros or with its sign, as the opcode pleases.
        Number::I64
            if matches!(argument.given(), Given::Integer(_) | Given::Bits(_))
                && bits > i32::MAX as u64 =>
        {
            Err(Reason::new("a literal in a 64-bit operand holds only 0 to 0x7fffffff"))
        }
        Number::I64 => word(bits as i64).map(|bits| Placed::Literal(bits as u32)),
        _ => Ok(Placed::Literal(bits as u32)),
    }
}

fn is_float(number: Number) -> bool {
    !matches!(number, Number::B32 | Number::I16 | Number::I64 | Number::Raw32 | Number::Offset32)
}

fn element_width(number: Number) -> u32 {
    match number {
        Number::B32 | Number::F32 | Number::K32 | Number::Raw32 | Number::Offset32 => 32,
        Number::I64 | Number::F64 | Number::K64 => 64,
        _ => 16,
    }
}

fn word(value: i64) -> Result<u64, Reason> {
    let fits = (i32::MIN.into()..=u32::MAX.into()).contains(&value);
    fits.then_some(u64::from(value as u32)).ok_or(Reason::new("the number does not fit 32 bits"))
}

fn has_long_literals(isa: &Isa) -> bool {
    let below_literal = code_of(isa, Value::Literal.into()).wrapping_sub(1);
    isa.codes.meaning(below_literal).class == Classes::LITERAL64
}

/// `any_word` lets `lit()` put any 32 bits in the literal of a 16-bit operand.
fn integer_bits(number: Number, value: i64, any_word: bool) -> Result<u64, Reason> {
    let fits_half = (i16::MIN.into()..=u16::MAX.into()).contains(&value);
    match number {
        Number::F16 | Number::Bf16 if fits_half => Ok(u64::from(value as u16)),
        Number::F16 | Number::Bf16 | Number::I16 | Number::K16 if !fits_half && !any_word => {
            Err(Reason::new("the number does not fit 16 bits"))
        }
        Number::I64 => Ok(value as u64),
        Number::F64 if !any_word && inline(number, value as u64).is_some() => Ok(value as u64),
        Number::F64 | Number::K64 => word(value).map(|high| high << 32),
        _ => word(value),
    }
}

fn explicit_bits(number: Number, bits: u64) -> Result<u64, Reason> {
    let width = match number {
        Number::F16x2 | Number::Bf16x2 | Number::F16Twice => 32,
        // Whether the hardware widens bit 31 depends on the opcode.
        Number::I64 if inline(number, bits).is_none() => 31,
        _ => element_width(number),
    };
    let fits = bits.checked_shr(width).is_none_or(|rest| rest == 0);
    fits.then_some(bits).ok_or(Reason::new("there are more bits than the operand has"))
}

fn float_bits(number: Number, value: f64, must_be_exact: bool) -> Result<u64, Reason> {
    let format = match number {
        Number::I64 | Number::F64 | Number::K64 => return Ok(value.to_bits()),
        Number::Offset32 => return Err(Reason::new("expected an integer")),
        Number::I16 if must_be_exact => {
            return Err(Reason::new("a 16-bit integer operand takes no float"));
        }
        // The hardware's bfloat16 for 1/(2 pi) is cut short, not rounded.
        Number::Bf16 | Number::Bf16x2 if value.to_bits() == 0.15915494f64.to_bits() => {
            return Ok(BF16.inverse_two_pi);
        }
        Number::Bf16 | Number::Bf16x2 => FloatFormat::BF16,
        Number::B32 | Number::F32 | Number::K32 | Number::Raw32 => FloatFormat::F32,
        Number::I16 | Number::F16 | Number::F16x2 | Number::F16Twice | Number::K16 => {
            FloatFormat::F16
        }
    };
    let narrowed = narrow(value, format);
    match narrowed.exact {
        false if must_be_exact => {
            Err(Reason::new("the operand's type cannot hold this float exactly"))
        }
        false if narrowed.overflow || narrowed.underflow => {
            Err(Reason::new("the float is out of the operand's range"))
        }
        // It must be in the range of a half, but has its 32-bit pattern.
        _ if number == Number::I16 => Ok(narrow(value, FloatFormat::F32).bits.into()),
        _ => Ok(narrowed.bits.into()),
    }
}
