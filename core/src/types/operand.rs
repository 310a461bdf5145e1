//! Operands, as an instruction holds them.

use core::fmt;

use bitflags::bitflags;
pub(crate) use gpuisa_tables::tag;

use super::{amd, sass};
use crate::{Register, RegisterFile};

/// One operand of an [`Instruction`](crate::Instruction): a [`Value`], and flags that apply to it.
///
/// ```
/// use gpuisa::{OperandFlags, Target, Value, sass::r, text::Parser};
///
/// let add = Parser::new(Target::SM_90).parse("FADD R0, -R1, R2")?.instruction;
/// let source = add.operands()[1];
/// assert_eq!((source.value(), source.flags()), (Value::Register(r(1)), OperandFlags::NEG));
/// # Ok::<(), gpuisa::Error>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Operand(u64);

bitflags! {
    /// What is done to an operand on its way in or out. The high byte holds a SASS
    /// [`suffix`](Self::suffix).
    #[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
    pub struct OperandFlags: u16 {
        /// Negated: `-v1`. It applies after `ABS`.
        const NEG = 1;
        /// The absolute value: `|v1|`.
        const ABS = 1 << 1;
        /// Sign-extended: `sext(v1)`.
        const SEXT = 1 << 2;
        /// The high 16 bits: `v1.h`, its bit of `op_sel`, or `R1.H1`.
        const HIGH = 1 << 3;
        /// Inverted: `!P0` or `~R1`.
        const NOT = 1 << 4;
        /// SASS: kept in the operand cache for the next instruction: `R1.reuse`.
        const REUSE = 1 << 5;
        const _ = 0xff00;
    }
}

/// What an operand is.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
pub enum Value {
    /// One or more registers.
    Register(Register),
    /// A number in a field of its own, as the field's bits.
    Immediate(u32),
    /// A branch target, in bytes from the end of the instruction.
    Branch(i32),
    /// An operand that is left out: `off`.
    Off,
    /// AMD: an integer from -16 to 64 that takes no extra word.
    InlineInteger(i8),
    /// AMD: a float that takes no extra word.
    InlineFloat(amd::InlineFloat),
    /// AMD: the instruction's [`literal`](crate::Instruction::literal).
    Literal,
    /// AMD: the instruction's [`addresses`](crate::Instruction::addresses).
    Addresses,
    /// AMD: the counters of `s_waitcnt`.
    Wait(amd::WaitCounts),
    /// SASS: the bits of a 32-bit float.
    Float32(u32),
    /// SASS: a place in a constant bank.
    Constant(sass::Constant),
    /// SASS: anything else in square brackets.
    Address(sass::Address),
    /// SASS: a name, such as `SR_TID.X`.
    Keyword(sass::Keyword),
    /// SASS: the bits of a 16-bit float.
    Float16(u16),
    /// SASS: the bits of a 16-bit float with 8 bits of exponent.
    BFloat16(u16),
    /// SASS: the high word of a 64-bit float whose low word is zero.
    Float64High(u32),
    /// SASS: a number, a branch's offset or a float's bits that need more than 32 bits: the
    /// instruction's [`wide_value`](crate::Instruction::wide_value).
    Wide,
}

impl Operand {
    pub(crate) const OFF: Self = Self::pack(tag::OFF, 0, 0);

    /// The packed layout lets the decoder make an operand without a branch on its kind.
    pub(crate) const fn pack(tag: u8, count: u8, payload: u32) -> Self {
        Self(tag::pack(tag, count, payload))
    }

    const fn of_register(Register { file, count, first }: Register) -> Self {
        Self(Self::pack(file.0, count, first as u32).0 + tag::REGISTER as u64)
    }

    /// From the layout that the fast tables share.
    #[doc(hidden)]
    pub const fn from_bits(bits: u64) -> Self {
        Self(bits)
    }

    #[doc(hidden)]
    pub const fn bits(self) -> u64 {
        self.0
    }

    /// An operand without flags.
    #[inline]
    pub const fn new(value: Value) -> Self {
        match value {
            Value::Register(register) => Self::of_register(register),
            Value::Immediate(bits) => Self::pack(tag::IMMEDIATE, 0, bits),
            Value::Branch(offset) => Self::pack(tag::BRANCH, 0, offset as u32),
            Value::Off => Self::OFF,
            Value::InlineInteger(value) => Self::pack(tag::INLINE_INTEGER, 0, value as u32),
            Value::InlineFloat(value) => Self::pack(tag::INLINE_FLOAT, 0, value as u32),
            Value::Literal => Self::pack(tag::LITERAL, 0, 0),
            Value::Addresses => Self::pack(tag::ADDRESSES, 0, 0),
            Value::Wait(counts) => Self::pack(tag::WAIT, 0, counts.pack()),
            Value::Float32(bits) => Self::pack(tag::FLOAT32, 0, bits),
            Value::Address(sass::Address { mode, first, rest }) => {
                Self::pack(tag::ADDRESS + mode, first, rest)
            }
            Value::Keyword(keyword) => Self::pack(tag::KEYWORD, 0, keyword.0 as u32),
            Value::Float16(bits) => Self::pack(tag::OTHER_FLOAT, 0, bits as u32),
            Value::BFloat16(bits) => Self::pack(tag::OTHER_FLOAT, 1, bits as u32),
            Value::Float64High(bits) => Self::pack(tag::OTHER_FLOAT, 2, bits),
            Value::Wide => Self::pack(tag::WIDE, 0, 0),
            Value::Constant(constant) => {
                let (byte, payload) = constant.pack();
                Self::pack(tag::CONSTANT, byte, payload)
            }
        }
    }

    /// What the operand is.
    #[inline]
    pub const fn value(self) -> Value {
        let payload = self.payload();
        match self.tag() {
            tag @ tag::REGISTER.. => {
                let file = RegisterFile(tag - tag::REGISTER);
                Value::Register(Register::new(file, payload as u16, self.count()))
            }
            tag::IMMEDIATE => Value::Immediate(payload),
            tag::BRANCH => Value::Branch(payload as i32),
            tag::INLINE_INTEGER => Value::InlineInteger(payload as i8),
            tag::INLINE_FLOAT => Value::InlineFloat(amd::InlineFloat::from_index(payload)),
            tag::LITERAL => Value::Literal,
            tag::ADDRESSES => Value::Addresses,
            tag::WAIT => Value::Wait(amd::WaitCounts::unpack(payload)),
            tag::FLOAT32 => Value::Float32(payload),
            tag::CONSTANT => Value::Constant(sass::Constant::unpack(self.count(), payload)),
            tag @ tag::ADDRESS.. => Value::Address(sass::Address {
                mode: tag - tag::ADDRESS,
                first: self.count(),
                rest: payload,
            }),
            tag::KEYWORD => Value::Keyword(sass::Keyword(payload as u16)),
            tag::OTHER_FLOAT => match self.count() {
                0 => Value::Float16(payload as u16),
                1 => Value::BFloat16(payload as u16),
                _ => Value::Float64High(payload),
            },
            tag::WIDE => Value::Wide,
            _ => Value::Off,
        }
    }

    /// Its registers, if it is a register operand.
    pub const fn register(self) -> Option<Register> {
        match self.tag().checked_sub(tag::REGISTER) {
            Some(file) => {
                Some(Register::new(RegisterFile(file), self.payload() as u16, self.count()))
            }
            None => None,
        }
    }

    /// What is done to the value.
    pub const fn flags(self) -> OperandFlags {
        OperandFlags::from_bits_retain((self.0 >> 16) as u16)
    }

    /// The same value with exactly these flags.
    pub const fn with_flags(self, flags: OperandFlags) -> Self {
        Self(self.0 & !0xffff_0000 | (flags.bits() as u64) << 16)
    }

    pub(crate) const fn tag(self) -> u8 {
        self.0 as u8
    }

    pub(crate) const fn count(self) -> u8 {
        (self.0 >> 8) as u8
    }

    pub(crate) const fn payload(self) -> u32 {
        (self.0 >> 32) as u32
    }

    /// SASS: what follows it, other than `.reuse`.
    pub const fn suffix(self) -> Option<sass::Suffix> {
        self.flags().suffix()
    }
}

impl From<Value> for Operand {
    fn from(value: Value) -> Self {
        Self::new(value)
    }
}

impl From<Register> for Operand {
    #[inline]
    fn from(register: Register) -> Self {
        Self::of_register(register)
    }
}

impl fmt::Debug for Operand {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:?}", self.value())?;
        self.flags().iter_names().try_for_each(|(name, _)| write!(f, " {name}"))?;
        (self.flags() - OperandFlags::HIGH)
            .suffix()
            .map_or(Ok(()), |suffix| write!(f, " .{suffix:?}"))
    }
}

/// An AMD argument's flag for text that says `.l` or `.h`. It never reaches an instruction.
pub(crate) const NAMED_HALF: OperandFlags = OperandFlags::from_bits_retain(1 << 15);
/// The flags that hold a suffix: `.H1` has one of its own, and the others share a byte.
pub(crate) const SUFFIX_FLAGS: OperandFlags =
    OperandFlags::from_bits_retain(0xff00).union(OperandFlags::HIGH);

impl sass::Suffix {
    /// It as an operand's [`flags`](Operand::flags). Number 0 is no suffix.
    pub const fn flags(self) -> OperandFlags {
        match self.0 {
            number if number == sass::suffix::H1.0 => OperandFlags::HIGH,
            number => OperandFlags::from_bits_retain((number as u16) << 8),
        }
    }
}

impl OperandFlags {
    /// SASS: the suffix that they hold.
    pub const fn suffix(self) -> Option<sass::Suffix> {
        match (self.bits() >> 8) as u8 {
            0 if self.contains(Self::HIGH) => Some(sass::suffix::H1),
            0 => None,
            number => Some(sass::Suffix(number)),
        }
    }
}
