//! SASS's registers, against the life ranges that nvdisasm charts.

use anyhow::Result;
use gpuisa::sass::Guard;
use gpuisa::{Flow, Instruction, RegisterFile, Target};
use gpuisa_probe::life_ranges::{self, Uses};
use gpuisa_probe::nvdisasm;

use super::names;
use crate::tally::Tally;

fn ours(instruction: &Instruction) -> Uses {
    use RegisterFile as File;
    let is_charted = |file| [File::R, File::UR, File::P, File::UP].contains(&file);
    let charted = || instruction.registers().filter(|used| is_charted(used.register.file()));
    Uses {
        reads: charted().filter(|it| it.access.reads()).flat_map(|it| names(it.register)).collect(),
        writes: charted()
            .filter(|it| it.access.writes())
            .flat_map(|it| names(it.register))
            .collect(),
    }
}

/// nvdisasm charts only what execution reaches, so this leaves out what branches.
pub fn check(target: Target, instructions: &[Instruction]) -> Result<Tally> {
    let mut cases = Vec::new();
    for mut instruction in instructions.iter().copied().filter(|it| it.flow() == Flow::Next) {
        // The chart shows a write under a guard as a read too.
        let mut word = [0; 16];
        instruction.set_guard(Guard::ALWAYS)?;
        instruction.encode(&mut word)?;
        cases.push((instruction, word));
    }
    let words = |cases: &[(_, _)]| cases.iter().map(|&(_, word)| word).collect::<Vec<_>>();
    let mut printed = nvdisasm::decode(target.name(), &words(&cases))?.into_iter();
    cases.retain(|_| printed.next().is_some_and(|answer| answer.text().is_some()));

    let mut tally = Tally::new(format!("sass-inspect {target}"));
    for ((instruction, _), theirs) in
        cases.iter().zip(life_ranges::uses(target.name(), &words(&cases))?)
    {
        tally.compare(instruction, Ok(format!("{:?}", ours(instruction))), &format!("{theirs:?}"));
    }
    Ok(tally)
}
