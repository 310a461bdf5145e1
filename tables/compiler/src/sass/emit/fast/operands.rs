//! An operand as moves and cases, which serve to read it and to write it.

use super::records::{Case, Move, REFUSED, Slot as Records};
use crate::numbers::Numbers;
use crate::sass::vocabulary::{FIRST_INVALID, List};
use crate::sass::{
    Bits, Field, File, Format, Kind, Layout, MODES, Mode, Part, Slot, Space, Table, ZeroBase, mode,
};
use crate::tag::{self, COUNT, FLAGS, PAYLOAD};

/// A longer list of names is quicker to index than to go through.
const MOST_NAMES: usize = 8;
/// Each flag, and its bit among an operand's flags.
pub const FLAG_BITS: [(Part, u32); 4] =
    [(Part::Neg, 0), (Part::Abs, 1), (Part::Not, 4), (Part::Reuse, 5)];
/// The suffix that has a flag of its own, and the bits of that and of all others.
const HIGH_SUFFIX: &str = "H1";
const HIGH: u64 = 1 << (FLAGS + 3);
const SUFFIX: u32 = FLAGS + 8;

pub fn file_number(numbers: &Numbers, file: File) -> u8 {
    numbers.register_files.find(file.word()).unwrap_or_default() as u8
}

/// The tag that the operand most often has.
fn tag_of(slot: &Slot, numbers: &Numbers) -> u8 {
    match (slot.kind, mode(slot)) {
        (Kind::Register(file), _) => tag::register(file_number(numbers, file)),
        (Kind::Integer, _) => tag::IMMEDIATE,
        (Kind::Branch, _) => tag::BRANCH,
        (Kind::Float(Format::F32), _) => tag::FLOAT32,
        (Kind::Float(_), _) => tag::OTHER_FLOAT,
        (Kind::Keyword, _) => tag::OFF,
        (_, Some(Mode::Address(mode))) => tag::ADDRESS + mode as u8,
        (Kind::Address(_), _) => tag::CONSTANT,
    }
}

/// The tags of the arguments that the compact build might make the operand of.
pub fn takes(slot: &Slot, numbers: &Numbers) -> u64 {
    let others = match (slot.kind, mode(slot)) {
        (Kind::Keyword, _) => 1 << tag::KEYWORD,
        (Kind::Float(_), _) => 1 << tag::FLOAT32,
        // Text may leave out a base of `RZ`.
        (Kind::Address(space), Some(Mode::Address(own))) if slot.zero_base != ZeroBase::Kept => {
            let (_, [bank, base, uniform]) = MODES[own];
            let terms = if base { [bank, false, uniform] } else { [bank, true, false] };
            let alike = MODES.iter().position(|mode| *mode == (space, terms));
            let is_constant = matches!(space, Space::Constant | Space::Bindless);
            u64::from(is_constant) << tag::CONSTANT
                | alike.map_or(0, |at| 1 << (usize::from(tag::ADDRESS) + at))
        }
        _ => 0,
    };
    others | 1 << tag_of(slot, numbers) | 1 << tag::UNSETTLED
}

/// Whether it is an address in memory with a uniform register alone.
pub fn is_bare_uniform(slot: &Slot) -> bool {
    slot.kind == Kind::Address(Space::Memory) && !slot.parts.contains_key(&Part::Base)
}

impl Records {
    /// `None` for an operand that is too intricate for them.
    pub fn of(slot: &Slot, layout: &Layout, numbers: &Numbers) -> Option<Self> {
        let tag = tag_of(slot, numbers);
        let mut records = Self { base: tag::pack(tag, 0, 0), ..Self::default() };
        let terms = [Part::Bank, Part::Base, Part::Uniform];
        let terms = Vec::from_iter(terms.into_iter().filter(|part| slot.parts.contains_key(part)));
        let has_low_byte = terms.len() > 1 || tag == tag::CONSTANT;
        let value_place = i64::from(PAYLOAD) + if has_low_byte { 8 } else { 0 };
        let (count, value_place) = match slot.kind {
            Kind::Register(_) | Kind::Float(Format::BF16) => (1, value_place),
            // The operand has the high word.
            Kind::Float(Format::F64) => (2, 0),
            _ => (0, value_place),
        };
        let is_bindless = tag == tag::CONSTANT && slot.kind == Kind::Address(Space::Bindless);
        records.base |= tag::pack(0, count, is_bindless.into());
        let places = terms.into_iter().zip([COUNT, PAYLOAD].map(i64::from));
        for (part, place) in places.chain([(Part::Value, value_place)]) {
            match (slot.parts.get(&part), slot.kind.file(part)) {
                (None, _) => {}
                (Some(field), Some(file)) => {
                    records.add_register(field, place, layout.zero(file), file)?
                }
                (Some(field), None) if part == Part::Value => {
                    records.add_value(slot, field, place)?
                }
                (Some(field), None) => records.add_number(field, place, 8)?,
            }
        }
        for (part, bit) in FLAG_BITS {
            let Some(field) = slot.parts.get(&part) else { continue };
            (slot.kind != Kind::Keyword).then_some(())?;
            let flag = 1 << (FLAGS + bit);
            records.base |= flag * u64::from(field.flip);
            if let mask @ 1.. = field.bits.mask() {
                records.add_case((mask, mask), flag, (flag, !records.base & flag));
            }
        }
        slot.names.as_ref().map_or(Some(()), |names| records.add_names(slot, names, numbers))?;
        Some(records)
    }

    fn add_case(&mut self, held: (u128, u128), flips: u64, shown: (u64, u64)) {
        let ((word_mask, word_value), (operand_mask, operand_value)) = (held, shown);
        self.cases.0.push(Case { word_mask, word_value, flips, operand_mask, operand_value });
    }

    /// A number whose bit 0 is at `place`, and that has room for so many bits.
    fn add_number(&mut self, field: &Field, place: i64, room: usize) -> Option<()> {
        let Field { bits, shift, flip, bias, .. } = field;
        if bits.width() == 0 {
            let constant = field.get(0) as u64;
            self.base |= constant << place;
            return (constant >> room.min(63) == 0 && (place != 0 || constant == 0)).then_some(());
        }
        let mut to = place + i64::from(*shift);
        let fits = usize::from(*shift) + bits.width() <= room && to >= i64::from(COUNT);
        (fits && (*flip, *bias) == (0, 0)).then_some(())?;
        for run in bits.0.chunk_by(|low, high| low + 1 == *high) {
            self.moves.0.push(Move {
                mask: ((1 << run.len()) - 1) << to,
                from: run[0],
                to: to as u8,
            });
            to += run.len() as i64;
        }
        Some(())
    }

    fn add_value(&mut self, slot: &Slot, field: &Field, place: i64) -> Option<()> {
        let reach = usize::from(field.shift) + field.bits.width();
        if slot.kind == Kind::Branch && field.signed && reach > 32 {
            return self.add_far_distance(field, place);
        }
        let is_number = matches!(slot.kind, Kind::Integer | Kind::Float(_));
        let is_low_word = place == 0 && field.bits.width() != 0 && u32::from(field.shift) < PAYLOAD;
        // An offset and a distance are read with a sign.
        let room = match slot.kind {
            Kind::Float(Format::F16 | Format::BF16) => 16,
            _ => 64 - place as usize - usize::from(!is_number && !field.signed),
        };
        let is_signed_float = field.signed && matches!(slot.kind, Kind::Float(_));
        (!is_low_word && !is_signed_float).then_some(())?;
        self.add_number(field, place, room)?;
        if let Some(bit) = field.bits.0.last().filter(|_| field.signed && reach < room) {
            let sign = 1 << (place as usize + reach - 1);
            self.add_case((1 << bit, 1 << bit), !0 << (place as usize + reach), (sign, sign));
        }
        Some(())
    }

    /// An operand has 32 bits, so the higher ones of the field must all be its sign.
    fn add_far_distance(&mut self, field: &Field, place: i64) -> Option<()> {
        let (low, high) = field.bits.0.split_at(31 - usize::from(field.shift));
        let (signs, sign) = (Bits(high.to_vec()).mask(), 1 << (u64::BITS - 1));
        self.base |= REFUSED;
        self.add_case((signs, 0), REFUSED, (REFUSED | sign, 0));
        self.add_case((signs, signs), REFUSED | sign, (REFUSED | sign, sign));
        self.add_number(&Field { bits: Bits(low.to_vec()), ..field.clone() }, place, 31)
    }

    /// `zero` is the code of `RZ` or its like.
    fn add_register(&mut self, field: &Field, place: i64, zero: i128, file: File) -> Option<()> {
        let (byte, zero) = (0xff << place, (zero as u64) << place);
        let is_whole =
            field.shift == 0 && !field.signed && (1 << field.bits.width()) - 1 == zero >> place;
        is_whole.then_some(())?;
        self.add_number(field, place, 8)?;
        // URZ has the number 255, however narrow its field, and its code is no register's number.
        if file == File::UR && zero != byte {
            self.add_case((0, 1), REFUSED, (byte, zero));
            self.add_case((field.bits.mask(), field.bits.mask()), byte ^ zero, (byte, byte));
        }
        Some(())
    }

    fn add_names(&mut self, slot: &Slot, names: &Table, numbers: &Numbers) -> Option<()> {
        let is_keyword = slot.kind == Kind::Keyword;
        let bits_of = |name: &str| match name {
            "" => Some(0),
            _ if is_keyword => {
                Some(tag::pack(tag::KEYWORD, 0, List::Keywords.find(numbers, name)?.into()))
            }
            HIGH_SUFFIX => Some(HIGH),
            _ => Some(u64::from(List::Suffixes.find(numbers, name)?) << SUFFIX),
        };
        if names.choices().count() > MOST_NAMES {
            let (bits, start) = (&names.bits, *names.bits.0.first()?);
            (is_keyword
                && bits.width() <= 8
                && bits.0.iter().copied().eq((start..).take(bits.width())))
            .then_some(())?;
            let all = (0..1 << bits.width())
                .map(|value| names.get(bits.place(value)).map_or(Some(REFUSED), bits_of));
            (self.keyword_place, self.keywords.0) = (start, all.collect::<Option<_>>()?);
            let listed = self.keywords.0.iter().map(|it| (it >> PAYLOAD) as usize).enumerate();
            for (value, number) in listed.rev().filter(|&(_, number)| number < FIRST_INVALID.into())
            {
                self.keyword_values.0.resize(self.keyword_values.0.len().max(number + 1), 0);
                self.keyword_values.0[number] = value as u8;
            }
            return Some(());
        }
        let shown = if is_keyword { u64::MAX } else { 0xff << SUFFIX | HIGH | REFUSED };
        let first = names.get(0).map_or(Some(REFUSED), bits_of)?;
        self.base |= first;
        let mut seen = vec![first];
        for (pattern, name) in names.choices().filter(|(pattern, _)| pattern.value != 0) {
            // Of several values with one name, only the first is ever written.
            let bits = bits_of(name)?;
            let shown = if seen.contains(&bits) { (0, 1) } else { (shown, bits) };
            self.add_case((pattern.mask, pattern.value), bits ^ first, shown);
            seen.push(bits);
        }
        Some(())
    }
}
