//! The fields that every instruction of an architecture has.

use super::{Bits, File, Form, Omit, Part, Pattern, Slot};
use crate::source::Result;

/// The fields of these names in `common.txt`.
#[derive(Clone, Debug)]
#[allow(missing_docs)]
pub struct Layout {
    pub opcode: Bits,
    pub variant: Bits,
    pub guard: Bits,
    pub guard_not: Bits,
    pub monitor: Bits,
    pub stall: Bits,
    pub no_yield: Bits,
    pub write_barrier: Bits,
    pub read_barrier: Bits,
    pub wait_mask: Bits,
    pub reuse: Bits,
    /// How many low bits of a register's field a uniform register takes.
    pub uniform_bits: usize,
}

impl Layout {
    pub(super) fn read(field: impl Fn(&str) -> Result<Bits>) -> Result<Self> {
        Ok(Self {
            opcode: field("opcode")?,
            variant: field("variant")?,
            guard: field("guard")?,
            guard_not: field("guard_not")?,
            monitor: field("monitor")?,
            stall: field("stall")?,
            no_yield: field("no_yield")?,
            write_barrier: field("write_barrier")?,
            read_barrier: field("read_barrier")?,
            wait_mask: field("wait_mask")?,
            reuse: field("reuse")?,
            uniform_bits: field("uniform_number")?.width(),
        })
    }

    /// The bits that pick an instruction.
    pub fn code_mask(&self) -> u128 {
        self.opcode.mask() | self.variant.mask()
    }

    /// The guard's bits.
    pub fn guard_mask(&self) -> u128 {
        self.guard.mask() | self.guard_not.mask()
    }

    /// The control bits, other than those of reuse, which belong to operands.
    pub fn control_mask(&self) -> u128 {
        [&self.stall, &self.no_yield, &self.write_barrier, &self.read_barrier, &self.wait_mask]
            .into_iter()
            .fold(0, |mask, field| mask | field.mask())
    }

    /// The bits of `form` that nvdisasm accepts and does not print.
    pub fn ignored(&self, form: &Form) -> u128 {
        let guard = if form.guard.is_some() { self.guard_mask() } else { 0 };
        !(form.owned() | guard | self.control_mask())
    }

    /// A bit for each value of the reuse field that asks nothing of a source which `form` lacks. The
    /// field's top bit is no source's.
    pub fn reuse_values(&self, form: &Form) -> u16 {
        let usable = self.reuse.get(form.owned()) | 1 << (self.reuse.width() - 1);
        (0..16).filter(|value| value & !usable == 0).fold(0, |set, value| set | 1 << value)
    }

    /// The number that stands for `RZ`, `URZ`, `PT` or `UPT`.
    pub fn zero(&self, file: File) -> i128 {
        match file {
            File::R => 255,
            File::UR => (1 << self.uniform_bits) - 1,
            File::P | File::UP => 7,
        }
    }

    /// The words in which `slot` has the value of `omit`.
    pub fn at_default(&self, slot: &Slot, omit: Omit) -> Option<Pattern> {
        let value = slot.kind.file(Part::Value).map_or(omit.value.into(), |file| self.zero(file));
        let mut parts = slot.parts.iter().filter(|(part, _)| **part != Part::Reuse);
        parts.try_fold(Pattern::default(), |pattern, (part, field)| {
            pattern.and(field.holding(match part {
                Part::Value => value,
                Part::Not => omit.not.into(),
                _ => 0,
            })?)
        })
    }
}
