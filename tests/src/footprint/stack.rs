//! An upper bound on the stack for any input, from the frames and calls in Thumb code.

use std::collections::{BTreeMap, BTreeSet};
use std::fmt;

use anyhow::{Context, Result, bail, ensure};

/// The start of the name of each function to measure from.
const VERB: &str = "gpuisa_footprint::verbs::";
/// The start of the names of the functions that call through a pointer that they are given. The caller's
/// symbol table behind that pointer is not counted.
const CALLS_THE_CALLER: &str = "<gpuisa::types::text::cursor::Cursor>::resolve";
/// The compiler moves repeated code into these. A pointer that one calls comes from its caller.
const OUTLINED: &str = "OUTLINED_FUNCTION";

#[derive(Default)]
struct Function<'a> {
    name: &'a str,
    /// Each distinct instruction that lowers the stack pointer, with its bytes. One that recurs saves
    /// a register around a call, or is the same prologue on another path.
    lowerings: BTreeSet<(&'a str, u64)>,
    destinations: BTreeSet<u64>,
    /// Its constants. To call one function many times, the compiler loads its address from these.
    words: BTreeSet<u64>,
    indirect_call: Option<&'a str>,
    /// An instruction whose effect on the stack cannot be told.
    unbounded: Option<&'a str>,
}

/// Functions that each call the next, with the sizes of their frames.
#[derive(Clone, Default)]
pub struct Chain(Vec<(String, u64)>);

impl Chain {
    pub fn bytes(&self) -> u64 {
        self.0.iter().map(|(_, frame)| frame).sum()
    }
}

impl fmt::Display for Chain {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        write!(f, "{:6} bytes of stack:", self.bytes())?;
        self.0.iter().try_for_each(|(name, frame)| {
            write!(f, " {} {frame},", name.replace(VERB, "").replace("gpuisa::", ""))
        })
    }
}

/// For each verb in llvm-objdump's listing, the chain of calls that takes the most stack.
pub fn deepest_chains(listing: &str) -> Result<Vec<Chain>> {
    let mut graph = Graph { functions: functions(listing)?, deepest: BTreeMap::new() };
    let verbs = graph.functions.iter().filter(|(_, function)| function.name.starts_with(VERB));
    let verbs: Vec<_> = verbs.map(|(&start, _)| start).collect();
    ensure!(!verbs.is_empty(), "the image has no verbs");
    verbs.into_iter().map(|start| graph.deepest_from(start)).collect()
}

struct Graph<'a> {
    /// By address.
    functions: BTreeMap<u64, Function<'a>>,
    /// `None` while a function's callees are being measured.
    deepest: BTreeMap<u64, Option<Chain>>,
}

impl Graph<'_> {
    fn deepest_from(&mut self, start: u64) -> Result<Chain> {
        let Function { name, lowerings, destinations, words, indirect_call, unbounded } =
            &self.functions[&start];
        if let Some(known) = self.deepest.get(&start) {
            return known.clone().with_context(|| format!("{name} is recursive"));
        }
        let pointers =
            words.iter().map(|word| word ^ 1).filter(|it| self.functions.contains_key(it));
        let pointers: Vec<_> = pointers.collect();
        let is_excused = name.starts_with(CALLS_THE_CALLER) || name.starts_with(OUTLINED);
        let unknown_call = indirect_call.filter(|_| pointers.is_empty() && !is_excused);
        if let Some(instruction) = unbounded.or(unknown_call) {
            bail!("the stack has no bound, because of `{instruction}` in {name}");
        }
        let own = (name.to_string(), lowerings.iter().map(|(_, bytes)| bytes).sum());
        let holder = |&address: &u64| self.functions.range(..=address).next_back().map(|it| *it.0);
        let callees: BTreeSet<_> =
            destinations.iter().chain(&pointers).filter_map(holder).collect();
        self.deepest.insert(start, None);
        let mut chain = Chain::default();
        for callee in callees.into_iter().filter(|&callee| callee != start) {
            chain = std::cmp::max_by_key(chain, self.deepest_from(callee)?, Chain::bytes);
        }
        chain.0.insert(0, own);
        self.deepest.insert(start, Some(chain.clone()));
        Ok(chain)
    }
}

fn functions(listing: &str) -> Result<BTreeMap<u64, Function<'_>>> {
    let mut functions = BTreeMap::new();
    for line in listing.lines() {
        if let Some((address, name)) = line.strip_suffix(">:").and_then(|it| it.split_once(" <")) {
            functions.insert(hex(address)?, Function { name, ..Function::default() });
        } else if let Some((_, text)) = line.split_once('\t')
            && let Some(mut last) = functions.last_entry()
        {
            let start = *last.key();
            last.get_mut().read(start, text).with_context(|| format!("cannot read `{line}`"))?;
        }
    }
    Ok(functions)
}

impl<'a> Function<'a> {
    fn read(&mut self, start: u64, text: &'a str) -> Result<()> {
        let (mnemonic, operands) = text.split_once('\t').unwrap_or((text, ""));
        let operands = operands.split('@').next().unwrap_or("").trim_end();
        let is = |stem| mnemonic.starts_with(stem);
        let registers = operands.split(',').count() as u64;
        let amount = |prefix| operands.rsplit_once(prefix).map(|(_, amount)| amount);
        if mnemonic == "bmi" {
            // It cannot leave a function, but the linker's padding reads as one that does.
        } else if is("push") {
            self.lowerings.insert((text, 4 * registers));
        } else if is("vpush") {
            self.lowerings.insert((text, 8 * registers));
        } else if let Some(bytes) = amount("[sp, #-").and_then(|rest| rest.strip_suffix("]!")) {
            self.lowerings.insert((text, hex(bytes)?));
        } else if let Some(bytes) =
            amount("sp, #").filter(|_| is("sub") && operands.starts_with("sp"))
        {
            self.lowerings.insert((text, hex(bytes)?));
        } else if let Some((destination, _)) =
            operands.split_once(" <").filter(|_| is("b") || is("cb"))
        {
            let destination = hex(destination.rsplit(' ').next().unwrap_or(""))?;
            self.unbounded =
                self.unbounded.or((mnemonic == "bl" && destination == start).then_some(text));
            self.destinations.insert(destination);
        } else if is("blx") || is("bx") && operands != "lr" {
            self.indirect_call = Some(text);
        } else if is(".word") {
            self.words.insert(hex(operands)?);
        } else if operands.starts_with("sp")
            && !(is("add") || is("ldm") || is("stm") && !operands.contains('!'))
        {
            self.unbounded = Some(text);
        }
        Ok(())
    }
}

fn hex(digits: &str) -> Result<u64> {
    Ok(u64::from_str_radix(digits.trim_start_matches("0x"), 16)?)
}

#[cfg(test)]
mod tests {
    use super::*;

    fn bound(callee: &str) -> Result<u64> {
        let listing = format!(
            "00000010 <{VERB}decode>:\n 10:\tpush\t{{r4, r7, lr}}\n 12:\tsub\tsp, #0x20\n \
             14:\tbl\t0x30 <leaf> @ imm = #0x18\n 18:\tbl\t0x40 <callee>\n\
             00000030 <leaf>:\n 30:\tpush\t{{lr}}\n00000040 <callee>:\n 40:\t{callee}\n"
        );
        Ok(deepest_chains(&listing)?[0].bytes())
    }

    #[test]
    fn the_bound_is_the_sum_along_the_deepest_chain() {
        assert_eq!(bound("bx\tlr").unwrap(), 12 + 32 + 4);
        assert_eq!(bound("sub.w\tsp, sp, #0x100").unwrap(), 12 + 32 + 256);
        assert_eq!(bound("blx\tr3\n 42:\t.word\t0x31").unwrap(), 12 + 32 + 4);
        assert_eq!(bound("str\tlr, [sp, #-0x8]!").unwrap(), 12 + 32 + 8);
    }

    #[test]
    fn what_has_no_bound_is_an_error() {
        for callee in ["blx\tr3", "mov\tsp, r4", "bl\t0x40 <callee>", "b.w\t0x10 <decode>"] {
            assert!(bound(callee).is_err(), "{callee}");
        }
    }
}
