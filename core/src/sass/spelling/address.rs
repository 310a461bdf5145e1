//! Operands in square brackets: `c[0x0][0x160]`, `desc[UR4][R2.64+0x10]`, `[UR4]`.

use gpuisa_tables::sass::{Slot, ZeroBase, style};

use super::super::address::{Terms, ZERO};
use super::super::fault::refuse;
use super::super::{Space, c, cx, r, ur};
use super::{name, register, take_segment};
use crate::types::operand::SUFFIX_FLAGS;
use crate::types::text::cursor::Cursor;
use crate::types::text::expression;
use crate::types::writer::Writer;
use crate::{Error, Operand, OperandFlags, RegisterFile, Value};

/// An address as text shows it.
pub(crate) struct Shown {
    terms: Terms,
    pub flags: OperandFlags,
    is_unsigned: bool,
}

impl Shown {
    /// Leaves out what nvdisasm leaves out, if `operand` is in square brackets.
    pub fn new(slot: Slot, operand: Operand) -> Option<Self> {
        let terms = match operand.value() {
            Value::Address(address) => address.terms(),
            Value::Constant(constant) => Terms::of_constant(constant),
            _ => return None,
        };
        let mut shown =
            Self { terms, flags: operand.flags(), is_unsigned: !slot.value().is_signed() };
        let [_, base, uniform] = &mut shown.terms.numbers;
        let is_sum = base.and(*uniform).is_some();
        let has_more = terms.offset != 0 || is_sum;
        let first = if base.is_some() { base } else { uniform };
        let is_dropped = match slot.zero_base() {
            _ if *first != ZERO => false,
            ZeroBase::Kept => false,
            ZeroBase::Dropped => has_more && operand.suffix().is_none(),
            style => {
                let kept =
                    u32::MAX.checked_shr(32u32.saturating_sub(slot.value().reach())).unwrap_or(0);
                if !is_sum {
                    (shown.terms.offset, shown.is_unsigned) = (terms.offset & kept as i32, true);
                }
                shown.flags -= SUFFIX_FLAGS;
                has_more || style == ZeroBase::Number
            }
        };
        *first = first.filter(|_| !is_dropped);
        Some(shown)
    }

    /// What the parser makes of its text.
    pub fn value(&self) -> Value {
        match self.terms {
            Terms { space: Space::Constant, numbers: [Some(bank), None, None], offset } => {
                Value::Constant(c(bank, offset))
            }
            Terms { space: Space::Bindless, numbers: [Some(bank), None, None], offset } => {
                Value::Constant(cx(bank, offset))
            }
            terms => Value::Address(terms.pack_any_sum()),
        }
    }

    /// Prints it with its suffix.
    pub fn print(&self, slot: Slot, exact: bool, out: &mut Writer) {
        let Terms { space, numbers: [bank, base, uniform], offset } = self.terms;
        if exact || space != Space::Hidden {
            out.text(Space::ALL.get(space as usize).map_or("", |(_, name)| name));
            if let Some(bank) = bank {
                if space == Space::Constant {
                    out.byte(b'[').hex(bank.into());
                } else {
                    register::print(ur(bank.into()), out.byte(b'['));
                }
                out.byte(b']').text(if slot.has(style::SPACED) { " " } else { "" });
            }
        }
        let mut separator = b'[';
        let mut next = || core::mem::replace(&mut separator, b'+');
        if let Some(base) = base {
            register::print(r(base.into()), out.byte(next()));
            name::print_suffix(self.flags, out);
        }
        if let Some(uniform) = uniform {
            register::print(ur(uniform.into()), out.byte(next()));
        }
        if offset != 0 || base.or(uniform).is_none() {
            out.byte(next()).signed_hex(if self.is_unsigned {
                (offset as u32).into()
            } else {
                offset.into()
            });
        }
        out.byte(b']');
        if base.is_none() {
            name::print_suffix(self.flags, out);
        }
    }
}

/// Takes an operand in square brackets, or nothing. The suffix of its base goes into `flags`.
pub(crate) fn take(cursor: &mut Cursor, flags: &mut OperandFlags) -> Result<Option<Value>, Error> {
    let mut ahead = *cursor;
    let name = take_segment(&mut ahead);
    let known = Space::ALL.iter().find(|(_, known)| known.as_bytes().eq_ignore_ascii_case(name));
    let Some(&(space, _)) = known.filter(|_| ahead.peek() == b'[') else { return Ok(None) };
    *cursor = ahead;
    let start = cursor.position();
    let mut terms = Terms { space, numbers: [None; 3], offset: 0 };
    take_sum(cursor, &mut terms, flags)?;
    if cursor.peek() == b'[' {
        let bank = match (space, terms.numbers, terms.offset) {
            (Space::Constant, [_, None, None], bank) => bank.try_into().ok(),
            (Space::Constant, ..) => None,
            (_, [_, None, handle], 0) => handle,
            _ => None,
        };
        let message = if space == Space::Constant {
            "there is no such bank"
        } else {
            "expected a uniform register, such as UR4"
        };
        let bank = bank.ok_or_else(|| refuse(message).at(cursor.since(start)))?;
        terms = Terms { space, numbers: [Some(bank), None, None], offset: 0 };
        take_sum(cursor, &mut terms, flags)?;
    } else if matches!(space, Space::Constant | Space::Bindless | Space::Hidden) {
        return Err(cursor.error("expected an offset in square brackets"));
    }
    Ok(Some(Shown { terms, flags: *flags, is_unsigned: false }.value()))
}

/// Takes `[R2.64+UR4+0x10]`, or any of those terms.
fn take_sum(cursor: &mut Cursor, terms: &mut Terms, flags: &mut OperandFlags) -> Result<(), Error> {
    cursor.eat(b'[');
    let mut has_offset = true;
    while has_offset {
        let start = cursor.position();
        let Some(register) = register::take(cursor) else { break };
        let [_, base, uniform] = &mut terms.numbers;
        let place = match register.file {
            RegisterFile::R => Some(base),
            RegisterFile::UR => Some(uniform),
            _ => None,
        };
        let free = place.filter(|place| place.is_none()).zip(u8::try_from(register.first).ok());
        let misplaced = || {
            refuse("an address takes one of R0 to RZ, and one of UR0 to URZ")
                .at(cursor.since(start))
        };
        let (place, number) = free.ok_or_else(misplaced)?;
        *place = Some(number);
        name::take_suffixes(cursor, flags)?;
        has_offset = cursor.eat(b'+') || cursor.peek() == b'-';
    }
    if has_offset {
        let start = cursor.position();
        let offset = expression::constant(cursor)?;
        let is_word = (i32::MIN.into()..=u32::MAX.into()).contains(&offset);
        terms.offset = is_word
            .then_some(offset as i32)
            .ok_or_else(|| refuse("the offset is too large").at(cursor.since(start)))?;
    }
    cursor.expect(b']', "expected a closing square bracket")
}
