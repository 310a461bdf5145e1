//! Random bytes through `gpuisa dis --exact` and back.

use std::process::Command;

use anyhow::Result;
use gpuisa::Target;
use gpuisa_probe::tools::{run, scratch_file};
use gpuisa_tests::command;

use super::{add_words, assemble, without_comments};
use crate::Options;
use crate::tally::Tally;

pub fn check(options: &Options) -> Result<Vec<Tally>> {
    let gpuisa = command::build()?;
    let mut tally = Tally::new("noise: words of random bytes, listed and assembled");
    let mut code = vec![0; if options.quick { 1 << 16 } else { 1 << 20 }];
    for target in Target::all().filter(|&target| options.wants(target)) {
        fastrand::Rng::with_seed(options.seed << 32 | u64::from(target.number())).fill(&mut code);
        let (file, mut dis) = (scratch_file(&code)?, Command::new(&gpuisa));
        let listing =
            run(dis.args(["dis", "--exact", "--target", target.name()]).arg(file.path()))?;
        let again = assemble(&gpuisa, &[], without_comments(&listing)?.as_bytes())?;
        match again == code {
            true => tally.agreed += code.len() / 4,
            false => add_words(&mut tally, &again, &code),
        }
    }
    Ok(vec![tally])
}
