//! Times two sides in turn.

use std::time::Instant;

use anyhow::{Result, ensure};

/// The best time of each side, in nanoseconds per instruction.
#[derive(Clone, Copy)]
pub struct Times {
    pub ours: f64,
    pub theirs: f64,
}

pub struct Race {
    pub rounds: u32,
    /// How many instructions each side must get through.
    pub count: usize,
}

impl Race {
    pub fn run(
        &self,
        mut ours: impl FnMut() -> Result<usize>,
        mut theirs: impl FnMut() -> Result<usize>,
    ) -> Result<Times> {
        let mut best = Times { ours: f64::MAX, theirs: f64::MAX };
        for _ in 0..self.rounds {
            best.ours = best.ours.min(self.time(&mut ours)?);
            best.theirs = best.theirs.min(self.time(&mut theirs)?);
        }
        Ok(best)
    }

    /// The best time of one side, where the other is too slow to take turns with.
    pub fn run_alone(&self, mut side: impl FnMut() -> Result<usize>) -> Result<f64> {
        (0..self.rounds).try_fold(f64::MAX, |best, _| Ok(best.min(self.time(&mut side)?)))
    }

    fn time(&self, side: impl FnOnce() -> Result<usize>) -> Result<f64> {
        let start = Instant::now();
        let done = side()?;
        let time = start.elapsed();
        ensure!(done == self.count, "one side stopped after {done} of {} instructions", self.count);
        Ok(time.as_nanos() as f64 / self.count as f64)
    }
}
