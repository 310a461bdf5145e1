//! Decoding, and listing operands.

use core::hint::cold_path;
use core::ptr;

use gpuisa::{Flow, fast};
use gpuisa_tables::amd::fast::{Entry, Index, LAYOUT_COUNT, Layout, Plan};
use gpuisa_tables::fast::Window;
use gpuisa_tables::sass::{ENCODINGS, Word};

use super::{amd_index, operand, place, sass_index};
use crate::pointers::{offer, some};
use crate::*;

const SASS_LENGTH: u8 = size_of::<Word>() as u8;

#[inline(always)]
fn identify(index: &Index, code: &Window) -> Option<(&'static Entry, &'static Plan)> {
    index.identify_plain(code).or_else(|| {
        cold_path();
        fast::identify_amd(index, code).map(|(entry, plan, _)| (entry, plan))
    })
}

type Reader = unsafe fn(&Window, &Plan, u8, *mut gpuisa_operand) -> Option<u8>;
static READERS: [Reader; LAYOUT_COUNT] = gpuisa_tables::each_amd_layout!(read_by);

/// Gives the length if each operand is surely legal. If that is `wanted`, it stores them: `out` must have room.
unsafe fn read_by<L: Layout>(
    code: &Window,
    plan: &Plan,
    wanted: u8,
    out: *mut gpuisa_operand,
) -> Option<u8> {
    let read = L::read(u128::from_le_bytes(*code), plan)?;
    if read.length == wanted {
        for (at, bits) in read.operands.into_iter().take(L::COUNT).enumerate() {
            unsafe { operand::put(bits, read.literal, out.add(at)) };
        }
    }
    Some(read.length)
}

/// Does what `gpuisa_decode` would, and gives the length.
#[inline(always)]
pub unsafe fn decode(
    target: gpuisa_target,
    code: &Window,
    out: *mut gpuisa_instruction,
) -> Option<u8> {
    let (place, out) = (place(target), some(out, 1)?.cast::<gpuisa_instruction>());
    let put = |found: gpuisa_instruction| {
        static WORDS: [u128; 8] = [0, !0 >> 96, !0 >> 64, !0 >> 32, !0, 0, 0, 0];
        let own = u128::from_le_bytes(*code) & WORDS.get(usize::from(found.length / 4 % 8))?;
        let mut bytes = [0; GPUISA_MAX_LENGTH];
        *bytes.first_chunk_mut()? = own.to_le_bytes();
        // SAFETY: the crate's contract, and `some`.
        unsafe { out.write(gpuisa_instruction { target, bytes, ..found }) };
        Some(found.length)
    };
    match amd_index(place) {
        Some(index) => put(summarise_amd(index, code)?),
        None => put(summarise_sass(place, u128::from_le_bytes(*code))?),
    }
}

#[inline(always)]
fn summarise_amd(index: &Index, code: &Window) -> Option<gpuisa_instruction> {
    let (entry, plan) = identify(index, code)?;
    // SAFETY: no instruction has the length 0.
    let length = unsafe { READERS.get(usize::from(plan.layout))?(code, plan, 0, ptr::null_mut()) }?;
    Some(gpuisa_instruction {
        opcode: entry.first.opcode.into(),
        paired_opcode: if entry.second == 0 { GPUISA_NONE } else { entry.second().opcode.into() },
        encoding: plan.encoding.into(),
        length,
        flow: fast::amd_flow(plan.flow) as u8,
        operand_count: plan.operand_count,
        paired_operand_count: plan.second_count,
        ..Default::default()
    })
}

#[inline(always)]
fn summarise_sass(place: usize, bits: u128) -> Option<gpuisa_instruction> {
    let index = sass_index(place)?;
    let (row, plan) = index.by_word(bits)?;
    let flow = if plan.is_straight { Flow::Next } else { fast::sass_flow(index, row, bits)?.0 };
    Some(gpuisa_instruction {
        opcode: plan.opcode.into(),
        paired_opcode: GPUISA_NONE,
        encoding: (*ENCODINGS.get(Word::from(bits).variant() as usize)?).into(),
        length: SASS_LENGTH,
        flow: flow as u8,
        operand_count: plan.operand_count,
        ..Default::default()
    })
}

/// Does what `gpuisa_operands` would.
#[inline(always)]
pub unsafe fn operands(
    instruction: &gpuisa_instruction,
    out: *mut gpuisa_operand,
    capacity: usize,
    count: *mut usize,
) -> Option<()> {
    let (place, code) = (place(instruction.target), instruction.bytes.first_chunk()?);
    some(out, capacity).filter(|_| instruction.opcode != GPUISA_NONE)?;
    let fitted = |count: u8| Some(usize::from(count)).filter(|&count| count <= capacity);
    // SAFETY: the crate's contract, `some` and `fitted`.
    let stored = if let Some(index) = amd_index(place) {
        let (_, plan) = identify(index, code)?;
        let (stored, read) = (fitted(plan.operand_count)?, READERS.get(usize::from(plan.layout))?);
        (unsafe { read(code, plan, instruction.length, out) }? == instruction.length)
            .then_some(stored)?
    } else {
        let index = sass_index(place).filter(|_| instruction.length == SASS_LENGTH)?;
        let bits = u128::from_le_bytes(*code);
        let (row, plan) = index.by_word(bits)?;
        let all = match plan.whole_reader() {
            Some(read) => read(bits),
            None => fast::read_sass(index, row, plan, bits)?,
        };
        let own = all.get(..fitted(plan.operand_count)?)?.iter().enumerate();
        own.map(|(at, &bits)| unsafe { operand::put(bits, 0, out.add(at)) }).count()
    };
    unsafe { offer(count, stored) };
    Some(())
}
