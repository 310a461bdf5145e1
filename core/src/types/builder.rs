//! All that a caller asks of an instruction beside its operands.

use super::sass::{Control, Guard};
use crate::{Argument, Encoding, Modifier, Opcode, Target};

/// Builds an instruction with modifiers, or in a chosen encoding.
///
/// ```
/// use gpuisa::amd::{modifier::CLAMP, op::V_ADD_F32, v};
/// use gpuisa::{Builder, Target};
///
/// let clamped = Builder::new(Target::GFX1100, V_ADD_F32).modifiers(&[(CLAMP, 1)]);
/// assert_eq!(clamped.build((v(0), v(1), v(2)))?.to_string(), "v_add_f32_e64 v0, v1, v2 clamp");
/// # Ok::<(), gpuisa::Error>(())
/// ```
#[derive(Clone, Copy, Debug)]
pub struct Builder<'a> {
    pub(crate) target: Target,
    pub(crate) opcode: Opcode,
    pub(crate) modifiers: &'a [(Modifier, i32)],
    pub(crate) encoding: Option<Encoding>,
    pub(crate) paired: Option<(Opcode, &'a [Argument])>,
    pub(crate) guard: Option<Guard>,
    pub(crate) control: Option<Control>,
}

impl<'a> Builder<'a> {
    #[cfg(feature = "fast")]
    pub(crate) fn settings(&self) -> impl Iterator<Item = (u32, i32)> + Clone {
        self.modifiers.iter().map(|&(modifier, value)| (modifier.0.into(), value))
    }

    /// Starts an instruction for `target`.
    pub const fn new(target: Target, opcode: Opcode) -> Self {
        Self {
            target,
            opcode,
            modifiers: &[],
            encoding: None,
            paired: None,
            guard: None,
            control: None,
        }
    }

    /// Sets these modifiers. A flag takes 1 or 0, and one that is left out takes its default.
    pub const fn modifiers(self, modifiers: &'a [(Modifier, i32)]) -> Self {
        Self { modifiers, ..self }
    }

    /// Takes a form of this encoding, even where another is shorter.
    pub const fn encoding(self, encoding: Encoding) -> Self {
        Self { encoding: Some(encoding), ..self }
    }

    /// Gives the second operation of a VOPD instruction.
    pub const fn paired(self, opcode: Opcode, operands: &'a [Argument]) -> Self {
        Self { paired: Some((opcode, operands)), ..self }
    }

    /// SASS: runs the instruction only where `guard` holds.
    pub const fn guard(self, guard: Guard) -> Self {
        Self { guard: Some(guard), ..self }
    }

    /// SASS: gives the control bits. The default is slow and safe: the longest stall, and a wait for
    /// every barrier. Where no stall is long enough, an [`Assembler`](crate::Assembler) adds no-ops,
    /// and [`build`](Self::build) fails.
    pub const fn control(self, control: Control) -> Self {
        Self { control: Some(control), ..self }
    }
}
