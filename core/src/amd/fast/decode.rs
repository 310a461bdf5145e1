//! From bytes to an instruction. Most are a few fields of one plan, and are read without a loop.

use gpuisa_tables::amd::Words;
use gpuisa_tables::amd::fast::{Entry, INDEXES, Index, Plan, UNSURE};

use crate::amd::scan::WORD;
use crate::amd::symbolic::wait;
use crate::amd::{decode, form};
use crate::types::form::FormId;
use crate::types::instruction::Extra;
use crate::types::operand::tag;
use crate::{Flow, Form, Instruction, Opcode, Operand, OperandFlags, Scan, Target, Value};

/// No plan is for more bytes, with the literal.
type Window = [u8; 3 * WORD];

#[inline(always)]
pub(crate) fn index(target: Target) -> Option<&'static Index> {
    *INDEXES.get(target.fast_number())?
}

/// An instruction whose first words select a plan, and whose prefix tells its length.
struct Measured {
    entry: &'static Entry,
    plan: &'static Plan,
    word: u64,
    has_literal: bool,
    length: usize,
}

/// The length does not wait for the plan, and so neither does the next instruction.
#[inline(always)]
fn measure(index: &Index, bytes: &Window, mask: fn(&Plan) -> u64) -> Option<Measured> {
    let word = u64::from_le_bytes(*bytes.first_chunk()?);
    let (prefix, entry) = (index.prefix(word), index.by_word(word)?);
    let (plan, literals) = (entry.plan(), prefix.literals(word));
    let is_own = (word ^ plan.blank[0]) & mask(plan) | literals & plan.no_literal == 0;
    let has_literal = literals != 0;
    let length = usize::from(prefix.length) + WORD * usize::from(has_literal);
    (is_own && plan.is_measured && !plan.yields(word)).then_some(Measured {
        entry,
        plan,
        word,
        has_literal,
        length,
    })
}

#[inline(always)]
fn found(entry: &Entry, length: usize) -> Scan {
    let flow = form::flow(entry.plan().flow);
    Scan { length, opcode: Opcode(entry.opcode), flow, may_have_target: flow != Flow::Next }
}

#[inline(always)]
pub(crate) fn scan_directly(index: &Index, code: &[u8]) -> Option<Scan> {
    measure(index, code.first_chunk()?, |plan| plan.select_mask)
        .map(|it| found(it.entry, it.length))
}

pub(crate) fn scan(index: &Index, target: Target, code: &[u8]) -> Option<Scan> {
    let instruction = &mut Instruction::unread(target);
    read(index, code, instruction).map(|entry| found(entry, instruction.length()))
}

#[inline(always)]
pub(super) fn form_of(target: Target, entry: &Entry) -> Form {
    Form { target, opcode: Opcode(entry.opcode), id: FormId::from(entry.id) }
}

#[inline(always)]
pub(crate) fn decode_directly(index: &Index, target: Target, code: &[u8]) -> Option<Instruction> {
    let bytes = code.first_chunk()?;
    let Measured { entry, plan, word, has_literal, length } =
        measure(index, bytes, |it| it.plain_mask)?;
    let [a, b, c, d] = &plan.fields;
    let fields = [a.read(word, 0), b.read(word, 0), c.read(word, 0), d.read(word, 0)];
    (fields.iter().fold(0, |all, bits| all | bits) & UNSURE == 0).then_some(())?;
    let last = u32::from_le_bytes(*bytes.get(length.wrapping_sub(WORD)..)?.first_chunk()?);
    // A choice would become a branch that nothing predicts.
    let literal = last & u32::from(has_literal).wrapping_neg();
    Some(Instruction {
        operands: core::array::from_fn(|at| {
            fields.get(at).map_or(Operand::OFF, |&it| Operand::from_bits(it))
        }),
        modifiers: [plan.values_with(word), 0],
        operand_count: plan.operand_count,
        ..Instruction::blank(form_of(target, entry), length as u8, Extra::amd([literal, 0], None))
    })
}

/// `out` gives the target, and is as yet unread.
pub(crate) fn decode_into(index: &Index, code: &[u8], out: &mut Instruction) -> Option<()> {
    read(index, code, out).map(drop)
}

/// Whether an instruction with these bits is of the entry's plan, if its operands are sure.
#[inline]
pub(super) fn is_of(entry: &Entry, halves: [u64; 2]) -> bool {
    let (plan, [low, _]) = (entry.plan(), halves);
    plan.frames(halves) && low as u32 & plan.op_mask == entry.op_bits && !plan.yields(low)
}

#[inline]
fn read(index: &Index, code: &[u8], out: &mut Instruction) -> Option<&'static Entry> {
    let mut padded = [0; 4 * WORD];
    let bytes = code.first_chunk().unwrap_or_else(|| {
        padded.iter_mut().zip(code).for_each(|(to, &byte)| *to = byte);
        &padded
    });
    let bits = u128::from_le_bytes(*bytes);
    let halves @ [low, high] = [bits as u64, (bits >> 64) as u64];
    let first = index.by_word(low).filter(|entry| entry.plan != 0)?;
    let entry = match is_of(first, halves) {
        true => first,
        false => index.by_opcode(first.opcode).find(|entry| is_of(entry, halves))?,
    };
    let (plan, mut all, mut has_literal) = (entry.plan(), 0, false);
    let slots = plan.slots().iter().zip(&mut out.operands);
    for (slot, operand) in slots {
        *operand = Operand::from_bits(slot.read(&halves));
        if slot.is_wait {
            let counts = wait::decode(index.isa.symbols, operand.payload());
            (wait::encode(index.isa.symbols, counts)? == operand.payload()).then_some(())?;
            *operand = Value::Wait(counts).into();
        }
        (all, has_literal) = (all | operand.bits(), has_literal | (operand.tag() == tag::LITERAL));
    }
    if low & plan.flag_mask != 0 {
        for (slot, operand) in plan.slots().iter().zip(&mut out.operands) {
            let flags = OperandFlags::from_bits_retain(slot.read_flags(low).into());
            *operand = operand.with_flags(operand.flags() | flags);
        }
    }
    let last = if usize::from(plan.length) == WORD { low >> 32 } else { high };
    let literal = if has_literal { last as u32 } else { 0 };
    out.extra = Extra::amd([literal, 0], Some(entry.paired_id.into()));
    (out.form, out.operand_count) = (form_of(out.target(), entry), plan.operand_count);
    out.length = plan.length + WORD as u8 * u8::from(has_literal);
    out.modifiers = [plan.values_with(if plan.offset_half == 0 { low } else { high }), 0];
    let ([blank_low, blank_high], [mask_low, mask_high]) = (plan.blank, plan.modifier_mask);
    if (low ^ blank_low) & mask_low | (high ^ blank_high) & mask_high != 0 {
        let shape = form::modified_shape(index.isa, out);
        out.modifiers = [0; 2];
        decode::read_modifiers(index.isa, shape, &Words::from_halves(halves)).ok()?.add_to(out);
    }
    (all & UNSURE == 0 && out.length() <= code.len()).then_some(entry)
}
