//! Follows what AMD code adds to its program counter.
//!
//! Compilers add a literal to each half of what `s_getpc_b64` gives. Hand-written code also goes through
//! another register, subtracts, or tests the sign first.

use std::collections::HashSet;

use gpuisa::amd::op;
use gpuisa::{Flow, Instruction, Register, RegisterFile, Value};

use crate::model::{
    Format, Half, Item, Module, Obstacle, Part, Place, Point, Reference, References, Section, Side,
};

/// Code finishes an address within a few instructions. The limit keeps the walk linear.
const LONGEST_SEQUENCE: usize = 32;

/// Adds what the instruction at the start of `rest` refers to, which reads its own address. `relocated` has
/// the addresses of the section that a linker fills in.
pub fn follow(
    module: &Module,
    section: &Section,
    rest: &Part,
    relocated: &HashSet<u64>,
    found: &mut References,
) {
    let Some(Item { address, decoded: Ok(reader), bytes }) = rest.items().next() else { return };
    let base = section.place(address + bytes.len() as u64).on(Side::Behind);
    let mut walk = Walk { module, section, relocated, base, constants: Vec::new() };
    let outcome = match (reader.opcode(), reader.flow()) {
        (op::S_GETPC_B64, _) => {
            walk.sum(&reader, rest.within(base.place.address..rest.end()), found)
        }
        (op::S_ADD_PC_I64, _) => match walk.term(&reader, 0, address) {
            Some(term) => walk.refer(term.value, &[(term, Half::Whole)], found).map(drop),
            None => Err(Stuck::InFunction("jumps by a distance that a register holds")),
        },
        // A prefetch that misses does no harm.
        (_, Flow::Next) => {
            let term = walk.term(&reader, 0, address);
            term.map(|term| walk.refer(term.value, &[(term, Half::Whole)], found));
            Ok(())
        }
        _ => Ok(()),
    };
    let function = || section.function_at(address).map(|it| it.address()..it.end());
    found.obstacles.extend(outcome.err().map(|stuck| match stuck {
        Stuck::InFunction(why) => Obstacle { site: address, reach: function(), why },
        Stuck::Anywhere(why) => Obstacle { site: address, reach: None, why },
    }));
}

enum Stuck {
    InFunction(&'static str),
    Anywhere(&'static str),
}

/// A number that is added to the address, and the operand that it comes from.
#[derive(Clone, Copy)]
struct Term {
    site: u64,
    operand: usize,
    /// What the operand holds.
    held: i64,
    /// What is added, which is `held` or its negative, and a constant.
    value: i64,
    is_negated: bool,
    is_relocated: bool,
}

impl Term {
    fn negated(self) -> Self {
        Self { value: self.value.wrapping_neg(), is_negated: !self.is_negated, ..self }
    }
}

struct Walk<'a> {
    module: &'a Module<'a>,
    section: &'a Section<'a>,
    relocated: &'a HashSet<u64>,
    /// The address that was read.
    base: Point,
    /// The registers that have been given a number since.
    constants: Vec<(Register, Term)>,
}

impl Walk<'_> {
    /// Finds what is added to the result of `reader`, which `code` follows.
    fn sum(
        &mut self,
        reader: &Instruction,
        code: Part,
        found: &mut References,
    ) -> Result<(), Stuck> {
        const UNKNOWN: Stuck =
            Stuck::Anywhere("gives an address that is used in a way that gpuisa cannot follow");
        let pair = result(reader).ok_or(UNKNOWN)?;
        let [low, high] = [0, 1].map(|word| Register::new(pair.file(), pair.first() + word, 1));
        let (mut items, mut low_term, mut other_path) = (code.items(), None, None);
        for _ in 0..LONGEST_SEQUENCE {
            let is_work = |item: &Item| !item.decoded.is_ok_and(|it| it.opcode() == op::S_NOP);
            let Some(Item { address, decoded: Ok(next), bytes }) = items.find(is_work) else {
                break;
            };
            let added_to = |register, commutes: bool| {
                let is_it =
                    |index| next.operand(index).and_then(|it| it.register()) == Some(register);
                let index = if is_it(1) { 2 } else { Some(1).filter(|_| commutes && is_it(2))? };
                self.term(&next, index, address)
            };
            let joined = |low: Term, high: Term| high.value << 32 | i64::from(low.value as u32);
            let (distance, terms) = match (next.opcode(), low_term) {
                (op::S_ADD_U32 | op::S_SUB_U32, None)
                    if let Some(term) = added_to(low, next.opcode() == op::S_ADD_U32) =>
                {
                    low_term = Some((term, next.opcode()));
                    continue;
                }
                (op::S_ADDC_U32, Some((low, op::S_ADD_U32)))
                    if let Some(high) = added_to(high, true) =>
                {
                    (joined(low, high), vec![(low, Half::Low), (high, Half::High)])
                }
                (op::S_SUBB_U32, Some((low, op::S_SUB_U32)))
                    if let Some(high) = added_to(high, false) =>
                {
                    (
                        joined(low, high).wrapping_neg(),
                        vec![(low.negated(), Half::Low), (high.negated(), Half::High)],
                    )
                }
                (op::S_ADD_NC_U64, None) if let Some(term) = added_to(pair, true) => {
                    (term.value, vec![(term, Half::Whole)])
                }
                (op::S_SUB_NC_U64, None) if let Some(term) = added_to(pair, false) => {
                    (term.negated().value, vec![(term.negated(), Half::Whole)])
                }
                (op::S_SEXT_I32_I16, _) if result(&next) == Some(high) => continue,
                // Code that tests the sign takes the other way with a distance that is not negative.
                (op::S_ABS_I32, _)
                    if self.term(&next, 1, address).is_some_and(|term| term.value >= 0)
                        && let Some(start) = other_path.take() =>
                {
                    items = code.within(start..code.end()).items();
                    continue;
                }
                _ if next.reads().any(|read| read.overlaps(low)) && low_term.is_none() => break,
                // Only the high half is wanted, as for PAL's tables.
                _ if next.writes().any(|written| written.overlaps(low)) && low_term.is_none() => {
                    return Ok(());
                }
                _ => {
                    match next.flow() {
                        Flow::Next => self.track(&next, address),
                        Flow::ConditionalBranch => other_path = next.branch_target(address),
                        Flow::End => return Ok(()),
                        Flow::Branch
                            if let Some(to) =
                                next.branch_target(address).filter(|&to| to > address) =>
                        {
                            items = code.within(to..code.end()).items();
                        }
                        _ => break,
                    }
                    continue;
                }
            };
            let target = self.refer(distance, &terms, found)?;
            let is_code = |it: Place| {
                it.section == self.section.index
                    && self.section.part_at(it.address).is_some_and(|it| !it.is_data)
            };
            let rest = code.within(address + bytes.len() as u64..code.end());
            return match target.is_some_and(is_code)
                && result(&next).is_some_and(|it| is_indexed(it, &rest))
            {
                true => Err(Stuck::InFunction("gives the start of a table in the code")),
                false => Ok(()),
            };
        }
        Err(UNKNOWN)
    }

    /// The number that an operand of `instruction` has, itself or in a register.
    fn term(&self, instruction: &Instruction, operand: usize, site: u64) -> Option<Term> {
        let size = if instruction.has_long_literal() { 8 } else { 4 };
        let (held, is_literal) = match instruction.operand(operand)?.value() {
            Value::Literal if size == 8 => (instruction.literal()? as i64, true),
            Value::Literal => ((instruction.literal()? as i32).into(), true),
            Value::InlineInteger(value) => (value.into(), false),
            Value::Immediate(bits) => ((bits as i32).into(), false),
            Value::Register(register) => {
                return self.constants.iter().find(|it| it.0 == register).map(|&(_, term)| term);
            }
            _ => return None,
        };
        let is_relocated =
            is_literal && self.relocated.contains(&(site + instruction.length() as u64 - size));
        Some(Term { site, operand, held, value: held, is_negated: false, is_relocated })
    }

    fn track(&mut self, instruction: &Instruction, site: u64) {
        let [first, second] = [1, 2].map(|operand| self.term(instruction, operand, site));
        let term = match (instruction.opcode(), first, second) {
            (op::S_MOV_B32, term, _) => term,
            (op::S_ABS_I32, Some(term), _) => {
                Some(if term.value < 0 { term.negated() } else { term })
            }
            (op::S_ADD_I32 | op::S_ADD_U32, Some(first), Some(second)) => {
                let is_literal =
                    instruction.operand(2).is_some_and(|it| it.value() == Value::Literal);
                Some(Term {
                    value: first.value.wrapping_add(second.value),
                    ..if is_literal { second } else { first }
                })
            }
            _ => None,
        };
        self.constants
            .retain(|(known, _)| !instruction.writes().any(|written| written.overlaps(*known)));
        self.constants.extend(result(instruction).zip(term));
    }

    /// Adds the references of one sum, and gives its result unless only a linker knows it.
    fn refer(
        &self,
        distance: i64,
        terms: &[(Term, Half)],
        found: &mut References,
    ) -> Result<Option<Place>, Stuck> {
        if terms.iter().any(|(term, _)| term.is_relocated) {
            found.bases.extend(terms.iter().map(|(term, _)| (term.site, self.base.place.address)));
            return Ok(None);
        }
        let own = self.base.place.plus(distance);
        let place = match self.module.format {
            _ if (self.section.address..self.section.end()).contains(&own.address) => Some(own),
            Format::Linked => self.module.place_at(own.address),
            _ => Some(own).filter(|it| it.address == self.section.end()),
        };
        let to = place
            .ok_or(Stuck::Anywhere("gives an address outside the file's sections"))?
            .on(Side::Label);
        for &(term, half) in terms {
            let (to, from, whole) = match term.is_negated {
                true => (self.base, to, distance.wrapping_neg()),
                false => (to, self.base, distance),
            };
            let value = if half == Half::High {
                term.held << 32 | i64::from(whole as u32)
            } else {
                term.held
            };
            found.operands.push(Reference {
                site: term.site,
                operand: term.operand,
                half,
                value,
                to,
                from: Some(from),
            });
        }
        Ok(Some(to.place))
    }
}

fn result(instruction: &Instruction) -> Option<Register> {
    instruction.operand(0)?.register().filter(|register| register.file() != RegisterFile::V)
}

/// Whether `code` adds more to the address whose high half, or all of which, is in `last`.
fn is_indexed(last: Register, code: &Part) -> bool {
    let first = if last.count() == 1 { last.first().saturating_sub(1) } else { last.first() };
    let low = Register::new(last.file(), first, 1);
    let straight = code.items().take(LONGEST_SEQUENCE).map_while(|item| item.decoded.ok());
    let mut users = straight
        .take_while(|it| it.flow() == Flow::Next)
        .filter(|it| it.writes().any(|it| it.overlaps(low)));
    users.next().is_some_and(|it| {
        [op::S_ADD_U32, op::S_SUB_U32, op::S_ADD_NC_U64].contains(&it.opcode())
            && it.reads().any(|it| it.overlaps(low))
    })
}
