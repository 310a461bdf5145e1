//! Which of the old code a function of a listing takes the place of.

use std::collections::HashSet;
use std::ops::Range;

use gpuisa::amd::op::{S_CODE_END, S_NOP};
use gpuisa::sass::op::NOP;

use super::known::Known;
use super::written::Written;
use crate::model::{Part, Place, Section, Step};
use crate::source::{Chunk, is_label};

/// So many equal bytes behind an unknown label show that it was meant to be the next function's.
const TELLING_LENGTH: usize = 16;

/// It runs from `home` over each part that the chunk has a label or lines of. The parts behind those stay
/// as they are. `homes` has those of all chunks.
pub fn extent(
    known: &Known,
    chunk: &Chunk,
    home: Place,
    written: &[Written],
    homes: &HashSet<Place>,
) -> Result<Range<u64>, String> {
    let section = &known.module.sections[home.section];
    let pinned =
        HashSet::<u64>::from_iter(chunk.patch.labels.iter().filter_map(|&(_, origin)| origin));
    let mut listed = Vec::from_iter(
        written.iter().enumerate().filter_map(|(index, it)| Some((it.model?.address, index))),
    );
    listed.sort_unstable();
    let starts_late = written.first().is_some_and(|it| it.model.is_some())
        && listed.first().is_some_and(|&(address, _)| address > home.address);
    if chunk.patch.is_dumped && starts_late {
        return Err("this lacks its first lines, as `--start-address` leaves it: list the whole \
            function, and with `gpuisa dis` if they are to be removed"
            .into());
    }
    let lines_in = |part: &Part| {
        let [first, end] = [part.address, part.end()]
            .map(|at| listed.partition_point(|&(address, _)| address < at));
        &listed[first..end]
    };

    let is_longer = |end: u64| chunk.code.len() as u64 > end - home.address;
    let lacks = |name: &str| {
        format!("this lacks the label `{}`: keep it, even without its lines", name.escape_debug())
    };

    let function = section.part_at(home.address).map(|part| part.function);
    let parts = &section.parts[section.parts.partition_point(|part| part.end() <= home.address)..];
    let (mut end, mut last_line, mut lacking) = (home.address, None, None);
    for part in parts.iter().filter(|part| !part.code.is_empty()) {
        let (lines, is_own) = (lines_in(part), Some(part.function) == function);
        let (is_labelled, size) =
            (has_label(known, section, part.address), part.end() - home.address);
        let is_listed = if end == home.address {
            true
        } else if homes.contains(&section.place(part.address)) {
            break;
        } else if is_own {
            pinned.contains(&part.address) || !lines.is_empty() || !is_labelled
        } else if !listed.is_empty() {
            // cuobjdump has no label for a subroutine. A few lines of another function are only copies.
            let come_last = lines.iter().all(|&(_, index)| Some(index) > last_line);
            come_last && 2 * lines.len() > part.steps().count()
        } else if is_labelled || !is_longer(end) {
            false
        } else if chunk.code.len() as u64 >= size {
            true
        } else {
            return Err("only comments can tell where the function without a label starts".into());
        };
        match (is_listed, lacking) {
            (true, Some(name)) => return Err(lacks(name)),
            (true, None) => {
                end = part.end();
                last_line = last_line.max(lines.iter().map(|&(_, index)| index).max());
            }
            (false, _) if is_own => lacking = lacking.or(part.symbol.as_deref()),
            (false, _) => break,
        }
    }
    // Without comments, nothing tells new lines from those that the label had.
    if let Some(name) = lacking.filter(|_| listed.is_empty() && is_longer(end)) {
        return Err(lacks(name));
    }

    let next =
        &section.bytes_in(end..section.end())[..TELLING_LENGTH.min((section.end() - end) as usize)];
    let is_left = end < section.end() && listed.is_empty() && !homes.contains(&section.place(end));
    let is_behind = |&offset: &usize| {
        offset != 0
            && (offset as u64 == end - home.address || chunk.code[offset..].starts_with(next))
    };
    if is_left && chunk.patch.stray_names.iter().any(is_behind) {
        let name = known.module.describe(section.place(end));
        return Err(format!(
            "this has a label that the file does not, where {name} would start: a new label starts with .L"
        ));
    }
    // Dead code may follow the last instruction, but a listing that has lost that one is cut short.
    let last = known.steps(home.section, home.address..end).filter(|step| !is_padding(step)).last();
    let steps = || {
        written.iter().flat_map(|it| Part::new(known.module.target_at(home), 0, it.code).steps())
    };
    let keeps = |last: Step| match listed.is_empty() {
        true => steps().any(|step| step.bytes == last.bytes),
        false => listed.binary_search_by_key(&last.address, |&(address, _)| address).is_ok(),
    };
    if last.is_some_and(|last| is_final(&last) && !keeps(last))
        && !steps().filter(|step| !is_padding(step)).last().is_some_and(|it| is_final(&it))
    {
        return Err("this code would run past its end: list the whole function".into());
    }
    Ok(home.address..end)
}

fn is_padding(step: &Step) -> bool {
    step.bytes.iter().all(|&byte| byte == 0)
        || step.scan.is_none_or(|it| [S_NOP, S_CODE_END, NOP].contains(&it.opcode))
}

fn is_final(step: &Step) -> bool {
    step.scan.is_some_and(|it| !it.flow.goes_on())
}

/// Whether a listing has a label for `address`, which tells where its code goes.
pub fn has_label(known: &Known, section: &Section, address: u64) -> bool {
    let here = section.parts[section.parts.partition_point(|part| part.address < address)..].iter();
    let mut names =
        here.take_while(|part| part.address == address).filter_map(|part| part.symbol.as_deref());
    names.any(|name| is_label(name) && known.names.in_code(name) == Some(section.place(address)))
}
