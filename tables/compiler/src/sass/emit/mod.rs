//! Writes the Rust source of the SASS tables.

mod fast;
mod order;
mod pack;
mod reference;

use std::collections::{BTreeMap, BTreeSet};
use std::fmt::Write;

use super::vocabulary::{FIRST_INVALID, FIRST_UNNAMED, List};
use super::{Architecture, File, MODES, Spec, operand_count, read_unchecked};
use crate::Shared;
use crate::emit::{constant_name, for_each_macro, list};
use crate::names::{NameTable, Pool};
use crate::source::{Error, Result};

/// The compact tables, the fast ones and the reference's.
pub(super) fn tables(shared: &Shared, features: &[&str]) -> Result<[String; 3]> {
    let spec = Spec::parse(shared)?;
    let mut fast = features.contains(&"fast").then(|| fast::Tables::new(shared));
    let isas = || shared.targets.isas.iter().enumerate().filter(|(_, isa)| isa.vendor == "sass");
    let (mut code, mut most_operands) = (String::new(), 0);
    let (has_text, mut reference) = (features.contains(&"text"), reference::Reference::default());
    let mut timing = super::timing::Tables::default();
    let mut packed: Vec<(String, String)> = Vec::new();
    for (index, isa) in isas().filter(|(_, isa)| features.contains(&isa.family.as_str())) {
        let architecture = Architecture::read(shared, &spec, index)?;
        let (name, tables) =
            (constant_name(&isa.name), pack::isa(&architecture, &shared.numbers, fast.is_some())?);
        most_operands =
            architecture.forms.iter().map(operand_count).fold(most_operands, usize::max);
        fast.iter_mut().for_each(|fast| fast.add(index, &architecture));
        timing.add(shared, &spec, index, &architecture)?;
        if has_text {
            reference.add(&architecture);
        }
        // Some architectures differ in nothing.
        let _ = match packed.iter().find(|(_, earlier)| *earlier == tables) {
            Some((earlier, _)) => writeln!(code, "pub use {earlier} as {name};"),
            None => writeln!(code, "/// `{}`\npub static {name}: Isa = {tables};", isa.name),
        };
        packed.push((name, tables));
    }
    code += &format!("pub(crate) const MOST_OPERANDS: usize = {most_operands};\n");
    let first = isas().next().ok_or(Error("targets.txt has no SASS architecture".into()))?.0;
    let first = read_unchecked((&spec, &shared.targets, first), &[])?;
    code += &timing.source(shared, features.contains(&"fast"));
    code += &constants(shared, &first)?;
    code += &traits(shared, &spec);
    code += &vocabularies(shared, has_text && !packed.is_empty())?;
    let fast = fast.map_or(Ok(String::new()), |fast| fast.source(&first.layout, has_text))?;
    Ok([code, fast, reference.source(&spec)])
}

/// What all architectures share.
fn constants(shared: &Shared, architecture: &Architecture) -> Result<String> {
    let mut code = String::from(
        "/// The fields that every instruction has.\n#[allow(missing_docs)]\npub mod common {\n",
    );
    let layout = &architecture.layout;
    let (opcode, variant) = (pack::runs(&layout.opcode), pack::runs(&layout.variant));
    let fields = [
        ("MONITOR", &layout.monitor),
        ("GUARD", &layout.guard),
        ("GUARD_NOT", &layout.guard_not),
        ("STALL", &layout.stall),
        ("NO_YIELD", &layout.no_yield),
        ("WRITE_BARRIER", &layout.write_barrier),
        ("READ_BARRIER", &layout.read_barrier),
        ("WAIT_MASK", &layout.wait_mask),
        ("REUSE", &layout.reuse),
    ];
    let fields = fields.map(|(name, bits)| (name, pack::runs(bits)[0]));
    let code_runs = ["OPCODE", "VARIANT_LOW", "VARIANT_HIGH"]
        .into_iter()
        .zip(opcode.into_iter().chain(variant));
    for (name, run) in code_runs.chain(fields) {
        let _ = writeln!(code, "pub const {name}: super::Run = super::Run({run});");
    }
    let masks = [
        ("CODE_AND_CONTROL", layout.code_mask() | layout.control_mask()),
        ("WHOLE_GUARD", layout.guard_mask()),
    ];
    for (name, mask) in masks {
        let parts = [0, 32, 64, 96].map(|shift| (mask >> shift) as u32);
        let _ = writeln!(code, "pub const {name}: super::Word = super::Word({parts:?});");
    }
    let unnumbered = |name: &str| Error(format!("`{name}` has no number in spec/numbers"));
    let numbers = &shared.numbers;
    let files = File::ALL
        .iter()
        .map(|file| numbers.register_files.find(file.word()).ok_or(unnumbered(file.word())));
    let encodings = architecture
        .encodings
        .values()
        .map(|name| numbers.sass.encodings.find(name).ok_or(unnumbered(name)));
    let modes = MODES.iter().map(|(space, terms)| format!("({}, {terms:?})", *space as u8));
    let _ = write!(
        code,
        "}}\nconst FILES: [u8; 4] = {:?};\n\
         /// The number of the encoding of each value of the variant field.\npub static ENCODINGS: [u16; 16] = {:?};\n\
         /// The kinds of address: a space, and whether it has a bank, a base and a uniform register.\n\
         pub const MODES: [(u8, [bool; 3]); {}] = {};\n\
         /// The number of `INVALID0`, as a modifier or a keyword.\npub const FIRST_INVALID: u16 = {FIRST_INVALID};\n\
         /// The number of `???0`.\npub const FIRST_UNNAMED: u16 = {FIRST_UNNAMED};\n",
        files.collect::<Result<Vec<_>>>()?,
        encodings.collect::<Result<Vec<_>>>()?,
        MODES.len(),
        list(modes),
    );
    Ok(code)
}

fn traits(shared: &Shared, spec: &Spec) -> String {
    let mut code = String::from(
        "/// The bits of [`Row::traits`].\n#[allow(missing_docs)]\npub mod traits {\n",
    );
    let names = Vec::from_iter(spec.lists("trait").filter_map(|words| words.first()));
    for (bit, name) in names.iter().enumerate() {
        let _ = writeln!(code, "pub const {}: u32 = 1 << {bit};", constant_name(name));
    }
    let members = Vec::from_iter(names.iter().map(|name| spec.having(&[name])));
    let of = |mnemonic: &String| {
        let having = members.iter().enumerate().filter(|(_, it)| it.contains(&mnemonic.as_str()));
        having.fold(0u32, |all, (bit, _)| all | 1 << bit)
    };
    let traits: Vec<u32> = shared.numbers.sass.opcodes.names.iter().map(of).collect();
    let modifiers = &shared.numbers.sass.modifiers.names;
    let is_positional = |name: &String| {
        let is_it =
            |it: &String| it.strip_suffix('*').map_or(it == name, |it| name.starts_with(it));
        spec.lists("positional").flatten().any(is_it)
    };
    let byte = |names: &[String]| {
        names.iter().rev().fold(0u8, |byte, name| byte << 1 | u8::from(is_positional(name)))
    };
    let positional: Vec<u8> = modifiers.chunks(8).map(byte).collect();
    code + &format!(
        "}}\nstatic TRAITS: &[u16] = &{traits:?};\n\
         /// A bit for each modifier whose place among the others of its kind matters.\n\
         pub static POSITIONAL: [u8; {}] = {positional:?};\n",
        positional.len()
    )
}

fn vocabularies(shared: &Shared, has_text: bool) -> Result<String> {
    let (mut code, mut pool) = (String::new(), Pool::default());
    for (constant, which) in
        ["MNEMONICS", "MODIFIERS", "KEYWORDS", "SUFFIXES"].into_iter().zip(List::ALL)
    {
        let numbers = which.of(&shared.numbers);
        let first = (numbers.next() - numbers.names.len()) as u16;
        let (mut table, mut spellings) =
            ("NameTable::EMPTY".to_owned(), "NameTable::EMPTY".to_owned());
        if has_text {
            // The hash is blind to letter case, so it holds only the first of `x2` and `X2`.
            let mut seen = BTreeSet::new();
            let numbered = numbers.names.iter().cloned().zip(first..);
            let names: BTreeMap<String, u16> =
                numbered.filter(|(name, _)| seen.insert(name.to_uppercase())).collect();
            table = NameTable::new(&names)?.emit(&mut pool);
            let names = list(
                numbers
                    .names
                    .iter()
                    .map(|name| format!("crate::names::Name({})", pool.intern(name))),
            );
            spellings = format!(
                "NameTable {{ pool: NAME_POOL, seeds: &[], names: &{names}, values: &[] }}"
            );
        }
        let _ = writeln!(
            code,
            "/// Empty without the `text` feature.\n\
             pub static {constant}: Vocabulary = Vocabulary {{ table: {table}, first: {first}, spellings: {spellings} }};"
        );
    }
    if shared.numbers.sass_suffixes.next() > 256 {
        return Err(Error("an operand has only 8 bits for its suffix".into()));
    }
    for (name, list) in [("keyword", List::Keywords), ("suffix", List::Suffixes)] {
        let is_word = |name: &&str| !super::is_reserved(name) && !name.starts_with('{');
        let names = list.of(&shared.numbers).names.iter().map(String::as_str).zip(1..);
        code += &for_each_macro(
            &format!("for_each_sass_{name}"),
            names.filter(|(name, _)| is_word(name)),
        );
    }
    if has_text {
        let _ = writeln!(code, "const NAME_POOL: &str = {:?};", pool.text + &" ".repeat(48));
    }
    Ok(code)
}
