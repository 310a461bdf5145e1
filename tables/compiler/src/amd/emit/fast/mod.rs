//! AMD's fast tables: for each target, indices that lead from a word or an opcode to a plan.

mod plans;
mod prefixes;
mod slots;
mod words;

#[allow(dead_code, reason = "only `Debug` reads most fields")]
mod records {
    use super::words::{Flow, Suffix};
    include!("records.rs");
}

use std::collections::{BTreeMap, HashMap};

use super::Places;
use super::family::{Family, Numbered};
use crate::Shared;
use crate::amd::Isa;
use crate::amd::shape::{Shape, Usage};
use crate::emit::{constant_name, list};
use crate::fast::{self, Pool, Statics};
use crate::source::{Error, Result};
use plans::{Plans, Source};
use prefixes::Form;
use records::{Entry, Length, NAME_WIDTH, Operation};

const NO_OPERATION: Operation = Operation { id: u32::MAX, opcode: u16::MAX, name: 0 };
/// Any byte is the index of a second operation.
const SECONDS: usize = 256;

/// The source of the module `amd::fast`.
pub fn tables(
    shared: &Shared,
    places: &Places,
    families: &[(&[Isa], &Family)],
    has_text: bool,
) -> Result<String> {
    let (entries, seconds, by_key, lengths, codes, names, statics, known) = Default::default();
    let plans = Plans::new();
    let mut tables = Tables {
        shared,
        places,
        has_text,
        plans,
        entries,
        seconds,
        by_key,
        lengths,
        codes,
        names,
        statics,
        known,
    };
    tables.entries.index(Entry { first: NO_OPERATION, is_last: true, ..Entry::default() });
    tables.seconds.index(NO_OPERATION);
    let (mut source, mut indexes) = (include_str!("records.rs").to_owned(), HashMap::new());
    for &(members, family) in families {
        for (member, isa) in members.iter().enumerate() {
            let has = |feature| slots::has_feature(shared, isa, feature);
            let waves = [(!has("wave32"), false), (true, true)];
            let count = 1 + usize::from(has("wave32") && !has("no_wave64"));
            for (is_wave64, is_asked_for) in waves.into_iter().take(count) {
                let name = format!("INDEX_{}", indexes.len());
                let index = tables.index(isa, family, member, is_wave64);
                source += &format!("static {name}: Index = {index};\n");
                indexes.insert((isa.index, is_asked_for), name);
            }
        }
    }
    let isas = Vec::from_iter(families.iter().flat_map(|(members, _)| *members));
    let Tables { plans, entries, seconds, by_key, lengths, codes, names, statics, .. } = tables;
    let padded = |name: &String| format!("{name:0$}{1}", NAME_WIDTH - 1, name.len() as u8 as char);
    let names = String::from_iter(names.items().iter().map(padded));
    let mut seconds = seconds.items().to_vec();
    if seconds.len() > SECONDS {
        return Err(Error("VOPD has too many second operations".to_owned()));
    }
    seconds.resize(SECONDS, NO_OPERATION);
    Ok([
        source,
        statics.source,
        symbols(shared, &isas),
        fast::indexes(&shared.targets, |isa, wide| indexes.get(&(isa, wide)).cloned()),
        entries.emit("ENTRIES", "Entry")?,
        fast::array("SECONDS", "Operation", &seconds),
        fast::array("BY_KEY", "u16", by_key.items()),
        fast::array("LENGTHS", "Length", lengths.items()),
        codes.emit(),
        plans.emit()?,
        format!("static NAMES: &[[u8; NAME_WIDTH]] = {};\n", fast::chunks(names.as_bytes())),
        if has_text { slots::texts(shared, &isas, &plans.meanings) } else { Default::default() }
            .emit(),
    ]
    .concat())
}

/// The constant `SYMBOLS`, which has those of each instruction set that is built in.
fn symbols(shared: &Shared, isas: &[&Isa]) -> String {
    let all = shared.targets.isas.iter().enumerate().map(|(index, set)| {
        match isas.iter().any(|isa| isa.index == index) {
            true => format!("Some(crate::symbols::{})", constant_name(&set.name)),
            false => "None".to_owned(),
        }
    });
    format!("const SYMBOLS: &[Option<&crate::symbols::Symbols>] = &{};\n", list(all))
}

/// The values by their keys, with zeros between.
fn dense<T: Copy + Default>(map: &BTreeMap<u16, T>) -> Vec<T> {
    let end = map.keys().last().map_or(0, |last| last + 1);
    (0..end).map(|key| map.get(&key).copied().unwrap_or_default()).collect()
}

/// All that a shape's plans depend on.
type PlanKey = (usize, bool, [*const Shape; 2], Option<(u128, u128)>, Option<u64>);

struct Tables<'a> {
    shared: &'a Shared,
    places: &'a Places,
    has_text: bool,
    plans: Plans,
    entries: Pool<Entry>,
    seconds: Pool<Operation>,
    by_key: Pool<u16>,
    lengths: Pool<Length>,
    codes: slots::Codes,
    names: Pool<String>,
    statics: Statics,
    known: HashMap<PlanKey, Vec<u16>>,
}

/// A form or a pair of them, with the numbers that the compact tables give each.
#[derive(Clone, Copy)]
struct Candidate<'a> {
    form: Form<'a>,
    first: &'a Numbered,
    second: Option<&'a Numbered>,
}

/// By opcode, and then in the order in which the compact build tries them. Only short forms of VOPD are
/// paired up.
fn candidates(family: &Family, member: usize, is_wave64: bool) -> Vec<Candidate<'_>> {
    let is_present =
        |it: &&Numbered| it.member == member && !it.shape.lacks_wave[usize::from(is_wave64)];
    let (seconds, firsts): (Vec<_>, Vec<_>) =
        family.forms.iter().filter(is_present).partition(|it| it.shape.usage == Usage::SecondHalf);
    let op_bits = |it: &Numbered| it.shape.format.op.place(it.op) as u32;
    let mut all = Vec::new();
    for first in firsts {
        let (shape, opcode) = (&*first.shape, first.opcode);
        let form = Form { shape, second: None, opcode, op_bits: op_bits(first) };
        if shape.paired.is_none() || shape.is_alternative || shape.usage != Usage::Form {
            all.push(Candidate { form, first, second: None });
            continue;
        }
        for &second in seconds.iter().filter(|it| shape.paired.as_ref() == Some(&it.shape.format)) {
            let op_bits = form.op_bits | op_bits(second);
            let form = Form { second: Some(&second.shape), op_bits, ..form };
            all.push(Candidate { form, first, second: Some(second) });
        }
    }
    all.sort_by_key(|candidate| candidate.form.opcode);
    all
}

impl Tables<'_> {
    /// The expression of one target's `Index`.
    fn index(&mut self, isa: &Isa, family: &Family, member: usize, is_wave64: bool) -> String {
        let candidates = candidates(family, member, is_wave64);
        let mut by_format: BTreeMap<_, Vec<_>> = BTreeMap::new();
        let mut by_op: HashMap<_, Vec<_>> = HashMap::new();
        for form in candidates.iter().map(|it| it.form).filter(|it| it.shape.usage == Usage::Form) {
            by_format.entry(&form.shape.format).or_default().push(form);
            by_op.entry((&form.shape.format, form.op_bits)).or_default().push(form);
        }
        let mut prefixes = prefixes::All::new(&family.dispatch, &by_format);
        let (mut by_opcode, mut by_row, mut by_shape) =
            (Vec::new(), BTreeMap::new(), BTreeMap::new());
        for run in candidates.chunk_by(|one, other| one.form.opcode == other.form.opcode) {
            let (mut entries, mut described) = (Vec::new(), Vec::new());
            for &candidate in run {
                let (form @ Form { shape, second, .. }, shared, places) =
                    (candidate.form, self.shared, self.places);
                let others =
                    by_op.get(&(&shape.format, form.op_bits)).into_iter().flatten().copied();
                let yields = form.yields(others.filter(|other| !std::ptr::eq(other.shape, shape)));
                let no_literal = prefixes.no_literal(form);
                let source =
                    Source { shared, places, isa, is_wave64, shape, second, yields, no_literal };
                let own = self.entries_of(&source, candidate);
                if self.plans.is_described(own[0].plan) {
                    described.push((form, entries.len()));
                } else if shape.paired.is_some() {
                    // What follows a pair without a plan could be for any second operation.
                    break;
                }
                entries.extend(own);
            }
            let is_described = |it: &Entry| self.plans.is_described(it.plan);
            entries.truncate(entries.iter().rposition(is_described).map_or(0, |last| last + 1));
            entries.last_mut().into_iter().for_each(|entry| entry.is_last = true);
            let [start, _] = self.entries.span(entries.clone());
            for (entry, at) in entries.iter().zip(start..) {
                let more = at - *by_row.entry(entry.first.id as u16).or_insert(at);
                let least = by_shape.entry((entry.first.id >> 16) as u16).or_insert(u8::MAX);
                *least = more.min((*least).into()) as u8;
            }
            by_opcode.resize(run[0].form.opcode.into(), 0);
            by_opcode.push(start);
            described.into_iter().for_each(|(form, at)| prefixes.add(form, start + at as u16));
        }
        let prefixes = prefixes.finish(&mut self.by_key, &mut self.lengths);
        format!(
            "Index {{ isa: &super::{}, prefixes: {}, codes: {}, by_opcode: {}, \
             by_row: {}, by_shape: {} }}",
            constant_name(&self.shared.targets.isas[isa.index].name),
            self.statics.array("Prefix", &prefixes),
            self.codes.add(self.shared, isa),
            self.statics.array("u16", &by_opcode),
            self.statics.array("u16", &dense(&by_row)),
            self.statics.array("u8", &dense(&by_shape)),
        )
    }

    fn entries_of(&mut self, source: &Source, candidate: Candidate) -> Vec<Entry> {
        let Candidate { form, first, second } = candidate;
        let shapes = [form.shape, form.second.unwrap_or(form.shape)].map(std::ptr::from_ref);
        let key = (source.isa.index, source.is_wave64, shapes, source.yields, source.no_literal);
        let plans = self.known.entry(key).or_insert_with(|| self.plans.of(source)).clone();
        let is_named = self.has_text && self.plans.is_described(plans[0]);
        let first = self.operation(source, first, is_named);
        let second = second.map_or(NO_OPERATION, |second| self.operation(source, second, is_named));
        let (second, op_bits) = (self.seconds.index(second) as u8, form.op_bits);
        plans
            .into_iter()
            .map(|plan| Entry { first, op_bits, plan, second, is_last: false })
            .collect()
    }

    /// It has the name that it should if commas part all operands, and text shows each.
    fn operation(&mut self, source: &Source, form: &Numbered, is_named: bool) -> Operation {
        let suffix = form.shape.suffix.as_ref().filter(|(_, shows)| *shows).map_or("", |it| &it.0);
        let name = format!("{}{suffix} ", form.mnemonic);
        let all_have = |name| source.slots().all(|slot| slot.traits.contains(&name));
        let is_plain = is_named
            && name.len() < NAME_WIDTH
            && !slots::has_feature(self.shared, source.isa, "own_text")
            && source.slots().all(|slot| !slot.traits.contains(&"NO_COMMA"))
            && !all_have("OPTIONAL");
        let name = if is_plain { self.names.index(name) + 1 } else { 0 };
        let [row, shape] = form.id.map(u32::from);
        Operation { id: shape << 16 | row, opcode: form.opcode, name }
    }
}
