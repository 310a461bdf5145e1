//! AMD's fast tables: for each target, indices that lead from a word, an opcode or a form to a plan.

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
use crate::emit::constant_name;
use crate::fast::{self, Pool, Statics};
use crate::source::Result;
use plans::{Plans, Source};
use prefixes::{Form, PREFIX_START};
use records::{Check, Entry, NAME_WIDTH, Prefix};

/// The source of the module `amd::fast`.
pub fn tables(
    shared: &Shared,
    places: &Places,
    families: &[(&[Isa], &Family)],
    has_text: bool,
) -> Result<String> {
    let (entries, names, statics, known) = Default::default();
    let plans = Plans::new();
    let mut tables = Tables { shared, places, has_text, plans, entries, names, statics, known };
    tables.entries.index(Entry::default());
    tables.names.index(String::new());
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
    let Tables { plans, entries, names, statics, .. } = tables;
    let meanings = plans.meanings.pool.items();
    let padded = |name: &String| format!("{name:0$}{1}", NAME_WIDTH - 1, name.len() as u8 as char);
    let names = String::from_iter(names.items().iter().map(padded));
    Ok([
        source,
        statics.source,
        fast::indexes(&shared.targets, |isa, wide| indexes.get(&(isa, wide)).cloned()),
        entries.emit("ENTRIES", "Entry")?,
        plans.pool.emit("PLANS", "Plan")?.replace("check: ", "check: Check::"),
        plans.slots.emit("SLOTS", "Slot")?,
        format!("static MEANINGS: [u64; {}] = {meanings:?};\n", meanings.len()),
        format!(
            "static NAMES: &[[u8; NAME_WIDTH]] = b\"{}\".as_chunks().0;\n",
            names.as_bytes().escape_ascii()
        ),
        if has_text { slots::texts(shared, &isas, &plans.meanings) } else { Default::default() }
            .emit(),
    ]
    .concat())
}

/// All that a shape's plans depend on.
type PlanKey = (usize, bool, [*const Shape; 2], Option<(u128, u128)>, Option<u64>);

struct Tables<'a> {
    shared: &'a Shared,
    places: &'a Places,
    has_text: bool,
    plans: Plans,
    entries: Pool<Entry>,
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

/// In the order in which the compact build tries them. Only short forms of VOPD are paired up.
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
    all
}

impl Tables<'_> {
    /// The expression of one target's `Index`.
    fn index(&mut self, isa: &Isa, family: &Family, member: usize, is_wave64: bool) -> String {
        let candidates = candidates(family, member, is_wave64);
        let decodable = || candidates.iter().filter(|it| it.form.shape.usage == Usage::Form);
        let mut by_format: BTreeMap<_, Vec<_>> = BTreeMap::new();
        let mut by_op: HashMap<_, Vec<_>> = HashMap::new();
        for Candidate { form, .. } in decodable() {
            by_format.entry(&form.shape.format).or_default().push(*form);
            by_op.entry((&form.shape.format, form.op_bits)).or_default().push(*form);
        }
        let tops = family.dispatch.iter().zip((0..).map(|top: u32| top << PREFIX_START));
        let prefixes = Vec::from_iter(tops.map(|(format, top)| {
            let forms = by_format.get(format.as_ref()?)?.iter().copied();
            let pattern = (u128::from(u32::MAX << PREFIX_START), top.into());
            let forms = Vec::from_iter(forms.filter(|form| form.meets(pattern)));
            prefixes::prefix(top, format.as_ref()?, &forms).map(|prefix| (format, prefix))
        }));

        let (mut lists, mut by_key) = (BTreeMap::<_, Vec<_>>::new(), vec![0]);
        let mut placed = vec![Prefix::default(); prefixes.len()];
        for &candidate in &candidates {
            let (form, shape) = (candidate.form, candidate.form.shape);
            let (mask, bits) = form.pattern();
            let (mask, bits) = (mask as u32, bits as u32);
            let tops = (0..prefixes.len()).filter(|&top| {
                ((top as u32) ^ bits >> PREFIX_START) & mask >> PREFIX_START == 0
                    && prefixes[top]
                        .is_some_and(|(format, _)| format.as_ref() == Some(&shape.format))
            });
            let tops = Vec::from_iter(tops.filter_map(|top| Some((top, prefixes[top]?.1))));
            let no_literal =
                tops.iter().try_fold(0, |all, (_, it)| Some(all | form.no_literal(it)?));
            let others = by_op.get(&(&shape.format, form.op_bits)).into_iter().flatten().copied();
            let yields = form.yields(others.filter(|other| !std::ptr::eq(other.shape, shape)));
            let (shared, places, second) = (self.shared, self.places, form.second);
            let source =
                Source { shared, places, isa, is_wave64, shape, second, yields, no_literal };
            let entries = self.entries_of(&source, candidate);
            let is_described = self.plan(entries[0]).check != Check::Everything;
            for (top, prefix) in tops.into_iter().filter(|_| is_described) {
                if placed[top].length == 0 {
                    placed[top] = Prefix { first_key: by_key.len() as u16, ..prefix };
                    by_key.resize(by_key.len() + usize::from(prefix.key_mask) + 1, 0);
                }
                let Prefix { first_key, key_mask, key_shift, .. } = placed[top];
                let (mask, bits) = ((mask >> key_shift) as u16, (bits >> key_shift) as u16);
                for key in (0..=key_mask).filter(|key| (key ^ bits) & mask & key_mask == 0) {
                    let place = &mut by_key[usize::from(first_key + key)];
                    *place = if *place == 0 { entries[0] } else { *place };
                }
            }
            // What follows a pair without a plan could be for any second operation.
            let is_last = shape.paired.is_some() && !is_described;
            lists.entry(form.opcode).or_default().extend(if is_last { vec![0] } else { entries });
        }
        let (by_opcode, listed, by_form) = self.by_opcode(lists);
        format!(
            "Index {{ isa: &super::{}, prefixes: {}, codes: {}, by_key: {}, by_opcode: {}, \
             candidates: {}, by_form: {} }}",
            constant_name(&self.shared.targets.isas[isa.index].name),
            self.statics.array("Prefix", &placed),
            self.statics.array("u16", &slots::codes(self.shared, isa)),
            self.statics.array("u16", &by_key),
            self.statics.array("[u16; 2]", &by_opcode),
            self.statics.array("u16", &listed),
            self.statics.array("u16", &by_form),
        )
    }

    fn entry(&self, index: u16) -> &Entry {
        &self.entries.items()[usize::from(index)]
    }

    fn plan(&self, entry: u16) -> &records::Plan {
        &self.plans.pool.items()[usize::from(self.entry(entry).plan)]
    }

    fn entries_of(&mut self, source: &Source, candidate: Candidate) -> Vec<u16> {
        let Candidate { form, first, second } = candidate;
        let shapes = [form.shape, form.second.unwrap_or(form.shape)].map(std::ptr::from_ref);
        let key = (source.isa.index, source.is_wave64, shapes, source.yields, source.no_literal);
        let plans = self.known.entry(key).or_insert_with(|| self.plans.of(source)).clone();
        let entry = Entry {
            plan: 0,
            opcode: first.opcode,
            id: first.id,
            paired_id: second.map_or([u16::MAX; 2], |second| second.id),
            paired_opcode: second.map_or(u16::MAX, |second| second.opcode),
            names: [Some(first), second].map(|it| it.map_or(0, |it| self.name(source, it))),
            op_bits: form.op_bits,
        };
        plans.into_iter().map(|plan| self.entries.index(Entry { plan, ..entry })).collect()
    }

    /// What text has before the first operand, if commas part all of them and it shows each.
    fn name(&mut self, source: &Source, form: &Numbered) -> u16 {
        let suffix = form.shape.suffix.as_ref().filter(|(_, shows)| *shows).map_or("", |it| &it.0);
        let name = format!("{}{suffix} ", form.mnemonic);
        let all_have = |name| source.slots().all(|slot| slot.traits.contains(&name));
        let is_plain = self.has_text
            && name.len() < NAME_WIDTH
            && !slots::has_feature(self.shared, source.isa, "own_text")
            && source.slots().all(|slot| !slot.traits.contains(&"NO_COMMA"))
            && !all_have("OPTIONAL");
        if is_plain { self.names.index(name) } else { 0 }
    }

    /// For each opcode, where its entries start among the candidates, and where its shape 0 would be among
    /// the forms; and then those two arrays.
    fn by_opcode(&self, lists: BTreeMap<u16, Vec<u16>>) -> (Vec<[u16; 2]>, Vec<u16>, Vec<u16>) {
        let (mut by_opcode, mut candidates, mut by_form) = (Vec::new(), vec![0], Vec::new());
        for (opcode, entries) in lists {
            let shape = |entry: u16| self.entry(entry).id[1];
            let real = || entries.iter().copied().filter(|&entry| entry != 0);
            let last = real().map(shape).max().unwrap_or(0);
            let first = real().map(shape).min().unwrap_or(0);
            by_opcode.resize(opcode.into(), [0; 2]);
            by_opcode.push([candidates.len() as u16, (by_form.len() as u16).wrapping_sub(first)]);
            by_form.extend(
                (first..=last).map(|it| real().find(|&entry| shape(entry) == it).unwrap_or(0)),
            );
            candidates.extend(entries.iter().take_while(|&&entry| entry != 0).chain(&[0]));
        }
        (by_opcode, candidates, by_form)
    }
}
