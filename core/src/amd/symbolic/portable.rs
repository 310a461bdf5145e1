//! Operands that mean the same on every target, and whose numbers each target picks.

use gpuisa_tables::amd::{KERNELS, NUMBERED_SYMBOLS};
use gpuisa_tables::symbols::{Numbered, Symbols};
use gpuisa_tables::{DEPENDENCY_NAMES, HARDWARE_REGISTER_NAMES, MESSAGE_NAMES};

use crate::types::numbers::{constants, numbered};
use crate::types::target::Isa;
use crate::{Argument, Error, ErrorKind, Target};

numbered! {
    /// A register for [`hwreg`]. See [`hw_reg`](crate::amd::hw_reg).
    HardwareRegister(u8)
}

numbered! {
    /// A message for [`sendmsg`], with its operation. See [`msg`](crate::amd::msg).
    Message(u8)
}

numbered! {
    /// A counter for [`depctr`]. See [`dependency`](crate::amd::dependency).
    Dependency(u8)
}

constants! {
    /// Hardware registers, for [`hwreg`].
    hw_reg: HardwareRegister from for_each_amd_hardware_register
}

constants! {
    /// Messages, for [`sendmsg`]. One that takes an operation has a constant for each.
    msg: Message from for_each_amd_message
}

constants! {
    /// The counters of [`depctr`].
    dependency: Dependency from for_each_amd_dependency
}

impl HardwareRegister {
    /// Its name in text, without `HW_REG_`.
    pub fn name(self) -> Option<&'static str> {
        HARDWARE_REGISTER_NAMES.get(usize::from(self.0)).copied()
    }
}

impl Message {
    /// Its name in text without `MSG_`, and then that of any operation.
    pub fn name(self) -> Option<&'static str> {
        MESSAGE_NAMES.get(usize::from(self.0)).copied()
    }
}

impl Dependency {
    /// Its name in text, without `depctr_`.
    pub fn name(self) -> Option<&'static str> {
        DEPENDENCY_NAMES.get(usize::from(self.0)).copied()
    }
}

/// An operand whose number depends on the target. It stands among [`Arguments`](crate::Arguments).
///
/// ```
/// use gpuisa::amd::{byte_offset, hw_reg, hwreg, op::*, s};
/// use gpuisa::{Target, build};
///
/// let read = build(Target::GFX900, S_GETREG_B32, (s(0), hwreg(hw_reg::MODE, 0, 4)))?;
/// assert_eq!(read.to_string(), "s_getreg_b32 s0, hwreg(HW_REG_MODE, 0, 4)");
/// let load = build(Target::GFX700, S_LOAD_B32, (s(2), s(0).span(2), byte_offset(16)))?;
/// assert_eq!(load.to_string(), "s_load_dword s2, s[0:1], 0x4");
/// # Ok::<(), gpuisa::Error>(())
/// ```
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Portable(Meaning);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
enum Meaning {
    Bits {
        register: HardwareRegister,
        offset: u32,
        size: u32,
    },
    Message {
        message: Message,
        stream: u32,
    },
    /// By each counter's number. The last place is for those that are not assigned.
    Dependencies([Option<u8>; DEPENDENCY_NAMES.len() + 1]),
    ByteOffset(i64),
}

/// `size` bits of a hardware register, from bit `offset` on, for `s_getreg_b32` and `s_setreg_b32`.
pub const fn hwreg(register: HardwareRegister, offset: u32, size: u32) -> Portable {
    Portable(Meaning::Bits { register, offset, size })
}

/// The operand of `s_sendmsg`. Only a geometry message has a `stream` other than 0.
pub const fn sendmsg(message: Message, stream: u32) -> Portable {
    Portable(Meaning::Message { message, stream })
}

/// The operand of `s_waitcnt_depctr`, which waits until these counters are down to their counts.
pub fn depctr(counts: &[(Dependency, u8)]) -> Portable {
    let mut all = [None; _];
    for &(counter, count) in counts {
        if let Some(place) = all.get_mut(usize::from(counter.0).min(DEPENDENCY_NAMES.len())) {
            *place = Some(place.map_or(count, |earlier: u8| earlier.min(count)));
        }
    }
    Portable(Meaning::Dependencies(all))
}

/// A scalar load's offset in bytes. A plain number is the field's own, which counts words before gfx8.
pub const fn byte_offset(bytes: i64) -> Portable {
    Portable(Meaning::ByteOffset(bytes))
}

impl Portable {
    /// The number that it is on `target`, for a slice of arguments or a patch. An error names the operand
    /// at `index`.
    pub fn argument(self, target: Target, index: usize) -> Result<Argument, Error> {
        self.number(target).map(Argument::from).map_err(|error| error.at_operand(index))
    }

    /// The same as a plain number.
    pub fn number(self, target: Target) -> Result<i64, Error> {
        const NOT_AMD: Error = bad("only AMD has this operand");
        let Isa::Amd(isa) = target.require_isa()? else { return Err(NOT_AMD) };
        let numbered = NUMBERED_SYMBOLS.get(usize::from(isa.number)).ok_or(NOT_AMD)?;
        let column = Column { target, symbols: isa.symbols, numbered };
        match self.0 {
            Meaning::Bits { register, offset, size } => column.bits(register, offset, size),
            Meaning::Message { message, stream } => column.message(message, stream),
            Meaning::Dependencies(counts) => column.dependencies(&counts),
            Meaning::ByteOffset(bytes) => return in_units(target, isa.number, bytes),
        }
        .map(i64::from)
    }
}

struct Column {
    target: Target,
    symbols: &'static Symbols,
    numbered: &'static Numbered,
}

impl Column {
    fn bits(&self, register: HardwareRegister, offset: u32, size: u32) -> Result<u32, Error> {
        let [id_field, offset_field, size_field] = self.symbols.hwreg_fields;
        let id =
            self.find(self.numbered.hardware_registers, HARDWARE_REGISTER_NAMES, register.0)?;
        let last = size.checked_sub(1).filter(|it| it.saturating_add(offset) < u32::BITS);
        let last = last.ok_or(bad("the bits must be among the register's 32"))?;
        Ok(id_field.place(id) | offset_field.place(offset) | size_field.place(last))
    }

    fn message(&self, message: Message, stream: u32) -> Result<u32, Error> {
        let [.., stream_field] = self.symbols.message_fields;
        let bits = self.find(self.numbered.messages, MESSAGE_NAMES, message.0)?;
        let last = stream_field.get(bits);
        if stream > last {
            return Err(bad("this message's stream goes only up to {}").with(last));
        }
        Ok(bits & !stream_field.mask() | stream_field.place(stream))
    }

    fn dependencies(&self, counts: &[Option<u8>]) -> Result<u32, Error> {
        let masks = self.numbered.dependencies;
        let mut bits = masks.iter().fold(0, |all, &mask| all | u32::from(mask));
        for (number, &count) in (0..u8::MAX).zip(counts) {
            let Some(count) = count.map(u32::from) else { continue };
            let mask = self.find(masks, DEPENDENCY_NAMES, number)?;
            let most = mask.wrapping_shr(mask.trailing_zeros());
            if count > most {
                let name = name(DEPENDENCY_NAMES, number);
                return Err(bad("{} goes only up to {}").with(name).with(most));
            }
            bits = bits & !mask | count.wrapping_shl(mask.trailing_zeros());
        }
        Ok(bits)
    }

    fn find(&self, table: &[u16], names: &'static [&str], number: u8) -> Result<u32, Error> {
        let lacking = Error::new(ErrorKind::NotOnTarget, "{} has no {}").with(self.target);
        let found = table.get(usize::from(number)).filter(|&&bits| bits != 0);
        found.map(|&bits| bits.into()).ok_or(lacking.with(name(names, number)))
    }
}

fn name(names: &'static [&str], number: u8) -> &'static &'static str {
    names.get(usize::from(number)).unwrap_or(&"such symbol")
}

fn in_units(target: Target, isa: u8, bytes: i64) -> Result<i64, Error> {
    let unit = KERNELS.get(usize::from(isa)).map_or(1, |facts| facts.scalar_offset_unit);
    let units = bytes.checked_div(unit.into()).filter(|it| it.wrapping_mul(unit.into()) == bytes);
    units.ok_or(bad("on {}, the offset must be a multiple of {} bytes").with(target).with(unit))
}

const fn bad(message: &'static str) -> Error {
    Error::new(ErrorKind::BadOperand, message)
}
