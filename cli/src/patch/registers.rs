//! Warns of new code that names registers which its kernel will not be given.

use std::collections::HashMap;

use anyhow::Result;
use gpuisa::amd::kernel::{Descriptor, Registers, field};
use gpuisa::{Register, RegisterFile, Target};

use super::change::Change;
use super::nv_info;
use crate::diagnostic;
use crate::input::elf::{self, Elf};
use crate::input::program::Item;

/// Where AGPRs share the file of the VGPRs, the descriptor says where they start in blocks of this many.
const ACCUM_BLOCK: u32 = 4;
const FILES: [RegisterFile; 4] =
    [RegisterFile::V, RegisterFile::A, RegisterFile::S, RegisterFile::R];

#[derive(Default)]
pub struct Declared<'a> {
    is_elf: bool,
    /// AMD's, by the kernel's name.
    descriptors: HashMap<&'a [u8], Descriptor>,
    /// NVIDIA's, by section.
    counts: HashMap<usize, u32>,
}

impl<'a> Declared<'a> {
    pub fn new(file: &Elf<'a>, chip: Target) -> Result<Self> {
        Ok(Self {
            is_elf: true,
            descriptors: elf::descriptors(file, chip)?,
            counts: nv_info::register_counts(file)?,
        })
    }

    pub fn check(&self, change: &Change) {
        let has_all_sgprs = Descriptor::new(change.old.target).is_ok_and(|it| it.sgprs().is_none());
        for file in FILES.into_iter().filter(|_| self.is_elf) {
            let before = change.old.items().map(|item| needed(&item, file)).max().unwrap_or(0);
            let (limit, whose) = match self.limit(change, file) {
                Some(declared) => (declared, "the kernel declares"),
                None if file == RegisterFile::S && has_all_sgprs => continue,
                None => (before, "its callers may declare"),
            };
            let uses = change.changed_items().map(|item| (needed(&item, file), item.address));
            if let Some((count, address)) =
                uses.max().filter(|(count, _)| *count > limit.max(before))
            {
                let (register, place) =
                    (Register::new(file, count as u16 - 1, 1), change.place(address));
                diagnostic::warning(format_args!(
                    "{place} uses {register}, but {whose} only {limit} such registers"
                ));
            }
        }
    }

    /// How many registers of `file` the code may name, if it is a kernel's.
    fn limit(&self, change: &Change, file: RegisterFile) -> Option<u32> {
        if file == RegisterFile::R {
            return self.counts.get(&change.function.section.index).copied();
        }
        let descriptor = self.descriptor(change)?;
        let first_agpr =
            descriptor.get(field::ACCUM_OFFSET_BLOCKS).map(|blocks| (blocks + 1) * ACCUM_BLOCK);
        match file {
            RegisterFile::V => Some(first_agpr.unwrap_or(descriptor.vgprs())),
            RegisterFile::A => Some(descriptor.vgprs().saturating_sub(first_agpr.unwrap_or(0))),
            _ => Some(scalar_limit(descriptor, change)),
        }
    }

    /// That of the kernel which the code is in, be it behind another label.
    fn descriptor(&self, change: &Change) -> Option<&Descriptor> {
        let parts = &change.function.section.parts;
        let earlier = &parts[..parts.partition_point(|part| part.address <= change.old.address)];
        let holder = earlier
            .iter()
            .rev()
            .find(|part| part.symbol_size != 0)
            .filter(|part| change.old.address - part.address < part.symbol_size);
        [Some(change.old), holder]
            .into_iter()
            .flatten()
            .find_map(|part| self.descriptors.get(part.symbol.as_deref()?.as_bytes()))
    }
}

/// The hardware keeps `vcc` and its kin among the granted SGPRs, so fewer can be named.
fn scalar_limit(descriptor: &Descriptor, change: &Change) -> u32 {
    let Some(granted) = descriptor.sgprs() else { return u32::MAX };
    let mut used = Registers::default();
    change.new_items().filter_map(|item| item.decoded.ok()).for_each(|it| used.add(&it));
    let fits = |&count: &u32| {
        let (mut enough, mut used) = (*descriptor, used);
        (used.sgprs, used.vgprs, used.agprs) = (count as u16, 1, 0);
        enough.grant(used).is_ok() && enough.sgprs() <= Some(granted)
    };
    (0..=granted).rev().find(fits).unwrap_or(0)
}

/// One more than the highest register of `file` that the instruction touches.
fn needed(item: &Item, file: RegisterFile) -> u32 {
    let registers = item.decoded.iter().flat_map(|it| it.registers()).map(|used| used.register);
    registers
        .filter(|it| it.file() == file)
        .map(|it| u32::from(it.first()) + u32::from(it.count()))
        .max()
        .unwrap_or(0)
}
