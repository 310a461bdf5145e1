//! cuobjdump's account of `.debug_frame`, as it would be with no-ops put in.

use std::collections::HashMap;

use anyhow::{Context, Result};

use super::shown::Insertions;

/// The bytes of an entry's length, and of those and its CIE's offset.
const PREFIX: u64 = 12;
const BEFORE_ADDRESS: u64 = 20;
/// The bytes of code in one unit of an advance.
const STEP: u64 = 4;

/// `start` gives the place that a relocation at an offset in the section refers to.
pub fn shifted<'a>(
    elf: &str,
    start: impl Fn(u64) -> Option<&'a (String, u64)>,
    sizes: &HashMap<&str, u64>,
    insertions: &Insertions,
    lines: &mut Vec<String>,
) -> Result<()> {
    let table = elf.split_once("\n.section .debug_frame\n").map_or("", |(_, rest)| rest);
    let (mut entry, mut next, mut place) = (0, 0, None);
    for line in table.lines().map(str::trim).take_while(|line| !line.starts_with(".section")) {
        let last = line.split_whitespace().last().unwrap_or_default();
        if line.starts_with("length:") {
            (entry, next) = (next, next + PREFIX + last.parse::<u64>()?);
        } else if line.starts_with("address_range:") {
            let (section, at) = start(entry + BEFORE_ADDRESS).context("a frame has no function")?;
            let end = at + u64::from_str_radix(last.trim_start_matches("0x"), 16)?;
            // The last function takes in the section's padding, however much that is.
            let end =
                (sizes.get(&section[..]) != Some(&end)).then(|| insertions.label(section, end));
            lines.push(format!(
                "frame of {section} from {:#x} to {end:x?}",
                insertions.label(section, *at)
            ));
            place = Some((section, *at));
        } else if line.starts_with("DW_CFA_advance_loc") {
            let (section, at) = place.as_mut().context("an advance is in no frame")?;
            // ptxas steps backwards by wrapping around.
            *at = (*at + STEP * last.parse::<u64>()?) % (1 << 32);
            lines.push(format!("from {:#x} on:", insertions.label(section, *at)));
        } else if line.starts_with("DW_CFA") && line != "DW_CFA_nop" {
            lines.push(line.into());
        }
    }
    Ok(())
}
