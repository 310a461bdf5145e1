//! From an instruction to bytes, by a plan.

use gpuisa_tables::amd::Words;
use gpuisa_tables::amd::fast::{Entry, Index, LAYOUT_COUNT, Layout, Plan, Written};
use gpuisa_tables::fast::Encoded;

use crate::amd::form;
use crate::amd::modifiers::{self, Values};
use crate::types::instruction::{Extra, MAX_OPERANDS};
use crate::{Instruction, Operand};

pub(super) type Operands = [Operand; MAX_OPERANDS];

type Writer = fn(&Operands, Option<u32>, &Plan, &Index) -> Written;
static WRITERS: [Writer; LAYOUT_COUNT] = gpuisa_tables::each_amd_layout!(write_by);

fn write_by<L: Layout>(all: &Operands, word: Option<u32>, plan: &Plan, index: &Index) -> Written {
    L::write(plan, index, |at, literal| {
        *literal = word;
        all.get(at).map_or(0, |it| it.bits())
    })
}

/// Has the plan's layout write the operands and their literal.
#[inline(always)]
pub fn write(operands: &Operands, literal: Option<u32>, plan: &Plan, index: &Index) -> Written {
    let writer = WRITERS.get(usize::from(plan.layout));
    writer.map_or(Written::UNSURE, |write| write(operands, literal, plan, index))
}

/// The entries of the instruction's form, with its second operation.
#[inline(always)]
pub(super) fn entries(
    index: &Index,
    instruction: &Instruction,
) -> Option<impl Iterator<Item = (&'static Entry, &'static Plan)>> {
    let Extra::Amd { paired, .. } = instruction.extra else { return None };
    index.by_form([instruction.form.id.into(), paired.into()])
}

#[inline(always)]
pub(crate) fn encode(index: &Index, instruction: &Instruction) -> Option<Encoded> {
    let (start, plan) = match entries(index, instruction)?.next()? {
        (entry, plan) if Values::of(instruction).0 == plan.values => (plan.start(entry), plan),
        _ => with_modifiers(index, instruction)?,
    };
    let literal = Some(instruction.literal_bits() as u32);
    let encoded = write(&instruction.operands, literal, plan, index).get().ok()?.with(start);
    let is_plain = instruction.ignored == [0; 2] && encoded.length == instruction.length;
    (is_plain && !plan.yields(encoded.bits)).then_some(encoded)
}

/// The plan of its form that is for its modifier values, and the bits with those.
#[cold]
#[inline(never)]
fn with_modifiers(index: &Index, instruction: &Instruction) -> Option<(u128, &'static Plan)> {
    let values = Values::of(instruction);
    entries(index, instruction)?.find_map(|(entry, plan)| {
        let with_offset = plan.write_values(values.0).map(|offset| plan.start(entry) | offset);
        let bits = with_offset.unwrap_or_else(|| {
            let mut words = Words::from(plan.start(entry));
            for field in form::modified_shape(index.isa, instruction).modifiers() {
                let value = values.get(modifiers::name(field));
                words.set(field.bits, modifiers::bits(field.format, value));
            }
            words.first_bits()
        });
        plan.frames(entry, bits).then_some((bits, plan))
    })
}
