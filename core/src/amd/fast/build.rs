//! From an opcode and arguments straight to bytes, trying the forms in the compact build's order.

use gpuisa_tables::amd::fast::{Check, Entry, IS_ON_BUS, Index, Slot};
use gpuisa_tables::amd::{MOST_OPERANDS, Suffix, Words};
use gpuisa_tables::symbols::SPLIT_WAITS;

use super::decode::{decode_into, form_of};
use super::encode::{finish, put, start};
use crate::amd::build::{Attempt, NAMED_HALF, fit};
use crate::amd::registers::VGPR_TAG;
use crate::amd::width::widths;
use crate::amd::{form, modifiers, validate};
use crate::types::argument::{Given, Placement};
use crate::types::encoded::{Encoded, Miss};
use crate::types::instruction::Extra;
use crate::types::operand::tag;
use crate::{Argument, Builder, Instruction, Operand, Target};

/// For a line of text: the suffix that it has, and its address.
type Text<'a> = Option<(Option<Suffix>, &'a u64)>;

#[inline(always)]
pub(crate) fn build(index: &Index, builder: &Builder, arguments: &[Argument]) -> Option<Encoded> {
    build_from(index, builder, arguments, None)
}

/// For the parser.
#[cfg(feature = "text")]
#[inline(never)]
pub(in crate::amd) fn choose(
    request: &crate::amd::build::Request,
    attempt: &mut Attempt,
) -> Option<()> {
    let index = super::decode::index(request.builder.target)
        .filter(|_| attempt.is_current && !request.alternative)?;
    let encoded = build_from(
        index,
        &request.builder,
        request.operands,
        Some((request.suffix, attempt.text_address?)),
    )?;
    (*attempt.instruction, attempt.lost_low_word) =
        (Instruction::unread(request.builder.target), false);
    decode_into(index, &encoded.bytes(), attempt.instruction)
}

#[inline(always)]
fn build_from(index: &Index, builder: &Builder, first: &[Argument], text: Text) -> Option<Encoded> {
    (builder.guard.is_none() && builder.control.is_none()).then_some(())?;
    let mut both = heapless::Vec::<_, MOST_OPERANDS>::new();
    let (paired, arguments) = match builder.paired {
        None => (u16::MAX, first),
        Some((opcode, second)) => {
            both.extend_from_slice(first).and(both.extend_from_slice(second)).ok()?;
            (Some(opcode.0).filter(|&number| number != u16::MAX)?, both.as_slice())
        }
    };
    let given = builder.modifiers.iter().try_fold(0, |all, (modifier, _)| {
        1u128.checked_shl(modifier.0.into()).filter(|bit| all & bit == 0).map(|bit| all | bit)
    })?;
    for entry in index.by_opcode(builder.opcode.0) {
        let plan = entry.plan();
        let is_wanted = entry.paired_opcode == paired
            && [plan.first_count, plan.operand_count].map(usize::from)
                == [first.len(), arguments.len()]
            && given & !plan.modifiers | plan.required & !given == 0
            && builder.encoding.is_none_or(|encoding| encoding.0 == plan.encoding.into())
            && text.and_then(|(suffix, _)| suffix).is_none_or(|suffix| suffix == plan.suffix);
        match is_wanted.then(|| try_entry(index, builder, entry, arguments, text)) {
            Some(Ok(encoded)) => return Some(encoded),
            Some(Err(Miss::Unsure)) => return None,
            None | Some(Err(Miss::Refused)) => {}
        }
    }
    None
}

#[inline(always)]
fn try_entry(
    index: &Index,
    builder: &Builder,
    entry: &Entry,
    arguments: &[Argument],
    text: Text,
) -> Result<Encoded, Miss> {
    let (plan, mut check) = (entry.plan(), entry.plan().check);
    let mut halves = match *builder.modifiers {
        _ if check == Check::Everything => return Err(Miss::Unsure),
        [] => start(entry, 0),
        [(modifier, value)] if let Some(values) = plan.as_offset(modifier.0, value) => {
            start(entry, values)
        }
        _ => with_modifiers(index, builder, entry, &mut check)?,
    };
    let (mut literal, mut codes, mut bus) = (None, 0, 0);
    for (slot, argument) in plan.slots().iter().zip(arguments) {
        let mut operand = argument.operand;
        if operand.tag() == tag::UNSETTLED {
            let (settled, word) = match (argument.given(), argument.placement()) {
                (Given::TextInteger(bits @ 0..=0xffff_ffff), Placement::OneWord)
                    if operand.flags().is_empty() && text.is_none() =>
                {
                    (Operand::pack(tag::LITERAL, 0, 0), Some(bits as u32))
                }
                _ => settle(index, builder.target, entry, slot, argument, text)?,
            };
            if word.is_some_and(|word| literal.replace(word).is_some_and(|other| other != word)) {
                return Err(Miss::Unsure);
            }
            operand = settled;
        }
        let code = match put(index, slot, operand, &mut halves) {
            Err(Miss::Refused) => {
                put(index, slot, as_held(builder.target, slot, operand, text)?, &mut halves)?
            }
            _ if slot.is_wait && index.by_opcode(SPLIT_WAITS[0].opcode).next().is_some() => {
                return Err(Miss::Unsure);
            }
            other => other?,
        };
        (codes, bus) = (codes | code, bus + u32::from(code & slot.bus));
    }
    let encoded = finish(plan, halves, codes, literal.unwrap_or(0));
    if bus > u32::from(plan.bus_room) * u32::from(IS_ON_BUS)
        || check != Check::None
        || plan.yields(halves[0])
    {
        confirm(index, builder, entry, check, encoded).ok_or(Miss::Unsure)?;
    }
    Ok(encoded)
}

/// The bits of an entry with the builder's modifiers. Those that show halves are left to check.
#[inline(never)]
fn with_modifiers(
    index: &Index,
    builder: &Builder,
    entry: &Entry,
    check: &mut Check,
) -> Result<[u64; 2], Miss> {
    let (shape, mut words) =
        (form::shape(index.isa, entry.id.into()), Words::from_halves(start(entry, 0)));
    for &(modifier, value) in builder.modifiers {
        let field = modifiers::find(shape, modifier).ok_or(Miss::Unsure)?;
        if modifiers::shows_halves(field) {
            *check = (*check).max(Check::Across);
            continue;
        }
        fit::check_value(index.isa, field, value).or(Err(Miss::Refused))?;
        validate::modifier(shape, field, value, builder.target).or(Err(Miss::Refused))?;
        words.set(field.bits, modifiers::bits(field.format, value));
    }
    // Another plan of the form is for the other values of the modifiers that decide a width.
    Some(words.halves()).filter(|&halves| entry.plan().frames(halves)).ok_or(Miss::Refused)
}

/// The operand that a number makes in a slot, and its literal.
#[inline(never)]
fn settle(
    index: &Index,
    target: Target,
    entry: &Entry,
    slot: &Slot,
    argument: &Argument,
    text: Text,
) -> Result<(Operand, Option<u32>), Miss> {
    let (isa, plan, extra) =
        (index.isa, entry.plan(), Extra::amd([0; 2], Some(entry.paired_id.into())));
    let blank = Instruction::blank(form_of(target, entry), plan.length, extra);
    let instruction = &mut Instruction { modifiers: [plan.values, 0], ..blank };
    let (shape, slot) = form::slot(isa, instruction, slot.position.into()).ok_or(Miss::Unsure)?;
    let widths = widths(instruction, shape);
    let mut attempt = Attempt::new(isa, instruction);
    attempt.text_address = text.map(|(_, address)| address);
    let operand = attempt.operand(&widths, &slot, argument).or(Err(Miss::Refused))?;
    let is_plain = !attempt.lost_low_word && instruction.ignored_bits() == 0;
    match instruction.length - plan.length {
        0 if is_plain => Ok((operand, None)),
        4 if is_plain => Ok((operand, Some(instruction.literal_bits() as u32))),
        _ => Err(Miss::Unsure),
    }
}

/// The operand that a lane mask stands for, or a register whose half text names.
#[inline]
fn as_held(target: Target, slot: &Slot, operand: Operand, text: Text) -> Result<Operand, Miss> {
    let flags = operand.flags() - NAMED_HALF;
    match operand.register() {
        _ if flags != operand.flags() && text.is_none() => Err(Miss::Unsure),
        Some(_) if flags != operand.flags() && slot.is_half && operand.tag() == VGPR_TAG => {
            Ok(operand.with_flags(flags))
        }
        Some(mask) if mask.count == 0 => {
            let count = crate::amd::width::for_wave(&[1, 2], target.conditions());
            Ok(Operand::from(mask.span(count)).with_flags(operand.flags()))
        }
        _ => Err(Miss::Refused),
    }
}

/// Has the compact build check what the plan cannot vouch for.
#[inline(never)]
fn confirm(
    index: &Index,
    builder: &Builder,
    entry: &Entry,
    check: Check,
    encoded: Encoded,
) -> Option<()> {
    let (isa, instruction) = (index.isa, &mut Instruction::unread(builder.target));
    decode_into(index, &encoded.bytes(), instruction)?;
    (instruction.form == form_of(builder.target, entry)).then_some(())?;
    let is_as_given =
        |&(modifier, value): &_| form::modifier_value(isa, instruction, modifier) == Some(value);
    builder.modifiers.iter().all(is_as_given).then_some(())?;
    match check {
        Check::All => validate::validate(isa, instruction).ok(),
        _ => validate::across_operands(isa, instruction).ok(),
    }
}
