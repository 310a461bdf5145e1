//! The fast paths of scanning, decoding, building and encoding. See [`Lanes`].

use gpuisa_tables::amd::{
    AGPR_TAG, DOUBTS, Format, Isa, Lane, Lanes, OddOperand, Presence, Row, UsualWord,
};

use gpuisa_tables::feature;

use super::form;
use super::registers::{VGPR_TAG, code_of, rising_code_of};
use super::scan::{self, WORD};
use super::symbolic::wait;
use crate::form::FormId;
use crate::instruction::Extra;
use crate::{Form, Instruction, Opcode, Operand, OperandFlags, Scan, Target, Value};

/// The index of the operand behind the lanes.
const FIFTH: usize = 4;
const SIGNS: OperandFlags = OperandFlags::NEG.union(OperandFlags::ABS);

#[inline(always)]
fn lane(isa: &Isa, index: u8) -> Lane {
    isa.single_lanes.get(index)
}

/// The bits of the operand that `field` means in a lane, with [`DOUBTS`] left in them.
#[inline]
fn meaning(isa: &Isa, index: u8, conditions: u16, field: u16) -> u64 {
    let filter = isa.single_lanes.filter(index, conditions & feature::WAVE32 == 0);
    isa.codes.filtered(field.wrapping_add(lane(isa, index).base), filter)
}

/// The bits of `field` as a number if the lane is for one, and otherwise `bits`.
#[inline(always)]
fn or_immediate(lane: Lane, field: u16, bits: u64) -> u64 {
    let number = Operand::from(Value::Immediate(field.into())).bits();
    core::hint::select_unpredictable(lane.mask == Lane::IMMEDIATE.mask, number, bits)
}

/// The bits that `lane` has of a code. Those that it cannot hold drop out.
#[inline(always)]
fn field_of(lane: Lane, code: u32) -> u16 {
    (code as u16).wrapping_sub(lane.base) & lane.mask
}

/// The same bits, in their place in the word.
#[inline]
fn placed(lane: Lane, code: u32) -> u64 {
    u64::from(field_of(lane, code)).rotate_left(lane.rotation.into())
}

/// The flags that `signs`, which are bits of the word, give the operand of `lane`.
#[inline]
fn sign_flags(lane: Lane, signs: u64) -> OperandFlags {
    let [neg, abs] = lane.sign_bits.map(|bit| signs.wrapping_shr(bit.into()) as u16 & 1);
    OperandFlags::from_bits_retain(neg | abs << 1)
}

/// The inverse of that, if the lane has bits for these flags.
#[inline]
fn sign_bits(lane: Lane, usual: &UsualWord, flags: OperandFlags) -> Option<u64> {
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

/// The first of a row's lanes, from the one at `start`, that the target has and whose usual word this is.
#[inline(always)]
fn find(
    isa: &Isa,
    row: Row,
    start: u8,
    presence: Presence,
    word: u64,
) -> Option<(&'static Lanes, &'static UsualWord)> {
    let mut index = row.lanes() + usize::from(start);
    loop {
        let lanes = isa.family.lanes.get(index)?;
        let usual = isa.family.usual_words.get(usize::from(lanes.usual))?;
        if presence.includes(lanes.audience) && word & usual.mask == usual.bits {
            return Some((lanes, usual));
        } else if lanes.audience & Lanes::LAST != 0 {
            return None;
        }
        index += 1;
    }
}

#[inline(always)]
fn of_form(isa: &Isa, id: FormId) -> Option<(&'static Lanes, &'static UsualWord)> {
    let lanes = ARE_BUILT.then(|| isa.family.lanes_of(id.row, id.shape))??;
    Some((lanes, isa.family.usual_words.get(usize::from(lanes.usual))?))
}

/// As many bytes as an instruction can have that the lanes vouch for.
pub(crate) type Window = [u8; 3 * WORD];

#[inline(always)]
fn first_words(bytes: &Window) -> u64 {
    bytes.first_chunk().copied().map_or(0, u64::from_le_bytes)
}

/// Without them the tables have none, and every instruction takes the compact path.
pub(super) const ARE_BUILT: bool = cfg!(feature = "fast");

/// Where an instruction's first word leads. Each load on the way waits for the one before, so the
/// iterator looks it up one instruction ahead.
#[derive(Clone, Copy)]
pub(crate) struct Lead {
    format: &'static Format,
    row: Row,
    index: u16,
}

impl Lead {
    #[inline(always)]
    pub fn of(isa: &Isa, bytes: &[u8; WORD]) -> Option<Self> {
        let word = ARE_BUILT.then(|| u32::from_le_bytes(*bytes))?;
        let format = scan::format(isa, scan::format_index(isa, word))?;
        let index = format.row(format.op(word))?;
        Some(Self { format, row: *isa.rows.get(usize::from(index))?, index })
    }

    /// The form, if the words are the usual ones of some lanes. The shape itself is left alone.
    #[inline(always)]
    pub fn follow(self, isa: &Isa, target: Target, bytes: &Window) -> Option<Match> {
        let (Self { format, row, index }, word) = (self, first_words(bytes));
        let presence = form::presence(isa, target.conditions());
        let (lanes, usual) = find(isa, row, format.first_lanes, presence, word)?;
        let mut has_literal = format.source_test.finds_literal(word);
        // As a branch, this keeps the next instruction's place from waiting for all those loads.
        if lanes.audience & Lanes::HAS_LITERAL != 0 {
            core::hint::cold_path();
            has_literal = true;
        }
        let id = FormId { row: index, shape: row.shape() + u16::from(lanes.shape) };
        let form = Form { target, opcode: Opcode(row.opcode()), id };
        let length = usize::from(format.length) + WORD * usize::from(has_literal);
        Some(Match { lanes, usual, form, length: length & 0xc, has_literal })
    }
}

/// The form of an instruction whose words are the usual ones of some lanes.
#[derive(Clone, Copy)]
pub(crate) struct Match {
    lanes: &'static Lanes,
    usual: &'static UsualWord,
    form: Form,
    /// The instruction's, unless a lane is in doubt.
    pub length: usize,
    has_literal: bool,
}

impl Match {
    #[inline(always)]
    pub fn of(isa: &Isa, target: Target, bytes: &Window) -> Option<Self> {
        Lead::of(isa, bytes.first_chunk()?)?.follow(isa, target, bytes)
    }

    /// The bits of each operand. Four variables stay in registers, where an array would stall.
    #[inline(always)]
    fn read(&self, isa: &Isa, conditions: u16, word: u64) -> (u64, u64, u64, u64) {
        let [a, b, c, d] = self.lanes.lanes;
        let a = or_immediate(lane(isa, a), word as u16, read(isa, a, conditions, word));
        let b = read(isa, b, conditions, word);
        (a, b, read(isa, c, conditions, word), read(isa, d, conditions, word))
    }
}

/// Whether the lanes that gave these bits vouch for their operands.
#[inline(always)]
fn is_sure(bits: u64) -> bool {
    bits as u32 & DOUBTS == 0
}

#[inline]
fn read(isa: &Isa, index: u8, conditions: u16, word: u64) -> u64 {
    let Lane { rotation, mask, .. } = lane(isa, index);
    meaning(isa, index, conditions, word.rotate_right(rotation.into()) as u16 & mask)
}

/// The odd operand and its index. `None` for a code in doubt, and for wait counts beside ignored bits.
#[inline(never)]
fn read_odd(
    isa: &Isa,
    lanes: &Lanes,
    usual: &UsualWord,
    conditions: u16,
    word: u64,
) -> Option<(u8, Operand)> {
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
        OddOperand::Accumulator(index) => {
            let vgpr = read(isa, *lanes.lanes.get(usize::from(index))?, conditions, word);
            (index, Operand::from_bits(vgpr ^ u64::from(VGPR_TAG ^ AGPR_TAG)))
        }
        OddOperand::Fifth(index) => {
            let bits = Some(read(isa, index, conditions, word)).filter(|&bits| is_sure(bits))?;
            let flags = sign_flags(lane(isa, index), word & usual.signs);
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
        OddOperand::Accumulator(_) => return None,
        OddOperand::Fifth(index) => {
            let (lane, given) = (lane(isa, index), given(FIFTH as u8)?);
            let bits = placed(lane, code_of(isa, given));
            (given.tag() != AGPR_TAG).then_some(bits | sign_bits(lane, usual, given.flags())?)?
        }
    })
}

#[inline(never)]
fn read_signs(isa: &Isa, lanes: &Lanes, signs: u64) -> [OperandFlags; 4] {
    lanes.lanes.map(|index| sign_flags(lane(isa, index), signs))
}

/// The bits of the lanes' operands, where some have flags or are negative integers.
#[inline(never)]
fn adorned_bits(isa: &Isa, lanes: &Lanes, usual: &UsualWord, operands: &[Operand]) -> Option<u64> {
    lanes.lanes.iter().zip(operands).try_fold(0, |all, (&index, &given)| {
        let lane = lane(isa, index);
        Some(all | placed(lane, code_of(isa, given)) | sign_bits(lane, usual, given.flags())?)
    })
}

#[inline(always)]
pub(super) fn scan(isa: &Isa, target: Target, code: &[u8]) -> Option<Scan> {
    let bytes = code.first_chunk()?;
    let (found, word) = (Match::of(isa, target, bytes)?, first_words(bytes));
    let format = scan::format(isa, scan::format_index(isa, word as u32))?;
    if format.source_test.finds_rare_code(word) {
        let (a, b, c, d) = found.read(isa, target.conditions(), word);
        let has_fifth = matches!(found.usual.odd, Some(OddOperand::Fifth(_)));
        (is_sure(a | b | c | d) && !has_fifth).then_some(())?;
    }
    let Form { opcode, id, .. } = found.form;
    Some(scan::found(found.length, opcode, form::shape(isa, id)))
}

/// The instruction, if it is only operands that the lanes vouch for.
#[inline(always)]
pub(crate) fn decode(
    isa: &Isa,
    target: Target,
    found: Match,
    bytes: &Window,
) -> Option<Instruction> {
    let word = first_words(bytes);
    let (a, b, c, d) = found.read(isa, target.conditions(), word);
    is_sure(a | b | c | d).then_some(())?;
    let (Match { lanes, usual, .. }, length) = (found, found.length);
    let last = u32::from_le_bytes(*bytes.get(..length)?.last_chunk()?);
    // A choice here would become a branch that nothing predicts.
    let literal = last & u32::from(found.has_literal).wrapping_neg();
    let [mut a, mut b, mut c, mut d] = [a, b, c, d].map(Operand::from_bits);
    let mut fifth = Operand::OFF;
    if let signs @ 1.. = word & usual.signs {
        let [of_a, of_b, of_c, of_d] = read_signs(isa, lanes, signs);
        (a, b) = (a.with_flags(of_a), b.with_flags(of_b));
        (c, d) = (c.with_flags(of_c), d.with_flags(of_d));
    }
    if usual.odd.is_some() {
        match read_odd(isa, lanes, usual, target.conditions(), word)? {
            (0, odd) => a = odd,
            (1, odd) => b = odd,
            (_, odd) => fifth = odd,
        }
    }
    Some(Instruction {
        operands: [a, b, c, d, fifth, Operand::OFF, Operand::OFF, Operand::OFF],
        modifiers: [modifiers(usual, word), 0],
        operand_count: lanes.operand_count,
        ..Instruction::blank(found.form, length as u8, Extra::amd([literal, 0], None))
    })
}

/// Whether the operands of an instruction with default modifiers surely fit.
#[inline(always)]
pub(super) fn surely_fit(isa: &Isa, instruction: &Instruction) -> Option<()> {
    let (lanes, usual) = of_form(isa, instruction.form.id)?;
    let (conditions, mut operands) = (instruction.target().conditions(), instruction.operands());
    if usual.odd.is_some() {
        let (index, odd) =
            read_odd(isa, lanes, usual, conditions, odd_bits(isa, usual, instruction)?)?;
        let (&last, others) = operands.split_last()?;
        operands = (last == odd && others.len() == usize::from(index)).then_some(others)?;
    }
    for (&index, &given) in lanes.lanes.get(..operands.len())?.iter().zip(operands) {
        let lane = lane(isa, index);
        let field = field_of(lane, code_of(isa, given));
        let bits = or_immediate(lane, field, meaning(isa, index, conditions, field));
        let is_signed = || sign_bits(lane, usual, given.flags()).is_some();
        let is_held =
            is_sure(bits) && Operand::from_bits(bits) == given.with_flags(OperandFlags::empty());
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
        & (instruction.ignored_bits() == 0)
        & (instruction.length <= format.length + WORD as u8);
    is_usual.then_some(())?;
    word |= usual.bits | u64::from(format.place(op));
    let (mut fields, mut all) = (0, Operand::OFF);
    for (&index, &given) in lanes.lanes.iter().zip(&instruction.operands) {
        (given.tag() != AGPR_TAG).then_some(())?;
        fields |= placed(lane(isa, index), rising_code_of(isa, given));
        all = all.union(given);
    }
    let is_adorned = !all.flags().is_empty() | ((all.payload() as i32) < 0);
    word |=
        if is_adorned { adorned_bits(isa, lanes, usual, &instruction.operands)? } else { fields };
    if usual.odd.is_some() {
        word |= odd_bits(isa, usual, instruction)?;
    }
    let second = if format.length == WORD as u8 { literal } else { (word >> 32) as u32 };
    Some([word as u32, second, literal])
}
