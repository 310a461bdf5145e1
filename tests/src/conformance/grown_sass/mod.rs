//! Cubins come back from the library unchanged. With a no-op before every load, NVIDIA's tools show the
//! same program, each offset further on by the no-ops before it.

mod frames;
mod shown;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use gpuisa::Target;
use gpuisa::inspect::MemoryOperation;
use gpuisa_probe::cubins::{CURAND, CUSPARSELT};
use gpuisa_probe::tools::{self, cuda, run, scratch_file};
use gpuisa_program::model::{Module, Section};
use gpuisa_program::object;
use gpuisa_program::rewrite::{OnHazards, Rewriter};
use rayon::prelude::*;

use crate::Options;
use crate::tally::Tally;
use shown::{Insertions, Listing};

/// ptxas's versions, each with an architecture and flags. The quick form takes the first few.
const BUILDS: [(u8, &str, &str); 14] = [
    (13, "sm_90", "-lineinfo"),
    (13, "sm_120", "-c"),
    (12, "sm_80", "-lineinfo"),
    (13, "sm_75", "-g"),
    (13, "sm_86", "-c"),
    (13, "sm_100", "-lineinfo"),
    (13, "sm_100", "-g"),
    (13, "sm_120", "-pic=false"),
    (12, "sm_90a", "-c"),
    (12, "sm_90a", "-g"),
    (12, "sm_120", "-lineinfo"),
    (11, "sm_75", "-c"),
    (11, "sm_86", "-lineinfo"),
    (11, "sm_89", "-g"),
];
const QUICK_BUILDS: usize = 3;
const PROGRAMS: [&str; 2] = ["calls.ptx", "tables.ptx"];
/// One of the quick form's cubins, which has Mercury sections.
const TO_LINK: &str = "tables.ptx-13-sm_120-c";
/// nvdisasm would take an hour for all of cuSPARSELt, so without `--stride` it sees one cubin in this many.
const CUSPARSELT_STRIDE: usize = 24;

pub fn check(options: &Options) -> Result<Vec<Tally>> {
    let folder = tempfile::tempdir()?;
    let builds = if options.quick { &BUILDS[..QUICK_BUILDS] } else { &BUILDS };
    let mut own = Vec::new();
    for (version, architecture, flag) in builds {
        for program in PROGRAMS {
            let cubin = folder.path().join(format!("{program}-{version}-{architecture}{flag}"));
            let source = tools::workspace().join("tests/kernels/programs").join(program);
            run(ptxas(*version)?
                .args(["-arch", architecture, flag, "-o"])
                .arg(&cubin)
                .arg(source))?;
            own.push(cubin);
        }
    }
    let mut tallies = check_all("own kernels", &own, 1, options)?;
    tallies.push(check_linked(&folder.path().join(TO_LINK))?);
    for (library, stride) in [(CURAND, 1), (CUSPARSELT, CUSPARSELT_STRIDE)] {
        if !options.quick {
            let folder = tempfile::tempdir()?;
            let cubins = library.extract("all", folder.path())?;
            let stride = options.stride.map_or(stride, usize::from);
            tallies.extend(check_all(library.name, &cubins, stride, options)?);
        }
    }
    Ok(tallies)
}

/// nvlink must keep the edit, and not make the old code again from what else the cubin has.
fn check_linked(cubin: &Path) -> Result<Tally> {
    let link = |bytes: &[u8]| {
        let (object, linked) = (cubin.with_extension("cubin"), scratch_file([])?);
        fs::write(&object, bytes)?;
        run(cuda("nvcc", "nvlink")?
            .args(["-arch", "sm_120", "-o"])
            .arg(linked.path())
            .arg(object))?;
        Listing::of(linked.path())
    };
    let bytes = fs::read(cubin)?;
    let module = Module::read(&bytes, object::Options::default())?;
    let (grown, insertions) = grow(&module, module.code())?;
    let [ours, expected] =
        [link(&grown)?.shifted(&Insertions::default())?, link(&bytes)?.shifted(&insertions)?];
    let mut tally = Tally::new("grown-sass own kernels: instructions after nvlink");
    let is_code = |line: &&String| line.starts_with("0x");
    for (index, line) in expected.iter().filter(is_code).enumerate() {
        let shown = ours.iter().filter(is_code).nth(index).cloned().unwrap_or_default();
        tally.compare(TO_LINK, Ok(shown), line);
    }
    Ok(tally)
}

fn ptxas(version: u8) -> Result<Command> {
    let release = match version {
        11 => "11.8.*",
        12 => "12.8.*",
        _ => return cuda("nvcc", "ptxas"),
    };
    let folder = tools::pypi(&format!("nvidia-cuda-nvcc-cu{version}"), release)?;
    Ok(Command::new(folder.join("nvidia/cuda_nvcc/bin/ptxas")))
}

/// What became of one cubin.
struct Outcome {
    is_kept: bool,
    /// For each kernel, why it is refused.
    refusals: Vec<Result<(), String>>,
    /// The lines that the tools show, and those that they should.
    lines: [Vec<String>; 2],
}

fn check_all(
    name: &str,
    cubins: &[PathBuf],
    stride: usize,
    options: &Options,
) -> Result<Vec<Tally>> {
    let [mut kept, mut grown, mut shown] =
        ["cubins unchanged", "kernels grown", "lines of the tools'"]
            .map(|what| Tally::new(format!("grown-sass {name}: {what}")));
    for batch in cubins.chunks(2 * stride * rayon::current_num_threads()) {
        let check =
            |(index, path): (usize, &PathBuf)| check_cubin(path, index % stride == 0, options);
        let outcomes: Vec<_> = batch.par_iter().enumerate().map(check).collect::<Result<_>>()?;
        for (path, outcome) in batch.iter().zip(outcomes) {
            let Some(Outcome { is_kept, refusals, lines: [ours, expected] }) = outcome else {
                continue;
            };
            let file = path.file_name().unwrap_or_default().display();
            kept.compare(&file, Ok(is_kept.to_string()), "true");
            for refusal in refusals {
                grown.compare(&file, Ok(refusal.err().unwrap_or("grown".into())), "grown");
            }
            // Behind one difference, the lines may be out of step.
            let length = ours.len().max(expected.len());
            let same = (0..length).take_while(|&at| ours.get(at) == expected.get(at)).count();
            shown.agreed += same;
            if same < length {
                let line = |lines: &[String]| lines.get(same).cloned().unwrap_or("nothing".into());
                shown.compare(&file, Ok(line(&ours)), &line(&expected));
            }
        }
    }
    Ok([kept, grown, shown]
        .into_iter()
        .filter(|tally| options.target.is_empty() || tally.rows() != 0)
        .collect())
}

fn check_cubin(path: &Path, is_shown: bool, options: &Options) -> Result<Option<Outcome>> {
    let bytes = fs::read(path)?;
    let module = Module::read(&bytes, object::Options::default())?;
    if !options.wants(module.target) {
        return Ok(None);
    }
    let is_kept = Rewriter::new(&module)?.finish()?.bytes == bytes;
    let whole = grow(&module, module.code());
    let has_kernel = |section: &&Section| section.functions().any(|it| it.is_kernel());
    let refusal = |section| match whole {
        Ok(_) => Ok(()),
        Err(_) => grow(&module, [section]).map(drop).map_err(|why| why.to_string()),
    };
    let mut refusals = Vec::from_iter(module.code().filter(has_kernel).map(refusal));
    let lines = match whole {
        Ok((grown, insertions)) if is_shown => {
            let (old, new) = (Listing::of(path)?, Listing::of(scratch_file(grown)?.path())?);
            [new.shifted(&Insertions::default())?, old.shifted(&insertions)?]
        }
        Err(why) if refusals.iter().all(Result::is_ok) => {
            refusals.push(Err(why.to_string()));
            Default::default()
        }
        _ => Default::default(),
    };
    Ok(Some(Outcome { is_kept, refusals, lines }))
}

fn grow<'a>(
    module: &'a Module,
    sections: impl IntoIterator<Item = &'a Section<'a>>,
) -> Result<(Vec<u8>, Insertions)> {
    let (mut rewriter, mut all, no_op) = (
        Rewriter::new(module)?.on_hazards(OnHazards::Allow),
        BTreeMap::new(),
        no_op(module.target)?,
    );
    for section in sections {
        let loads = section.parts.iter().flat_map(|part| part.items()).filter(|item| {
            let memory = item.decoded.ok().and_then(|instruction| instruction.memory());
            memory.is_some_and(|memory| memory.operation == MemoryOperation::Load)
        });
        let addresses = Vec::from_iter(loads.map(|item| item.address));
        for &address in &addresses {
            rewriter.insert_before(section.place(address), &no_op[..])?;
        }
        all.insert(section.name.as_deref().unwrap_or_default().into(), addresses);
    }
    Ok((rewriter.finish()?.bytes, Insertions(all)))
}

fn no_op(target: Target) -> Result<[u8; 16]> {
    let mut bytes = [0; 16];
    gpuisa::build(target, gpuisa::sass::op::NOP, ())?.encode(&mut bytes)?;
    Ok(bytes)
}
