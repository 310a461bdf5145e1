//! Seeded randomness for the instruction generator, so that every run tries the same cases.

use arbitrary::Unstructured;
use gpuisa::{Form, Instruction};

/// More than the generator draws for one instruction.
const BYTES_PER_DRAW: usize = 512;

/// A repeatable source of generator input.
pub struct Entropy(pub fastrand::Rng);

impl Entropy {
    /// The same seed gives the same draws.
    pub fn new(seed: u64) -> Self {
        Self(fastrand::Rng::with_seed(seed))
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
