//! What is asked for, and how far one form has met it.

use gpuisa_tables::amd::{Isa, Shape, Suffix};

use crate::types::form::FormId;
use crate::types::instruction::Extra;
use crate::{Argument, Builder, Form, Instruction};

/// What a builder or a line of text asks for.
pub(crate) struct Request<'a> {
    pub builder: Builder<'a>,
    pub operands: &'a [Argument],
    pub suffix: Option<Suffix>,
    /// Whether it asks for the form that shares its text with an earlier one.
    pub alternative: bool,
    pub validated: bool,
}

/// An instruction of one form, as far as it is built. It is too large to hand back cheaply.
pub(crate) struct Attempt<'a> {
    pub isa: &'a Isa,
    pub instruction: &'a mut Instruction,
    /// Where an instruction that comes from text will be.
    pub text_address: Option<&'a u64>,
    pub lost_low_word: bool,
    /// Whether the text is that of a first listing, in which `lit()` has the width of its operand.
    pub is_version_1: bool,
    /// Whether the [later rules](crate::amd::later_rules) are to hold.
    pub is_current: bool,
    /// How far the form got: the one that gets furthest explains best.
    pub(super) progress: u8,
}

impl<'a> Attempt<'a> {
    pub fn new(isa: &'a Isa, instruction: &'a mut Instruction) -> Self {
        Self {
            isa,
            instruction,
            text_address: None,
            lost_low_word: false,
            is_version_1: false,
            is_current: true,
            progress: 0,
        }
    }

    pub(super) fn is_from_text(&self) -> bool {
        cfg!(feature = "text") && self.text_address.is_some()
    }

    /// Starts on a form, and drops what an earlier one left.
    pub(super) fn start(&mut self, request: &Request, id: FormId, shape: Shape) {
        let Builder { target, opcode, .. } = request.builder;
        let form = Form { target, opcode, id };
        *self.instruction = Instruction::blank(form, shape.kind().length, Extra::amd([0; 2], None));
        (self.lost_low_word, self.progress) = (false, 0);
    }
}
