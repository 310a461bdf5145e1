//! SASS text gives control bits for every instruction of a function, or for none: the default waits
//! on barriers in a way that hand-set bits beside it would undo.

use gpuisa::text::Warning;

use crate::diagnostic::Diagnostic;
use crate::input::text::Span;

#[derive(Default)]
pub struct ControlRule {
    /// Whether the current function's first instruction gave control bits.
    function_gives_bits: Option<bool>,
    told_of_default: bool,
}

impl ControlRule {
    pub fn start_function(&mut self) {
        self.function_gives_bits = None;
    }

    /// What there is to say about an instruction that does or does not give control bits.
    pub fn instruction(&mut self, span: Span, gives_bits: bool) -> Option<Diagnostic> {
        let mixed = |message| Some(Diagnostic::error(span, message));
        match (*self.function_gives_bits.get_or_insert(gives_bits), gives_bits) {
            (true, false) => mixed("this lacks control bits, but its function began with them"),
            (false, true) => mixed("this has control bits, but its function began without them"),
            (false, false) if !self.told_of_default => {
                self.told_of_default = true;
                Some(Diagnostic::warning(span, Warning::DefaultControl.message()))
            }
            _ => None,
        }
    }
}
