//! One kernel, with all that follows from its declaration and its code.

use std::collections::{BTreeMap, BTreeSet};

use gpuisa::sass::{Control, op};
use gpuisa::{Builder, Flow, Instruction, Target};
use gpuisa_tables::cubin::Cubin;
use object::elf::STT_FUNC;

use super::demands::{Bounds, Demands};
use crate::error::{ensure, error};
use crate::model::unit::{Declared, Section, Symbol};
use crate::model::{Declaration, spell};
use crate::object::cubin::needs::{MOST_STACK, STACK_POINTER};
use crate::object::cubin::records::attribute::*;
use crate::object::cubin::records::{Record, Records};
use crate::object::cubin::registers::{RESERVED, limit, limits_at_run_time, named};
use crate::object::cubin::{Arguments, LENGTH};
use crate::{Error, Result};

/// Code starts and ends at a multiple of this many bytes.
pub const CODE_ALIGNMENT: u64 = 128;
/// The file grows by as much for each kernel.
const MOST_ALIGNMENT: u64 = 4096;

pub struct Kernel<'a> {
    pub declaration: &'a Declaration,
    pub arguments: Arguments,
    /// With its padding.
    pub code: Vec<u8>,
    pub alignment: u64,
    /// By their offsets.
    pub subroutines: BTreeMap<u64, String>,
    pub registers: u32,
    pub demands: Demands,
}

/// The code of a kernel, which names places in errors.
#[derive(Clone, Copy)]
struct Code<'a> {
    name: &'a str,
    target: Target,
    bytes: &'a [u8],
}

impl<'a> Kernel<'a> {
    pub fn new(
        declared: &'a Declared,
        section: &Section,
        symbols: &[&Symbol],
        facts: &Cubin,
    ) -> Result<Self> {
        let Declared { ref declaration, target, .. } = *declared;
        let code = Code { name: &declaration.name, target, bytes: &section.bytes };
        let arguments = check(declaration, code, section.alignment, facts)
            .and_then(|()| Arguments::of(target, declaration))
            .map_err(|why| why.within(format_args!("kernel `{}`", code.name.escape_debug())))?;
        let bounds = Bounds {
            code: code.bytes.len() as u64,
            constants: arguments.end(),
            stack: declaration.stack,
        };
        let mut demands = code.demands(bounds)?;
        if let Some(threads) = declaration.max_threads {
            demands.record(Record::list(MAX_THREADS, vec![threads, 1, 1]));
        }
        let registers = code.registers(&mut demands)?;
        let subroutines = subroutines(code, symbols, &demands.callees);
        let (code, alignment) = (code.padded(facts), section.alignment.max(CODE_ALIGNMENT));
        Ok(Self { declaration, arguments, code, alignment, subroutines, registers, demands })
    }

    /// What its section states, which counts the reserved part in. One that declares none may get some at
    /// its launch.
    pub fn shared_memory(&self) -> Option<u32> {
        let own = self.declaration.shared_memory;
        (own != 0 || self.demands.uses_shared_memory)
            .then(|| self.arguments.start.shared_memory() + own)
    }
}

/// The functions among `symbols`, and whatever else the code calls.
fn subroutines(code: Code, symbols: &[&Symbol], callees: &BTreeSet<u64>) -> BTreeMap<u64, String> {
    let mut all =
        BTreeMap::from_iter(callees.iter().map(|&it| (it, format!("${}${it:#x}", code.name))));
    let stated = symbols.iter().filter(|it| it.kind == STT_FUNC || callees.contains(&it.value));
    all.extend(stated.map(|symbol| (symbol.value, symbol.name.clone())));
    all.retain(|&offset, _| (1..code.bytes.len() as u64).contains(&offset));
    all
}

fn check(declaration: &Declaration, code: Code, alignment: u64, facts: &Cubin) -> Result<()> {
    let Declaration { shared_memory, stack, .. } = *declaration;
    let (target, most) = (code.target, facts.file.most_shared_memory);
    ensure!(!code.bytes.is_empty(), Refused, "it has no code");
    ensure!(
        alignment <= MOST_ALIGNMENT,
        Refused,
        "it can be aligned to at most {MOST_ALIGNMENT} bytes"
    );
    ensure!(code.bytes.len() <= i32::MAX as usize, TooLarge, "it has over 2 GiB of code");
    ensure!(
        shared_memory <= most,
        Refused,
        "it declares {shared_memory} bytes of shared memory, but on {target} only a launch can ask for more than {most}"
    );
    ensure!(
        stack <= MOST_STACK,
        Refused,
        "it declares {stack} bytes of stack, but a thread can have only {MOST_STACK}"
    );
    Ok(())
}

impl Code<'_> {
    fn demands(self, bounds: Bounds) -> Result<Demands> {
        let (mut demands, mut goes_on) = (Demands::default(), Some(0));
        for (offset, decoded) in gpuisa::instructions(self.target, self.bytes) {
            let offset = offset as u32;
            let instruction =
                decoded.map_err(|why| self.refusal(offset, format!("is no instruction: {why}")))?;
            demands.add(offset, &instruction, bounds).map_err(|why| self.refusal(offset, why))?;
            match instruction.flow() {
                flow if flow.may_be_last() => goes_on = None,
                _ if instruction.opcode() == op::NOP => {}
                _ => goes_on = Some(offset),
            }
        }
        if let Some(offset) = goes_on {
            return Err(
                self.refusal(offset, "goes on past the kernel's end: put an EXIT behind it")
            );
        }
        // Code without a stack may count in R1.
        let ((frame, offset), stack) = (demands.frame, bounds.stack);
        if demands.uses_stack && frame > stack.into() {
            let why = format!("takes {frame} bytes of stack, but the kernel declares {stack}");
            return Err(self.refusal(offset, why));
        }
        Ok(demands)
    }

    /// The count to declare. It adds the limit to the records.
    fn registers(self, demands: &mut Demands) -> Result<u32> {
        let threads = demands.records.get(&MAX_THREADS).cloned();
        let (most, cause) = limit(&Records(Vec::from_iter(threads.clone())));
        demands.record(Record::half(MAXREG_COUNT, most as u16));
        if demands.records.contains_key(&REG_RECONFIG) {
            return self.check_resizing(threads.map(|_| most));
        }
        let (named, offset) = demands.registers;
        let count = named.max(u32::from(STACK_POINTER.first()) + 1) + RESERVED;
        if count > most {
            let why =
                format!("needs {count} registers, but the kernel can have only {most}: {cause}");
            return Err(self.refusal(offset, why));
        }
        Ok(count)
    }

    /// A kernel whose warps trade registers starts with all that its block size allows.
    fn check_resizing(self, at_start: Option<u32>) -> Result<u32> {
        let code =
            Vec::from_iter(gpuisa::instructions(self.target, self.bytes).map(|it| it.1.ok()));
        let offsets = || (0..).step_by(LENGTH as usize).zip(code.iter().flatten());
        let Some(at_start) = at_start else {
            let first = offsets().find(|(_, it)| it.opcode() == op::USETMAXREG).map(|it| it.0);
            let why = "needs to know the registers at the start: declare the kernel's most threads";
            return Err(self.refusal(first.unwrap_or(0), why));
        };
        let limits = limits_at_run_time(&code, at_start).unwrap_or_default();
        for ((offset, instruction), limit) in offsets().zip(limits) {
            let count = named(instruction) + RESERVED;
            if count > limit {
                let why = format!("needs {count} registers, but its warp has {limit} there");
                return Err(self.refusal(offset, why));
            }
        }
        Ok(at_start)
    }

    /// ptxas ends code with a branch to itself and no-ops. What the code has of those counts.
    fn padded(self, facts: &Cubin) -> Vec<u8> {
        let (no_op, mut code) = (spell::padding(self.target), self.bytes.to_vec());
        let words = self.bytes.chunks(no_op.len());
        let mut end =
            words.clone().rposition(|it| it != no_op).map_or(0, |last| last + 1) * no_op.len();
        let is_trap = |it: Instruction| it.flow() == Flow::Branch && it.branch_target(0) == Some(0);
        let last = &self.bytes[end.saturating_sub(no_op.len())..];
        if !gpuisa::decode(self.target, last).is_ok_and(is_trap) {
            let trap = Builder::new(self.target, op::BRA).control(Control::UNANNOTATED);
            let trap = trap.build(-(LENGTH as i64)).and_then(|it| spell::bytes(&it));
            code.extend(trap.expect("every architecture has a branch"));
            end = code.len();
        }
        let length = code.len().max(end + facts.file.padding as usize);
        let missing = length.next_multiple_of(CODE_ALIGNMENT as usize) - code.len();
        code.extend(no_op.iter().cycle().take(missing));
        code
    }

    /// `why` completes "the STL at blur+0x10 …".
    fn refusal(self, offset: u32, why: impl std::fmt::Display) -> Error {
        let instruction = gpuisa::decode(self.target, &self.bytes[offset as usize..]);
        let what = instruction.map_or("word".into(), |it| spell::mnemonic(&it));
        error!(Refused, "the {what} at {}+{offset:#x} {why}", self.name.escape_debug())
    }
}
