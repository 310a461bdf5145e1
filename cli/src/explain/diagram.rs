//! Fields as text: a box for each in rows of 32 bits, and a table.

use std::io::{self, Write};

use gpuisa::Form;
use gpuisa::inspect::Role;

use crate::layout::{self, Field, Run};
use crate::spell;

pub fn heading(out: &mut impl Write, form: Form, bytes: &[u8]) -> io::Result<()> {
    let encoding = form.encoding().name().unwrap_or_default();
    writeln!(
        out,
        "{}, {encoding}, {} bytes: {}",
        form.target(),
        bytes.len(),
        spell::spaced_hex(bytes)
    )
}

/// Carets go below the fields that are `at_fault`.
pub fn draw(
    out: &mut impl Write,
    fields: &[Field],
    bytes: &[u8],
    at_fault: impl Fn(&Field) -> bool,
) -> io::Result<()> {
    writeln!(out)?;
    for row in layout::rows(fields) {
        let mut line = |[left, between, right]: [&str; 3], cell: &dyn Fn(&Run, usize) -> String| {
            let cells = Vec::from_iter(row.iter().map(|run| cell(run, 2 * run.bits.len() - 1)));
            match format!("{left}{}{right}", cells.join(between)).trim_end() {
                "" => Ok(()),
                text => writeln!(out, "{text}"),
            }
        };
        line([" "; 3], &ruler)?;
        line(["┌", "┬", "┐"], &|_, width| "─".repeat(width))?;
        line(["│"; 3], &|run, _| Vec::from_iter(run.digits(bytes).map(String::from)).join(" "))?;
        line(["│"; 3], &|run, width| format!("{:^width$}", caption(run.field, width)))?;
        line(["└", "┴", "┘"], &|_, width| "─".repeat(width))?;
        line([" "; 3], &|run, width| if at_fault(run.field) { "^" } else { " " }.repeat(width))?;
    }
    writeln!(out)
}

/// The numbers of a run's ends, as far as they fit above it.
fn ruler(run: &Run, width: usize) -> String {
    let (high, low) = ((run.bits.end - 1).to_string(), run.bits.start.to_string());
    match width.checked_sub(high.len() + low.len()) {
        Some(gap @ 1..) => format!("{high}{:gap$}{low}", ""),
        _ => format!("{:>width$}", if low.len() <= width { &low } else { "" }),
    }
}

/// As much of a field's name as fits.
fn caption(field: &Field, width: usize) -> &str {
    let last = field.name.rsplit('.').next().unwrap_or_default();
    match field.role {
        Role::Fixed => "",
        Role::Ignored if field.name.len() > width => "-",
        _ if field.name.len() <= width => &field.name,
        _ => last[..last.len().min(width)].trim_end(),
    }
}

pub fn table(
    out: &mut impl Write,
    fields: &[Field],
    bytes: &[u8],
    meaning: impl Fn(&Field) -> String,
) -> io::Result<()> {
    let row = |field: &Field| {
        let value = field.read(bytes);
        let value = if value < 10 { value.to_string() } else { format!("{value:#x}") };
        [field.range(), field.name.clone(), value, meaning(field)]
    };
    let heading = ["Bits", "Field", "Value", "Meaning"].map(String::from);
    columns(out, &Vec::from_iter([heading].into_iter().chain(fields.iter().map(row))))
}

pub fn columns<const N: usize>(out: &mut impl Write, rows: &[[String; N]]) -> io::Result<()> {
    let width = |column: usize| rows.iter().map(|row| row[column].len()).max().unwrap_or(0);
    rows.iter().try_for_each(|row| {
        let cells =
            row.iter().enumerate().map(|(column, cell)| format!("{cell:0$}", width(column)));
        writeln!(out, "{}", Vec::from_iter(cells).join("  ").trim_end())
    })
}
