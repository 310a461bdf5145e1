//! Reading and writing operands. Each list of slots is a type, so that code which is generic over it has the
//! slots' numbers folded into the logic here.

use core::hint::cold_path;

use super::{CODE_PLACE, IS_HIGH, Index, Kind, MEANINGS, Plan, SLOTS, SYMBOLS, Slot, UNSURE};
use crate::fast::{Aim, Encoded, Miss, Operands};
use crate::symbols::Symbols;
use crate::tag::{self, FLAGS, PAYLOAD};

/// The code of each operand and its mark, by its tag and the low byte of its payload.
pub type Codes = [u16; 64 * 256];

/// The bits of a word that no instruction with a layout has. They bring back its outcome.
const OUTCOME: u32 = 96;
/// The flag that may be part of a code.
const HIGH: u64 = 1 << (FLAGS + 3);

pub trait Layout {
    /// How many operands it has.
    const COUNT: usize;

    /// What follows the opcode in an instruction of `plan`, if each operand is surely legal.
    fn read(bits: u128, plan: &Plan) -> Option<Read>;

    /// The bits that hold the operands and their literal, if each is surely legal. `operand` gives that at an
    /// index, and may tell the literal.
    fn write(
        plan: &Plan,
        index: &Index,
        operand: impl Fn(usize, &mut Option<u32>) -> u64,
    ) -> Written;
}

/// The layout with this index. `each_amd_layout!` makes an array with a function for each.
pub struct Numbered<const INDEX: usize>;

/// Each has its index, its length without a literal, and the index in [`SLOTS`] of each operand.
macro_rules! layouts {
    ($($index:literal $length:literal [$($at:literal: $slot:literal),*])*) => {$(
        impl Layout for Numbered<$index> {
            const COUNT: usize = <[u8]>::len(&[$($at),*]);

            #[inline(always)]
            fn read(bits: u128, _plan: &Plan) -> Option<Read> {
                let _read = &mut layout::Reading::default();
                $(_read.add::<$slot>(bits, _plan.starts[$at], $at);)*
                _read.finish(bits, $length)
            }

            #[inline(always)]
            fn write(
                _plan: &Plan,
                _index: &Index,
                _operand: impl Fn(usize, &mut Option<u32>) -> u64,
            ) -> Written {
                let (_out, _literal) = (&mut layout::Writing::default(), &mut None);
                $(
                    if let Err(miss) = _out.add::<$slot>(_operand($at, _literal), _plan.starts[$at], _index.codes) {
                        return miss;
                    }
                )*
                _out.finish(*_literal, $length)
            }
        }
    )*};
}
pub(super) use layouts;

pub struct Read {
    pub operands: Operands,
    /// It is 0 if there is none.
    pub literal: u32,
    /// That of the whole instruction.
    pub length: u8,
}

/// The outcome of writing, in a pair of registers.
#[derive(Clone, Copy)]
pub struct Written(u128);

/// An instruction, or the part of it that a layout writes.
#[derive(Clone, Copy)]
pub struct Built {
    pub bits: u128,
    pub length: u8,
    /// How many of its sources take the constant bus.
    pub on_bus: u8,
}

impl Built {
    /// With all its other bits.
    #[inline(always)]
    pub fn with(self, others: u128) -> Encoded {
        Encoded { bits: self.bits | others, length: self.length, aim: Aim::Nowhere }
    }
}

impl Written {
    pub const UNSURE: Self = Self(0);
    const REFUSED: Self = Self(1);

    #[inline(always)]
    pub fn get(self) -> Result<Built, Miss> {
        match ((self.0 >> OUTCOME) as u32).to_le_bytes() {
            [0, ..] if self.0 as u8 == Self::REFUSED.0 as u8 => Err(Miss::Refused),
            [0, ..] => Err(Miss::Unsure),
            [length, on_bus, ..] => {
                Ok(Built { bits: self.0 & ((1 << OUTCOME) - 1), length, on_bus })
            }
        }
    }
}

#[inline(always)]
fn symbols(isa: usize) -> Option<&'static Symbols> {
    *SYMBOLS.get(isa)?
}

impl Slot {
    /// The operand whose field and outer bit are so, without the flags that have bits of their own.
    #[inline(always)]
    fn operand(&self, field: u32, is_outer_set: bool, start: u32) -> u64 {
        match self.kind {
            Kind::Off => tag::pack(tag::OFF, 0, 0),
            Kind::Immediate => tag::pack(tag::IMMEDIATE, 0, field),
            Kind::Branch => tag::pack(tag::BRANCH, 0, (i32::from(field as i16) * 4) as u32),
            Kind::Wait(isa) => symbols(isa)
                .filter(|it| it.wait_bits(0).is_some_and(|all| field & !all == 0))
                .map_or(UNSURE, |it| tag::pack(tag::WAIT, 0, it.wait_counts(field))),
            Kind::Code | Kind::Vector => {
                let index = field << self.scale | if is_outer_set { self.outer_step } else { 0 };
                let Some(&meaning) = MEANINGS.get(start.wrapping_add(index) as usize) else {
                    cold_path();
                    return UNSURE;
                };
                let (meaning, high) =
                    (i32::from_le_bytes(meaning), if self.high_code == 0 { 0 } else { IS_HIGH });
                let flags = if meaning as u32 & high == 0 { 0 } else { HIGH };
                u64::from((meaning >> 16) as u32) << PAYLOAD
                    | flags
                    | u64::from(meaning as u16 & !high as u16)
            }
        }
    }

    /// Each flag that has a bit of its own: its bit in an operand, and that in the instruction.
    #[inline(always)]
    fn flags(&self) -> impl Iterator<Item = (u64, u64)> {
        (0..)
            .zip(self.flag_bits)
            .filter(|&(_, bit)| bit != 0)
            .map(|(flag, bit)| (1 << (FLAGS + flag), bit))
    }
}

/// The operands that have been read.
#[derive(Default)]
pub struct Reading {
    operands: Operands,
    /// All their bits.
    all: u64,
    has_literal: bool,
}

impl Reading {
    #[inline]
    pub fn add<const SLOT: usize>(&mut self, bits: u128, start: u32, at: usize) {
        let (slot, low) = (const { SLOTS[SLOT] }, bits as u64);
        let field = (bits >> slot.start) as u32 & slot.mask;
        let mut operand = slot.operand(field, low & slot.outer_bit != 0, start);
        (self.all, self.has_literal) =
            (self.all | operand, self.has_literal | (slot.literal == Some(field)));
        if low & slot.flags().fold(0, |all, (_, bit)| all | bit) != 0 {
            cold_path();
            operand |= slot
                .flags()
                .fold(0, |all, (flag, bit)| if low & bit == 0 { all } else { all | flag });
        }
        self.operands.get_mut(at).into_iter().for_each(|place| *place = operand);
    }

    #[inline(always)]
    pub fn finish(&self, bits: u128, length: u8) -> Option<Read> {
        // A choice would become a branch that nothing predicts.
        let literal = bits.unbounded_shr(8 * u32::from(length)) as u32
            & u32::from(self.has_literal).wrapping_neg();
        let length = length + 4 * u8::from(self.has_literal);
        (self.all & UNSURE == 0).then_some(Read { operands: self.operands, literal, length })
    }
}

/// The operands that have been written.
#[derive(Default)]
pub struct Writing {
    bits: u128,
    marks: u32,
    has_literal: bool,
}

impl Writing {
    /// An operand fits if reading its bits gives it back.
    #[inline]
    pub fn add<const SLOT: usize>(
        &mut self,
        mut operand: u64,
        start: u32,
        codes: &Codes,
    ) -> Result<(), Written> {
        let (slot, payload) = (const { SLOTS[SLOT] }, (operand >> PAYLOAD) as u32);
        let own_flags = slot.flags().fold(0, |all, (flag, _)| all | flag);
        if operand & own_flags != 0 {
            cold_path();
            let bits = slot
                .flags()
                .fold(0, |all, (flag, bit)| if operand & flag == 0 { all } else { all | bit });
            (self.bits, operand) = (self.bits | u128::from(bits), operand & !own_flags);
        }
        let code = match slot.kind {
            Kind::Off | Kind::Immediate | Kind::Vector => payload,
            Kind::Branch => payload / 4,
            Kind::Wait(isa) => {
                symbols(isa).and_then(|it| it.wait_bits(payload)).ok_or(Written::UNSURE)?
            }
            Kind::Code => {
                let marked =
                    u32::from(codes[((operand & 63) << 8) as usize | payload as u8 as usize]);
                self.marks += if slot.is_source { marked } else { 0 };
                marked >> CODE_PLACE
            }
        };
        let field =
            (code | if operand & HIGH == 0 { 0 } else { slot.high_code }) >> slot.scale & slot.mask;
        let sets_outer =
            slot.outer_code != 0 && (code & slot.outer_code == 0) == slot.is_outer_inverted;
        self.bits |= u128::from(field) << slot.start
            | u128::from(if sets_outer { slot.outer_bit } else { 0 });
        let held = slot.operand(field, self.bits as u64 & slot.outer_bit != 0, start);
        if held == operand {
            self.has_literal |= slot.literal == Some(field);
            return Ok(());
        }
        cold_path();
        Err(if held ^ operand == UNSURE { Written::UNSURE } else { Written::REFUSED })
    }

    #[inline(always)]
    pub fn finish(&self, literal: Option<u32>, length: u32) -> Written {
        let (literal, size) = match (self.has_literal, literal) {
            (false, _) => (0, length),
            (true, Some(literal)) => (u128::from(literal).unbounded_shl(8 * length), length + 4),
            (true, None) => return Written::UNSURE,
        };
        let on_bus = self.marks & ((1 << CODE_PLACE) - 1);
        Written(self.bits | literal | u128::from(on_bus << 8 | size) << OUTCOME)
    }
}
