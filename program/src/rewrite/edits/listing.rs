//! Edits that an edited listing makes, to whole functions.

use std::collections::{BTreeMap, HashMap, HashSet};
use std::ops::Range;

use super::extent::{extent, has_label};
use super::goals::Resolver;
use super::known::Known;
use super::matching::{Claim, claims};
use super::written::{Written, assembled, written};
use crate::error::{ensure, error};
use crate::model::Place;
use crate::rewrite::passage::{Entry, Passage};
use crate::source::Chunk;
use crate::source::limits::ERRORS;
use crate::source::text::Source;
use crate::{Diagnostic, Result};

/// A chunk, beside the old code that it takes the place of.
struct Listed<'a, 'old> {
    index: usize,
    home: Place,
    old: Range<u64>,
    written: Vec<Written<'a, 'old>>,
    claims: Vec<Claim>,
}

/// One for each function of the listing, and the warnings about its text.
pub fn passages<'a>(
    known: &Known<'a>,
    source: &Source,
    anchors: &mut usize,
) -> Result<(Vec<Passage<'a>>, Vec<Diagnostic>)> {
    let first = known
        .module
        .functions()
        .next()
        .ok_or_else(|| error!(NotFound, "the file holds no code"))?;
    let assembly = assembled(known, source, first.start(), true, None)?;
    known.has_default_control.update(|has| has | assembly.has_default_control);
    let chunks = &assembly.chunks;
    ensure!(
        chunks.iter().any(|chunk| !chunk.code.is_empty()),
        NotFound,
        "{} holds no code",
        source.name
    );

    let filled = || chunks.iter().enumerate().filter(|(_, chunk)| !chunk.code.is_empty());
    let homes = HashSet::from_iter(filled().filter_map(|(_, chunk)| chunk.patch.home));
    // Until a chunk is read, it is taken to keep its size.
    let own_size = |it: &Chunk| (!it.code.is_empty()).then(|| it.address..it.end());
    let mut resolver = Resolver::new(
        known,
        source.whole().text,
        chunks,
        chunks.iter().map(own_size).collect(),
        *anchors,
    );
    let (mut changed, mut faults) = (Vec::new(), Vec::new());
    for (index, chunk) in filled() {
        match read(known, source, index, chunk, &homes) {
            Ok(listed) => changed.extend(
                entries(known, &listed, chunk, &mut resolver, &mut faults)
                    .map(|it| (index, listed.home, listed.old, it)),
            ),
            Err(fault) => faults.push(fault),
        }
        if faults.len() > ERRORS {
            break;
        }
    }
    let mut passages = Vec::new();
    for (index, home, old, entries) in changed {
        match resolver.anchored(index, entries.into_iter()) {
            Ok(entries) => passages.push(Passage { section: home.section, old, entries }),
            Err(fault) => faults.push(fault),
        }
    }
    source.judge(faults)?;
    *anchors = resolver.next_anchor;
    Ok((passages, assembly.diagnostics.clone()))
}

fn read<'a, 'old>(
    known: &Known<'old>,
    source: &Source,
    index: usize,
    chunk: &'a Chunk,
    homes: &HashSet<Place>,
) -> Result<Listed<'a, 'old>, Diagnostic> {
    let fault = |message: &str| Diagnostic::at(chunk.heading(), message);
    let home = chunk
        .patch
        .home
        .ok_or_else(|| fault("the file has no function or section of this name"))?;
    let (module, section) = (known.module, &known.module.sections[home.section]);
    // Text that names no function is the code of a file that has only one.
    let is_unnamed =
        chunk.place.is_empty() && (section.parts.len() > 1 || module.code().nth(1).is_some());
    let is_misnamed = chunk.patch.stray_names.first() == Some(&0)
        && !chunk.patch.labels.contains(&(0, Some(home.address)));
    if (is_unnamed || is_misnamed) && has_label(known, section, home.address) {
        return Err(fault(
            "this code is in no function of the file: put the function's label before it",
        ));
    }
    let mut written = written(known, source, chunk, home, true)?;
    let old = extent(known, chunk, home, &written, homes).map_err(|why| fault(&why))?;
    let growth = (chunk.code.len() as u64).wrapping_sub(old.end - old.start);
    if !growth.is_multiple_of(module.target.instruction_alignment() as u64) {
        return Err(fault("this function is no whole number of instructions"));
    }
    // llvm-objdump prints other bytes than a header has, where it cannot read one.
    let header = section.part_at(home.address).filter(|it| it.is_data && it.starts_kernel);
    if header.is_some_and(|it| written[0].model.is_none() && !chunk.code.starts_with(it.code)) {
        return Err(fault(
            "this does not start with the kernel's header: list the kernel with `gpuisa dis`",
        ));
    }
    let claims = claims(known, home.section, old.clone(), &mut written);
    Ok(Listed { index, home, old, written, claims })
}

/// Its lines and labels with their offsets, unless it is the old code and no other chunk refers into it.
fn entries(
    known: &Known,
    listed: &Listed,
    chunk: &Chunk,
    resolver: &mut Resolver,
    faults: &mut Vec<Diagnostic>,
) -> Option<Vec<(usize, Entry<'static>)>> {
    let is_referred_to = resolver.start(listed.index, listed.old.clone(), leads(listed, chunk));
    let labels = labels(known, listed, chunk);
    let mut is_old = !is_referred_to && labels.len() == listed.written.len();
    let mut entries = Vec::from_iter(labels.into_iter().map(|(offset, address)| {
        is_old &= address - listed.old.start == offset as u64;
        (offset, Entry::Label(address))
    }));
    for (written, &claim) in listed.written.iter().zip(&listed.claims) {
        match resolver.line(listed.index, listed.home, written, claim == Claim::Copy) {
            Ok(line) => {
                is_old &=
                    line.is_kept && line.origin == Some(listed.old.start + written.offset as u64);
                entries.push((written.offset, Entry::Line(line)));
            }
            Err(fault) => faults.push(fault),
        }
    }
    if is_old {
        resolver.leave(listed.index);
        return None;
    }
    entries.sort_by_key(|&(offset, _)| offset);
    Some(entries)
}

/// The offset of each line that stands where an old one did, with that one's address.
fn placed<'l>(
    listed: &'l Listed,
) -> impl DoubleEndedIterator<Item = (&'l Written<'l, 'l>, u64)> + Clone {
    let lines =
        listed.written.iter().zip(&listed.claims).filter(|(_, claim)| **claim == Claim::InPlace);
    lines.filter_map(|(written, _)| Some((written, written.model?.address)))
}

/// For each label's offset, the lowest old address from there to the next label.
fn leads(listed: &Listed, chunk: &Chunk) -> HashMap<usize, u64> {
    let (labels, mut lowest) =
        (&chunk.patch.labels, HashMap::from([(chunk.code.len(), listed.old.end)]));
    for (written, address) in placed(listed) {
        if let Some(&(label, _)) =
            labels[..labels.partition_point(|it| it.0 <= written.offset)].last()
        {
            lowest.entry(label).and_modify(|it| *it = address.min(*it)).or_insert(address);
        }
    }
    lowest
}

/// The offset that each old address leads to now.
fn labels(known: &Known, listed: &Listed, chunk: &Chunk) -> Vec<(usize, u64)> {
    let pinned = HashMap::<_, _>::from_iter(
        chunk.patch.labels.iter().filter_map(|&(offset, it)| Some((it?, offset))),
    );
    let lines = Vec::from_iter(placed(listed));
    let by_address =
        BTreeMap::from_iter(lines.iter().map(|&(written, address)| (address, written.offset)));
    let mut lowest_from = Vec::from_iter(lines.iter().map(|&(_, address)| address));
    (1..lines.len())
        .rev()
        .for_each(|at| lowest_from[at - 1] = lowest_from[at - 1].min(lowest_from[at]));
    let head = known.module.sections[listed.home.section]
        .function_at(listed.old.end - 1)
        .map(|it| &it.parts[0]);
    let padding = head
        .filter(|it| it.symbol_size != 0)
        .map_or(u64::MAX, |it| it.address.saturating_add(it.symbol_size));

    let section = &known.module.sections[listed.home.section];
    let follows_data = |address: u64| {
        section.part_at(address - 1).is_some_and(|it| it.is_data && it.end() == address)
    };

    let mut passed = 0;
    let label = |address: u64| {
        passed += lines[passed..].iter().take_while(|&&(_, earlier)| earlier < address).count();
        let is_crossed = lowest_from.get(passed).is_some_and(|&lowest| lowest < address);
        let next = lines.get(passed).map_or(chunk.code.len(), |(written, _)| written.offset);
        match (pinned.get(&address), by_address.range(address..).next()) {
            _ if address == listed.old.start => 0,
            (Some(&offset), _) => offset,
            // With code moved across the place, only the instruction itself stands for it.
            (_, Some((_, &offset))) if is_crossed => offset,
            _ if (by_address.contains_key(&address) || address >= padding)
                && !follows_data(address) =>
            {
                next
            }
            // New lines are what has become of one that is gone, and are no part of data.
            _ => passed
                .checked_sub(1)
                .map_or(0, |last| lines[last].0.offset + lines[last].0.code.len()),
        }
    };
    let addresses = Vec::from_iter(
        known.steps(listed.home.section, listed.old.clone()).map(|step| step.address),
    );
    addresses.iter().copied().map(label).zip(addresses.iter().copied()).collect()
}
