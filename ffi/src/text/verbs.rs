//! The text functions of a library that has text.

use core::ffi::c_char;

use gpuisa::text::{Parser, Printer, Style, Symbol, Warning};
use gpuisa::{Assembler, Instruction, Label, Target};

use crate::control::flag;
use crate::pointers::{put_text, slice, string, unused};
use crate::status::{Failure, Result};
use crate::*;

const LONGEST_LABEL: usize = 127;
static_assertions::const_assert!(Printer::MAX_LENGTH + LONGEST_LABEL < GPUISA_TEXT_SIZE);

pub unsafe fn print(
    instruction: &Instruction,
    options: &gpuisa_print_options,
    (text, capacity, length): (*mut c_char, usize, *mut usize),
) -> Result {
    const UNKNOWN: Failure =
        Failure::BadArgument("there is no such style, or the label is too long");
    unused(options.reserved)?;
    let printer = match options.style {
        GPUISA_STYLE_VENDOR => Printer::new(Style::Vendor),
        GPUISA_STYLE_EXACT => Printer::new(Style::Exact),
        _ => return Err(UNKNOWN),
    };
    let mut printer = match options.true16 {
        GPUISA_TRUE16_DEFAULT => printer,
        GPUISA_TRUE16_ON => printer.true16(true),
        GPUISA_TRUE16_OFF => printer.true16(false),
        _ => return Err(UNKNOWN),
    };
    if !options.label.is_null() {
        let label = unsafe { string(options.label, GPUISA_NUL_TERMINATED) }?;
        printer =
            printer.label(Some(label).filter(|label| label.len() <= LONGEST_LABEL).ok_or(UNKNOWN)?);
    }
    let mut buffer = [0; GPUISA_TEXT_SIZE];
    let printed = printer.address(options.address).print(instruction, &mut buffer)?;
    unsafe { put_text(buffer.get(..printed).unwrap_or_default(), text, capacity, length) }
}

pub unsafe fn parse(
    target: Target,
    text: &str,
    options: &gpuisa_parse_options,
) -> Result<gpuisa_instruction> {
    unused(options.reserved)?;
    let read = |symbol: &gpuisa_symbol| -> Result<_> {
        unused(symbol.reserved)?;
        let value = match flag(symbol.is_address)? {
            true => Symbol::Address(symbol.value as u64),
            false => Symbol::Constant(symbol.value),
        };
        Ok((unsafe { string(symbol.name, GPUISA_NUL_TERMINATED) }?, value))
    };
    let symbols = unsafe { slice(options.symbols, options.symbol_count) }?.iter().map(read);
    symbols.clone().try_for_each(|symbol| symbol.map(drop))?;
    let resolve = |name: &str| {
        symbols.clone().flatten().find(|symbol| symbol.0 == name).map(|symbol| symbol.1)
    };
    let parsed = Parser::new(target).address(options.address).symbols(&resolve).parse(text)?;
    let warning = number_of(parsed.warning);
    Ok(gpuisa_instruction { warning, ..gpuisa_instruction::of(&parsed.instruction)? })
}

fn number_of(warning: Option<Warning>) -> u8 {
    match warning {
        Some(Warning::LowWordLost) => GPUISA_WARNING_LOW_WORD_LOST,
        Some(Warning::DefaultControl) => GPUISA_WARNING_DEFAULT_CONTROL,
        _ => 0,
    }
}

/// Gives the first warning.
pub unsafe fn emit(
    assembler: &mut Assembler,
    text: &str,
    labels: *const gpuisa_named_label,
    count: usize,
) -> Result<u8> {
    const TOO_MANY: Failure = Failure::BadArgument("there are too many named labels");
    if count > GPUISA_MAX_NAMED_LABELS {
        return Err(TOO_MANY);
    }
    let mut names = heapless::Vec::<_, GPUISA_MAX_NAMED_LABELS>::new();
    for named in unsafe { slice(labels, count) }? {
        let name = unsafe { string(named.name, GPUISA_NUL_TERMINATED) }?;
        names.push((name, Label::from_number(named.label))).or(Err(TOO_MANY))?;
    }
    Ok(number_of(assembler.emit_text(text, &names)?))
}
