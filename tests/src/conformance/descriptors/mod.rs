//! Kernel descriptors against llvm-mc's `.amdhsa_kernel`, ELF flags against its objects, and limits and
//! padding against llc.

mod directives;
mod limits;

use std::fmt::Write;

use anyhow::{Context, Result};
use gpuisa::amd::kernel::field::*;
use gpuisa::amd::kernel::{self, Descriptor, Registers};
use gpuisa::amd::op::{S_ENDPGM, V_ACCVGPR_READ_B32};
use gpuisa::{Target, WaveSize};
use gpuisa_probe::llvm_mc::LlvmMc;
use gpuisa_probe::tools;
use gpuisa_tests::chips::{self, Llvm};
use gpuisa_tests::corpus;
use object::read::elf::ElfFile64;
use object::{LittleEndian, Object, ObjectSection};

use crate::Options;
use crate::tally::Tally;

const KERNELS_PER_TARGET: usize = 50;

pub fn check(options: &Options) -> Result<Vec<Tally>> {
    let (mut descriptors, mut padding) =
        (Tally::new("amd-kernel: descriptors"), Tally::new("amd-kernel: padding"));
    let (mut limits, mut flags) =
        (Tally::new("amd-kernel: limits"), Tally::new("amd-kernel: ELF flags"));
    let mut random = fastrand::Rng::with_seed(0);
    for chip in Target::all().filter(|&chip| Llvm::V24.knows(chip) && options.wants(chip)) {
        let has_llc = Llvm::V22.knows(chip);
        for target in [WaveSize::Wave32, WaveSize::Wave64]
            .map(|size| chip.with_wave_size(size))
            .into_iter()
            .flatten()
        {
            let drawn = (0..KERNELS_PER_TARGET)
                .map(|_| draw(target, &mut random))
                .collect::<Result<Vec<_>>>()?;
            let theirs = assemble(target, &drawn).with_context(|| format!("for {target:?}"))?;
            for ((ours, directives), theirs) in drawn.iter().zip(theirs.chunks(Descriptor::LENGTH))
            {
                let input = format!("{target:?} {}", directives.replace('\n', " "));
                descriptors.compare(input, Ok(hex::encode(ours.to_bytes())), &hex::encode(theirs));
            }
            if has_llc {
                limits::compare(target, &mut limits).with_context(|| format!("for {target:?}"))?;
            }
        }
        compare_flags(chip, &mut flags)?;
        if has_llc && chips::DISTINCT.contains(&chip) {
            let theirs = corpus::code(&corpus::kernel(chip, "empty")?)?;
            padding.compare(chip, padded(chip, &theirs).map(hex::encode), &hex::encode(&theirs));
        }
    }
    Ok(vec![descriptors, directives::compare(options)?, limits, flags, padding])
}

/// With each setting of a target ID that the chip has.
fn compare_flags(chip: Target, tally: &mut Tally) -> Result<()> {
    for (settings, attributes) in
        [("", ""), (":xnack-", "-xnack"), (":sramecc-:xnack+", "-sramecc,+xnack")]
    {
        let Ok(target) = Target::from_name(&format!("{chip}{settings}")) else { continue };
        let object = object(chip, attributes, ".amdhsa_code_object_version 6\n")?;
        let header = ElfFile64::<LittleEndian>::parse(&*object)?.elf_header();
        let theirs = header.e_flags.get(LittleEndian);
        tally.compare(target, Ok(format!("{:#x}", target.elf_flags())), &format!("{theirs:#x}"));
    }
    Ok(())
}

/// `code` up to the end of its program, with our padding.
fn padded(target: Target, code: &[u8]) -> Result<Vec<u8>> {
    let mut instructions = gpuisa::instructions(target, code);
    instructions
        .find(|(_, decoded)| decoded.is_ok_and(|it| it.opcode() == S_ENDPGM))
        .context("no end")?
        .1?;
    let length = instructions.offset();
    let mut ours = code[..length].to_vec();
    ours.resize(kernel::padded_length(target, length)?, 0);
    kernel::pad(target, &mut ours, length)?;
    Ok(ours)
}

/// A descriptor with some fields at random, and the directives that ask for it.
fn draw(target: Target, random: &mut fastrand::Rng) -> Result<(Descriptor, String)> {
    let (mut descriptor, mut text) = (Descriptor::new(target)?, String::new());
    let mut used = Registers::default();
    // llvm-mc does not count in the SGPRs that a wave starts with, which are fewer than these.
    (used.vgprs, used.sgprs, used.vcc) = (random.u16(1..=200), random.u16(24..=90), random.bool());
    let mut directive = |name: &str, value: u32| writeln!(text, ".amdhsa_{name} {value}");
    let mut vectors = used.vgprs;
    if descriptor.get(ACCUM_OFFSET_BLOCKS).is_some() && target.supports(V_ACCVGPR_READ_B32) {
        used.agprs = random.u16(..=256);
        vectors = used.vgprs.next_multiple_of(4) + used.agprs;
        directive("accum_offset", used.vgprs.next_multiple_of(4).into())?;
    }
    if chips::has_flat(target) && descriptor.get(USER_SGPR_FLAT_SCRATCH_INIT).is_some() {
        used.flat_scratch = random.bool();
        directive("reserve_flat_scratch", used.flat_scratch.into())?;
    } else if !chips::has_flat(target) {
        // llvm-mc has no directive there to say that the kernel does without.
        used.flat_scratch = true;
    }
    directive("next_free_vgpr", vectors.into())?;
    directive("next_free_sgpr", used.sgprs.into())?;
    directive("reserve_vcc", used.vcc.into())?;
    descriptor.grant(used)?;

    // These follow from the others, or must agree with them.
    let derived =
        [ACCUM_OFFSET_BLOCKS, VGPR_BLOCKS, SGPR_BLOCKS, USER_SGPR_COUNT, WAVEFRONT_SIZE32];
    for (field, _) in
        Descriptor::new(target)?.fields().filter(|(field, _)| !derived.contains(field))
    {
        let value = match field {
            KERNARG_SIZE => random.u32(..4096),
            _ => random.u32(..) >> random.u32(..32),
        };
        if descriptor.set(field, value).is_ok() {
            directive(field.name().context("a field has no name")?, value)?;
        }
    }
    // llvm-mc knows nothing of the erratum that pads them.
    if Descriptor::new(target)?.get(USER_SGPR_COUNT) != Some(0) {
        directive("user_sgpr_count", descriptor.get(USER_SGPR_COUNT).unwrap_or(0))?;
    }
    Ok((descriptor, text))
}

/// llvm-mc's descriptors, end to end.
fn assemble(target: Target, kernels: &[(Descriptor, String)]) -> Result<Vec<u8>> {
    let mut text = ".amdhsa_code_object_version 6\n.rodata\n".to_owned();
    for (index, (_, directives)) in kernels.iter().enumerate() {
        writeln!(text, ".amdhsa_kernel kernel{index}\n{directives}.end_amdhsa_kernel")?;
    }
    let bytes = object(target, chips::wave_attribute(target), &text)?;
    let file = object::File::parse(&*bytes)?;
    Ok(file.section_by_name(".rodata").context("no descriptors")?.data()?.to_vec())
}

fn object(target: Target, attributes: &str, text: &str) -> Result<Vec<u8>> {
    let source = tools::scratch_file(text)?;
    if !Llvm::V22.knows(target) {
        let settings = attributes.split_terminator(',');
        let oracle = settings.fold(LlvmMc::new(target.name()), |oracle, setting| {
            oracle.feature(&setting[1..], setting.starts_with('+'))
        });
        return tools::run(oracle.newer_command()?.stdin(source.reopen()?));
    }
    let mut llvm_mc = tools::llvm("llvm-mc")?;
    llvm_mc.args(["-triple=amdgcn-amd-amdhsa", "-filetype=obj", "-o=-", "-mcpu", target.name()]);
    tools::run(llvm_mc.arg(format!("-mattr={attributes}")).arg(source.path()))
}
