//! Forms: the ways in which a target can encode an opcode.

use crate::{Opcode, Target};

/// One way to encode one opcode on one target. [`Target::forms`] lists them.
///
/// ```
/// use gpuisa::{Target, sass::op::VIMNMX3};
///
/// let forms = Target::SM_100.forms().filter(|form| form.opcode() == VIMNMX3);
/// let encodings = Vec::from_iter(forms.filter_map(|form| form.encoding().name()));
/// assert_eq!(encodings, ["RRR", "RIR", "RUR"]);
/// ```
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Form {
    pub(crate) target: Target,
    pub(crate) opcode: Opcode,
    pub(crate) id: FormId,
}

/// Where a form is in its vendor's tables.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
#[repr(C)]
pub(crate) struct FormId {
    /// What is particular to the opcode.
    pub row: u16,
    /// The fields, which many opcodes share.
    pub shape: u16,
}

impl FormId {
    pub const NONE: Self = Self { row: u16::MAX, shape: u16::MAX };
}

impl From<u32> for FormId {
    fn from(both: u32) -> Self {
        Self { row: both as u16, shape: (both >> 16) as u16 }
    }
}

impl From<FormId> for u32 {
    fn from(FormId { row, shape }: FormId) -> Self {
        Self::from(shape) << 16 | Self::from(row)
    }
}

impl Form {
    /// The target that has it.
    pub fn target(self) -> Target {
        self.target
    }

    /// The operation that it encodes.
    pub fn opcode(self) -> Opcode {
        self.opcode
    }
}
