//! Puts a no-op before every load of AMD's code objects. LLVM's tools must then show the same instructions,
//! targets, symbols, relocations, data and notes.

mod shape;

use std::collections::BTreeMap;
use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use gpuisa::Target;
use gpuisa::inspect::MemoryOperation;
use gpuisa_probe::tools::{self, run, scratch_file};
use gpuisa_program::model::{Function, Module, Place};
use gpuisa_program::object::{self, Content};
use gpuisa_program::rewrite::{OnHazards, Rewriter};
use gpuisa_tests::{chips, corpus};

use crate::Options;
use crate::containers::rocsparse;
use crate::tally::Tally;
use shape::MARKER;

/// So many markers before a load put every branch across it out of reach.
const FAR: usize = 40_000;

struct Trial {
    tally: Tally,
    kernels: usize,
    /// By cause.
    refused: BTreeMap<String, usize>,
}

pub fn check(options: &Options) -> Result<Vec<Tally>> {
    let targets =
        chips::FAMILIES.into_iter().filter(|&it| chips::llvm_disassembles(it) && options.wants(it));
    let mut own = Trial::new("the project's kernels");
    for target in targets.clone() {
        for flags in
            [&["-O2"][..], &["-O0", "-g"]].into_iter().take(if options.quick { 1 } else { 2 })
        {
            for file in compiled(target, flags)? {
                own.grow(&format!("{target} {flags:?}"), &file, 1, true)?;
                own.grow(
                    &format!("{target} {flags:?}, far"),
                    &file,
                    FAR,
                    target == Target::GFX1100 || !options.quick,
                )?;
            }
        }
    }
    if options.quick {
        return Ok(vec![own.finish()]);
    }

    let mut libclc = Trial::new("libclc");
    for target in targets {
        libclc.grow(target.name(), &fs::read(corpus::object(target)?)?, 1, true)?;
    }
    // Every code object is edited, but the tools take an hour to show them all.
    let stride = options.stride.map_or(1, usize::from);
    let mut aiter = Trial::new("aiter");
    for (index, path) in
        code_objects_in(&tools::pypi("amd-aiter", "0.1.7.post2.dev18")?)?.into_iter().enumerate()
    {
        aiter.grow(&path.display().to_string(), &fs::read(&path)?, 1, index % stride == 0)?;
    }
    let mut sparse = Trial::new("rocSPARSE");
    object::visit(&fs::read(rocsparse()?)?, |member| match member.content {
        Content::Code(_) => sparse.grow(
            &format!("member {}", member.index),
            member.bytes()?,
            1,
            member.index % stride == 0,
        ),
        _ => Ok(()),
    })?;
    Ok([own, libclc, aiter, sparse].map(Trial::finish).into())
}

impl Trial {
    fn new(name: &str) -> Self {
        Self {
            tally: Tally::new(format!("grown {name}: lines of LLVM's tools")),
            kernels: 0,
            refused: BTreeMap::new(),
        }
    }

    /// Puts `count` markers before the second load of each function, and one before each of the others.
    fn grow(&mut self, name: &str, file: &[u8], count: usize, is_judged: bool) -> Result<()> {
        let module = Module::read(file, object::Options::default())?;
        let unedited = Rewriter::new(&module)?.finish().map(|it| (it.bytes == file).to_string());
        self.tally.compare(format_args!("{name}: law 7"), unedited.map_err(Into::into), "true");

        let marker = gpuisa::text::Parser::new(module.target).parse(MARKER)?.instruction;
        let (marker, mut rewriter, mut markers) = (
            gpuisa_program::model::spell::bytes(&marker)?,
            Rewriter::new(&module)?.on_hazards(OnHazards::Allow),
            0,
        );
        for (index, place) in module.functions().flat_map(|function| loads(function).enumerate()) {
            let count = if index == 1 { count } else { 1 };
            rewriter.insert_before(place, &marker.repeat(count)[..])?;
            markers += count;
        }
        let kernels = module.functions().filter(Function::is_kernel).count();
        self.kernels += kernels;
        let grown = match rewriter.finish() {
            Ok(grown) => grown.bytes,
            Err(why) => {
                let cause =
                    Vec::from_iter(why.to_string().split(' ').filter(|word| !word.contains("+0x")))
                        .join(" ");
                eprintln!("{name}: {why}");
                *self.refused.entry(cause).or_default() += kernels.max(1);
                return Ok(());
            }
        };
        if !is_judged {
            return Ok(());
        }

        let [old, new] = [file, &grown].map(|bytes| shape::of(scratch_file(bytes)?.path()));
        let (old, new, tally) = (old?, new?, &mut self.tally);
        match (0..old.lines.len().max(new.lines.len()))
            .find(|&it| old.lines.get(it) != new.lines.get(it))
        {
            Some(at) => tally.compare(
                format_args!("{name}, line {at}"),
                Ok(format!("{:?}", new.lines.get(at))),
                &format!("{:?}", old.lines.get(at)),
            ),
            None => tally.agreed += old.lines.len(),
        }
        let before_loads = new.markers.iter().filter(|next| shape::is_access(next)).count();
        tally.compare(
            format_args!("{name}: markers before loads"),
            Ok(before_loads.to_string()),
            &markers.to_string(),
        );
        tally.compare(
            format_args!("{name}: new delays"),
            Ok(format!("{:?}", new.delays.difference(&old.delays).next())),
            "None",
        );
        tally.compare(
            format_args!("{name}: more bad clauses"),
            Ok((new.bad_clauses > old.bad_clauses).to_string()),
            "false",
        );
        Ok(())
    }

    fn finish(mut self) -> Tally {
        let refused: usize = self.refused.values().sum();
        eprintln!(
            "{}: {refused} of {} kernels are refused {:?}",
            self.tally.name, self.kernels, self.refused
        );
        self.tally.compare(
            "at most 1% of the kernels are refused",
            Ok((100 * refused <= self.kernels).to_string()),
            "true",
        );
        self.tally
    }
}

fn loads(function: Function) -> impl Iterator<Item = Place> {
    let is_load = |it: &gpuisa::Instruction| {
        it.memory().is_some_and(|access| access.operation == MemoryOperation::Load)
    };
    let loads = function.items().filter(move |item| item.decoded.as_ref().is_ok_and(is_load));
    loads.map(move |item| Place { section: function.section, address: item.address })
}

/// `data.cl`, before and after linking.
fn compiled(target: Target, flags: &[&str]) -> Result<[Vec<u8>; 2]> {
    let (object, mut clang) = (scratch_file([])?, tools::llvm_from("clang-22", "clang")?);
    clang
        .args([
            "--target=amdgcn-amd-amdhsa",
            "-nogpulib",
            "-cl-std=CL2.0",
            "-c",
            &format!("-mcpu={target}"),
        ])
        .args(flags);
    run(clang.arg(tools::workspace().join("tests/kernels/data.cl")).arg("-o").arg(object.path()))?;
    Ok([fs::read(object.path())?, fs::read(corpus::linked(object.path())?)?])
}

fn code_objects_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for entry in fs::read_dir(folder)? {
        match entry?.path() {
            path if path.is_dir() => found.extend(code_objects_in(&path)?),
            path => found.extend(path.extension().is_some_and(|it| it == "co").then_some(path)),
        }
    }
    found.sort();
    Ok(found)
}
