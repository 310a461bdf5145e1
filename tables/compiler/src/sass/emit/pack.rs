//! Packs one architecture into the arrays that `gpuisa_tables::sass` has views of.

use std::collections::HashMap;
use std::rc::Rc;

use super::super::vocabulary::List;
use super::super::{
    Architecture, Bits, Control, Field, File, Form, Kind, Mode, Part, Slot, Space, Table, Width,
    is_far, mode, operand_count,
};
use super::order;
use crate::emit::{bit_set, intern};
use crate::numbers::Numbers;
use crate::source::{Error, Line, Result};

const ILLEGAL: u16 = 0x7fff;
const COMPOUND: u16 = 1 << 15;
const ECHO: u16 = 1 << 13;
const TERM_ECHO: u16 = 1 << 14;
const FAR_OFFSET: u16 = 1 << 15;
/// The places in the word of a form's roles, above the number of its results.
const HAS_TARGET: u32 = 4;
const HAS_EFFECTS: u32 = 5;
const INTRICATE: u32 = 6;
/// The bit above says that a latency varies.
const LONGEST_LATENCY: u8 = 0x7f;

/// Words in which each record is stored once. Offset 0 is an empty list, and a record of zeros.
struct Pool {
    words: Vec<u16>,
    offsets: HashMap<Vec<u16>, u16>,
}

impl Pool {
    fn new() -> Self {
        Self { words: vec![0; 8], offsets: HashMap::new() }
    }

    fn record(&mut self, words: Vec<u16>) -> u16 {
        if words.len() <= 8 && words.iter().all(|&word| word == 0) {
            return 0;
        }
        *self.offsets.entry(words).or_insert_with_key(|words| {
            self.words.extend(words);
            (self.words.len() - words.len()) as u16
        })
    }

    fn list(&mut self, mut items: Vec<u16>) -> u16 {
        items.insert(0, items.len() as u16);
        self.record(items)
    }
}

struct Packer<'a> {
    architecture: &'a Architecture,
    numbers: &'a Numbers,
    is_fast: bool,
    records: Pool,
    atoms: Pool,
    masks: HashMap<u128, u16>,
    controls: Vec<Control>,
    /// What has been packed, by its address.
    tables: HashMap<(*const Table, List), u16>,
    slots: HashMap<(*const Slot, [bool; 2]), u16>,
}

/// The Rust expression of an architecture's `Isa`.
pub fn isa(architecture: &Architecture, numbers: &Numbers, is_fast: bool) -> Result<String> {
    let Architecture { name, layout, .. } = architecture;
    let (records, atoms, masks) = (Pool::new(), Pool::new(), HashMap::from([(0, 0)]));
    let (controls, tables, slots) = Default::default();
    let mut packer =
        Packer { architecture, numbers, is_fast, records, atoms, masks, controls, tables, slots };
    let sorted = order::rows(architecture);
    let rows =
        sorted.iter().map(|(form, line)| packer.row(form, line)).collect::<Result<Vec<_>>>()?;
    let first_rows = (0..1 << layout.opcode.width())
        .map(|code| rows.partition_point(|row| row[0] & 0x1ff < code) as u16);
    let by_opcode = order::by_opcode(&sorted, numbers);
    let mut corrections = Vec::new();
    for ((form, _), index) in sorted.iter().zip(0..) {
        let [old, new] = [1, u128::MAX].map(|it| architecture.default_bits(form, it));
        let changed = old ^ new;
        corrections.extend((changed != 0).then(|| [index, packer.mask(changed)]));
    }
    let mut effects = packer.effects()?;
    effects.sort_by_key(|&[opcode, ..]| opcode);
    let (latencies, file_latencies) = latencies(architecture, numbers)?;
    let mut wholes = Vec::new();
    for (name, mnemonic, bits) in &architecture.wholes {
        let numbers = [(List::Modifiers, name), (List::Opcodes, mnemonic)]
            .map(|(list, name)| list.of(numbers).find(name));
        let [Some(modifier), Some(opcode)] = numbers else {
            return Err(Error(format!("the whole field `{name}` or its mnemonic has no number")));
        };
        wholes.push([modifier, opcode, packer.bits(bits)]);
    }
    if packer.records.words.len() > 0xffff
        || packer.atoms.words.len() >= ILLEGAL.into()
        || packer.controls.len() > 128
    {
        return Err(Error(format!("the tables of {name} are too large for their indices")));
    }
    let mut masks: Vec<_> = packer.masks.iter().collect();
    masks.sort_by_key(|(_, index)| **index);
    // Masks differ mostly in bits 64 to 95, so each holds those and shares the others.
    let (mut rests, mut mask_words) = (Vec::new(), Vec::new());
    for (&mask, _) in masks {
        let rest = [0, 1, 2, 3, 6, 7].map(|part| (mask >> (16 * part)) as u16);
        let index = intern(&mut rests, rest);
        mask_words.extend([(mask >> 64) as u16, (mask >> 80) as u16, index as u16]);
    }
    Ok(format!(
        "Isa {{ uniform_zero: {}, rows: {}.as_chunks().0, first_rows: {}, rows_by_opcode: {}, records: {}, atoms: {}, \
         masks: {}.as_chunks().0, mask_rests: {}.as_chunks().0.as_chunks().0, \
         controls: &{:?}, wholes: &{wholes:?}, corrections: &{corrections:?}, \
         effects: &{effects:?}, latencies: &{latencies:?}, file_latencies: {file_latencies:?} }}",
        layout.zero(File::UR),
        words(rows.iter().flatten().copied()),
        words(first_rows),
        words(by_opcode),
        words(packer.records.words),
        words(packer.atoms.words),
        bytes(mask_words),
        bytes(rests.concat()),
        packer.controls,
    ))
}

/// A byte for each opcode, and one for each register file.
fn latencies(architecture: &Architecture, numbers: &Numbers) -> Result<(Vec<u8>, [u8; 4])> {
    let mnemonics = &List::Opcodes.of(numbers).names;
    let (mut of_opcodes, mut of_files) = (vec![0; mnemonics.len()], [0; 4]);
    for (name, cycles) in &architecture.latencies {
        let byte = match (mnemonics.iter().position(|it| it == name), File::parse(name), cycles) {
            (Some(index), _, None | Some(..=LONGEST_LATENCY)) => &mut of_opcodes[index],
            (_, Some(file), Some(..=LONGEST_LATENCY)) => &mut of_files[file as usize],
            _ => return Err(Error(format!("`{name}` cannot have this latency"))),
        };
        *byte = match *cycles {
            Some(cycles) => *byte & !LONGEST_LATENCY | cycles.max(*byte & LONGEST_LATENCY),
            None => *byte | !LONGEST_LATENCY,
        };
    }
    Ok((of_opcodes, of_files))
}

fn bytes(words: impl IntoIterator<Item = u16>) -> String {
    const DIGITS: &[u8] = b"0123456789abcdef";
    let mut text = String::from("b\"");
    for byte in words.into_iter().flat_map(u16::to_le_bytes).map(usize::from) {
        text.extend(['\\', 'x', DIGITS[byte >> 4].into(), DIGITS[byte & 15].into()]);
    }
    text + "\""
}

fn words(words: impl IntoIterator<Item = u16>) -> String {
    bytes(words) + ".as_chunks().0"
}

/// The runs of `bits`, cut where they would cross from one 32-bit part of a word into the next.
pub fn runs(bits: &Bits) -> Vec<u16> {
    let runs = bits.0.chunk_by(|low, high| low + 1 == *high && high % 32 != 0);
    runs.map(|run| u16::from(run[0]) | (run.len() as u16) << 8).collect()
}

impl Packer<'_> {
    fn row(&mut self, form: &Form, line: &Line) -> Result<[u16; 4]> {
        let layout = &self.architecture.layout;
        let (opcode, variant) =
            (layout.opcode.get(form.fixed.value), layout.variant.get(form.fixed.value));
        let guard = form.guard.map_or(File::ALL.len(), |file| file as usize);
        let number = List::Opcodes.number(self.numbers, &form.mnemonic, line)?;
        let control = intern(&mut self.controls, form.control);
        let (mut slots, mut seen) = (Vec::new(), 0);
        for slot in &form.slots {
            let is_seen = |part| {
                let mask = slot.parts.get(&part).map(|field| field.bits.mask());
                mask.map(|mask| mask != 0 && mask & !seen == 0)
            };
            let term = [Part::Bank, Part::Base, Part::Uniform].into_iter().find_map(is_seen);
            let echoes = [is_seen(Part::Value), term].map(|is_seen| is_seen == Some(true));
            match is_far(slot) {
                true => slots.extend(self.far_address(slot, line)?),
                false => slots.push(self.shared_slot(slot, echoes, line)?),
            }
            seen |= slot.mask();
        }
        Ok([
            (guard << 13) as u16 | (variant << 9 | opcode) as u16,
            (control << 9) as u16 | number & 0x1ff,
            self.head(form, line)?,
            self.records.list(slots),
        ])
    }

    fn head(&mut self, form: &Form, line: &Line) -> Result<u16> {
        let code = self.architecture.layout.code_mask();
        let (mut modifiers, mut partial, mut aliases) = (Vec::new(), Vec::new(), Vec::new());
        let operands = form
            .slots
            .iter()
            .filter_map(|slot| Some((slot.names.as_ref()?, List::for_operand(slot))));
        for (table, list) in
            form.modifiers.iter().map(|table| (table, List::Modifiers)).chain(operands)
        {
            let at = self.table(table, list, line)?;
            modifiers.extend((list == List::Modifiers).then_some(at));
            partial.extend((!table.is_total()).then_some(at));
        }
        for alias in &form.aliases {
            aliases.push(self.entry(&alias.suffix, List::Modifiers, line)?);
            aliases.extend(
                [alias.pattern.mask, alias.pattern.value, alias.one_of].map(|mask| self.mask(mask)),
            );
        }
        let exceptions = form.exceptions.iter().flat_map(|pattern| [pattern.mask, pattern.value]);
        let exceptions = exceptions.map(|mask| self.mask(mask)).collect();
        let details = vec![
            self.records.list(partial),
            self.records.list(exceptions),
            self.records.list(aliases),
            self.mask(self.architecture.default_bits(form, u128::MAX)),
            self.roles(form, line)?,
        ];
        let head = vec![
            self.mask(form.fixed.mask & !code),
            self.mask(form.fixed.value & !code),
            self.mask(form.modifiers.iter().fold(0, |mask, table| mask | table.bits.mask())),
            self.records.list(modifiers),
            self.records.record(details),
        ];
        Ok(self.records.record(head))
    }

    /// The word of the tables' `Roles`.
    fn roles(&self, form: &Form, line: &Line) -> Result<u16> {
        if operand_count(form) > (u16::BITS - INTRICATE) as usize {
            return Err(line.error("the tables have no room for so many operands"));
        }
        let effects = self.architecture.effects.iter().filter(|it| it.mnemonic == form.mnemonic);
        let affected = effects.filter_map(|it| it.operand).fold(0, |all, index| all | 1 << index);
        let needs_slot = |slot: &Rc<Slot>| match slot.kind {
            Kind::Register(_) => !slot.widths.is_empty(),
            Kind::Keyword => true,
            kind => slot.parts.keys().any(|&part| kind.file(part).is_some()),
        };
        // Firmware has no room to tell them apart. A far address is two operands, which moves those behind it.
        let intricate = match !self.is_fast || form.slots.iter().any(|slot| is_far(slot)) {
            true => u16::MAX,
            false => affected | bit_set(form.slots.iter().map(needs_slot)) as u16,
        };
        let has_target = form.slots.iter().any(|slot| slot.kind == Kind::Branch);
        Ok(form.results as u16
            | u16::from(has_target) << HAS_TARGET
            | u16::from(affected != 0) << HAS_EFFECTS
            | intricate << INTRICATE)
    }

    fn effects(&mut self) -> Result<Vec<[u16; 4]>> {
        let mut all = Vec::new();
        for effect in &self.architecture.effects {
            let [verb, space, other] = effect.numbers.map(u16::from);
            let subject = effect.operand.map_or(0, |index| u16::from(index) + 1);
            let name = &effect.mnemonic;
            let opcode = List::Opcodes.of(self.numbers).find(name);
            let opcode = opcode.ok_or_else(|| Error(format!("`{name}` is no mnemonic")))?;
            let (mask, value) = (self.mask(effect.pattern.mask), self.mask(effect.pattern.value));
            all.push([opcode, mask, value, subject << 12 | other << 8 | space << 4 | verb]);
        }
        Ok(all)
    }

    fn mask(&mut self, mask: u128) -> u16 {
        let next = self.masks.len() as u16;
        *self.masks.entry(mask).or_insert(next)
    }

    fn bits(&mut self, bits: &Bits) -> u16 {
        self.field(&Field { bits: bits.clone(), ..Field::default() })
    }

    fn field(&mut self, field: &Field) -> u16 {
        let scaling =
            u16::from(field.shift) | u16::from(field.signed) << 6 | u16::from(field.bias) << 7;
        match (scaling, field.flip, &runs(&field.bits)[..]) {
            (0, 0, []) => 0,
            (0, 0, [run]) => *run,
            (.., runs) => COMPOUND | self.atoms.list([&[scaling, field.flip], runs].concat()),
        }
    }

    fn entry(&mut self, phrase: &str, list: List, line: &Line) -> Result<u16> {
        match phrase {
            "" => Ok(0),
            _ if list == List::Modifiers && phrase.contains('.') => {
                let names = phrase.split('.').map(|name| list.number(self.numbers, name, line));
                Ok(self.atoms.list(names.collect::<Result<_>>()?))
            }
            _ => list.number(self.numbers, phrase, line),
        }
    }

    fn table(&mut self, table: &Rc<Table>, list: List, line: &Line) -> Result<u16> {
        if let Some(&at) = self.tables.get(&(Rc::as_ptr(table), list)) {
            return Ok(at);
        }
        let count = table.entries.iter().rposition(Option::is_some).map_or(0, |last| last + 1);
        let mut words = vec![self.bits(&table.bits), count as u16];
        for entry in &table.entries[..count] {
            words
                .push(entry.as_ref().map_or(Ok(ILLEGAL), |phrase| self.entry(phrase, list, line))?);
        }
        let at = self.records.record(words);
        self.tables.insert((Rc::as_ptr(table), list), at);
        Ok(at)
    }

    fn width(&mut self, width: Option<&Width>) -> u16 {
        let Some(Width { bits, counts }) = width else { return 0 };
        let words = [self.bits(bits)].into_iter().chain(counts.iter().map(|&count| count.into()));
        self.atoms.list(words.collect())
    }

    fn far_address(&mut self, slot: &Slot, line: &Line) -> Result<[u16; 2]> {
        let (mut address, mut offset) = (slot.clone(), Slot::new(Kind::Integer));
        offset.parts.extend(address.parts.remove_entry(&Part::Value));
        Ok([self.slot(&address, 0, line)?, self.slot(&offset, FAR_OFFSET, line)?])
    }

    fn shared_slot(&mut self, slot: &Rc<Slot>, echoes: [bool; 2], line: &Line) -> Result<u16> {
        if let Some(&at) = self.slots.get(&(Rc::as_ptr(slot), echoes)) {
            return Ok(at);
        }
        let [of_value, of_term] = echoes.map(u16::from);
        let at = self.slot(slot, (of_value * ECHO) | (of_term * TERM_ECHO), line)?;
        self.slots.insert((Rc::as_ptr(slot), echoes), at);
        Ok(at)
    }

    /// `place` has the bits of its style that come from its place in the form.
    fn slot(&mut self, slot: &Slot, place: u16, line: &Line) -> Result<u16> {
        let kind = match (slot.kind, mode(slot)) {
            (Kind::Register(file), _) => file as u16,
            (Kind::Integer, _) => 4,
            (Kind::Branch, _) => 5,
            (Kind::Float(format), _) => 6 + format as u16,
            (Kind::Keyword, _) => 10,
            (_, Some(Mode::Address(mode))) => 16 + mode as u16,
            (Kind::Address(space), _) => 11 + u16::from(space == Space::Bindless),
        };
        let omit = slot
            .omit
            .map_or([false; 4], |omit| [true, omit.not, omit.with_previous, omit.with_next]);
        let styles = omit.into_iter().chain([slot.spaced, slot.joined]);
        let style = styles
            .zip(7..)
            .fold((slot.zero_base as u16) << 5, |all, (set, bit)| all | u16::from(set) << bit);
        let flag = |part| {
            let byte = |field: &Field| {
                u16::from(field.bits.0.first().copied().unwrap_or(0)) | field.flip << 7
            };
            slot.parts.get(&part).map_or(0, byte)
        };
        let terms = [Part::Bank, Part::Base, Part::Uniform]
            .into_iter()
            .filter(|part| slot.parts.contains_key(part));
        let mut details = vec![0; 6];
        details[0] = slot.omit.map_or(0, |omit| omit.value.into());
        details[1] = self.width(slot.widths.get(&Part::Value));
        for (index, part) in terms.enumerate() {
            details[2 + index] = self.width(slot.widths.get(&part));
            details[4 + index] = self.field(&slot.parts[&part]);
        }
        let words = vec![
            kind | style | place,
            slot.parts.get(&Part::Value).map_or(0, |field| self.field(field)),
            flag(Part::Neg) | flag(Part::Abs) << 8,
            flag(Part::Not) | flag(Part::Reuse) << 8,
            slot.names
                .as_ref()
                .map_or(Ok(0), |table| self.table(table, List::for_operand(slot), line))?,
            self.records.record(details),
        ];
        Ok(self.records.record(words))
    }
}
