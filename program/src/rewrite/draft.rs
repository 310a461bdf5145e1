//! A section's code with its passages in place, and every reference still as it was.

use std::collections::HashMap;
use std::ops::Range;

use super::edits::Known;
use super::passage::{Entry, Passage, Tie};
use crate::Result;
use crate::error::ensure;
use crate::model::{Format, PassageMoves, Section, SectionMoves, Side, Stop, spell};

pub struct Draft {
    pub code: Vec<u8>,
    pub moves: SectionMoves,
    /// The bytes of each line that has a tie, in order, with the old address of what it is or stands near.
    pub ties: Vec<(Range<u64>, u64, Tie)>,
    /// The runs of lines in which no gap may open, in order.
    pub rigid: Vec<Range<u64>>,
    /// Each passage's lines, for the report.
    pub lines: Vec<Vec<Drafted>>,
}

pub struct Drafted {
    pub bytes: Range<u64>,
    pub origin: Option<u64>,
    /// The old address that it stands at or behind.
    pub near: u64,
    pub is_kept: bool,
}

impl Drafted {
    pub fn length(&self) -> u64 {
        self.bytes.end - self.bytes.start
    }
}

impl Draft {
    /// `passages` are in order. `anchors` gets the section and the offset of each that they have.
    pub fn new(
        known: &Known,
        section: &Section,
        passages: Vec<Passage>,
        anchors: &mut [(usize, u64)],
    ) -> Result<Self> {
        let growth: usize = passages
            .iter()
            .flat_map(Passage::lines)
            .filter(|it| !it.is_kept)
            .map(|it| it.code.len())
            .sum();
        let (code, moves) = (
            Vec::with_capacity(section.bytes.len() + growth),
            SectionMoves { old_address: section.address, ..Default::default() },
        );
        let (mut draft, mut passed) = (
            Self { code, moves, ties: Vec::new(), rigid: Vec::new(), lines: Vec::new() },
            section.address,
        );
        for passage in passages {
            let place = || known.module.describe(section.place(passage.old.start));
            ensure!(passed <= passage.old.start, Refused, "the code at {} is given twice", place());
            draft.code.extend(section.bytes_in(passed..passage.old.start));
            passed = passage.old.end;
            draft.add(section, passage, anchors);
        }
        draft.code.extend(section.bytes_in(passed..section.end()));
        draft.check_data(known, section)?;
        if known.module.format == Format::Cubin {
            draft.pad_as_ptxas(known, section);
        }
        Ok(draft)
    }

    /// Where a branch to the old `address` goes in the draft.
    pub fn label(&self, address: u64) -> u64 {
        self.moves
            .in_draft(address - self.moves.old_address, Side::Label)
            .expect("a label is never gone")
    }

    /// Whether no gap may open at `offset`.
    pub fn is_rigid_at(&self, offset: u64) -> bool {
        self.rigid[..self.rigid.partition_point(|run| run.start <= offset)]
            .last()
            .is_some_and(|run| offset <= run.end)
    }

    fn add(&mut self, section: &Section, passage: Passage, anchors: &mut [(usize, u64)]) {
        let (mut stops, mut instructions, mut lines) = (Vec::new(), HashMap::new(), Vec::new());
        let mut near = passage.old.start;
        for entry in passage.entries {
            let here = self.code.len() as u64;
            match entry {
                Entry::Label(address) => {
                    near = address;
                    stops.push(Stop {
                        old: address - section.address,
                        label: here,
                        instruction: None,
                    });
                }
                Entry::Anchor(number) => anchors[number] = (section.index, here),
                Entry::Line(line) => {
                    self.code.extend(&*line.code);
                    let (bytes, near) = (here..self.code.len() as u64, line.origin.unwrap_or(near));
                    instructions.extend(
                        line.origin.map(|origin| (origin - section.address, bytes.clone())),
                    );
                    self.ties.extend(line.tie.map(|tie| (bytes.clone(), near, *tie)));
                    match self.rigid.last_mut() {
                        Some(run) if line.is_rigid && run.end == here => run.end = bytes.end,
                        _ => self.rigid.extend(line.is_rigid.then(|| bytes.clone())),
                    }
                    lines.push(Drafted { bytes, origin: line.origin, near, is_kept: line.is_kept });
                }
            }
        }
        stops.sort_by_key(|stop| stop.old);
        stops.iter_mut().for_each(|stop| stop.instruction = instructions.remove(&stop.old));
        let old = passage.old.start - section.address..passage.old.end - section.address;
        self.moves.passages.push(PassageMoves { old, end: self.code.len() as u64, stops });
        self.lines.push(lines);
    }

    /// Data among the code, such as a kernel's header, can move only as a whole.
    fn check_data(&self, known: &Known, section: &Section) -> Result<()> {
        for part in section.parts.iter().filter(|part| part.is_data) {
            let is_whole = self.label(part.end()).wrapping_sub(self.label(part.address))
                == part.code.len() as u64;
            let place = || known.module.describe(section.place(part.address));
            ensure!(
                is_whole,
                Refused,
                "the data at {} must keep its size of {} bytes",
                place(),
                part.code.len()
            );
        }
        Ok(())
    }

    /// A kernel's section and its symbol end with no-ops, at a multiple of the section's alignment.
    fn pad_as_ptxas(&mut self, known: &Known, section: &Section) {
        let (alignment, size) = (section.alignment(), section.bytes.len() as u64);
        let no_op = spell::padding(known.module.target);
        if size.is_multiple_of(alignment) && alignment <= size {
            let missing = self.code.len().next_multiple_of(alignment as usize) - self.code.len();
            self.code.extend(no_op.repeat(missing / no_op.len()));
            let end = self.code.len() as u64;
            match self.moves.passages.last_mut() {
                Some(last) if last.old.end == size => last.end = end,
                _ => self.moves.passages.push(PassageMoves {
                    old: size..size,
                    end,
                    stops: Vec::new(),
                }),
            }
        }
    }
}
