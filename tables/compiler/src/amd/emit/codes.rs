//! The tables of operand codes.

use crate::Shared;
use crate::amd::Isa;
use crate::amd::vocabulary::Code;
use crate::emit::{constant_name, list};
use crate::source::{Error, Result};

const SCALAR_CODES: usize = 256;

/// The `Codes` that the members of a family share.
pub fn codes(shared: &Shared, members: &[Isa]) -> Result<String> {
    let [isa, others @ ..] = members else { return Err(Error("a family is empty".to_owned())) };
    if others.iter().any(|other| other.vocabulary.codes != isa.vocabulary.codes) {
        let family = &shared.targets.isas[isa.index].family;
        return Err(Error(format!("all of {family} must have the same operand codes")));
    }
    let scalars = isa.vocabulary.codes[..SCALAR_CODES].iter().zip(0..).map(|(code, index)| {
        // With a payload that rises, all reserved codes are one run.
        let reserved = ("crate::tag::OFF".to_owned(), index, 0, 0);
        let (tag, payload, room, max_count) = code.as_ref().map_or(reserved, |it| meaning(shared, it));
        let class = constant_name(code.as_ref().map_or("extension", |code| &code.class));
        format!("Code {{ class: Classes::{class}, payload: {payload}, tag: {tag}, room: {room}, max_count: {max_count} }}")
    });
    let is_open = isa.vocabulary.codes[SCALAR_CODES].as_ref().is_some_and(|vgpr| vgpr.is_open);
    Ok(format!("Codes::new(&{}, {}, {is_open})", list(scalars), first_codes(shared, isa)))
}

fn meaning(shared: &Shared, code: &Code) -> (String, i64, u32, u8) {
    const ANY_WIDTH: u32 = 255;
    let index = i64::from(code.index);
    let constant = |tag: &str, payload| (format!("crate::tag::{tag}"), payload, ANY_WIDTH, 0);
    let Some(file) = shared.numbers.register_files.names.iter().position(|name| *name == code.what)
    else {
        return match code.what.as_str() {
            "natural" => constant("INLINE_INTEGER", index),
            "negative" => constant("INLINE_INTEGER", -1 - index),
            "float" => constant("INLINE_FLOAT", index),
            "literal" | "literal64" => constant("LITERAL", 0),
            _ => constant("OFF", 0),
        };
    };
    let tag = format!("crate::tag::register({file})");
    match code.class.as_str() {
        // These read as wide as the operand is, under one name.
        "null" => (tag, 0, ANY_WIDTH, 1),
        "status" | "aperture" if !code.is_narrow => (tag, 0, 2, 1),
        // A misaligned range decodes wherever its aligned neighbour does.
        "sgpr" if code.count > 2 => (tag, index, code.count - (code.index & !3), u8::MAX),
        _ => (tag, index, (code.count - code.index).min(ANY_WIDTH), u8::MAX),
    }
}

fn first_codes(shared: &Shared, isa: &Isa) -> String {
    let constants =
        [("natural", "INLINE_INTEGER"), ("float", "INLINE_FLOAT"), ("literal", "LITERAL")];
    let constants = constants.map(|(what, tag)| (what, tag.to_owned()));
    let files = shared.numbers.register_files.names.iter().enumerate();
    let files = files.map(|(file, name)| (name.as_str(), format!("register({file})")));
    let entries = constants.into_iter().chain(files).filter_map(|(what, tag)| {
        Some(format!("codes[crate::tag::{tag} as usize] = {};", isa.vocabulary.first_code(what)?))
    });
    format!("{{ let mut codes = [u16::MAX; 64]; {} codes }}", entries.collect::<String>())
}
