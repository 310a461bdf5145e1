//! The descriptor that an `.amdhsa_kernel` block asks for.

use gpuisa::amd::kernel::field::*;
use gpuisa::amd::kernel::{Descriptor, Field, Registers};
use gpuisa::amd::op::FLAT_LOAD_B32;
use gpuisa::{Target, WaveSize};
use gpuisa_tables::amd::ACCUM_BLOCK;

use super::fault::Fault;
use crate::model::unit::System;

/// No directive sets these: they follow from the counts.
const BLOCKS: [Field; 3] = [VGPR_BLOCKS, SGPR_BLOCKS, ACCUM_OFFSET_BLOCKS];

/// `fields` are its lines, without `.amdhsa_`. `target` is in the wave size that the code was read in.
pub fn descriptor(
    target: Target,
    system: System,
    fields: &[(&str, i64)],
) -> Result<[u8; Descriptor::LENGTH], Fault> {
    if !matches!(system, System::Hsa(_)) {
        return Err(Fault::new(None, "only a code object for amdhsa has `.amdhsa_kernel`"));
    }
    let blank = Descriptor::new(target).map_err(|why| Fault::new(None, why))?;
    let mut block = Block { blank, descriptor: blank, stated: Vec::new() };
    for (at, &(name, value)) in fields.iter().enumerate() {
        let outcome = block.state(name, value);
        outcome
            .map_err(|why| Fault::new(at, format!("`.amdhsa_{}` {why}", name.escape_debug())))?;
    }
    block.count_user_sgprs()?;
    block.grant_vectors()?;
    block.grant_scalars()?;
    Ok(block.descriptor.to_bytes())
}

struct Block<'a> {
    blank: Descriptor,
    descriptor: Descriptor,
    /// The lines so far. None is unknown or repeated, so they are few.
    stated: Vec<(&'a str, u32)>,
}

impl<'a> Block<'a> {
    /// Each error completes a sentence about the directive.
    fn state(&mut self, name: &'a str, value: i64) -> Result<(), String> {
        if self.get(name).is_some() {
            return Err("is repeated".into());
        }
        let (blank, target) = (self.blank, self.blank.target());
        let value = u32::try_from(value).map_err(|_| format!("cannot be {value}"))?;
        self.stated.push((name, value));
        let has = |field| blank.get(field).is_some();
        let (is_known, fits) = match name {
            "next_free_vgpr" | "next_free_sgpr" => (true, true),
            "accum_offset" => (has(ACCUM_OFFSET_BLOCKS), true),
            "reserve_vcc" => (true, value <= 1),
            "reserve_flat_scratch" => {
                (has(USER_SGPR_FLAT_SCRATCH_INIT) && target.supports(FLAT_LOAD_B32), value <= 1)
            }
            "wavefront_size32"
                if value == 0 && target.with_wave_size(WaveSize::Wave64).is_err() =>
            {
                return Err(format!("cannot be 0, for {} has no wave64", target.name()));
            }
            "reserve_xnack_mask" if value != u32::from(target.may_replay()) => {
                return Err(format!("cannot be {value} for the target {target}"));
            }
            "reserve_xnack_mask" => (has_xnack_mask(&blank), true),
            _ => match blank.fields().find(|(it, _)| it.name() == Some(name)) {
                Some((field, _)) if !BLOCKS.contains(&field) => {
                    (true, self.descriptor.put(field, value).is_ok())
                }
                _ => (false, true),
            },
        };
        match (is_known, fits) {
            (false, _) => Err(format!("is no field of a descriptor for {}", target.name())),
            (_, false) => Err(format!("cannot be as much as {value}")),
            _ => Ok(()),
        }
    }

    fn count_user_sgprs(&mut self) -> Result<(), Fault> {
        let (asked, mut probe) = (self.descriptor.asked_user_sgprs(), self.blank);
        let count = self.get("user_sgpr_count").unwrap_or(asked);
        if count < asked {
            let why =
                format!("the user SGPRs that are enabled are {asked}, and so more than {count}");
            return Err(self.fault("user_sgpr_count", why));
        }
        self.put(USER_SGPR_COUNT, count, "user_sgpr_count")?;

        let name = "user_sgpr_kernarg_preload_length";
        let Some(words) = self.get(name).filter(|&words| words != 0) else { return Ok(()) };
        let offset = self.get("user_sgpr_kernarg_preload_offset").unwrap_or(0);
        probe
            .set(KERNARG_SIZE, self.get("kernarg_size").unwrap_or(0))
            .and_then(|()| probe.set(USER_SGPR_KERNARG_PRELOAD_OFFSET, offset))
            .and_then(|()| probe.set(USER_SGPR_KERNARG_PRELOAD_LENGTH, words))
            .map_err(|why| self.fault(name, why))
    }

    fn grant_vectors(&mut self) -> Result<(), Fault> {
        let count = self.required("next_free_vgpr")?.max(1);
        let size_of_block = self.descriptor.vgprs();
        self.put(VGPR_BLOCKS, (count - 1) / size_of_block, "next_free_vgpr")?;
        if self.blank.get(ACCUM_OFFSET_BLOCKS).is_some() {
            let (first, most) =
                (self.required("accum_offset")?, count.next_multiple_of(ACCUM_BLOCK));
            if !first.is_multiple_of(ACCUM_BLOCK) || !(ACCUM_BLOCK..=most).contains(&first) {
                let why = format!(
                    "`.amdhsa_accum_offset` must be a multiple of {ACCUM_BLOCK}, from that up to \
                     the {most} VGPRs of the kernel"
                );
                return Err(self.fault("accum_offset", why));
            }
            self.put(ACCUM_OFFSET_BLOCKS, first / ACCUM_BLOCK - 1, "accum_offset")?;
        }

        let Some(shared) = self.get("shared_vgpr_count") else { return Ok(()) };
        // llvm-mc minds only a wave size that the block states.
        let is_narrow = self.get("wavefront_size32") == Some(1);
        let size = if is_narrow { WaveSize::Wave32 } else { WaveSize::Wave64 };
        let target = self.blank.target().with_wave_size(size);
        let outcome = target.and_then(Descriptor::new).and_then(|mut probe| {
            let blocks = if is_narrow { None } else { self.descriptor.get(VGPR_BLOCKS) };
            probe.put(VGPR_BLOCKS, blocks.unwrap_or(0))?;
            probe.set(SHARED_VGPR_COUNT, shared)
        });
        outcome.map_err(|why| self.fault("shared_vgpr_count", why))
    }

    fn grant_scalars(&mut self) -> Result<(), Fault> {
        let (count, mut used) = (self.required("next_free_sgpr")?, Registers::default());
        let mut probe = self.blank;
        if probe.sgprs().is_none() {
            return Ok(());
        }
        used.sgprs = count.try_into().unwrap_or(u16::MAX);
        used.vcc = self.get("reserve_vcc") != Some(0);
        used.flat_scratch = self.get("reserve_flat_scratch") != Some(0);
        probe.grant(used).map_err(|why| self.fault("next_free_sgpr", why))?;
        self.put(SGPR_BLOCKS, probe.get(SGPR_BLOCKS).unwrap_or(0), "next_free_sgpr")
    }

    fn get(&self, name: &str) -> Option<u32> {
        self.stated.iter().find(|it| it.0 == name).map(|it| it.1)
    }

    fn required(&self, name: &str) -> Result<u32, Fault> {
        self.get(name).ok_or_else(|| Fault::new(None, format!("`.amdhsa_{name}` is missing")))
    }

    /// Sets a field that follows from the directive `cause`.
    fn put(&mut self, field: Field, value: u32, cause: &str) -> Result<(), Fault> {
        let outcome = self.descriptor.put(field, value);
        outcome.map_err(|why| self.fault(cause, format!("`.amdhsa_{cause}` is too much: {why}")))
    }

    fn fault(&self, name: &str, why: impl std::fmt::Display) -> Fault {
        Fault::new(self.stated.iter().position(|it| it.0 == name), why)
    }
}

/// Whether the chip is of a family that has the register, or of a later one.
fn has_xnack_mask(blank: &Descriptor) -> bool {
    blank.sgprs().is_none() || Registers::default().hidden_sgprs(blank.target(), true) != 0
}
