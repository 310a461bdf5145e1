//! Checks laws 2 and 6 and `scan` on every first word of an AMD chip, and law 3 on a sample of what decodes.

use anyhow::{Result, ensure};
use clap::Parser;
use gpuisa::{Instruction, Target};
use gpuisa_tests::chips;
use rayon::prelude::*;

/// Each task takes the words that share their high half.
const WORDS_PER_TASK: u32 = 1 << 16;
/// Neighbours share the words behind them, which lets the processor predict their branches.
const WORDS_PER_DRAW: u64 = 32;
/// A prime, so that the sample does not follow any field.
const DECODED_PER_REPARSE: u64 = 251;

/// Decodes all 2^32 first words, with seeded words behind them, in both builds, and encodes each result again
#[derive(Parser)]
struct Options {
    /// Check this chip alone; may be repeated
    #[arg(long, default_values_t = chips::FAMILIES)]
    target: Vec<Target>,
    /// Take only one word in N, which should be odd
    #[arg(long, value_name = "N", default_value_t = 1, value_parser = clap::value_parser!(u32).range(1..))]
    stride: u32,
}

fn main() -> Result<()> {
    let Options { target: targets, stride } = Options::parse();
    println!("target         words     decoded   reparsed");
    for target in targets {
        let tasks = (0..=u16::MAX).into_par_iter().map(|high| check(target, high, stride));
        let sum = |left: [u64; 3], right: [u64; 3]| [0, 1, 2].map(|at| left[at] + right[at]);
        let [words, decoded, reparsed] = tasks.reduce(|| [0; 3], sum);
        println!("{:8}{words:12}{decoded:12}{reparsed:11}", target.name());
        ensure!(reparsed > 0, "nothing decoded for {target}");
    }
    Ok(())
}

/// How many words it tried, how many decoded, and how many of those it printed and parsed.
fn check(target: Target, high: u16, stride: u32) -> [u64; 3] {
    let mut random = fastrand::Rng::with_seed(high.into());
    let (start, mut counts) = (u32::from(high) * WORDS_PER_TASK, [0; 3]);
    let first = (stride - start % stride) % stride;
    let (mut code, mut behind) = ([0; Instruction::MAX_LENGTH], 0);
    let phase = random.u64(..DECODED_PER_REPARSE);
    for low in (first..WORDS_PER_TASK).step_by(stride as usize) {
        if counts[0] % WORDS_PER_DRAW == 0 {
            behind = later_words(&mut random);
            code[4..20].copy_from_slice(&behind.to_le_bytes());
        }
        // One wide store, because the decoder's wide loads would stall behind a narrow one.
        code[..16].copy_from_slice(&(behind << 32 | u128::from(start + low)).to_le_bytes());
        counts[0] += 1;
        let Some([instruction, _]) = &gpuisa_laws::same_reading(target, &code) else { continue };
        let mut again = [0; Instruction::MAX_LENGTH];
        let again = instruction.encode(&mut again).map(|length| &again[..length]);
        assert_eq!(again, Ok(&code[..instruction.length()]), "{target} `{instruction:#}`");
        let scanned = gpuisa::scan(target, &code).map(|scan| (scan.length, scan.opcode));
        assert_eq!(scanned, Ok((instruction.length(), instruction.opcode())), "`{instruction:#}`");
        counts[1] += 1;
        if counts[1] % DECODED_PER_REPARSE == phase {
            gpuisa_laws::reparse(instruction, 0);
            counts[2] += 1;
        }
    }
    counts
}

/// These have many reserved bits, so half of the draws get few bits set.
fn later_words(random: &mut fastrand::Rng) -> u128 {
    let sparse = random.bool();
    let mut draw = || random.u128(..);
    if sparse { draw() & draw() & draw() } else { draw() }
}
