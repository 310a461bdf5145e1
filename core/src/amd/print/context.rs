//! What printing one instruction needs at hand.

use gpuisa_tables::amd::{Isa, Shape, Style};
use gpuisa_tables::feature;

use crate::amd::modifiers;
use crate::types::text::Printer;
use crate::{Instruction, OperandFlags};

pub(in crate::amd) struct Context<'a> {
    pub isa: &'a Isa,
    pub instruction: &'a Instruction,
    pub printer: &'a Printer<'a>,
    pub shape: Shape,
    /// Whether operands print so that they lose nothing. Where llvm-mc sets no example, they always do.
    pub is_exact: bool,
}

impl Context<'_> {
    /// Whether 16-bit VGPRs show `.l` and `.h`. They do wherever nothing else could show a high half.
    pub fn names_halves(&self) -> bool {
        let has_high = || {
            self.instruction
                .operands
                .iter()
                .any(|operand| operand.flags().contains(OperandFlags::HIGH))
        };
        let op_sel = || modifiers::find(self.shape, crate::amd::modifier::OP_SEL);
        self.printer.true16.unwrap_or_else(|| self.instruction.target().has(feature::TRUE16))
            || has_high() && op_sel().is_none_or(|field| field.format.style != Style::HalvesOrWhole)
    }
}
