//! From passages to the new file.

use gpuisa::Vendor;

use super::draft::Draft;
use super::edits::Known;
use super::follow::Follower;
use super::passage::Passage;
use super::report::{self, Rewritten};
use super::{amd, cubin, dwarf, layout, relocations, tables};
use crate::Result;
use crate::model::{Added, Edited, Format, Module, Moves, Place, SectionMoves, Side};
use crate::object::elf::Image;

pub struct Finished {
    pub rewritten: Rewritten,
    /// The old start of each function that is edited.
    pub edited: Vec<Place>,
    pub moves: Moves,
}

pub fn finish<'a>(
    known: Known<'a>,
    passages: Vec<Passage<'a>>,
    anchor_count: usize,
) -> Result<Finished> {
    let (module, mut anchors) = (known.module, vec![(0, 0); anchor_count]);
    let mut drafts = drafts(&known, passages, &mut anchors)?;
    let mut image = Image::new(module);
    let mut moves = Moves { sections: Vec::new() };
    for (section, draft) in module.sections.iter().zip(&mut drafts) {
        moves.sections.push(match draft {
            Some(draft) => {
                layout::lay_out(&known, section, draft, &anchors)?;
                image.replace(section.index, std::mem::take(&mut draft.code));
                std::mem::take(&mut draft.moves)
            }
            None => SectionMoves { old_address: section.address, ..SectionMoves::default() },
        });
    }

    // Resources come first, since a note that grows moves all that follows it.
    let edited = edited(module, &drafts, &moves, &image);
    let (mut notes, header_fields) = match module.format {
        Format::Raw => Default::default(),
        Format::Cubin => (cubin::grant(module, &edited, &mut image)?, Vec::new()),
        _ => amd::resources::grant(module, &edited, &mut image).map(|it| (it.report, it.fields))?,
    };
    for (section, address) in moves.sections.iter_mut().zip(image.addresses()?) {
        section.new_address = address;
    }

    let bases = amd::bases(module, &moves, &image);
    let follower = Follower { known: &known, moves: &moves, anchors: &anchors, bases };
    follower.check_obstacles()?;
    amd::preload::ensure_kept(module, &known.preloading, &moves)?;
    for section in module.code() {
        follower.follow(section, drafts[section.index].as_ref(), &mut image)?;
    }
    let new_relocations = follower.relocations(&drafts, &mut image)?;
    relocations::write(&known.relocations, &new_relocations, &mut image);
    tables::follow(module, &moves, &mut image)?;
    dwarf::follow(module, &moves, &mut image)?;
    match module.format {
        Format::Raw => {}
        Format::Cubin => notes.extend(cubin::follow(module, &edited, &moves, &mut image)?),
        _ => amd::headers::follow(module, &moves, header_fields, &mut image)?,
    }

    let mut changes = Vec::new();
    for (section, draft) in module.sections.iter().zip(drafts) {
        let (moves, code) = (&moves.sections[section.index], image.bytes(section.index));
        changes.extend(
            draft
                .into_iter()
                .flat_map(|draft| report::changes(&known, section, &draft, moves, code)),
        );
    }
    // The file is about to be in memory a third time.
    drop(new_relocations);
    let references = { known }.references;
    let bytes = image.write()?;
    if module.format == Format::Cubin && !edited.is_empty() {
        cubin::ensure_calls_return(module, &references, &bytes)?;
    }
    let edited = edited.iter().map(|it| it.function.start()).collect();
    Ok(Finished { rewritten: Rewritten { bytes, changes, notes }, edited, moves })
}

/// By section. In a linked file, code that is not edited can branch to code that is.
fn drafts<'a>(
    known: &Known<'a>,
    mut passages: Vec<Passage<'a>>,
    anchors: &mut [(usize, u64)],
) -> Result<Vec<Option<Draft>>> {
    let module = known.module;
    passages.sort_by_key(|passage| (passage.section, passage.old.start));
    for passage in passages.iter_mut().filter(|_| module.target.vendor() == Vendor::Amd) {
        let old = Vec::from_iter(known.steps(passage.section, passage.old.clone()));
        amd::mend_hints(
            module.target_at(module.sections[passage.section].place(passage.old.start)),
            &old,
            passage,
        );
    }
    let (may_branch_across, mut passages) =
        (module.format == Format::Linked && !passages.is_empty(), passages.into_iter().peekable());
    let draft = |section: &crate::model::Section| {
        let own = Vec::from_iter(std::iter::from_fn(|| {
            passages.next_if(|it| it.section == section.index)
        }));
        (!own.is_empty() || may_branch_across && section.is_code())
            .then(|| Draft::new(known, section, own, anchors))
            .transpose()
    };
    module.sections.iter().map(draft).collect()
}

/// Each function in which an instruction has come, gone, moved or changed.
fn edited<'a>(
    module: &'a Module,
    drafts: &[Option<Draft>],
    moves: &Moves,
    image: &Image,
) -> Vec<Edited<'a>> {
    let mut all = Vec::<Edited>::new();
    for (section, draft) in module.sections.iter().zip(drafts) {
        let moves = &moves.sections[section.index];
        for (passage, lines) in
            moves.passages.iter().zip(draft.iter().flat_map(|draft| &draft.lines))
        {
            let is_same = lines.len() == passage.stops.len()
                && lines.iter().all(|it| it.is_kept)
                && lines.is_sorted_by_key(|it| it.origin);
            let first = (!is_same).then_some((section.address + passage.old.start, None));
            for (near, line) in first
                .into_iter()
                .chain(lines.iter().filter(|it| !it.is_kept).map(|it| (it.near, Some(it))))
            {
                let Some(function) = section.function_at(near) else { continue };
                if all.last().is_none_or(|it| it.function.start() != function.start()) {
                    all.push(Edited { function, added: Vec::new() });
                }
                let added = line
                    .filter(|_| section.part_at(near).is_some_and(|it| !it.is_data))
                    .and_then(|line| {
                        let offset = moves.laid_out(line.bytes.start, Side::Instruction);
                        let instruction = gpuisa::decode(
                            function.target(),
                            image.bytes(section.index).get(offset as usize..)?,
                        )
                        .ok()?;
                        Some(Added {
                            instruction,
                            near: section.place(near),
                            is_changed: line.origin.is_some(),
                            offset,
                        })
                    });
                all.last_mut()
                    .into_iter()
                    .zip(added)
                    .for_each(|(edited, added)| edited.added.push(added));
            }
        }
    }
    all
}
