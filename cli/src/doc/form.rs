//! One form: its bits, its operands, its fields' values and an example.

use anyhow::Result;
use gpuisa::inspect::{Access, Role};
use gpuisa::text::{Printer, Style};
use gpuisa::{Flow, Instruction};
use maud::{Markup, html};

use crate::layout::{self, Choice, Field, Run};
use crate::spell;

pub fn section(number: usize, example: &Instruction, printer: Printer) -> Result<Markup> {
    let (bytes, fields) = (spell::bytes(example)?, layout::fields(example));
    let encoding = example.form().encoding().name().unwrap_or_default();
    Ok(html! {
        h2 { (number) ". " code { (spell::instruction(printer, example)) } }
        p { (encoding) ", " (bytes.len()) " bytes." (behaviour(example)) }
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

fn behaviour(example: &Instruction) -> Markup {
    let implicit = |has: fn(Access) -> bool| {
        let uses = example.registers().filter(move |it| it.operand().is_none() && has(it.access));
        Some(Vec::from_iter(uses.map(|it| it.register))).filter(|it| !it.is_empty())
    };
    html! {
        @if let Some(registers) = implicit(Access::reads) { " It also reads " (layout::register_list(registers.into_iter())) "." }
        @if let Some(registers) = implicit(Access::writes) { " It also writes " (layout::register_list(registers.into_iter())) "." }
        @if let Some(it) = example.memory() {
            " Memory: " (spell::variant(it.space, ' ')) " " (spell::variant(it.operation, ' ')) "."
        }
        @if example.flow() != Flow::Next { " Flow: " (spell::variant(example.flow(), ' ')) "." }
    }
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
