//! Where each instruction that is no plain step leads.

use std::collections::BTreeMap;
use std::ops::Range;

use gpuisa::amd::{self, s};
use gpuisa::{Flow, Opcode, Register, sass};

use super::code::{Code, Located};
use crate::model::{Format, Function, Module, Place, References, Side};

/// Code makes the address of a long branch within so many instructions before it.
const LONGEST_SEQUENCE: usize = 16;
/// What may write the address on its way from `s_getpc_b64`.
const ADDERS: [Opcode; 7] = {
    use amd::op::*;
    [S_ADD_U32, S_ADDC_U32, S_SUB_U32, S_SUBB_U32, S_ADD_NC_U64, S_SUB_NC_U64, S_SEXT_I32_I16]
};
/// Where AMD's compilers keep a return address.
pub(super) const STANDARD_LINK: Register = s(30).span(2);

/// What a module knows of its code beside the instructions.
#[derive(Debug)]
pub(super) struct Surroundings<'a> {
    pub module: &'a Module<'a>,
    pub references: Vec<References>,
    /// Each site that a linker fills in, with the place that it stands for if that is known.
    pub relocated: BTreeMap<Place, Option<Place>>,
    /// Each place whose address is taken, or that another function branches to, with the site of that. In order.
    pub mentions: Vec<(Place, Place)>,
}

#[derive(Clone, Copy, PartialEq)]
pub(super) enum Jump<'a> {
    /// To the instruction with this index.
    To(usize),
    Table(&'a [u64]),
    /// To a subroutine that starts at this index.
    Call(usize),
    /// Through this register on AMD, which may hold a return address.
    Return(Option<Register>),
    End,
    Outside,
    Unknown,
}

impl<'a> Surroundings<'a> {
    pub fn new(module: &'a Module<'a>, references: Vec<References>) -> Self {
        Self { module, references, relocated: BTreeMap::new(), mentions: Vec::new() }
    }

    /// The goal of the relocation in these bytes, if they have one.
    pub fn relocation(&self, site: Place, length: usize) -> Option<Option<Place>> {
        let end = Place { address: site.address.saturating_add(length as u64), ..site };
        self.relocated.range(site..end).next().map(|(_, &goal)| goal)
    }
}

/// The jumps of one function.
pub(super) struct Jumps<'a> {
    /// By the instruction's index, in order.
    pub all: Vec<(usize, Jump<'a>)>,
    /// The addresses of the sequences that work out where they go, in order.
    pub sequences: Vec<Range<u64>>,
}

pub(super) fn find<'a>(function: Function, code: &Code, around: &'a Surroundings) -> Jumps<'a> {
    let references = &around.references[function.section];
    let behind = references.operands.iter().filter(|it| it.to.side == Side::Behind);
    let is_cubin = around.module.format == Format::Cubin;
    let mut returns = Vec::from_iter(behind.take_while(|_| is_cubin).map(|it| it.to.place.address));
    returns.sort_unstable();
    let finder = Finder { function, code, around, references, returns };

    let (mut all, mut long) = (Vec::new(), Vec::new());
    for &index in &code.turns {
        let located = &code.at(index);
        let flow = located.instruction.flow();
        if flow == Flow::Trap {
            continue;
        }
        let sequence = finder.sequence(index, flow);
        let jump = match sequence {
            Some((_, goal)) => finder.aimed(located, flow, goal),
            None => finder.jump(located, flow),
        };
        if let Some((first, _)) = sequence.filter(|_| jump.is_some()) {
            long.push((all.len(), first));
        }
        all.extend(jump.map(|jump| (index, jump)));
    }

    // What branches into the middle of a sequence may bring any address.
    let mut edges = Vec::from_iter(all.iter().filter_map(|&(from, jump)| match jump {
        Jump::To(to) | Jump::Call(to) => Some((to, from)),
        _ => None,
    }));
    edges.sort_unstable();
    let mut sequences = Vec::new();
    for (position, first) in long {
        let (last, jump) = &mut all[position];
        let later = &edges[edges.partition_point(|&(to, _)| to <= first)..];
        let mut inward = later.iter().take_while(|&&(to, _)| to <= *last);
        match inward.all(|(_, from)| (first..*last).contains(from)) {
            true => sequences.push(code.at(first).address..code.at(*last).end()),
            false => *jump = Jump::Unknown,
        }
    }
    Jumps { all, sequences }
}

struct Finder<'f, 'a> {
    function: Function<'f>,
    code: &'f Code<'f>,
    around: &'a Surroundings<'a>,
    references: &'a References,
    /// The return addresses that a cubin's code holds, in order.
    returns: Vec<u64>,
}

impl<'a> Finder<'_, 'a> {
    fn place(&self, address: u64) -> Place {
        Place { section: self.function.section, address }
    }

    /// `None` for a call of another function.
    fn jump(&self, located: &Located, flow: Flow) -> Option<Jump<'a>> {
        let Located { address, instruction } = located;
        if matches!(flow, Flow::End | Flow::ConditionalEnd) {
            return Some(Jump::End);
        } else if let Some(goal) =
            self.around.relocation(self.place(*address), instruction.length())
            && instruction.opcode() != sass::op::RET
        {
            return self.aimed(located, flow, goal);
        }
        let tables = &self.references.tables;
        let obstacles = &self.references.obstacles;
        Some(match flow {
            Flow::IndirectCall => return None,
            Flow::Branch | Flow::ConditionalBranch | Flow::Call => {
                match instruction.branch_target(*address) {
                    Some(to) => return self.aimed(located, flow, Some(self.place(to))),
                    None if flow == Flow::Call => return None,
                    None => Jump::Unknown,
                }
            }
            _ if instruction.opcode() == sass::op::RET => Jump::Return(None),
            _ if obstacles.binary_search_by_key(address, |it| it.site).is_ok() => Jump::Unknown,
            _ if let Ok(at) = tables.binary_search_by_key(address, |it| it.0) => {
                Jump::Table(&tables[at].1)
            }
            _ if instruction.opcode() == amd::op::S_SETPC_B64 => {
                jump_register(located).map_or(Jump::Unknown, |link| Jump::Return(Some(link)))
            }
            _ => Jump::Unknown,
        })
    }

    /// For one that goes to `goal`, or to a symbol of another file.
    fn aimed(&self, located: &Located, flow: Flow, goal: Option<Place>) -> Option<Jump<'a>> {
        let own = self.place(self.function.address())..self.place(self.function.end());
        let is_call = matches!(flow, Flow::Call | Flow::IndirectCall);
        let Some(goal) = goal.filter(|goal| own.contains(goal)) else {
            return (!is_call).then_some(Jump::Outside);
        };
        let part = self.around.module.sections[goal.section].part_at(goal.address);
        let is_function = part.is_some_and(|it| it.address == goal.address && it.starts_function);
        // ptxas also leaves loops by a call that nothing returns from.
        let is_mere_branch = self.around.module.format == Format::Cubin
            && !is_function
            && self.references.obstacles.is_empty()
            && self.around.relocated.range(own).next().is_none()
            && self.returns.binary_search(&located.end()).is_err();
        match self.code.index_at(goal.address) {
            Some(0) if is_call && is_function => None,
            Some(index) if is_call && !is_mere_branch => Some(Jump::Call(index)),
            Some(index) => Some(Jump::To(index)),
            None => Some(Jump::Unknown),
        }
    }

    /// AMD: the index of the instruction that reads the program counter for the jump at `last`, and its goal.
    fn sequence(&self, last: usize, flow: Flow) -> Option<(usize, Option<Place>)> {
        let jump = &self.code.at(last);
        if jump.instruction.control().is_some()
            || !matches!(flow, Flow::IndirectBranch | Flow::IndirectCall)
        {
            return None;
        }
        let first = match jump_register(jump) {
            _ if jump.instruction.reads_pc() => last,
            pair => {
                let pair = pair?;
                let sets_it = |&index: &usize| {
                    let earlier = &self.code.at(index).instruction;
                    !ADDERS.contains(&earlier.opcode())
                        && earlier.writes().any(|it| it.overlaps(pair))
                };
                let first = (last.saturating_sub(LONGEST_SEQUENCE)..last).rev().find(sets_it)?;
                let reader = &self.code.at(first).instruction;
                Some(first).filter(|_| reader.opcode() == amd::op::S_GETPC_B64)?
            }
        };
        let (start, base) = (self.code.at(first).address, self.place(self.code.at(first).end()));
        if self.around.relocation(self.place(start), (jump.end() - start) as usize).is_some() {
            return Some((first, None));
        }
        let operands = &self.references.operands;
        let within = operands[operands.partition_point(|it| it.site < start)..].iter();
        let goals = within.take_while(|it| it.site <= jump.address).filter_map(|it| {
            let (to, from) = (it.to, it.from?);
            let (goal, from) = if to.side == Side::Behind { (from, to) } else { (to, from) };
            (from.place == base).then_some(goal.place)
        });
        // Each half of the address has a reference.
        let mut goals = Vec::from_iter(goals);
        goals.dedup();
        let is_traced = self.references.obstacles.binary_search_by_key(&jump.address, |it| it.site);
        (goals.len() == 1 && is_traced.is_err()).then(|| (first, goals.pop()))
    }
}

fn jump_register(jump: &Located) -> Option<Register> {
    jump.instruction.operands().last()?.register()
}
