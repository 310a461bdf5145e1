//! Return addresses. SASS has no call that saves one: the caller puts it in a register, as a number.

use std::cell::OnceCell;
use std::collections::HashMap;

use gpuisa::sass::{Guard, modifier, op, r};
use gpuisa::{Instruction, OperandFlags, Register, RegisterFile, Target, Value};

use crate::model::{Half, Reference, Section, Side, Words};

/// That of every instruction.
pub const LENGTH: u64 = 16;
/// Where a function that is called through a pointer takes its return address.
const STANDARD_LINK: Register = r(20);
/// How often each instruction may be looked at, so that time stays linear.
const PASSES: usize = 16;

/// The operands to follow, or why they cannot be.
type Found = Result<Vec<Reference>, &'static str>;
const UNTRACED: &str = "gets its return address in a way that gpuisa cannot follow";

/// The calls of one section, to be given in order.
pub struct Calls<'a> {
    target: Target,
    section: &'a Section<'a>,
    branch_targets: &'a Words,
    /// The target and the site of each branch, in order, once a call has needed them.
    branches: OnceCell<Vec<(u64, u64)>>,
    /// Behind the last call, which left nothing in the registers for the next.
    start: u64,
    links: HashMap<u64, Link>,
    budget: usize,
}

/// Where a subroutine expects its return address.
#[derive(Clone, Copy)]
enum Link {
    /// It is an offset in the section, in this register.
    Offset(Register),
    /// It is a whole address, which only a relocation or `LEPC` can give.
    Address,
    /// It does not return.
    Unused,
    Unknown,
}

/// A `MOV` of a number.
struct Holder {
    site: u64,
    register: Register,
    guard: Option<Guard>,
}

impl<'a> Calls<'a> {
    pub fn new(target: Target, section: &'a Section<'a>, branch_targets: &'a Words) -> Self {
        let (branches, links) = Default::default();
        let (start, budget) = (section.address, PASSES * section.bytes.len() / LENGTH as usize);
        Self { target, section, branch_targets, branches, start, links, budget }
    }

    /// The `MOV R2, 0x160` that goes with the call at `site`.
    pub fn return_address(&mut self, site: u64, call: &Instruction) -> Found {
        let (back, start) = (site + LENGTH, std::mem::replace(&mut self.start, site + LENGTH));
        let Some(callee) = call.branch_target(site) else { return Ok(Vec::new()) };
        let mut holders = self.holders(start, site, back)?;
        let part = self.section.part_at(callee);
        let is_function = part.is_some_and(|it| it.address == callee && it.starts_function);
        let link = match general_register(call) {
            Some(_) => Link::Offset(STANDARD_LINK),
            // ptxas also leaves loops by a call that nothing returns from.
            None if holders.is_empty() && !is_function => return Ok(Vec::new()),
            None => self.link(callee),
        };
        match link {
            Link::Offset(link) => holders.retain(|holder| holder.register == link),
            // A function is always given its return address, so a sole number that fits is that.
            Link::Unused | Link::Unknown if is_function && holders.len() == 1 => {}
            Link::Address | Link::Unused => return Ok(Vec::new()),
            Link::Unknown => return Err(UNTRACED),
        }
        match &holders[..] {
            [holder] if self.always_reaches(holder, site, call) => {
                Ok(vec![self.number(holder, back, Side::Behind)])
            }
            _ => Err(UNTRACED),
        }
    }

    /// Before sm_90, `LEPC` gives its own address. One `IADD3` then takes away its offset, and adds
    /// that of the place behind the call.
    pub fn own_address(&mut self, site: u64, lepc: &Instruction) -> Found {
        const WHY: &str = "gives an address that is used in a way that gpuisa cannot follow";
        if lepc.branch_target(site).is_some() {
            return Ok(Vec::new());
        }
        let address = general_register(lepc).ok_or(WHY)?.span(1);
        let reads_it = |it: &Instruction| it.reads().any(|read| read.overlaps(address));
        let (sum_site, sum) = self.next(site, self.section.end(), reads_it).ok_or(WHY)?;
        let is_call = |it: &Instruction| it.opcode() == op::CALL;
        let back = self.next(sum_site, self.section.end(), is_call).ok_or(WHY)?.0 + LENGTH;
        let mut term = |value, flags, side| {
            let is_term = |holder: &Holder| {
                let mut sources = sum.operands().iter().skip(1);
                sources.any(|it| it.register() == Some(holder.register) && it.flags() == flags)
            };
            let holder = self.holders(self.start, sum_site, value)?.into_iter().find(is_term);
            let holder = holder.filter(|it| self.always_reaches(it, sum_site, &sum));
            Ok(self.number(&holder.filter(|_| sum.opcode() == op::IADD3).ok_or(WHY)?, value, side))
        };
        Ok(vec![
            term(site, OperandFlags::NEG, Side::Instruction)?,
            term(back, OperandFlags::empty(), Side::Behind)?,
        ])
    }

    /// The moves of `value` from `start` on whose registers still have it at `end`.
    fn holders(&mut self, start: u64, end: u64, value: u64) -> Result<Vec<Holder>, &'static str> {
        let mut holders = Vec::<Holder>::new();
        for site in (start..end).step_by(LENGTH as usize) {
            let word = self.word(site).ok_or(UNTRACED)?;
            let scan = gpuisa::scan(self.target, word);
            let is_move = scan.is_ok_and(|it| matches!(it.opcode, op::MOV | op::UMOV));
            if holders.is_empty() && !is_move {
                continue;
            }
            let instruction = gpuisa::decode(self.target, word).map_err(|_| UNTRACED)?;
            holders.retain(|it| !instruction.writes().any(|new| new.overlaps(it.register)));
            if let (true, [to, number, ..]) = (is_move, instruction.operands())
                && let (Some(register), Value::Immediate(number)) = (to.register(), number.value())
                && u64::from(number) == value
            {
                holders.push(Holder { site, register, guard: instruction.guard() });
            }
        }
        Ok(holders)
    }

    /// Whether `user`, at `site`, cannot run without `holder` before it.
    fn always_reaches(&self, holder: &Holder, site: u64, user: &Instruction) -> bool {
        if holder.guard != Some(Guard::ALWAYS) && holder.guard != user.guard() {
            return false;
        }
        if self.branch_targets.within(holder.site + LENGTH..site + LENGTH).next().is_none() {
            return true;
        }
        let branches = self.branches.get_or_init(|| {
            let sites = (self.section.address..).step_by(LENGTH as usize);
            let words = sites.zip(self.section.bytes.chunks_exact(LENGTH as usize));
            let mut all = Vec::from_iter(words.filter_map(|(site, word)| {
                gpuisa::scan(self.target, word).ok().filter(|scan| scan.may_have_target)?;
                Some((gpuisa::decode(self.target, word).ok()?.branch_target(site)?, site))
            }));
            all.sort_unstable();
            all
        });
        let first = branches.partition_point(|&(target, _)| target <= holder.site);
        let mut between = branches[first..].iter().take_while(|&&(target, _)| target <= site);
        between.all(|(_, from)| (holder.site..site).contains(from))
    }

    fn link(&mut self, callee: u64) -> Link {
        if let Some(&known) = self.links.get(&callee) {
            return known;
        }
        let link = self.trace_link(callee).unwrap_or(Link::Unknown);
        *self.links.entry(callee).or_insert(link)
    }

    /// Goes back from the first `RET` to `callee`, through the copies of its register.
    fn trace_link(&mut self, callee: u64) -> Option<Link> {
        let end = self.section.function_at(callee)?.end();
        let is_return = |it: &Instruction| it.opcode() == op::RET;
        let Some((site, ret)) = self.next(callee.wrapping_sub(LENGTH), end, is_return) else {
            return (self.budget != 0).then_some(Link::Unused);
        };
        if ret.modifier(modifier::ABS) == Some(1) {
            return Some(Link::Address);
        }
        let mut link = general_register(&ret)?.span(1);
        for step in 1..=(site - callee) / LENGTH {
            let earlier = gpuisa::decode(self.target, self.word(site - step * LENGTH)?).ok()?;
            if earlier.writes().any(|written| written.overlaps(link)) {
                link = match earlier.opcode() {
                    op::MOV => earlier.operand(1)?.register()?,
                    op::IMAD if earlier.reads().count() == 1 => earlier.operand(3)?.register()?,
                    // Only a function that keeps to the standard saves it on the stack.
                    op::LDL if link == STANDARD_LINK => break,
                    _ => return None,
                };
            }
        }
        Some(Link::Offset(link))
    }

    /// The first instruction behind `site` and before `end` that is `wanted`.
    fn next(
        &mut self,
        mut site: u64,
        end: u64,
        wanted: impl Fn(&Instruction) -> bool,
    ) -> Option<(u64, Instruction)> {
        loop {
            site = Some(site.wrapping_add(LENGTH)).filter(|&next| next < end)?;
            if let Ok(instruction) = gpuisa::decode(self.target, self.word(site)?)
                && wanted(&instruction)
            {
                return Some((site, instruction));
            }
        }
    }

    fn word(&mut self, site: u64) -> Option<&'a [u8]> {
        self.budget = self.budget.checked_sub(1)?;
        self.section.bytes.get(usize::try_from(site.checked_sub(self.section.address)?).ok()?..)
    }

    fn number(&self, holder: &Holder, value: u64, side: Side) -> Reference {
        let (site, to) = (holder.site, self.section.place(value).on(side));
        Reference { site, operand: 1, half: Half::Whole, value: value as i64, to, from: None }
    }
}

/// Its first operand that is a register, and no predicate.
pub fn general_register(instruction: &Instruction) -> Option<Register> {
    let mut registers = instruction.operands().iter().filter_map(|operand| operand.register());
    registers.find(|it| matches!(it.file(), RegisterFile::R | RegisterFile::UR))
}
