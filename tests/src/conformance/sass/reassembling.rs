//! nvdisasm has no assembler: its text must assemble to bytes that it prints as that text.

use std::collections::BTreeMap;
use std::fmt;

use anyhow::Result;
use gpuisa::text::Parser;
use gpuisa::{Error, Instruction, Target};
use gpuisa_probe::nvdisasm::{self, Word};
use gpuisa_tests::dialect::encode;

use super::{is_misaligned, print};
use crate::tally::{Class, REFUSED, Tally};

struct Case {
    text: String,
    /// Why we refuse it as it is.
    error: Option<Error>,
    /// What nvdisasm prints for our bytes: those of the [completed](parse_completed) text, if need be.
    again: String,
}

impl Case {
    /// nvdisasm prints an `LDL` or `STL` that hides a descriptor with `RZ+`, and the plain form without
    /// it and without a sign.
    fn texts(&self) -> [String; 2] {
        [&self.again, &self.text].map(|text| {
            let unsigned = text.split_once("[RZ+-0x").and_then(|(before, rest)| {
                let (digits, after) = rest.split_once(']')?;
                let offset = (1 << 24) - u32::from_str_radix(digits, 16).ok()?;
                Some(format!("{before}[{offset:#x}]{after}"))
            });
            unsigned.unwrap_or(text.replace("[RZ+", "["))
        })
    }
}

impl fmt::Display for Case {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{}\n    again:  {}", self.text, self.again)?;
        self.error.map_or(Ok(()), |error| write!(f, "\n    but:    {error}"))
    }
}

const CLASSES: &[Class<Case>] = &[
    Class {
        name: "hidden register",
        reason: "vendor text lacks the descriptor, which is never guessed, and we get the text with one",
        rewrite: |case| case.error.filter(hides_descriptor).map(|_| case.texts()),
    },
    Class {
        name: "misaligned",
        reason: "nvdisasm prints a wide register wherever it starts, and we get the text with {illegal}",
        rewrite: |case| case.error.filter(is_misaligned).map(|_| case.texts()),
    },
    Class {
        name: "zero base",
        reason: "the text assembles to the form without a hidden descriptor, and both lose `RZ+`",
        rewrite: |case| case.error.is_none().then(|| case.texts()),
    },
];

/// Each text comes with its address.
pub fn reassemble<'a>(
    name: String,
    target: Target,
    texts: impl Iterator<Item = (&'a str, u32)>,
) -> Result<Tally> {
    let mut tally = Tally::new(name);
    let (mut cases, mut words) = (Vec::new(), Vec::new());
    for (text, address) in texts.collect::<BTreeMap<_, _>>() {
        let parser = Parser::new(target).in_stream().address(address.into());
        let mut case =
            Case { text: text.into(), error: parser.parse(text).err(), again: REFUSED.into() };
        let Some(instruction) = parse_completed(parser, text) else {
            tally.differ(&case, &[]);
            continue;
        };
        let word = Word::try_from(&encode(&instruction)?[..])?;
        // A branch names another target at its new address.
        let [old, new] =
            [address, size_of_val(&words[..]) as u32].map(|at| print(target, &word, at).ok());
        case.text = new.filter(|_| old.as_deref() == Some(text)).unwrap_or(case.text);
        cases.push(case);
        words.push(word);
    }
    for (case, again) in cases.into_iter().zip(nvdisasm::decode(target.name(), &words)?) {
        match again.text().unwrap_or(REFUSED) {
            again if again == case.text && case.error.is_none() => tally.agree(),
            again => tally.differ(&Case { again: again.into(), ..case }, CLASSES),
        }
    }
    Ok(tally)
}

fn hides_descriptor(error: &Error) -> bool {
    error.to_string().contains("vendor text hides this address's descriptor")
}

/// Parses `text`, with a descriptor if it hides one, and with `{illegal}` if it is misaligned.
fn parse_completed(parser: Parser, text: &str) -> Option<Instruction> {
    let completed = match parser.parse(text) {
        Ok(parsed) => return Some(parsed.instruction),
        Err(_) if text.ends_with("{illegal}") => return None,
        Err(error) if is_misaligned(&error) => format!("{text} {{illegal}}"),
        Err(error) if hides_descriptor(&error) && !text.contains("hidden[") => {
            let (before, address) = text.split_at(error.span()?.start);
            format!("{before}hidden[UR4]{address}")
        }
        Err(_) => return None,
    };
    parse_completed(parser, &completed)
}
