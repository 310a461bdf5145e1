//! Building for a tracker, which needs no `Instruction` of most.

use gpuisa_tables::amd::fast::INDEXES;
use gpuisa_tables::amd::{Behaviour, Suffix};
use gpuisa_tables::fast::Encoded;

use super::build::{Request, by_tables};
use super::encode::Operands;
use crate::amd::{form, modifiers::Values, operation::may_add};
use crate::{Argument, Builder, Operand};

/// An instruction of one operation with no SDWA or DPP word, whose modifiers add no effects.
#[derive(Clone, Copy)]
pub(crate) struct Simple<'a> {
    pub opcode: u16,
    pub behaviour: &'static Behaviour,
    pub operands: &'a [Operand],
}

/// What building gives, and the instruction too if it is known to be simple. It fills in `operands`.
#[inline(always)]
pub(crate) fn build_simple<'a>(
    builder: &Builder,
    arguments: &[Argument],
    operands: &'a mut Operands,
) -> Option<(Encoded, Option<Simple<'a>>)> {
    let index = (*INDEXES.get(builder.target.fast_number())?)?;
    let Some((encoded, (entry, plan), _)) = by_tables(index, builder, arguments, operands) else {
        return Some((Request::new(index, builder, arguments).build()?, None));
    };
    let behaviour = form::shape(index.isa, entry.first.id.into()).behaviour();
    let mut given = Values(plan.values);
    builder.modifiers.iter().for_each(|&(name, _)| given.set(name, !0));
    let is_simple = !plan.omits
        && matches!(plan.suffix, Suffix::E32 | Suffix::E64)
        && !may_add(behaviour, given);
    let operands = operands.get(..arguments.len()).filter(|_| is_simple);
    Some((
        encoded,
        operands.map(|operands| Simple { opcode: entry.first.opcode, behaviour, operands }),
    ))
}
