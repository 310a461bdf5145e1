//! Operands: what each is, and where it is held.

use bitflags::bitflags;

use super::{Bits, Classes, FIRST_AGPR, Immediate, NO_BIT};

/// One operand of a shape.
#[derive(Clone, Copy)]
pub struct Slot {
    /// Where it is held.
    pub field: &'static OperandField,
    pub(super) coding: &'static Coding,
    /// What it is.
    pub ty: &'static OperandType,
}

impl Slot {
    /// Whether it has any of these traits.
    #[inline]
    pub fn is(self, traits: SlotTraits) -> bool {
        self.ty.traits.intersects(traits)
    }
}

impl core::ops::Deref for Slot {
    type Target = Coding;

    #[inline]
    fn deref(&self) -> &Coding {
        self.coding
    }
}

/// The bits that hold an operand.
pub struct OperandField {
    /// Its value. An operand that the form implies has one of no width.
    pub bits: Bits,
    /// The bit that turns a VGPR into an AGPR. Other operands may share it.
    pub agpr_bit: u8,
    /// The bits that hold NEG, ABS, SEXT and HIGH.
    pub flag_bits: [u8; 4],
    /// The operand flags that it can hold.
    pub flags: u8,
}

impl OperandField {
    pub(super) const NONE: Self =
        Self { bits: Bits::new(0, 0), agpr_bit: NO_BIT, flag_bits: [NO_BIT; 4], flags: 0 };
}

/// What the value of an operand's field means.
pub struct Coding {
    /// How the field maps to an operand.
    pub codec: Codec,
    /// The code for a field of zeros.
    pub base: u16,
    /// The codes that decode.
    pub accepts: Classes,
    /// The codes that validate.
    pub legal: Classes,
    /// A step of the field is two to this power in codes.
    pub scale: u8,
    /// What else than its type decides its width.
    pub width: Width,
}

impl Coding {
    pub(super) const NONE: Self = Self {
        codec: Codec::Off,
        base: 0,
        accepts: Classes::empty(),
        legal: Classes::empty(),
        scale: 0,
        width: Width::Fixed,
    };

    /// The code that these bits of the field stand for. Past the VGPRs it starts again, which is how
    /// SDWA's top bit picks a scalar.
    #[inline]
    pub fn code(&self, bits: u32) -> u32 {
        u32::from(self.base).wrapping_add(bits.wrapping_shl(self.scale.into())) % FIRST_AGPR
    }

    /// How far `code` is from the field's base.
    #[inline]
    pub fn steps(&self, code: u32) -> u32 {
        code.wrapping_sub(self.base.into()) % FIRST_AGPR
    }
}

/// What an operand is.
pub struct OperandType {
    /// How many registers it takes in wave32 and in wave64, before its [`Width`] has its say.
    pub counts: [u8; 2],
    /// How it reads a constant.
    pub number: Number,
    /// What else is known of it.
    pub traits: SlotTraits,
}

impl OperandType {
    pub(super) const NONE: Self =
        Self { counts: [0; 2], number: Number::B32, traits: SlotTraits::empty() };
}

bitflags! {
    /// Facts about an operand.
    #[derive(Clone, Copy)]
    pub struct SlotTraits: u8 {
        /// It stands left of `<-` in its row.
        const RESULT = 1;
        /// Text may leave it out.
        const OPTIONAL = 1 << 1;
        /// It has 16 bits, on a target that can name half a register.
        const HALF = 1 << 2;
        /// Neg and abs apply to it.
        const FLOAT = 1 << 3;
        /// No comma follows it.
        const NO_COMMA = 1 << 4;
        /// It may start at an odd register even where others may not.
        const UNALIGNED = 1 << 5;
    }
}

/// How a field maps to an operand.
#[derive(Clone, Copy)]
pub enum Codec {
    /// An operand code.
    Code,
    /// An operand code whose bit 7 picks the high half of a VGPR.
    HalfCode,
    /// A VGPR whose lowest bit is the opposite of the first operand's.
    Opposite,
    /// A VGPR if this bit is set, and otherwise `off`.
    Enabled(u8),
    /// The first of an address list.
    Addresses(AddressBytes),
    /// A number.
    Immediate(Immediate),
    /// A signed number of words from the end of the instruction.
    Branch,
    /// The counters of `s_waitcnt`.
    Wait,
    /// Always `off`.
    Off,
}

/// The bytes that hold an address list, behind its first entry.
#[derive(Clone, Copy)]
pub struct AddressBytes {
    /// The lowest bit of the first. The others follow it, but for the last.
    pub start: u8,
    /// The lowest bit of the last.
    pub last: u8,
    /// How many they are.
    pub count: u8,
}

impl AddressBytes {
    /// The field of the one at `index`.
    #[inline]
    pub fn field(self, index: u8) -> Bits {
        let is_last = index.wrapping_add(1) == self.count;
        Bits::new(
            if is_last { self.last } else { self.start.wrapping_add(index.wrapping_mul(8)) },
            8,
        )
    }
}

/// What an operand's width depends on.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Width {
    /// Only the wave size.
    Fixed,
    /// One more register with `tfe`.
    PlusTfe,
    /// A register each for `idxen` and `offen`, and `off` with neither.
    BufferAddress,
    /// `dmask`, `d16` and `tfe`.
    ImageData,
    /// The same, for four values of one channel.
    GatherData,
    /// The opcode, `dim` and `a16`.
    ImageAddress,
    /// The format of a matrix, in `cbsz`.
    ByCbsz,
    /// The same, in `blgp`.
    ByBlgp,
    /// The same, in `matrix_a_fmt`.
    ByMatrixA,
    /// The same, in `matrix_b_fmt`.
    ByMatrixB,
    /// The bytes do not hold it, so the instruction has the least that the opcode takes.
    Unstated,
}

/// How an operand reads a constant.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Number {
    /// 32 bits of any type.
    B32,
    /// A 32-bit float.
    F32,
    /// A 16-bit integer, for which an inline float has its 32-bit pattern.
    I16,
    /// A half.
    F16,
    /// A bfloat16.
    Bf16,
    /// Two halves. An inline float is the low one.
    F16x2,
    /// Two bfloat16s. An inline float is the low one.
    Bf16x2,
    /// Two halves. An inline constant is both.
    F16Twice,
    /// A 64-bit integer.
    I64,
    /// A double, of which a literal is the high word.
    F64,
    /// A half that is always a literal.
    K16,
    /// A 32-bit float that is always a literal.
    K32,
    /// 32 bits that are always a literal.
    Raw32,
    /// A double that is always a literal of two words.
    K64,
    /// An offset that is a literal, because it is too large for the field.
    Offset32,
}
