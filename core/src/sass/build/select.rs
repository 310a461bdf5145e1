//! Tries the forms of an opcode in turn, and keeps the failure of the one that came closest.

use gpuisa_tables::sass::{Isa, Kind, Row, Slot, Table, Word, ZeroBase, entry};

use super::super::fault::{Fault, refuse};
use super::super::{Space, address, codec, encode, form, suffix, validate};
use super::modifiers::{Order, Wishes};
use super::operand;
use crate::types::argument::Given;
use crate::types::error::Detail;
use crate::{Argument, Encoding, Error, ErrorKind, Modifier, Opcode, Target, Value};

pub(in super::super) struct Request<'a> {
    pub opcode: Opcode,
    pub encoding: Option<Encoding>,
    pub wishes: &'a Wishes,
    pub arguments: &'a [Argument],
    /// The address from which a branch's number counts.
    pub origin: i64,
    /// Whether it is a line of an exact listing of that version.
    pub is_version_1: bool,
}

/// A form that holds a request.
#[derive(Clone, Copy)]
pub(in super::super) struct Match {
    pub index: usize,
    pub row: Row,
    /// A bit for each operand that the request leaves out.
    omitted: u16,
    /// Whether `[UR4]` stands for `[RZ.64+UR4]`.
    is_widened: bool,
    /// It has neither a guard nor control bits yet.
    pub word: Word,
}

/// Why a form does not hold a request.
#[derive(Clone, Copy)]
pub(in super::super) struct Miss {
    row: Option<Row>,
    has_modifiers: bool,
    step: Step,
}

/// How far matching got. An operand's step has the index of its argument, and that of its slot.
#[derive(Clone, Copy)]
enum Step {
    Form,
    Count,
    Kind(u8, u8),
    Modifier(u8),
    Value(u8, u8, Fault),
    Exception,
    Alias,
}

impl Match {
    fn new((index, row): (usize, Row), is_widened: bool) -> Self {
        Self { index, row, omitted: 0, is_widened, word: Word::ZERO }
    }

    /// An error names the argument, and not the form's operand.
    pub fn check_alignment(&self) -> Result<(), Error> {
        self.pairs().enumerate().try_for_each(|(index, (_, given))| {
            let aligned = validate::check_alignment(self.row, index, &self.word);
            aligned.map_err(|error| error.at_operand(given.unwrap_or(0)))
        })
    }

    /// Each operand of the form, with the index of its argument.
    pub fn pairs(&self) -> impl Iterator<Item = (Slot, Option<usize>)> + use<> {
        let (omitted, mut given) = (self.omitted, 0..);
        self.row.slots().zip(0..16).map(move |(slot, index)| {
            (slot, (omitted >> index & 1 == 0).then(|| given.next()).flatten())
        })
    }
}

impl Request<'_> {
    pub fn select(&self, isa: &'static Isa) -> Result<Match, Miss> {
        let mut closest = Miss { row: None, has_modifiers: false, step: Step::Form };
        if let Some(found) = self.select_widened(isa) {
            return Ok(found);
        }
        // The last pass only looks for the best error: it also tries the modifiers of the forms whose
        // operands are of other kinds.
        for (order, is_thorough) in [(Order::Text, false), (Order::Types, true)] {
            for (index, row) in form::rows_of(isa, self.opcode) {
                if !self.allows(row) {
                    continue;
                }
                let mut found = Match::new((index, row), false);
                let Err(miss) = self.attempt(&mut found, order, is_thorough) else {
                    return Ok(found);
                };
                if miss.rank() > closest.rank() {
                    closest = miss;
                }
            }
        }
        Err(closest)
    }

    /// Text hides the width of the `RZ` in `[UR4]`. NVIDIA's compiler makes it 64 bits where it can.
    fn select_widened(&self, isa: &'static Isa) -> Option<Match> {
        self.arguments.iter().find(|it| !self.is_version_1 && is_bare_uniform(it))?;
        let hides_width = |slot: Slot| slot.zero_base() == ZeroBase::Absolute;
        form::rows_of(isa, self.opcode).find_map(|(index, row)| {
            let mut found = Match::new((index, row), true);
            let is_candidate = self.allows(row) && row.slots().any(hides_width);
            (is_candidate && self.attempt(&mut found, Order::Text, false).is_ok()).then_some(found)
        })
    }

    fn allows(&self, row: Row) -> bool {
        self.encoding.is_none_or(|wanted| wanted == form::encoding_of(row))
    }

    /// The argument at `index`, as `found` takes it.
    pub fn argument(&self, found: &Match, index: usize) -> Option<Argument> {
        let argument = *self.arguments.get(index)?;
        let is_widened = found.is_widened && is_bare_uniform(&argument);
        Some(if is_widened { argument.with(suffix::_64.flags()) } else { argument })
    }

    /// The miss of a form that would hold it too, but for a hidden descriptor. Compilers give a 64-bit
    /// address one wherever they can, so text with such an address may stand for either form.
    #[cfg(feature = "text")]
    pub fn hidden_reading(&self, isa: &'static Isa) -> Option<Miss> {
        self.arguments.iter().find(|argument| argument.flags().suffix() == Some(suffix::_64))?;
        form::rows_of(isa, self.opcode).find_map(|(index, row)| {
            let found = &mut Match::new((index, row), false);
            let miss = self.attempt(found, Order::Text, false).err()?;
            matches!(miss.step, Step::Value(.., Fault::Hidden)).then_some(miss)
        })
    }

    /// Whether an argument is a 64-bit address with no descriptor, and a form of the opcode has one.
    fn lacks_descriptor(&self, isa: &'static Isa, given: u8) -> bool {
        let is_bare = |argument: &Argument| {
            let Given::Value(Value::Address(address)) = argument.given() else { return false };
            address.space() == Space::Memory && argument.flags().suffix() == Some(suffix::_64)
        };
        let has_one = |slot: Slot| {
            let Kind::Address(mode) = slot.kind() else { return false };
            address::layout(mode).is_some_and(|(space, _)| space == Space::Descriptor as u8)
        };
        self.arguments.get(usize::from(given)).is_some_and(is_bare)
            && form::rows_of(isa, self.opcode).any(|(_, row)| row.slots().any(has_one))
    }

    fn attempt(&self, found: &mut Match, order: Order, is_thorough: bool) -> Result<(), Miss> {
        let row = found.row;
        let mut closest = Miss { row: Some(row), has_modifiers: false, step: Step::Count };
        let mut modifiers = None;
        let mut grant = || *modifiers.get_or_insert_with(|| self.modifiers(row, order));
        let spare = row.slot_count().wrapping_sub(self.arguments.len());
        let optional =
            row.slots().zip(0..16).filter(|(slot, _)| spare != 0 && form::default(*slot).is_some());
        let optional = optional.fold(0u16, |all, (_, index)| all | 1 << index);
        // Each subset of the optional operands, those that leave out later ones first.
        let subsets =
            core::iter::successors(Some(optional), |&set| Some(set.checked_sub(1)? & optional));
        for omitted in subsets.filter(|set| set.count_ones() as usize == spare) {
            found.omitted = omitted;
            let outcome = self.kinds(found).and_then(|()| {
                found.word = grant()?;
                self.values(found)
            });
            let Err(step) = outcome else { return Ok(()) };
            let miss = Miss { step, ..closest };
            if miss.rank() > closest.rank() {
                closest = miss;
            }
        }
        closest.has_modifiers = is_thorough && grant().is_ok();
        Err(closest)
    }

    fn kinds(&self, found: &Match) -> Result<(), Step> {
        for ((slot, given), index) in found.pairs().zip(0..) {
            let argument = given.and_then(|given| self.arguments.get(given));
            if argument.is_some_and(|argument| !operand::is_of_kind(slot, &argument.given())) {
                return Err(Step::Kind(given.unwrap_or(0) as u8, index));
            }
        }
        Ok(())
    }

    /// The alias that the wishes start with.
    fn alias(&self, row: Row) -> Option<u16> {
        self.wishes
            .all()
            .first()
            .copied()
            .filter(|&first| row.aliases().any(|alias| alias.modifier == first))
    }

    fn modifiers(&self, row: Row, order: Order) -> Result<Word, Step> {
        let mut word = encode::blank(row);
        let granted = self.wishes.grant(row, self.alias(row).is_some().into(), order, &mut word);
        granted.map(|()| word).map_err(|index| Step::Modifier(index as u8))
    }

    fn values(&self, found: &mut Match) -> Result<(), Step> {
        for ((slot, given), index) in found.pairs().zip(0..) {
            let written =
                match (given.and_then(|given| self.argument(found, given)), form::default(slot)) {
                    (Some(argument), _) => {
                        operand::fit(slot, &argument, self.origin, &mut found.word).map(drop)
                    }
                    (None, default) => {
                        codec::write(slot, default.unwrap_or(crate::Operand::OFF), &mut found.word)
                    }
                };
            written.map_err(|fault| Step::Value(given.unwrap_or(0) as u8, index, fault))?;
        }
        let shown = || {
            found.row.aliases().find(|alias| alias.matches(&found.word)).map(|alias| alias.modifier)
        };
        match self.alias(found.row) {
            _ if found.row.excepts(&found.word) => Err(Step::Exception),
            Some(wanted) if shown() != Some(wanted) => Err(Step::Alias),
            _ => Ok(()),
        }
    }
}

impl Miss {
    /// A form that has the modifiers is closer than any that lacks them. After that the operands' kinds
    /// say best which form was meant.
    fn rank(self) -> u32 {
        let (stage, index) = match self.step {
            Step::Form => (0, 0),
            Step::Count => (1, 0),
            Step::Kind(given, _) => (2, given),
            Step::Modifier(index) => (3, index),
            Step::Value(given, _, Fault::Hidden) => (5, given),
            Step::Value(given, ..) => (4, given),
            Step::Exception => (5, 0),
            Step::Alias => (6, 0),
        };
        u32::from(self.has_modifiers) << 16 | stage << 8 | u32::from(index)
    }

    /// The index of the wish at fault.
    #[cfg(feature = "text")]
    pub fn modifier(self) -> Option<usize> {
        match self.step {
            Step::Modifier(index) => Some(index.into()),
            Step::Alias => Some(0),
            _ => None,
        }
    }

    #[cold]
    #[inline(never)]
    pub fn error(self, target: Target, request: &Request) -> Error {
        let bad_modifier = |message, modifier: Option<u16>| {
            let error = Error::new(ErrorKind::BadModifier, message);
            modifier.map_or(error, |number| error.with(Modifier(number)))
        };
        let slot = |index: u8| self.row.and_then(|row| row.slot(index.into()));
        let Some(row) = self.row else {
            if request.encoding.is_none() {
                return target.lacks(request.opcode);
            }
            return Error::new(ErrorKind::NotOnTarget, "{} has no such encoding on {}")
                .with(Detail::Opcode(target, request.opcode))
                .with(target);
        };
        match self.step {
            Step::Form | Step::Count => {
                let most = row.slot_count() as u32;
                let least =
                    row.slots().filter(|&slot| form::default(slot).is_none()).count() as u32;
                let error = match least == most {
                    true if most == 1 => {
                        Error::new(ErrorKind::OperandCount, "expected {} operand, not {}")
                    }
                    true => Error::new(ErrorKind::OperandCount, "expected {} operands, not {}"),
                    false => {
                        Error::new(ErrorKind::OperandCount, "expected {} to {} operands, not {}")
                            .with(least)
                    }
                };
                error.with(most).with(request.arguments.len() as u32)
            }
            Step::Kind(given, index) => {
                match (request.arguments.get(usize::from(given)), slot(index)) {
                    (Some(argument), Some(slot)) if argument.operand.register().is_some() => {
                        Fault::Kind.error(slot)
                    }
                    _ => refuse("no form takes this kind of operand here, beside the others"),
                }
                .at_operand(given.into())
            }
            Step::Value(given, _, Fault::Suffix) if request.lacks_descriptor(row.isa, given) => {
                refuse("this address needs its descriptor, as in desc[UR4][R2.64]")
                    .at_operand(given.into())
            }
            Step::Value(given, index, fault) => slot(index)
                .map_or(encode::EXCEPTED, |slot| fault.error(slot))
                .at_operand(given.into()),
            Step::Modifier(index) => match request.wishes.all().get(usize::from(index)) {
                Some(&wish) if has_modifier(row, wish) && missing(row, request).is_some() => {
                    bad_modifier("a modifier is missing, such as .{}", missing(row, request))
                }
                Some(&wish) => bad_modifier(
                    "{} does not go with this opcode, these operands and the other modifiers",
                    Some(wish),
                ),
                None => bad_modifier("a modifier is missing, such as .{}", missing(row, request)),
            },
            Step::Exception => encode::EXCEPTED,
            Step::Alias => bad_modifier(
                "{} is only a spelling for certain operands, and these are others",
                request.alias(row),
            ),
        }
    }
}

/// Whether it is `[UR4]`, with any offset.
pub(in super::super) fn is_bare_uniform(argument: &Argument) -> bool {
    let Given::Value(Value::Address(address)) = argument.given() else { return false };
    let has_base = address.base().is_some() || argument.flags().suffix().is_some();
    address.space() == Space::Memory && address.uniform().is_some() && !has_base
}

fn has_modifier(row: Row, modifier: u16) -> bool {
    row.modifiers().flat_map(form::modifiers_of).any(|known| known == modifier)
}

/// A modifier of a table that has no default, and of which nothing is asked.
fn missing(row: Row, request: &Request) -> Option<u16> {
    let needs_one = |table: &Table| {
        table.entries().items().all(|name| name != entry::EMPTY)
            && !form::modifiers_of(*table).any(|known| request.wishes.all().contains(&known))
    };
    row.modifiers().filter(needs_one).find_map(|table| form::modifiers_of(table).min())
}
