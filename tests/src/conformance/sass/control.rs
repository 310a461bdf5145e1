//! The default control bits, against those that ptxas gives the same instructions.

use std::collections::BTreeMap;
use std::fs;

use anyhow::{Context, Result};
use gpuisa::inspect::RegisterUse;
use gpuisa::sass::{Control, Guard, op};
use gpuisa::{Assembler, Flow, Instruction, Opcode, OperandFlags, Register, RegisterFile, Target};
use gpuisa_probe::cubins::{self, CURAND, CUSPARSELT};

use super::generations;
use crate::Options;
use crate::tally::Tally;

/// No fixed latency is as long as this many cycles.
const FARTHEST: u32 = 64;
/// Where `IMMA` is slow, the compiler expects its unit to be busy for up to this many.
const BUSIEST: u32 = 129;

/// An instruction, and one that uses its result.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
struct Dependency {
    /// The mnemonic with its modifiers.
    producer: String,
    file: RegisterFile,
    consumer: Opcode,
    /// `None` for a guard.
    operand: Option<usize>,
}

/// The least distance that the compiler leaves for a dependency.
#[derive(Clone, Copy)]
struct Distance {
    cycles: u32,
    producer: Instruction,
    /// Whether it has had nothing else to put in between, and so has waited no longer than it had to.
    is_forced: bool,
}

#[derive(Default)]
struct Measurements {
    distances: BTreeMap<Dependency, Distance>,
    /// By name, an instruction that has a write barrier, or a read barrier.
    barriers: BTreeMap<(String, Barrier), Instruction>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
enum Barrier {
    Write,
    Read,
}

impl Barrier {
    fn is_in(self, control: Control) -> bool {
        if self == Self::Write { control.write_barrier() } else { control.read_barrier() }.is_some()
    }
}

pub fn check(options: &Options) -> Result<Vec<Tally>> {
    let mut tallies = Vec::new();
    for target in generations(options) {
        let mut functions = cubins::compiled(target.name())?;
        for library in [CURAND, CUSPARSELT].into_iter().filter(|_| !options.quick) {
            functions.push(fs::read(library.sample(target.name())?)?);
        }
        let mut measured = Measurements::default();
        functions.iter().for_each(|code| measured.add(target, code));
        if !measured.barriers.is_empty() {
            tallies.extend([measured.check_barriers(target)?, measured.check_stalls(target)?]);
        }
    }
    Ok(tallies)
}

/// A recent instruction of straight code.
struct Issued {
    instruction: Instruction,
    cycle: u32,
    /// The registers that still hold its results, and that no barrier looks after.
    results: Vec<Register>,
}

impl Measurements {
    fn add(&mut self, target: Target, code: &[u8]) {
        let (mut recent, mut cycle) = (Vec::<Issued>::new(), 0);
        // Soon after a branch, there is no telling what else the compiler waits for.
        let mut is_known_from = 0;
        for word in cubins::words(code) {
            let decoded = gpuisa::decode(target, word).ok();
            let Some((instruction, control)) = decoded.and_then(|it| Some((it, it.control()?)))
            else {
                recent.clear();
                continue;
            };
            for barrier in
                [Barrier::Write, Barrier::Read].into_iter().filter(|it| it.is_in(control))
            {
                self.barriers.entry((name(&instruction), barrier)).or_insert(instruction);
            }
            self.add_uses(&instruction, cycle, &recent, cycle >= is_known_from);
            let written = Vec::from_iter(instruction.writes());
            for earlier in &mut recent {
                earlier.results.retain(|&result| !written.iter().any(|it| it.overlaps(result)));
            }
            // Under a guard, the write may be one that the next use never sees.
            let is_timed =
                control.write_barrier().is_none() && instruction.guard() == Some(Guard::ALWAYS);
            if !is_idle(&instruction) {
                recent.push(Issued {
                    instruction,
                    cycle,
                    results: if is_timed { written } else { Vec::new() },
                });
            }
            cycle += u32::from(control.stall());
            if instruction.flow() != Flow::Next {
                is_known_from = cycle + FARTHEST;
            }
            let reach =
                |it: &Issued| if it.instruction.opcode() == op::IMMA { BUSIEST } else { FARTHEST };
            recent.retain(|it| instruction.flow() == Flow::Next && cycle - it.cycle < reach(it));
        }
    }

    fn add_uses(&mut self, consumer: &Instruction, cycle: u32, recent: &[Issued], is_known: bool) {
        let uses = Vec::from_iter(consumer.registers());
        let uses_of = |earlier: &Issued| {
            let is_its =
                |used: &&RegisterUse| earlier.results.iter().any(|it| it.overlaps(used.register));
            Vec::from_iter(uses.iter().filter(is_its))
        };
        // The compiler also waits for slow results of other instructions, and for a unit that is busy.
        let may_delay = |earlier: &Issued| {
            earlier.instruction.opcode() == consumer.opcode()
                || uses_of(earlier).iter().any(|used| used.register.file() != RegisterFile::R)
                || earlier.results.iter().any(|result| result.count() > 2)
        };
        for (index, earlier) in recent.iter().enumerate() {
            let is_forced =
                is_known && index + 1 == recent.len() && !recent[..index].iter().any(may_delay);
            for used in uses_of(earlier) {
                let (producer, file, operand) =
                    (name(&earlier.instruction), used.register.file(), used.operand());
                let dependency =
                    Dependency { producer, file, consumer: consumer.opcode(), operand };
                self.add_distance(
                    dependency,
                    Distance {
                        cycles: cycle - earlier.cycle,
                        producer: earlier.instruction,
                        is_forced,
                    },
                );
            }
        }
    }

    fn add_distance(&mut self, dependency: Dependency, new: Distance) {
        let least = self.distances.entry(dependency).or_insert(new);
        let is_forced = least.is_forced || new.is_forced;
        *least = Distance { is_forced, ..if new.cycles < least.cycles { new } else { *least } };
    }

    fn check_barriers(&self, target: Target) -> Result<Tally> {
        let mut tally = Tally::new(format!("{target}: default barriers"));
        for ((_, barrier), instruction) in &self.barriers {
            let ours = if barrier.is_in(by_default(instruction)?[0]) { "set" } else { "none" };
            tally.compare(
                format_args!("{barrier:?} barrier of {instruction:#}"),
                Ok(ours.into()),
                "set",
            );
        }
        Ok(tally)
    }

    fn check_stalls(&self, target: Target) -> Result<Tally> {
        let mut tally = Tally::new(format!("{target}: default stalls"));
        for (dependency, distance) in self.distances.iter().filter(|(_, it)| it.is_forced) {
            // `.reuse` shortens the longest stall, and so may bring a no-op that the plain text lacks.
            let producer = distance.producer;
            let mut cycles = u32::MAX;
            for variant in with_reuse(&producer).into_iter().chain([without_reuse(producer)?]) {
                cycles =
                    cycles.min(by_default(&variant)?.iter().map(|it| u32::from(it.stall())).sum());
            }
            let consumer = target.mnemonic(dependency.consumer).context("no mnemonic")?;
            tally.compare(
                format_args!(
                    "cycles from {producer} to a use of its {:?} by {consumer}",
                    dependency.file
                ),
                Ok(cycles.min(distance.cycles).to_string()),
                &distance.cycles.to_string(),
            );
        }
        Ok(tally)
    }
}

fn name(instruction: &Instruction) -> String {
    let text = instruction.to_string();
    text.split(' ').find(|word| !word.starts_with('@')).unwrap_or_default().into()
}

/// The compiler fills time with `NOP`, or with a `UIADD3` that writes nothing.
fn is_idle(instruction: &Instruction) -> bool {
    [op::NOP, op::UIADD3].contains(&instruction.opcode()) && instruction.writes().next().is_none()
}

fn with_reuse(instruction: &Instruction) -> Option<Instruction> {
    instruction.operands().iter().enumerate().find_map(|(index, operand)| {
        let mut reusing = *instruction;
        reusing
            .set_operand(index, operand.with_flags(operand.flags() | OperandFlags::REUSE))
            .ok()?;
        reusing.set_control(Control::stalling(1)).ok()?;
        reusing.validate().is_ok().then_some(reusing)
    })
}

fn without_reuse(mut instruction: Instruction) -> Result<Instruction> {
    for index in 0..instruction.operands().len() {
        let operand = instruction.operands()[index];
        if operand.flags().contains(OperandFlags::REUSE) {
            instruction
                .set_operand(index, operand.with_flags(operand.flags() - OperandFlags::REUSE))?;
        }
    }
    Ok(instruction)
}

/// The control bits of the instruction and of any no-ops behind it, when its text gives none.
fn by_default(instruction: &Instruction) -> Result<Vec<Control>> {
    let (text, mut code) = (format!("{instruction:#}"), [0; 256]);
    let text = text.split_once("] ").context("no control bits")?.1;
    let mut assembler = Assembler::<0>::new(instruction.target(), &mut code);
    assembler.emit_text(text, &[]).with_context(|| format!("cannot assemble {text}"))?;
    let control =
        |word: &[u8; 16]| gpuisa::decode(instruction.target(), word)?.control().context("not SASS");
    cubins::words(assembler.finish()?).iter().map(control).collect()
}
