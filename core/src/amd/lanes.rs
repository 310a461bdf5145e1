//! The fast paths of scanning, decoding, building and encoding. See [`Lanes`].

use gpuisa_tables::amd::{
    AGPR_TAG, Format, Isa, Lane, Lanes, OddOperand, PackedCode, Row, UsualWord,
};

use super::form;
use super::registers::code_of;
use super::scan::{self, WORD};
use super::symbolic::wait;
use super::width::for_wave;
use crate::form::FormId;
use crate::instruction::Extra;
use crate::{Form, Instruction, Opcode, Operand, OperandFlags, Scan, Target, Value};

/// The index of the operand behind the lanes.
const FIFTH: usize = 4;
const SIGNS: OperandFlags = OperandFlags::NEG.union(OperandFlags::ABS);

#[inline(always)]
fn lane(isa: &Isa, index: u8) -> Option<&'static Lane> {
    isa.single_lanes.get(usize::from(index))
}

/// The bits of the operand that `field` means in `lane`, with [`PackedCode::DOUBTS`] left in them.
#[inline(always)]
fn meaning(isa: &Isa, lane: &Lane, conditions: u16, field: u32) -> u64 {
    let codes @ [first, ..] = &isa.codes.packed;
    let code = codes.get((u32::from(lane.base) + field) as usize % codes.len()).unwrap_or(first);
    code.filtered(for_wave(&lane.filters, conditions))
}

/// The bits that `lane` has of an operand's code. Those that it cannot hold drop out.
#[inline(always)]
fn field_of(isa: &Isa, lane: &Lane, operand: Operand) -> u32 {
    code_of(isa, operand).wrapping_sub(lane.base.into()) & u32::from(lane.mask)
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

/// The flags that `signs`, which are bits of the word, give the operand of `lane`.
#[inline(always)]
fn sign_flags(lane: &Lane, signs: u64) -> OperandFlags {
    let [neg, abs] = lane.sign_bits.map(|bit| signs.wrapping_shr(bit.into()) as u16 & 1);
    OperandFlags::from_bits_retain(neg | abs << 1)
}

/// The inverse of that, if the lane has bits for these flags.
#[inline(always)]
fn sign_bits(lane: &Lane, usual: &UsualWord, flags: OperandFlags) -> Option<u64> {
    let [neg, abs] = lane.sign_bits.map(u32::from);
    let bits = u64::from(flags.contains(OperandFlags::NEG)).wrapping_shl(neg)
        | u64::from(flags.contains(OperandFlags::ABS)).wrapping_shl(abs);
    (SIGNS.contains(flags) && bits & !usual.signs == 0).then_some(bits)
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

#[inline(always)]
fn of_form(isa: &Isa, id: FormId) -> Option<(&'static Lanes, &'static UsualWord)> {
    let row = *isa.rows.get(usize::from(id.row))?;
    let shape = id.shape.wrapping_sub(row.shape()) as u8;
    // Short and long forms follow each other at random, so that choice takes no branch.
    let first = isa.lanes.get(row.lanes())?;
    let start = u8::from((first.shape != shape) & (first.audience & Lanes::LAST == 0));
    find(isa, row, start, |lanes, _| lanes.shape == shape)
}

/// The first two words of an instruction, and the lanes that they are the usual words of.
struct Match {
    word: u64,
    conditions: u16,
    format: &'static Format,
    id: FormId,
    opcode: Opcode,
    lanes: &'static Lanes,
    usual: &'static UsualWord,
}

impl Match {
    /// Each load here waits for the one before, so the shape itself is left alone.
    #[inline(always)]
    fn of(isa: &Isa, conditions: u16, bytes: &[u8; 3 * WORD]) -> Option<Self> {
        let word = u64::from_le_bytes(*bytes.first_chunk()?);
        let format = scan::format(isa, scan::format_index(isa, word as u32))?;
        let index = scan::row_of(format, word as u32)?;
        let (row, presence) = (*isa.rows.get(usize::from(index))?, form::presence(isa, conditions));
        let (lanes, usual) = find(isa, row, format.first_lanes, |lanes, usual| {
            presence.includes(lanes.audience) & (word & usual.mask == usual.bits)
        })?;
        let id = FormId { row: index, shape: row.shape() + u16::from(lanes.shape) };
        Some(Self { word, conditions, format, id, opcode: Opcode(row.opcode()), lanes, usual })
    }

    /// The bits of each operand. Four variables stay in registers, where an array would stall.
    #[inline(always)]
    fn read(&self, isa: &Isa) -> Option<(u64, u64, u64, u64)> {
        let (word, conditions, [a, b, c, d]) = (self.word, self.conditions, self.lanes.lanes);
        let (a, b) = (read(isa, a, conditions, word)?, read(isa, b, conditions, word)?);
        Some((a, b, read(isa, c, conditions, word)?, read(isa, d, conditions, word)?))
    }
}

#[inline(always)]
fn read(isa: &Isa, index: u8, conditions: u16, word: u64) -> Option<u64> {
    let lane = lane(isa, index)?;
    let field = word.rotate_right(lane.rotation.into()) as u32 & u32::from(lane.mask);
    Some(meaning(isa, lane, conditions, field))
}

/// The odd operand and its index. `None` for a literal, and for wait counts beside ignored bits.
#[inline(never)]
fn read_odd(isa: &Isa, usual: &UsualWord, conditions: u16, word: u64) -> Option<(u8, Operand)> {
    let bits = word as u16;
    Some(match usual.odd? {
        OddOperand::Immediate(index) => (index, Value::Immediate(bits.into()).into()),
        OddOperand::Branch(index) => {
            (index, Value::Branch(i32::from(bits as i16) * WORD as i32).into())
        }
        OddOperand::Wait(index) => {
            let counters =
                isa.symbols.wait_counters.iter().fold(0, |all, field| all | field.mask());
            let bits = Some(bits.into()).filter(|bits: &u32| bits & !counters == 0)?;
            (index, Value::Wait(wait::decode(isa.symbols, bits)).into())
        }
        OddOperand::Fifth(index) => {
            let bits =
                read(isa, index, conditions, word).filter(|&it| has_literal(it) == Some(false))?;
            let flags = sign_flags(lane(isa, index)?, word & usual.signs);
            (FIFTH as u8, Operand::from_bits(bits).with_flags(flags))
        }
    })
}

/// The inverse of that, for an operand that fits.
#[inline(never)]
fn odd_bits(isa: &Isa, usual: &UsualWord, instruction: &Instruction) -> Option<u64> {
    let given = |index: u8| instruction.operands.get(usize::from(index)).copied();
    Some(match usual.odd? {
        OddOperand::Immediate(index) => (given(index)?.payload() as u16).into(),
        OddOperand::Branch(index) => ((given(index)?.payload() / WORD as u32) as u16).into(),
        OddOperand::Wait(_) => wait::encode(isa.symbols, instruction.wait_counts()?)?.into(),
        OddOperand::Fifth(index) => {
            let (lane, given) = (lane(isa, index)?, given(FIFTH as u8)?);
            let bits = u64::from(field_of(isa, lane, given)).rotate_left(lane.rotation.into());
            (given.tag() != AGPR_TAG).then_some(bits | sign_bits(lane, usual, given.flags())?)?
        }
    })
}

#[inline(never)]
fn read_signs(isa: &Isa, lanes: &Lanes, signs: u64) -> [OperandFlags; 4] {
    lanes.lanes.map(|index| lane(isa, index).map(|it| sign_flags(it, signs)).unwrap_or_default())
}

#[inline(never)]
fn all_sign_bits(isa: &Isa, lanes: &Lanes, usual: &UsualWord, operands: &[Operand]) -> Option<u64> {
    lanes.lanes.iter().zip(operands).try_fold(0, |all, (&index, given)| {
        Some(all | sign_bits(lane(isa, index)?, usual, given.flags())?)
    })
}

#[inline(always)]
pub(super) fn scan(isa: &Isa, target: Target, code: &[u8]) -> Option<Scan> {
    let found = Match::of(isa, target.conditions(), code.first_chunk()?)?;
    let (a, b, c, d) = found.read(isa)?;
    if let Some(OddOperand::Fifth(_)) = found.usual.odd {
        read_odd(isa, found.usual, found.conditions, found.word)?;
    }
    let length = usize::from(found.format.length) + WORD * usize::from(has_literal(a | b | c | d)?);
    Some(scan::found(length, found.opcode, form::shape(isa, found.id)))
}

/// The instruction, if it is only operands that the lanes vouch for.
#[inline(always)]
pub(super) fn decode(isa: &Isa, target: Target, code: &[u8]) -> Option<Instruction> {
    let bytes = code.first_chunk()?;
    let found @ Match { word, lanes, usual, .. } = Match::of(isa, target.conditions(), bytes)?;
    let (mut a, mut b, mut c, mut d) = found.read(isa)?;
    let (mut literal, mut length, mut fifth) = (0, found.format.length, Operand::OFF);
    if has_literal(a | b | c | d)? {
        literal = u32::from_le_bytes(*bytes.get(length.into()..)?.first_chunk()?);
        (a, b, c, d) = (unmarked(a), unmarked(b), unmarked(c), unmarked(d));
        length += WORD as u8;
    }
    let [mut a, mut b, mut c, mut d] = [a, b, c, d].map(Operand::from_bits);
    if let signs @ 1.. = word & usual.signs {
        let [of_a, of_b, of_c, of_d] = read_signs(isa, lanes, signs);
        (a, b) = (a.with_flags(of_a), b.with_flags(of_b));
        (c, d) = (c.with_flags(of_c), d.with_flags(of_d));
    }
    if let Some(OddOperand::Immediate(0)) = usual.odd {
        // From gfx11 on, one instruction in six is such a delay or wait.
        a = Value::Immediate((word as u16).into()).into();
    } else if usual.odd.is_some() {
        match read_odd(isa, usual, found.conditions, word)? {
            (0, odd) => a = odd,
            (1, odd) => b = odd,
            (_, odd) => fifth = odd,
        }
    }
    let form = Form { target, opcode: found.opcode, id: found.id };
    Some(Instruction {
        operands: [a, b, c, d, fifth, Operand::OFF, Operand::OFF, Operand::OFF],
        modifiers: [modifiers(usual, word), 0],
        operand_count: lanes.operand_count,
        ..Instruction::blank(form, length, Extra::amd([literal, 0], None))
    })
}

/// Whether the operands of an instruction with default modifiers surely fit.
#[inline(always)]
pub(super) fn surely_fit(isa: &Isa, instruction: &Instruction) -> Option<()> {
    let (lanes, usual) = of_form(isa, instruction.form.id)?;
    let (conditions, mut operands) = (instruction.target().conditions(), instruction.operands());
    if usual.odd.is_some() {
        let (index, odd) = read_odd(isa, usual, conditions, odd_bits(isa, usual, instruction)?)?;
        let (&last, others) = operands.split_last()?;
        operands = (last == odd && others.len() == usize::from(index)).then_some(others)?;
    }
    for (&index, &given) in lanes.lanes.get(..operands.len())?.iter().zip(operands) {
        let lane = lane(isa, index)?;
        let bits = unmarked(meaning(isa, lane, conditions, field_of(isa, lane, given)));
        let is_signed = || sign_bits(lane, usual, given.flags()).is_some();
        let is_held = bits as u32 & PackedCode::DOUBTS == 0
            && Operand::from_bits(bits) == given.with_flags(OperandFlags::empty());
        (is_held && (given.flags().is_empty() || is_signed())).then_some(())?;
    }
    let format = scan::format(isa, usual.format)?;
    (instruction.length <= format.length + WORD as u8).then_some(())
}

/// The first, middle and last word of an instruction that is only operands, all known to fit.
#[inline(always)]
pub(super) fn encode(isa: &Isa, instruction: &Instruction) -> Option<[u32; 3]> {
    let Extra::Amd { literal: [literal, _], has_misfit: false, .. } = instruction.extra else {
        return None;
    };
    let (lanes, usual) = of_form(isa, instruction.form.id)?;
    let format = scan::format(isa, usual.format)?;
    let op = form::place_of(isa, instruction.form.id.row).wrapping_sub(format.first_row);
    let [values, _] = instruction.modifiers;
    let mut word = values.wrapping_shr(usual.offset_place.into()) & u64::from(usual.offset_mask);
    let is_usual = (values == modifiers(usual, word))
        & (instruction.ignored == [0; 2])
        & (instruction.length <= format.length + WORD as u8);
    is_usual.then_some(())?;
    word |= usual.bits | u64::from(format.place(op));
    let mut flags = OperandFlags::empty();
    for (&index, &given) in lanes.lanes.iter().zip(&instruction.operands) {
        let lane = lane(isa, index).filter(|_| given.tag() != AGPR_TAG)?;
        word |= u64::from(field_of(isa, lane, given)).rotate_left(lane.rotation.into());
        flags |= given.flags();
    }
    if !flags.is_empty() {
        word |= all_sign_bits(isa, lanes, usual, &instruction.operands)?;
    }
    if usual.odd.is_some() {
        word |= odd_bits(isa, usual, instruction)?;
    }
    let second = if format.length == WORD as u8 { literal } else { (word >> 32) as u32 };
    Some([word as u32, second, literal])
}
