//! The address of an image instruction, in registers that need not be consecutive.

use core::fmt;

use super::v;
use crate::types::error::Reason;
use crate::{Error, ErrorKind, Register, RegisterFile};

const CAPACITY: usize = 13;
/// In a longer list, each entry is a single register.
const WIDE_ENTRIES: u8 = 5;

/// The VGPRs of an image address, as in `[v4, v9, v[2:3]]`.
#[derive(Clone, Copy, Default, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct AddressList {
    /// Each entry's first register. A short list has, behind those, how many more each entry takes.
    bytes: [u8; CAPACITY],
    length: u8,
}

impl AddressList {
    /// A list of these VGPRs. Building checks that the instruction takes just so many.
    pub fn new(registers: &[Register]) -> Result<Self, Error> {
        let mut list = Self::default();
        registers
            .iter()
            .try_for_each(|&register| list.push(register))
            .map(|()| list)
            .map_err(|reason| reason.error(ErrorKind::BadOperand))
    }

    /// Its entries, in order.
    pub fn registers(&self) -> impl Iterator<Item = Register> + use<> {
        let list = *self;
        (0..list.length).map(move |index| list.entry(index))
    }

    pub(crate) fn length(&self) -> u8 {
        self.length
    }

    pub(crate) fn entry(&self, index: u8) -> Register {
        let byte = |at: u8| self.bytes.get(usize::from(at)).copied().unwrap_or(0);
        let more =
            if self.length <= WIDE_ENTRIES { byte(index.wrapping_add(WIDE_ENTRIES)) } else { 0 };
        v(byte(index).into()).span(more.wrapping_add(1))
    }

    /// Its entry, if it has just one.
    pub(crate) fn as_only_entry(&self) -> Option<Register> {
        (self.length == 1).then(|| self.entry(0))
    }

    pub(crate) fn push(&mut self, register: Register) -> Result<(), Reason> {
        let error = |message| Err(Reason::new(message));
        let end = u32::from(register.first) + u32::from(register.count);
        if register.file != RegisterFile::V || register.count == 0 || end > 256 {
            return error("an address list holds only VGPRs, up to v255");
        }
        let (index, more) = (usize::from(self.length), register.count - 1);
        let behind = self.bytes.get(index..).unwrap_or(&[]);
        if self.length >= WIDE_ENTRIES
            && (more != 0 || behind.is_empty() || behind.iter().any(|&it| it != 0))
        {
            return error("the address list is too long");
        }
        for (at, byte) in [(index + usize::from(WIDE_ENTRIES), more), (index, register.first as u8)]
        {
            self.bytes.get_mut(at).into_iter().for_each(|place| *place = byte);
        }
        self.length += 1;
        Ok(())
    }
}

impl fmt::Debug for AddressList {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        f.debug_list().entries(self.registers()).finish()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_list_gives_back_its_entries_or_is_refused() {
        let singles: [Register; CAPACITY + 1] = core::array::from_fn(|index| v(255 - index as u16));
        let ray = [v(0).span(2), v(9), v(4).span(3), v(20).span(3), v(253).span(3), v(7)];
        for entries in [&singles[..5], &singles[..6], &singles[..CAPACITY], &ray[..5]] {
            assert!(AddressList::new(entries).unwrap().registers().eq(entries.iter().copied()));
        }
        assert!(AddressList::new(&singles).is_err() && AddressList::new(&ray).is_err());
    }
}
