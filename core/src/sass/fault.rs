//! Why an operand does not fit. It is small, since most faults only rule out a form and are never told.

use gpuisa_tables::sass::{Field, Kind, Slot};

use super::register::zero_code;
use crate::types::sass::address::{Address, Terms, layout};
use crate::{Error, ErrorKind, OperandFlags, RegisterFile};

#[derive(Clone, Copy)]
pub(super) enum Fault {
    Kind,
    Register(RegisterFile),
    Count,
    Range,
    Bank,
    Echo,
    Flag(OperandFlags),
    Suffix,
    Keyword,
    Inexact,
    Overflow,
    Hidden,
}

pub(super) const fn refuse(message: &'static str) -> Error {
    Error::new(ErrorKind::BadOperand, message)
}

/// The least and the greatest value of a field.
pub(super) fn limits(field: Field) -> (i64, i64) {
    let span = 1i64.checked_shl(field.reach()).unwrap_or(0);
    let least = if field.is_signed() { (span >> 1).wrapping_neg() } else { 0 };
    (least, least.wrapping_add(span).wrapping_sub(1i64.wrapping_shl(field.shift())))
}

impl Fault {
    #[cold]
    #[inline(never)]
    pub fn error(self, slot: Slot) -> Error {
        let (least, most) = limits(slot.value());
        let (least, most, step) =
            (least as i32, most as u32, 1u32.wrapping_shl(slot.value().shift()));
        refuse(match self {
            Self::Kind => expected(slot.kind()),
            Self::Register(file) => {
                let error = refuse("the register's number must be from 0 to {}");
                return error.with(u32::from(zero_code(slot.isa, file)).saturating_sub(1));
            }
            Self::Range
                if slot.value().reach() != 0
                    && matches!(slot.kind(), Kind::F16 | Kind::BF16 | Kind::F32 | Kind::F64) =>
            {
                "the field does not hold all bits of this float"
            }
            Self::Range if slot.value().reach() > u32::BITS => {
                let error =
                    refuse("the number or distance must be a multiple of {} that fits {} bits");
                return error.with(step).with(slot.value().reach());
            }
            Self::Range if slot.kind() == Kind::Branch => {
                let message = "the target must be a multiple of {} bytes away, from {} to {}";
                return refuse(message).with(step).with(least).with(most);
            }
            Self::Range if slot.value().reach() == 0 => "the number cannot have this value here",
            Self::Range if step == 1 => {
                return refuse("the number must be from {} to {}").with(least).with(most);
            }
            Self::Range => {
                let error = refuse("the number must be a multiple of {} from {} to {}");
                return error.with(step).with(least).with(most);
            }
            Self::Bank => {
                return refuse("the bank must be from 0 to {}").with(limits(slot.term(0)).1 as u32);
            }
            Self::Count => "the operand does not cover this many registers",
            Self::Echo => {
                "this operand shares its bits with an earlier one, and must follow from it"
            }
            Self::Flag(OperandFlags::REUSE) => "this operand cannot take .reuse",
            Self::Flag(OperandFlags::NOT) => "this operand cannot be inverted, or must be",
            Self::Flag(OperandFlags::NEG) => "this operand cannot be negated, or must be",
            Self::Flag(OperandFlags::ABS) => "this operand cannot take an absolute value",
            Self::Flag(_) => "this operand cannot take these modifiers",
            Self::Suffix => "this operand cannot take this suffix, or needs one",
            Self::Keyword => "this operand cannot be this name",
            Self::Inexact => "the operand's float type cannot hold this value exactly",
            Self::Overflow => "this is too large for the operand's float type",
            Self::Hidden => {
                "vendor text hides this address's descriptor: write it, as in hidden[UR4][R2.64], or take \
                 the listing from `dis --exact`"
            }
        })
    }
}

fn expected(kind: Kind) -> &'static str {
    match kind {
        Kind::Register(file) => match RegisterFile(file) {
            RegisterFile::R => "expected a register, such as R0",
            RegisterFile::UR => "expected a uniform register, such as UR4",
            RegisterFile::P => "expected a predicate, such as P0",
            _ => "expected a uniform predicate, such as UP0",
        },
        Kind::Integer => "expected an integer",
        Kind::Branch => "expected a label or an address",
        Kind::F16 | Kind::BF16 | Kind::F32 | Kind::F64 => "expected a float, or its bits",
        Kind::Keyword => "expected a name, such as SR_TID.X or B0",
        Kind::Constant => "expected a constant, such as c[0x0][0x160]",
        Kind::Bindless => "expected a constant, such as cx[UR4][0x0]",
        Kind::Address(_) => "expected an address with other parts",
    }
}

impl Address {
    pub(super) fn checked_terms(self) -> Result<Terms, Fault> {
        match layout(self.mode) {
            Some(_) => Ok(self.terms()),
            None if self == Self::TOO_FAR => Err(Fault::Range),
            None => Err(Fault::Kind),
        }
    }
}
