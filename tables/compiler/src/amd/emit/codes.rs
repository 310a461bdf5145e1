//! The tables of operand codes.

use super::pool::Pool;
use crate::amd::Isa;
use crate::amd::vocabulary::Code;
use crate::emit::{constant_name, list};
use crate::source::{Error, Result};
use crate::{Shared, tag};

const SCALAR_CODES: usize = 256;

/// The `Codes` that the members of a family share.
pub fn codes(shared: &Shared, members: &[Isa]) -> Result<String> {
    let [isa, others @ ..] = members else { return Err(Error("a family is empty".to_owned())) };
    if others.iter().any(|other| other.vocabulary.codes != isa.vocabulary.codes) {
        let family = &shared.targets.isas[isa.index].family;
        return Err(Error(format!("all of {family} must have the same operand codes")));
    }
    let (mut runs, mut scalars) = (Pool::new("runs", u8::BITS), Vec::new());
    for (code, index) in isa.vocabulary.codes[..SCALAR_CODES].iter().zip(0..) {
        // With a payload that rises, all reserved codes are one run.
        let reserved = Meaning { tag: tag::OFF, payload: index, room: 0, max_count: 0 };
        let Meaning { tag, payload, room, max_count } =
            code.as_ref().map_or(reserved, |it| Meaning::of(shared, it));
        let class = constant_name(code.as_ref().map_or("extension", |code| &code.class));
        let origin = format!(
            "Code {{ class: Classes::{class}, payload: {}, tag: {tag}, room: 0, max_count: {max_count} }}",
            payload - index
        );
        scalars.push([room as usize, runs.index(origin)]);
    }
    let is_open = isa.vocabulary.codes[SCALAR_CODES].as_ref().is_some_and(|vgpr| vgpr.is_open);
    let (runs, firsts) = (list(runs.array()?.items), first_codes(shared, isa));
    Ok(format!(
        "Codes {{ scalars: {scalars:?}, runs: &{runs}, is_open: {is_open}, firsts: {firsts:?} }}"
    ))
}

/// The members of a `Code`, but for its class.
#[derive(Clone, Copy)]
pub struct Meaning {
    pub tag: u8,
    pub payload: i64,
    pub room: u32,
    pub max_count: u8,
}

impl Meaning {
    pub fn of(shared: &Shared, code: &Code) -> Self {
        const ANY_WIDTH: u32 = 255;
        let index = i64::from(code.index);
        let constant = |tag, payload| Self { tag, payload, room: ANY_WIDTH, max_count: 0 };
        let Some(file) = shared.numbers.register_files.find(&code.what) else {
            return match code.what.as_str() {
                "natural" => constant(tag::INLINE_INTEGER, index),
                "negative" => constant(tag::INLINE_INTEGER, -1 - index),
                "float" => constant(tag::INLINE_FLOAT, index),
                "literal" | "literal64" => constant(tag::LITERAL, 0),
                _ => constant(tag::OFF, 0),
            };
        };
        let (payload, room, max_count) = match code.class.as_str() {
            // These read as wide as the operand is, under one name.
            "null" => (0, ANY_WIDTH, 1),
            "status" | "aperture" if !code.is_narrow => (0, 2, 1),
            // A misaligned range decodes wherever its aligned neighbour does.
            "sgpr" if code.count > 2 => (index, code.count - (code.index & !3), u8::MAX),
            _ => (index, (code.count - code.index).min(ANY_WIDTH), u8::MAX),
        };
        Self { tag: tag::register(file as u8), payload, room, max_count }
    }
}

/// For each operand tag, its first code.
fn first_codes(shared: &Shared, isa: &Isa) -> [u16; 64] {
    let constants =
        [("natural", tag::INLINE_INTEGER), ("float", tag::INLINE_FLOAT), ("literal", tag::LITERAL)];
    let files = shared.numbers.register_files.names.iter().map(String::as_str).zip(tag::REGISTER..);
    let mut firsts = [u16::MAX; _];
    for (what, tag) in constants.into_iter().chain(files) {
        firsts[usize::from(tag)] = isa.vocabulary.first_code(what).map_or(u16::MAX, |it| it as u16);
    }
    firsts
}
