//! What the manuals' pseudocode shows an instruction to read and write.

use std::collections::BTreeSet;

/// Its names for the first result.
const RESULTS: [&str; 4] = ["D0", "VDATA", "SDATA", "RETURN_DATA"];
/// Its names for other state, and ours.
const STATE: [(&str, &str); 8] = [
    ("SCC", "src_scc"),
    ("EXEC", "exec"),
    ("EXECZ", "exec"),
    ("VCC", "vcc"),
    ("VCCZ", "vcc"),
    ("M0", "m0"),
    ("MEM", "memory"),
    ("LDS", "memory"),
];

/// Facts such as `reads exec`, `writes memory` and `keeps its result`. `keeps_half` is whether a 16-bit
/// result leaves the rest of its register, which the pseudocode does not tell.
pub fn effects(pseudocode: &str, keeps_half: bool) -> BTreeSet<String> {
    let (mut facts, mut written, mut result) =
        (BTreeSet::new(), BTreeSet::new(), Coverage::default());
    let mut depth = 0;
    for line in pseudocode.lines().map(|line| line.split("//").next().unwrap_or("").trim()) {
        let is_condition = ["if ", "elsif ", "for "].iter().any(|word| line.starts_with(word));
        depth += i32::from(line.starts_with("if ")) - i32::from(line.starts_with("endif"));
        let (left, right) = match line.split_once("= ").filter(|_| !is_condition) {
            // `a = b = c` does not read `b`.
            Some((left, right)) if left.ends_with(' ') => {
                (left.trim(), right.rsplit(" = ").next().unwrap_or(right))
            }
            Some((left, _)) if left.ends_with(['+', '-', '|', '&', '^']) => (left, line),
            _ => ("", line),
        };
        // Behind the first name there are only indices, but braces join several results.
        let is_list = left.starts_with('{');
        let targets = Vec::from_iter(names(left).take(if is_list { usize::MAX } else { 1 }));
        for name in names(right).chain(names(left).skip(targets.len())) {
            // Behind `IsM0`, it is an operand.
            if !written.contains(name) && !line.contains("IsM0") {
                facts.extend(state(name).map(|it| format!("reads {it}")));
                result.is_read |= name == "D0" || left.contains("VDST") && right.contains("VDST");
            }
        }
        for &name in &targets {
            facts.extend(state(name).map(|it| format!("writes {it}")));
            written.extend(Some(name).filter(|_| state(name) != Some("memory")));
            if RESULTS.contains(&name) || left.contains("VDST") {
                result.add(left, depth > 0, keeps_half);
            }
        }
    }
    facts.extend(result.keeps_some().then(|| "keeps its result".into()));
    facts
}

fn names(text: &str) -> impl Iterator<Item = &str> {
    text.split(|it: char| !it.is_ascii_alphanumeric() && it != '_').filter(|it| !it.is_empty())
}

fn state(name: &str) -> Option<&'static str> {
    STATE.iter().find(|(theirs, _)| *theirs == name).map(|(_, ours)| *ours)
}

/// Which halves of the result's registers are assigned.
#[derive(Default)]
struct Coverage {
    is_read: bool,
    is_whole: bool,
    halves: BTreeSet<u32>,
    /// Some part is assigned that depends on a condition or a value.
    has_varying_part: bool,
}

impl Coverage {
    fn add(&mut self, left: &str, is_conditional: bool, keeps_half: bool) {
        let index = left.rsplit_once('[').and_then(|(_, rest)| rest.split_once(']'));
        let range = index.and_then(|(index, _)| index.split_once(" : "));
        let bits = range.map(|(high, low)| high.parse::<u32>().ok().zip(low.parse::<u32>().ok()));
        match bits {
            _ if left.contains("[S0") => self.has_varying_part = true,
            Some(Some((high, low))) if (high + 1 - low) % 32 != 0 && is_conditional => {
                self.has_varying_part = true
            }
            Some(Some((high, low))) => self.halves.extend(low / 16..=high / 16),
            Some(None) if left.contains("VDST") => self.has_varying_part = true,
            None if left.ends_with("16") && keeps_half => _ = self.halves.insert(0),
            _ => self.is_whole = true,
        }
    }

    fn keeps_some(&self) -> bool {
        let has_lone_half = self.halves.iter().any(|half| !self.halves.contains(&(half ^ 1)));
        self.is_read || !self.is_whole && (self.has_varying_part || has_lone_half)
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn facts(pseudocode: &str) -> String {
        Vec::from_iter(effects(pseudocode, true)).join(", ")
    }

    #[test]
    fn a_result_is_kept_if_it_is_read_first_or_assigned_in_part() {
        for keeps in
            ["D0.u32 = D0.u32 + 1", "D0.u32[S0.u32] = 0", "D0.f16 = 1", "VDATA[31 : 16] = 1"]
        {
            assert_eq!(facts(keeps), "keeps its result", "{keeps}");
        }
        assert_eq!(facts("D0[15 : 0] = 1;\nD0[31 : 16] = 2"), "");
        assert_eq!(facts("D0.u32 = 1;\nSCC = D0.u32 != 0U"), "writes src_scc");
    }

    #[test]
    fn conditions_indices_and_compound_assignments_read() {
        assert_eq!(
            facts("if EXEC == 0 then\nMEM[M0] += 1\nendif"),
            "reads exec, reads m0, reads memory, writes memory"
        );
    }
}
