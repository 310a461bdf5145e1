//! `dis --json`: an array of functions, each with its instructions, one on each line.

use std::collections::BTreeMap;
use std::io::{self, Write};

use anyhow::Result;
use gpuisa::amd::Counter;
use gpuisa::text::Printer;
use gpuisa::{Instruction, Register, Value, Vendor};
use gpuisa_program::model::{Function, Item, Module};
use gpuisa_program::source::Undecoded;
use serde::Serialize;
use serde_json::json;

use crate::output::Stdout;
use crate::progress::Progress;
use crate::{spell, terminal};

#[derive(Serialize)]
struct Line<Details> {
    address: u64,
    bytes: String,
    #[serde(flatten)]
    details: Details,
}

#[derive(Serialize)]
struct Decoded {
    text: String,
    mnemonic: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    paired_mnemonic: Option<String>,
    encoding: Option<&'static str>,
    operands: Vec<Operand>,
    modifiers: BTreeMap<&'static str, i32>,
    reads: Vec<Registers>,
    writes: Vec<Registers>,
    must_write: Vec<Registers>,
    flow: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    memory: Option<Memory>,
    #[serde(skip_serializing_if = "Option::is_none")]
    guard: Option<serde_json::Value>,
    #[serde(skip_serializing_if = "Option::is_none")]
    control: Option<serde_json::Value>,
}

#[derive(Serialize)]
struct Memory {
    operation: String,
    space: String,
    #[serde(skip_serializing_if = "Option::is_none")]
    other_end: Option<String>,
}

#[derive(Serialize)]
struct Operand {
    #[serde(flatten)]
    kind: Kind,
    text: String,
    access: String,
    width: u16,
    flags: Vec<String>,
}

#[derive(Serialize)]
#[serde(tag = "kind", rename_all = "snake_case")]
enum Kind {
    Register(Registers),
    RegisterList { registers: Vec<Registers> },
    Integer { value: i64 },
    Float { value: f64 },
    FloatBits { bits: u64 },
    Literal { bits: Option<u64> },
    Branch { target: Option<u64> },
    Wait { vm: Option<u8>, exp: Option<u8>, lgkm: Option<u8> },
    Constant { bank: Option<u8>, handle: Option<Registers>, offset: i32 },
    Address { space: String, bank: Option<u8>, registers: Vec<Registers>, offset: i32 },
    Keyword,
    Off,
}

#[derive(Serialize)]
struct Registers {
    name: String,
    file: &'static str,
    first: u16,
    count: u8,
}

impl From<Register> for Registers {
    fn from(it: Register) -> Self {
        Self { name: it.to_string(), file: it.file().name(), first: it.first(), count: it.count() }
    }
}

/// Adds the entries of `functions` to the array, of which `count` are written. No function is ever held whole.
pub fn write(
    out: &mut Stdout,
    module: &Module,
    functions: &[Function],
    printer: Printer,
    count: &mut usize,
    progress: &mut Progress,
) -> Result<Undecoded> {
    let mut undecoded = Undecoded::default();
    let parts = functions
        .iter()
        .flat_map(|it| it.parts.iter().map(|part| (&module.sections[it.section], part)));
    for (section, part) in parts {
        let lanes = part.target.wave_size().lanes();
        let head = json!({
            "name": part.symbol, "section": section.name, "address": part.address,
            "target": part.target.to_string(), "wave_size": lanes,
        });
        let comma = if *count == 0 { "[" } else { "," };
        *count += 1;
        let head = terminal::json(&head);
        write!(out, "{comma}\n{},\"instructions\":[", &head[..head.len() - "}".len()])?;
        for (index, item) in part.items().enumerate() {
            out.write_all(if index == 0 { b"\n" } else { b",\n" })?;
            progress.advance(item.bytes.len());
            match &item.decoded {
                Ok(instruction) => line(out, &item, decoded(instruction, item.address, printer))?,
                Err(cause) => {
                    undecoded.add(item.bytes.len(), Some((section.place(item.address), *cause)));
                    let kind = spell::variant(cause.kind(), '_');
                    line(
                        out,
                        &item,
                        json!({ "error": { "kind": kind, "message": cause.to_string() } }),
                    )?;
                }
            }
        }
        write!(out, "\n]}}")?;
    }
    Ok(undecoded)
}

fn line(out: &mut Stdout, item: &Item, details: impl Serialize) -> io::Result<()> {
    let line = Line { address: item.address, bytes: hex::encode(item.bytes), details };
    Ok(serde_json::to_writer(out, &line)?)
}

fn decoded(instruction: &Instruction, address: u64, printer: Printer) -> Decoded {
    let (printer, target) = (printer.address(address), instruction.target());
    // A SASS form has many flags, of which few are set.
    let modifiers =
        instruction.modifiers().filter(|&(_, value)| value != 0 || target.vendor() == Vendor::Amd);
    let sure_writes = instruction.registers().filter(|used| used.must_write());
    Decoded {
        text: spell::instruction(printer, instruction),
        mnemonic: spell::mnemonic(instruction),
        paired_mnemonic: instruction
            .paired()
            .and_then(|(opcode, _)| Some(target.mnemonic(opcode)?.to_string())),
        encoding: instruction.form().encoding().name(),
        operands: (0..).map_while(|index| operand(instruction, index, address, printer)).collect(),
        modifiers: modifiers.filter_map(|(name, value)| Some((name.name()?, value))).collect(),
        reads: instruction.reads().map(Registers::from).collect(),
        writes: instruction.writes().map(Registers::from).collect(),
        must_write: sure_writes.map(|used| used.register.into()).collect(),
        flow: spell::variant(instruction.flow(), '_'),
        memory: instruction.memory().map(|it| Memory {
            operation: spell::variant(it.operation, '_'),
            space: spell::variant(it.space, '_'),
            other_end: it.other_end.map(|space| spell::variant(space, '_')),
        }),
        guard: instruction.guard().map(
            |it| json!({ "predicate": it.predicate().to_string(), "negated": it.is_negated() }),
        ),
        control: instruction.control().map(|it| {
            json!({
                "stall": it.stall(), "yield": it.yields(), "wait_mask": it.wait_mask(),
                "read_barrier": it.read_barrier(), "write_barrier": it.write_barrier(),
            })
        }),
    }
}

fn operand(
    instruction: &Instruction,
    index: usize,
    address: u64,
    printer: Printer,
) -> Option<Operand> {
    let (operand, info) = (instruction.operand(index)?, instruction.operand_info(index)?);
    let named = instruction.registers().filter(|used| used.operand() == Some(index));
    let registers = || named.map(|used| used.register.into()).collect();
    let kind = match operand.value() {
        Value::Register(register) => Kind::Register(register.into()),
        Value::Addresses => Kind::RegisterList { registers: registers() },
        Value::Immediate(bits) => Kind::Integer { value: bits.into() },
        Value::InlineInteger(value) => Kind::Integer { value: value.into() },
        Value::Wide if instruction.branch_target(address).is_some() => {
            Kind::Branch { target: instruction.branch_target(address) }
        }
        Value::Wide => Kind::Integer { value: instruction.wide_value(index)? },
        Value::InlineFloat(float) => Kind::Float { value: float.to_f64() },
        Value::Float32(bits) => Kind::FloatBits { bits: bits.into() },
        Value::Float16(bits) | Value::BFloat16(bits) => Kind::FloatBits { bits: bits.into() },
        Value::Float64High(bits) => Kind::FloatBits { bits: u64::from(bits) << 32 },
        Value::Literal => Kind::Literal { bits: instruction.literal() },
        Value::Branch(_) => Kind::Branch { target: instruction.branch_target(address) },
        Value::Wait(it) => Kind::Wait {
            vm: it.count_of(Counter::Vm),
            exp: it.count_of(Counter::Exp),
            lgkm: it.count_of(Counter::Lgkm),
        },
        Value::Constant(it) => Kind::Constant {
            bank: it.bank(),
            handle: it.handle().map(Registers::from),
            offset: it.offset(),
        },
        Value::Address(it) => Kind::Address {
            space: spell::variant(it.space(), '_'),
            bank: it.bank().filter(|_| it.handle().is_none()),
            registers: registers(),
            offset: it.offset(),
        },
        Value::Keyword(_) => Kind::Keyword,
        _ => Kind::Off,
    };
    Some(Operand {
        kind,
        text: spell::operand(printer, instruction, index),
        access: spell::variant(info.access, '_'),
        width: info.width,
        flags: operand.flags().iter_names().map(|(name, _)| name.to_ascii_lowercase()).collect(),
    })
}
