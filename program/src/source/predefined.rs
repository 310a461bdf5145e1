//! The symbols that llvm-mc defines by itself on an instruction line: the parts of the chip's number.

use gpuisa::text::{Parsed, Parser, Symbol, Symbols};
use gpuisa::{Error, Target, Vendor};

/// The names of the major, the minor and the stepping, without and with the amdhsa triple.
const NAMES: [[&str; 2]; 3] = [
    [".option.machine_version_major", ".amdgcn.gfx_generation_number"],
    [".option.machine_version_minor", ".amdgcn.gfx_generation_minor"],
    [".option.machine_version_stepping", ".amdgcn.gfx_generation_stepping"],
];

/// Parses one instruction as [`Parser::parse`] does, with those symbols too.
pub fn parse_instruction(
    parser: Parser,
    text: &str,
    symbols: &dyn Symbols,
) -> Result<Parsed, Error> {
    parser.symbols(&WithPredefined(parser.target(), symbols)).parse(text)
}

/// Those, and behind them the text's own.
pub struct WithPredefined<'a>(pub Target, pub &'a dyn Symbols);

impl Symbols for WithPredefined<'_> {
    fn resolve(&self, name: &str) -> Option<Symbol> {
        let Self(target, others) = *self;
        match NAMES.iter().position(|names| names.contains(&name)) {
            Some(part) if target.vendor() == Vendor::Amd => version(target, part),
            _ => others.resolve(name),
        }
    }

    fn refer(&self, expression: &str, value: u64) -> u64 {
        self.1.refer(expression, value)
    }
}

/// gfx90a is 9.0.10 and gfx9-4-generic is 9.4. A generic target has no stepping.
fn version(target: Target, part: usize) -> Option<Symbol> {
    let name = target.name().strip_prefix("gfx")?;
    let parts = match name.strip_suffix("-generic") {
        Some(family) => {
            let (major, minor) = family.split_once('-').unwrap_or((family, "0"));
            [major, minor, ""]
        }
        None => {
            let (major, rest) = name.split_at(name.len() - 2);
            [major, &rest[..1], &rest[1..]]
        }
    };
    i64::from_str_radix(parts[part], if part == 0 { 10 } else { 16 }).ok().map(Symbol::Constant)
}
