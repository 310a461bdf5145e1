//! SASS text gives control bits for every instruction of a function, or for none: the default waits
//! on barriers in a way that hand-set bits beside it would undo.

use gpuisa::sass::split_annotations;
use gpuisa::text::Warning;

use crate::Diagnostic;
use crate::source::text::Span;

#[derive(Default)]
pub struct ControlRule {
    /// Whether the current function's first instruction gave control bits.
    function_gives_bits: Option<bool>,
    /// Whether a line of it has given them behind the operands.
    is_annotated: bool,
    pub told_of_default: bool,
}

impl ControlRule {
    pub fn start_function(&mut self) {
        (self.function_gives_bits, self.is_annotated) = (None, false);
    }

    /// Whether `text`, or an earlier line of its function, has control bits as CUDA 12.8 lists them.
    pub fn is_annotated(&mut self, text: &str) -> bool {
        self.is_annotated |= !split_annotations(text).1.is_empty();
        self.is_annotated
    }

    /// What there is to say about an instruction that does or does not give control bits.
    pub fn instruction(&mut self, span: Span, gives_bits: bool) -> Option<Diagnostic> {
        let mixed = |message| Some(Diagnostic::error(span, message));
        match (*self.function_gives_bits.get_or_insert(gives_bits), gives_bits) {
            (true, false) => mixed("this lacks control bits, but its function began with them"),
            (false, true) => mixed("this has control bits, but its function began without them"),
            (false, false) if !self.told_of_default => {
                self.told_of_default = true;
                Some(Diagnostic::of_warning(span, Warning::DefaultControl))
            }
            _ => None,
        }
    }
}
