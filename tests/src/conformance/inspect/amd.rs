//! AMD's registers, memory and flow, against what LLVM's tables say of the same bytes.

use std::collections::BTreeSet;
use std::rc::Rc;

use anyhow::Result;
use gpuisa::inspect::AddressSpace;
use gpuisa::{Flow, Instruction, Register, Target};
use gpuisa_probe::llvm_mc::Disassembled;
use gpuisa_tests::chips;
use gpuisa_tests::dialect::{Dialect, encode};
use gpuisa_tests::llvm::{self, Layer};

use super::amd_classes::{Answers, CLASSES, Difference};
use super::names;
use crate::tally::Tally;

pub const ADDRESS: u64 = 0x10_0000;

/// The start of a name in LLVM, and ours. A numbered file is compared register by register, and any
/// other as a whole, because LLVM says `EXEC` in both wave sizes.
const NUMBERED: [(&str, &str); 4] = [("VGPR", "v"), ("SGPR", "s"), ("AGPR", "a"), ("TTMP", "ttmp")];
const WHOLE: [(&str, &str); 9] = [
    ("VCC", "vcc"),
    ("EXEC", "exec"),
    ("M0", "m0"),
    ("SCC", "src_scc"),
    ("SRC_SCC", "src_scc"),
    ("FLAT_SCR", "flat_scratch"),
    ("XNACK_MASK", "xnack_mask"),
    ("TBA", "tba"),
    ("TMA", "tma"),
];
/// The start of an opcode's name in LLVM, and the space that it addresses.
const SPACES: [(&str, AddressSpace); 12] = [
    ("FLAT_", AddressSpace::Flat),
    ("GLOBAL_", AddressSpace::Global),
    ("CLUSTER_", AddressSpace::Global),
    ("TENSOR_", AddressSpace::Global),
    ("SCRATCH_", AddressSpace::Private),
    ("S_SCRATCH_", AddressSpace::Private),
    ("DS_", AddressSpace::Shared),
    ("LDS_", AddressSpace::Shared),
    ("BUFFER_", AddressSpace::Buffer),
    ("TBUFFER_", AddressSpace::Buffer),
    ("IMAGE_", AddressSpace::Image),
    ("S_", AddressSpace::Constant),
];

/// One thing that is said of an instruction: `reads v4`, `loads`, `space Global`, `goes to 0x40`.
pub type Facts = BTreeSet<String>;

/// The names that a run of registers has in facts.
pub fn units(register: Register) -> Vec<String> {
    match register.file().name() {
        file if NUMBERED.iter().any(|known| known.1 == file) => names(register).collect(),
        file => Vec::from_iter(WHOLE.iter().any(|known| known.1 == file).then(|| file.to_owned())),
    }
}

fn ours(instruction: &Instruction) -> Facts {
    let mut facts = Facts::new();
    facts.extend(instruction.reads().flat_map(units).map(|name| format!("reads {name}")));
    facts.extend(instruction.writes().flat_map(units).map(|name| format!("writes {name}")));
    if let Some(memory) = instruction.memory() {
        facts.extend(memory.loads_from().map(|_| "loads".into()));
        facts.extend(memory.stores_to().map(|_| "stores".into()));
        let space =
            if memory.space == AddressSpace::Gds { AddressSpace::Shared } else { memory.space };
        facts.insert(format!("space {space:?}"));
    }
    let flow: &[&str] = match instruction.flow() {
        Flow::Branch | Flow::IndirectBranch | Flow::End => &["leaves"],
        Flow::ConditionalBranch => &["may branch"],
        Flow::Call | Flow::IndirectCall => &["calls"],
        _ => &[],
    };
    facts.extend(flow.iter().map(|&fact| fact.into()));
    facts.extend(instruction.branch_target(ADDRESS).map(|target| format!("goes to {target}")));
    facts
}

/// Reads the lines of the shim, of which the first is the opcode's name.
fn theirs(description: &str) -> Facts {
    let (opcode, lines) = description.split_once('\n').unwrap_or_default();
    let mut facts = Facts::new();
    for line in lines.lines() {
        let Some((verb @ ("reads" | "writes"), register)) = line.split_once(' ') else {
            facts.insert(line.into());
            continue;
        };
        let numbered = register.split('_').filter_map(|part| {
            let (file, number) =
                NUMBERED.iter().find_map(|it| Some((it.1, part.strip_prefix(it.0)?)))?;
            Some(format!("{file}{}", number.parse::<u16>().ok()?))
        });
        let whole = WHOLE.iter().filter(|it| register.starts_with(it.0)).map(|it| it.1.to_owned());
        facts.extend(numbered.chain(whole).map(|name| format!("{verb} {name}")));
    }
    if facts.contains("loads") || facts.contains("stores") {
        let space = SPACES.iter().find(|(start, _)| opcode.starts_with(start));
        facts.extend(space.map(|(_, space)| format!("space {space:?}")));
    }
    facts
}

/// A word that LLVM refuses can crash it, and this process with it. The sweeps report those.
fn safe_for_llvm(target: Target, instructions: &[Instruction]) -> Result<Vec<&Instruction>> {
    if !chips::llvm_disassembles(target) {
        return Ok(instructions.iter().collect());
    }
    let words = instructions.iter().map(encode).collect::<Result<Vec<_>>>()?;
    let answers = Dialect::new(target).llvm_mc().disassemble(&words)?;
    let is_sound = |answer: &Disassembled| answer.text().is_some_and(|text| !text.contains("/*"));
    Ok(instructions.iter().zip(answers).filter(|(_, it)| is_sound(it)).map(|(it, _)| it).collect())
}

pub fn check(target: Target, instructions: &[Instruction]) -> Result<Tally> {
    let shim = llvm::load()?;
    let layer = Layer::new(&shim, target, &[])?;
    let wave = target.wave_size().lanes();
    let mut tally = Tally::new(format!("amd-inspect {target} wave{wave}"));
    for instruction in safe_for_llvm(target, instructions)? {
        let Some(description) =
            layer.describe(&encode(instruction)?, &instruction.to_string(), ADDRESS)?
        else {
            continue;
        };
        let (ours, theirs) = (ours(instruction), theirs(&description));
        if ours == theirs {
            tally.agree();
        }
        let name = description.lines().next().unwrap_or("").into();
        let answers = Rc::new(Answers { instruction: *instruction, name, ours, theirs });
        for fact in answers.ours.symmetric_difference(&answers.theirs) {
            tally.differ(&Difference { answers: answers.clone(), fact: fact.clone() }, CLASSES);
        }
    }
    Ok(tally)
}
