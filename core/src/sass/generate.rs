//! Valid instructions of any form, made from typed parts and not by the decoder.

use arbitrary::{Error::EmptyChoose, Result, Unstructured};
use gpuisa_tables::sass::{
    Control as Rules, Field, Isa, Kind, Row, Run, Slot, Table, Word, common, entry, style, traits,
};

use super::codec::{self, FLAGS};
use super::{Address, Control, Guard, Keyword, Suffix, c, cx, encode, form, register, validate};
use crate::{Form, Instruction, Operand, OperandFlags, Register, RegisterFile, Value};

/// Few tries avoid a form's exceptions. It takes more where its fixed bits allow only a narrow register.
const TRIES: u64 = 128;

pub(crate) fn instruction(
    isa: &'static Isa,
    form: Form,
    entropy: &mut Unstructured,
) -> Result<Instruction> {
    let row = isa.row(form.id.row.into()).ok_or(EmptyChoose)?;
    let rules = row.control().ok_or(EmptyChoose)?;
    let control = control(rules, entropy)?;
    let guard = guard(row, entropy)?;
    for salt in 0..TRIES {
        let mut maker = Maker {
            entropy,
            salt: salt.wrapping_mul(0x9e37_79b9_7f4a_7c15),
            // A later operand may make one wider, and so may a twin that prints alike.
            is_cautious: salt % 4 == 1 || row.traits() & traits::UNEVEN_TWINS != 0,
            word: encode::blank(row),
        };
        let reuses = if control.yields { rules.reuse_with_yield } else { rules.reuse };
        let reuse = if control.stall == 0 { 0 } else { member(reuses | 1, maker.entropy)? };
        common::REUSE.set(&mut maker.word, reuse.into());
        for table in row.modifiers() {
            maker.name(table)?;
        }
        let mut instruction =
            form::start(form.target, (form.id.row.into(), row), &maker.word, guard, control);
        let mut fits = true;
        for (index, slot) in row.slots().enumerate() {
            let operand = maker.operand(slot)?;
            fits &= codec::write(slot, operand, &mut maker.word).is_ok();
            form::keep(&mut instruction, index, slot, operand, &maker.word);
        }
        let is_aligned = |index| validate::check_alignment(row, index, &maker.word).is_ok();
        if fits && !row.excepts(&maker.word) && (0..row.slot_count()).all(is_aligned) {
            let mut noise =
                Word(if maker.entropy.arbitrary()? { maker.entropy.arbitrary()? } else { [0; 4] });
            common::REUSE.set(&mut noise, u32::from(reuse) ^ common::REUSE.get(&row.defaults()));
            instruction.ignored = noise.and(row.ignored()).halves();
            return Ok(instruction);
        }
    }
    Err(EmptyChoose)
}

/// One of the numbers whose bits are set.
fn member(set: u16, entropy: &mut Unstructured) -> Result<u8> {
    let index = entropy.choose_index(set.count_ones() as usize)?;
    (0..16).filter(|bit| set >> bit & 1 != 0).nth(index).ok_or(EmptyChoose)
}

fn guard(row: Row, entropy: &mut Unstructured) -> Result<Guard> {
    let Some(file) = row.guard() else { return Ok(Guard::ALWAYS) };
    let number = entropy.int_in_range(0..=common::GUARD.maximum())? as u16;
    let guard = Guard {
        predicate: Register::new(RegisterFile(file), number, 1),
        negated: entropy.arbitrary()?,
    };
    Ok(if guard == Guard::when(super::UPT) { Guard::ALWAYS } else { guard })
}

fn control(rules: &Rules, entropy: &mut Unstructured) -> Result<Control> {
    let mut barrier = |run: Run, is_allowed: bool| {
        let number = entropy.int_in_range(0..=run.maximum());
        number.map(|number| (is_allowed && number != run.maximum()).then_some(number as u8))
    };
    let write_barrier = barrier(common::WRITE_BARRIER, rules.write_barrier)?;
    let read_barrier = barrier(common::READ_BARRIER, rules.read_barrier)?;
    let yields = rules.stalls == 0 || rules.stalls_with_yield != 0 && entropy.arbitrary()?;
    Ok(Control {
        stall: member(if yields { rules.stalls_with_yield } else { rules.stalls }, entropy)?,
        yields,
        write_barrier,
        read_barrier,
        wait_mask: entropy.int_in_range(0..=common::WAIT_MASK.maximum() * u32::from(rules.wait))?
            as u8,
    })
}

struct Maker<'a, 'b> {
    entropy: &'a mut Unstructured<'b>,
    /// It makes a second try differ from the first, even when the entropy has run out.
    salt: u64,
    /// Whether registers are aligned for the widest that they can be.
    is_cautious: bool,
    /// What has been made so far, for the operands that depend on it.
    word: Word,
}

impl Maker<'_, '_> {
    /// Gives a table one of its values, and returns the entry.
    fn name(&mut self, table: Table) -> Result<u16> {
        let mut legal =
            table.entries().items().zip(0..).filter(|(name, _)| *name != entry::ILLEGAL);
        let count = legal.clone().count();
        let index =
            (self.entropy.choose_index(count)? + usize::from(self.salt as u8)).checked_rem(count);
        let (name, value) = index.and_then(|index| legal.nth(index)).ok_or(EmptyChoose)?;
        table.field().set(&mut self.word, value);
        Ok(name)
    }

    /// A value that `field` can hold. It favours what text treats specially: zeros, ones, single bits,
    /// and the floats without digits.
    fn number(&mut self, field: Field, is_echo: bool) -> Result<i64> {
        if is_echo {
            return Ok(field.get(&self.word));
        }
        let width = field.reach().saturating_sub(field.shift());
        let bits =
            self.entropy.int_in_range(0..=u64::MAX.checked_shr(64 - width.min(64)).unwrap_or(0))?;
        let top = u64::MAX.wrapping_shl(width.saturating_sub(12));
        let choices =
            [bits, bits, bits, bits & 1, u64::MAX, 1 << (bits % 64), bits | top, bits & top];
        let (mut raw, mut word) = (*self.entropy.choose(&choices)? ^ self.salt, Word::ZERO);
        for run in field.runs() {
            run.set(&mut word, raw as u32);
            raw >>= run.width();
        }
        Ok(field.get(&word))
    }

    fn term(&mut self, slot: Slot, index: usize, file: Option<RegisterFile>) -> Result<u8> {
        let code = self.number(slot.term(index), index == 0 && slot.has(style::TERM_ECHO))?;
        Ok(file.map_or(code as u16, |file| self.aligned(slot, 1 + index, file, code)) as u8)
    }

    /// The nearest register to `code` at which this part of an operand can start.
    fn aligned(&self, slot: Slot, part: usize, file: RegisterFile, code: i64) -> u16 {
        let count = if self.is_cautious { slot.widest(part) } else { slot.width(part, &self.word) };
        let is_echo = slot.has(if part == 0 { style::ECHO } else { style::TERM_ECHO }) && part < 2;
        match register::number(slot.isa, file, code) {
            number if is_echo || number == register::unchanging(file).0 => number,
            number => number & validate::alignment(count).wrapping_neg(),
        }
    }

    fn operand(&mut self, slot: Slot) -> Result<Operand> {
        let name = slot.names().map_or(Ok(entry::EMPTY), |names| self.name(names))?;
        let number = self.number(slot.value(), slot.has(style::ECHO))?;
        let value = match slot.kind() {
            Kind::Keyword if name == entry::EMPTY => return Ok(Operand::OFF),
            Kind::Keyword => return Ok(Value::Keyword(Keyword(name)).into()),
            Kind::Register(file) => {
                let file = RegisterFile(file);
                Value::Register(Register::new(file, self.aligned(slot, 0, file, number), 1))
            }
            Kind::Constant => Value::Constant(c(self.term(slot, 0, None)?, number as i32)),
            Kind::Bindless => {
                Value::Constant(cx(self.term(slot, 0, Some(RegisterFile::UR))?, number as i32))
            }
            Kind::Address(mode) => {
                let (first, second) = codec::term_files(mode);
                let second = second.map(|file| self.term(slot, 1, Some(file))).transpose()?;
                Value::Address(Address::pack(
                    mode,
                    self.term(slot, 0, first)?,
                    second,
                    number as i32,
                ))
            }
            _ => {
                slot.value().set(&mut self.word, number);
                codec::immediate(slot, number)
            }
        };
        let mut flags = Suffix(name as u8).flags();
        for (flag, bit) in FLAGS.into_iter().zip(slot.flags()) {
            if flag != OperandFlags::REUSE || !slot.has_control_reuse() {
                bit.run().set(&mut self.word, self.entropy.arbitrary::<bool>()?.into());
            }
            flags.set(flag, bit.get(&self.word));
        }
        Ok(Operand::new(value).with_flags(flags))
    }
}
