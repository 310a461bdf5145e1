//! Operand codes: the numbering that every register and constant field draws on.

use bitflags::bitflags;

bitflags! {
    /// Classes of operand codes.
    #[derive(Clone, Copy, PartialEq, Eq)]
    pub struct Classes: u16 {
        /// `v0`
        const VGPR = 1;
        /// `s0`, `ttmp0`, `vcc` and the other registers that memory can fill.
        const SGPR = 1 << 1;
        /// Such a register that not every chip of the family has: `xnack_mask`.
        const UNCOMMON = 1 << 2;
        /// `m0`
        const M0 = 1 << 3;
        /// `exec` and `exec_lo`
        const EXEC = 1 << 4;
        /// `exec_hi`
        const EXEC_HI = 1 << 5;
        /// `null`
        const NULL = 1 << 6;
        /// Read-only flags, such as `src_scc`.
        const STATUS = 1 << 7;
        /// The ends of an address window, such as `src_shared_base`.
        const APERTURE = 1 << 8;
        /// `src_lds_direct`
        const LDS_DIRECT = 1 << 9;
        /// An inline constant.
        const INLINE = 1 << 10;
        /// A literal of one word.
        const LITERAL = 1 << 11;
        /// A literal of two words.
        const LITERAL64 = 1 << 12;
        /// Not an operand: it calls for an SDWA or DPP word, or it is reserved.
        const EXTENSION = 1 << 13;
        /// `a0`
        const AGPR = 1 << 14;
    }
}

/// The code of `v0`.
pub const FIRST_VGPR: u32 = 256;
/// The code of `a0`. No field holds it: a bit elsewhere turns a VGPR's code into an AGPR's.
pub const FIRST_AGPR: u32 = 512;

/// What an operand code means.
#[derive(Clone, Copy)]
pub struct Code {
    /// Its class.
    pub class: Classes,
    /// The register's number, or the constant.
    pub payload: i16,
    /// The operand's tag.
    pub tag: u8,
    /// How wide an operand can be that starts here. It is 0 for a reserved code.
    pub room: u8,
    /// The most registers that the operand names: 1 for `null`, 0 for a constant.
    pub max_count: u8,
}

/// All the codes of a family.
pub struct Codes {
    /// For each that is no vector register: its room, and its index in `runs`.
    pub(super) scalars: [[u8; 2]; FIRST_VGPR as usize],
    /// A run's codes differ only in their room, and in a payload that rises with them. These are what
    /// code 0 would mean in each.
    pub(super) runs: &'static [Code],
    /// Whether a range of vector registers may run past the last that a field can name.
    pub(super) is_open: bool,
    /// For each operand tag, its first code, or `u16::MAX`.
    pub firsts: [u16; 64],
}

impl Codes {
    /// What `code` means.
    #[inline]
    pub fn meaning(&self, code: u32) -> Code {
        if let Some(&[room, run]) = self.scalars.get(code as usize)
            && let Some(origin) = self.runs.get(usize::from(run))
        {
            return Code { payload: origin.payload.wrapping_add(code as i16), room, ..*origin };
        }
        let (class, tag) = match code < FIRST_AGPR {
            true => (Classes::VGPR, crate::tag::REGISTER),
            false => (Classes::AGPR, super::AGPR_TAG),
        };
        let number = code % FIRST_VGPR;
        let room = if number == 0 || self.is_open { u8::MAX } else { (FIRST_VGPR - number) as u8 };
        Code { class, payload: number as i16, tag, room, max_count: u8::MAX }
    }
}
