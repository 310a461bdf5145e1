//! Edits at single instructions.

use std::collections::BTreeMap;

use gpuisa::patch::Patcher;

use super::code::Code;
use super::goals::Resolver;
use super::known::Known;
use super::written::{assembled, written};
use crate::error::{ensure, error};
use crate::model::{Place, Step, spell};
use crate::rewrite::passage::{Entry, Line, Passage};
use crate::source::text::Source;
use crate::source::{Chunk, Listed};
use crate::{Diagnostic, Result};

/// No hint counts across more bytes: the longest clause has 64 instructions.
const HINTS_REACH: u64 = 64 * gpuisa::Instruction::MAX_LENGTH as u64;

#[derive(Clone, Copy, PartialEq)]
pub enum Position {
    Before,
    At,
    After,
}

#[derive(Default)]
pub struct Spots<'a>(BTreeMap<Place, Spot<'a>>);

#[derive(Default)]
struct Spot<'a> {
    before: Vec<Entry<'a>>,
    replacement: Option<Vec<Entry<'a>>>,
    after: Vec<Entry<'a>>,
}

impl<'a> Spots<'a> {
    pub fn add(
        &mut self,
        known: &Known<'a>,
        place: Place,
        position: Position,
        code: &Code,
        anchors: &mut usize,
    ) -> Result<Vec<Diagnostic>> {
        let (old, name) = (known.site(place)?, || known.module.describe(place));
        let is_replaced = self.0.get(&place).is_some_and(|spot| spot.replacement.is_some());
        ensure!(!is_replaced || position != Position::At, Refused, "{} is edited twice", name());

        let (source, mut chunk, warnings, is_default) = match code {
            Code::Text(source) => {
                let replaced =
                    Listed::new(Some(old.address), old.bytes).filter(|_| position == Position::At);
                let mut assembly = assembled(known, source, place, false, replaced)?;
                let chunk = assembly
                    .chunks
                    .iter()
                    .position(|chunk| chunk.patch.home.is_some())
                    .unwrap_or(0);
                let is_elsewhere =
                    |(index, it): (usize, &Chunk)| index != chunk && !it.code.is_empty();
                ensure!(
                    !assembly.chunks.iter().enumerate().any(is_elsewhere),
                    Refused,
                    "the text for {} has code for another section or address",
                    name()
                );
                assembly.chunks.truncate(chunk + 1);
                (
                    source.clone(),
                    assembly.chunks,
                    assembly.diagnostics,
                    assembly.has_default_control,
                )
            }
            Code::Bytes(bytes) => {
                (Source::from(""), vec![Chunk::of_bytes(place, bytes)], Vec::new(), false)
            }
        };
        let (index, target) = (chunk.len() - 1, known.module.target_at(place));
        let code = &mut chunk[index].code;
        let is_whole = code.len().is_multiple_of(target.instruction_alignment());
        ensure!(is_whole, Refused, "the code for {} is no whole number of instructions", name());
        ensure!(
            !code.is_empty() || position == Position::At,
            Refused,
            "there is no code to put in at {}",
            name()
        );
        while position == Position::At && (1..old.bytes.len()).contains(&code.len()) {
            code.extend(spell::padding(target));
        }

        let mut entries = entries(known, &source, &chunk, place, (old, position), anchors)
            .map_err(|fault| match fault.place.is_empty() {
                true => error!(Refused, "{}: {}", name(), fault.message),
                false => source.judge(vec![fault]).expect_err("it is an error"),
            })?;
        if is_default {
            known.has_default_control.set(true);
            await_barriers(&mut entries, target);
        }
        let spot = self.0.entry(place).or_default();
        match position {
            Position::Before => spot.before.extend(entries),
            Position::At => spot.replacement = Some(entries),
            Position::After => spot.after.extend(entries),
        }
        Ok(warnings)
    }

    /// Each takes in the old code that hints can count in.
    pub fn into_passages(self, known: &Known<'a>) -> Vec<Passage<'a>> {
        let (mut passages, mut spots) = (Vec::new(), self.0.into_iter().peekable());
        while let Some(&(first, _)) = spots.peek() {
            let (section, starts) =
                (&known.module.sections[first.section], &known.references[first.section].starts);
            let function = section
                .function_at(first.address)
                .map_or(section.address..section.end(), |it| it.address()..it.end());
            let lead_in =
                first.address.saturating_sub(HINTS_REACH).max(function.start)..first.address;
            let start = starts.within(lead_in).next().unwrap_or(first.address);
            let (mut passage, mut last) = (
                Passage { section: first.section, old: start..start, entries: Vec::new() },
                first.address,
            );
            for step in known.steps(first.section, start..function.end) {
                let is_near = |&(next, _): &(Place, Spot)| {
                    next.section == first.section && next.address - step.address <= HINTS_REACH
                };
                if step.address > last + HINTS_REACH && !spots.peek().is_some_and(is_near) {
                    break;
                }
                let spot = spots
                    .next_if(|(place, _)| *place == section.place(step.address))
                    .inspect(|_| last = step.address);
                let Spot { before, replacement, after } =
                    spot.map(|(_, spot)| spot).unwrap_or_default();
                passage.entries.push(Entry::Label(step.address));
                passage.entries.extend(before);
                match replacement {
                    Some(entries) => passage.entries.extend(entries),
                    None => passage.entries.push(Entry::Line(Line::kept(&step))),
                }
                passage.entries.extend(after);
                passage.old.end = step.end();
            }
            passages.push(passage);
        }
        passages
    }
}

/// The lines of the last of `chunks`.
fn entries(
    known: &Known,
    source: &Source,
    chunks: &[Chunk],
    place: Place,
    (old, position): (Step, Position),
    anchors: &mut usize,
) -> Result<Vec<Entry<'static>>, Diagnostic> {
    let index = chunks.len() - 1;
    let mut all = written(known, source, &chunks[index], place, false)?;
    if position == Position::At {
        let opcode = |code| gpuisa::scan(known.module.target, code).ok().map(|scan| scan.opcode);
        let heir = all.iter().position(|it| opcode(it.code) == opcode(old.bytes)).unwrap_or(0);
        all.get_mut(heir).into_iter().for_each(|it| it.model = Some(old));
    }
    let mut replaced = vec![None; index];
    replaced.push(Some(match position {
        Position::Before => old.address..old.address,
        Position::At => old.address..old.end(),
        Position::After => old.end()..old.end(),
    }));
    let mut resolver = Resolver::new(known, source.whole().text, chunks, replaced, *anchors);
    let mut lines = Vec::new();
    for written in &all {
        lines.push((written.offset, resolver.line(index, place, written, false)?));
    }
    *anchors = resolver.next_anchor;
    resolver.anchored(index, lines.into_iter().map(|(offset, line)| (offset, Entry::Line(line))))
}

/// SASS with the default control bits leaves its last barriers to the next instruction, and old code
/// does not know of them.
fn await_barriers(entries: &mut Vec<Entry>, target: gpuisa::Target) {
    let last = entries
        .iter()
        .rev()
        .find_map(Entry::line)
        .and_then(|line| gpuisa::decode(target, &line.code).ok()?.control());
    let barriers =
        last.into_iter().flat_map(|it| it.read_barrier().into_iter().chain(it.write_barrier()));
    let mask = barriers.fold(0, |mask, barrier| mask | 1 << barrier);
    let (mut no_op, control) =
        (spell::padding(target), gpuisa::sass::Control::stalling(2).with_wait_mask(mask));
    if mask != 0 && Patcher::new(target, &mut no_op).set_control(0, control).is_ok() {
        entries.push(Entry::Line(Line::new(no_op)));
    }
}
