//! Lifting: finds what the code of a module refers to.

use std::collections::HashSet;

use gpuisa::{Opcode, Vendor};
use rustc_hash::FxHashMap;

use super::{amd, cubin};
use crate::Result;
use crate::model::{Format, Module, Part, References, Relocation, RelocationField, Section, Words};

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

    fn lift(&self, section: &Section, relocated: &HashSet<u64>) -> References {
        let starts = Words::new(section.address..section.end());
        let mut found =
            References { branch_targets: starts.clone(), starts, ..References::default() };
        let mut pc_readers = FxHashMap::<Opcode, bool>::default();
        for part in &section.parts {
            let is_amd = part.target.vendor() == Vendor::Amd;
            for step in part.steps() {
                found.starts.insert(step.address);
                if let Some(target) = step.branch_target(part.target) {
                    found.branch_targets.insert(target);
                }
                let Some(scan) = step.scan.filter(|_| is_amd) else { continue };
                let reads_pc =
                    || gpuisa::decode(part.target, step.bytes).ok().map(|it| it.reads_pc());
                let known = pc_readers.get(&scan.opcode).copied();
                if known
                    .or_else(|| reads_pc().inspect(|&it| _ = pc_readers.insert(scan.opcode, it)))
                    == Some(true)
                {
                    // A label may stand within the sequence.
                    let end = section.function_at(step.address).map_or(part.end(), |it| it.end());
                    let rest =
                        Part::new(part.target, step.address, section.bytes_in(step.address..end));
                    amd::follow(self, section, &rest, relocated, &mut found);
                }
            }
        }
        found.operands.sort_by_key(|reference| reference.site);
        found.bases.sort_unstable();
        found
    }
}
