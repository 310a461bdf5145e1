//! The branches of a draft, old and new.

use std::collections::HashSet;
use std::ops::Range;

use gpuisa::Vendor;

use crate::model::{Section, Side};
use crate::rewrite::draft::Draft;
use crate::rewrite::edits::Known;
use crate::rewrite::passage::{Goal, Tie};

/// A branch within the section. Places are offsets in the draft.
#[derive(Clone, Copy)]
pub struct Jump {
    pub site: u64,
    pub to: u64,
    /// Its old address, or that of a neighbour.
    pub near: u64,
}

pub fn jumps(
    known: &Known,
    section: &Section,
    draft: &mut Draft,
    anchors: &[(usize, u64)],
) -> Vec<Jump> {
    let (target, mut jumps, ties) =
        (known.module.target, Vec::new(), std::mem::take(&mut draft.ties));
    let tied = HashSet::<u64>::from_iter(ties.iter().map(|(bytes, ..)| bytes.start));
    let mut add = |draft: &mut Draft, bytes: Range<u64>, near, tie| {
        let to = match tie {
            Tie::Branch(Goal::Anchor(number)) if anchors[number].0 == section.index => {
                anchors[number].1
            }
            Tie::Branch(Goal::Old(to))
                if to.section == section.index
                    && (section.address..=section.end()).contains(&to.address) =>
            {
                // What LEPC aims at is a return address.
                let is_return = target.vendor() == Vendor::Nvidia
                    && gpuisa::decode(target, &draft.code[bytes.start as usize..])
                        .is_ok_and(|it| it.reads_pc());
                let behind = is_return
                    .then(|| draft.moves.in_draft(to.address - section.address, Side::Behind));
                behind.flatten().unwrap_or_else(|| draft.label(to.address))
            }
            tie => return draft.ties.push((bytes, near, tie)),
        };
        jumps.push(Jump { site: bytes.start, to, near });
    };
    for step in known.steps(section.index, section.address..section.end()) {
        if let Some(address) = step.branch_target(target)
            && let Some(site) =
                draft.moves.in_draft(step.address - section.address, Side::Instruction)
            && !tied.contains(&site)
            && known.relocations_in(section.index, &step).next().is_none()
        {
            let tie = Tie::Branch(Goal::Old(section.place(address)));
            add(draft, site..site + step.bytes.len() as u64, step.address, tie);
        }
    }
    ties.into_iter().for_each(|(bytes, near, tie)| add(draft, bytes, near, tie));
    jumps
}
