//! The address of an image instruction, in registers that need not be consecutive.

use super::v;
use crate::{Error, ErrorKind, Register, RegisterFile};

const CAPACITY: usize = 13;
/// Later entries are always single registers.
const WIDE_ENTRIES: usize = 5;

/// The VGPRs of an image address, as in `[v4, v9, v[2:3]]`.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct AddressList {
    firsts: [u8; CAPACITY],
    counts: [u8; WIDE_ENTRIES],
    length: u8,
}

impl AddressList {
    /// A list of these VGPRs. Building checks that the instruction takes just so many.
    pub fn new(registers: &[Register]) -> Result<Self, Error> {
        let mut list = Self::default();
        registers.iter().try_for_each(|&register| list.push(register)).map(|()| list)
    }

    /// Its entries, in order.
    pub fn registers(&self) -> impl Iterator<Item = Register> + use<> {
        let list = *self;
        (0..list.length).map(move |index| list.entry(index))
    }

    pub(super) fn length(&self) -> u8 {
        self.length
    }

    pub(super) fn entry(&self, index: u8) -> Register {
        let first = self.firsts.get(usize::from(index)).copied().unwrap_or(0);
        v(first.into()).span(self.counts.get(usize::from(index)).copied().unwrap_or(1))
    }

    /// Its entry, if it has just one.
    pub(super) fn as_only_entry(&self) -> Option<Register> {
        (self.length == 1).then(|| self.entry(0))
    }

    pub(super) fn push(&mut self, register: Register) -> Result<(), Error> {
        let error = |message| Err(Error::new(ErrorKind::BadOperand, message));
        let end = u32::from(register.first) + u32::from(register.count);
        if register.file != RegisterFile::V || register.count == 0 || end > 256 {
            return error("an address list holds only VGPRs, up to v255");
        }
        let index = usize::from(self.length);
        match (self.firsts.get_mut(index), self.counts.get_mut(index)) {
            (Some(first), Some(count)) => (*first, *count) = (register.first as u8, register.count),
            (Some(first), None) if register.count == 1 => *first = register.first as u8,
            _ => return error("the address list is too long"),
        }
        self.length += 1;
        Ok(())
    }
}
