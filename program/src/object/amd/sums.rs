//! Finds what AMD code adds to its program counter.
//!
//! Compilers add a literal to each half of what `s_getpc_b64` gives. Hand-written code also goes through
//! another register, subtracts, or tests the sign first.

use gpuisa::amd::op;
use gpuisa::{Flow, Instruction, Opcode, Register, Value};

use crate::model::{Half, Item, Part};

/// Code finishes an address within a few instructions. The limit keeps the walk linear.
const LONGEST_SEQUENCE: usize = 32;

/// A number that is added to the address, and the operand that it comes from.
#[derive(Clone, Copy)]
pub struct Term {
    pub site: u64,
    pub operand: usize,
    /// The address of the literal, if it is one.
    pub literal: Option<u64>,
    /// What the operand holds.
    pub held: i64,
    /// What is added, which is `held` or its negative, and a constant.
    value: i64,
    pub is_negated: bool,
}

/// An address that counts from the end of the instruction which reads the program counter.
pub struct Sum {
    pub distance: i64,
    pub terms: Vec<(Term, Half)>,
}

/// What becomes of one reading of the program counter.
#[derive(Default)]
pub struct Uses {
    pub sums: Vec<Sum>,
    /// The instructions that add a known number to its low half.
    pub adders: Vec<u64>,
    /// Whether it is also used in a way that cannot be followed.
    pub is_lost: bool,
}

impl Term {
    /// The number that an operand of `instruction` is.
    fn of(instruction: &Instruction, operand: usize, site: u64) -> Option<Self> {
        let (end, is_long) = (site + instruction.length() as u64, instruction.has_long_literal());
        let (held, literal) = match instruction.operand(operand)?.value() {
            Value::Literal if is_long => (instruction.literal()? as i64, Some(end - 8)),
            Value::Literal => ((instruction.literal()? as i32).into(), Some(end - 4)),
            Value::InlineInteger(value) => (value.into(), None),
            Value::Immediate(bits) => ((bits as i32).into(), None),
            _ => return None,
        };
        Some(Self { site, operand, literal, held, value: held, is_negated: false })
    }

    fn negated(self) -> Self {
        Self { value: self.value.wrapping_neg(), is_negated: !self.is_negated, ..self }
    }
}

impl Sum {
    fn whole(term: Term) -> Self {
        Self { distance: term.value, terms: vec![(term, Half::Whole)] }
    }

    fn halves(low: Term, high: Term, is_subtracted: bool) -> Self {
        let joined = high.value << 32 | i64::from(low.value as u32);
        let [low, high] = [low, high].map(|term| if is_subtracted { term.negated() } else { term });
        let distance = if is_subtracted { joined.wrapping_neg() } else { joined };
        Self { distance, terms: vec![(low, Half::Low), (high, Half::High)] }
    }
}

/// For the instruction that `code` starts with, which reads its own address.
pub fn uses(code: &Part) -> Uses {
    let Some(Item { address, decoded: Ok(reader), bytes }) = code.items().next() else {
        return Uses::default();
    };
    let mut walk = Walk { code, uses: Uses::default(), constants: Vec::new() };
    let own = || Vec::from_iter(Term::of(&reader, 0, address).map(Sum::whole));
    match (reader.opcode(), result(&reader)) {
        (op::S_GETPC_B64, Some(pair)) => {
            walk.uses.is_lost = !walk.follow(pair, address + bytes.len() as u64)
        }
        (op::S_ADD_PC_I64, _) => (walk.uses.sums, walk.uses.is_lost) = (own(), own().is_empty()),
        // A prefetch that misses does no harm.
        _ if reader.flow() == Flow::Next => walk.uses.sums = own(),
        _ => {}
    }
    walk.uses
}

struct Walk<'a> {
    code: &'a Part<'a>,
    uses: Uses,
    /// The registers that have been given a number since.
    constants: Vec<(Register, Term)>,
}

impl Walk<'_> {
    /// Goes on from `start` for as long as `pair` has the address. Tells whether it has understood each use.
    fn follow(&mut self, pair: Register, start: u64) -> bool {
        let [low, high] = [0, 1].map(|word| Register::new(pair.file(), pair.first() + word, 1));
        let code = self.code;
        let from = |address| code.within(address..code.end()).items();
        let (mut items, mut low_half, mut other_path) = (from(start), None::<(Term, Opcode)>, None);
        let mut is_live = true;
        for _ in 0..LONGEST_SEQUENCE {
            let is_work = |item: &Item| !item.decoded.is_ok_and(|it| it.opcode() == op::S_NOP);
            let Some(Item { address, decoded: Ok(next), .. }) = items.find(is_work) else { break };
            let (opcode, sums) = (next.opcode(), self.uses.sums.len());
            let added_to = |register| self.added_to(register, &next, address);
            match (opcode, low_half) {
                (op::S_ADD_U32 | op::S_SUB_U32, None) if let Some(term) = added_to(low) => {
                    low_half = Some((term, opcode));
                    self.uses.adders.push(address);
                }
                (op::S_ADDC_U32, Some((term, op::S_ADD_U32)))
                | (op::S_SUBB_U32, Some((term, op::S_SUB_U32)))
                    if let Some(high) = added_to(high) =>
                {
                    self.uses.sums.push(Sum::halves(term, high, opcode == op::S_SUBB_U32));
                    low_half = None;
                }
                (op::S_ADD_NC_U64 | op::S_SUB_NC_U64, None) if let Some(term) = added_to(pair) => {
                    self.uses.sums.push(Sum::whole(if opcode == op::S_ADD_NC_U64 {
                        term
                    } else {
                        term.negated()
                    }));
                    self.uses.adders.push(address);
                }
                // Code that tests the sign adds on one path and subtracts on the other.
                (op::S_ABS_I32, None)
                    if let Some(term) = self.term(&next, 1, address)
                        && let Some(start) = other_path.take() =>
                {
                    let adder = |path| from(path).find(is_work).map(|item| item.address);
                    self.uses.adders.extend(
                        [start, address + next.length() as u64].into_iter().filter_map(adder),
                    );
                    match term.value < 0 {
                        true => self.track(&next, address),
                        false => items = from(start),
                    }
                }
                _ if is_live && next.reads().any(|read| read.overlaps(low)) => return false,
                _ => match (next.flow(), next.branch_target(address)) {
                    (Flow::Next, _) => self.track(&next, address),
                    (Flow::ConditionalBranch, to) => other_path = to,
                    (Flow::Branch, Some(to)) if to > address => items = from(to),
                    (flow, _) => return low_half.is_none() && (flow == Flow::End || sums != 0),
                },
            }
            // Code that wants only the high half, as for PAL's tables, ends here too.
            is_live &= !next.writes().any(|written| written.overlaps(low));
            if !is_live && low_half.is_none() {
                return true;
            }
        }
        low_half.is_none() && !self.uses.sums.is_empty()
    }

    /// The number that `instruction` has beside `register` among its sources.
    fn added_to(&self, register: Register, instruction: &Instruction, site: u64) -> Option<Term> {
        let is_it =
            |index| instruction.operand(index).and_then(|it| it.register()) == Some(register);
        let commutes =
            [op::S_ADD_U32, op::S_ADDC_U32, op::S_ADD_NC_U64].contains(&instruction.opcode());
        let index = if is_it(1) { 2 } else { Some(1).filter(|_| commutes && is_it(2))? };
        self.term(instruction, index, site)
    }

    /// The number that an operand of `instruction` has, itself or in a register.
    fn term(&self, instruction: &Instruction, operand: usize, site: u64) -> Option<Term> {
        match instruction.operand(operand)?.register() {
            Some(register) => {
                self.constants.iter().find(|it| it.0 == register).map(|&(_, term)| term)
            }
            None => Term::of(instruction, operand, site),
        }
    }

    fn track(&mut self, instruction: &Instruction, site: u64) {
        let [first, second] = [1, 2].map(|operand| self.term(instruction, operand, site));
        let term = match (instruction.opcode(), first, second) {
            (op::S_MOV_B32, term, _) => term,
            (op::S_ABS_I32, Some(term), _) => {
                Some(if term.value < 0 { term.negated() } else { term })
            }
            (op::S_ADD_I32 | op::S_ADD_U32, Some(first), Some(second)) => {
                let value = first.value.wrapping_add(second.value);
                Some(Term { value, ..if second.literal.is_some() { second } else { first } })
            }
            _ => None,
        };
        self.constants
            .retain(|(known, _)| !instruction.writes().any(|written| written.overlaps(*known)));
        self.constants.extend(result(instruction).zip(term));
    }
}

fn result(instruction: &Instruction) -> Option<Register> {
    instruction.operand(0)?.register()
}
