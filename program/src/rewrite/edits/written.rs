//! Assembles the text of an edit, and cuts its code into instructions.

use std::collections::HashMap;
use std::ops::Range;

use super::known::Known;
use crate::model::{Part, Place, Step};
use crate::object::Options;
use crate::source::text::Source;
use crate::source::{Assembly, Chunk, Link, Listed, Patching, Setting, assemble};
use crate::{Diagnostic, Result};

/// An instruction of new code, or bytes that are not one.
pub struct Written<'a, 'old> {
    pub offset: usize,
    pub code: &'a [u8],
    /// Its line, from its statement on. Code that is given as bytes has none.
    pub text: Range<usize>,
    pub link: Option<Link>,
    /// The old instruction that it stands for, or is a copy of.
    pub model: Option<Step<'old>>,
}

/// Fails if the text has errors.
pub fn assembled(
    known: &Known,
    source: &Source,
    start: Place,
    is_listing: bool,
    replaced: Option<Listed>,
) -> Result<Assembly> {
    let patch = Some(Patching { names: &known.names, start, is_listing, replaced });
    assemble(source, Setting { patch, ..Setting::new(Options::default()) })?.judged()
}

/// The instructions of `chunk`, which goes to `home`. In a listing, each comment must have the file's bytes.
pub fn written<'a, 'old>(
    known: &Known<'old>,
    source: &Source,
    chunk: &'a Chunk,
    home: Place,
    is_listing: bool,
) -> Result<Vec<Written<'a, 'old>>, Diagnostic> {
    let (section, target) = (&known.module.sections[home.section], known.module.target_at(home));
    let links = HashMap::<_, _>::from_iter(chunk.patch.links.iter().copied());
    let text_at = |offset: usize| {
        let statement =
            chunk.placed[..chunk.placed.partition_point(|it| it.offset() <= offset)].last();
        let line = statement.and_then(|it| source.whole().split_at(it.position()).1.lines().next());
        line.map_or(0..0, |line| line.without_comment().range())
    };

    let mut models = HashMap::new();
    for &(offset, listed) in chunk.patch.listed.iter().filter(|_| is_listing) {
        let place = section.place(listed.address.unwrap_or_default());
        if known.module.bytes_at(place, listed.bytes().len()) != Some(listed.bytes()) {
            let message = format!(
                "the file does not have this comment's bytes at {:#x}, so the listing is of another file: \
                 list this one again, or take the comment off a line that comes from elsewhere",
                place.address
            );
            return Err(Diagnostic::at(text_at(offset), message));
        }
        models.extend(
            known
                .step_at(place)
                .filter(|step| step.bytes == listed.bytes())
                .map(|step| (offset, step)),
        );
    }
    // Each label and each line of a listing starts afresh, and data stays data.
    let old_data =
        |address| section.part_at(address).filter(|part| part.is_data && part.address == address);
    let mut starts = Vec::from_iter(
        chunk.patch.labels.iter().map(|&(offset, origin)| (offset, origin.and_then(old_data))),
    );
    starts.extend(models.keys().chain(links.keys()).map(|&offset| (offset, None)));
    starts.sort_by_key(|&(offset, data)| (offset, data.is_none()));

    let (mut all, mut offset, mut data_end, mut starts) =
        (Vec::new(), 0, 0, starts.into_iter().peekable());
    while offset < chunk.code.len() {
        while let Some((_, data)) = starts.next_if(|&(start, _)| start <= offset) {
            data_end = data.map_or(data_end, |part| offset + part.code.len());
        }
        let end = starts.peek().map_or(chunk.code.len(), |&(start, _)| start);
        let (is_data, model) = (offset < data_end, models.get(&offset).copied());
        let end = if is_data { end.min(data_end) } else { end };
        let first =
            Part { is_data, ..Part::new(target, 0, &chunk.code[offset..end]) }.steps().next();
        let code = first.map_or(&chunk.code[offset..end], |step| step.bytes);
        all.push(Written {
            offset,
            code,
            text: text_at(offset),
            link: links.get(&offset).copied(),
            model,
        });
        offset += code.len();
    }
    Ok(all)
}
