//! Writes the checked spec as the Rust source of its tables.

mod arrays;
mod codes;
mod family;
mod fast;
mod grid;
mod kernel;
mod mnemonics;
mod pieces;
mod places;
mod pool;
pub mod reference;
mod shapes;

use std::collections::BTreeMap;

use super::Isa;
use crate::Shared;
use crate::emit::list;
use crate::names::{self, NameTable};
use crate::source::Result;
use arrays::Lengths;
use family::Family;
use places::Places;

const FIRST_FILE_KEYWORD: u16 = 0x100;

/// The compact tables, and the fast ones.
pub fn tables(shared: &Shared, isas: &[Isa], features: &[&str]) -> Result<[String; 2]> {
    let places = Places::assign(shared, isas)?;
    let (has_text, mut pool) = (features.contains(&"text"), names::Pool::default());
    let mut source =
        places.emit() + &mnemonics::older_names(shared, isas)? + &kernel::tables(shared, isas)?;
    source += &crate::symbols::numbered_symbols(shared, isas.iter().map(|isa| isa.index))?;
    source += &banks(isas)?;
    let family_of = |isa: &Isa| shared.targets.isas[isa.index].family.as_str();
    let families = isas.chunk_by(|one, next| family_of(one) == family_of(next));
    let built =
        Vec::from_iter(families.filter(|members| features.contains(&family_of(&members[0]))));
    let families =
        built.iter().copied().enumerate().map(|it| Family::new(shared, &places, it, features));
    let families = families.collect::<Result<Vec<_>>>()?;
    let fast = match features.contains(&"fast") {
        true => fast::tables(
            shared,
            &places,
            &Vec::from_iter(built.into_iter().zip(&families)),
            has_text,
        )?,
        false => String::new(),
    };
    let lengths = Lengths::of(families.iter().flat_map(|family| &family.arrays));
    source += &lengths.constants();
    source.extend(families.iter().map(|family| family.source(&lengths)));
    let indices = list(families.iter().map(|family| &family.index));
    let keywords = match has_text {
        true => keywords(shared, isas)?.emit(&mut pool),
        false => "NameTable::EMPTY".to_owned(),
    };
    let agprs = shared.numbers.register_files.names.iter().position(|name| name == "a");
    let compact = format!(
        "{source}\n\
         static OPCODE_INDICES: &[OpcodeIndex] = &{indices};\n\
         /// The tag of an accumulator register.\n\
         pub const AGPR_TAG: u8 = crate::tag::register({});\n\
         /// The names of modifiers, and of register files from [`FIRST_FILE_KEYWORD`] on.\n\
         pub static KEYWORDS: NameTable = {keywords};\n\
         /// The keyword number of register file 0.\n\
         pub const FIRST_FILE_KEYWORD: u16 = {FIRST_FILE_KEYWORD};\n\
         #[allow(dead_code)] const NAME_POOL: &str = {:?};\n",
        agprs.unwrap_or_default(),
        pool.text
    );
    Ok([compact, fast])
}

/// So few encodings have banks that a list of them is smaller than a member of each shape.
fn banks(isas: &[Isa]) -> Result<String> {
    let mut all = BTreeMap::new();
    for entry in isas.iter().flat_map(Isa::entries) {
        for shape in &entry.shapes {
            if *all.entry(shape.encoding).or_insert(shape.banks) != shape.banks {
                return Err(entry.line.error("all forms of an encoding must have the same banks"));
            }
        }
    }
    let all = Vec::from_iter(all.into_iter().filter(|(_, banks)| *banks != [0; 3]));
    Ok(format!("const BANKS: [(u8, [u8; 3]); {}] = {all:?};\n", all.len()))
}

fn keywords(shared: &Shared, isas: &[Isa]) -> Result<NameTable> {
    let numbers = &shared.numbers;
    let mut names: BTreeMap<_, _> = numbers.amd.modifiers.names.iter().cloned().zip(0..).collect();
    let files = numbers.register_files.names.iter().cloned().zip(FIRST_FILE_KEYWORD..);
    names.extend(files.filter(|(name, _)| name.starts_with(char::is_lowercase)));
    for line in isas.iter().flat_map(|isa| &isa.vocabulary.synonyms) {
        let file = numbers.register_files.number(line.word(2)?, line)?;
        names.insert(line.word(1)?.to_owned(), FIRST_FILE_KEYWORD + file);
    }
    NameTable::new(&names)
}
