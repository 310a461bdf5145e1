//! From bytes to an instruction, by a plan.

use gpuisa_tables::amd::fast::{Entry, Index, LAYOUT_COUNT, Layout, Plan, Read};
use gpuisa_tables::fast::Window;

use crate::amd::{decode, form};
use crate::types::instruction::{Decoded, Decoding, Extra};
use crate::types::{sass::NOT_SASS, target::Isa};
use crate::{Flow, Form, Instruction, Opcode, Operand, Scan, Target};

#[inline(always)]
pub(crate) fn scan(index: &Index, code: &[u8]) -> Option<Scan> {
    let ((entry, plan), length) = index.identify(code.first_chunk()?)?;
    let (flow, opcode) = (form::flow(plan.flow), Opcode(entry.first.opcode));
    Some(Scan { length: length?, opcode, flow, may_have_target: flow != Flow::Next })
}

/// An instruction's entry, its plan, and its modifier values.
#[inline(never)]
pub fn identify(index: &Index, code: &Window) -> Option<(&'static Entry, &'static Plan, u64)> {
    let (((entry, plan), _), bits) = (index.identify(code)?, u128::from_le_bytes(*code));
    let shape = || form::shape(index.isa, entry.last().id.into());
    let read = || Some(decode::read_modifiers(index.isa, shape(), &bits.into()).ok()?.0);
    Some((entry, plan, plan.read_values(bits).or_else(read)?))
}

/// Each way out is a tail call, so that the layout's function writes straight to the caller's place.
#[inline(always)]
pub(crate) fn decode(index: &Index, code: &[u8], call: &mut Decoding) -> Decoded {
    if let Some(window) = code.first_chunk()
        && let Some((entry, plan)) = index.identify_plain(window)
        && let Some(decoder) = DECODERS.get(usize::from(plan.layout))
    {
        return decoder(window, call, entry, plan, plan.values);
    }
    decode_any(index, code, call)
}

#[cold]
#[inline(never)]
fn decode_any(index: &Index, code: &[u8], call: &mut Decoding) -> Decoded {
    let Some(window) = code.first_chunk() else {
        let window: Window = core::array::from_fn(|at| code.get(at).copied().unwrap_or(0));
        let decoded = decode(index, &window, call).ok().filter(|it| it.length() <= code.len());
        return decoded.map_or_else(|| decode_compactly(code, call), Ok);
    };
    if let Some((entry, plan, values)) = identify(index, window)
        && let Some(decoder) = DECODERS.get(usize::from(plan.layout))
    {
        return decoder(window, call, entry, plan, values);
    }
    decode_compactly(code, call)
}

type Decoder = fn(&Window, &mut Decoding, &Entry, &Plan, u64) -> Decoded;
static DECODERS: [Decoder; LAYOUT_COUNT] = gpuisa_tables::each_amd_layout!(decode_by);

fn decode_by<L: Layout>(
    code: &Window,
    call: &mut Decoding,
    entry: &Entry,
    plan: &Plan,
    values: u64,
) -> Decoded {
    let Some(Read { operands, literal, length }) = L::read(u128::from_le_bytes(*code), plan) else {
        return decode_compactly(code, call);
    };
    let (operands, operand_count) = (operands.map(Operand::from_bits), L::COUNT as u8);
    let rest = blank(call.target, entry, literal, values);
    call.length = length.into();
    Ok(Instruction { operands, operand_count, length, ..rest })
}

/// An instruction of this entry, without operands or length.
#[inline(always)]
pub(super) fn blank(target: Target, entry: &Entry, literal: u32, values: u64) -> Instruction {
    let form = Form { target, opcode: Opcode(entry.first.opcode), id: entry.first.id.into() };
    let extra = Extra::Amd { literal: [literal, 0], paired: entry.second().id.into() };
    Instruction { modifiers: [values, 0], ..Instruction::blank(form, 0, extra) }
}

#[cold]
#[inline(never)]
fn decode_compactly(code: &[u8], call: &mut Decoding) -> Decoded {
    let Isa::Amd(isa) = call.target.require_isa()? else { return Err(NOT_SASS) };
    call.measure(decode::decode(isa, call.target, code))
}
