//! Kernels whose arguments are preloaded. Firmware that does so starts them 256 bytes after their entry.

use std::collections::BTreeSet;
use std::ops::Range;

use gpuisa::amd::kernel::field;

use super::padding::is_padding;
use crate::Result;
use crate::error::ensure;
use crate::model::{Format, Module, Moves, Place, Side};
use crate::object::amd::launches;
use crate::object::amd::metadata::Metadata;

const PROLOGUE: i64 = 256;

/// The entry of each, in order.
pub fn entries(module: &Module) -> Result<Vec<Place>> {
    if !matches!(module.format, Format::Relocatable | Format::Linked) {
        return Ok(Vec::new());
    }
    let mut all = launches(module, &Metadata::default())?;
    all.retain(|it| it.descriptor.get(field::USER_SGPR_KERNARG_PRELOAD_LENGTH) > Some(0));
    let places = all.iter().filter_map(|launch| module.symbols[launch.symbol].place);
    let has_body = |&entry: &Place| {
        let function = module.sections[entry.section].function_at(entry.address);
        function.is_some_and(|it| it.end() - entry.address > PROLOGUE as u64)
    };
    Ok(BTreeSet::from_iter(places).into_iter().filter(has_body).collect())
}

/// The addresses of the padding that ends the prologue at `entry`.
pub fn padding(module: &Module, entry: Place) -> Range<u64> {
    let (code, target) =
        (module.bytes_at(entry, PROLOGUE as usize).unwrap_or_default(), module.target);
    let mut starts = gpuisa::instructions(target, code).map(|(offset, _)| offset);
    let start = starts.find(|&offset| is_padding(target, &code[offset..])).unwrap_or(code.len());
    entry.address + start as u64..entry.address + code.len() as u64
}

/// Refuses an edit for which that padding did not have room.
pub fn ensure_kept(module: &Module, entries: &[Place], moves: &Moves) -> Result<()> {
    for &entry in entries {
        let distance = |place: Place| moves.distance(place.on(Side::Label));
        ensure!(
            distance(entry) == distance(entry.plus(PROLOGUE)),
            Refused,
            "the code at {} would move, and firmware that preloads the kernel's arguments starts there",
            module.describe(entry.plus(PROLOGUE))
        );
    }
    Ok(())
}
