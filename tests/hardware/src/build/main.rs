//! Assembles each case, or rewrites what ptxas makes of it, and has NVIDIA's tools read the result.

mod cases;
mod command;

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::{Context, Result, ensure};
use clap::Parser;
use gpuisa::{Target, Vendor};
use gpuisa_hardware::{COUNTS, EXPECTED, INPUT};
use gpuisa_probe::tools::{cuda, known_to_ptxas, ptxas, run, scratch_file};

use cases::{CASES, Case, Edit, Source};
use command::Gpuisa;

#[derive(Parser)]
struct Options {
    /// A Python that has the package gpuisa, and so the command
    python: PathBuf,
    /// Where the cases go
    folder: PathBuf,
    /// The default is all that ptxas knows
    architectures: Vec<Target>,
}

fn main() -> Result<()> {
    let Options { python, folder, architectures } = Options::parse();
    let architectures = if architectures.is_empty() { all_architectures()? } else { architectures };
    let gpuisa = Gpuisa(python);
    for case in CASES {
        let folder = folder.join(case.name);
        fs::create_dir_all(&folder)?;
        let counts = match case.source {
            Source::Profiled(_, counts) => Some((COUNTS, counts.into())),
            _ => None,
        };
        for (name, words) in [INPUT, EXPECTED].into_iter().zip((case.data)()).chain(counts) {
            fs::write(
                folder.join(name),
                Vec::from_iter(words.into_iter().flat_map(u32::to_le_bytes)),
            )?;
        }
        for &target in &architectures {
            build(case, target, &gpuisa, &folder.join(format!("{target}.cubin")))
                .with_context(|| format!("cannot build `{}` for {target}", case.name))?;
        }
        println!(
            "{}: {} cubins build, and NVIDIA's tools read them",
            case.name,
            architectures.len()
        );
    }
    Ok(())
}

/// Those without a suffix, since a GPU reports only its number.
fn all_architectures() -> Result<Vec<Target>> {
    let is_known = known_to_ptxas()?;
    let is_plain = |target: &Target| target.name().ends_with(|last: char| last.is_ascii_digit());
    let nvidia = Target::all().filter(|target| target.vendor() == Vendor::Nvidia).filter(is_plain);
    Ok(nvidia.filter(|target| is_known(target.name())).collect())
}

fn build(case: &Case, target: Target, gpuisa: &Gpuisa, cubin: &Path) -> Result<()> {
    match case.source {
        Source::Sass(text) => gpuisa.assemble(text, target, cubin)?,
        Source::Generated(size) => gpuisa.generate(size, target, cubin)?,
        Source::Profiled(text, counts) => {
            gpuisa.assemble(text, target, cubin)?;
            ensure!(gpuisa.profile(cubin)? == counts.len(), "it has other blocks than are counted");
        }
        Source::Ptx(ptx, edit) => compile_and_edit(ptx, edit, &[], target, gpuisa, cubin)?,
        Source::Mended(ptx, edit) => {
            compile_and_edit(ptx, edit, &["--fix"], target, gpuisa, cubin)?
        }
    }
    run(cuda("cuobjdump", "cuobjdump")?.arg("-elf").arg(cubin))?;
    let shown = String::from_utf8(run(cuda("nvdisasm", "nvdisasm")?.arg(cubin))?)?;
    ensure!(shown.contains(case.shows), "nvdisasm does not show `{}`:\n{shown}", case.shows);
    Ok(())
}

fn compile_and_edit(
    ptx: &str,
    edit: Edit,
    flags: &[&str],
    target: Target,
    gpuisa: &Gpuisa,
    cubin: &Path,
) -> Result<()> {
    let compiled = scratch_file([])?;
    ptxas(target.name(), ptx, compiled.path())?;

    let listing = gpuisa.list(compiled.path())?;
    let edited = edit(&listing)?;
    gpuisa.patch(compiled.path(), &edited, flags, cubin)?;
    let is_changed = fs::read(cubin)? != fs::read(compiled)?;
    ensure!(is_changed == (edited != listing), "the file must change just if its listing does");
    Ok(())
}
