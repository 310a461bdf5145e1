//! Places in constant banks.

use super::ur;
use crate::Register;

/// A place in a constant bank. [`c`] and [`cx`] make one.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Constant {
    /// The bank's number or, if `bindless`, that of the uniform register which names the bank.
    pub(crate) bank: u8,
    pub(crate) bindless: bool,
    offset: i32,
}

/// An operand has 24 bits for the offset. Beyond them it saturates, to a value that no field takes.
const OFFSET_LIMIT: i32 = (1 << 23) - 1;

/// `c[bank][offset]`, with the offset in bytes.
pub const fn c(bank: u8, offset: i32) -> Constant {
    let offset = match offset {
        OFFSET_LIMIT.. => OFFSET_LIMIT,
        _ if offset < -OFFSET_LIMIT => -OFFSET_LIMIT,
        _ => offset,
    };
    Constant { bank, bindless: false, offset }
}

/// `cx[UR<handle>][offset]`: in the bank that a pair of uniform registers names. 255 is `URZ`.
pub const fn cx(handle: u8, offset: i32) -> Constant {
    Constant { bindless: true, ..c(handle, offset) }
}

impl Constant {
    /// The bank of `c[bank][offset]`.
    pub const fn bank(self) -> Option<u8> {
        if self.bindless { None } else { Some(self.bank) }
    }

    /// The register of `cx[UR][offset]`: the first of the pair that names the bank.
    pub const fn handle(self) -> Option<Register> {
        if self.bindless { Some(ur(self.bank as u16)) } else { None }
    }

    /// The offset in bytes.
    pub const fn offset(self) -> i32 {
        self.offset
    }

    pub(crate) const fn pack(self) -> (u8, u32) {
        (self.bank, (self.offset << 8) as u32 | self.bindless as u32)
    }

    pub(crate) const fn unpack(bank: u8, payload: u32) -> Self {
        Self { bank, bindless: payload & 1 != 0, offset: payload as i32 >> 8 }
    }
}
