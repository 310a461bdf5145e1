//! Keeps `s_clause` and `s_delay_alu` true, which count the instructions around them.
//!
//! Each old hint is read as the instructions that it is about, and written again for where those are now.
//! The hardware is right without either, so what a hint can no longer say is left out.

use std::collections::HashMap;

use gpuisa::amd::hints::{Cause, Hint, Unit};
use gpuisa::amd::op;
use gpuisa::{Instruction, Target};

use crate::model::{Step, spell};
use crate::rewrite::passage::{Entry, Line, Passage};

/// Every chip takes a clause of this many instructions.
const SAFE_CLAUSE: u32 = 32;

/// Instructions in a row.
struct Run {
    instructions: Vec<Option<Instruction>>,
    /// For each unit, the indices of its instructions.
    units: HashMap<Unit, Vec<usize>>,
    /// The indices of those that nothing falls through.
    ends: Vec<usize>,
}

struct Mender {
    old: Run,
    new: Run,
    /// The new index of each old instruction that is still there, or of what stands in its place.
    heirs: Vec<Option<usize>>,
    /// The new index that each old one's label leads to.
    labels: Vec<usize>,
}

/// `old` are the instructions that `passage` replaces.
pub fn mend_hints(target: Target, old: &[Step], passage: &mut Passage) {
    let is_hint = |step: &Step| {
        step.scan.is_some_and(|it| [op::S_CLAUSE, op::S_DELAY_ALU].contains(&it.opcode))
    };
    if !old.iter().any(is_hint) {
        return;
    }
    let mut mender = Mender::new(target, old, passage);
    // Clauses come first, since they can move, and a delay counts every instruction.
    let mut moved = HashMap::new();
    mender.each_hint(passage, |mender, (old, new), hint, line| {
        let Hint::Clause(length) = hint else { return };
        match mender.clause(old, new, length) {
            Some((first, length)) => {
                set_hint(target, line, Hint::Clause(length));
                moved.extend((first != new + 1).then_some((new, first)));
            }
            None => *line = Line::new(spell::padding(target)),
        }
    });
    if !moved.is_empty() {
        move_down(passage, &moved);
        mender = Mender::new(target, old, passage);
    }
    mender.each_hint(passage, |mender, (old, new), hint, line| {
        if let Hint::Delay { first, skip, second } = hint {
            mender
                .delay(old, new, [(first, 0), (second, skip)])
                .into_iter()
                .for_each(|hint| set_hint(target, line, hint));
        }
    });
}

fn set_hint(target: Target, line: &mut Line, hint: Hint) {
    if let Ok(mut instruction) = gpuisa::decode(target, &line.code)
        && instruction.hint() != Some(hint)
        && let Ok(code) = instruction.set_hint(hint).and_then(|()| spell::bytes(&instruction))
    {
        (line.code, line.is_kept) = (code.into(), false);
    }
}

/// Puts each line whose index is a key of `moved` right before the line with that value.
fn move_down(passage: &mut Passage, moved: &HashMap<usize, usize>) {
    let (mut waiting, mut index) = (HashMap::<usize, Vec<Entry>>::new(), 0);
    for entry in std::mem::take(&mut passage.entries) {
        let is_line = entry.line().is_some();
        passage
            .entries
            .extend(is_line.then(|| waiting.remove(&index)).into_iter().flatten().flatten());
        match moved.get(&index).filter(|_| is_line) {
            Some(&first) => waiting.entry(first).or_default().push(entry),
            None => passage.entries.push(entry),
        }
        index += usize::from(is_line);
    }
}

impl Run {
    fn new<'a>(target: Target, codes: impl Iterator<Item = &'a [u8]>) -> Self {
        let instructions = Vec::from_iter(codes.map(|code| gpuisa::decode(target, code).ok()));
        let (mut units, mut ends) = (HashMap::<_, Vec<_>>::new(), Vec::new());
        for (index, instruction) in
            instructions.iter().enumerate().filter_map(|(index, it)| Some((index, it.as_ref()?)))
        {
            instruction
                .unit()
                .into_iter()
                .for_each(|unit| units.entry(unit).or_default().push(index));
            ends.extend((!instruction.flow().goes_on()).then_some(index));
        }
        Self { instructions, units, ends }
    }

    /// The indices of the instructions of `unit` from `start` up to `end`.
    fn between(&self, unit: Unit, start: usize, end: usize) -> &[usize] {
        let all = self.units.get(&unit).map_or(&[][..], Vec::as_slice);
        all.get(all.partition_point(|&it| it < start)..all.partition_point(|&it| it < end))
            .unwrap_or_default()
    }
}

impl Mender {
    fn new(target: Target, old: &[Step], passage: &Passage) -> Self {
        let index_of = |address| old.binary_search_by_key(&address, |step| step.address).ok();
        let (mut heirs, mut labels, mut count) = (vec![None; old.len()], vec![0; old.len()], 0);
        for entry in &passage.entries {
            match entry {
                Entry::Label(address) => {
                    index_of(*address).into_iter().for_each(|index| labels[index] = count)
                }
                Entry::Line(line) => {
                    line.stands_for
                        .and_then(index_of)
                        .into_iter()
                        .for_each(|index| heirs[index] = Some(count));
                    count += 1;
                }
                Entry::Anchor(_) => {}
            }
        }
        let new = Run::new(target, passage.lines().map(|line| &*line.code));
        Self { old: Run::new(target, old.iter().map(|step| step.bytes)), new, heirs, labels }
    }

    /// Calls `mend` for each hint that the edit has left as it was, with its old and its new index.
    fn each_hint(
        &self,
        passage: &mut Passage,
        mut mend: impl FnMut(&Self, (usize, usize), Hint, &mut Line),
    ) {
        let mut lines = Vec::from_iter(passage.entries.iter_mut().filter_map(Entry::line_mut));
        for (old, (instruction, new)) in self.old.instructions.iter().zip(&self.heirs).enumerate() {
            if let Some((hint, new)) = instruction.as_ref().and_then(Instruction::hint).zip(*new)
                && lines[new].is_kept
            {
                mend(self, (old, new), hint, lines[new]);
            }
        }
    }

    /// The new index of a clause's first instruction, and its length, if at least two are left.
    fn clause(&self, old: usize, new: usize, length: u32) -> Option<(usize, u32)> {
        let Some(members) = self.heirs.get(old + 1..=old + length as usize) else {
            return Some((new + 1, length));
        };
        if members.iter().zip(new + 1..).all(|(&heir, index)| heir == Some(index))
            && (1..=length as usize).all(|it| self.is_same_opcode(old + it, new + it))
        {
            return Some((new + 1, length));
        }
        let kind = |it: &Instruction| {
            (
                it.form().encoding(),
                it.unit().is_some(),
                it.memory().map(|it| (it.operation, it.space)),
            )
        };
        let kinds = Vec::from_iter(
            self.old.instructions[old + 1..=old + length as usize].iter().flatten().map(kind),
        );
        let is_no_op =
            |index: usize| self.new.instructions[index].is_some_and(|it| it.opcode() == op::S_NOP);
        let is_like = |index: usize| {
            let fits = |it: &Instruction| {
                kinds.contains(&kind(it)) && (it.memory().is_some() || it.unit().is_some())
            };
            self.new.instructions[index].as_ref().is_some_and(fits)
        };
        let members =
            members.iter().flatten().copied().filter(|&index| index > new && is_like(index));
        let (first, last) = (members.clone().min()?, members.max()?);
        let run = (first..=last)
            .take(length.max(SAFE_CLAUSE) as usize)
            .take_while(|&it| is_like(it) || is_no_op(it));
        let last = run.filter(|&index| is_like(index)).last().filter(|&last| last > first)?;
        Some((first, (last - first + 1) as u32))
    }

    fn is_same_opcode(&self, old: usize, new: usize) -> bool {
        self.old.instructions[old].map(|it| it.opcode())
            == self.new.instructions[new].map(|it| it.opcode())
    }

    /// The hint for the same causes, each of which held so many instructions behind the next. `None` leaves it as it is.
    fn delay(&self, old: usize, new: usize, causes: [(Cause, u32); 2]) -> Option<Hint> {
        let (mut mended, mut is_same) = (Vec::new(), true);
        for (cause, skip) in causes.into_iter().filter(|&(cause, _)| cause != Cause::None) {
            let consumer = old + 1 + skip as usize;
            let follow = |heir: usize| {
                Some((
                    self.cause(cause, consumer, heir)?,
                    u32::try_from(heir.checked_sub(new + 1)?).ok()?,
                ))
            };
            let now = self
                .heirs
                .get(consumer)?
                .and_then(follow)
                .filter(|&(_, skip)| skip <= Hint::LONGEST_SKIP);
            is_same &= now == Some((cause, skip));
            mended.extend(now);
        }
        mended.sort_by_key(|&(_, skip)| skip);
        let (first, (second, skip)) = match mended[..] {
            _ if is_same => return None,
            [(first, 0), second] => (first, second),
            [(first, 0)] => (first, (Cause::None, 0)),
            [nearest, ..] => (Cause::None, nearest),
            [] => (Cause::None, (Cause::None, 0)),
        };
        Some(Hint::Delay { first, skip, second })
    }

    /// What has become of the cause of the old instruction `consumer`, which is now at `heir`.
    fn cause(&self, cause: Cause, consumer: usize, heir: usize) -> Option<Cause> {
        let Cause::Earlier(unit, distance) = cause else { return Some(cause) };
        let ends = &self.old.ends;
        let start =
            ends[..ends.partition_point(|&end| end < consumer)].last().map_or(0, |end| end + 1);
        let earlier = self.old.between(unit, start, consumer);
        let distance = match earlier.len().checked_sub(distance as usize) {
            Some(index) => {
                let since = self.new.between(unit, self.heirs[earlier[index]]?, heir);
                since.first().filter(|&&first| Some(first) == self.heirs[earlier[index]])?;
                since.len()
            }
            // It lies on the way by which this code is reached.
            None => {
                distance as usize - earlier.len()
                    + self.new.between(unit, self.labels[start], heir).len()
            }
        };
        Some(Cause::Earlier(unit, u32::try_from(distance).ok()?))
            .filter(|cause| cause.is_within_reach())
    }
}
