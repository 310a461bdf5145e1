//! Why an operand does not fit its field, and how to say so.

use gpuisa_tables::amd::{Classes, Codec, Slot, Width};

use super::width::Widths;
use crate::types::operand::tag;
use crate::{Error, ErrorKind, Instruction, Operand};

/// Why an operand does not fit its field. It takes less stack than an error.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Fault {
    Kind,
    NoSuchRegister,
    Width,
    Alignment,
    Range,
    Flags,
    HalfOutOfReach,
    SameParity,
    Unpaired,
    ListShape,
    MixedFiles,
}

#[cold]
pub(super) fn explain(
    fault: Fault,
    widths: &Widths,
    instruction: &Instruction,
    &slot: &Slot,
    index: usize,
) -> Error {
    let operand = instruction.operands.get(index).copied().unwrap_or(Operand::OFF);
    let error = |message| Error::new(ErrorKind::BadOperand, message).at_operand(index);
    match (fault, operand.register()) {
        (Fault::NoSuchRegister, Some(register)) => {
            error("{} has no {}").with(instruction.target()).with(register)
        }
        (Fault::Width, _) => match (widths.count(slot), slot.width) {
            (0, _) => error("expected `off`, as neither idxen nor offen is set"),
            (count, Width::Fixed) if matches!(slot.ty.counts, [narrow, wide] if narrow != wide) => {
                error("in this wave size, the width in registers must be {}").with(count)
            }
            (1, Width::Fixed) => error("expected a single register"),
            (count, Width::Fixed) => error("expected a range of {} registers").with(count),
            (count, Width::Unstated) => {
                error("this opcode takes no address of that width; the least is {}").with(count)
            }
            (count, _) => {
                error("with these modifiers, the width in registers must be {}").with(count)
            }
        },
        (Fault::Alignment, _) => error("the first register must be a multiple of {}")
            .with(1u32.wrapping_shl(slot.scale.into())),
        (Fault::Range, _) if matches!(slot.codec, Codec::Branch) => {
            error("a branch reaches only whole words, up to 128 KiB away")
        }
        (Fault::Range, _) => error("the value is out of this operand's range"),
        (Fault::Flags, _) => error("this operand cannot take that neg, abs, sext or high half"),
        (Fault::HalfOutOfReach, _) => error("this encoding reaches only the halves of v0 to v127"),
        (Fault::SameParity, _) => error("one destination must be even and the other odd"),
        (Fault::Unpaired, _) => error("with compr, each register stands twice in a row"),
        (Fault::MixedFiles, _) => error("the data must be all VGPRs or all AGPRs"),
        (Fault::ListShape, _) if let Codec::Addresses(others) = slot.codec => {
            error("with these modifiers, the address has {} registers in {} entries")
                .with(widths.list_counts(others).fold(0, u8::wrapping_add))
                .with(widths.list_length(others))
        }
        _ if operand.tag() == tag::LITERAL && slot.accepts.contains(Classes::INLINE) => {
            error("on {}, this operand takes an inline constant, but no literal")
                .with(instruction.target())
        }
        _ => error(wanted(slot)),
    }
}

/// Says what `slot` takes.
pub(super) fn expected(slot: Slot) -> Error {
    Error::new(ErrorKind::BadOperand, wanted(slot))
}

#[cold]
fn wanted(slot: Slot) -> &'static str {
    let takes = |class| slot.legal.intersects(class);
    match slot.codec {
        Codec::Immediate(_) => "expected an integer",
        Codec::Branch => "expected a branch target",
        Codec::Wait => "expected wait counts",
        Codec::Off => "expected `off`",
        Codec::Addresses(_) => "expected a list of VGPRs",
        Codec::Enabled(_) => "expected a VGPR or `off`",
        _ if takes(Classes::AGPR) && !takes(Classes::VGPR) => "expected an AGPR",
        _ if slot.field.bits.width == 0 && takes(Classes::LITERAL | Classes::LITERAL64) => {
            "expected a number"
        }
        _ if slot.field.bits.width == 0 => "this encoding takes only vcc here",
        _ => match (takes(Classes::VGPR), takes(Classes::SGPR), takes(Classes::INLINE)) {
            (true, true, _) => "this register or constant cannot stand here",
            (true, false, true) => "expected a VGPR or an inline constant",
            (true, false, false) => "expected a VGPR",
            (false, true, true) => "expected a scalar register or a constant",
            (false, true, false) if takes(Classes::EXEC) && takes(Classes::M0) => {
                "expected a scalar register"
            }
            (false, true, false) => "expected an SGPR",
            (false, false, true) => "expected m0 or an inline constant",
            (false, false, false) => "expected `null`",
        },
    }
}

pub(super) const fn broken(message: &'static str) -> Error {
    Error::new(ErrorKind::BrokenRule, message)
}
