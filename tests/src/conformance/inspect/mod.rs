//! What inspection says of every form, against LLVM's `MCInstrDesc` and `nvdisasm -plr`.

mod amd;
mod amd_classes;
mod sass;

use std::collections::BTreeSet;

use anyhow::Result;
use gpuisa::{Instruction, Register, Target};
use gpuisa_tests::chips::Llvm;
use gpuisa_tests::entropy::{Entropy, targets};
use rayon::prelude::*;

use crate::Options;
use crate::tally::Tally;

pub fn sass(options: &Options) -> Result<Vec<Tally>> {
    let tally = |target: Target| sass::check(target, &draw(options, target));
    crate::sass::generations(options).collect::<Vec<_>>().into_par_iter().map(tally).collect()
}

pub fn amd(options: &Options) -> Result<Vec<Tally>> {
    // Chips with the same forms answer alike.
    let mut seen = BTreeSet::new();
    let forms = |target: Target| {
        target.forms().map(|form| (form.opcode(), form.encoding())).collect::<Vec<_>>()
    };
    let is_new = |&target: &Target| seen.insert((target.wave_size() as u8, forms(target)));
    let distinct: Vec<_> = targets()
        .filter(|&target| Llvm::V22.knows(target) && options.wants(target))
        .filter(is_new)
        .collect();
    distinct.into_par_iter().map(|target| amd::check(target, &draw(options, target))).collect()
}

/// Some instructions of each form.
fn draw(options: &Options, target: Target) -> Vec<Instruction> {
    let (mut entropy, draws) = (Entropy::new(5), if options.quick { 1 } else { 4 });
    let forms = target.forms().flat_map(|form| [form].repeat(draws));
    forms.map(|form| entropy.instruction(form).canonical()).collect()
}

/// `v4` and `v5` for `v[4:5]`.
pub fn names(register: Register) -> impl Iterator<Item = String> {
    let numbers = register.first()..register.first() + u16::from(register.count());
    numbers.map(move |number| format!("{}{number}", register.file().name()))
}
