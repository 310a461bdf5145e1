//! How close together code has the instructions that share a register.

use std::collections::HashMap;
use std::collections::hash_map::Entry;

use gpuisa::hazard::sass::Step;
use gpuisa::sass::{Guard, op};
use gpuisa::{Instruction, Opcode, Register, Target};
use gpuisa_tables::sass::timing::{COLUMNS, FILES, GUARD, Order, traits};

/// No fixed latency is as long as this many cycles.
const FARTHEST: u32 = 40;
/// Where `IMMA` is slow, the compiler expects its unit to be busy for up to this many.
const BUSIEST: u32 = 130;
/// Only a matrix instruction's is as long as this many.
const LONG: u32 = 16;
/// A unit takes an instruction at least every second cycle, so a longer stall waits for something else.
const TELLING_STALL: u32 = 3;
/// The columns whose instructions may have to wait for their unit.
const SLOW_UNITS: [&str; 3] = ["double", "matrix", "queued"];

/// Two instructions, as finely as their distance can depend on them.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub struct Pair {
    pub target: Target,
    pub order: Order,
    pub class: usize,
    pub file: usize,
    pub column: usize,
    /// Whether they share the last register of a wide result, which comes later than the first.
    pub is_last: bool,
    pub opcodes: [Opcode; 2],
    /// The later one's, or `None` for its guard.
    pub operand: Option<usize>,
}

/// The least distance that some code has.
#[derive(Clone, Copy, Debug)]
pub struct Least {
    pub cycles: u32,
    /// How often it has just that.
    pub count: usize,
    /// Whether the compiler has once stalled just so long, with nothing else to wait for.
    pub is_forced: bool,
}

impl Least {
    pub fn and(self, other: Self) -> Self {
        match self.cycles == other.cycles {
            true => Self {
                count: self.count + other.count,
                is_forced: self.is_forced | other.is_forced,
                ..self
            },
            false => std::cmp::min_by_key(self, other, |it| it.cycles),
        }
    }
}

#[derive(Default)]
pub struct Pairs {
    pub least: HashMap<Pair, Least>,
    /// By class and opcode, the least stall.
    pub stalls: HashMap<(usize, Opcode), u32>,
    /// By class of matrix instructions, the least distance from one to the next.
    pub again: HashMap<usize, u32>,
}

/// A register that a recent instruction has used.
struct Used {
    register: Register,
    is_result: bool,
    is_last: bool,
    /// The cycles for which it may hold up another instruction.
    reach: u32,
    /// Under a guard, it may be one that the later instruction never sees.
    is_sure: bool,
    opcode: Opcode,
    class: usize,
    cycle: u32,
}

impl Pairs {
    pub fn merge(&mut self, other: &Self) {
        other.least.iter().for_each(|(&pair, &least)| self.note(pair, least));
        other.stalls.iter().for_each(|(&key, &stall)| lower(self.stalls.entry(key), stall));
        other.again.iter().for_each(|(&class, &cycles)| lower(self.again.entry(class), cycles));
    }

    fn note(&mut self, pair: Pair, new: Least) {
        self.least.entry(pair).and_modify(|old| *old = old.and(new)).or_insert(new);
    }

    /// Takes in one basic block.
    pub fn add<'a>(&mut self, block: impl Iterator<Item = &'a Instruction>) {
        let (mut recent, mut cycle, mut last) = (Vec::<Used>::new(), 0, 0);
        let (mut of_class, mut of_column) = (HashMap::new(), [None; COLUMNS.len()]);
        for instruction in block {
            let Some(step) = Step::new(instruction) else { continue };
            let ((class, classes), control) = (step.class(), step.control);
            let facts = &classes[class];
            let stall = if control.stall() == 0 { FARTHEST } else { control.stall().into() };
            if let Some(last) =
                of_class.insert(class, cycle).filter(|_| facts.traits & traits::MATRIX != 0)
            {
                lower(self.again.entry(class), cycle - last);
            }
            if COLUMNS[usize::from(facts.column)] == "flow" && facts.traits & traits::ALONE == 0 {
                lower(self.stalls.entry((class, instruction.opcode())), stall);
            }

            // What came before the block, a barrier and a slow unit that is busy can hold it up too.
            let column = usize::from(facts.column);
            let busy_since =
                of_column[column].replace(cycle).filter(|_| SLOW_UNITS.contains(&COLUMNS[column]));
            let is_busy = busy_since.is_some_and(|since| since != last && cycle - since < BUSIEST);
            let is_free = cycle - last >= TELLING_STALL
                && cycle >= LONG
                && control.wait_mask() == 0
                && !is_busy;
            let found = dependencies(instruction, facts.column, &recent);
            for &(pair, used) in found.iter().filter(|(_, used)| used.is_sure) {
                let may_explain = |&(other, by): &(Pair, &Used)| {
                    let is_same =
                        (by.cycle, other.file, other.order) == (used.cycle, pair.file, pair.order);
                    !is_same
                        && cycle - by.cycle < by.reach
                        && (other.order == Order::Read || pair.order != Order::Read)
                };
                let is_forced = is_free && used.cycle == last && !found.iter().any(may_explain);
                self.note(pair, Least { cycles: cycle - used.cycle, count: 1, is_forced });
            }

            let is_plain = instruction.guard() == Some(Guard::ALWAYS);
            for written in instruction.writes() {
                recent.iter_mut().for_each(|old| old.is_sure &= !written.overlaps(old.register));
            }
            let is_timed =
                facts.traits & traits::VARIABLE == 0 && control.write_barrier().is_none();
            for used in instruction.registers() {
                let (register, is_result, opcode) =
                    (used.register, used.access.writes(), instruction.opcode());
                if is_timed || !is_result && register.file().name().contains('P') {
                    let is_sure = is_plain || used.operand().is_none();
                    let end = register.first() + u16::from(register.count());
                    let reach = if is_result && register.count() > 1 { FARTHEST } else { LONG };
                    let each = (0..register.count().into())
                        .map(|it| Register::new(register.file(), register.first() + it, 1));
                    recent.extend(each.map(|register| Used {
                        register,
                        is_result,
                        is_last: is_result && register.first() + 1 == end,
                        reach,
                        is_sure,
                        opcode,
                        class,
                        cycle,
                    }));
                }
            }
            // The compiler fills time with `NOP`, or with a `UIADD3` that writes nothing.
            if ![op::NOP, op::UIADD3].contains(&instruction.opcode())
                || instruction.writes().next().is_some()
            {
                last = cycle;
            }
            cycle += stall;
            recent.retain(|it| cycle - it.cycle < if it.is_result { FARTHEST } else { LONG });
        }
    }
}

fn lower<K>(entry: Entry<K, u32>, cycles: u32) {
    entry.and_modify(|least| *least = cycles.min(*least)).or_insert(cycles);
}

fn dependencies<'a>(later: &Instruction, column: u8, recent: &'a [Used]) -> Vec<(Pair, &'a Used)> {
    let mut all = Vec::new();
    for used in later.registers() {
        let Some(file) = FILES.iter().position(|&it| it == used.register.file().name()) else {
            continue;
        };
        let mut shared =
            Vec::from_iter(recent.iter().filter(|it| it.register.overlaps(used.register)));
        shared.dedup_by_key(|it| (it.cycle, it.is_result, it.is_last, it.is_sure));
        for earlier in shared {
            let order = match earlier.is_result {
                true if used.access.reads() => Order::Read,
                true => Order::Rewrite,
                false if used.access.writes() => Order::Overwrite,
                false => continue,
            };
            let (target, class, operand) = (later.target(), earlier.class, used.operand());
            let column = usize::from(if operand.is_some() { column } else { GUARD });
            let opcodes = [earlier.opcode, later.opcode()];
            all.push((
                Pair {
                    target,
                    order,
                    class,
                    file,
                    column,
                    is_last: earlier.is_last,
                    opcodes,
                    operand,
                },
                earlier,
            ));
        }
    }
    all
}
