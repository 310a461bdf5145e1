//! Sweeps every AMD form against LLVM 22 and 24 in both directions, with words and lines near each.

mod assembling;
mod assembling_classes;
mod line;
mod lines;
mod printing;
mod printing_classes;
mod respelling;
mod witness;
mod words;

use std::collections::HashMap;

use anyhow::Result;
use gpuisa::{Target, WaveSize};
use gpuisa_tests::chips::{self, Llvm};
use gpuisa_tests::dialect::Dialect;
use gpuisa_tests::entropy::Entropy;
use rayon::prelude::*;

use crate::Options;
use crate::tally::Tally;

/// A quick run takes one form in this many, and so does a full one on a chip that another stands for.
const QUICK_STRIDE: usize = 97;
const RANDOM_WORDS: usize = 1_000_000;

pub fn check(options: &Options) -> Result<Vec<Tally>> {
    let mut sweeps = Vec::new();
    for target in Target::all().filter(|&target| Llvm::V24.knows(target) && options.wants(target)) {
        let is_distinct = chips::DISTINCT.contains(&target);
        if is_distinct || !options.quick {
            let asked = options.stride.map_or(1, usize::from);
            let stride = if is_distinct && !options.quick { asked } else { QUICK_STRIDE };
            sweeps.extend(dialects(target).into_iter().map(|dialect| (dialect, stride)));
        }
    }
    let jobs = sweeps.into_par_iter().with_max_len(1);
    let tallies = jobs.map(|(dialect, stride)| sweep(dialect, stride, options.seed));
    Ok(tallies.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
}

/// A chip as it is by default, in its other wave size, and in its other 16-bit spelling.
fn dialects(target: Target) -> Vec<Dialect> {
    let plain = Dialect::new(target);
    let wide = target.with_wave_size(WaveSize::Wave64).ok().filter(|&wide| wide != target);
    let other_spelling =
        plain.names_halves().map(|names| Dialect { true16: Some(!names), ..plain });
    [Some(plain), wide.map(Dialect::new), other_spelling].into_iter().flatten().collect()
}

/// Sweeps one form in `stride` in both directions, and as large a share of the random words.
fn sweep(dialect: Dialect, stride: usize, seed: u64) -> Result<Vec<Tally>> {
    let (target, name) = (dialect.target, dialect.to_string());
    let (mut words, mut forms, mut seen) = (Vec::new(), Vec::new(), HashMap::new());
    for form in target.forms() {
        let kind = (form.opcode().number(), form.encoding().number());
        let like_forms = seen.entry(kind).and_modify(|count| *count += 1).or_insert(0u8);
        let mut entropy = Entropy::about(seed, (&name, kind, *like_forms));
        if entropy.0.usize(..stride) == 0 {
            words.extend(words::near(form, &mut entropy)?);
            forms.push((form, entropy));
        }
    }
    let random = words::random(RANDOM_WORDS / stride, &mut Entropy::about(seed, &name));
    let mut tallies =
        assembling::compare(dialect, "text to bytes", &lines::near(dialect, &mut forms)?)?;
    for (name, words) in [("forms to text", words), ("random words to text", random)] {
        let words = words::fit_for_llvm_mc(target, words);
        match chips::llvm_disassembles(target) {
            true => tallies.push(printing::compare(dialect, name, &words)?),
            // Where LLVM cannot disassemble, it must assemble our text as we do, which law 3 ties to the word.
            false => tallies.extend(assembling::compare(
                dialect,
                &format!("{name} and back"),
                &lines::of_words(dialect, &words)?,
            )?),
        }
    }
    Ok(tallies)
}
