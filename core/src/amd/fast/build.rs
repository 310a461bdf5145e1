//! From a request straight to bytes, trying the forms in the compact build's order.

use gpuisa_tables::amd::fast::{Check, Entry, Found, Index, Plan};
use gpuisa_tables::amd::{SlotTraits, Suffix, Words};
use gpuisa_tables::fast::{Encoded, Miss};

use super::decode::{blank, decode};
use super::encode::{Operands, write};
#[cfg(feature = "text")]
use crate::amd::build::Request as Line;
use crate::amd::build::{Attempt, fit};
use crate::amd::{form, modifiers, validate, width::widths};
use crate::types::argument::{Given, Placement};
use crate::types::instruction::Decoding;
use crate::types::operand::{NAMED_HALF, tag};
use crate::{Argument, Builder, Instruction, Modifier, Operand, Value};

#[inline(always)]
pub(crate) fn build(index: &Index, builder: &Builder, arguments: &[Argument]) -> Option<Encoded> {
    let request = Request::new(index, builder, arguments);
    let built = by_tables(index, builder, arguments, &mut [Operand::OFF; _]);
    built.map(|(encoded, ..)| encoded).or_else(|| request.build())
}

#[inline(always)]
pub(crate) fn build_in(
    index: &Index,
    builder: &Builder,
    arguments: &[Argument],
    instruction: &mut Instruction,
) -> Option<Encoded> {
    let mut operands = [Operand::OFF; _];
    let request = Request::new(index, builder, arguments);
    let encoded = match by_tables(index, builder, arguments, &mut operands) {
        // It has just the operands that were given, so nothing need be decoded.
        Some((encoded, (entry, plan), literal))
            if !plan.omits
                && let Some(values) = plan.read_values(encoded.bits) =>
        {
            let (operand_count, length) = (plan.operand_count, encoded.length);
            let rest = blank(builder.target, entry, literal.unwrap_or(0), values);
            *instruction = Instruction { operands, operand_count, length, ..rest };
            return Some(encoded);
        }
        Some((encoded, ..)) => encoded,
        None => request.build()?,
    };
    *instruction = request.decode(encoded)?;
    Some(encoded)
}

/// What the tables make with no help, and its literal. It fills in `operands`.
#[inline(always)]
pub(super) fn by_tables(
    index: &Index,
    builder: &Builder,
    arguments: &[Argument],
    operands: &mut Operands,
) -> Option<(Encoded, Found, Option<u32>)> {
    const ONE_WORD: Operand = Operand::pack(tag::UNSETTLED, Placement::OneWord as u8, 0);
    let is_plain = builder.encoding.is_none() && builder.paired.is_none();
    (is_plain && builder.guard.is_none() && builder.control.is_none()).then_some(())?;
    let mut literal = None;
    for (place, argument) in operands.iter_mut().zip(arguments) {
        // No form holds any other operand that is not settled.
        *place = argument.operand;
        if argument.operand == ONE_WORD
            && let Given::TextInteger(word @ 0..=0xffff_ffff) = argument.given()
            && *literal.get_or_insert(word as u32) == word as u32
        {
            *place = Value::Literal.into();
        }
    }
    let write = |plan: &_| write(operands, literal, plan, index);
    let (encoded, found) =
        index.build((builder.opcode.0, arguments.len()), builder.settings(), write)?;
    Some((encoded, found, literal))
}

/// For the parser.
#[cfg(feature = "text")]
pub(in crate::amd) fn choose(line: &Line, attempt: &mut Attempt) -> Option<()> {
    let Line { builder, operands: arguments, suffix, .. } = line;
    let index = gpuisa_tables::amd::fast::INDEXES.get(builder.target.fast_number())?;
    let index = index.filter(|_| attempt.is_current && !line.alternative)?;
    let address = Some(attempt.text_address?);
    let request = Request { index, builder, arguments, suffix: *suffix, address };
    (*attempt.instruction, attempt.lost_low_word) = (request.decode(request.build()?)?, false);
    Some(())
}

/// One that needs some help from the compact build.
pub(super) struct Request<'a> {
    index: &'a Index,
    builder: &'a Builder<'a>,
    arguments: &'a [Argument],
    /// For a line of text: the suffix that it has, and its address.
    suffix: Option<Suffix>,
    address: Option<&'a u64>,
}

impl<'a> Request<'a> {
    #[inline(always)]
    pub fn new(index: &'a Index, builder: &'a Builder, arguments: &'a [Argument]) -> Self {
        Self { index, builder, arguments, suffix: None, address: None }
    }

    #[inline(never)]
    pub fn build(&self) -> Option<Encoded> {
        (self.builder.guard.is_none() && self.builder.control.is_none()).then_some(())?;
        let (paired, second) =
            self.builder.paired.map_or((None, &[][..]), |it| (Some(it.0.0), it.1));
        let counts = [self.arguments.len() + second.len(), second.len()];
        let entries =
            self.index.by_opcode(self.builder.opcode.0.into())?.filter(|(entry, plan)| {
                paired == (entry.second != 0).then(|| entry.second().opcode)
                    && counts == [plan.operand_count, plan.second_count].map(usize::from)
                    && self.builder.encoding.is_none_or(|it| it.0 == plan.encoding.into())
                    && self.suffix.is_none_or(|suffix| suffix == plan.suffix)
            });
        let mut tries = entries.map(|(entry, plan)| self.try_entry(entry, plan, second));
        tries.find(|outcome| !matches!(outcome, Err(Miss::Refused)))?.ok()
    }

    fn try_entry(&self, entry: &Entry, plan: &Plan, second: &[Argument]) -> Result<Encoded, Miss> {
        let (start, shows_halves) = self.with_modifiers(entry, plan)?;
        let (operands, literal) = self.settle(entry, plan, second)?;
        let built = write(&operands, Some(literal), plan, self.index).get()?;
        let encoded = built.with(start);
        if built.on_bus >= plan.doubtful_bus || plan.yields(encoded.bits) || shows_halves {
            self.confirm(entry, plan, encoded).ok_or(Miss::Unsure)?;
        }
        Ok(encoded)
    }

    /// The bits of an entry with the modifiers, and whether one is left to check since it only shows halves.
    fn with_modifiers(&self, entry: &Entry, plan: &Plan) -> Result<(u128, bool), Miss> {
        let (isa, target) = (self.index.isa, self.builder.target);
        let (mut words, mut shows_halves) = (Words::from(plan.start(entry)), false);
        let plain = plan.write_settings(self.builder.settings(), |modifier, value| {
            let shape = form::shape(isa, entry.first.id.into());
            let field = modifiers::find(shape, Modifier(modifier as u16));
            let field = field.filter(|_| plan.check != Check::Everything && entry.second == 0);
            match field.ok_or(Miss::Unsure)? {
                field if modifiers::shows_halves(field) => shows_halves = true,
                field => {
                    fit::check_value(isa, field, value).or(Err(Miss::Refused))?;
                    validate::modifier(shape, field, value, target).or(Err(Miss::Refused))?;
                    words.set(field.bits, modifiers::bits(field.format, value));
                }
            }
            Ok(())
        })?;
        let bits = plain | words.first_bits();
        // Another plan of the form is for the other values of the modifiers that decide a width.
        if plan.frames(entry, bits) { Ok((bits, shows_halves)) } else { Err(Miss::Refused) }
    }

    /// Has the compact build make the operands that depend on the form, and their literal.
    fn settle(
        &self,
        entry: &Entry,
        plan: &Plan,
        second: &[Argument],
    ) -> Result<(Operands, u32), Miss> {
        (plan.check != Check::Everything).then_some(()).ok_or(Miss::Unsure)?;
        let (isa, mut operands): (_, Operands) = (self.index.isa, [Operand::OFF; _]);
        let mut made = blank(self.builder.target, entry, 0, plan.values);
        made.length = plan.length;
        let mut attempt = Attempt::new(isa, &mut made);
        attempt.text_address = self.address;
        let arguments = self.arguments.iter().chain(second);
        for (at, (argument, place)) in arguments.zip(&mut operands).enumerate() {
            *place = argument.operand;
            // A lane mask has no count yet, and text may name half of a register.
            let is_mask = place.register().is_some_and(|it| it.count == 0);
            if place.tag() == tag::UNSETTLED || is_mask || place.flags().contains(NAMED_HALF) {
                let all = (0..).map_while(|at| form::slot(isa, attempt.instruction, at));
                let found = match plan.omits {
                    false => form::slot(isa, attempt.instruction, at),
                    true => all.filter(|(_, slot)| !slot.is(SlotTraits::OPTIONAL)).nth(at),
                };
                let (shape, slot) = found.ok_or(Miss::Unsure)?;
                let widths = widths(attempt.instruction, shape);
                *place = attempt.operand(&widths, &slot, argument).or(Err(Miss::Refused))?;
            }
        }
        let is_plain = !attempt.lost_low_word && made.ignored == [0; 2];
        let is_short = made.length <= plan.length + 4;
        (is_plain && is_short).then_some((operands, made.literal_bits() as u32)).ok_or(Miss::Unsure)
    }

    /// Has the compact build check what the plan cannot vouch for.
    fn confirm(&self, entry: &Entry, plan: &Plan, encoded: Encoded) -> Option<()> {
        let (isa, built) = (self.index.isa, &self.decode(encoded)?);
        let own = blank(self.builder.target, entry, 0, 0);
        let is_kept = |&(name, value): &_| form::modifier_value(isa, built, name) == Some(value);
        let is_own = (built.form, built.paired_id()) == (own.form, own.paired_id());
        (is_own && self.builder.modifiers.iter().all(is_kept)).then_some(())?;
        match plan.check {
            Check::All => validate::validate(isa, built).ok(),
            _ => validate::across_operands(isa, built).ok(),
        }
    }

    fn decode(&self, Encoded { bits, .. }: Encoded) -> Option<Instruction> {
        decode(self.index, &bits.to_le_bytes(), &mut Decoding::new(self.builder.target)).ok()
    }
}
