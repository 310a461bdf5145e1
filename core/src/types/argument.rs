//! Arguments: operands as a caller gives them, before a form decides how to hold them.

use core::ops::{Neg, Not};

use super::{amd, sass};
use crate::types::operand::{SUFFIX_FLAGS, tag};
use crate::{Label, Operand, OperandFlags, Register, Value};

/// An operand to build an instruction from: a register, a number or any other [`Value`].
///
/// Numbers are never rounded or truncated. A float operand takes an `f32`, an `f64` or
/// [`Argument::bits`], and not a bare integer.
///
/// ```
/// use gpuisa::amd::{op::V_FMA_F32, v};
///
/// let fma = gpuisa::build(gpuisa::Target::GFX1100, V_FMA_F32, (v(0), -v(1), v(2).abs(), 0.5))?;
/// assert_eq!(fma.to_string(), "v_fma_f32 v0, -v1, |v2|, 0.5");
/// # Ok::<(), gpuisa::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Argument {
    /// Its flags, and the value unless that is `unsettled`. Then its count is a [`Placement`].
    pub(crate) operand: Operand,
    /// What only a form can make an operand of.
    unsettled: Option<Given>,
}

#[derive(Clone, Copy, Debug, PartialEq)]
#[cfg_attr(
    not(feature = "text"),
    expect(dead_code, reason = "only the parser makes some of these")
)]
pub(crate) enum Given {
    Value(Value),
    Integer(i64),
    Float(f64),
    Bits(u64),
    /// An integer in text, which may stand for the bits of a float.
    TextInteger(i64),
    /// A decimal in text, which rounds to the operand's type.
    TextFloat(f64),
    /// An address in text: a branch aims at it, and any other operand takes it as a literal.
    TextAddress(i64),
    Addresses(amd::AddressList),
    /// Only an assembler takes it.
    Label(Label),
}

/// Where an AMD constant goes.
#[derive(Clone, Copy, Debug, PartialEq)]
pub(crate) enum Placement {
    Shortest,
    /// In the literal, at whichever length the assembler takes for `lit()`.
    Literal,
    /// In a literal of one word.
    OneWord,
    /// In a literal of two.
    TwoWords,
}

impl Argument {
    #[inline]
    pub(crate) const fn new(given: Given) -> Self {
        match given {
            Given::Value(value) if !matches!(value, Value::Literal) => {
                Self { operand: Operand::new(value), unsettled: None }
            }
            _ => Self { operand: Operand::pack(tag::UNSETTLED, 0, 0), unsettled: Some(given) },
        }
    }

    #[inline]
    pub(crate) fn given(&self) -> Given {
        self.unsettled.unwrap_or_else(|| Given::Value(self.operand.value()))
    }

    pub(crate) const fn flags(&self) -> OperandFlags {
        self.operand.flags()
    }

    pub(crate) const fn with_flags(self, flags: OperandFlags) -> Self {
        Self { operand: self.operand.with_flags(flags), ..self }
    }

    #[inline]
    pub(crate) fn placement(&self) -> Placement {
        use Placement::*;
        let all = [Shortest, Literal, OneWord, TwoWords];
        self.unsettled.and(all.get(usize::from(self.operand.count())).copied()).unwrap_or(Shortest)
    }

    /// Only a number has a placement.
    pub(crate) const fn placed(self, placement: Placement) -> Self {
        let operand = Operand::pack(tag::UNSETTLED, placement as u8, 0).with_flags(self.flags());
        if self.unsettled.is_some() { Self { operand, ..self } } else { self }
    }

    /// The bit pattern of a value of the operand's own type.
    pub const fn bits(bits: u64) -> Self {
        Self::new(Given::Bits(bits))
    }

    /// The absolute value: `|v1|`.
    pub const fn abs(self) -> Self {
        self.with_flags(self.flags().difference(OperandFlags::NEG).union(OperandFlags::ABS))
    }

    /// The same value with these flags as well.
    pub const fn with(self, flags: OperandFlags) -> Self {
        self.with_flags(self.flags().union(flags))
    }

    /// SASS: the same with this suffix, in place of any other.
    pub const fn with_suffix(self, suffix: sass::Suffix) -> Self {
        self.with_flags(self.flags().difference(SUFFIX_FLAGS).union(suffix.flags()))
    }
}

impl Register {
    /// The absolute value: `|v1|`.
    pub fn abs(self) -> Argument {
        Argument::from(self).abs()
    }

    /// The high 16 bits: `v1.h` or `R1.H1`.
    pub fn high(self) -> Argument {
        Argument::from(self).with(OperandFlags::HIGH)
    }

    /// SASS: with a suffix, as in `R1.H0_H0`.
    pub fn with_suffix(self, suffix: sass::Suffix) -> Argument {
        Argument::from(self).with_suffix(suffix)
    }

    /// SASS: keeps the value in the operand cache for the next instruction, as in `R1.reuse`.
    pub fn reuse(self) -> Argument {
        Argument::from(self).with(OperandFlags::REUSE)
    }
}

macro_rules! flag_operators {
    ($($type:ty),*) => {$(
        impl Neg for $type {
            type Output = Argument;

            fn neg(self) -> Argument {
                let argument = Argument::from(self);
                argument.with_flags(argument.flags() ^ OperandFlags::NEG)
            }
        }

        impl Not for $type {
            type Output = Argument;

            fn not(self) -> Argument {
                let argument = Argument::from(self);
                argument.with_flags(argument.flags() ^ OperandFlags::NOT)
            }
        }
    )*};
}
flag_operators!(Argument, Register);

macro_rules! conversions {
    ($($type:ty => |$value:ident| $argument:expr,)*) => {$(
        impl From<$type> for Argument {
            #[inline]
            fn from($value: $type) -> Self {
                $argument
            }
        }
    )*};
}
conversions! {
    Value => |value| Self::new(Given::Value(value)),
    Operand => |operand| match operand.tag() {
 tag::LITERAL => Self::from(Value::Literal).with(operand.flags()),
 _ => Self { operand, unsettled: None },
 },
    Register => |register| Value::Register(register).into(),
    amd::WaitCounts => |counts| Value::Wait(counts).into(),
    amd::AddressList => |list| Self::new(Given::Addresses(list)),
    Label => |label| Self::new(Given::Label(label)),
    sass::Constant => |constant| Value::Constant(constant).into(),
    sass::Address => |address| Value::Address(address).into(),
    sass::Keyword => |keyword| Value::Keyword(keyword).into(),
    i32 => |value| i64::from(value).into(),
    u32 => |value| i64::from(value).into(),
    i64 => |value| Self::new(Given::Integer(value)),
    f32 => |value| f64::from(value).into(),
    f64 => |value| Self::new(Given::Float(value)),
}

impl sass::Address {
    /// With a suffix, as in `[R2.64]`.
    pub fn with_suffix(self, suffix: sass::Suffix) -> Argument {
        Argument::from(self).with_suffix(suffix)
    }
}
