//! Operands in square brackets that have registers in them.

use gpuisa_tables::sass::{MODE_OF, MODES};

use super::{Constant, RZ, r, ur};
use crate::{Register, RegisterFile};

/// The number of `RZ`, and of `URZ`.
pub(crate) const ZERO: Option<u8> = Some(RZ.first as u8);

/// What stands before the square brackets of an [`Address`]. The numbers never change.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
#[non_exhaustive]
#[repr(u8)]
pub enum Space {
    /// Nothing: `[R2+UR4+0x10]`. The opcode says which memory it is.
    Memory = 0,
    /// `c[bank][R2+0x10]`
    Constant = 1,
    /// `cx[UR4][R2+0x10]`
    Bindless = 2,
    /// `a[R2+0x10]`
    Attribute = 3,
    /// `desc[UR4][R2.64+0x10]`, or `desc[UR4]` alone.
    Descriptor = 4,
    /// The same where nvdisasm does not print the descriptor. Exact text has `hidden[UR4][R2.64]`.
    Hidden = 5,
    /// `gdesc[UR4]`: the descriptor of a matrix in shared memory.
    Matrix = 6,
    /// `idesc[UR4]`: the descriptor of a tensor core's operation.
    Instruction = 7,
    /// `tmem[UR4+0x10]`
    Tensor = 8,
}

impl Space {
    /// Each space by its number, and its name in text.
    #[cfg(feature = "text")]
    pub(crate) const ALL: [(Self, &str); 9] = [
        (Self::Memory, ""),
        (Self::Constant, "c"),
        (Self::Bindless, "cx"),
        (Self::Attribute, "a"),
        (Self::Descriptor, "desc"),
        (Self::Hidden, "hidden"),
        (Self::Matrix, "gdesc"),
        (Self::Instruction, "idesc"),
        (Self::Tensor, "tmem"),
    ];

    /// The space with this number.
    pub const fn from_number(number: u8) -> Option<Self> {
        Some(match number {
            0 => Self::Memory,
            1 => Self::Constant,
            2 => Self::Bindless,
            3 => Self::Attribute,
            4 => Self::Descriptor,
            5 => Self::Hidden,
            6 => Self::Matrix,
            7 => Self::Instruction,
            8 => Self::Tensor,
            _ => return None,
        })
    }
}

/// An operand in square brackets, other than a [`Constant`]. A suffix such as `.64` is
/// the operand's, and not part of this.
///
/// ```
/// use gpuisa::sass::{at, modifier, op, r, suffix, ur};
/// use gpuisa::{Builder, Target};
///
/// let address = at(r(2)).plus(0x10).through(ur(4)).with_suffix(suffix::_64);
/// let load = Builder::new(Target::SM_90, op::LDG).modifiers(&[(modifier::E, 1)]);
/// assert_eq!(load.build((r(0), address))?.to_string(), "LDG.E R0, desc[UR4][R2.64+0x10] ;");
/// # Ok::<(), gpuisa::Error>(())
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
#[cfg_attr(feature = "defmt", derive(defmt::Format))]
pub struct Address {
    /// An index in `MODES`, or past them for one that no form takes.
    pub(crate) mode: u8,
    /// The first of its bank, base and uniform register.
    pub(crate) first: u8,
    /// The offset or, if it has a second of those, 24 bits of the offset above it.
    pub(crate) rest: u32,
}

/// The parts of an address, as text and the tables have them.
#[derive(Clone, Copy)]
pub(crate) struct Terms {
    pub space: Space,
    /// The bank, the base and the uniform register.
    pub numbers: [Option<u8>; 3],
    pub offset: i32,
}

/// `[base]`, where `base` is a register or a uniform register.
pub fn at(base: Register) -> Address {
    Terms { space: Space::Memory, numbers: [None; 3], offset: 0 }.with_register(base)
}

impl Terms {
    #[inline(always)]
    pub fn of_constant(constant: Constant) -> Self {
        Self {
            space: if constant.bindless { Space::Bindless } else { Space::Constant },
            numbers: [Some(constant.bank), None, None],
            offset: constant.offset(),
        }
    }

    pub fn pack(self) -> Address {
        let terms =
            self.numbers.iter().fold(0, |all, number| all << 1 | u8::from(number.is_some()));
        let Some(&Some(mode)) = MODE_OF.get(usize::from((self.space as u8) << 3 | terms)) else {
            return Address::MALFORMED;
        };
        let mut numbers = self.numbers.into_iter().flatten();
        Address::pack(mode, numbers.next().unwrap_or(0), numbers.next(), self.offset)
    }

    /// The same, where a sum without a register counts from `RZ` or `URZ`.
    pub fn pack_any_sum(mut self) -> Address {
        match (self.space, &mut self.numbers) {
            (Space::Tensor, [None, None, zero @ None]) | (_, [_, zero @ None, None]) => {
                *zero = ZERO
            }
            _ => {}
        }
        self.pack()
    }

    fn with_register(mut self, register: Register) -> Address {
        let [_, base, uniform] = &mut self.numbers;
        match (register.file, u8::try_from(register.first)) {
            (RegisterFile::R, Ok(number)) => *base = Some(number),
            (RegisterFile::UR, Ok(number)) => *uniform = Some(number),
            _ => return Address::MALFORMED,
        }
        self.pack()
    }
}

impl Address {
    const MALFORMED: Self = Self { mode: MODES.len() as u8, first: 0, rest: 0 };
    pub(crate) const TOO_FAR: Self = Self { first: 1, ..Self::MALFORMED };

    /// The address whose [`space`](Self::space), [`bank`](Self::bank), [`base`](Self::base),
    /// [`uniform`](Self::uniform) and [`offset`](Self::offset) have these numbers. 255 is `RZ` or `URZ`,
    /// from which a lone offset counts. Building refuses an address that no form has.
    pub fn from_parts(
        space: Space,
        bank: Option<u8>,
        base: Option<u8>,
        uniform: Option<u8>,
        offset: i32,
    ) -> Self {
        Terms { space, numbers: [bank, base, uniform], offset }.pack_any_sum()
    }

    /// The same with this register in the sum as well, or in place of the one of its file.
    pub fn with_register(self, register: Register) -> Self {
        self.changed(|terms| terms.with_register(register))
    }

    /// The same, this many bytes further.
    pub fn plus(self, bytes: i32) -> Self {
        self.changed(|terms| match terms.offset.checked_add(bytes) {
            Some(offset) => Terms { offset, ..terms }.pack(),
            None => Self::TOO_FAR,
        })
    }

    /// `desc[descriptor][…]`
    pub fn through(self, descriptor: Register) -> Self {
        self.changed(|Terms { numbers: [_, base, uniform], offset, .. }| {
            match u8::try_from(descriptor.first) {
                Ok(bank) if descriptor.file == RegisterFile::UR => {
                    Terms { space: Space::Descriptor, numbers: [Some(bank), base, uniform], offset }
                        .pack()
                }
                _ => Self::MALFORMED,
            }
        })
    }

    /// What stands before its brackets.
    pub fn space(self) -> Space {
        self.terms().space
    }

    /// The number in the first of two brackets: that of a constant bank, or of the
    /// [`handle`](Self::handle).
    pub fn bank(self) -> Option<u8> {
        self.terms().numbers[0]
    }

    /// The uniform register in the first of two brackets: a descriptor, or one that names a bank.
    pub fn handle(self) -> Option<Register> {
        self.bank().filter(|_| self.space() != Space::Constant).map(|number| ur(number.into()))
    }

    /// The register in the sum.
    pub fn base(self) -> Option<Register> {
        self.terms().numbers[1].map(|number| r(number.into()))
    }

    /// The uniform register in the sum.
    pub fn uniform(self) -> Option<Register> {
        self.terms().numbers[2].map(|number| ur(number.into()))
    }

    /// The offset in bytes.
    pub fn offset(self) -> i32 {
        self.terms().offset
    }

    /// One that no form takes stays so.
    fn changed(self, change: impl FnOnce(Terms) -> Self) -> Self {
        layout(self.mode).map_or(self, |_| change(self.terms()))
    }

    pub(crate) fn pack(mode: u8, first: u8, second: Option<u8>, offset: i32) -> Self {
        match second {
            None => Self { mode, first, rest: offset as u32 },
            Some(_) if offset << 8 >> 8 != offset => Self::TOO_FAR,
            Some(second) => Self { mode, first, rest: (offset << 8) as u32 | u32::from(second) },
        }
    }

    pub(crate) fn terms(self) -> Terms {
        let (space, [has_bank, has_base, has_uniform]) = layout(self.mode).unwrap_or_default();
        let is_pair = has_bank || has_base && has_uniform;
        let after = |is_second: bool| if is_second { self.rest as u8 } else { self.first };
        Terms {
            space: Space::from_number(space).unwrap_or(Space::Memory),
            numbers: [
                has_bank.then_some(self.first),
                has_base.then_some(after(has_bank)),
                has_uniform.then_some(after(is_pair)),
            ],
            offset: self.rest as i32 >> if is_pair { 8 } else { 0 },
        }
    }
}

/// The space of a mode, and whether it has a bank, a base and a uniform register.
pub(crate) fn layout(mode: u8) -> Option<(u8, [bool; 3])> {
    MODES.get(usize::from(mode)).copied()
}

impl core::fmt::Debug for Address {
    fn fmt(&self, f: &mut core::fmt::Formatter) -> core::fmt::Result {
        let Terms { space, numbers: [bank, base, uniform], offset } = self.terms();
        write!(f, "{space:?} bank {bank:?} base {base:?} uniform {uniform:?} offset {offset}")
    }
}
