//! `--at PLACE TEXT`: new text for one instruction.

use std::collections::{BTreeMap, HashSet};

use anyhow::{Context, Result, anyhow, bail, ensure};
use gpuisa::patch::Patcher;

use super::change::Change;
use super::functions::Functions;
use crate::asm::{self, Listed, Location, Setting};
use crate::diagnostic;
use crate::input::File;
use crate::input::text::Source;
use crate::options::{TargetOptions, number};

pub fn changes<'a>(
    edits: &[[String; 2]],
    functions: &Functions<'a>,
    options: &TargetOptions,
) -> Result<Vec<Change<'a>>> {
    let (mut changes, mut edited) = (BTreeMap::new(), HashSet::new());
    for [place, text] in edits {
        let site = find(place, functions)?;
        ensure!(edited.insert((site.function, site.address)), "{place} is edited twice");
        let (change, instructions) = changes.entry(site.function).or_insert_with(|| {
            let change = Change::new(functions.all[site.function]);
            let instructions = Vec::from_iter(change.old.items().map(|it| (it.address, it.bytes)));
            (change, instructions)
        });
        replace(change, instructions, site, text, functions, options)?;
    }
    Ok(changes.into_values().map(|(change, _)| change).collect())
}

/// The function that `place` is in, with that address.
fn find(place: &str, functions: &Functions) -> Result<Location> {
    let named = |name: &str| functions.named(name.trim());
    // llvm-objdump has `<name+0x8>`.
    let place = place.strip_prefix('<').and_then(|it| it.strip_suffix('>')).unwrap_or(place);
    let (start, offset) = match (named(place), place.rsplit_once('+')) {
        (Some(start), _) => (Some(start), 0),
        (None, Some((name, offset))) => {
            let start = named(name)
                .with_context(|| format!("the file has no function `{}`", name.trim()))?;
            (Some(start), address(offset.trim()).map_err(|why| anyhow!(why))?)
        }
        (None, None) => {
            let neither = |_| {
                anyhow!("`{place}` is neither a function of the file nor an address, such as 0x40")
            };
            (None, address(place.trim()).map_err(neither)?)
        }
    };
    let address = start.map_or(0, |it| it.address).saturating_add(offset);
    let mut holders = functions.all.iter().enumerate().filter(|(_, it)| {
        start.is_none_or(|start| start.section == it.section.index)
            && (it.part.address..it.part.end()).contains(&address)
    });
    match (holders.next(), holders.next()) {
        (Some((index, _)), None) => Ok(Location { address, ..functions.location(index) }),
        (Some((_, first)), Some((_, second))) => {
            bail!(
                "several sections have the address {place}: write {} or {}",
                first.place(address),
                second.place(address)
            )
        }
        (None, _) => bail!("there is no code at {place}"),
    }
}

/// With zeros before it, a number is copied from a listing, and in hex.
fn address(text: &str) -> Result<u64, String> {
    match text.as_bytes() {
        [b'0', b'0'..=b'9' | b'a'..=b'f' | b'A'..=b'F', ..] => number(&format!("0x{text}")),
        _ => number(text),
    }
}

/// `instructions` has the address and the bytes of each old one.
fn replace(
    change: &mut Change,
    instructions: &[(u64, &[u8])],
    site: Location,
    text: &str,
    functions: &Functions,
    options: &TargetOptions,
) -> Result<()> {
    let place = change.place(site.address);
    let old = instructions[..instructions.partition_point(|it| it.0 <= site.address)].last();
    let &(old_address, old_bytes) = old.with_context(|| format!("there is no code at {place}"))?;
    ensure!(
        old_address == site.address,
        "{place} is inside the instruction at {}",
        change.place(old_address)
    );

    let file = File { name: format!("<text for {place}>"), bytes: text.into() };
    let (source, locate) = (Source::new(&file), |name: &str| functions.named(name));
    let replaced = Listed::new(Some(old_address), old_bytes);
    let setting =
        Setting { locate: Some(&locate), start: Some(site), replaced, ..Setting::new(options) };
    let assembly = asm::assemble(&source, setting)?;
    diagnostic::report(&source, assembly.diagnostics)?;
    let code = match Vec::from_iter(assembly.chunks.iter().filter(|chunk| !chunk.code.is_empty()))[..]
    {
        [chunk] if chunk.address == site.address && chunk.section == site.section => &chunk.code,
        _ => bail!(
            "the text for {place} must be instructions for that place; to remove one, give a no-op"
        ),
    };

    let (offset, room) = ((site.address - change.old.address) as usize, old_bytes.len());
    ensure!(
        code.len() <= room,
        "the text for {place} does not fit: it takes {} bytes, and the old instruction {room}",
        code.len()
    );
    if code.len() == room {
        change.code[offset..][..room].copy_from_slice(code);
        return Ok(());
    }
    // The library pads with no-ops, and knows where they would do harm. It also mends the hints around
    // the site, but no other byte may change here.
    let mut padded = change.old.code.to_vec();
    let mut patcher = Patcher::new(site.target, &mut padded);
    patcher.replace(offset, code).with_context(|| format!("cannot pad the text for {place}"))?;
    change.code[offset..][..room].copy_from_slice(&padded[offset..][..room]);
    padded[offset..][..room].copy_from_slice(old_bytes);
    if padded != change.old.code {
        diagnostic::warning(format_args!(
            "an s_delay_alu counts across {place}, and now waits for another instruction"
        ));
    }
    Ok(())
}
