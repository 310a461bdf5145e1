//! Times two sides in turn.

use std::time::{Duration, Instant};

use anyhow::{Result, ensure};

/// The best time of each side, in nanoseconds per instruction.
#[derive(Clone, Copy)]
pub struct Times {
    pub ours: f64,
    pub theirs: f64,
}

impl Times {
    pub fn ratio(self) -> f64 {
        self.theirs / self.ours
    }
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
        let mut best = [Duration::MAX; 2];
        for _ in 0..self.rounds {
            best = [best[0].min(self.time(&mut ours)?), best[1].min(self.time(&mut theirs)?)];
        }
        let [ours, theirs] = best.map(|time| time.as_nanos() as f64 / self.count as f64);
        Ok(Times { ours, theirs })
    }

    fn time(&self, side: impl FnOnce() -> Result<usize>) -> Result<Duration> {
        let start = Instant::now();
        let done = side()?;
        let time = start.elapsed();
        ensure!(done == self.count, "one side stopped after {done} of {} instructions", self.count);
        Ok(time)
    }
}
