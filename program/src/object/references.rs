//! Lifting: finds what the code of a module refers to.

use std::collections::HashSet;

use gpuisa::Vendor;

use super::{amd, cubin};
use crate::Result;
use crate::model::{Format, Module, References, Relocation, RelocationField, Section, Words};

impl Module<'_> {
    /// What the code of each section refers to, by the section's index.
    pub fn references(&self) -> Result<Vec<References>> {
        self.references_beside(&self.relocations()?)
    }

    /// The same, for a caller that has the module's relocations.
    pub(crate) fn references_beside(&self, relocations: &[Relocation]) -> Result<Vec<References>> {
        let mut relocated = vec![HashSet::new(); self.sections.len()];
        for relocation in relocations.iter().filter(|it| self.is_pending(it)) {
            relocated[relocation.site.section].insert(relocation.site.address);
        }
        let lift = |(section, relocated): (&Section, _)| match section.is_code() {
            true => self.lift(section, relocated),
            false => References::default(),
        };
        let mut all = Vec::from_iter(self.sections.iter().zip(&relocated).map(lift));
        if self.format == Format::Cubin {
            cubin::references(self, relocations, &mut all)?;
        }
        Ok(all)
    }

    /// Whether `relocation` is yet to be filled in. A linker can also keep those that it has done.
    pub(crate) fn is_pending(&self, relocation: &Relocation) -> bool {
        relocation.kind != 0
            && (self.format != Format::Linked || self.sections[relocation.table].is_loaded())
    }

    /// What `relocation` fills in, if its kind is known.
    pub(crate) fn relocation_field(&self, relocation: &Relocation) -> Option<RelocationField> {
        match self.format {
            Format::Cubin => cubin::relocation_field(relocation.kind),
            _ => amd::RelocationKind::numbered(relocation.kind).map(amd::RelocationKind::field),
        }
    }

    /// Its own, or else what its bits hold.
    pub(crate) fn addend(&self, relocation: &Relocation) -> Option<i64> {
        relocation.addend.or_else(|| {
            let bits = self.relocation_field(relocation)?.bits;
            bits.get(self.bytes_at(relocation.site, bits.length())?)
        })
    }

    fn lift(&self, section: &Section, relocated: &HashSet<u64>) -> References {
        let starts = Words::new(section.address..section.end());
        let mut found =
            References { branch_targets: starts.clone(), starts, ..References::default() };
        let mut lifter = (self.target.vendor() == Vendor::Amd)
            .then(|| amd::Lifter::new(self, section, relocated));
        for part in &section.parts {
            for step in part.steps() {
                found.starts.insert(step.address);
                if let Some(target) = step.branch_target(part.target) {
                    found.branch_targets.insert(target);
                }
                lifter.iter_mut().for_each(|lifter| lifter.visit(&step, part, &mut found));
            }
        }
        found.operands.sort_by_key(|reference| reference.site);
        found.bases.sort_unstable();
        found
    }
}
