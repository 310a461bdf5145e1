//! An edited AMD kernel gets the registers that llc gives a kernel which was compiled with the edit in it.

use anyhow::{Context, Result};
use gpuisa::amd::kernel::{Descriptor, Registers, field};
use gpuisa::{Target, Vendor, WaveSize};
use gpuisa_probe::tools::{llvm, run, scratch_file};
use gpuisa_program::model::Module;
use gpuisa_program::object;
use gpuisa_program::rewrite::{Code, OnHazards, Rewriter};
use gpuisa_program::source::text::Source;
use rayon::prelude::*;

use crate::Options;
use crate::tally::Tally;

/// An instruction, and the registers that it names as LLVM's constraints.
type Edit = (String, String);

const QUICK: [&str; 6] = ["gfx700", "gfx900", "gfx90a", "gfx1010", "gfx1030", "gfx1100"];
/// Of a workgroup that leaves every chip's waves all their registers, and of two that do not.
const WORKGROUPS: [u32; 3] = [64, 640, 1024];

pub fn check(options: &Options) -> Result<Vec<Tally>> {
    let known =
        String::from_utf8(llvm("llc")?.args(["-mtriple=amdgcn", "-mcpu=help"]).output()?.stderr)?;
    let chips = Target::all().filter(|chip| {
        let is_known = chip.vendor() == Vendor::Amd && known.contains(&format!(" {chip} "));
        is_known && options.wants(*chip) && (!options.quick || QUICK.contains(&chip.name()))
    });
    let mut targets = Vec::from_iter(
        chips.flat_map(|chip| [Ok(chip), chip.with_wave_size(WaveSize::Wave64)]).flatten(),
    );
    targets.dedup();
    let mut tally = Tally::new("amd-resources: counts, and the most that a workgroup allows");
    for cases in targets.par_iter().map(|&target| cases(target)).collect::<Vec<_>>() {
        for (case, ours, theirs) in cases? {
            tally.compare(case, ours, &theirs);
        }
    }
    Ok(Vec::from_iter((!targets.is_empty()).then_some(tally)))
}

fn cases(target: Target) -> Result<Vec<(String, Result<String>, String)>> {
    let vgpr = |number: u32| (format!("v_mov_b32 v{number}, 0"), format!("~{{v{number}}}"));
    let mut edits = vec![vgpr(100), ("s_mov_b32 vcc_lo, s70".into(), "~{vcc},~{s70}".into())];
    let mut with_agprs = Registers::default();
    with_agprs.agprs = 1;
    let has_agprs = Descriptor::new(target)?.grant(with_agprs).is_ok();
    if has_agprs {
        edits.push(("v_accvgpr_write_b32 a70, v41".into(), "~{a70},~{v41}".into()));
    }
    let (mut all, small) = (Vec::new(), compiled(target, WORKGROUPS[0], &vgpr(0))?.0);
    let name = format!("{target} in {:?}", target.wave_size());
    for edit in edits {
        let theirs = counts(&compiled(target, WORKGROUPS[0], &edit)?.0)?;
        all.push((
            format!("{name}: {}", edit.0),
            edited(&small, &edit).and_then(|it| counts(&it)),
            theirs,
        ));
    }
    // Where there are AGPRs, llc keeps some VGPRs back for their sake.
    for size in WORKGROUPS.into_iter().filter(|_| !has_agprs) {
        let file = compiled(target, size, &vgpr(0))?.0;
        let numbers = Vec::from_iter(0..256);
        let most = numbers.partition_point(|&number| edited(&file, &vgpr(number)).is_ok()) as u32;
        for number in [most.saturating_sub(1), most].into_iter().filter(|&number| number < 256) {
            let theirs = compiled(target, size, &vgpr(number))?.1.to_string();
            all.push((
                format!("{name}: v{number} with {size} threads"),
                Ok((number < most).to_string()),
                theirs,
            ));
        }
    }
    Ok(all)
}

/// Also gives whether llc takes the registers to be within the kernel's means.
fn compiled(
    target: Target,
    workgroup_size: u32,
    (text, constraints): &Edit,
) -> Result<(Vec<u8>, bool)> {
    let source = scratch_file(format!(
        r#"define amdgpu_kernel void @k() "amdgpu-flat-work-group-size"="1,{workgroup_size}" {{
          call void asm sideeffect "{text}", "~{{v0}},{constraints}"()
          ret void
        }}"#
    ))?;
    let lanes = target.wave_size().lanes();
    let mut llc = llvm("llc")?;
    llc.args(["-mtriple=amdgcn-amd-amdhsa", "-filetype=obj", "-o", "-", "-mcpu", target.name()]);
    let output = llc.arg(format!("-mattr=+wavefrontsize{lanes}")).arg(source.path()).output()?;
    let complaints = String::from_utf8_lossy(&output.stderr);
    anyhow::ensure!(output.status.success(), "{llc:?} failed: {complaints}");
    Ok((output.stdout, !complaints.contains("reserved registers")))
}

fn edited(file: &[u8], (text, _): &Edit) -> Result<Vec<u8>> {
    let module = Module::read(file, object::Options::default())?;
    let mut rewriter = Rewriter::new(&module)?.on_hazards(OnHazards::Allow);
    rewriter.insert_before(rewriter.place("k")?, Code::Text(Source::new("", text.as_bytes())))?;
    Ok(rewriter.finish()?.bytes)
}

/// The descriptor's blocks, and the metadata's counts as llvm-readelf shows them.
fn counts(file: &[u8]) -> Result<String> {
    let module = Module::read(file, object::Options::default())?;
    let descriptor = module.section_named(".rodata").context("it has no descriptor")?.bytes;
    let descriptor = Descriptor::from_bytes(module.target, descriptor)?;
    let blocks = [field::VGPR_BLOCKS, field::SGPR_BLOCKS, field::ACCUM_OFFSET_BLOCKS]
        .map(|it| descriptor.get(it));
    let file = scratch_file(file)?;
    let notes = String::from_utf8(run(llvm("llvm-readelf")?.arg("--notes").arg(file.path()))?)?;
    let counts =
        notes.lines().filter(|line| line.contains("gpr_count")).flat_map(str::split_whitespace);
    Ok(format!("{blocks:?} {}", Vec::from_iter(counts).join(" ")))
}
