//! Finds functions by the names that people know them by.

use std::borrow::Cow;
use std::fmt;

use cpp_demangle::DemangleOptions;
use wildmatch::WildMatch;

use super::code::Function;
use super::module::Module;
use crate::Result;
use crate::error::error;

const NAMES_SUGGESTED: usize = 10;
/// A mangled name can refer to its own parts, and so stand for one that is exponentially longer.
const MOST_GROWTH: usize = 64;

/// The C++ name that `name` stands for, with its parameters. Any other name stays as it is.
///
/// ```
/// assert_eq!(gpuisa_program::model::demangle("_Z5scalePfi"), "scale(float*, int)");
/// assert_eq!(gpuisa_program::model::demangle("saxpy"), "saxpy");
/// ```
pub fn demangle(name: &str) -> Cow<'_, str> {
    demangled(name, DemangleOptions::new()).map_or(name.into(), Cow::Owned)
}

/// As [`demangle`], without the parameters and the type of the result.
fn demangle_briefly(name: &str) -> Cow<'_, str> {
    demangled(name, DemangleOptions::new().no_params().no_return_type())
        .map_or(name.into(), Cow::Owned)
}

fn demangled(name: &str, options: DemangleOptions) -> Option<String> {
    // Without this, `f` would be taken for the type `float`.
    let symbol = name.starts_with("_Z").then(|| cpp_demangle::Symbol::new(name))?.ok()?;
    let mut text = Bounded { text: String::new(), limit: name.len() * MOST_GROWTH };
    symbol.structured_demangle(&mut text, &options).ok()?;
    Some(text.text)
}

struct Bounded {
    text: String,
    limit: usize,
}

impl fmt::Write for Bounded {
    fn write_str(&mut self, more: &str) -> fmt::Result {
        self.text += more;
        if self.text.len() <= self.limit { Ok(()) } else { Err(fmt::Error) }
    }
}

/// The ways in which people write `name`.
fn spellings(name: &str) -> [Cow<'_, str>; 4] {
    let without_result = demangled(name, DemangleOptions::new().no_return_type());
    [
        demangle(name),
        demangle_briefly(name),
        without_result.map_or(name.into(), Cow::Owned),
        name.into(),
    ]
}

impl Module<'_> {
    /// The functions that `pattern` names, of which there is at least one. It is taken for the first of
    /// these that fits any:
    ///
    /// 1. A symbol's name. A label's gives the code from there to its function's end.
    /// 2. A demangled name, with or without its parameters.
    /// 3. A pattern for either, in which `*` stands for any text and `?` for any character.
    pub fn find_functions(&self, pattern: &str) -> Result<Vec<Function<'_>>> {
        let from_symbol = |function: Function<'_>| {
            function.parts.iter().position(|part| part.symbol.as_deref() == Some(pattern))
        };
        let exact = Vec::from_iter(self.functions().filter_map(|function| {
            let parts = &function.parts[from_symbol(function)?..];
            Some(Function { name: parts[0].symbol.as_deref(), parts, ..function })
        }));
        if !exact.is_empty() {
            return Ok(exact);
        }
        let (glob, mut equal, mut matching) = (WildMatch::new(pattern), Vec::new(), Vec::new());
        for function in self.functions() {
            let Some(spellings) = function.name.map(spellings) else { continue };
            if spellings.iter().any(|name| name == pattern) {
                equal.push(function);
            } else if spellings.iter().any(|name| glob.matches(name)) {
                matching.push(function);
            }
        }
        let found = [equal, matching].into_iter().find(|found| !found.is_empty());
        found.ok_or_else(|| self.no_function(pattern))
    }

    fn no_function(&self, pattern: &str) -> crate::Error {
        let names = || self.functions().filter_map(|it| it.name).map(demangle_briefly);
        let is_like = |name: &Cow<str>| name.contains(pattern);
        let has_like = names().any(|name| is_like(&name));
        let like = names().filter(|name| !has_like || is_like(name)).take(NAMES_SUGGESTED);
        let pattern = pattern.escape_debug();
        match Vec::from_iter(like.map(|name| name.escape_debug().to_string())).join(", ") {
            like if like.is_empty() => {
                error!(NotFound, "there is no function `{pattern}`: the input has no symbols")
            }
            like => error!(NotFound, "there is no function `{pattern}`; try {like}"),
        }
    }
}
