//! Writes the checked spec as the Rust source of its tables.

mod codes;
mod lanes;
mod places;
mod shapes;

use std::collections::BTreeMap;

use super::shape::Codec;
use super::{Entry, Format, Isa};
use crate::Shared;
use crate::emit::{constant_name, for_each_macro, list};
use crate::names::{NameTable, Pool};
use crate::source::{Error, Result};
use places::Places;

/// The printer copies this many bytes of the name pool at once.
const LONGEST_NAME: usize = 48;
const NONE: u16 = u16::MAX;
/// The decoder picks a format by this many of a word's top bits.
const DISPATCH_BITS: u32 = 9;

/// Private statics, each written once however many tables point at it.
#[derive(Default)]
struct Statics {
    names: BTreeMap<String, usize>,
    source: String,
}

impl Statics {
    /// A reference to a static with this value.
    fn refer(&mut self, type_name: &str, value: String) -> String {
        let next = self.names.len();
        let index =
            *self.names.entry(format!("{type_name} = {value}")).or_insert_with_key(|item| {
                self.source += &format!("static S{next}: {item};\n");
                next
            });
        format!("&S{index}")
    }
}

struct Emitter<'a> {
    shared: &'a Shared,
    places: Places,
    statics: Statics,
    pool: Pool,
    /// Those of the instruction set at hand.
    lanes: Vec<String>,
    text: bool,
}

pub fn tables(shared: &Shared, isas: &[Isa], features: &[&str]) -> Result<String> {
    let (places, text) = (Places::assign(shared, isas)?, features.contains(&"text"));
    let mut emitter = Emitter {
        shared,
        places,
        statics: Statics::default(),
        pool: Pool::default(),
        lanes: Vec::new(),
        text,
    };
    let mut source = emitter.places.emit() + &older_names(shared, isas)?;
    for isa in isas {
        let target = &shared.targets.isas[isa.index];
        if features.contains(&target.family.as_str()) {
            source += &emitter.isa(isa, &constant_name(&target.name))?;
        }
    }
    let entries = isas.iter().flat_map(|isa| isa.formats.values().flat_map(BTreeMap::values));
    let shapes_per_row = entries.map(|entry| entry.shapes.len()).max().unwrap_or(1);
    let keywords = emitter.keywords(isas)?;
    Ok(format!(
        "{source}{}\n\
         /// No row has more shapes than this.\n\
         pub const SHAPES_PER_ROW: usize = {shapes_per_row};\n\
         /// The names of modifiers, and of register files from [`FIRST_FILE_KEYWORD`] on.\n\
         pub static KEYWORDS: NameTable = {keywords};\n\
         /// The keyword number of register file 0.\n\
         pub const FIRST_FILE_KEYWORD: u16 = {FIRST_FILE_KEYWORD};\n\
         #[allow(dead_code)] const NAME_POOL: &str = {:?};\n",
        emitter.statics.source,
        emitter.pool.text + &" ".repeat(LONGEST_NAME)
    ))
}

const FIRST_FILE_KEYWORD: u16 = 0x100;

/// A constant for each other name of an opcode, unless generations disagree on what it names.
fn older_names(shared: &Shared, isas: &[Isa]) -> Result<String> {
    let opcodes = &shared.numbers.amd.opcodes;
    let mut meanings: BTreeMap<String, Vec<u16>> = BTreeMap::new();
    for isa in isas {
        for (name, opcode) in mnemonics(shared, isa)? {
            meanings.entry(name).or_default().push(opcode);
        }
    }
    meanings
        .retain(|name, all| !opcodes.names.contains(name) && all.iter().all(|&one| one == all[0]));
    Ok(for_each_macro(
        "for_each_amd_opcode_alias",
        meanings.iter().map(|(name, all)| (name.as_str(), all[0])),
    ))
}

/// Every name that the parser takes, with its opcode.
fn mnemonics(shared: &Shared, isa: &Isa) -> Result<BTreeMap<String, u16>> {
    let entries = isa.formats.values().flat_map(BTreeMap::values);
    let mut names: BTreeMap<_, _> =
        entries.map(|entry| (entry.mnemonic.clone(), entry.opcode)).collect();
    if let Some(name) = names.keys().find(|name| name.len() > LONGEST_NAME) {
        return Err(Error(format!("`{name}` is longer than {LONGEST_NAME} bytes")));
    }
    for line in &isa.names.parsed {
        let opcode = shared.numbers.amd.opcodes.number(line.word(1)?, line)?;
        if names.insert(line.word(0)?.to_owned(), opcode).is_some() {
            return Err(line.error("this name is taken"));
        }
    }
    Ok(names)
}

impl Emitter<'_> {
    fn isa(&mut self, isa: &Isa, name: &str) -> Result<String> {
        let (formats, rows) = self.formats(isa);
        let (mut shapes, mut first_shapes) = (Vec::new(), BTreeMap::new());
        let row_items = rows.iter().map(|entry| {
            let Some(entry) = entry else {
                return format!("Row {{ opcode: 0, shape: {NONE}, lanes: {NONE} }}");
            };
            let group = self.shapes(&entry.shapes, &formats);
            let first = *first_shapes.entry(group.clone()).or_insert_with(|| {
                shapes.extend_from_slice(&group);
                shapes.len() - group.len()
            });
            let lanes = self.lanes(&entry.shapes[0]);
            format!("Row {{ opcode: {}, shape: {first}, lanes: {lanes} }}", entry.opcode)
        });
        let row_items = list(row_items);
        let codes = self.statics.refer("[Code; 512]", codes::meanings(self.shared, isa));
        let (mnemonics, row_mnemonics) = if self.text {
            let table = NameTable::new(&mnemonics(self.shared, isa)?)?;
            let slots =
                rows.iter().map(|entry| entry.map_or(0, |entry| table.slot_of(&entry.mnemonic)));
            (table.emit(&mut self.pool), list(slots))
        } else {
            ("NameTable::EMPTY".to_owned(), "[]".to_owned())
        };
        Ok(format!(
            "/// The tables of one instruction set.\n\
             pub static {name}: Isa = Isa {{ formats: &{}, rows: &{row_items}, shapes: &{}, \
             rows_by_opcode: &{}, codes: {codes}, lane_codes: &LaneCode::all({codes}), \
             lanes: &{}, first_codes: &{}, symbols: &crate::symbols::{name}, \
             mnemonics: {mnemonics}, row_mnemonics: &{row_mnemonics} }};\n",
            dispatch(isa, &formats),
            list(shapes),
            rows_by_opcode(&rows)?,
            list(std::mem::take(&mut self.lanes)),
            codes::first_codes(self.shared, isa),
        ))
    }

    /// A reference to each format's static, and all their rows end to end.
    fn formats<'i>(
        &mut self,
        isa: &'i Isa,
    ) -> (BTreeMap<&'i Format, String>, Vec<Option<&'i Entry>>) {
        let (mut formats, mut rows) = (BTreeMap::new(), Vec::new());
        for (format, entries) in &isa.formats {
            let count = entries.keys().last().map_or(0, |last| last + 1);
            let slots =
                entries.values().flat_map(|entry| &entry.shapes).flat_map(|shape| &shape.slots);
            let extends = slots.filter(|slot| {
                matches!(slot.codec, Codec::Code) && slot.set.accepts.contains("literal")
            });
            let mut sources: Vec<_> =
                extends.map(|slot| slot.field).filter(|field| field.width != 0).collect();
            sources.sort();
            sources.dedup();
            let value = format!(
                "Format {{ op: {}, op_mask: {}, first_row: {}, row_count: {count}, length: {}, sources: &{} }}",
                format.op,
                (1 << format.op.width) - 1,
                rows.len(),
                format.length,
                list(sources)
            );
            formats.insert(format, self.statics.refer("Format", value));
            rows.extend((0..count).map(|op| entries.get(&op)));
        }
        (formats, rows)
    }

    fn keywords(&mut self, isas: &[Isa]) -> Result<String> {
        if !self.text {
            return Ok("NameTable::EMPTY".to_owned());
        }
        let numbers = &self.shared.numbers;
        let mut names: BTreeMap<_, _> =
            numbers.amd.modifiers.names.iter().cloned().zip(0..).collect();
        let files = numbers.register_files.names.iter().cloned().zip(FIRST_FILE_KEYWORD..);
        names.extend(files.filter(|(name, _)| name.starts_with(char::is_lowercase)));
        for line in isas.iter().flat_map(|isa| &isa.vocabulary.synonyms) {
            let file = numbers.register_files.number(line.word(2)?, line)?;
            names.insert(line.word(1)?.to_owned(), FIRST_FILE_KEYWORD + file);
        }
        Ok(NameTable::new(&names)?.emit(&mut self.pool))
    }
}

fn dispatch(isa: &Isa, statics: &BTreeMap<&Format, String>) -> String {
    list((0..1 << DISPATCH_BITS).map(|top: u32| {
        let matching = isa.formats.iter().filter(|(format, entries)| {
            format.matches(top << (32 - DISPATCH_BITS))
                && entries.values().all(Entry::starts_a_word)
        });
        let longest = matching.max_by_key(|(format, _)| format.prefix_width);
        option(longest.map(|(format, _)| statics[format].clone()))
    }))
}

fn option(value: Option<String>) -> String {
    value.map_or("None".to_owned(), |value| format!("Some({value})"))
}

fn union(type_name: &str, flags: impl IntoIterator<Item = impl AsRef<str>>) -> String {
    let members = flags
        .into_iter()
        .map(|flag| format!(".union({type_name}::{})", constant_name(flag.as_ref())));
    format!("{type_name}::empty(){}", members.collect::<String>())
}

fn rows_by_opcode(rows: &[Option<&Entry>]) -> Result<String> {
    let mut by_opcode: BTreeMap<u16, Vec<(u32, usize)>> = BTreeMap::new();
    for (index, entry) in
        rows.iter().enumerate().filter_map(|(index, entry)| Some((index, (*entry)?)))
    {
        by_opcode.entry(entry.opcode).or_default().push((entry.shapes[0].format.length, index));
    }
    let count = by_opcode.keys().last().map_or(0, |last| last + 1);
    let items = (0..count).map(|opcode| {
        let mut rows = by_opcode.remove(&opcode).unwrap_or_default();
        rows.sort();
        match rows[..] {
            [] => Ok(format!("[{NONE}, {NONE}]")),
            [(_, only)] => Ok(format!("[{only}, {NONE}]")),
            [(_, short), (_, long)] => Ok(format!("[{short}, {long}]")),
            _ => Err(Error(format!("opcode {opcode} is in more than two formats"))),
        }
    });
    Ok(list(items.collect::<Result<Vec<_>>>()?))
}
