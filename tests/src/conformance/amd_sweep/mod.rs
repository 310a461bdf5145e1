//! Sweeps every AMD form against llvm-mc in both directions, with words and lines near each.

mod assembling;
mod lines;
mod printing;
mod words;

use anyhow::Result;
use gpuisa::{Form, Target, WaveSize};
use gpuisa_tests::chips;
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
    for target in chips::all().filter(|&target| options.wants(target)) {
        let is_distinct = chips::DISTINCT.contains(&target);
        if is_distinct || !options.quick {
            let asked = options.stride.map_or(1, usize::from);
            let stride = if is_distinct && !options.quick { asked } else { QUICK_STRIDE };
            sweeps.extend(dialects(target).into_iter().map(|dialect| (dialect, stride)));
        }
    }
    let jobs = sweeps.into_par_iter().enumerate().with_max_len(1);
    let tallies = jobs.map(|(seed, (dialect, stride))| sweep(dialect, stride, seed));
    Ok(tallies.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
}

/// A chip as it is by default, in its other wave size, and in its other 16-bit spelling.
fn dialects(target: Target) -> Vec<Dialect> {
    let usual = Dialect::new(target);
    let wide = target.with_wave_size(WaveSize::Wave64).ok().filter(|&wide| wide != target);
    let other_spelling =
        usual.names_halves().map(|names| Dialect { true16: Some(!names), ..usual });
    [Some(usual), wide.map(Dialect::new), other_spelling].into_iter().flatten().collect()
}

/// Sweeps one form in `stride` in both directions, and as large a share of the random words.
fn sweep(dialect: Dialect, stride: usize, seed: usize) -> Result<Vec<Tally>> {
    let forms: Vec<Form> = dialect.target.forms().skip(seed % stride).step_by(stride).collect();
    let mut entropy = Entropy::new(seed as u64);
    let near = words::near(&forms, &mut entropy)?;
    let random = words::random(dialect.target, RANDOM_WORDS / stride, &mut entropy);
    let compare = if chips::llvm_disassembles(dialect.target) {
        printing::compare
    } else {
        printing::reassemble
    };
    Ok(vec![
        compare(dialect, "forms to text", &near)?,
        compare(dialect, "random words to text", &random)?,
        assembling::compare(dialect, &lines::near(dialect, &forms, &mut entropy)?)?,
    ])
}
