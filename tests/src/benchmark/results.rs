//! Collects the times, and judges their means against the goals.

use gpuisa::{Target, Vendor};

use crate::job::{Job, Scale};
use crate::race::Times;

/// One target may make up for another, unless it is this many times as slow as the goal allows.
const MOST_SLOWDOWN: f64 = 2.0;

pub struct Results {
    ratios: Vec<(Job, Vendor, f64)>,
    shares: Vec<(Target, [f64; 2])>,
}

impl Results {
    /// Prints the head of the table.
    pub fn start() -> Self {
        println!("target    job                 instructions  gpuisa ns    peer ns   ratio");
        Self { ratios: Vec::new(), shares: Vec::new() }
    }

    /// Prints a row of it.
    pub fn add(&mut self, target: Target, job: Job, count: usize, Times { ours, theirs }: Times) {
        let (name, title, ratio) = (target.name(), job.title(), job.scale().slowdown(ours, theirs));
        println!("{name:10}{title:20}{count:12} {ours:10.1} {theirs:10.1}{ratio:8.2}");
        self.ratios.push((job, target.vendor(), ratio));
    }

    pub fn add_shares(&mut self, target: Target, shares: [f64; 2]) {
        self.shares.push((target, shares));
    }

    pub fn print_shares(&self) {
        println!("\nby the fast path   decoded and encoded     built");
        for (target, [coded, built]) in &self.shares {
            println!("{:19}{coded:17.2} %{built:8.2} %", target.name());
        }
    }

    pub fn summary(&self, job: Job, vendor: Vendor) -> Option<Summary> {
        let ours = self.ratios.iter().filter(|it| (it.0, it.1) == (job, vendor));
        let ratios = Vec::from_iter(ours.map(|it| it.2));
        let mean = ratios.iter().product::<f64>().powf(1.0 / ratios.len() as f64);
        let slower = if job.scale() != Scale::Speed { f64::max } else { f64::min };
        let (peer, goal) = job.peer_and_goal(vendor);
        let title =
            format!("{}, {}", job.title(), if vendor == Vendor::Amd { "AMD" } else { "SASS" });
        let worst = ratios.into_iter().reduce(slower)?;
        Some(Summary { title, peer, scale: job.scale(), mean, worst, goal })
    }
}

/// A job's ratios over one vendor's targets.
pub struct Summary {
    pub title: String,
    pub peer: &'static str,
    pub scale: Scale,
    /// The geometric mean.
    pub mean: f64,
    pub worst: f64,
    pub goal: Option<f64>,
}

impl Summary {
    /// The goal, and whether it is met.
    pub fn verdict(&self) -> String {
        let Some(goal) = self.goal else { return "no goal".into() };
        let [mean, worst] = [self.mean, self.worst].map(|ratio| self.scale.slowdown(ratio, goal));
        let verdict = if mean <= 1.0 && worst < MOST_SLOWDOWN { "met" } else { "MISSED" };
        format!("{} {goal}: {verdict}", self.scale.bound())
    }
}

pub fn print(summaries: &[Summary]) {
    println!("\njob                       against                         mean   worst  goal");
    for summary @ Summary { title, peer, mean, worst, .. } in summaries {
        println!("{title:26}{peer:28}{mean:8.2}{worst:8.2}  {}", summary.verdict());
    }
}
