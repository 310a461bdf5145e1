//! The names of opcodes: those that a whole family shares, and those of single members.

use std::collections::BTreeMap;

use super::grid::Grid;
use crate::Shared;
use crate::amd::{Alias, Isa};
use crate::emit::{for_each_macro, list};
use crate::names::{NameTable, Pool};
use crate::source::{Error, Result};

/// The printer copies this many bytes of the name pool at once.
pub const LONGEST: usize = 48;
const OWN_NAME: u16 = 0x8000;
const LONG_NAME: u16 = 0x4000;

/// What one instruction set calls its opcodes.
struct Spelling<'a> {
    printed: BTreeMap<u16, &'a str>,
    parsed: BTreeMap<&'a str, u16>,
}

impl<'a> Spelling<'a> {
    fn new(isa: &'a Isa) -> Result<Self> {
        let printed: BTreeMap<_, _> =
            isa.entries().map(|entry| (entry.opcode, entry.mnemonic.as_str())).collect();
        let mut parsed: BTreeMap<_, _> = printed.iter().map(|(&op, &name)| (name, op)).collect();
        if let Some(name) = parsed.keys().find(|name| name.len() > LONGEST) {
            return Err(Error(format!("`{name}` is longer than {LONGEST} bytes")));
        }
        for Alias { line, opcode, is_long, .. } in isa.aliases() {
            if parsed.insert(line.word(0)?, opcode | (LONG_NAME * u16::from(*is_long))).is_some() {
                return Err(line.error("this name is taken"));
            }
        }
        Ok(Self { printed, parsed })
    }

    fn all(isas: &'a [Isa]) -> Result<Vec<Self>> {
        isas.iter().map(Self::new).collect()
    }

    /// Whether it takes `name` for `opcode`, or has neither.
    fn agrees(&self, name: &str, opcode: u16) -> bool {
        self.parsed
            .get(name)
            .map_or(!self.printed.contains_key(&(opcode & !LONG_NAME)), |&own| own == opcode)
    }
}

pub struct Mnemonics {
    /// The members of `Family` that hold names.
    pub members: String,
    /// The `own_names` of each instruction set.
    pub own: Vec<Vec<[u16; 2]>>,
}

impl Mnemonics {
    /// Without a pool, there is no text.
    pub fn new(isas: &[Isa], grid: &Grid, pool: Option<&mut Pool>) -> Result<Self> {
        let Some(pool) = pool else {
            let members = "mnemonics: NameTable::EMPTY, row_mnemonics: &[]".to_owned();
            return Ok(Self { members, own: vec![Vec::new(); isas.len()] });
        };
        let spellings = Spelling::all(isas)?;
        let all = spellings.iter().flat_map(|spelling| &spelling.parsed);
        let mut names: BTreeMap<_, _> = all.map(|(&name, &op)| (name.to_owned(), op)).collect();
        // Slots depend on the names alone.
        let slots = NameTable::new(&names)?;
        let slot = |name: &str| slots.slot_of(name) as u16;
        for (name, value) in &mut names {
            if !spellings.iter().all(|spelling| spelling.agrees(name, *value)) {
                *value = OWN_NAME | slot(name);
            }
        }
        let shared_mnemonic = |opcode: u16| {
            let mut all = spellings.iter().filter_map(|spelling| spelling.printed.get(&opcode));
            all.next().filter(|&first| all.all(|other| other == first)).map(|name| slot(name))
        };
        let own = spellings.iter().map(|Spelling { printed, parsed }| {
            let printed = printed.iter().filter(|&(&opcode, _)| shared_mnemonic(opcode).is_none());
            let mut own: Vec<_> = printed.map(|(&opcode, name)| [slot(name), opcode]).collect();
            for (name, &opcode) in parsed {
                if names[*name] & OWN_NAME != 0 && !own.contains(&[slot(name), opcode]) {
                    own.push([slot(name), opcode]);
                }
            }
            own
        });
        let own = own.collect();
        let rows = grid.rows().map(|cell| shared_mnemonic(cell?.opcode));
        let rows = list(rows.map(|slot| slot.unwrap_or(OWN_NAME)));
        let table = NameTable::new(&names)?.emit(pool);
        Ok(Self { members: format!("mnemonics: {table}, row_mnemonics: &{rows}"), own })
    }
}

/// A constant for each other name of an opcode, unless generations disagree on what it names.
pub fn older_names(shared: &Shared, isas: &[Isa]) -> Result<String> {
    let mut meanings: BTreeMap<&str, Option<u16>> = BTreeMap::new();
    for (name, opcode) in Spelling::all(isas)?.into_iter().flat_map(|it| it.parsed) {
        meanings.entry(name).or_insert(Some(opcode)).take_if(|known| *known != opcode);
    }
    for name in &shared.numbers.amd.opcodes.names {
        meanings.remove(name.as_str());
    }
    let names = meanings.into_iter().filter_map(|(name, opcode)| Some((name, opcode?)));
    Ok(for_each_macro("for_each_amd_opcode_alias", names))
}
