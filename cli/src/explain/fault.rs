//! Finds the fields that keep some bytes from decoding, by the form that they come closest to.

use std::cmp::Reverse;
use std::io::Write;

use anyhow::Result;
use arbitrary::Unstructured;
use gpuisa::inspect::Role;
use gpuisa::text::{Printer, Style};
use gpuisa::{Error, ErrorKind, Instruction, Target, Vendor};

use super::diagram;
use crate::layout::{self, Field};
use crate::spell;

/// An instruction of some form, with its bytes and fields.
struct Near {
    instruction: Instruction,
    bytes: Vec<u8>,
    fields: Vec<Field>,
}

/// Bytes that end too soon have no field at fault, and get no diagram.
pub fn explain(out: &mut impl Write, target: Target, bytes: &[u8], error: &Error) -> Result<()> {
    let opcode = gpuisa::scan(target, bytes).ok().map(|scan| scan.opcode);
    let forms = target.forms().filter(|form| opcode.is_none_or(|it| it == form.opcode()));
    let samples =
        forms.filter_map(|form| form.arbitrary_instruction(&mut Unstructured::new(&[])).ok());
    let all = samples.filter_map(Near::new);
    let bytes = &bytes[..bytes.len().min(error.length().unwrap_or(4))];
    match error.kind() {
        ErrorKind::Truncated => Ok(()),
        ErrorKind::IllegalField => {
            let siblings = all.filter(|near| near.misses(is_opcode, bytes) == 0);
            let nearest = siblings
                .filter_map(|near| near.grafted(bytes))
                .min_by_key(|near| near.distance(bytes));
            nearest.map_or(Ok(()), |near| illegal_field(out, &near, bytes))
        }
        _ => {
            // The narrower of two formats that both match leaves those opcodes to the wider.
            let rank = |near: &Near| {
                let is_format = |field: &Field| near.is_format(field);
                let width: usize =
                    near.fields.iter().filter(|it| is_format(it)).map(Field::width).sum();
                let misses =
                    [near.misses(is_opcode, bytes), near.misses(Field::is_constant, bytes)];
                (near.misses(is_format, bytes), Reverse(width), misses)
            };
            all.min_by_key(rank).map_or(Ok(()), |near| unknown_opcode(out, &near, bytes))
        }
    }
}

fn is_opcode(field: &Field) -> bool {
    field.role == Role::Opcode
}

fn illegal_field(out: &mut impl Write, near: &Near, bytes: &[u8]) -> Result<()> {
    let (bytes, printer) =
        (&bytes[..bytes.len().min(near.bytes.len())], Printer::new(Style::Exact));
    let at_fault = |field: &Field| near.differs(field, bytes);
    writeln!(
        out,
        "not an instruction; the nearest is {}",
        spell::instruction(printer, &near.instruction)
    )?;
    diagram::heading(out, near.instruction.form(), bytes)?;
    diagram::draw(out, &near.fields, bytes, at_fault)?;
    Ok(diagram::table(out, &near.fields, bytes, |field| {
        match (at_fault(field), field.is_constant()) {
            (true, true) => format!("AT FAULT: this form has {:#x} here", field.read(&near.bytes)),
            (true, false) => "AT FAULT: this value has no meaning here".into(),
            (false, _) => layout::meaning(printer, &near.instruction, &near.bytes, field),
        }
    })?)
}

/// Without an opcode, the other bits have no known meaning.
fn unknown_opcode(out: &mut impl Write, near: &Near, bytes: &[u8]) -> Result<()> {
    let target = near.instruction.target();
    let has_format = near.misses(|field| near.is_format(field), bytes) == 0;
    let has_opcode = has_format && near.misses(is_opcode, bytes) == 0;
    let at_fault = |field: &Field| field.is_constant() && near.differs(field, bytes);
    let is_known = |field: &&Field| {
        near.is_format(field) || has_format && is_opcode(field) || has_opcode && at_fault(field)
    };
    let known = Vec::from_iter(near.fields.iter().filter(is_known).cloned());
    let free = Vec::from_iter(
        (0..8 * bytes.len()).filter(|&bit| known.iter().all(|it| it.bits().all(|own| own != bit))),
    );
    let rest = free.chunk_by(|low, high| low + 1 == *high).map(|run| {
        let bits = run[0]..run[0] + run.len();
        Field::new(Role::Ignored, "unknown", bits)
    });
    writeln!(
        out,
        "not an instruction\n{target}, {} bytes: {}",
        bytes.len(),
        spell::spaced_hex(bytes)
    )?;
    diagram::draw(out, &Vec::from_iter(known.iter().cloned().chain(rest)), bytes, at_fault)?;
    let encoding = near.instruction.form().encoding().name().unwrap_or_default();
    Ok(diagram::table(out, &known, bytes, |field| match (field.role, at_fault(field)) {
        (Role::Opcode, true) => format!("AT FAULT: {target} has no such opcode"),
        (Role::Opcode, false) => spell::mnemonic(&near.instruction),
        (_, true) => "AT FAULT: no form has this value here".into(),
        (_, false) => format!("the format of {encoding}"),
    })?)
}

impl Near {
    fn new(instruction: Instruction) -> Option<Self> {
        Some(Self {
            instruction,
            bytes: spell::bytes(&instruction).ok()?,
            fields: layout::fields(&instruction),
        })
    }

    /// The top bits of an AMD instruction's first word say where its opcode is.
    fn is_format(&self, field: &Field) -> bool {
        let is_amd = self.instruction.target().vendor() == Vendor::Amd;
        is_amd && field.role == Role::Fixed && field.bits().any(|bit| bit == 31)
    }

    fn differs(&self, field: &Field, bytes: &[u8]) -> bool {
        field.bits().all(|bit| bit < 8 * bytes.len())
            && field.read(bytes) != field.read(&self.bytes)
    }

    /// In how many bits of these fields it differs from `bytes`.
    fn misses(&self, counts: impl Fn(&Field) -> bool, bytes: &[u8]) -> u32 {
        let fields = self.fields.iter().filter(|field| counts(field));
        fields.map(|field| (field.read(bytes) ^ field.read(&self.bytes)).count_ones()).sum()
    }

    fn distance(&self, bytes: &[u8]) -> (usize, u32) {
        let faults = self.fields.iter().filter(|field| self.differs(field, bytes)).count();
        (
            faults + self.bytes.len().abs_diff(bytes.len()).min(1),
            self.misses(Field::is_constant, bytes),
        )
    }

    /// Takes from `bytes` each field that leaves it an instruction of its opcode. One field can depend on
    /// another, so each gets a second try.
    fn grafted(&self, bytes: &[u8]) -> Option<Self> {
        let (target, mut grafted) = (self.instruction.target(), self.instruction);
        for field in self.fields.iter().chain(&self.fields) {
            let changed =
                field.decode_with(target, &spell::bytes(&grafted).ok()?, field.read(bytes));
            grafted = changed.filter(|it| it.opcode() == grafted.opcode()).unwrap_or(grafted);
        }
        Self::new(grafted).filter(|near| near.fields.iter().any(|field| near.differs(field, bytes)))
    }
}
