//! A change to code in place, and the reasons to refuse one that hold for both vendors.

use super::error::Detail;
use super::sass::Control;
use crate::{Error, ErrorKind, Instruction};

/// What runs when execution comes to a diverted instruction.
///
/// The code is whole, legal instructions, such as an [`Assembler`](crate::Assembler) makes. A branch
/// in it must stay within it, or aim at its end.
#[derive(Clone, Copy, Debug)]
pub struct Detour<'a> {
    pub(crate) before: &'a [u8],
    pub(crate) keeps_original: bool,
    pub(crate) after: &'a [u8],
}

impl<'a> Detour<'a> {
    /// `before`, the instruction, and then `after`, which a branch that is taken does not reach.
    pub const fn around(before: &'a [u8], after: &'a [u8]) -> Self {
        Self { before, keeps_original: true, after }
    }

    /// `code`, and then the instruction.
    pub const fn before(code: &'a [u8]) -> Self {
        Self::around(code, &[])
    }

    /// The instruction, and then `code`.
    pub const fn after(code: &'a [u8]) -> Self {
        Self::around(&[], code)
    }

    /// `code`, and not the instruction.
    pub const fn instead(code: &'a [u8]) -> Self {
        Self { keeps_original: false, ..Self::after(code) }
    }
}

/// A replacement or a diversion, for the vendor's hooks.
pub(crate) struct Change<'a> {
    pub offset: usize,
    /// Of the instruction that is there.
    pub length: usize,
    pub detour: Detour<'a>,
    pub is_in_place: bool,
    /// Of the SASS instruction that is there.
    pub control: Option<Control>,
}

impl<'a> Change<'a> {
    pub fn new(offset: usize, detour: Detour<'a>, is_in_place: bool) -> Self {
        Self { offset, length: 0, detour, is_in_place, control: None }
    }
}

pub(crate) const PINNED: Error =
    Error::new(ErrorKind::BadSite, "the instruction reads its own address, and cannot move");

/// A patch has no room for the no-op with which an assembler avoids it.
pub(crate) fn refuse_erratum(instruction: &Instruction) -> Result<(), Error> {
    let message = "a branch would have the offset 0x3f, which this chip mishandles";
    match instruction.has_offset_erratum() {
        true => Err(Error::new(ErrorKind::OutOfReach, message)),
        false => Ok(()),
    }
}

#[cold]
pub(crate) fn no_instruction(offset: usize) -> Error {
    Error::new(ErrorKind::BadSite, "no instruction starts at offset {}")
        .with(Detail::Hex(offset as u64))
}
