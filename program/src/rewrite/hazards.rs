//! Refuses an edit that adds a hazard, or mends the functions that it has changed.

use std::collections::HashMap;
use std::ops::Range;

use gpuisa::Instruction;
use gpuisa::hazard::Kind;
use gpuisa::text::{Printer, Style};

use super::edits::{Code, Known, Position, Spots};
use super::finish::{Finished, finish};
use super::report::Rewritten;
use crate::Result;
use crate::error::{ensure, error};
use crate::hazards::{Checker, Finding};
use crate::model::{Format, Function, Module, Moves, Place, Side, spell};
use crate::object::Options;

/// A cure can put a branch out of reach, and the island for that may need a cure.
const MOST_ROUNDS: usize = 4;
const CURES_SHOWN: usize = 100;
/// Raw code can be a whole library with nothing to tell its functions apart. So many words before the first edit and
/// behind the last are checked, which is twice as far as AMD's branches reach.
const RAW_REACH: u64 = 1 << 16;

/// What becomes of the [hazards](Module::hazards) of an edit.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub enum OnHazards {
    /// An edit that adds one is refused. Those that the file had do not count. SASS that states no control bits
    /// gets the stalls that it needs before it.
    #[default]
    Refuse,
    /// Each function that is edited gets the waits, no-ops and control bits that it lacks. Without an edit, all do.
    ///
    /// They also wait for LDS and for stores before a workgroup barrier, and for a load into LDS before LDS is
    /// read. Cache flushes, fences and SASS's asynchronous groups (`LDGSTS`, warpgroup matrices, TMA) stay the caller's.
    Mend,
    /// They are not looked for.
    Allow,
}

/// What is mended.
#[derive(Clone, Copy, PartialEq)]
pub enum Reach {
    Whole,
    Edited,
    /// SASS's findings in the functions that are edited, and nothing out of caution.
    Findings,
}

/// Fails if `finished` has a hazard that `old` had not.
pub fn refuse_added(
    old: &Module,
    finished: Finished,
    has_default_control: bool,
) -> Result<Rewritten> {
    if finished.edited.is_empty() {
        return Ok(finished.rewritten);
    }
    let new = reread(old, &finished.rewritten.bytes)?;
    let near = (old.format == Format::Raw).then(|| near_edits(old, &finished.moves));
    let findings = |module: &Module, places: &[Place], side: usize| match &near {
        Some(ranges) => module.excerpt(ranges[side].clone()).hazards(),
        None => findings(module, places),
    };
    let mut found = findings(&new, &moved(&finished.edited, &finished.moves), 1)?;
    if !found.is_empty() {
        drop_known(&mut found, &findings(old, &finished.edited, 0)?, &finished.moves);
    }
    let Some(first) = found.first() else { return Ok(finished.rewritten) };
    // The default waits for all that has a barrier, but cannot lengthen the stall of the old code before it.
    if has_default_control && found.iter().all(|it| it.hazard.kind == Kind::Stall) {
        return mend(old, finished, Reach::Findings);
    }
    let others = if found.len() > 1 {
        format!("{} hazards, of which the first is", found.len())
    } else {
        "a hazard".into()
    };
    Err(error!(Hazard, "the edit adds {others}: {first}"))
}

/// The addresses within reach of the edits of raw code, in the old code and in the new.
fn near_edits(old: &Module, moves: &Moves) -> [Range<u64>; 2] {
    let (section, passages) = (&old.sections[0], &moves.sections[0].passages);
    let reach = RAW_REACH * old.target.instruction_alignment() as u64;
    let first = passages.first().map_or(0, |it| it.old.start.saturating_sub(reach));
    let last = passages.last().map_or(u64::MAX, |it| it.old.end + reach);
    let mut starts = section.parts[0].steps().map(|step| step.address);
    let start = starts.find(|&it| it >= first).unwrap_or(0);
    let end = starts.find(|&it| it >= last);
    let moved = |address| moves.address(section.place(address).on(Side::Label));
    [start..end.unwrap_or(u64::MAX), moved(start)..end.map_or(u64::MAX, moved)]
}

pub fn mend(old: &Module, finished: Finished, reach: Reach) -> Result<Rewritten> {
    let Finished { mut rewritten, edited, moves } = finished;
    let mut starts = match reach == Reach::Whole {
        true => Vec::from_iter(old.functions().map(|it| it.start())),
        false => moved(&edited, &moves),
    };
    for round in 0..=MOST_ROUNDS {
        let module = reread(old, &rewritten.bytes)?;
        if starts.is_empty() || round > 0 && findings(&module, &starts)?.is_empty() {
            return Ok(rewritten);
        }
        ensure!(
            round < MOST_ROUNDS,
            Refused,
            "this cannot be mended: {}",
            findings(&module, &starts)?[0]
        );
        let (checker, known) = (Checker::new(&module)?, Known::new(&module)?);
        let (mut spots, mut anchors) = (Spots::default(), 0);
        for function in graphs_at(&checker, &starts) {
            for (place, change) in checker.mend(function, reach == Reach::Findings)? {
                let edits = [
                    (Position::Before, &change.before[..]),
                    (Position::At, change.instead.as_slice()),
                    (Position::After, &change.behind[..]),
                ];
                for (position, code) in edits.into_iter().filter(|(_, code)| !code.is_empty()) {
                    spots.add(
                        &known,
                        place,
                        position,
                        &Code::Bytes(&bytes(code)?),
                        &mut anchors,
                    )?;
                }
            }
        }
        let passages = spots.into_passages(&known);
        let Finished { rewritten: mended, moves, .. } = finish(known, passages, anchors)?;
        let notes = [cures(&module, &mended), mended.notes].concat();
        drop(checker);
        (starts, rewritten.bytes) = (moved(&starts, &moves), mended.bytes);
        rewritten.notes.extend(notes);
    }
    Ok(rewritten)
}

fn reread<'a>(old: &Module, bytes: &'a [u8]) -> Result<Module<'a>> {
    match old.format {
        Format::Raw => Ok(Module::raw(bytes, old.target)),
        _ => Module::read(bytes, Options { wave64: old.assumes_wave64, ..Options::of(old.target) }),
    }
}

fn moved(places: &[Place], moves: &Moves) -> Vec<Place> {
    places
        .iter()
        .map(|&place| Place { address: moves.address(place.on(Side::Label)), ..place })
        .collect()
}

/// The functions of the graphs that have these places, each once.
fn graphs_at<'a>(checker: &Checker<'a>, places: &[Place]) -> Vec<Function<'a>> {
    let all = checker.graphs.functions();
    let index = |&place: &Place| all.partition_point(|it| it.start() <= place).checked_sub(1);
    let mut indices = Vec::from_iter(places.iter().filter_map(index));
    indices.sort_unstable();
    indices.dedup();
    indices.into_iter().map(|index| all[index]).collect()
}

fn findings(module: &Module, places: &[Place]) -> Result<Vec<Finding>> {
    let checker = Checker::new(module)?;
    let each = graphs_at(&checker, places).into_iter().map(|function| checker.check(function));
    Ok(each.collect::<Result<Vec<_>>>()?.concat())
}

/// Takes out what is no worse than one of `old`: at the same instruction, or else at one just like it.
fn drop_known(new: &mut Vec<Finding>, old: &[Finding], moves: &Moves) {
    let mut is_left = vec![true; old.len()];
    for by_place in [true, false] {
        let key = |it: &Finding, address: u64| {
            let place = by_place.then_some((it.consumer.place.section, address));
            (it.hazard.kind, place, (!by_place).then_some(it.consumer.instruction))
        };
        let mut known = HashMap::<_, Vec<_>>::new();
        for (index, it) in old.iter().enumerate().filter(|&(index, _)| is_left[index]).rev() {
            let address = moves.find(it.consumer.place.on(Side::Instruction)).unwrap_or(u64::MAX);
            known.entry(key(it, address)).or_default().push(index);
        }
        new.retain(|it| {
            let Some(alike) = known.get_mut(&key(it, it.consumer.place.address)) else {
                return true;
            };
            let found =
                alike.iter().rposition(|&index| !it.hazard.is_worse_than(&old[index].hazard));
            found.map(|found| is_left[alike.remove(found)] = false).is_none()
        });
    }
}

fn bytes(code: &[Instruction]) -> Result<Vec<u8>> {
    let each = code.iter().map(|it| spell::bytes(it).map_err(|why| error!(Refused, "{why}")));
    Ok(each.collect::<Result<Vec<_>>>()?.concat())
}

/// A note for each instruction that mending has put in or changed.
fn cures(module: &Module, mended: &Rewritten) -> Vec<String> {
    let mut all = mended.changes.iter().flat_map(|change| {
        let added = Vec::from_iter(
            change.added().items().filter_map(|it| Some((it.address, it.decoded.ok()?))),
        );
        added.into_iter().map(|(address, instruction)| {
            let text =
                spell::instruction(Printer::new(Style::Exact).address(address), &instruction);
            // A hint is no cure: it only counts those in.
            let verb = if instruction.hint().is_some() { "adjusted" } else { "mended" };
            format!("{verb} at {}: {text}", module.describe(change.place))
        })
    });
    let mut notes = Vec::from_iter(all.by_ref().take(CURES_SHOWN));
    let more = all.count();
    notes.extend((more > 0).then(|| format!("mended in {more} more instructions")));
    notes
}
