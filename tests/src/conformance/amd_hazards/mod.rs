//! AMD's hazard rules against llc, pair by pair and on compiled code.

mod classes;
mod compiled;
mod llc;
mod pairs;

use std::fs;

use anyhow::Result;
use gpuisa::Target;
use gpuisa_program::model::Module;
use gpuisa_program::object::{self, Content};
use gpuisa_tests::corpus;

use crate::Options;
use crate::containers::rocsparse;
use crate::tally::Tally;
use compiled::{Figures, Mutants};
pub use pairs::check as pairs;

const CHIPS: [Target; 7] = [
    Target::GFX803,
    Target::GFX90A,
    Target::GFX950,
    Target::GFX1030,
    Target::GFX1100,
    Target::GFX1201,
    Target::GFX1250,
];
const QUICK_CHIPS: [Target; 2] = [Target::GFX950, Target::GFX1201];
/// How many waits, and how many wait states, are taken out of a file.
const MUTANTS: usize = 300;
/// All of rocSPARSE is checked, and one code object in so many is changed.
const ROCSPARSE_STRIDE: usize = 37;
/// How many cases of a miss are printed.
const SHOWN: usize = 40;

/// A part and its whole, and the cases to show.
type Share = ([usize; 2], Vec<String>);

struct Trial {
    name: &'static str,
    figures: Figures,
    mended: Tally,
    random: fastrand::Rng,
}

pub fn check(options: &Options) -> Result<Vec<Tally>> {
    let chips = if options.quick { &QUICK_CHIPS[..] } else { &CHIPS };
    let (mut own, mut libclc) = (Trial::new("own kernels", options), Trial::new("libclc", options));
    let stride = options.stride.map_or(1, usize::from);
    for &target in chips.iter().filter(|&&it| options.wants(it)) {
        for object in corpus::kernels(target)? {
            own.take(&fs::read(object)?, Some((if options.quick { 8 } else { MUTANTS }, 1)))?;
        }
        if !options.quick {
            libclc.take(&fs::read(corpus::object(target)?)?, Some((MUTANTS, stride)))?;
        }
    }
    if options.quick {
        return Ok(judge(vec![own]));
    }
    let mut sparse = Trial::new("rocSPARSE", options);
    object::visit(&fs::read(rocsparse()?)?, |member| match member.content {
        Content::Code(target) if options.wants(target) => sparse.take(
            member.bytes()?,
            (member.index % ROCSPARSE_STRIDE == 0).then_some((MUTANTS / 10, 10 * stride)),
        ),
        _ => Ok(()),
    })?;
    Ok(judge(vec![own, libclc, sparse]))
}

impl Trial {
    fn new(name: &'static str, options: &Options) -> Self {
        let mended = Tally::new(format!("hazards-amd {name}: mended functions that llc leaves"));
        Self {
            name,
            figures: Figures::default(),
            mended,
            random: fastrand::Rng::with_seed(options.seed),
        }
    }

    /// `changes` are how many mutants to make, and how few of the mended functions llc judges.
    fn take(&mut self, file: &[u8], changes: Option<(usize, usize)>) -> Result<()> {
        let module = Module::read(file, object::Options::default())?;
        self.figures.check(&module)?;
        let Some((mutants, stride)) = changes else { return Ok(()) };
        self.figures.mutate(&module, mutants, &mut self.random)?;
        self.figures.mend(&module, stride, &mut self.mended)
    }
}

/// Prints the figures of each, and holds their sums against the goals.
fn judge(mut trials: Vec<Trial>) -> Vec<Tally> {
    trials.retain(|it| it.figures.instructions > 0);
    let mut tally = Tally::new("hazards-amd: goals");
    let doubtful = |it: &Figures| {
        Vec::from_iter(
            it.findings.iter().filter(|it| !classes::is_real(it)).map(|it| it.to_string()),
        )
    };
    let mut goal = |what: &str, [least, most]: [f64; 2], figure: &dyn Fn(&Figures) -> Share| {
        let mut sums = [0.0; 2];
        for Trial { name, figures, .. } in &trials {
            let ([part, whole], cases) = figure(figures);
            eprintln!("{name}: {part} of {whole} {what}");
            cases
                .iter()
                .step_by(cases.len() / SHOWN + 1)
                .for_each(|case| eprintln!("    {case:.400}"));
            sums = [sums[0] + part as f64, sums[1] + whole as f64];
        }
        let is_met = (least * sums[1]).floor() <= sums[0] && sums[0] <= most * sums[1];
        tally.compare(
            format_args!("{} of {} {what}", sums[0], sums[1]),
            Ok(is_met.to_string()),
            "true",
        );
    };
    let needed = |it: &Mutants| (it.needed.0, it.missed.clone());
    goal("instructions have a finding", [0.0, 1.0], &|it| {
        ([it.findings.len(), it.instructions], Vec::new())
    });
    goal("have one that is not shown to be real", [0.0, 1e-5], &|it| {
        ([doubtful(it).len(), it.instructions], doubtful(it))
    });
    goal("deleted waits are found", [0.65, 1.0], &|it| (it.deleted_waits.all.0, Vec::new()));
    goal("for which llc would add any wait are", [0.0, 1.0], &|it| {
        (it.deleted_waits.restored.0, Vec::new())
    });
    goal("that llc would put back for a register, and not for a fence, are", [0.99, 1.0], &|it| {
        needed(&it.deleted_waits)
    });
    goal("shortened no-ops that llc would put back are", [0.99, 1.0], &|it| {
        needed(&it.shortened_no_ops)
    });
    goal("waits and no-ops are put back", [0.0, 1.25], &|it| {
        ([it.cures[1], it.cures[0]], Vec::new())
    });
    trials.into_iter().map(|it| it.mended).chain([tally]).collect()
}
