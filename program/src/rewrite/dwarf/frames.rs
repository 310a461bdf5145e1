//! Call frame tables. gimli cannot walk these: NVIDIA's numbers for registers take more than its 16 bits.

use std::collections::HashMap;

use gimli::{DwCfa, Reader as _, constants as dw};

use super::plan::{Cursor, Field, Plan};
use crate::Result;
use crate::error::{ensure, error};
use crate::model::{Place, Side};

#[derive(Clone, Copy, PartialEq)]
pub enum Dialect {
    /// `.debug_frame`
    Debug,
    /// `.eh_frame`
    Unwinding,
}

/// The size of an address, and what the size of an entry may grow by.
const WORD: usize = 8;
/// A signed distance of 32 bits from the field itself.
const RELATIVE: u8 = dw::DW_EH_PE_pcrel.0 | dw::DW_EH_PE_sdata4.0;
/// The low bits of the opcodes that have their first operand there.
const SMALL: u8 = 0x3f;

/// What the entries that share a CIE need of it.
#[derive(Clone, Copy)]
struct Common {
    step: u64,
    is_relative: bool,
}

pub fn follow<'a>(mut section: Cursor<'a>, dialect: Dialect, plan: &mut Plan<'a>) -> Result<()> {
    let (mut commons, mut last) = (HashMap::new(), None);
    while !section.is_empty() {
        let (start, (mut entry, word)) = (section.offset(), plan.unit(&mut section)?);
        if entry.is_empty() {
            continue;
        }
        let id = entry.fixed(if dialect == Dialect::Debug { word } else { 4 })?;
        let common = match dialect {
            Dialect::Debug if id.value.count_ones() < 8 * u32::from(word) => {
                plan.measure(id, entry.section, 0);
                id.value as usize
            }
            Dialect::Unwinding if id.value != 0 => {
                let common = id.offset.saturating_sub(id.value as usize);
                plan.measure(id, entry.section, common);
                common
            }
            _ => {
                last = Some(*commons.entry(start).or_insert(read_common(entry)?));
                continue;
            }
        };
        // In what `ptxas -c` writes, some of these offsets are wrong. Each function has its own CIE before it.
        let common = commons.get(&common).copied().or(last);
        follow_entry(entry, common.ok_or_else(|| error!(Damaged, "an entry has no CIE"))?, plan)?;
    }
    Ok(())
}

fn read_common(mut entry: Cursor) -> Result<Common> {
    let (version, augmentation) = (entry.rest.read_u8()?, entry.rest.read_null_terminated_slice()?);
    if version >= 4 {
        let sizes = [entry.rest.read_u8()?, entry.rest.read_u8()?];
        ensure!(sizes == [WORD as u8, 0], Refused, "its addresses are not of 64 bits");
    }
    let step = entry.leb128()?.value;
    let is_relative = *augmentation == *b"zR";
    if is_relative {
        // The data's alignment, the return address's register, and the length of what follows.
        entry.rest.skip_leb128()?;
        if version == 1 {
            entry.rest.skip(1)?
        } else {
            entry.rest.skip_leb128()?
        }
        entry.rest.skip_leb128()?;
    }
    let is_known =
        if is_relative { entry.rest.read_u8()? == RELATIVE } else { augmentation.is_empty() };
    ensure!(is_known && step != 0, Refused, "gpuisa does not know the layout of its entries");
    Ok(Common { step, is_relative })
}

fn follow_entry(mut entry: Cursor, common: Common, plan: &mut Plan) -> Result<()> {
    let size = if common.is_relative { 4 } else { WORD };
    let (address, length) = (entry.fixed(size)?, entry.fixed(size)?);
    let start = match common.is_relative {
        true => {
            let more = entry.leb128()?.value;
            entry.skip(more)?;
            follow_relative(address, plan.site(address), plan)?
        }
        false => plan.address(address)?,
    };
    let Some(start) = start else { return Ok(()) };
    plan.offset(length, Some(start), Side::End)?;

    // Places wrap around at 32 bits, which is how ptxas steps backwards.
    let (mut old, mut new) = (0u32, 0u32);
    let (mut growth, mut padding) = (0, entry.offset());
    while !entry.is_empty() {
        let (at, opcode) = (entry.offset(), entry.rest.read_u8()?);
        let advance = read_operands(&mut entry, opcode)?;
        if DwCfa(opcode) != dw::DW_CFA_nop {
            padding = entry.offset();
        }
        let Some(advance) = advance else { continue };
        old = old.wrapping_add(advance.wrapping_mul(common.step) as u32);
        // A rule holds as soon as the instruction before it has run.
        let place = plan.distance(start, old.into(), Side::Behind) as u32;
        let new_advance = u64::from(place.wrapping_sub(new)) / common.step;
        new = new.wrapping_add((new_advance * common.step) as u32);
        if new_advance != advance {
            let bytes = encode_advance(new_advance, entry.offset() - at)?;
            growth += bytes.len() - (entry.offset() - at);
            plan.splice(entry.section, at..entry.offset(), bytes);
        }
    }
    if growth != 0 {
        let no_ops = entry.offset() - padding;
        let left = no_ops.checked_sub(growth).unwrap_or(no_ops.wrapping_sub(growth) % WORD);
        plan.splice(entry.section, padding..entry.offset(), vec![dw::DW_CFA_nop.0; left]);
    }
    Ok(())
}

/// Follows a signed distance of 32 bits from `base`, unless a relocation does. Gives its old place.
fn follow_relative(field: Field, base: Place, plan: &mut Plan) -> Result<Option<Place>> {
    if let Some(target) = plan.sections.target(plan.site(field)) {
        return Ok(Some(target));
    }
    let place = plan.sections.place(base.plus((field.value as i32).into()).address);
    if let Some(place) = place {
        let [to, from] = [place, base].map(|it| plan.moves.address(it.on(Side::Label)));
        plan.set(field, (to.wrapping_sub(from) as u32).into())?;
    }
    Ok(place)
}

/// Gives how far the instruction advances, if it does.
fn read_operands(entry: &mut Cursor, opcode: u8) -> Result<Option<u64>> {
    let (numbers, has_block) = match (DwCfa(opcode & !SMALL), opcode) {
        (dw::DW_CFA_advance_loc, _) => return Ok(Some((opcode & SMALL).into())),
        (dw::DW_CFA_offset, _) => (1, false),
        (dw::DW_CFA_restore, _) => (0, false),
        (_, 0x02..=0x04) => return Ok(Some(entry.fixed(1u8 << (opcode - 2))?.value)),
        (_, 0x00 | 0x0a | 0x0b) => (0, false),
        (_, 0x06..=0x08 | 0x0d | 0x0e | 0x13 | 0x2e) => (1, false),
        (_, 0x05 | 0x09 | 0x0c | 0x11 | 0x12 | 0x14 | 0x15) => (2, false),
        // LLVM's, for a frame in another address space.
        (_, 0x30 | 0x31) => (3, false),
        (_, 0x0f) => (0, true),
        (_, 0x10 | 0x16) => (1, true),
        _ => return Err(error!(Refused, "gpuisa does not follow its {}", DwCfa(opcode))),
    };
    (0..numbers).try_for_each(|_| entry.rest.skip_leb128())?;
    if has_block {
        let length = entry.leb128()?.value;
        entry.skip(length)?;
    }
    Ok(None)
}

/// In at least `length` bytes.
fn encode_advance(advance: u64, length: usize) -> Result<Vec<u8>> {
    let (opcode, size) = match (advance, length) {
        (..0x40, 1) => (dw::DW_CFA_advance_loc.0 | advance as u8, 0),
        (..0x100, ..=2) => (dw::DW_CFA_advance_loc1.0, 1),
        (..0x1_0000, ..=3) => (dw::DW_CFA_advance_loc2.0, 2),
        (..0x1_0000_0000, _) => (dw::DW_CFA_advance_loc4.0, 4),
        _ => return Err(error!(Refused, "it cannot advance by {advance}")),
    };
    Ok([&[opcode], &advance.to_le_bytes()[..size]].concat())
}

/// `.eh_frame_hdr` lists each function's address and its entry's, as distances from itself.
pub fn follow_index(mut index: Cursor, plan: &mut Plan) -> Result<()> {
    const LAYOUT: [u8; 4] =
        [1, RELATIVE, dw::DW_EH_PE_udata4.0, dw::DW_EH_PE_datarel.0 | dw::DW_EH_PE_sdata4.0];
    let layout = index.fixed(LAYOUT.len())?;
    let is_known = layout.value == u32::from_le_bytes(LAYOUT).into();
    ensure!(is_known, Refused, "gpuisa does not know its layout");
    let (frames, count) = (index.fixed(4u8)?, index.fixed(4u8)?);
    follow_relative(frames, plan.site(frames), plan)?;
    for _ in 0..2 * count.value {
        follow_relative(index.fixed(4u8)?, plan.site(layout), plan)?;
    }
    Ok(())
}
