//! Arguments: operands as a caller gives them, before a form decides how to hold them.

use core::ops::{Neg, Not};

use crate::operand::tag;
use crate::{Error, Instruction, Label, Operand, OperandFlags, Register, Target, Value, amd, sass};

/// An operand to build an instruction from: a register, a number or any other [`Value`].
///
/// Numbers are never rounded or truncated. A float operand takes an `f32`, an `f64` or
/// [`Argument::bits`], and not a bare integer.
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
            Given::Value(value) => Self { operand: Operand::new(value), unsettled: None },
            _ => Self { operand: Operand::pack(tag::UNSETTLED, 0, 0), unsettled: Some(given) },
        }
    }

    pub(crate) fn given(&self) -> Given {
        self.unsettled.unwrap_or_else(|| Given::Value(self.operand.value()))
    }

    pub(crate) const fn flags(&self) -> OperandFlags {
        self.operand.flags()
    }

    pub(crate) const fn with_flags(self, flags: OperandFlags) -> Self {
        Self { operand: self.operand.with_flags(flags), ..self }
    }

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
}

impl Instruction {
    /// The argument that builds the operand at `index` again, with the literal, the address list or
    /// the wide value that it stands for.
    pub fn argument(&self, index: usize) -> Option<Argument> {
        let operand = self.operand(index)?;
        let argument = match operand.value() {
            Value::Literal if self.has_long_literal() => amd::long_literal(self.literal()?),
            Value::Literal => amd::literal_word(self.literal()? as u32),
            Value::Wide => return self.sass_argument(index),
            Value::Addresses => self.addresses()?.into(),
            _ => return Some(operand.into()),
        };
        Some(argument.with(operand.flags()))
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
    Operand => |operand| Self { operand, unsettled: None },
    Register => |register| Value::Register(register).into(),
    amd::WaitCounts => |counts| Value::Wait(counts).into(),
    amd::AddressList => |list| Self::new(Given::Addresses(list)),
    Label => |label| Self::new(Given::Label(label)),
    sass::Constant => |constant| Value::Constant(constant).into(),
    i32 => |value| i64::from(value).into(),
    u32 => |value| i64::from(value).into(),
    i64 => |value| Self::new(Given::Integer(value)),
    f32 => |value| f64::from(value).into(),
    f64 => |value| Self::new(Given::Float(value)),
}

/// The operands of one instruction, in the order of its text: a tuple of things that convert to an
/// [`Argument`] or are [`amd::Portable`], one such thing alone, or a slice of `Argument`s.
pub trait Arguments: sealed::List {}

impl<T: sealed::List> Arguments for T {}

mod sealed {
    use crate::{Argument, Error, Target};

    pub trait List {
        fn with_slice<T>(
            self,
            target: Target,
            take: impl FnOnce(&[Argument]) -> Result<T, Error>,
        ) -> Result<T, Error>;
    }

    /// Settling a portable operand here keeps its tables out of the programs that have none.
    pub trait Item {
        fn argument(self, target: Target, index: usize) -> Result<Argument, Error>;
    }
}

impl<A: Into<Argument>> sealed::Item for A {
    fn argument(self, _: Target, _: usize) -> Result<Argument, Error> {
        Ok(self.into())
    }
}

impl sealed::Item for amd::Portable {
    fn argument(self, target: Target, index: usize) -> Result<Argument, Error> {
        amd::Portable::argument(self, target, index)
    }
}

impl<A: sealed::Item> sealed::List for A {
    fn with_slice<T>(
        self,
        target: Target,
        take: impl FnOnce(&[Argument]) -> Result<T, Error>,
    ) -> Result<T, Error> {
        (self,).with_slice(target, take)
    }
}

impl sealed::List for &[Argument] {
    fn with_slice<T>(
        self,
        _: Target,
        take: impl FnOnce(&[Argument]) -> Result<T, Error>,
    ) -> Result<T, Error> {
        take(self)
    }
}

macro_rules! tuples {
    ($(($($type:ident $index:tt),*))*) => {$(
        impl<$($type: sealed::Item),*> sealed::List for ($($type,)*) {
            fn with_slice<T>(
                self,
                _target: Target,
                take: impl FnOnce(&[Argument]) -> Result<T, Error>,
            ) -> Result<T, Error> {
                take(&[$(self.$index.argument(_target, $index)?),*])
            }
        }
    )*};
}
tuples! {
    ()
    (A 0)
    (A 0, B 1)
    (A 0, B 1, C 2)
    (A 0, B 1, C 2, D 3)
    (A 0, B 1, C 2, D 3, E 4)
    (A 0, B 1, C 2, D 3, E 4, F 5)
    (A 0, B 1, C 2, D 3, E 4, F 5, G 6)
    (A 0, B 1, C 2, D 3, E 4, F 5, G 6, H 7)
    (A 0, B 1, C 2, D 3, E 4, F 5, G 6, H 7, I 8)
    (A 0, B 1, C 2, D 3, E 4, F 5, G 6, H 7, I 8, J 9)
}
