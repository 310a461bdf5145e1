//! The branches of a draft, old and new. They are found again each time, since code can be nothing else.

use std::collections::HashSet;

use gpuisa::Vendor;

use crate::model::{Place, Section, Side};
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

/// One that leaves the section, with its site and its old address.
pub struct Exit(pub u64, pub u64, pub Goal);

/// `anchors` has the section and the offset of each.
pub fn jumps<'a>(
    known: &'a Known,
    section: &'a Section,
    draft: &'a Draft,
    anchors: &'a [(usize, u64)],
) -> impl Iterator<Item = Result<Jump, Exit>> + 'a {
    let (target, tied) = (
        known.module.target,
        HashSet::<u64>::from_iter(draft.ties.iter().map(|(bytes, ..)| bytes.start)),
    );
    let old = known.steps(section.index, section.address..section.end()).filter_map(move |step| {
        let to = step.branch_target(target)?;
        let site = draft.moves.in_draft(step.address - section.address, Side::Instruction)?;
        let is_free =
            !tied.contains(&site) && known.relocations_in(section.index, &step).next().is_none();
        is_free.then(|| (site, step.address, Goal::Old(section.place(to))))
    });
    let new = draft.ties.iter().filter_map(|(bytes, near, tie)| match *tie {
        Tie::Branch(goal) => Some((bytes.start, *near, goal)),
        _ => None,
    });
    let is_here = |to: Place| {
        to.section == section.index && (section.address..=section.end()).contains(&to.address)
    };
    old.chain(new).map(move |(site, near, goal)| {
        let to = match goal {
            Goal::Anchor(number) if anchors[number].0 == section.index => anchors[number].1,
            Goal::Old(to) if is_here(to) => {
                // What LEPC aims at is a return address.
                let is_return = target.vendor() == Vendor::Nvidia
                    && gpuisa::decode(target, &draft.code[site as usize..])
                        .is_ok_and(|it| it.reads_pc());
                let behind = is_return
                    .then(|| draft.moves.in_draft(to.address - section.address, Side::Behind));
                behind.flatten().unwrap_or_else(|| draft.label(to.address))
            }
            _ => return Err(Exit(site, near, goal)),
        };
        Ok(Jump { site, to, near })
    })
}
