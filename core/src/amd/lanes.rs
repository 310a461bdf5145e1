//! The fast paths of scanning, decoding and encoding. See [`Lanes`].

use gpuisa_tables::amd::{
    Format, Isa, Lane, Lanes, NumberKind, NumberLane, PackedCode, Row, UsualWord,
};

use super::registers::code_of;
use super::scan::{self, WORD};
use super::symbolic::wait;
use super::width::for_wave;
use super::{WaitCounts, form};
use crate::form::FormId;
use crate::instruction::Extra;
use crate::{Form, Instruction, Opcode, Operand, OperandFlags, Scan, Target, Value};

/// Enough for any instruction that lanes hold: two words and a literal.
type Bytes = [u8; 3 * WORD];

/// The bits of the operand that `field` means in `lane`, with [`PackedCode::DOUBTS`] left in them.
#[inline(always)]
fn meaning(isa: &Isa, lane: &Lane, conditions: u16, field: u32) -> u64 {
    let codes @ [first, ..] = &isa.codes.packed;
    let code = codes.get((u32::from(lane.base) + field) as usize % codes.len()).unwrap_or(first);
    code.filtered(for_wave(&lane.filters, conditions))
}

/// From the bits of all lanes together: whether a literal follows, unless a lane is in doubt.
#[inline(always)]
fn has_literal(all_bits: u64) -> Option<bool> {
    if all_bits as u32 & PackedCode::DOUBTS == 0 {
        return Some(false);
    }
    // As a branch, this lets the next instruction start before the lanes are done.
    core::hint::cold_path();
    (all_bits as u32 & PackedCode::DOUBTS == PackedCode::LITERAL).then_some(true)
}

#[inline(always)]
fn unmarked(bits: u64) -> u64 {
    bits & !u64::from(PackedCode::LITERAL)
}

/// `None` for wait counts beside ignored bits.
#[inline(always)]
fn number_operand(isa: &Isa, lane: NumberLane, bits: u16) -> Option<Operand> {
    Some(Operand::new(match lane.kind {
        NumberKind::Immediate => Value::Immediate(bits.into()),
        NumberKind::Branch => Value::Branch(i32::from(bits as i16) * WORD as i32),
        NumberKind::Wait => Value::Wait(wait_counts(isa, bits.into())?),
    }))
}

#[inline(never)]
fn wait_counts(isa: &Isa, bits: u32) -> Option<WaitCounts> {
    let counters = isa.symbols.wait_counters.iter().fold(0, |all, field| all | field.mask());
    (bits & !counters == 0).then(|| wait::decode(isa.symbols, bits))
}

/// The modifier values of a word whose other modifiers are the usual ones.
#[inline(always)]
fn modifiers(usual: &UsualWord, word: u64) -> u64 {
    let offset = (word & u64::from(usual.offset_mask)).wrapping_shl(usual.offset_place.into());
    u64::from(usual.modifiers) | offset
}

/// The first of a row's lanes, from the one at `start`, that `accepts` likes.
#[inline(always)]
fn find(
    isa: &Isa,
    row: Row,
    start: u8,
    accepts: impl Fn(&Lanes, &UsualWord) -> bool,
) -> Option<(&'static Lanes, &'static UsualWord)> {
    let mut index = row.lanes() + usize::from(start);
    loop {
        let lanes = isa.lanes.get(index)?;
        let usual = isa.usual_words.get(usize::from(lanes.usual))?;
        if accepts(lanes, usual) {
            return Some((lanes, usual));
        } else if lanes.audience & Lanes::LAST != 0 {
            return None;
        }
        index += 1;
    }
}

/// The first two words of an instruction, and the lanes that they are the usual words of.
struct Match {
    word: u64,
    format: &'static Format,
    id: FormId,
    opcode: Opcode,
    lanes: &'static Lanes,
    usual: &'static UsualWord,
}

impl Match {
    /// Each load here waits for the one before, so the shape itself is left alone.
    #[inline(always)]
    fn of(isa: &Isa, conditions: u16, bytes: &Bytes) -> Option<Self> {
        let word = u64::from_le_bytes(*bytes.first_chunk()?);
        let format = scan::format(isa, scan::format_index(isa, word as u32))?;
        let index = scan::row_of(format, word as u32)?;
        let (row, presence) = (*isa.rows.get(usize::from(index))?, form::presence(isa, conditions));
        let (lanes, usual) = find(isa, row, format.first_lanes, |lanes, usual| {
            presence.includes(lanes.audience) & (word & usual.mask == usual.bits)
        })?;
        let id = FormId { row: index, shape: row.shape() + u16::from(lanes.shape) };
        Some(Self { word, format, id, opcode: Opcode(row.opcode()), lanes, usual })
    }

    #[inline(always)]
    fn read(&self, isa: &Isa, conditions: u16, index: u8) -> Option<u64> {
        let lane = isa.single_lanes.get(usize::from(index))?;
        let field = self.word.rotate_right(lane.rotation.into()) as u32 & u32::from(lane.mask);
        Some(meaning(isa, lane, conditions, field))
    }

    /// The bits of each operand. Four variables stay in registers, where an array would stall.
    #[inline(always)]
    fn read_all(&self, isa: &Isa, conditions: u16) -> Option<(u64, u64, u64, u64)> {
        let [a, b, c, d] = self.lanes.lanes;
        let (a, b) = (self.read(isa, conditions, a)?, self.read(isa, conditions, b)?);
        Some((a, b, self.read(isa, conditions, c)?, self.read(isa, conditions, d)?))
    }
}

/// The NEG and ABS flags of each lane, where an operand has them.
#[inline(never)]
fn sign_flags(isa: &Isa, lanes: &Lanes, signs: u64) -> [u8; 4] {
    lanes.lanes.map(|index| {
        let bits = isa.single_lanes.get(usize::from(index)).map_or([0; 2], |lane| lane.sign_bits);
        let [neg, abs] = bits.map(|bit| signs.wrapping_shr(bit.into()) as u8 & 1);
        neg | abs << 1
    })
}

#[inline(always)]
pub(super) fn scan(isa: &Isa, target: Target, code: &[u8]) -> Option<Scan> {
    let found = Match::of(isa, target.conditions(), code.first_chunk()?)?;
    let (a, b, c, d) = found.read_all(isa, target.conditions())?;
    let length = usize::from(found.format.length) + WORD * usize::from(has_literal(a | b | c | d)?);
    Some(Scan { length, opcode: found.opcode, flow: form::flow_of(form::shape(isa, found.id)) })
}

/// The instruction, if it is only operands that the lanes vouch for.
#[inline(always)]
pub(super) fn decode(isa: &Isa, target: Target, code: &[u8]) -> Option<Instruction> {
    let bytes: &Bytes = code.first_chunk()?;
    let found @ Match { word, lanes, usual, .. } = Match::of(isa, target.conditions(), bytes)?;
    let (mut a, mut b, mut c, mut d) = found.read_all(isa, target.conditions())?;
    let (mut literal, mut length) = (0, found.format.length);
    if has_literal(a | b | c | d)? {
        literal = u32::from_le_bytes(*bytes.get(length.into()..)?.first_chunk()?);
        (a, b, c, d) = (unmarked(a), unmarked(b), unmarked(c), unmarked(d));
        length += WORD as u8;
    }
    let [mut a, mut b, mut c, mut d] = [a, b, c, d].map(Operand::from_bits);
    if let signs @ 1.. = word & usual.signs {
        let flags =
            sign_flags(isa, lanes, signs).map(|it| OperandFlags::from_bits_retain(it.into()));
        let [of_a, of_b, of_c, of_d] = flags;
        (a, b) = (a.with_flags(of_a), b.with_flags(of_b));
        (c, d) = (c.with_flags(of_c), d.with_flags(of_d));
    }
    if let Some(lane) = usual.number {
        let number = number_operand(isa, lane, word as u16)?;
        (a, b) = if lane.is_second { (a, number) } else { (number, b) };
    }
    let form = Form { target, opcode: found.opcode, id: found.id };
    Some(Instruction {
        operands: [a, b, c, d, Operand::OFF, Operand::OFF, Operand::OFF, Operand::OFF],
        modifiers: [modifiers(usual, word), 0],
        operand_count: lanes.operand_count,
        ..Instruction::blank(form, length, Extra::Amd { literal: [literal, 0], paired: None })
    })
}

/// The words of an instruction that is only operands that surely fit.
#[inline(always)]
pub(super) fn encode(isa: &Isa, instruction: &Instruction) -> Option<[u32; 3]> {
    let (id, conditions) = (instruction.form.id, instruction.target().conditions());
    let row = *isa.rows.get(usize::from(id.row))?;
    let is_for_shape = |lanes: &Lanes| {
        (row.shape() + u16::from(lanes.shape) == id.shape) & (lanes.audience & !Lanes::LAST != 0)
    };
    // Short and long forms follow each other at random, so that choice takes no branch.
    let first = isa.lanes.get(row.lanes())?;
    let start = u8::from(!is_for_shape(first) & (first.audience & Lanes::LAST == 0));
    let (lanes, usual) = find(isa, row, start, |lanes, _| is_for_shape(lanes))?;
    let format = scan::format(isa, usual.format)?;
    let op = form::place_of(isa, id.row).wrapping_sub(format.first_row);
    let [values, _] = instruction.modifiers;
    let mut word = usual.bits
        | u64::from(format.place(op))
        | values.wrapping_shr(usual.offset_place.into()) & u64::from(usual.offset_mask);
    if values != modifiers(usual, word) || instruction.ignored != [0; 2] {
        return None;
    }
    let mut all_bits = 0;
    for (at, (&index, &given)) in lanes.lanes.iter().zip(&instruction.operands).enumerate() {
        let lane = isa.single_lanes.get(usize::from(index))?;
        // Bits that the field cannot hold drop out here, and the operand then reads as another.
        let field = code_of(isa, given).wrapping_sub(lane.base.into()) & u32::from(lane.mask);
        word |= u64::from(field).rotate_left(lane.rotation.into());
        let bits = meaning(isa, lane, conditions, field);
        let held = Operand::from_bits(unmarked(bits));
        all_bits |= bits;
        if held != given {
            word |= other_bits(isa, usual, lane, at, held, given)?;
        }
    }
    let doubts = all_bits as u32 & PackedCode::DOUBTS;
    let length = format.length + WORD as u8 * u8::from(doubts != 0);
    let literal = instruction.literal_bits() as u32;
    let second = if format.length == WORD as u8 { literal } else { (word >> 32) as u32 };
    let has_number = usual.number.is_none_or(|lane| {
        instruction.operands.get(usize::from(lane.is_second)) != Some(&Operand::OFF)
    });
    let is_sure =
        (doubts & !PackedCode::LITERAL == 0) & has_number & (length == instruction.length);
    is_sure.then_some([word as u32, second, literal])
}

/// The bits that make `given` of the operand at `index`, which its lane alone reads as `held`: the
/// number, or the signs.
#[inline(never)]
fn other_bits(
    isa: &Isa,
    usual: &UsualWord,
    lane: &Lane,
    index: usize,
    held: Operand,
    given: Operand,
) -> Option<u64> {
    if let Some(number) = usual.number.filter(|lane| usize::from(lane.is_second) == index) {
        let bits = match given.value() {
            Value::Branch(offset) => (offset / WORD as i32) as u16,
            Value::Wait(counts) => wait::encode(isa.symbols, counts)? as u16,
            _ => given.payload() as u16,
        };
        return (number_operand(isa, number, bits) == Some(given)).then_some(bits.into());
    }
    let (flags, [neg, abs]) = (given.flags().bits(), lane.sign_bits);
    let bits = u64::from(flags & 1).wrapping_shl(neg.into())
        | u64::from(flags >> 1 & 1).wrapping_shl(abs.into());
    let signs = given.flags() & (OperandFlags::NEG | OperandFlags::ABS);
    (held.with_flags(signs) == given && bits & !usual.signs == 0).then_some(bits)
}
