//! The calls that a JIT or a driver makes for each instruction, straight on the fast tables. What these cannot
//! tell goes to the library's public verbs, which alone make errors.

#![allow(dead_code, reason = "a build without AMD has no layouts")]

mod decode;
mod emit;
mod operand;

use gpuisa::Target;
use gpuisa_tables::{amd, sass};

pub use decode::{decode, operands};
pub use emit::{emit_amd, emit_bare, emit_sass};

use crate::gpuisa_target;

/// Where a target's index is, if it sets no more than its wave size.
#[inline(always)]
fn place_by_chip(target: gpuisa_target) -> Option<usize> {
    const CHIP_AND_WAVE64: u32 = 0x1_00ff;
    (target & !CHIP_AND_WAVE64 == 0).then_some((target | target >> 8) as usize & 0x1ff)
}

/// The same for any target.
#[inline(always)]
fn place(target: gpuisa_target) -> usize {
    #[cold]
    fn with_modes(number: gpuisa_target) -> usize {
        let target = Target::from_number(number).ok().filter(|it| it.number() == number);
        target.map_or(usize::MAX, Target::fast_number)
    }
    u8::try_from(target).map_or_else(|_| with_modes(target), usize::from)
}

#[inline(always)]
fn amd_index(place: usize) -> Option<&'static amd::fast::Index> {
    *amd::fast::INDEXES.get(place)?
}

#[inline(always)]
fn sass_index(place: usize) -> Option<&'static sass::fast::Index> {
    *sass::fast::INDEXES.get(place)?
}
