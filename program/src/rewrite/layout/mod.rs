//! Spaces a draft out: kernels keep their alignment, and every branch gets within reach of its target.
//!
//! One that is too far hops through `s_branch` instructions, which stand in *islands* between other code.

mod gaps;
mod islands;
mod jumps;

use std::collections::{BTreeMap, HashMap};

use gpuisa::Vendor;

use super::draft::Draft;
use super::edits::Known;
use crate::Result;
use crate::model::Section;
use gaps::Layout;

/// Opens the gaps of `draft`, and aims its branches. Those that lead out of the section are left, as ties.
pub fn lay_out(
    known: &Known,
    section: &Section,
    draft: &mut Draft,
    anchors: &[(usize, u64)],
) -> Result<()> {
    let target = known.module.target;
    let mut layout = Layout {
        known,
        section,
        target,
        draft,
        anchors,
        vias: HashMap::new(),
        fillings: BTreeMap::new(),
        shores: None,
    };
    if target.vendor() == Vendor::Amd {
        layout.align();
        layout.align_behind_prologues();
        layout.settle()?;
    }
    layout.fill()
}
