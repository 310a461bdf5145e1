//! Printing and parsing of symbolic immediates. Each syntax has a `print` and a `parse`.

mod buffer_format;
pub(super) mod counters;
mod delay;
mod dpp;
pub(crate) mod hint;
mod hwreg;
mod message;
mod names;
mod swizzle;
#[cfg(all(test, feature = "gfx8", feature = "gfx11"))]
mod tests;
mod words;

use gpuisa_tables::symbols::{Symbols, Syntax};

use crate::Error;
use crate::types::text::cursor::Cursor;
use crate::types::writer::Writer;

pub(crate) use dpp::starts_dpp16;
pub(crate) use names::with_target;

/// Prints `bits` as llvm-mc does or, if `exact` and that text would lose some, as a number.
pub(crate) fn print(symbols: &Symbols, syntax: Syntax, bits: u32, exact: bool, out: &mut Writer) {
    match syntax {
        Syntax::Hwreg => hwreg::print(symbols, bits, out),
        Syntax::Sendmsg => message::print(symbols, bits, exact, out),
        Syntax::DelayAlu => delay::print(symbols, bits, exact, out),
        Syntax::Depctr => counters::print_dependencies(symbols, bits, out),
        Syntax::Swizzle => swizzle::print(symbols, bits, exact, out),
        Syntax::GprIdx => words::print_index_modes(symbols, bits, out),
        Syntax::BufferFormat => buffer_format::print(symbols, bits, out),
        Syntax::Dpp16 => dpp::print_control(symbols, bits, out),
        Syntax::Dpp8 => dpp::OCTET.print(bits, out),
        Syntax::ExportTarget => names::print(symbols.export_targets, bits, out),
        Syntax::Attribute => words::print_attribute(symbols, bits, out),
        Syntax::InterpSlot => names::print(symbols.interpolation_slots, bits, out),
        Syntax::Dim => names::print(symbols.dimensions, bits, out),
        Syntax::SdwaSelect => names::print(symbols.sdwa_selects, bits, out),
        Syntax::SdwaUnused => names::print(symbols.sdwa_unused, bits, out),
        Syntax::Version => words::print_version(symbols, bits, out),
        Syntax::LoadHint => hint::print(symbols.load_hints, bits, out),
        Syntax::StoreHint => hint::print(symbols.store_hints, bits, out),
        Syntax::AtomicHint => hint::print_atomic(symbols.atomic_hints, bits, exact, out),
        Syntax::Scope => names::print(symbols.scopes, bits, out),
        Syntax::MatrixFormat => names::print(symbols.matrix_formats, bits, out),
        Syntax::MatrixScale => names::print(symbols.matrix_scales, bits, out),
        Syntax::MatrixScaleFormat => names::print(symbols.matrix_scale_formats, bits, out),
    }
}

/// Takes a value in any spelling that llvm-mc has for it. The parsers are not inlined, so that none has
/// the stack of the largest.
pub(crate) fn parse(symbols: &Symbols, syntax: Syntax, cursor: &mut Cursor) -> Result<u32, Error> {
    const PREFIXED: &str = "expected a number, or a name that starts with {}";
    let (names, expected) = match syntax {
        Syntax::Hwreg => return hwreg::parse(symbols, cursor),
        Syntax::Sendmsg => return message::parse(symbols, cursor),
        Syntax::DelayAlu => return delay::parse(symbols, cursor),
        Syntax::Depctr => return counters::parse_dependencies(symbols, cursor),
        Syntax::Swizzle => return swizzle::parse(symbols, cursor),
        Syntax::GprIdx => return words::parse_index_modes(symbols, cursor),
        Syntax::BufferFormat => return buffer_format::parse(symbols, cursor),
        Syntax::Dpp16 => return dpp::parse_control(symbols, cursor),
        Syntax::Dpp8 => return dpp::OCTET.parse(true, cursor),
        Syntax::Attribute => return words::parse_attribute(symbols, cursor),
        Syntax::Dim => return words::parse_dimension(symbols, cursor),
        Syntax::Version => return words::parse_version(symbols, cursor),
        Syntax::LoadHint => return hint::parse(symbols.load_hints, cursor),
        Syntax::StoreHint => return hint::parse(symbols.store_hints, cursor),
        Syntax::AtomicHint => return hint::parse(symbols.atomic_hints, cursor),
        Syntax::ExportTarget => {
            return names::expect(
                symbols.export_targets,
                cursor,
                "expected an export target, such as mrt0",
            );
        }
        Syntax::InterpSlot => {
            return names::expect(symbols.interpolation_slots, cursor, "expected p10, p20 or p0");
        }
        Syntax::SdwaSelect => {
            (symbols.sdwa_selects, "expected BYTE_0 to 3, WORD_0, WORD_1 or DWORD")
        }
        Syntax::SdwaUnused => {
            (symbols.sdwa_unused, "expected UNUSED_PAD, UNUSED_SEXT or UNUSED_PRESERVE")
        }
        Syntax::Scope => (symbols.scopes, PREFIXED),
        Syntax::MatrixFormat => (symbols.matrix_formats, PREFIXED),
        Syntax::MatrixScale => (symbols.matrix_scales, PREFIXED),
        Syntax::MatrixScaleFormat => (symbols.matrix_scale_formats, PREFIXED),
    };
    names::name_or_number(names, cursor, expected)
}
