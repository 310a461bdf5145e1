//! Edits that an edited listing makes, to whole functions.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use super::known::Known;
use super::matching::{Claim, claims};
use super::ties::Tier;
use super::written::{Written, assembled, written};
use crate::error::{ensure, error};
use crate::model::{Function, Place};
use crate::rewrite::passage::{Entry, Passage};
use crate::source::text::Source;
use crate::source::{Chunk, is_label};
use crate::{Diagnostic, Result};

/// A chunk that changes something.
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
    let assembly = assembled(
        known,
        source,
        Place { section: first.section, address: first.address() },
        true,
        None,
    )?;
    let chunks = &assembly.chunks;
    ensure!(
        chunks.iter().any(|chunk| !chunk.code.is_empty()),
        NotFound,
        "{} holds no code",
        source.name
    );

    let (mut all, mut faults) = (Vec::new(), Vec::new());
    for (index, chunk) in chunks.iter().enumerate().filter(|(_, chunk)| !chunk.code.is_empty()) {
        match read(known, source, index, chunk) {
            Ok(listed) => all.extend(listed),
            Err(fault) => faults.push(fault),
        }
    }
    let mut replaced = vec![None; chunks.len()];
    all.iter().for_each(|listed| replaced[listed.index] = Some(listed.old.clone()));
    let mut tier = Tier::new(known, source.whole().text, chunks, replaced, *anchors);
    for listed in &all {
        tier.leads_to.extend(
            leads(listed, &chunks[listed.index]).map(|(offset, to)| ((listed.index, offset), to)),
        );
    }
    let mut lines = Vec::new();
    for Listed { index, home, written, claims, .. } in &all {
        let line = |(written, &claim): (&Written, &Claim)| {
            tier.line(*index, *home, written, claim == Claim::Copy)
        };
        let own = written
            .iter()
            .zip(claims)
            .map(line)
            .filter_map(|line| line.map_err(|fault| faults.push(fault)).ok());
        lines.push(Vec::from_iter(own));
    }
    source.judge(faults)?;

    *anchors += tier.anchors.len();
    let mut passages = Vec::new();
    for (listed, lines) in all.iter().zip(lines) {
        let lines = listed
            .written
            .iter()
            .zip(lines)
            .map(|(written, line)| (written.offset, Entry::Line(line)));
        let labels = labels(known, listed, &chunks[listed.index]).into_iter();
        let mut entries = Vec::from_iter(
            labels.map(|(offset, address)| (offset, Entry::Label(address))).chain(lines),
        );
        entries.sort_by_key(|&(offset, _)| offset);
        let entries = tier.anchored(listed.index, entries.into_iter());
        let entries =
            entries.map_err(|fault| source.judge(vec![fault]).expect_err("it is an error"))?;
        passages.push(Passage { section: listed.home.section, old: listed.old.clone(), entries });
    }
    Ok((passages, assembly.diagnostics.clone()))
}

/// `None` for a chunk that has the old bytes.
fn read<'a, 'old>(
    known: &Known<'old>,
    source: &Source,
    index: usize,
    chunk: &'a Chunk,
) -> Result<Option<Listed<'a, 'old>>, Diagnostic> {
    let fault = |message: &str| Diagnostic {
        is_error: true,
        message: message.into(),
        place: chunk.heading(),
    };
    let home = chunk
        .patch
        .home
        .ok_or_else(|| fault("the file has no function or section of this name"))?;
    let section = &known.module.sections[home.section];
    let function =
        section.function_at(home.address).ok_or_else(|| fault("the file has no code here"))?;
    // Text that names no function is the code of a file that has none.
    if chunk.place.is_empty()
        && has_label(known, &function)
        && (section.parts.len() > 1
            || known.module.code().nth(1).is_some()
            || chunk.patch.has_stray_name)
    {
        return Err(fault(
            "this code is in no function of the file: put the function's label before it",
        ));
    }
    let mut written = written(known, source, chunk, home, true)?;

    // A function without a label is a part of the one before it, if the listing has it.
    let mut old = home.address..function.end();
    let last = written.iter().filter_map(|it| Some(it.model?.address)).max();
    while let Some(next) =
        section.function_at(old.end).filter(|it| it.end() > old.end && !has_label(known, it))
    {
        match last {
            Some(last) if last < old.end => break,
            None if chunk.code.len() as u64 == old.end - old.start => break,
            None if (chunk.code.len() as u64) < next.end() - old.start
                || chunk.code.len() as u64 > section.end() - old.start =>
            {
                return Err(fault(
                    "a function without a label follows this one, so only the listing's comments can tell where it starts",
                ));
            }
            _ => old.end = next.end(),
        }
    }
    if chunk.patch.links.is_empty()
        && chunk.code == section.bytes_in(old.clone())
        && is_in_order(&written)
    {
        return Ok(None);
    } else if !(chunk.code.len() as u64)
        .wrapping_sub(old.end - old.start)
        .is_multiple_of(known.module.target.instruction_alignment() as u64)
    {
        return Err(fault("this function is no whole number of instructions"));
    }
    let claims = claims(known, home.section, old.clone(), &mut written);
    Ok(Some(Listed { index, home, old, written, claims }))
}

fn is_in_order(written: &[Written]) -> bool {
    written.iter().filter_map(|it| Some(it.model?.address)).is_sorted()
}

/// Whether a listing has a label for it, which tells where its code goes.
fn has_label(known: &Known, function: &Function) -> bool {
    let place = Place { section: function.section, address: function.address() };
    let names = function.parts.iter().take_while(|part| part.address == place.address);
    names
        .filter_map(|part| part.symbol.as_deref())
        .any(|name| is_label(name) && known.names.in_code(name) == Some(place))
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
fn leads(listed: &Listed, chunk: &Chunk) -> impl Iterator<Item = (usize, u64)> {
    let (labels, mut lowest) =
        (&chunk.patch.labels, HashMap::from([(chunk.code.len(), listed.old.end)]));
    for (written, address) in placed(listed) {
        if let Some(&(label, _)) =
            labels[..labels.partition_point(|it| it.0 <= written.offset)].last()
        {
            lowest.entry(label).and_modify(|it| *it = address.min(*it)).or_insert(address);
        }
    }
    lowest.into_iter()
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
        .function_at(listed.home.address)
        .map(|it| &it.parts[0]);
    let padding = head
        .filter(|it| it.symbol_size != 0)
        .map_or(u64::MAX, |it| it.address.saturating_add(it.symbol_size));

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
            _ if by_address.contains_key(&address) || address >= padding => next,
            // New lines are what has become of one that is gone.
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
