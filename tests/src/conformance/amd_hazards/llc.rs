//! What llc's passes would put between instructions, which are lifted to MIR for that.

use std::fmt::Write;
use std::fs::File;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Result, ensure};
use gpuisa::{Flow, Instruction, Target, amd::op, build};
use gpuisa_probe::tools::{self, LLVM_ROOT, debian_file, llvm, run, scratch_file};
use gpuisa_program::flow::{Exit, Graph};
use gpuisa_program::model::spell;
use gpuisa_tests::chips::wave_attribute;

const PASSES: &str = "si-insert-waitcnts,post-RA-hazard-rec,amdgpu-wait-sgpr-hazards";
/// Workgroup barriers, and what flushes or invalidates a cache. llc waits before them for all memory, or all loads.
const FENCES: [&str; 6] =
    ["s_barrier", "buffer_wb", "buffer_inv", "buffer_gl", "global_wb", "global_inv"];
const LIFTER: &str = include_str!("lift.cpp");

/// A function.
#[derive(Clone)]
pub struct Body {
    is_kernel: bool,
    /// Each with its number, its successors and its code.
    blocks: Vec<(usize, Vec<usize>, Vec<Instruction>)>,
}

/// The waits and no-ops before one instruction, where llc has changed them.
pub struct Gap {
    /// How many other instructions come before.
    pub index: usize,
    pub next: String,
    pub ours: Vec<String>,
    pub theirs: Vec<String>,
}

impl Gap {
    pub fn is_before_barrier(&self) -> bool {
        self.next == "S_BARRIER"
    }
}

impl Body {
    pub fn of_line(code: Vec<Instruction>) -> Self {
        Self { is_kernel: false, blocks: vec![(0, Vec::new(), code)] }
    }

    pub fn of_graph(graph: &Graph) -> Self {
        let blocks = graph.blocks().iter().enumerate().filter(|(_, block)| block.is_reached);
        let block = |(number, block): (usize, &gpuisa_program::flow::Block)| {
            let successors =
                if block.exit == Exit::Resume { &[] } else { graph.successors(number) };
            (
                number,
                successors.into(),
                block.code.clone().map(|it| graph.code().at(it).instruction).collect(),
            )
        };
        Self { is_kernel: graph.function().is_kernel(), blocks: blocks.map(block).collect() }
    }

    /// Before gfx10, which brought `s_waitcnt_vscnt`, a flat access may finish out of turn.
    pub fn has_unordered_flat(&self) -> bool {
        self.blocks.iter().flat_map(|(.., code)| code).any(|it| {
            let is_old = [op::S_WAITCNT_VSCNT, op::S_WAIT_STORECNT]
                .iter()
                .all(|&wait| !it.target().supports(wait));
            is_old && spell::mnemonic(it).starts_with("flat_")
        })
    }

    /// The same with an idle instruction in place of each fence, if it has any. llc then cures only what registers need.
    pub fn without_fences(&self) -> Option<Self> {
        let mut blocks = self.blocks.clone();
        let is_fence = |it: &&mut Instruction| {
            let name = spell::mnemonic(it);
            it.writes().next().is_none() && FENCES.iter().any(|start| name.starts_with(start))
        };
        for fence in blocks.iter_mut().flat_map(|(.., code)| code).filter(is_fence) {
            *fence = build(fence.target(), op::S_SETPRIO, 0).ok()?;
        }
        (blocks != self.blocks).then_some(Self { blocks, ..*self })
    }
}

/// For each of `bodies`.
pub fn gaps(target: Target, bodies: &[Body]) -> Result<Vec<Vec<Gap>>> {
    if bodies.is_empty() {
        return Ok(Vec::new());
    }
    let wave = wave_attribute(target);
    let replay = if target.may_replay() { "" } else { ",-xnack" };
    let mir = scratch_file(mir(target, bodies)?)?;
    let [before, after] = ["none", PASSES].map(|passes| {
        let mut llc = llvm("llc")?;
        llc.args(["-x=mir", "-mtriple=amdgcn-amd-amdhsa", "-mcpu", target.name(), "-o", "-"]);
        let output = run(llc
            .args([format!("-mattr={wave}{replay}"), format!("-run-pass={passes}")])
            .arg(mir.path()))?;
        anyhow::Ok(Vec::from_iter(str::from_utf8(&output)?.split("\nbody:").skip(1).map(anchored)))
    });
    let (before, after) = (before?, after?);
    ensure!([before.len(), after.len()] == [bodies.len(); 2], "llc has lost functions");
    let changed = |(before, after): (Vec<_>, Vec<_>)| {
        let pairs = before.into_iter().zip(after).enumerate();
        let gaps =
            pairs.map(|(index, ((next, ours), (_, theirs)))| Gap { index, next, ours, theirs });
        gaps.filter(|gap| gap.ours != gap.theirs).collect()
    };
    Ok(before.into_iter().zip(after).map(changed).collect())
}

/// Each instruction that is no cure, with the cures before it.
fn anchored(body: &str) -> Vec<(String, Vec<String>)> {
    let (mut all, mut cures) = (Vec::new(), Vec::new());
    let lines = body
        .lines()
        .skip(1)
        .take_while(|line| *line != "...")
        .filter_map(|line| line.strip_prefix("    "));
    for line in lines.filter(|line| !line.is_empty() && !line.starts_with("successors")) {
        let words =
            Vec::from_iter(line.split([' ', ',']).filter(|word| !matches!(*word, "" | "killed")));
        match words[..] {
            [first, ..]
                if first.starts_with("S_WAIT") || matches!(first, "S_NOP" | "V_NOP_e32") =>
            {
                cures.push(line.into())
            }
            ["$sgpr_null", "=", "S_MOV_B32", ..] => cures.push(line.into()),
            [to, "=", "V_MOV_B32_e32", from, ..] if to == from => cures.push(words.join(" ")),
            _ => all.push((line.into(), std::mem::take(&mut cures))),
        }
    }
    all
}

/// Those of `code` that LLVM decodes.
pub fn known(target: Target, code: Vec<Instruction>) -> Result<Vec<Instruction>> {
    let lifted = lift(target, code.iter())?;
    Ok(code.into_iter().zip(lifted.lines()).filter(|it| !it.1.is_empty()).map(|it| it.0).collect())
}

/// A line of MIR for each, which is empty if LLVM does not decode it.
fn lift<'a>(target: Target, code: impl Iterator<Item = &'a Instruction>) -> Result<String> {
    let hex =
        code.map(|it| Ok(hex::encode(spell::bytes(it)?) + "\n")).collect::<Result<String>>()?;
    let lifted = run(Command::new(lifter()?)
        .args([target.name(), wave_attribute(target)])
        .stdin(File::open(scratch_file(hex)?.path())?))?;
    Ok(String::from_utf8(lifted)?)
}

fn mir(target: Target, bodies: &[Body]) -> Result<String> {
    let code = bodies.iter().flat_map(|body| &body.blocks).flat_map(|(.., code)| code);
    let lifted = lift(target, code)?;
    let (mut lifted, mut mir) = (lifted.lines(), String::new());
    // llc would wait for LDS stores at a return too, so this is a jump that reads every register.
    let tuple = |file, first: usize, count| {
        Vec::from_iter((first..first + count).map(|it| format!("{file}{it}"))).join("_")
    };
    let all = (0..8)
        .map(|it| tuple("vgpr", 32 * it, 32))
        .chain((0..6).map(|it| tuple("sgpr", 16 * it, 16)));
    let all = String::from_iter(all.map(|it| format!(", implicit ${it}")));
    writeln!(mir, "--- |")?;
    for (number, body) in bodies.iter().enumerate() {
        let convention = if body.is_kernel { "amdgpu_kernel" } else { "" };
        writeln!(mir, "  define {convention} void @f{number}() {{ ret void }}")?;
    }
    writeln!(mir, "...")?;
    for (number, Body { blocks, .. }) in bodies.iter().enumerate() {
        writeln!(mir, "---\nname: f{number}\nbody: |")?;
        for (number, successors, code) in blocks {
            let successors = Vec::from_iter(successors.iter().map(|it| format!("%bb.{it}")));
            writeln!(mir, "  bb.{number}:\n    successors: {}", successors.join(", "))?;
            for (instruction, line) in code.iter().zip(&mut lifted) {
                ensure!(!line.is_empty(), "LLVM does not decode `{instruction}`");
                let (name, rest) = line.split_once(' ').unwrap_or_default();
                match (instruction.flow(), successors.first()) {
                    (Flow::Branch | Flow::IndirectBranch, Some(to)) => {
                        writeln!(mir, "    S_BRANCH {to}")
                    }
                    (Flow::ConditionalBranch, Some(to)) => {
                        writeln!(
                            mir,
                            "    {name} {to}{}",
                            rest.find(',').map_or("", |at| &rest[at..])
                        )
                    }
                    (Flow::IndirectBranch, _) if rest.starts_with("$sgpr30_") => {
                        writeln!(mir, "    {line}{all}")
                    }
                    _ => writeln!(mir, "    {line}"),
                }?;
            }
        }
        writeln!(mir, "...")?;
    }
    Ok(mir)
}

fn lifter() -> Result<PathBuf> {
    tools::cached(&format!("lift-{:x}", tools::hash(LIFTER)), |program| {
        debian_file("llvm-22-dev", format!("{LLVM_ROOT}/lib/libLLVMAMDGPUUtils.a"))?;
        let parts = ["amdgpudisassembler", "amdgpudesc", "amdgpuinfo", "amdgpuutils"];
        let libraries =
            run(llvm("llvm-config")?.args(["--link-static", "--libfiles"]).args(parts))?;
        let (source, mut compiler) =
            (scratch_file(LIFTER)?, Command::new(debian_file("g++", "/usr/bin/g++")?));
        compiler.args(["-std=c++17", "-fno-rtti", "-Wall", "-Wextra", "-Werror", "-isystem"]);
        compiler.arg(format!("{LLVM_ROOT}/include")).arg("-xc++").arg(source.path()).arg("-xnone");
        // It calls nothing that needs LLVM's own system libraries.
        compiler.args(["-Wl,--gc-sections,--unresolved-symbols=ignore-all", "-o"]).arg(program);
        run(compiler.args(str::from_utf8(&libraries)?.split_whitespace())).map(drop)
    })
}
