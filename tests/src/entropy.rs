//! Seeded randomness for the instruction generator, so that every run tries the same cases.

use std::hash::{BuildHasher, Hash};

use arbitrary::Unstructured;
use gpuisa::{Form, Instruction, Target, WaveSize};
use rustc_hash::FxSeededState;

use crate::chips;

/// More than the generator draws for one instruction.
const BYTES_PER_DRAW: usize = 512;

/// A repeatable source of generator input.
pub struct Entropy(pub fastrand::Rng);

impl Entropy {
    /// The same seed gives the same draws.
    pub fn new(seed: u64) -> Self {
        Self(fastrand::Rng::with_seed(seed))
    }

    /// Draws that depend on `subject` alone, so that a change elsewhere leaves them as they are.
    pub fn about(seed: u64, subject: impl Hash) -> Self {
        Self::new(FxSeededState::with_seed(seed as usize).hash_one(subject))
    }

    /// Calls `generate` with fresh random bytes.
    pub fn draw<T>(&mut self, generate: impl FnOnce(&mut Unstructured) -> T) -> T {
        let mut bytes = [0; BYTES_PER_DRAW];
        self.0.fill(&mut bytes);
        generate(&mut Unstructured::new(&bytes))
    }

    /// A valid instruction of `form`.
    pub fn instruction(&mut self, form: Form) -> Instruction {
        self.draw(|entropy| form.arbitrary_instruction(entropy))
            .unwrap_or_else(|error| panic!("cannot generate {form:?}: {error}"))
    }
}

/// One chip of each instruction set, in each of its wave sizes.
pub fn targets() -> impl Iterator<Item = Target> {
    let sizes = [WaveSize::Wave32, WaveSize::Wave64];
    let is_distinct = |chip: &Target| {
        chips::DISTINCT.into_iter().chain(chips::architectures()).any(|it| it == *chip)
    };
    Target::all()
        .filter(is_distinct)
        .flat_map(move |chip| sizes.into_iter().flat_map(move |it| chip.with_wave_size(it)))
}

/// Whether nvdisasm prints another word like `instruction`, and building and parsing pick that one.
pub fn is_second_twin(instruction: &Instruction) -> bool {
    instruction.guard().is_some() && format!("{instruction:#}").contains("{twin:")
}

/// Calls `check` with `count` instructions of each form of each target.
pub fn for_each_form(count: usize, mut check: impl FnMut(Instruction, &mut Entropy)) {
    let (mut entropy, mut turn) = (Entropy::new(1), 0);
    for target in targets() {
        assert_ne!(target.forms().count(), 0, "{target:?} has no forms");
        for form in target.forms() {
            for _ in 0..count {
                let instruction = entropy.instruction(form);
                assert_eq!(instruction.form(), form);
                // The builds take turns.
                turn ^= 1;
                check(gpuisa_laws::in_both_builds(&instruction)[turn], &mut entropy);
            }
        }
    }
}
