//! `gpuisa explain`

mod diagram;
mod fault;

use std::io::Write;

use anyhow::{Result, bail, ensure};
use gpuisa::text::{Parser, Printer, Style, Warning};
use gpuisa::{Form, Instruction, Target};
use gpuisa_program::Diagnostic;
use gpuisa_program::source::hex::{self as hex_text, Unit};
use gpuisa_program::source::parse_instruction;

use crate::diagnostic;
use crate::input::{self, File};
use crate::options::{TargetOptions, number};
use crate::output::{self, Stdout};
use crate::{layout, spell};

#[derive(clap::Args)]
#[command(after_long_help = "\
Examples:
  gpuisa explain --target gfx1100 'v_fma_f32 v0, -v1, s2, 1.0'
  gpuisa explain --target gfx1100 fa040a40011b00ff
  gpuisa explain --target sm_86 --words 0x00000a00ff017624 0x000fe400078e00ff
  gpuisa explain --target sm_90 VIMNMX3")]
pub struct Options {
    /// One instruction's bytes in memory order, its text, or a bare mnemonic
    #[arg(value_name = "HEX-OR-TEXT", required = true)]
    input: Vec<String>,
    /// Read bytes, even where they spell a mnemonic such as FADD
    #[arg(long, conflicts_with = "words")]
    hex: bool,
    /// Read 32-bit or 64-bit words, as listings show them
    #[arg(long)]
    words: bool,
    /// Where the instruction stands, for the target of a SASS branch
    #[arg(long, default_value = "0", value_parser = number)]
    address: u64,
    #[command(flatten)]
    target: TargetOptions,
}

pub fn run(options: &Options) -> Result<()> {
    let target = options.target.required()?;
    let printer = options.target.printer(Style::Exact).address(options.address);
    let file = File { name: "<argument>".into(), bytes: options.input.join(" ").into() };
    let source = file.text();
    let text = source.whole().trim();
    ensure!(!text.text.is_empty(), "there is no instruction to explain");

    let unit = options.words.then_some(Unit::Words).or(options.hex.then_some(Unit::Bytes));
    let forms = if unit.is_none() { forms_named(target, text.text) } else { Vec::new() };
    let looks_like_hex =
        text.text.bytes().all(|it| it.is_ascii_hexdigit() || b"xX,[]{} \t\r\n".contains(&it));
    if unit.is_some() || forms.is_empty() && looks_like_hex {
        let bytes = input::numbers(&source, unit.unwrap_or(Unit::Bytes))?;
        return output::to_stdout(|out| explain_bytes(out, target, &bytes, unit, printer));
    }

    let parsed = parse_instruction(
        Parser::new(target).in_stream().address(options.address),
        text.text,
        &|_: &str| None,
    );
    output::to_stdout(|out| match parsed {
        Ok(parsed) => {
            let warning = parsed.warning.map(Warning::message);
            warning.into_iter().for_each(diagnostic::warning);
            if let count @ 1.. = parsed.no_ops {
                diagnostic::warning(format_args!(
                    "they are safe only with {count} NOP behind the instruction, which `asm` adds"
                ));
            }
            explain(out, &parsed.instruction, printer)?;
            // Such as `s_endpgm`, which is a whole instruction too.
            if !forms.is_empty() {
                writeln!(out)?;
                list(out, &forms, options)?;
            }
            Ok(())
        }
        Err(_) if !forms.is_empty() => list(out, &forms, options),
        Err(error) => Ok(diagnostic::report(&source, vec![Diagnostic::within(text, error)])?),
    })
}

fn explain_bytes(
    out: &mut Stdout,
    target: Target,
    bytes: &[u8],
    unit: Option<Unit>,
    printer: Printer,
) -> Result<()> {
    let error = match gpuisa::decode(target, bytes) {
        Ok(instruction) => {
            let (length, given) = (instruction.length(), bytes.len());
            if length < given {
                diagnostic::warning(format_args!(
                    "the instruction takes only {length} of the {given} bytes"
                ));
            }
            return explain(out, &instruction, printer);
        }
        Err(error) => error,
    };
    fault::explain(out, target, bytes, &error)?;
    out.flush()?;
    match hex_text::other_order(unit.unwrap_or(Unit::Bytes), target, bytes) {
        Some(hint) => bail!("{error}; {hint}"),
        None => Err(error.into()),
    }
}

fn explain(out: &mut Stdout, instruction: &Instruction, printer: Printer) -> Result<()> {
    let (bytes, fields) = (spell::bytes(instruction)?, layout::fields(instruction));
    writeln!(out, "{}", spell::instruction(printer, instruction))?;
    diagram::heading(out, instruction.form(), &bytes)?;
    let mnemonic = spell::mnemonic(instruction);
    layout::block(&mnemonic).iter().try_for_each(|block| writeln!(out, "{}", block.meaning))?;
    diagram::draw(out, &fields, &bytes, |_| false)?;
    diagram::table(out, &fields, &bytes, |field| {
        layout::meaning(printer, instruction, &bytes, field)
    })?;
    writeln!(out, "\nreads   {}", layout::register_list(instruction.reads()))?;
    writeln!(out, "writes  {}", layout::register_list(instruction.writes()))?;
    if let Some(access) = layout::access(instruction) {
        writeln!(out, "memory  {access}")?;
    }
    if let Some(edition) = layout::edition(&mnemonic, instruction.target()) {
        writeln!(out, "latency of the class {}", edition.latency)?;
    }
    if let Err(rule) = instruction.validate() {
        writeln!(out, "breaks  a rule: {rule}")?;
    }
    Ok(())
}

/// The forms of a mnemonic, which may have a suffix, or be the name that another chip has for it.
fn forms_named(target: Target, name: &str) -> Vec<Form> {
    const SUFFIXES: [&str; 5] = ["_e64_dpp", "_e32", "_e64", "_dpp", "_sdwa"];
    if name.contains(char::is_whitespace) {
        return Vec::new();
    }
    let name = name.split('.').next().unwrap_or(name).to_ascii_lowercase();
    let name = SUFFIXES.iter().find_map(|suffix| name.strip_suffix(suffix)).unwrap_or(&name);
    let named_by = |chips: &[Target]| {
        let spells = |chip: &Target, form: &Form| {
            chip.mnemonic(form.opcode()).is_some_and(|it| it.eq_ignore_ascii_case(name))
        };
        Vec::from_iter(target.forms().filter(|form| chips.iter().any(|chip| spells(chip, form))))
    };
    match named_by(&[target]) {
        own if own.is_empty() && name.contains('_') => named_by(&Vec::from_iter(Target::all())),
        own => own,
    }
}

fn list(out: &mut Stdout, forms: &[Form], options: &Options) -> Result<()> {
    let examples = forms.iter().map(|&form| layout::example(form)).collect::<Result<Vec<_>>>()?;
    let (name, target) = (spell::mnemonic(&examples[0]), forms[0].target());
    writeln!(out, "{name} has {} on {target}:\n", spell::count(forms.len(), "form"))?;
    let mut rows = vec![["Encoding", "Bytes", "Example"].map(String::from)];
    for example in &examples {
        let encoding = example.form().encoding().name().unwrap_or_default();
        let text = spell::instruction(options.target.printer(Style::Vendor), example);
        rows.push([encoding.into(), example.length().to_string(), text]);
    }
    diagram::columns(out, &rows)?;
    if let Some((block, edition)) = layout::block(&name).zip(layout::edition(&name, target)) {
        writeln!(out, "\n{}\nFor example: {}", block.meaning, edition.example)?;
    }
    Ok(())
}
