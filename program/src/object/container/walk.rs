//! Goes down through nested containers to each member, and back up with one that has changed.

use std::cell::{Cell, OnceCell};

use super::format::{Change, Entry, Format, Holds, ensure_room_beside};
use super::identify::{self, without_padding};
use super::member::{Content, Member};
use crate::error::{ensure, error};
use crate::{Error, Result};

/// An archive of objects with compressed bundles takes 6.
const DEEPEST: usize = 16;
/// All of a file may unpack to so many bytes, and so many more for each of its own.
const ALLOWANCE: (u64, u64) = (256 << 20, 1000);

/// Calls `visitor` with each member of `file`. A lone code object or cubin is its own one member, and a
/// file that has none is an error.
///
/// One entry is unpacked at a time, and a fat binary's only if [`Member::bytes`] asks for it.
///
/// ```
/// use gpuisa_program::object::{self, Content};
///
/// # let file = include_bytes!("../../../../examples/kernels/saxpy.hsaco");
/// object::visit(file, |member| {
///     if let Content::Code(target) = member.content {
///         println!("{target}: {} bytes", member.bytes()?.len());
///     }
///     Ok::<(), gpuisa_program::Error>(())
/// })?;
/// # Ok::<(), gpuisa_program::Error>(())
/// ```
pub fn visit<E: From<Error>>(
    file: &[u8],
    mut visitor: impl FnMut(&Member) -> Result<(), E>,
) -> Result<(), E> {
    // The walk's own errors gain the names of the containers on their way up. The visitor's do not.
    let mut failure = None;
    let outcome = walk(file, &mut |member| {
        failure = visitor(member).err();
        Ok(if failure.is_some() { Step::Stop } else { Step::Next })
    });
    failure.map_or_else(|| Ok(outcome.map(drop)?), Err)
}

/// `file` with `code_object` in place of its member at `index`, which must be code for the same chip.
///
/// Each container around it is written anew, and packed as it was. Inside a host file or an archive
/// nothing can move, so there the edit is refused unless it fits. Unchanged bytes give `file` back.
pub fn replace(file: &[u8], index: usize, code_object: &[u8]) -> Result<Vec<u8>> {
    let step = walk(file, &mut |member| {
        if member.index != index {
            return Ok(Step::Next);
        } else if member.bytes()? == code_object {
            return Ok(Step::Stop);
        }
        let (old, new) = (identify::content(member.bytes()?)?, identify::content(code_object)?);
        let is_code = matches!(old, Content::Code(_) | Content::OtherChip(_));
        ensure!(is_code && old == new, Refused, "{new} cannot take the place of {old}");
        Ok(Step::Changed(code_object.into()))
    })?;
    match step {
        Step::Next => Err(error!(NotFound, "it has no member {index}")),
        Step::Stop => Ok(file.into()),
        Step::Changed(file) => Ok(file),
    }
}

enum Step {
    Next,
    Stop,
    /// Stop, and these are the new bytes of what was visited.
    Changed(Vec<u8>),
}

type Visitor<'v> = &'v mut dyn FnMut(&Member) -> Result<Step>;

struct Walk<'v> {
    visitor: Visitor<'v>,
    count: usize,
    /// Those of the entries that it is within.
    names: Vec<String>,
    /// How many more bytes may be unpacked.
    allowance: &'v Cell<u64>,
}

fn walk(file: &[u8], visitor: Visitor) -> Result<Step> {
    if !identify::is_container(file) {
        identify::ensure_may_be_code(file)?;
    }
    let allowance = &Cell::new(ALLOWANCE.0 + ALLOWANCE.1 * file.len() as u64);
    let mut walk = Walk { visitor, count: 0, names: Vec::new(), allowance };
    let step = walk.anything(file, true)?;
    let what = match identify::is_container(file) {
        true => "it holds no GPU code",
        false => "it is no code object, cubin or container",
    };
    ensure!(walk.count != 0, Unsupported, "{what}");
    Ok(step)
}

impl Walk<'_> {
    fn anything(&mut self, bytes: &[u8], may_be_hosts: bool) -> Result<Step> {
        if let Some(format) = identify::format(bytes) {
            return self.container(bytes, format);
        }
        match identify::content(bytes)? {
            Content::Other if may_be_hosts || bytes.is_empty() => Ok(Step::Next),
            content => self.member(content, &|| Ok(bytes)),
        }
    }

    fn member<'a>(
        &mut self,
        content: Content,
        unpack: &'a dyn Fn() -> Result<&'a [u8]>,
    ) -> Result<Step> {
        let names = self.names.iter().filter(|name| !name.is_empty());
        let (index, name) = (self.count, Vec::from_iter(names.map(String::as_str)).join(", "));
        ensure_room_beside(self.count)?;
        self.count += 1;
        (self.visitor)(&Member { index, name, content, unpack })
    }

    fn container(&mut self, container: &[u8], format: &Format) -> Result<Step> {
        ensure!(self.names.len() < DEEPEST, TooLarge, "its containers nest too deeply");
        let entries = (format.entries)(container)?;
        ensure_apart(&entries)?;
        for (index, entry) in entries.iter().enumerate() {
            let (cell, allowance) = (OnceCell::new(), self.allowance);
            let unpacked = || unpack(container, entry, &cell, allowance);
            self.names.push(entry.name.clone());
            let step = self.entry(entry, &unpacked).and_then(|(listed, step)| {
                let Step::Changed(new) = &step else { return Ok(step) };
                let (entries, old) = (&entries[..], unpacked()?);
                let change = Change { container, entries, index, listed, old, new };
                (format.rewrite)(&change).map(Step::Changed)
            });
            self.names.pop();
            match step {
                Ok(Step::Next) => {}
                Err(why) if !entry.name.is_empty() => {
                    return Err(why.within(entry.name.escape_debug()));
                }
                last => return last,
            }
        }
        Ok(Step::Next)
    }

    /// Also gives which of the entry's listed members the step is from.
    fn entry<'a>(
        &mut self,
        entry: &Entry,
        unpacked: &dyn Fn() -> Result<&'a [u8]>,
    ) -> Result<(usize, Step)> {
        let step = match &entry.holds {
            Holds::Container(format) => self.container(unpacked()?, format)?,
            Holds::Anything => self.anything(unpacked()?, false)?,
            Holds::AnyOrHosts => self.anything(unpacked()?, true)?,
            Holds::Listed(all) => {
                for (index, listed) in all.iter().enumerate() {
                    let bytes = || Ok(without_padding(&unpacked()?[listed.range.clone()]));
                    match self.member(listed.content.clone(), &bytes)? {
                        Step::Next => {}
                        last => return Ok((index, last)),
                    }
                }
                Step::Next
            }
        };
        Ok((0, step))
    }
}

fn unpack<'a>(
    container: &'a [u8],
    entry: &Entry,
    cell: &'a OnceCell<Result<Vec<u8>>>,
    allowance: &Cell<u64>,
) -> Result<&'a [u8]> {
    let stored = &container[entry.stored.clone()];
    let Some(packed) = entry.packed else { return Ok(stored) };
    let unpacked = cell.get_or_init(|| {
        let (size, (least, ratio)) = (packed.size, ALLOWANCE);
        let limit = format_args!("{} MiB and {ratio} times the file's size", least >> 20);
        let too_much =
            || error!(TooLarge, "unpacking {size} bytes would pass the limit of {limit}");
        allowance.set(allowance.get().checked_sub(size as u64).ok_or_else(too_much)?);
        packed.unpack(stored)
    });
    unpacked.as_deref().map_err(Error::clone)
}

/// Entries that shared their bytes would take time out of all proportion, and change together.
fn ensure_apart(entries: &[Entry]) -> Result<()> {
    let mut all = Vec::from_iter(entries.iter().map(|it| &it.stored).filter(|it| !it.is_empty()));
    all.sort_by_key(|stored| stored.start);
    ensure!(all.windows(2).all(|it| it[0].end <= it[1].start), Damaged, "its entries overlap");
    Ok(())
}
