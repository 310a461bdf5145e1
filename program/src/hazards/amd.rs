//! AMD's cures over a whole function, and the words for its hazards.

use std::collections::BTreeMap;

use gpuisa::hazard::amd::{Cures, Tracker};
use gpuisa::hazard::{Hazard, Kind};
use gpuisa::text::{Printer, Style};
use gpuisa::{Instruction, amd::op, build};

use super::paths::Paths;
use crate::flow::{Change, Pass};
use crate::model::spell;
use crate::{Error, Result};

/// `refuse` makes the error for a hazard without a cure.
pub fn mend(
    paths: &Paths,
    refuse: impl Fn(&Tracker, usize, Hazard) -> Error,
) -> Result<Vec<Change>> {
    let (mut all, mut changes, mut refusal) = (BTreeMap::<usize, Cures>::new(), Vec::new(), None);
    paths.follow(true, |tracker, index, pass| {
        let instruction = &paths.graph.code().at(index).instruction;
        let known = all.get(&index).copied().unwrap_or_default();
        let mut cures = known;
        if let Err(hazard) = tracker.mend(instruction, index as u32, &mut cures) {
            refusal.get_or_insert_with(|| refuse(tracker, index, hazard));
            return false;
        } else if pass == Pass::Last && !cures.is_empty() {
            let behind =
                cures.needs_no_op_behind.then(|| build(instruction.target(), op::S_NOP, 0));
            let (before, behind) =
                (spelled(tracker, &cures, instruction), behind.into_iter().flatten().collect());
            changes.push(Change { index, before, instead: None, behind });
        } else if cures != known {
            all.insert(index, cures);
        }
        cures != known
    })?;
    refusal.map_or(Ok(changes), Err)
}

fn spelled(tracker: &Tracker, cures: &Cures, consumer: &Instruction) -> Vec<Instruction> {
    let mut all = Vec::new();
    let outcome = tracker.spell(cures, consumer, &mut |cure| {
        all.push(*cure);
        Ok(())
    });
    outcome.map_or(Vec::new(), |()| all)
}

/// What is wrong, and what to do.
pub fn describe(
    tracker: &Tracker,
    hazard: &Hazard,
    consumer: &Instruction,
    producer: Option<&Instruction>,
) -> [String; 2] {
    let ([name, source], cures) = tracker.explain(hazard).unwrap_or_default();
    let writes = |it: &Instruction, register| it.writes().any(|written| written.overlaps(register));
    let subject = match hazard.register {
        Some(it)
            if consumer.reads().any(|read| read.overlaps(it))
                && producer.is_none_or(|earlier| writes(earlier, it)) =>
        {
            format!("{it} is read")
        }
        Some(it) if writes(consumer, it) => format!("{it} is written"),
        Some(it) => format!("with {it} in flight, this comes"),
        None => "this comes".into(),
    };
    let lack = match (hazard.kind, hazard.amount) {
        (Kind::Wait, _) if hazard.producer.is_none() => {
            "without a wait for what a caller may have left".into()
        }
        (Kind::Wait, _) => "without a wait".into(),
        (Kind::WaitStates, 1) => "1 wait state too soon".into(),
        (Kind::WaitStates, count) => format!("{count} wait states too soon"),
        (_, count @ 2..) => format!("{count} vector instructions too soon"),
        _ if cures.is_some_and(|it| !it.needs_no_op_behind) => "too soon".into(),
        _ => "where the chip mishandles it".into(),
    };
    let text = |cure| format!("`{}`", spell::instruction(Printer::new(Style::Vendor), cure));
    let advice = match cures.map(|it| (it.needs_no_op_behind, spelled(tracker, &it, consumer))) {
        Some((true, _)) => "add `s_nop 0` behind it".into(),
        Some((_, all)) if all.len() > 1 && all.iter().all(|it| *it == all[0]) => {
            format!("add {} {} times before it", text(&all[0]), all.len())
        }
        Some((_, all)) => {
            format!("add {} before it", Vec::from_iter(all.iter().map(text)).join(" and "))
        }
        None => "no instruction before it helps, so write it in another way".into(),
    };
    [format!("{subject} {lack} ({name}, {})", source.replace(':', " ")), advice]
}
