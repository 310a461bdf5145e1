//! The bits of each form that hold nothing: flipping one changes no text, or makes no instruction.

use anyhow::Result;
use gpuisa_probe::llvm_mc::Disassembled;
use gpuisa_spec_compiler::amd::Sample;

use super::Verdicts;
use super::subject::{Form, Subject, each_bit};

/// llvm-mc prints the same text whatever an ignored bit holds.
pub fn ignored(subject: &Subject) -> Result<Verdicts> {
    let (flips, inputs) = flips(subject, |sample| sample.ignored);
    let answers = subject.oracle.disassemble(&inputs)?;
    let verdicts = flips.into_iter().zip(answers).map(|((form, bit), answer)| {
        let complaint = || format!("{}: bit {bit} is ignored, but got {answer:?}", form.describe());
        (!reads_alike(&answer, &form.answer)).then(complaint)
    });
    Ok(verdicts.collect())
}

/// llvm-mc does not ignore a reserved bit, and has no text that sets it.
pub fn reserved(subject: &Subject) -> Result<Verdicts> {
    let (flips, inputs) = flips(subject, |sample| sample.reserved);
    let answers =
        subject.oracle.disassemble(&inputs)?.into_iter().zip(subject.round_trips(&inputs)?);
    let verdicts = flips.into_iter().zip(answers).map(|((form, bit), (answer, round_trip))| {
        let is_ignored = reads_alike(&answer, &form.answer);
        let complaint =
            || format!("{}: bit {bit} is reserved, but got {answer:?}", form.describe());
        (is_ignored || round_trip.is_some()).then(complaint)
    });
    Ok(verdicts.collect())
}

/// `.l` is left out of it: llvm-mc ignores some bits only in its spelling without halves, and falls
/// back to that when they are set.
fn reads_alike(one: &Disassembled, other: &Disassembled) -> bool {
    let reading = |answer: &Disassembled| match answer {
        Disassembled::Instruction { text, length, .. } => Some((text.replace(".l", ""), *length)),
        _ => None,
    };
    reading(one).is_some() && reading(one) == reading(other)
}

/// Each form with each bit of its `mask`, and the bytes with that bit flipped.
fn flips<'a>(
    subject: &'a Subject,
    mask: fn(&Sample) -> u128,
) -> (Vec<(&'a Form<'a>, u32)>, Vec<Vec<u8>>) {
    let bits = |form: &'a Form<'a>| {
        each_bit(mask(&form.sample)).map(move |bit| ((form, bit), form.flipped(1 << bit)))
    };
    subject.forms.iter().flat_map(bits).unzip()
}
