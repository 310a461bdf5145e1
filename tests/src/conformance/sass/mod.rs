//! SASS against nvdisasm: on real code, and on random words.

mod control;
mod real_code;
mod sweep;

use std::collections::BTreeMap;

use anyhow::Result;
use gpuisa::text::{Parser, Style};
use gpuisa::{Target, Vendor};
use gpuisa_probe::nvdisasm::{self, Word};
use gpuisa_tests::dialect::{Dialect, encode};

pub use control::check as control;
pub use real_code::{kernels, libraries};
pub use sweep::check as sweep;

use crate::Options;
use crate::tally::{Class, Comparison, Tally};

const REFUSED: &str = "refused";

const HIDDEN_REGISTER: Class = Class {
    name: "hidden register",
    reason: "vendor text lacks the descriptor, and a hidden register is never guessed",
    rewrite: |case| {
        if case.ours.contains("vendor text hides this address's descriptor") {
            return Some([case.input.clone(), case.theirs.clone()]);
        }
        // LDL and STL with a hidden descriptor read as those without one, which leave out `RZ+`.
        Some([&case.ours, &case.theirs].map(|text| text.replace("[RZ+", "[")))
    },
};

/// The architectures to check. A chip such as `sm_90a` has the instructions of its architecture.
fn architectures(options: &Options) -> impl Iterator<Item = Target> {
    let is_architecture =
        |target: &Target| target.name().ends_with(|letter: char| letter.is_ascii_digit());
    let all =
        Target::all().filter(|target| target.vendor() == Vendor::Nvidia).filter(is_architecture);
    all.filter(|target| options.target.is_empty() || options.target.contains(target))
}

/// The same, of which a quick run takes one for each generation.
pub fn generations(options: &Options) -> impl Iterator<Item = Target> {
    const QUICK: [Target; 4] = [Target::SM_86, Target::SM_90, Target::SM_100, Target::SM_120];
    architectures(options)
        .filter(|target| !options.quick || !options.target.is_empty() || QUICK.contains(target))
}

/// Our vendor text for a word at `address`. nvdisasm refuses one that breaks a rule, so that counts too.
fn print(target: Target, word: &Word, address: u32) -> Result<String> {
    let instruction = gpuisa::decode(target, word)?;
    instruction.validate()?;
    Dialect::new(target).print_at(&instruction, Style::Vendor, address.into())
}

/// nvdisasm has no assembler: its text must assemble to bytes that it prints as that text. Each text comes
/// with its address.
fn reassemble<'a>(
    name: String,
    target: Target,
    texts: impl Iterator<Item = (&'a str, u32)>,
) -> Result<Tally> {
    let mut tally = Tally::new(name);
    let (mut kept, mut words) = (Vec::new(), Vec::new());
    for (text, address) in texts.collect::<BTreeMap<_, _>>() {
        let parsed = Parser::new(target).in_stream().address(address.into()).parse(text);
        match parsed.map_err(Into::into).and_then(|parsed| encode(&parsed.instruction)) {
            Ok(bytes) => {
                let word = Word::try_from(&bytes[..])?;
                // A branch names another target at its new address.
                let [old, new] = [address, size_of_val(&words[..]) as u32]
                    .map(|at| print(target, &word, at).ok());
                let moved = new.filter(|_| old.as_deref() == Some(text));
                kept.push(moved.unwrap_or(text.into()));
                words.push(word);
            }
            Err(error) => {
                let case = Comparison {
                    input: text.into(),
                    ours: format!("error: {error}"),
                    theirs: text.into(),
                };
                tally.differ(&case, &[HIDDEN_REGISTER]);
            }
        }
    }
    for (text, again) in kept.into_iter().zip(nvdisasm::decode(target.name(), &words)?) {
        match again.text().unwrap_or(REFUSED) {
            ours if ours == text => tally.agree(),
            ours => tally.differ(
                &Comparison { input: text.clone(), ours: ours.into(), theirs: text },
                &[HIDDEN_REGISTER],
            ),
        }
    }
    Ok(tally)
}
