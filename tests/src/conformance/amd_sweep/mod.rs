//! Sweeps every AMD form against llvm-mc in both directions, with words and lines near each.

mod assembling;
mod lines;
mod printing;
mod words;

use anyhow::Result;
use gpuisa::{Form, Target, WaveSize};
use gpuisa_tests::dialect::Dialect;
use gpuisa_tests::entropy::Entropy;
use rayon::prelude::*;

use crate::Options;
use crate::tally::Tally;

/// A quick run takes one form in this many.
const QUICK_STRIDE: usize = 23;

pub fn check(options: &Options) -> Result<Vec<Tally>> {
    let wave64 = Target::GFX1100.with_wave_size(WaveSize::Wave64)?;
    // The first of each family gets every form, and its siblings a share.
    let dialects = [
        (Dialect::new(Target::GFX803), 1),
        (Dialect::new(Target::GFX810), 1),
        (Dialect::new(Target::GFX801), 8),
        (Dialect::new(Target::GFX802), 8),
        (Dialect::new(Target::GFX805), 8),
        (Dialect::new(Target::GFX1100), 1),
        (Dialect::new(wave64), 1),
        (Dialect { target: Target::GFX1100, true16: Some(false) }, 1),
        (Dialect::new(Target::GFX1101), 8),
        (Dialect::new(Target::GFX1102), 8),
        (Dialect::new(Target::GFX1103), 8),
    ];
    let scale = if options.quick { QUICK_STRIDE } else { 1 };
    let jobs = dialects.into_par_iter().enumerate().with_max_len(1);
    let tallies = jobs.map(|(seed, (dialect, stride))| sweep(dialect, stride * scale, seed));
    Ok(tallies.collect::<Result<Vec<_>>>()?.into_iter().flatten().collect())
}

/// Sweeps one form in `stride`, in both directions.
fn sweep(dialect: Dialect, stride: usize, seed: usize) -> Result<[Tally; 2]> {
    let forms: Vec<Form> = dialect.target.forms().skip(seed % stride).step_by(stride).collect();
    let mut entropy = Entropy::new(seed as u64);
    Ok([
        printing::compare(dialect, &words::near(&forms, &mut entropy)?)?,
        assembling::compare(dialect, &lines::near(dialect, &forms, &mut entropy)?)?,
    ])
}
