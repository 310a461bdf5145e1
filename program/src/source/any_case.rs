//! Lines in another letter case than the vendor's. The library's parser has AMD's `vmcnt` and `off` only in
//! lower case, and SASS's registers only in upper case, since `OFF` or `r1` could be a symbol.

use gpuisa::text::{Parsed, Parser, Symbols};
use gpuisa::{Error, Vendor};

use super::predefined::WithPredefined;
use super::statement::in_name;

/// Parses one instruction as [`Parser::parse`] does, in either letter case and with the predefined symbols.
pub fn parse(parser: Parser, text: &str, symbols: &dyn Symbols) -> Result<Parsed, Error> {
    let target = parser.target();
    let symbols = &WithPredefined(target, symbols);
    parser.symbols(symbols).parse(text).or_else(|error| {
        if target.vendor() == Vendor::Nvidia {
            let raised = Some(with_raised_registers(text)).filter(|raised| raised != text);
            return parser.symbols(symbols).parse(&raised.ok_or(error)?);
        } else if text.bytes().any(|byte| byte.is_ascii_lowercase()) {
            return Err(error);
        }
        parser
            .symbols(&|name: &str| symbols.resolve(&name.to_ascii_uppercase()))
            .parse(&lowered(text))
    })
}

/// A name in brackets, as in `` `(r1) ``, is a label.
fn with_raised_registers(text: &str) -> String {
    let (mut raised, mut at) = (text.to_owned(), 0);
    for token in text.as_bytes().chunk_by(|&a, &b| in_name(a) == in_name(b)) {
        let name = token.split(|&byte| byte == b'.').next().unwrap_or_default();
        let is_register = match name.strip_prefix(b"u").unwrap_or(name) {
            b"rz" | b"pt" => true,
            [b'r' | b'p', number @ ..] => {
                !number.is_empty() && number.iter().all(u8::is_ascii_digit)
            }
            _ => false,
        };
        if is_register && !text.as_bytes()[..at].ends_with(b"(") {
            raised[at..at + name.len()].make_ascii_uppercase();
        }
        at += token.len();
    }
    raised
}

/// The names of values, such as `HW_REG_MODE` and `WORD_1`, are in upper case anyway. They stand in
/// brackets or behind a colon, and have no dot as `V1.H` has.
fn lowered(text: &str) -> String {
    let (mut lowered, mut at, mut depth, mut is_value) = (text.to_owned(), 0, 0, false);
    for token in text.as_bytes().chunk_by(|&a, &b| in_name(a) == in_name(b)) {
        let (before, after) = (&text.as_bytes()[..at], &text.as_bytes()[at + token.len()..]);
        if !in_name(token[0]) {
            let count =
                |marks: &[u8]| token.iter().filter(|it| marks.contains(it)).count() as isize;
            depth += count(b"([") - count(b")]");
            is_value = token.trim_ascii().ends_with(b":") && !token.trim_ascii().ends_with(b"::");
        } else if depth == 0 && !is_value
            || after.starts_with(b"(")
            || before.ends_with(b"\"")
            || token.contains(&b'.')
        {
            lowered[at..at + token.len()].make_ascii_lowercase();
        }
        at += token.len();
    }
    lowered
}
