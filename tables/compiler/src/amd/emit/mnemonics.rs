//! The names of opcodes: those that a whole family shares, and those of single members.

use std::collections::BTreeMap;

use super::grid::Grid;
use super::pieces::Pieces;
use crate::Shared;
use crate::amd::{Alias, Isa};
use crate::emit::for_each_macro;
use crate::names::NameTable;
use crate::source::Result;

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
    /// The expression of the family's `Mnemonics`.
    pub source: String,
    /// The `own_names` of each instruction set.
    pub own: Vec<Vec<[u16; 2]>>,
}

impl Mnemonics {
    pub fn without_text(isas: &[Isa]) -> Self {
        Self { source: "Mnemonics::EMPTY".to_owned(), own: vec![Vec::new(); isas.len()] }
    }

    pub fn new(isas: &[Isa], grid: &Grid) -> Result<Self> {
        let spellings = Spelling::all(isas)?;
        let is_shared = |name: &str, opcode| spellings.iter().all(|it| it.agrees(name, opcode));
        let shared_mnemonic = |opcode: u16| {
            let mut all = spellings.iter().filter_map(|spelling| spelling.printed.get(&opcode));
            let first = *all.next()?;
            (all.all(|&other| other == first) && is_shared(first, opcode)).then_some(first)
        };
        let mut names = Vec::from_iter(grid.rows().map(|cell| shared_mnemonic(cell?.opcode)));
        let numbered =
            names.iter().zip(0..).filter_map(|(name, at)| Some(((*name)?.to_owned(), at)));
        let (mut numbers, mut other_opcodes) = (BTreeMap::from_iter(numbered), Vec::new());
        for (&name, &opcode) in spellings.iter().flat_map(|spelling| &spelling.parsed) {
            numbers.entry(name.to_owned()).or_insert_with(|| {
                other_opcodes.push(if is_shared(name, opcode) { opcode } else { OWN_NAME });
                names.push(Some(name));
                names.len() as u16 - 1
            });
        }
        let own = spellings.iter().map(|Spelling { printed, parsed }| {
            let printed = printed.iter().filter(|&(&opcode, _)| shared_mnemonic(opcode).is_none());
            let mut own = Vec::from_iter(printed.map(|(&opcode, &name)| [numbers[name], opcode]));
            for (&name, &opcode) in parsed {
                if !is_shared(name, opcode) && !own.contains(&[numbers[name], opcode]) {
                    own.push([numbers[name], opcode]);
                }
            }
            own
        });
        let table = NameTable::new(&numbers)?;
        let source = format!(
            "Mnemonics {{ {}, other_opcodes: &{other_opcodes:?}, seeds: &{:?}, slots: &{} }}",
            Pieces::cut(names.iter().flatten().copied())?.members(&names),
            table.seeds,
            table.values(),
        );
        Ok(Self { source, own: own.collect() })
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
