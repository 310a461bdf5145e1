//! From a word's fixed bits to its form.

use gpuisa_tables::sass::{Isa, Shape};

use super::{LENGTH, form};
use crate::error::Detail;
use crate::{Error, ErrorKind, Flow, Form, Scan, Target};

pub(crate) fn scan(isa: &'static Isa, target: Target, code: &[u8]) -> Result<Scan, Error> {
    let (form, _) = identify(isa, target, word(code)?)?;
    let flow = form::flow(isa, form.id).unwrap_or(Flow::Next);
    Ok(Scan { length: LENGTH, opcode: form.opcode, flow })
}

#[inline]
pub(super) fn word(code: &[u8]) -> Result<u128, Error> {
    code.first_chunk()
        .map(|bytes| u128::from_le_bytes(*bytes))
        .ok_or_else(|| Error::truncated(LENGTH))
}

#[inline]
pub(super) fn identify(
    isa: &'static Isa,
    target: Target,
    word: u128,
) -> Result<(Form, &'static Shape), Error> {
    let code = isa.common.opcode.get(word);
    let first = isa.first_rows.get(code as usize).map_or(isa.rows.len(), |&first| first.into());
    let rows = isa.rows.iter().enumerate().skip(first);
    let mut siblings =
        rows.take_while(|(_, row)| u32::from(row.code) == code).filter_map(|(index, _)| {
            let form = form::nth(isa, target, index)?;
            Some((form, form::shape(isa, form.id)?))
        });
    if let Some(found) = siblings.clone().find(|(_, shape)| word & shape.fixed_mask == shape.fixed)
    {
        return Ok(found);
    }
    let variant = isa.common.variant.get(word);
    Err(match siblings.find(|(_, shape)| isa.common.variant.get(shape.fixed) == variant) {
        Some((form, _)) => {
            Error::new(ErrorKind::IllegalField, "illegal field: no form of {} has these modifiers")
                .with(Detail::Opcode(target, form.opcode))
        }
        None => Error::new(ErrorKind::UnknownOpcode, "unknown opcode {}, variant {}, on {}")
            .with(Detail::Hex(code.into()))
            .with(variant)
            .with(target),
    }
    .with_length(LENGTH))
}
