//! One form: its bits, its operands, its fields' values and an example.

use std::mem::discriminant;

use anyhow::Result;
use gpuisa::inspect::Role;
use gpuisa::text::{Parser, Printer, Style};
use gpuisa::{Flow, Instruction, Target, Vendor};
use maud::{Markup, html};

use super::frame::ranges;
use crate::layout::{self, Choice, Field, Run};
use crate::spell;

pub fn section(example: &Instruction, printer: Printer) -> Result<Markup> {
    let (bytes, fields) = (spell::bytes(example)?, layout::fields(example));
    let encoding = example.form().encoding().name().unwrap_or_default();
    Ok(html! {
        p {
            (encoding) ", " (bytes.len()) " bytes."
            @if example.target().vendor() == Vendor::Nvidia { " On " (ranges(&holders(example, &bytes))) "." }
            " It reads " (layout::register_list(example.reads()))
            ", and writes " (layout::register_list(example.writes())) "."
            @if let Some(access) = layout::access(example) { " Memory: " (access) "." }
            @if example.flow() != Flow::Next { " Flow: " (spell::variant(example.flow(), ' ')) "." }
        }
        (diagram(&fields, &bytes))
        div .tables {
            (operands(example, &bytes, &fields, printer))
            (field_table(example, &bytes, &fields))
        }
        p {
            "Example: " code .text { (spell::instruction(Printer::new(Style::Exact), example)) }
            " is " code .bytes { (spell::spaced_hex(&bytes)) }
        }
    })
}

/// The architectures on which the bytes of a SASS example, or else its text, are the same instruction in the
/// same encoding.
fn holders(example: &Instruction, bytes: &[u8]) -> Vec<Target> {
    let text = example.to_string();
    let outline = |it: &Instruction| {
        let kinds = Vec::from_iter(it.operands().iter().map(|it| discriminant(&it.value())));
        (it.opcode(), it.form().encoding(), layout::is_reserved(it), kinds)
    };
    let has_it = |chip: &Target| {
        let parsed = || Parser::new(*chip).in_stream().parse(&text).map(|it| it.instruction);
        gpuisa::decode(*chip, bytes).is_ok_and(|it| outline(&it) == outline(example))
            || parsed().is_ok_and(|it| it.form().encoding() == example.form().encoding())
    };
    layout::one_chip_each().filter(|it| it.vendor() == Vendor::Nvidia).filter(has_it).collect()
}

fn diagram(fields: &[Field], bytes: &[u8]) -> Markup {
    let cell = |run: &Run| {
        let (high, low, field) = (run.bits.end - 1, run.bits.start, run.field);
        html! {
            div class=(class(field)) style={ "--n:" (run.bits.len()) } title={ (field.name) ": " (field.range()) } {
                small { @if high != low { span { (high) } } span { (low) } }
                @if field.is_constant() { b { (String::from_iter(run.digits(bytes))) } } @else { span { (caption(run)) } }
            }
        }
    };
    html! { div .diagram { @for row in layout::rows(fields) { div { @for run in &row { (cell(run)) } } } } }
}

/// One bit has room only for a name's last part.
fn caption<'a>(run: &Run<'a>) -> &'a str {
    match (run.field.role, run.bits.len()) {
        (Role::Ignored, ..=2) => "",
        (_, 1) => run.field.name.rsplit('.').next().unwrap_or_default(),
        _ => &run.field.name,
    }
}

fn class(field: &Field) -> &'static str {
    match field.role {
        Role::Opcode | Role::PairedOpcode => "opcode",
        Role::Operand(..) | Role::Literal => "operand",
        Role::Modifier(_) => "modifier",
        Role::Guard(_) | Role::Control(_) => "control",
        Role::Ignored => "ignored",
        _ => "fixed",
    }
}

fn operands(example: &Instruction, bytes: &[u8], fields: &[Field], printer: Printer) -> Markup {
    let uses = Vec::from_iter((0..).map_while(|index| layout::operand_use(example, index)));
    html! {
        @if !uses.is_empty() {
            table .operands {
                tr { th { "Operand" } th { "Takes" } th { "Direction" } th { "Width" } th { "Here" } }
                @for (index, (direction, width)) in uses.iter().enumerate() {
                    tr {
                        td { (layout::operand_name(example, index)) }
                        td { (layout::kinds(example, bytes, fields, index).join(", ")) }
                        td { (direction) }
                        td { (width) }
                        td { (operand(example, index, printer)) }
                    }
                }
            }
        }
    }
}

/// SASS text names only the first of several registers, so the whole range goes beside it.
fn operand(example: &Instruction, index: usize, printer: Printer) -> Markup {
    let text = spell::operand(printer, example, index);
    let named = example.registers().filter(|it| it.operand() == Some(index)).map(|it| it.register);
    let wider =
        Vec::from_iter(named.filter(|it| it.count() > 1 && !text.contains(&it.to_string())));
    html! {
        code { (text) }
        @if !wider.is_empty() { " with " code { (layout::register_list(wider.into_iter())) } }
    }
}

/// The diagram says all that there is to say of fixed and ignored bits.
fn field_table(example: &Instruction, bytes: &[u8], fields: &[Field]) -> Markup {
    html! {
        table .fields {
            tr { th { "Bits" } th { "Field" } th { "Meaning" } }
            @for field in fields.iter().filter(|field| !matches!(field.role, Role::Fixed | Role::Ignored)) {
                @let choices = layout::choices(example, bytes, field);
                tr {
                    td { (field.range()) }
                    td class=(class(field)) { (field.name) }
                    td {
                        @if choices.is_empty() { (layout::purpose(example, field)) }
                        @else { ul { @for it in &choices { (choice(it)) } } }
                        @if !field.note.is_empty() { span .note { (field.note) } }
                    }
                }
            }
        }
    }
}

fn choice(choice: &Choice) -> Markup {
    let number = |value: u128| if value < 16 { value.to_string() } else { format!("{value:#x}") };
    html! {
        li {
            (number(choice.first)) @if choice.last != choice.first { "–" (number(choice.last)) } ": "
            @if choice.text.is_empty() { "default" } @else { code { (choice.text) } }
        }
    }
}
