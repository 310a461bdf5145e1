//! Reads directives and their arguments.

use gpuisa::text::{Symbol, Symbols};
use gpuisa::{Target, WaveSize};

use super::statement::split_name;
use crate::diagnostic::Diagnostic;
use crate::input::text::Span;
use crate::options::target_named;

pub enum Directive<'a> {
    /// `.target gfx1100`
    Target(Target),
    /// `.wave_size 64`
    WaveSize(WaveSize),
    /// `.set name, value`
    Set { name: Span<'a>, value: Span<'a> },
    /// `.long 1, 2` and its kin, with the size of each value in bytes.
    Data { size: usize },
    /// `.text`, the only section that there is.
    Text,
}

impl<'a> Directive<'a> {
    pub fn read(name: Span<'a>, arguments: Span<'a>) -> Result<Self, Diagnostic> {
        let arguments = arguments.without_comment();
        let fault = |message: &str| Diagnostic::error(arguments, message);
        Ok(match (name.text.to_ascii_lowercase().as_str(), arguments.text) {
            (".target", name) => Self::Target(target_named(name).map_err(|why| fault(&why))?),
            (".wave_size", "32") => Self::WaveSize(WaveSize::Wave32),
            (".wave_size", "64") => Self::WaveSize(WaveSize::Wave64),
            (".wave_size", _) => return Err(fault("expected 32 or 64")),
            (".set" | ".equ", _) => {
                let (name, rest) = split_name(arguments);
                let value = rest.strip_prefix(",");
                Self::Set { name, value: value.ok_or_else(|| fault("expected `name, value`"))? }
            }
            (".byte", _) => Self::Data { size: 1 },
            (".short", _) => Self::Data { size: 2 },
            (".long", _) => Self::Data { size: 4 },
            (".quad", _) => Self::Data { size: 8 },
            (".text", "") => Self::Text,
            (".text", _) => return Err(fault("subsections are not supported")),
            _ => {
                let message = format_args!("the directive `{}` is not supported", name.text);
                return Err(Diagnostic::error(name, message));
            }
        })
    }
}

/// The value of the expression that fills `span`.
pub fn evaluate(span: Span, symbols: &dyn Symbols) -> Result<Symbol, Diagnostic> {
    let evaluated = gpuisa::text::evaluate(span.text, symbols);
    let (value, rest) = evaluated.map_err(|error| Diagnostic::within(span, error))?;
    match span.split_at(span.text.len() - rest.len()).1 {
        rest if rest.is_at_end() => Ok(value),
        rest => Err(Diagnostic::error(rest.without_comment(), "expected the value to end here")),
    }
}
