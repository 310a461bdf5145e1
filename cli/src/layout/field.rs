//! A value in an instruction's bits, with all of its runs.

use std::ops::Range;

use gpuisa::inspect::Role;
use gpuisa::{Instruction, Target};

use super::words;

/// How many bits a diagram has in a row.
const ROW: usize = 32;

#[derive(Clone)]
pub struct Field {
    pub role: Role,
    pub name: String,
    /// What the spec says it is for, if anything.
    pub note: &'static str,
    /// Low part first.
    pub runs: Vec<Range<usize>>,
}

/// The part of a field that lies in one row of a diagram.
pub struct Run<'a> {
    pub field: &'a Field,
    pub bits: Range<usize>,
}

/// In the order of their lowest bits.
pub fn fields(instruction: &Instruction) -> Vec<Field> {
    let mut runs = Vec::from_iter(instruction.fields());
    runs.sort_by_key(|run| run.shift);
    let mut fields: Vec<Field> = Vec::new();
    for run in runs {
        // Fixed bits are no number, and those of each word read better apart.
        if run.role == Role::Fixed {
            let words = run.bits.start / ROW..run.bits.end.div_ceil(ROW);
            let parts = words
                .map(|word| run.bits.start.max(word * ROW)..run.bits.end.min((word + 1) * ROW));
            fields.extend(parts.map(|bits| Field::new(run.role, "", bits)));
            continue;
        }
        match fields.iter_mut().find(|it| it.role == run.role && it.width() == run.shift) {
            Some(field) => field.runs.push(run.bits),
            None => fields.push(Field::new(run.role, "", run.bits)),
        }
    }
    fields.sort_by_key(|field| field.runs.iter().map(|run| run.start).min());
    fields.iter_mut().for_each(|field| (field.name, field.note) = words::name(instruction, field));
    fields
}

/// The rows of a diagram from the first word on, each with its highest bits first.
pub fn rows(fields: &[Field]) -> Vec<Vec<Run<'_>>> {
    let all = || fields.iter().flat_map(|field| field.runs.iter().map(move |run| (field, run)));
    let row = |start: usize| {
        let cut = all().map(|(field, run)| Run {
            field,
            bits: run.start.max(start)..run.end.min(start + ROW),
        });
        let mut runs = Vec::from_iter(cut.filter(|run| !run.bits.is_empty()));
        runs.sort_by_key(|run| std::cmp::Reverse(run.bits.start));
        runs
    };
    (0..all().map(|(_, run)| run.end).max().unwrap_or(0)).step_by(ROW).map(row).collect()
}

impl Field {
    pub fn new(role: Role, name: &str, bits: Range<usize>) -> Self {
        Self { role, name: name.into(), note: "", runs: vec![bits] }
    }

    pub fn width(&self) -> usize {
        self.runs.iter().map(Range::len).sum()
    }

    pub fn bits(&self) -> impl Iterator<Item = usize> {
        self.runs.iter().cloned().flatten()
    }

    pub fn read(&self, bytes: &[u8]) -> u128 {
        self.bits().zip(0..).fold(0, |value, (from, to)| value | u128::from(bit(bytes, from)) << to)
    }

    pub fn write(&self, bytes: &mut [u8], value: u128) {
        for (to, from) in self.bits().zip(0..) {
            bytes[to / 8] =
                bytes[to / 8] & !(1 << (to % 8)) | ((value >> from & 1) as u8) << (to % 8);
        }
    }

    /// What `bytes` decode as with `value` here. Zeros follow them, in case that asks for a literal.
    pub fn decode_with(&self, target: Target, bytes: &[u8], value: u128) -> Option<Instruction> {
        let mut changed = [0; Instruction::MAX_LENGTH];
        changed[..bytes.len()].copy_from_slice(bytes);
        self.write(&mut changed, value);
        gpuisa::decode(target, &changed).ok()
    }

    /// `7`, `16-23`, or `16-23,34-81` with the low part first.
    pub fn range(&self) -> String {
        let text = |run: &Range<usize>| match run.len() {
            1 => run.start.to_string(),
            _ => format!("{}-{}", run.start, run.end - 1),
        };
        Vec::from_iter(self.runs.iter().map(text)).join(",")
    }

    /// Whether it tells one form from another.
    pub fn is_constant(&self) -> bool {
        matches!(self.role, Role::Opcode | Role::Fixed)
    }
}

impl Run<'_> {
    /// Its bits, highest first.
    pub fn digits(&self, bytes: &[u8]) -> impl Iterator<Item = char> {
        self.bits.clone().rev().map(|at| if bit(bytes, at) { '1' } else { '0' })
    }
}

fn bit(bytes: &[u8], at: usize) -> bool {
    bytes.get(at / 8).is_some_and(|byte| byte >> (at % 8) & 1 != 0)
}
