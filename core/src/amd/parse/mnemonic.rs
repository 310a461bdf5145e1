//! Reading a mnemonic, with its suffixes.

use gpuisa_tables::amd::{Effects, Isa, SlotTraits, Suffix};

use crate::amd::build::Request;
use crate::amd::form;
use crate::amd::print::ALTERNATIVE;
use crate::types::target;
use crate::types::text::cursor::Cursor;
use crate::{Argument, Builder, Error, ErrorKind, Opcode, Target};

/// A mnemonic, as read.
#[derive(Clone, Copy)]
pub(super) struct Operation {
    pub opcode: Opcode,
    suffix: Option<Suffix>,
    alternative: bool,
}

impl Operation {
    pub fn request<'a>(self, target: Target, operands: &'a [Argument]) -> Request<'a> {
        let Self { opcode, suffix, alternative } = self;
        Request {
            builder: Builder::new(target, opcode),
            operands,
            suffix,
            alternative,
            validated: true,
        }
    }
}

/// Takes a mnemonic. It is nearly always a whole token.
pub(super) fn mnemonic(isa: &Isa, target: Target, cursor: &mut Cursor) -> Result<Operation, Error> {
    let token = cursor.peek_token();
    let Some(operation) = operation_named(isa, token) else {
        return rare_mnemonic(isa, target, cursor);
    };
    cursor.advance(token.len());
    Ok(operation)
}

#[cold]
fn rare_mnemonic(isa: &Isa, target: Target, cursor: &mut Cursor) -> Result<Operation, Error> {
    let (start, word) = (cursor.position(), cursor.word().as_bytes());
    if word.is_empty() {
        return Err(cursor.error("expected an instruction"));
    }
    let (name, alternative) =
        word.strip_suffix(ALTERNATIVE.as_bytes()).map_or((word, false), |name| (name, true));
    match operation_named(isa, name).or_else(|| internally_named(isa, name)) {
        Some(operation) => Ok(Operation { alternative, ..operation }),
        None => Err(unknown_mnemonic(target, split_suffix(word).0).at(cursor.since(start))),
    }
}

/// llvm-mc also takes the names that it has for a vector operation's variants, such as `v_add_f16_t16` and
/// `v_mov_b32_e32`, and a suffix behind them. Those names say nothing of the encoding.
fn internally_named(isa: &Isa, word: &[u8]) -> Option<Operation> {
    let (variant, suffix) = split_suffix(word);
    let of_halves = variant.strip_suffix(b"_t16").or_else(|| variant.strip_suffix(b"_fake16"));
    let name = of_halves.unwrap_or_else(|| split_suffix(variant).0);
    // A name that is only for VOP3 is an alias, and has no variants.
    let (opcode, false) = form::opcode_named(isa, name)? else { return None };
    let (_, shape) = form::shapes_of(isa, opcode).next()?;
    let has_half = shape.operands().any(|slot| slot.is(SlotTraits::HALF));
    let has_variants = shape.effects().contains(Effects::VALU) && (has_half || of_halves.is_none());
    has_variants.then_some(Operation { opcode, suffix, alternative: false })
}

fn operation_named(isa: &Isa, word: &[u8]) -> Option<Operation> {
    let (name, suffix) = split_suffix(word);
    let (opcode, is_long) = form::opcode_named(isa, name)?;
    let suffix = match suffix {
        None | Some(Suffix::E64) if is_long => Some(Suffix::E64),
        _ if is_long => return None,
        any => any,
    };
    Some(Operation { opcode, suffix, alternative: false })
}

fn split_suffix(word: &[u8]) -> (&[u8], Option<Suffix>) {
    // Comparing words ignores letter case at no cost.
    const LOWER_CASE: u64 = 0x2020_2020_2020_2020;
    let short = || word.iter().fold(0, |tail: u64, &byte| tail >> 8 | u64::from(byte) << 56);
    let tail = word.last_chunk().map_or_else(short, |tail| u64::from_le_bytes(*tail));
    let suffixes = [Suffix::E32, Suffix::E64, Suffix::Sdwa, Suffix::E64Dpp, Suffix::Dpp];
    let split = suffixes.into_iter().find_map(|suffix| {
        let (text, length) = suffix.padded();
        let spare = 64 - 8 * length as u32;
        let matches = (tail ^ u64::from_le_bytes(*text).wrapping_shl(spare)).wrapping_shr(spare)
            & !LOWER_CASE
            == 0;
        let name = word.get(..word.len().checked_sub(length)?).filter(|_| matches)?;
        Some((name, Some(suffix)))
    });
    split.unwrap_or((word, None))
}

#[cold]
fn unknown_mnemonic(target: Target, name: &[u8]) -> Error {
    let has_it = |other: &Target| match other.isa() {
        Some(target::Isa::Amd(isa)) => form::opcode_named(isa, name)
            .is_some_and(|(opcode, _)| form::supports(isa, *other, opcode)),
        _ => false,
    };
    match target.nearest(has_it) {
        Some(other) => {
            Error::new(ErrorKind::NotOnTarget, "{} does not have this instruction; {} does")
                .with(target)
                .with(other)
        }
        None => Error::new(ErrorKind::UnknownMnemonic, "unknown instruction"),
    }
}
