//! SASS's registers, against the life ranges that nvdisasm charts.

use anyhow::Result;
use gpuisa::sass::{Guard, op};
use gpuisa::{Flow, Instruction, RegisterFile, Target, Value};
use gpuisa_probe::life_ranges::{self, Uses};
use gpuisa_probe::nvdisasm;
use gpuisa_spec_compiler::sass::is_reserved;

use super::names;
use crate::tally::{Class, Tally};

struct Case {
    instruction: Instruction,
    ours: Uses,
    theirs: Uses,
}

impl std::fmt::Display for Case {
    fn fmt(&self, f: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(
            f,
            "{}\n    ours:   {:?}\n    theirs: {:?}",
            self.instruction, self.ours, self.theirs
        )
    }
}

/// The spec gives upper bounds for the widths of these sources, which must still leave out none.
fn has_inexact_widths(Case { instruction, ours, theirs }: &Case) -> bool {
    [op::TEX, op::TLD, op::TLD4, op::FOOTPRINT, op::__HIR0X1D0].contains(&instruction.opcode())
        && ours.reads.is_superset(&theirs.reads)
        && ours.writes == theirs.writes
}

const LOAD_PREDICATE: Class<Case> = Class {
    name: "predicate of a load",
    reason: "the chart shows it as written too, though its text can invert it, as only a source's can",
    rewrite: |Case { instruction, ours, theirs }| {
        instruction.memory()?;
        Some([ours, theirs].map(|uses| {
            let is_read_predicate =
                |name: &&String| name.contains('P') && uses.reads.contains(*name);
            let writes = Vec::from_iter(uses.writes.iter().filter(|name| !is_read_predicate(name)));
            format!("{:?} {writes:?}", uses.reads)
        }))
    },
};

const PREDICATE_SET: Class<Case> = Class {
    name: "set of predicates",
    reason: "the chart leaves out the predicates that PR and UPR stand for, and both lose all predicates",
    rewrite: |Case { instruction, ours, theirs }| {
        [op::P2R, op::R2P, op::UP2UR, op::UR2UP].contains(&instruction.opcode()).then_some(())?;
        Some([ours, theirs].map(|uses| {
            let others = [&uses.reads, &uses.writes]
                .map(|names| Vec::from_iter(names.iter().filter(|name| !name.contains('P'))));
            format!("{others:?}")
        }))
    },
};

const KEEPS_RESULT: Class<Case> = Class {
    name: "keeps its result",
    reason: "a masked MOV and R2UR.OR leave part of a result, so the chart's first write becomes a read too",
    rewrite: |Case { instruction, ours, theirs }| {
        [op::MOV, op::R2UR].contains(&instruction.opcode()).then_some(())?;
        let first = instruction.registers().find(|used| used.operand() == Some(0))?;
        let mut reads = theirs.reads.clone();
        reads.extend(names(first.register).filter(|name| theirs.writes.contains(name)));
        Some([(&ours.reads, &ours.writes), (&reads, &theirs.writes)].map(|it| format!("{it:?}")))
    },
};

/// The chart has no columns for UR0 to UR3, nor for those from UR63 on, even where the code names them.
fn is_charted(instruction: &Instruction) -> bool {
    let mut uniform = instruction
        .registers()
        .map(|used| used.register)
        .filter(|it| it.file() == RegisterFile::UR);
    uniform.all(|it| it.first() >= 4 && it.first() + u16::from(it.count()) < 63)
}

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

fn has_target(instruction: &Instruction) -> bool {
    instruction
        .operands()
        .iter()
        .any(|operand| matches!(operand.value(), Value::Branch(_) | Value::Wide))
}

/// nvdisasm charts only what execution reaches, so this leaves out what branches. It also leaves out
/// reserved values, which have no meaning.
pub fn check(target: Target, instructions: &[Instruction]) -> Result<Tally> {
    let mut cases = Vec::new();
    for mut instruction in instructions
        .iter()
        .copied()
        .filter(|it| it.flow() == Flow::Next && !has_target(it) && is_charted(it))
    {
        // The chart shows a write under a guard as a read too.
        let mut word = [0; 16];
        instruction.set_guard(Guard::ALWAYS)?;
        instruction.encode(&mut word)?;
        cases.push((instruction, word));
    }
    let words = |cases: &[(_, _)]| cases.iter().map(|&(_, word)| word).collect::<Vec<_>>();
    let mut printed = nvdisasm::decode(target.name(), &words(&cases))?.into_iter();
    cases.retain(|_| {
        printed.next().is_some_and(|answer| answer.text().is_some_and(|text| !is_reserved(text)))
    });

    let mut tally = Tally::new(format!("sass-inspect {target}"));
    for ((instruction, _), theirs) in
        cases.iter().zip(life_ranges::uses_where_charted(target.name(), &words(&cases))?)
    {
        let Some(theirs) = theirs else { continue };
        let case = Case { instruction: *instruction, ours: ours(instruction), theirs };
        if case.ours == case.theirs {
            tally.agree();
        } else if has_inexact_widths(&case) {
            tally.missed.push(case.to_string());
        } else {
            tally.differ(&case, &[LOAD_PREDICATE, PREDICATE_SET, KEEPS_RESULT]);
        }
    }
    Ok(tally)
}
