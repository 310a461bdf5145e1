//! Emitting.

use core::hint::cold_path;

use gpuisa::{Operand, Value, fast, sass};
use gpuisa_tables::amd::fast::{Entry, Index, LAYOUT_COUNT, Layout, Plan};
use gpuisa_tables::fast::{Aim, Encoded, Operands};
use gpuisa_tables::sass::fast::{Schedule, Signature};

use super::operand::{self, NOTHING};
use super::{amd_index, place, place_by_chip, sass_index};
use crate::assembler::emit_any;
use crate::build::Request;
use crate::pointers::some;
use crate::*;

#[inline(always)]
unsafe fn listed<'a, T>(items: *const T, count: usize) -> Option<&'a [T]> {
    if count == 0 { Some(&[]) } else { Some(unsafe { &*some(items, count)? }) }
}

/// The modifiers of `options`, if it has no other option than those that are `allowed`.
#[inline(always)]
unsafe fn settings(options: &gpuisa_options, allowed: u32) -> Option<&[gpuisa_setting]> {
    (options.given & !allowed == 0 && options.reserved == [0; _]).then_some(())?;
    unsafe { listed(options.modifiers, options.modifier_count) }
        .filter(|all| all.len() <= GPUISA_MAX_MODIFIERS)
}

fn numbers(setting: &gpuisa_setting) -> (u32, i32) {
    (setting.modifier, setting.value)
}

#[inline(always)]
unsafe fn append(state: &mut gpuisa_assembler, encoded: Encoded) -> Option<gpuisa_status> {
    // Buffers that `gpuisa_assembler_init` refused have left an error.
    (state.error.status == GPUISA_OK).then_some(())?;
    let code = unsafe { &mut *some(state.code, state.capacity)? };
    state.length += encoded.store(code.get_mut(state.length..)?.get_mut(..encoded.length.into())?);
    Some(GPUISA_OK)
}

/// For an AMD opcode and its operands, if the first form takes those. Each way out is a tail call.
#[inline(always)]
pub unsafe fn emit_bare(
    state: &mut gpuisa_assembler,
    opcode: gpuisa_opcode,
    operands: *const gpuisa_operand,
    count: usize,
) -> gpuisa_status {
    type Emitter = unsafe fn(
        &mut gpuisa_assembler,
        &Entry,
        *const gpuisa_operand,
        &Plan,
        &Index,
    ) -> gpuisa_status;
    static EMITTERS: [Emitter; LAYOUT_COUNT] = gpuisa_tables::each_amd_layout!(emit_by);
    if let Some(index) = place_by_chip(state.target).and_then(amd_index)
        && let Some((entry, plan)) = index.by_opcode(opcode as usize).and_then(|mut all| all.next())
        && count == plan.bare_count.into()
        && plan.bare_count != u8::MAX
        && let Some(emit) = EMITTERS.get(usize::from(plan.layout))
    {
        return unsafe { emit(state, entry, operands, plan, index) };
    }
    unsafe { emit_amd(state, opcode, operands, count, None) }
}

unsafe fn emit_by<L: Layout>(
    state: &mut gpuisa_assembler,
    entry: &Entry,
    operands: *const gpuisa_operand,
    plan: &Plan,
    index: &Index,
) -> gpuisa_status {
    // Longer lists are rare, and would take much of the code.
    if let Some(given) = unsafe { listed(operands, L::COUNT) }.filter(|_| L::COUNT <= 4)
        && let Ok(built) = L::write(
            plan,
            index,
            #[inline(always)]
            |at, literal| given.get(at).map_or(NOTHING, |it| operand::get(it, literal)),
        )
        .get()
        && let Some(encoded) = plan.complete(entry, built)
        && let Some(status) = unsafe { append(state, encoded) }
    {
        return status;
    }
    cold_path();
    unsafe { emit_amd(state, entry.first.opcode.into(), operands, L::COUNT, None) }
}

#[inline(never)]
pub unsafe fn emit_amd(
    state: &mut gpuisa_assembler,
    opcode: gpuisa_opcode,
    operands: *const gpuisa_operand,
    count: usize,
    options: Option<&gpuisa_options>,
) -> gpuisa_status {
    let mut emit = || {
        let (index, mut literal) = (amd_index(place(state.target))?, None);
        let mut all = [Operand::new(Value::Off); _];
        for (place, given) in all.iter_mut().zip(unsafe { listed(operands, count) }?) {
            *place = Operand::from_bits(operand::get(given, &mut literal));
        }
        let settings = options.map_or(Some(&[][..]), |it| unsafe { settings(it, 0) })?;
        let write = |plan: &_| fast::write_amd(&all, literal, plan, index);
        let operation = (opcode.try_into().ok()?, count);
        unsafe { append(state, index.build(operation, settings.iter().map(numbers), write)?.0) }
    };
    emit().unwrap_or_else(|| unsafe {
        emit_any(state, &Request { opcode, operands, count, options })
    })
}

/// For a request with control bits.
#[inline(never)]
pub unsafe fn emit_sass(
    state: &mut gpuisa_assembler,
    opcode: gpuisa_opcode,
    operands: *const gpuisa_operand,
    count: usize,
    options: &gpuisa_options,
) -> gpuisa_status {
    let request = || Request { opcode, operands, count, options: Some(options) };
    unsafe { try_sass(state, request(), options).unwrap_or_else(|| emit_any(state, &request())) }
}

#[inline(always)]
unsafe fn try_sass(
    state: &mut gpuisa_assembler,
    request: Request,
    options: &gpuisa_options,
) -> Option<gpuisa_status> {
    let (index, mut operands) = (sass_index(place(state.target))?, Operands::default());
    let (places, literal) = (operands.get_mut(..request.count)?.iter_mut(), &mut None);
    let pairs = places.zip(unsafe { listed(request.operands, request.count) }?);
    let signature = pairs.fold(Signature::EMPTY, |signature, (place, given)| {
        *place = operand::get(given, literal);
        signature.and(*place)
    });
    let settings =
        unsafe { settings(options, GPUISA_WITH_GUARD | GPUISA_WITH_CONTROL) }?.iter().map(numbers);
    let write = |candidate: &_, plan: &_, start| {
        fast::write_sass(index, (candidate, plan), (&operands, None), start)
    };
    let schedule = |_, _| {
        let gpuisa_guard { predicate: gpuisa_register { file, count, first }, negated } =
            match options.given & GPUISA_WITH_GUARD {
                0 => sass::Guard::ALWAYS.into(),
                _ => options.guard,
            };
        // SAFETY: it is eight bytes, in the order that a schedule has.
        let control = u64::from_le_bytes(unsafe { *(&raw const options.control).cast() });
        Some(Schedule::new([file, count], first, negated, control))
    };
    let opcode = request.opcode.try_into().ok()?;
    match index.build(opcode, (&operands, signature), settings, write, schedule)?.0 {
        encoded @ Encoded { aim: Aim::Nowhere, .. } => unsafe { append(state, encoded) },
        encoded => Some(unsafe { assembler::emit_encoded(state, &{ encoded }) }),
    }
}
