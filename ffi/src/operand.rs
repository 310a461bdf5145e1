//! Operands, from C to arguments and from instructions back to C.

use gpuisa::amd::{
    self, AddressList, Counter, Dependency, HardwareRegister, InlineFloat, Message, Portable,
    WaitCounts,
};
use gpuisa::{
    Argument, Instruction, Label, Operand, OperandFlags, Register, RegisterFile, Target, Value,
    sass,
};

use crate::pointers::slice;
use crate::same_numbers;
use crate::status::{Failure, Result};

/// Consecutive registers of one file. v[4:7] is four from 4, and vcc_hi is one from 1.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[repr(C)]
pub struct gpuisa_register {
    /// One of `GPUISA_FILE_*`.
    pub file: u8,
    /// How many. To build with, 0 is a lane mask: one register in wave32, and two in wave64.
    pub count: u8,
    /// The number of the first.
    pub first: u16,
}

/// `reg`.
pub const GPUISA_OPERAND_REGISTER: u16 = 1;
/// To build with: `value.integer`, for an operand that is not a float. It is never truncated.
pub const GPUISA_OPERAND_INTEGER: u16 = 2;
/// To build with: `value.real`, which the operand's type must hold exactly.
pub const GPUISA_OPERAND_FLOAT: u16 = 3;
/// To build with: `value.bits` of a value of the operand's own type.
pub const GPUISA_OPERAND_BITS: u16 = 4;
/// For an assembler: the label in `value.bits`.
pub const GPUISA_OPERAND_LABEL: u16 = 5;
/// A number in a field of its own, as the field's `value.bits`.
pub const GPUISA_OPERAND_IMMEDIATE: u16 = 6;
/// A branch target, `value.integer` bytes from the end of the instruction.
pub const GPUISA_OPERAND_BRANCH: u16 = 7;
/// An operand that is left out.
pub const GPUISA_OPERAND_OFF: u16 = 8;
/// AMD: `value.integer` from -16 to 64, which takes no extra word.
pub const GPUISA_OPERAND_INLINE_INTEGER: u16 = 9;
/// AMD: a `value.real` that takes no extra word.
pub const GPUISA_OPERAND_INLINE_FLOAT: u16 = 10;
/// AMD: the literal, with exactly `value.bits`. For a 64-bit float they are the high word.
pub const GPUISA_OPERAND_LITERAL: u16 = 11;
/// AMD: an image address of `detail` entries. To build with, they are at `value.registers`. In a
/// result that is null, and `gpuisa_registers` lists them.
pub const GPUISA_OPERAND_ADDRESSES: u16 = 12;
/// AMD: the `value.counts` of s_waitcnt.
pub const GPUISA_OPERAND_WAIT: u16 = 13;
/// SASS: the `value.bits` of a 32-bit float.
pub const GPUISA_OPERAND_FLOAT32: u16 = 14;
/// SASS: `value.integer` bytes into the constant bank `detail`, or into the one that `reg` names if
/// its count is not 0.
pub const GPUISA_OPERAND_CONSTANT: u16 = 15;
/// AMD: a literal of two words, with exactly `value.bits`.
pub const GPUISA_OPERAND_LONG_LITERAL: u16 = 16;
/// SASS: the sum of `reg`, the uniform register `index` and `value.integer`. A register with a count
/// of 0 is absent. `detail` is one of `GPUISA_BRACKET_*`, plus 256 times the number in the first of
/// two brackets: a bank, or a uniform register.
pub const GPUISA_OPERAND_ADDRESS: u16 = 22;
/// SASS: the name in `value.bits`, one of `GPUISA_SASS_KEYWORD_*`.
pub const GPUISA_OPERAND_KEYWORD: u16 = 17;
/// SASS: the `value.bits` of a 16-bit float.
pub const GPUISA_OPERAND_FLOAT16: u16 = 18;
/// SASS: the `value.bits` of a 16-bit float with 8 bits of exponent.
pub const GPUISA_OPERAND_BFLOAT16: u16 = 19;
/// SASS: the high word of a 64-bit float, in `value.bits`.
pub const GPUISA_OPERAND_FLOAT64_HIGH: u16 = 20;
/// SASS: the `value.bits` of a number, a branch's offset or a float that needs more than 32.
pub const GPUISA_OPERAND_WIDE: u16 = 21;
/// AMD, to build with: the hardware register `detail`, one of `GPUISA_HW_REG_*`. The low half of
/// `value.bits` is the first bit, and the high half is how many.
pub const GPUISA_OPERAND_HWREG: u16 = 23;
/// AMD, to build with: the message `detail`, one of `GPUISA_MSG_*`, and its stream in `value.bits`.
pub const GPUISA_OPERAND_SENDMSG: u16 = 24;
/// AMD, to build with: `value.counts`, for each `GPUISA_DEPCTR_*`.
pub const GPUISA_OPERAND_DEPCTR: u16 = 25;
/// AMD, to build with: a scalar load's offset of `value.integer` bytes, whatever the target counts in.
pub const GPUISA_OPERAND_BYTE_OFFSET: u16 = 26;

/// `[R2+UR4+0x10]`
pub const GPUISA_BRACKET_MEMORY: u16 = 0;
/// `c[bank][R2+0x10]`
pub const GPUISA_BRACKET_CONSTANT: u16 = 1;
/// `cx[UR4][R2+0x10]`
pub const GPUISA_BRACKET_BINDLESS: u16 = 2;
/// `a[R2+0x10]`
pub const GPUISA_BRACKET_ATTRIBUTE: u16 = 3;
/// `desc[UR4][R2.64+0x10]`, or `desc[UR4]` where there is no `reg`
pub const GPUISA_BRACKET_DESCRIPTOR: u16 = 4;
/// The same where nvdisasm does not print the descriptor.
pub const GPUISA_BRACKET_HIDDEN: u16 = 5;
/// `gdesc[UR4]`
pub const GPUISA_BRACKET_MATRIX: u16 = 6;
/// `idesc[UR4]`
pub const GPUISA_BRACKET_INSTRUCTION: u16 = 7;
/// `tmem[UR4+0x10]`
pub const GPUISA_BRACKET_TENSOR: u16 = 8;

/// Negated: -v1. It applies after `GPUISA_ABS`.
pub const GPUISA_NEG: u32 = 0x1;
/// The absolute value: |v1|.
pub const GPUISA_ABS: u32 = 0x2;
/// Sign-extended: sext(v1).
pub const GPUISA_SEXT: u32 = 0x4;
/// The high 16 bits: v1.h, or R1.H1.
pub const GPUISA_HIGH: u32 = 0x8;
/// Inverted: !P0.
pub const GPUISA_NOT: u32 = 0x10;
/// SASS: kept in the operand cache: R1.reuse.
pub const GPUISA_REUSE: u32 = 0x20;
/// SASS: these bits hold one of `GPUISA_SASS_SUFFIX_*`, times 256. .H1 is `GPUISA_HIGH` instead.
pub const GPUISA_SUFFIX_MASK: u32 = 0xff00;
/// AMD, to build with: puts a number in the literal even where an inline constant would do.
pub const GPUISA_AS_LITERAL: u32 = 0x1_0000;

/// vmcnt
pub const GPUISA_COUNTER_VM: u32 = 0;
/// expcnt
pub const GPUISA_COUNTER_EXP: u32 = 1;
/// lgkmcnt
pub const GPUISA_COUNTER_LGKM: u32 = 2;
/// vscnt or storecnt. Before gfx10, vmcnt counts stores.
pub const GPUISA_COUNTER_STORE: u32 = 3;
/// In place of a count: the counter is not waited for.
pub const GPUISA_NO_WAIT: u8 = 0xff;
/// By number.
pub(crate) const COUNTERS: [Counter; 4] =
    [Counter::Vm, Counter::Exp, Counter::Lgkm, Counter::Store];

same_numbers! {
    GPUISA_NEG = OperandFlags::NEG.bits(),
    GPUISA_ABS = OperandFlags::ABS.bits(),
    GPUISA_SEXT = OperandFlags::SEXT.bits(),
    GPUISA_HIGH = OperandFlags::HIGH.bits(),
    GPUISA_NOT = OperandFlags::NOT.bits(),
    GPUISA_REUSE = OperandFlags::REUSE.bits(),
    GPUISA_BRACKET_MEMORY = sass::Space::Memory,
    GPUISA_BRACKET_CONSTANT = sass::Space::Constant,
    GPUISA_BRACKET_BINDLESS = sass::Space::Bindless,
    GPUISA_BRACKET_ATTRIBUTE = sass::Space::Attribute,
    GPUISA_BRACKET_DESCRIPTOR = sass::Space::Descriptor,
    GPUISA_BRACKET_HIDDEN = sass::Space::Hidden,
    GPUISA_BRACKET_MATRIX = sass::Space::Matrix,
    GPUISA_BRACKET_INSTRUCTION = sass::Space::Instruction,
    GPUISA_BRACKET_TENSOR = sass::Space::Tensor,
    GPUISA_COUNTER_VM = Counter::Vm,
    GPUISA_COUNTER_EXP = Counter::Exp,
    GPUISA_COUNTER_LGKM = Counter::Lgkm,
    GPUISA_COUNTER_STORE = Counter::Store,
}

/// The part of an operand that its kind picks.
#[derive(Clone, Copy)]
#[repr(C)]
pub union gpuisa_value {
    /// A bit pattern.
    pub bits: u64,
    /// A signed number.
    pub integer: i64,
    /// A float.
    pub real: f64,
    /// For each counter its count, and `GPUISA_NO_WAIT` in all other places.
    pub counts: [u8; 8],
    /// A list of registers.
    pub registers: *const gpuisa_register,
}

/// One operand. The functions of gpuisa/operands.h make them, and one that is read from an
/// instruction builds the same operand again.
#[derive(Clone, Copy)]
#[repr(C)]
pub struct gpuisa_operand {
    /// One of `GPUISA_OPERAND_*`, which tells what the other fields mean. Later releases may add more.
    pub kind: u16,
    /// A small number that goes with the value.
    pub detail: u16,
    /// `GPUISA_NEG` and the like.
    pub flags: u32,
    /// Its registers.
    pub reg: gpuisa_register,
    /// Its second registers, in a kind that has them.
    pub index: gpuisa_register,
    /// Its number.
    pub value: gpuisa_value,
}

static_assertions::assert_eq_size!(gpuisa_operand, [u64; 3]);

const INLINE_FLOATS: [InlineFloat; 9] = {
    use InlineFloat::*;
    [Half, MinusHalf, One, MinusOne, Two, MinusTwo, Four, MinusFour, InverseTwoPi]
};

impl From<Register> for gpuisa_register {
    fn from(register: Register) -> Self {
        Self { file: register.file().number(), count: register.count(), first: register.first() }
    }
}

impl gpuisa_register {
    #[inline]
    pub(crate) fn get(self) -> Option<Register> {
        Some(Register::new(RegisterFile::from_number(self.file)?, self.first, self.count))
    }
}

impl gpuisa_operand {
    /// The commonest operand, which needs none of [`argument`](Self::argument)'s copies.
    #[inline]
    pub(crate) fn plain_register(&self) -> Option<Operand> {
        let is_plain = self.kind == GPUISA_OPERAND_REGISTER && self.flags < 2 * GPUISA_REUSE;
        let register = self.reg.get().filter(|_| is_plain)?;
        Some(Operand::from(register).with_flags(OperandFlags::from_bits_retain(self.flags as u16)))
    }

    /// The operand that it is in any form, if there is one. All literals among such must be the same.
    #[cfg(feature = "fast")]
    #[inline]
    pub(crate) fn settled(&self, literal: &mut Option<u32>) -> Option<Operand> {
        if (self.kind, self.flags) == (GPUISA_OPERAND_LITERAL, 0) {
            let word = self.bits().try_into().ok()?;
            return (*literal.get_or_insert(word) == word).then_some(Value::Literal.into());
        }
        let operand = Operand::new(self.value()?);
        match self.flags {
            0 => Some(operand),
            flags => Some(
                operand
                    .with_flags(self.operand_flags().filter(|_| flags & GPUISA_AS_LITERAL == 0)?),
            ),
        }
    }

    /// The argument that it stands for, as the operand at `index`.
    #[inline]
    pub(crate) unsafe fn argument(&self, target: Target, index: usize) -> Result<Argument> {
        let bad = |message| Failure::BadOperand(message, index as u8);
        let bits = self.bits();
        let plain = match self.kind {
            GPUISA_OPERAND_INTEGER => Some((bits as i64).into()),
            GPUISA_OPERAND_FLOAT => Some(f64::from_bits(bits).into()),
            GPUISA_OPERAND_BITS | GPUISA_OPERAND_WIDE => Some(Argument::bits(bits)),
            GPUISA_OPERAND_LABEL => bits.try_into().ok().map(|it| Label::from_number(it).into()),
            GPUISA_OPERAND_LONG_LITERAL => Some(amd::long_literal(bits)),
            GPUISA_OPERAND_LITERAL => bits.try_into().ok().map(amd::literal_word),
            GPUISA_OPERAND_ADDRESSES => Some(unsafe { self.address_list() }?.into()),
            GPUISA_OPERAND_HWREG..=GPUISA_OPERAND_BYTE_OFFSET => {
                self.portable().map(|it| it.argument(target, index)).transpose()?
            }
            _ => self.value().map(Argument::from),
        };
        let plain =
            plain.ok_or(bad("an operand's kind is unknown, or its value is out of range"))?;
        if self.flags == 0 {
            return Ok(plain);
        }
        let flagged =
            plain.with(self.operand_flags().ok_or(bad("an operand has an unknown flag"))?);
        Ok(if self.flags & GPUISA_AS_LITERAL == 0 { flagged } else { amd::lit(flagged) })
    }

    #[inline]
    fn operand_flags(&self) -> Option<OperandFlags> {
        let flags = u16::try_from(self.flags & !(GPUISA_AS_LITERAL | GPUISA_SUFFIX_MASK)).ok()?;
        Some(
            OperandFlags::from_bits(flags)?
                | sass::Suffix::from_number((self.flags >> 8) as u8).flags(),
        )
    }

    pub(crate) fn bits(&self) -> u64 {
        // SAFETY: all eight bytes are given, and any are a number.
        unsafe { self.value.bits }
    }

    /// Its counts, if it is a wait.
    pub(crate) fn wait_counts(&self) -> Option<WaitCounts> {
        let all =
            (self.kind == GPUISA_OPERAND_WAIT && self.flags == 0).then_some(WaitCounts::NONE)?;
        self.counts().try_fold(all, |all, (counter, count)| {
            Some(all.with_count(*COUNTERS.get(usize::from(counter))?, Some(count)))
        })
    }

    /// Each counter that is waited for, with its count.
    fn counts(&self) -> impl Iterator<Item = (u8, u8)> {
        (0..8).zip(self.bits().to_ne_bytes()).filter(|&(_, count)| count != GPUISA_NO_WAIT)
    }

    #[inline(never)]
    fn portable(&self) -> Option<Portable> {
        let (bits, name) = (self.bits(), u8::try_from(self.detail).ok()?);
        Some(match self.kind {
            GPUISA_OPERAND_HWREG => {
                amd::hwreg(HardwareRegister::from_number(name), bits as u32, (bits >> 32) as u32)
            }
            GPUISA_OPERAND_SENDMSG => {
                amd::sendmsg(Message::from_number(name), bits.try_into().ok()?)
            }
            GPUISA_OPERAND_DEPCTR => {
                let mut counts = heapless::Vec::<_, 8>::new();
                for (counter, count) in self.counts() {
                    counts.push((Dependency::from_number(counter), count)).ok()?;
                }
                amd::depctr(&counts)
            }
            _ => amd::byte_offset(bits as i64),
        })
    }

    /// The kinds that are one value in any form.
    #[inline(always)]
    fn value(&self) -> Option<Value> {
        let (bits, integer) = (self.bits(), self.bits() as i64);
        Some(match self.kind {
            GPUISA_OPERAND_REGISTER => Value::Register(self.reg.get()?),
            GPUISA_OPERAND_IMMEDIATE => Value::Immediate(bits.try_into().ok()?),
            GPUISA_OPERAND_BRANCH => Value::Branch(integer.try_into().ok()?),
            GPUISA_OPERAND_OFF => Value::Off,
            GPUISA_OPERAND_INLINE_INTEGER => Value::InlineInteger(integer.try_into().ok()?),
            GPUISA_OPERAND_INLINE_FLOAT => Value::InlineFloat(
                INLINE_FLOATS.into_iter().find(|float| float.to_f64().to_bits() == bits)?,
            ),
            GPUISA_OPERAND_WAIT => Value::Wait(self.wait_counts()?),
            GPUISA_OPERAND_FLOAT32 => Value::Float32(bits.try_into().ok()?),
            GPUISA_OPERAND_CONSTANT => Value::Constant(self.constant(integer.try_into().ok()?)?),
            GPUISA_OPERAND_ADDRESS => Value::Address(self.address(integer.try_into().ok()?)?),
            GPUISA_OPERAND_KEYWORD => {
                Value::Keyword(sass::Keyword::from_number(bits.try_into().ok()?))
            }
            GPUISA_OPERAND_FLOAT16 => Value::Float16(bits.try_into().ok()?),
            GPUISA_OPERAND_BFLOAT16 => Value::BFloat16(bits.try_into().ok()?),
            GPUISA_OPERAND_FLOAT64_HIGH => Value::Float64High(bits.try_into().ok()?),
            _ => return None,
        })
    }

    fn address(&self, offset: i32) -> Option<sass::Address> {
        let number = |register: gpuisa_register, file: RegisterFile| match register.count {
            0 => Some(None),
            _ => {
                register.first.try_into().ok().filter(|_| register.file == file.number()).map(Some)
            }
        };
        let (base, uniform) =
            (number(self.reg, RegisterFile::R)?, number(self.index, RegisterFile::UR)?);
        let [space, bank] = self.detail.to_le_bytes();
        let has_bank = match space.into() {
            GPUISA_BRACKET_DESCRIPTOR => base.is_some(),
            other => matches!(
                other,
                GPUISA_BRACKET_CONSTANT | GPUISA_BRACKET_BINDLESS | GPUISA_BRACKET_HIDDEN
            ),
        };
        let space = sass::Space::from_number(space).filter(|_| has_bank || bank == 0)?;
        Some(sass::Address::from_parts(space, has_bank.then_some(bank), base, uniform, offset))
    }

    fn constant(&self, offset: i32) -> Option<sass::Constant> {
        match self.reg.count {
            0 => Some(sass::c(self.detail.try_into().ok()?, offset)),
            _ if self.reg.get()?.file() != RegisterFile::UR => None,
            _ => Some(sass::cx(self.reg.first.try_into().ok()?, offset)),
        }
    }

    unsafe fn address_list(&self) -> Result<AddressList> {
        let mut entries = heapless::Vec::<_, 16>::new();
        for entry in unsafe { slice(self.value.registers, self.detail.into()) }? {
            let pushed = entry.get().and_then(|entry| entries.push(entry).ok());
            pushed.ok_or(Failure::BadArgument(
                "an address list is too long, or has an unknown file",
            ))?;
        }
        Ok(AddressList::new(&entries)?)
    }

    /// The operands of `instruction`.
    pub(crate) fn all_of(instruction: &Instruction) -> impl Iterator<Item = Self> {
        instruction.operands().iter().enumerate().map(|(index, &operand)| match operand.value() {
            Value::Literal if instruction.has_long_literal() => Self {
                kind: GPUISA_OPERAND_LONG_LITERAL,
                ..Self::of(operand, instruction.literal().unwrap_or(0))
            },
            Value::Literal => Self::of(operand, instruction.literal().unwrap_or(0)),
            Value::Addresses => Self::of(
                operand,
                instruction.addresses().unwrap_or_default().registers().count() as u64,
            ),
            Value::Wide => Self::of(operand, instruction.wide_value(index).unwrap_or(0) as u64),
            _ => Self::of(operand, 0),
        })
    }

    pub(crate) fn plain(kind: u16, flags: OperandFlags, bits: u64) -> Self {
        let (flags, none) = (flags.bits().into(), gpuisa_register::default());
        Self { kind, detail: 0, flags, reg: none, index: none, value: gpuisa_value { bits } }
    }

    /// `held` is what the instruction holds for it elsewhere: a literal, a wide value or the length of a list.
    #[inline(always)]
    pub(crate) fn of(operand: Operand, held: u64) -> Self {
        let none = gpuisa_register::default();
        let plain = |kind, bits| Self::plain(kind, operand.flags(), bits);
        if let Some(register) = operand.register() {
            return Self { reg: register.into(), ..plain(GPUISA_OPERAND_REGISTER, 0) };
        }
        match operand.value() {
            Value::Immediate(bits) => plain(GPUISA_OPERAND_IMMEDIATE, bits.into()),
            Value::Branch(offset) => plain(GPUISA_OPERAND_BRANCH, offset as u64),
            Value::Off => plain(GPUISA_OPERAND_OFF, 0),
            Value::InlineInteger(value) => plain(GPUISA_OPERAND_INLINE_INTEGER, value as u64),
            Value::InlineFloat(value) => {
                plain(GPUISA_OPERAND_INLINE_FLOAT, value.to_f64().to_bits())
            }
            Value::Literal => plain(GPUISA_OPERAND_LITERAL, held),
            Value::Addresses => Self { detail: held as u16, ..plain(GPUISA_OPERAND_ADDRESSES, 0) },
            Value::Wait(counts) => {
                let mut all = [GPUISA_NO_WAIT; 8];
                for (count, counter) in all.iter_mut().zip(COUNTERS) {
                    *count = counts.count_of(counter).unwrap_or(GPUISA_NO_WAIT);
                }
                plain(GPUISA_OPERAND_WAIT, u64::from_ne_bytes(all))
            }
            Value::Float32(bits) => plain(GPUISA_OPERAND_FLOAT32, bits.into()),
            Value::Constant(constant) => Self {
                detail: constant.bank().unwrap_or(0).into(),
                reg: constant.handle().map_or(none, Into::into),
                ..plain(GPUISA_OPERAND_CONSTANT, constant.offset() as u64)
            },
            Value::Address(address) => Self {
                detail: u16::from_le_bytes([address.space() as u8, address.bank().unwrap_or(0)]),
                reg: address.base().map_or(none, Into::into),
                index: address.uniform().map_or(none, Into::into),
                ..plain(GPUISA_OPERAND_ADDRESS, address.offset() as u64)
            },
            Value::Keyword(keyword) => plain(GPUISA_OPERAND_KEYWORD, keyword.number().into()),
            Value::Float16(bits) => plain(GPUISA_OPERAND_FLOAT16, bits.into()),
            Value::BFloat16(bits) => plain(GPUISA_OPERAND_BFLOAT16, bits.into()),
            Value::Float64High(bits) => plain(GPUISA_OPERAND_FLOAT64_HIGH, bits.into()),
            Value::Wide => plain(GPUISA_OPERAND_WIDE, held),
            // A test builds every form again from these operands, and so finds a kind that is missing.
            _ => plain(0, 0),
        }
    }
}
