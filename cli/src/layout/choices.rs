//! What each value of a field means.

use gpuisa::inspect::{OperandPart, Role};
use gpuisa::text::Printer;
use gpuisa::{Instruction, RegisterFile, Value, Vendor};

use super::field::Field;
use crate::spell;

/// Of a wider field, only the values at the edges are tried.
const WIDEST_TRIED: usize = 9;
/// In a wider field, values that differ only in a number are told as one range.
const WIDEST_LISTED: usize = 3;

/// The values from `first` to `last`, and their text, which is empty where they add none.
pub struct Choice {
    pub first: u128,
    pub last: u128,
    pub text: String,
}

/// The values that a modifier, a name or a number can have in this form. Other fields give none.
pub fn choices(instruction: &Instruction, bytes: &[u8], field: &Field) -> Vec<Choice> {
    let mut choices: Vec<(Choice, String)> = Vec::new();
    for (value, text) in labels(instruction, bytes, field) {
        let follows = |last: u128| last + 1 == value || field.width() > WIDEST_TRIED;
        match choices.last_mut() {
            Some((choice, last_text))
                if field.width() > WIDEST_LISTED
                    && follows(choice.last)
                    && stem(&choice.text) == stem(&text) =>
            {
                (choice.last, *last_text) = (value, text);
            }
            _ => choices.push((Choice { first: value, last: value, text: text.clone() }, text)),
        }
    }
    let spanned = |(choice, last): (Choice, String)| match choice.text == last {
        true => choice,
        false => Choice { text: format!("{} … {last}", choice.text), ..choice },
    };
    choices.into_iter().map(spanned).collect()
}

/// What comes before a text's number, with its sign.
fn stem(text: &str) -> &str {
    let start = text.find(':').map_or(0, |colon| colon + 1);
    let (stem, number) = text.split_at(start + usize::from(text[start..].starts_with('-')));
    let is_decimal = !number.is_empty() && number.bytes().all(|byte| byte.is_ascii_digit());
    if is_decimal || number.starts_with("0x") || number.starts_with('[') { stem } else { text }
}

/// The text that each value gives, with the instruction's own value among them.
pub(super) fn labels(
    instruction: &Instruction,
    bytes: &[u8],
    field: &Field,
) -> Vec<(u128, String)> {
    let operand = |index| instruction.operand(index).map(|it| it.value());
    let has_labels = match field.role {
        Role::Modifier(_) | Role::Operand(_, OperandPart::Selector | OperandPart::Offset) => true,
        Role::Operand(index, OperandPart::Value) => {
            matches!(
                operand(index),
                Some(Value::Keyword(_) | Value::Immediate(_) | Value::Branch(_))
            )
        }
        _ => false,
    };
    if !has_labels {
        return Vec::new();
    }
    let mut values = match (field.width(), 1u128 << (field.width() - 1)) {
        (..=WIDEST_TRIED, half) => Vec::from_iter(0..2 * half),
        (_, half) => vec![0, 1, half - 1, half, 2 * half - 1, field.read(bytes)],
    };
    values.sort_unstable();
    values.dedup();
    let variants = values.into_iter().filter_map(|value| {
        let variant = field.decode_with(instruction.target(), bytes, value)?;
        (variant.form() == instruction.form()).then_some((value, variant))
    });
    match field.role {
        Role::Operand(index, part) => {
            variants.map(|(value, it)| (value, part_text(&it, index, part))).collect()
        }
        _ => distinctive(variants.map(|(value, it)| (value, modifier_words(&it))).collect()),
    }
}

fn part_text(instruction: &Instruction, index: usize, part: OperandPart) -> String {
    let signed =
        |number: i32| format!("{}{:#x}", if number < 0 { "-" } else { "" }, number.unsigned_abs());
    let Some(operand) = instruction.operand(index) else { return String::new() };
    match (part, operand.value()) {
        (OperandPart::Selector, _) => {
            operand.suffix().and_then(|it| it.name()).map_or(String::new(), |it| format!(".{it}"))
        }
        (_, Value::Constant(constant)) => signed(constant.offset()),
        (_, Value::Address(address)) => signed(address.offset()),
        (_, Value::Branch(offset)) => format!("{} bytes from the end", signed(offset)),
        _ => spell::operand(Printer::default(), instruction, index),
    }
}

/// The words of an instruction's text that its modifiers give.
fn modifier_words(instruction: &Instruction) -> Vec<String> {
    let text = instruction.to_string();
    if instruction.target().vendor() == Vendor::Nvidia {
        let name = text.split(' ').find(|word| !word.starts_with('@')).unwrap_or_default();
        return name.split('.').skip(1).map(|suffix| format!(".{suffix}")).collect();
    }
    let last = instruction
        .operands()
        .len()
        .checked_sub(1)
        .map(|index| spell::operand(Printer::default(), instruction, index));
    let after = |last: String| {
        let ends_operand = |rest: &&str| rest.is_empty() || rest.starts_with(' ');
        let last = format!(" {last}");
        text.match_indices(&last)
            .map(|(at, _)| &text[at + last.len()..])
            .filter(ends_operand)
            .last()
    };
    let modifiers = last.and_then(after).or(text.split_once(' ').map(|(_, rest)| rest));
    modifiers.unwrap_or_default().split_whitespace().map(String::from).collect()
}

/// Leaves each value the words that not all of them have.
fn distinctive(mut variants: Vec<(u128, Vec<String>)>) -> Vec<(u128, String)> {
    for word in variants.first().map(|(_, words)| words.clone()).unwrap_or_default() {
        if variants.iter().all(|(_, words)| words.contains(&word)) {
            for (_, words) in &mut variants {
                words.iter().position(|it| *it == word).map(|at| words.remove(at));
            }
        }
    }
    let join = |words: Vec<String>| {
        words.join(if words.first().is_some_and(|it| it.starts_with('.')) { "" } else { " " })
    };
    variants.into_iter().map(|(value, words)| (value, join(words))).collect()
}

/// The kinds of thing that an operand can be in this form.
pub fn kinds(
    instruction: &Instruction,
    bytes: &[u8],
    fields: &[Field],
    index: usize,
) -> Vec<&'static str> {
    /// An AMD operand code of each kind, and one that is each kind of register in a narrower field.
    const CODES: [u128; 8] = [256 + 64, 64, 16, 106, 124, 129, 242, 255];
    let own = fields.iter().find(|field| field.role == Role::Operand(index, OperandPart::Value));
    let tried = own.into_iter().filter(|_| instruction.target().vendor() == Vendor::Amd).flat_map(
        |field| {
            let codes = CODES.into_iter().chain(CODES.map(|code| code | 1 << (field.width() - 1)));
            codes.filter_map(|code| field.decode_with(instruction.target(), bytes, code))
        },
    );
    let legal = tried.filter(|it| it.form() == instruction.form() && it.validate().is_ok());
    let mut kinds = Vec::new();
    for variant in [*instruction].into_iter().chain(legal) {
        let kind = variant.operand(index).map_or("", |operand| kind(operand.value()));
        kinds.extend(Some(kind).filter(|kind| !kinds.contains(kind)));
    }
    kinds
}

fn kind(value: Value) -> &'static str {
    match value {
        Value::Register(register) => match register.file() {
            RegisterFile::V => "VGPR",
            RegisterFile::A => "AGPR",
            RegisterFile::S => "SGPR",
            RegisterFile::R => "register",
            RegisterFile::UR => "uniform register",
            RegisterFile::P => "predicate",
            RegisterFile::UP => "uniform predicate",
            _ => "special register",
        },
        Value::InlineInteger(_) | Value::InlineFloat(_) => "inline constant",
        Value::Literal => "literal",
        Value::Immediate(_) | Value::Wide => "immediate",
        Value::Float16(_) | Value::BFloat16(_) | Value::Float32(_) | Value::Float64High(_) => {
            "float immediate"
        }
        Value::Branch(_) => "branch target",
        Value::Addresses => "list of VGPRs",
        Value::Wait(_) => "wait counts",
        Value::Constant(constant) if constant.handle().is_some() => "bindless constant",
        Value::Constant(_) => "constant",
        Value::Address(_) => "address",
        Value::Keyword(_) => "name",
        _ => "off",
    }
}
