//! Compiled SASS, of which a third is kept out of the mining.

use std::fs;

use anyhow::Result;
use gpuisa::sass::op;
use gpuisa::{Flow, Target};
use gpuisa_probe::chains;
use gpuisa_probe::cubins::{self, CURAND, CUSPARSELT};
use gpuisa_probe::tools::hash;
use gpuisa_program::flow::Graph;
use gpuisa_program::model::Module;
use gpuisa_program::object::{self, Content, Options};

/// How many instructions of each library are taken for an architecture.
const BUDGET: usize = 300_000;
pub const LENGTH: usize = 16;

/// One function with its subroutines.
pub struct Sample<'a> {
    pub graph: &'a Graph<'a>,
    /// Its bytes, without the padding.
    pub code: &'a [u8],
    pub is_held_out: bool,
    pub is_from_library: bool,
}

/// Shows `visit` the code of `architecture`: the chains and the project's kernels, and unless it `is_quick`, every PTX
/// instruction and a sample of both libraries.
pub fn each(
    architecture: Target,
    is_quick: bool,
    mut visit: impl FnMut(Sample) -> Result<()>,
) -> Result<()> {
    let name = architecture.name();
    for path in cubins::kernels(name)?.into_iter().chain(chains::compiled(name)?) {
        let file = fs::read(path)?;
        functions(&Module::read(&file, Options::default())?, None, &mut visit)?;
    }
    if is_quick {
        return Ok(());
    }
    for code in gpuisa_probe::ptx::every_instruction(name)?.functions {
        functions(&Module::raw(&code, architecture), None, &mut visit)?;
    }
    for library in [CURAND, CUSPARSELT] {
        let file = fs::read(library.path()?)?;
        let is_wanted = |content: &Content| matches!(content, Content::Code(chip) if chip.name().trim_end_matches(['a', 'f']) == name);
        let mut count = 0;
        object::visit(&file, |member| {
            count += usize::from(is_wanted(&member.content));
            anyhow::Ok(())
        })?;
        // What one member leaves of its share goes to the next.
        let mut room = 0;
        object::visit(&file, |member| {
            if is_wanted(&member.content) {
                room += (BUDGET / count) as isize;
                if room > 0 {
                    functions(
                        &Module::read(member.bytes()?, Options::default())?,
                        Some(&mut room),
                        &mut visit,
                    )?;
                }
            }
            anyhow::Ok(())
        })?;
    }
    Ok(())
}

/// A library's are taken in a fixed order of their names, while there is `room`.
fn functions(
    module: &Module,
    mut room: Option<&mut isize>,
    visit: &mut impl FnMut(Sample) -> Result<()>,
) -> Result<()> {
    let graphs = module.graphs()?;
    let mut all = graphs.functions().to_vec();
    all.sort_by_cached_key(|function| hash(function.name));
    for function in all {
        if room.as_ref().is_some_and(|room| **room <= 0) {
            break;
        }
        let graph = graphs.of(function);
        if graph.code().len() * LENGTH != (function.end() - function.address()) as usize {
            eprintln!("{}: a function has words that do not decode", module.target);
            continue;
        }
        let is_padding = |it: &gpuisa::Instruction| {
            it.opcode() == op::NOP || it.flow() == Flow::Branch && it.branch_target(0) == Some(0)
        };
        let count = graph
            .code()
            .iter()
            .rposition(|it| !is_padding(&it.instruction))
            .map_or(0, |last| last + 1);
        let code = &module.sections[function.section].bytes[function.address() as usize..]
            [..count * LENGTH];
        room.iter_mut().for_each(|room| **room -= count as isize);
        // A name is held out on every architecture.
        let is_from_library = room.is_some();
        visit(Sample {
            graph: &graph,
            code,
            is_from_library,
            is_held_out: is_from_library && hash(function.name).is_multiple_of(3),
        })?;
    }
    Ok(())
}
