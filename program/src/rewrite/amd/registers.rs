//! Raises one AMD kernel's counts of registers. Each error completes "the instruction at blur+0x10 …".

use gpuisa::Target;
use gpuisa::amd::kernel::{Descriptor, Field, Registers, field};
use gpuisa_tables::amd::SGPR_BLOCK;

use crate::object::amd::kernels::{first_agpr, vector_counts};
use crate::object::amd::launch::{Launch, Number, Output};
use crate::object::amd::occupancy::most_vgprs;

pub struct Raise<'r, 'a> {
    pub launch: &'r Launch,
    /// The launch's, as far as it has risen.
    pub descriptor: Descriptor,
    pub out: &'r mut Output<'a>,
    /// Such as `201 VGPRs, up from 4`.
    pub risen: Vec<String>,
}

impl Raise<'_, '_> {
    /// Makes room for the VGPRs and AGPRs of `added`, beside those of `old`.
    pub fn vectors(&mut self, old: Registers, added: Registers) -> Result<(), String> {
        let (launch, before) = (self.launch, self.launch.descriptor);
        let (stated_vgprs, stated_agprs) = vector_counts(launch);
        let vgprs = stated_vgprs.max(old.vgprs.max(added.vgprs).into());
        let agprs = stated_agprs.max(old.agprs.max(added.agprs).into());

        let mut used = Registers::default();
        (used.vgprs, used.agprs) = (added.vgprs, added.agprs);
        if let Some(first) = first_agpr(&before) {
            if launch.descriptor_place.is_none() {
                return Err(
                    "needs more VGPRs, and the file does not say where the AGPRs start".into()
                );
            }
            let kept = agprs.min(before.vgprs().saturating_sub(first));
            (used.vgprs, used.agprs) = (used.vgprs.max(first as u16), used.agprs.max(kept as u16));
        }
        let enough = granting(before.target(), used).map_err(too_many)?;
        for field in [field::VGPR_BLOCKS, field::ACCUM_OFFSET_BLOCKS] {
            self.raise_field(field, enough.get(field), &launch.vgprs)?;
        }
        if self.descriptor.vgprs() > before.vgprs() {
            self.ensure_launchable()?;
        }

        let both = match first_agpr(&self.descriptor) {
            Some(first) if agprs != 0 => first + agprs,
            _ => vgprs.max(agprs),
        };
        self.raise_counts(&launch.vgprs, both);
        self.raise_counts(&launch.agprs, agprs);
        self.report("VGPRs", stated_vgprs, vgprs);
        self.report("AGPRs", stated_agprs, agprs);
        Ok(())
    }

    /// Makes room for the SGPRs that `used` names, and for those that the hardware keeps behind them.
    pub fn scalars(&mut self, used: Registers) -> Result<(), String> {
        let launch = self.launch;
        let count = u32::from(used.sgprs) + launch.descriptor.hidden_sgprs(used);
        let blocks = launch.descriptor.sgprs().map(|_| count.saturating_sub(1) / SGPR_BLOCK);
        self.raise_field(field::SGPR_BLOCKS, blocks, &launch.sgprs)?;
        self.raise_counts(&launch.sgprs, count);
        let stated = launch.sgprs.iter().map(|it| it.value() as u32).max();
        self.report("SGPRs", stated.or(launch.descriptor.sgprs()).unwrap_or(count), count);
        Ok(())
    }

    fn raise_field(
        &mut self,
        field: Field,
        value: Option<u32>,
        counts: &[Number],
    ) -> Result<(), String> {
        match value.filter(|_| value > self.descriptor.get(field)) {
            Some(_) if self.launch.rsrc1.is_empty() && counts.is_empty() => {
                Err("needs more registers, and the file does not count them".into())
            }
            Some(value) => self.descriptor.set(field, value).map_err(too_many),
            None => Ok(()),
        }
    }

    fn raise_counts(&mut self, counts: &[Number], count: u32) {
        counts.iter().for_each(|it| it.set(it.value().max(count.into()), self.out));
    }

    fn report(&mut self, what: &str, old: u32, new: u32) {
        if new > old {
            self.risen.push(format!("{new} {what}, up from {old}"));
        }
    }

    fn ensure_launchable(&self) -> Result<(), String> {
        if self.descriptor.get(field::SHARED_VGPR_COUNT).is_some_and(|count| count != 0) {
            return Err("needs more VGPRs, and the kernel's shared VGPRs follow its own".into());
        }
        let Some(size) = self.launch.workgroup_size else { return Ok(()) };
        let (granted, most) = (self.descriptor.vgprs(), most_vgprs(&self.descriptor, size));
        if u64::from(granted) <= most {
            return Ok(());
        }
        Err(format!(
            "needs {granted} vector registers, and the kernel's workgroups of {size} threads can \
             be launched with at most {most}"
        ))
    }
}

fn too_many(why: gpuisa::Error) -> String {
    format!("needs more registers than the kernel can have: {why}")
}

fn granting(target: Target, used: Registers) -> Result<Descriptor, gpuisa::Error> {
    let mut descriptor = Descriptor::new(target)?;
    descriptor.grant(used).map(|()| descriptor)
}
