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

/// A family has fewer runs of codes.
const RUNS: usize = 56;
const UNROLLED: usize = if super::HAS_AMPLE_MEMORY { FIRST_AGPR as usize } else { 0 };

/// All the codes of a family.
pub struct Codes {
    /// For each, its run: the codes that differ only in a payload that rises with the code.
    runs: [u8; FIRST_AGPR as usize],
    /// What code 0 would be in each run.
    origins: [u64; RUNS],
    /// What the runs give for each code, where there is memory to spare each operand that second load.
    unrolled: [u64; UNROLLED],
    /// The room of each code that is no vector register.
    rooms: [u8; FIRST_VGPR as usize],
    /// Whether a range of vector registers may run past the last that a field can name.
    is_open: bool,
    /// For each operand tag, its first code, or `u16::MAX`.
    pub firsts: [u16; 64],
}

impl Codes {
    /// From the codes below the vector registers.
    pub const fn new(
        scalars: &[Code; FIRST_VGPR as usize],
        firsts: [u16; 64],
        is_open: bool,
    ) -> Self {
        let mut codes = Self {
            runs: [0; _],
            origins: [0; _],
            unrolled: [0; _],
            rooms: [0; _],
            is_open,
            firsts,
        };
        let mut index = 0;
        while index < codes.runs.len() {
            let code = if index < scalars.len() {
                codes.rooms[index] = scalars[index].room;
                scalars[index]
            } else {
                vector(index as u32, is_open)
            };
            let origin = pack(code).wrapping_sub((index as u64) << 32);
            let mut run = 0;
            while codes.origins[run] != origin && codes.origins[run] != 0 {
                run += 1;
            }
            (codes.runs[index], codes.origins[run]) = (run as u8, origin);
            if index < codes.unrolled.len() {
                codes.unrolled[index] = codes.in_run(index, Filter::ALL);
            }
            index += 1;
        }
        codes
    }

    /// The bits of the operand that `code` names in a lane, unless some of [`DOUBTS`] are left in them.
    #[inline(always)]
    pub fn filtered(&self, code: u16, filter: Filter) -> u64 {
        let code = usize::from(code) % self.runs.len();
        match self.unrolled.get(code) {
            Some(bits) => bits & filter.0 as u64,
            None => self.in_run(code, filter),
        }
    }

    #[inline(always)]
    const fn in_run(&self, code: usize, filter: Filter) -> u64 {
        let run = self.runs[code] as usize;
        let origin = self.origins[if run < RUNS { run } else { RUNS - 1 }];
        (origin & filter.0 as u64).wrapping_add((code as u64) << 32)
    }

    /// What `code` means.
    #[inline]
    pub fn meaning(&self, code: u32) -> Code {
        if code >= FIRST_VGPR {
            return vector(code, self.is_open);
        }
        let bits = self.filtered(code as u16, Filter::ALL);
        Code {
            class: Classes::from_bits_retain((bits >> 16) as u16 & (NO_ROOM_FOR_TWO - 1)),
            payload: (bits >> 32) as i16,
            tag: bits as u8 & !NO_ROOM_FOR_MORE,
            room: self.rooms[code as usize],
            max_count: (bits >> 8) as u8,
        }
    }
}

#[inline]
const fn vector(code: u32, is_open: bool) -> Code {
    let (class, tag) = match code < FIRST_AGPR {
        true => (Classes::VGPR, crate::tag::REGISTER),
        false => (Classes::AGPR, super::AGPR_TAG),
    };
    let number = code % FIRST_VGPR;
    let room = if number == 0 || is_open { u8::MAX } else { (FIRST_VGPR - number) as u8 };
    Code { class, payload: number as i16, tag, room, max_count: u8::MAX }
}

/// In the place of [`Classes::AGPR`], which no packed code has.
const NO_ROOM_FOR_TWO: u16 = 1 << 14;
/// Above the tag.
const NO_ROOM_FOR_MORE: u8 = 1 << 7;
/// Below that: `v128` or above, which in a 16-bit operand is a high half.
const UPPER_VGPR: u8 = 1 << 6;
const WIDEST: u8 = 32;

/// Where a packed code has its traits.
pub const DOUBTS: u32 = 0xffff_0000 | (NO_ROOM_FOR_MORE | UPPER_VGPR) as u32;

/// A code in the bit layout of an operand, with a mask in place of its count and with traits in place
/// of its flags: its class, and whether few registers follow it.
const fn pack(Code { class, payload, tag, room, max_count }: Code) -> u64 {
    // Masking a count gives 1 only where the count is 1.
    let room = if max_count == 1 { 1 } else { room };
    let traits = class.bits() | if room < 2 { NO_ROOM_FOR_TWO } else { 0 };
    let is_upper = class.contains(Classes::VGPR) && payload >= 128;
    let tag = tag
        | if room < WIDEST { NO_ROOM_FOR_MORE } else { 0 }
        | if is_upper { UPPER_VGPR } else { 0 };
    (payload as u64) << 32 | (traits as u64) << 16 | (max_count as u64) << 8 | tag as u64
}

/// Makes an operand of a packed code, and leaves in it the traits that a lane cannot vouch for.
/// Its sign extends over the payload.
#[derive(Clone, Copy)]
pub struct Filter(i32);

impl Filter {
    /// For a lane without an operand.
    pub const EMPTY: Self = Self(0);
    const ALL: Self = Self(-1);

    /// For a lane of `count` registers that accepts these classes.
    pub const fn new(accepts: Classes, count: u8) -> Self {
        let refused = !accepts.difference(Classes::LITERAL64).bits() & (NO_ROOM_FOR_TWO - 1);
        let doubts = refused | if count == 2 { NO_ROOM_FOR_TWO } else { 0 };
        let tag = !UPPER_VGPR & if count > 2 { u8::MAX } else { !NO_ROOM_FOR_MORE };
        Self(i32::MIN | (doubts as i32) << 16 | (count as i32) << 8 | tag as i32)
    }

    /// The same for a field in which the upper VGPRs stand for high halves.
    pub const fn of_halves(self) -> Self {
        Self(self.0 | UPPER_VGPR as i32)
    }
}
