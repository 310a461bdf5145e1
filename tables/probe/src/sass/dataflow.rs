//! Learns which operands a form writes, and how many registers each covers, from nvdisasm's life ranges.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::fs;
use std::rc::Rc;

use anyhow::Result;
use gpuisa_probe::life_ranges::{self, Uses};
use gpuisa_probe::tools;
use gpuisa_spec_compiler::sass::{
    Architecture, Bits, File, Form, Kind, Layout, MAX_RUNS, MAX_TABLE_BITS, Part, Pattern, Width,
    is_reserved,
};

use super::sample;

/// The traits of the instructions that the chart cannot follow.
const UNCHARTED: [&str; 4] = ["branch", "call", "end", "trap"];
/// An immediate of at most this many bits can be a mask of components, which decides a width.
const MASK_BITS: usize = 4;

const RANDOM_WORDS: usize = 128;
/// A form whose dials have at most this many combinations gets them all.
const FEW_COMBINATIONS: usize = 72;

/// One register of a form: the index of its operand, and the part.
type Place = (usize, Part);

/// A form that is being measured.
struct Subject {
    form: Form,
    base: u128,
    places: Vec<(Place, File)>,
    /// The values of each field that might decide a width.
    dials: Vec<Vec<Pattern>>,
    /// The width of each place in each word that has been charted.
    widths: BTreeMap<u128, Vec<u8>>,
}

/// Fills in those of `forms` that the spec has for no architecture. `own` is what it says of theirs.
pub fn learn(own: &Architecture, others: &[&Architecture], forms: &mut [Form]) -> Result<()> {
    let Architecture { name, layout, .. } = own;
    let stated: HashSet<&Form> = others.iter().chain([&own]).flat_map(|it| &it.forms).collect();
    let mut forms: Vec<_> = forms.iter_mut().filter(|form| !stated.contains(&**form)).collect();
    let new = forms.iter().map(|form| bare(form)).filter(|form| !own.has_trait(form, &UNCHARTED));
    let mut subjects: Vec<Subject> = new
        .map(|form| Subject::new(layout, form))
        .filter(|subject| !subject.places.is_empty())
        .collect();
    for ask in [
        Subject::one_dial_at_a_time,
        Subject::few_dials_together,
        Subject::deciding_dials_together,
        Subject::all_dials_at_random,
    ] {
        let questions = subjects.iter().enumerate().flat_map(|(index, subject)| {
            let is_new =
                |word: &u128| subject.form.matches(*word) && !subject.widths.contains_key(word);
            ask(subject).into_iter().filter(is_new).map(move |word| (index, word))
        });
        let questions: Vec<(usize, u128)> = questions.collect();
        eprintln!("{name}: charting {} words", questions.len());
        let charts = charts(name, questions.iter().map(|(_, word)| *word))?;
        for (index, word) in questions {
            charts[&word].iter().for_each(|uses| subjects[index].record(word, uses));
        }
    }
    let known: HashMap<Form, Form> =
        subjects.into_iter().map(|subject| (bare(&subject.form), subject.finish())).collect();
    for form in &mut forms {
        **form = known.get(&bare(form)).cloned().unwrap_or_else(|| bare(form));
    }
    Ok(())
}

/// What `words` read and write. The answers are kept, since nvdisasm charts only 400 words a second.
fn charts(chip: &str, words: impl Iterator<Item = u128>) -> Result<HashMap<u128, Option<Uses>>> {
    let store = tools::cached(&format!("charts-{chip}.tsv"), |path| Ok(fs::write(path, "")?))?;
    let mut text = fs::read_to_string(&store)?;
    let row = |line: &str| {
        let mut cells = line.split('\t');
        let word = u128::from_str_radix(cells.next()?, 16).ok()?;
        let mut names = || Some(cells.next()?.split_whitespace().map(String::from).collect());
        Some((word, names().zip(names()).map(|(reads, writes)| Uses { reads, writes })))
    };
    let mut known: HashMap<u128, Option<Uses>> = text.lines().filter_map(row).collect();
    let new: Vec<_> =
        words.filter(|word| !known.contains_key(word)).map(u128::to_le_bytes).collect();
    for (word, uses) in new.iter().zip(life_ranges::uses_where_charted(chip, &new)?) {
        let sets = uses.iter().flat_map(|uses| [&uses.reads, &uses.writes]);
        let cells: String = sets
            .map(|set| format!("\t{}", Vec::from_iter(set.iter().cloned()).join(" ")))
            .collect();
        text += &format!("{:x}{cells}\n", u128::from_le_bytes(*word));
        known.insert(u128::from_le_bytes(*word), uses);
    }
    fs::write(store, text)?;
    Ok(known)
}

fn bare(form: &Form) -> Form {
    let mut form = Form { results: 0, ..form.clone() };
    form.slots.iter_mut().for_each(|slot| Rc::make_mut(slot).widths.clear());
    form
}

impl Subject {
    /// Spreads the registers so that no two of their ranges meet.
    fn new(layout: &Layout, form: Form) -> Self {
        let mut base = sample::typical(layout, &form);
        let (mut places, mut dials, mut placed) = (Vec::new(), Vec::new(), 0);
        let mut counts = BTreeMap::new();
        // The chart shows UR4 to UR63.
        let parts =
            form.slots.iter().flat_map(|slot| slot.parts.keys().map(|&part| slot.kind.file(part)));
        let uniform_spacing = match parts.filter(|&file| file == Some(File::UR)).count() {
            ..=5 if layout.uniform_bits > 6 => 12,
            ..=6 => 10,
            _ => 8,
        };
        let clean = |table: &Rc<gpuisa_spec_compiler::sass::Table>| -> Vec<Pattern> {
            table
                .choices()
                .filter(|(_, name)| !is_reserved(name))
                .map(|(choice, _)| choice)
                .collect()
        };
        dials.extend(form.tables().map(clean).filter(|choices| choices.len() > 1));
        let is_last = |index: usize| {
            form.slots[index + 1..].iter().all(|slot| slot.kind != Kind::Register(File::R))
        };
        let has_accumulator = form
            .slots
            .iter()
            .any(|slot| slot.kind == Kind::Register(File::R) && slot.mask() >> 64 & 1 != 0);
        for (index, slot) in form.slots.iter().enumerate() {
            for (&part, field) in slot.parts.iter().filter(|(_, field)| field.bits.width() > 0) {
                let mask = field.bits.mask();
                match slot.kind.file(part) {
                    Some(file) => {
                        let count: &mut i128 = counts.entry(file).or_default();
                        // A result and an accumulator, or else the last source, can have 128 registers.
                        let number = match (file, field.bits.0[0]) {
                            (File::R, 16) => 88,
                            (File::R, 64) => 76,
                            (File::R, _)
                                if part == Part::Value && is_last(index) && !has_accumulator =>
                            {
                                100
                            }
                            (File::R, _) => 4 + 12 * *count,
                            (File::UR, _) => 4 + uniform_spacing * *count,
                            (File::P | File::UP, _) => *count,
                        };
                        if placed & mask == 0 {
                            base =
                                field.holding(number).map_or(base, |pattern| pattern.apply(base));
                            (placed, *count) = (placed | mask, *count + 1);
                        }
                        places.push(((index, part), file));
                    }
                    None if slot.kind == Kind::Branch => base &= !mask,
                    // A mask for two operands has all bits set where text leaves it out.
                    None if slot.kind == Kind::Integer
                        && part == Part::Value
                        && (field.bits.width() <= MASK_BITS
                            || slot.omit.is_some_and(|omit| omit.value == 0xff)) =>
                    {
                        for bits in field.bits.0.chunks(MASK_BITS).map(|bits| Bits(bits.into())) {
                            let values = 0..1 << bits.width();
                            let choice = |value| Pattern::new(bits.mask(), bits.place(value));
                            dials.push(values.map(choice).collect());
                        }
                        base |= mask;
                    }
                    None => {}
                }
            }
        }
        Self { form, base, places, dials, widths: BTreeMap::new() }
    }

    fn one_dial_at_a_time(&self) -> BTreeSet<u128> {
        self.dials
            .iter()
            .flatten()
            .map(|choice| choice.apply(self.base))
            .chain([self.base])
            .collect()
    }

    /// The dials that change the width of the place at `index`.
    fn deciding(&self, index: usize) -> Vec<&Vec<Pattern>> {
        let width = |word| self.widths.get(&word).map(|widths: &Vec<u8>| widths[index]);
        let changes = |choice: &Pattern| {
            let from =
                |&word| width(choice.apply(word)).is_some_and(|new| Some(new) != width(word));
            if self.has_few_combinations() {
                self.widths.keys().any(from)
            } else {
                from(&self.base)
            }
        };
        self.dials.iter().filter(|dial| dial.iter().any(changes)).collect()
    }

    /// Their bits, if a table can have them.
    fn deciding_bits(&self, index: usize) -> Option<Bits> {
        let bits = Bits::of(self.deciding(index).iter().fold(0, |mask, dial| mask | dial[0].mask));
        (bits.width() <= MAX_TABLE_BITS && bits.runs().len() <= MAX_RUNS).then_some(bits)
    }

    fn combinations<'a>(&self, dials: impl IntoIterator<Item = &'a Vec<Pattern>>) -> Vec<u128> {
        dials.into_iter().fold(vec![self.base], |words, dial| {
            words
                .iter()
                .flat_map(|&word| dial.iter().map(move |choice| choice.apply(word)))
                .collect()
        })
    }

    fn has_few_combinations(&self) -> bool {
        self.dials.iter().map(Vec::len).fold(1, usize::saturating_mul) <= FEW_COMBINATIONS
    }

    /// A type may widen an operand for only one shape, which no single dial shows.
    fn few_dials_together(&self) -> BTreeSet<u128> {
        let varies = (0..self.places.len()).any(|index| !self.deciding(index).is_empty());
        match varies && self.has_few_combinations() {
            true => self.combinations(&self.dials).into_iter().collect(),
            false => BTreeSet::new(),
        }
    }

    fn deciding_dials_together(&self) -> BTreeSet<u128> {
        (0..self.places.len())
            .filter(|&index| self.deciding_bits(index).is_some())
            .flat_map(|index| self.combinations(self.deciding(index)))
            .collect()
    }

    /// A dial may decide a width only beside another, which is likely where two decide it already.
    fn all_dials_at_random(&self) -> BTreeSet<u128> {
        let is_involved = (0..self.places.len()).any(|index| self.deciding(index).len() > 1)
            && self.dials.len() > 5;
        let mut random = sample::generator(self.base, 0);
        let mut word = |_| {
            self.dials
                .iter()
                .fold(self.base, |word, dial| dial[random.usize(..dial.len())].apply(word))
        };
        (0..if is_involved { RANDOM_WORDS } else { 0 }).map(&mut word).collect()
    }

    fn record(&mut self, word: u128, uses: &Uses) {
        let mut widths = Vec::new();
        for &((index, part), file) in &self.places {
            let field = &self.form.slots[index].parts[&part];
            let (first, is_predicate) = (field.get(word), matches!(file, File::P | File::UP));
            // An operand that is this one plus a number starts where this one ends.
            let followers = self.form.slots.iter().filter_map(|slot| slot.parts.get(&part));
            let mut followers =
                followers.filter(|it| it.bits == field.bits && it.bias > field.bias);
            let most = followers.next().map_or(u8::MAX, |it| it.bias - field.bias);
            let run = |set: &BTreeSet<String>| {
                let has = |number: i128| set.contains(&format!("{}{number}", file.word()));
                (first..)
                    .take_while(|&number| has(number))
                    .take(if is_predicate { 1 } else { most.into() })
                    .count()
            };
            let is_own = |set: &BTreeSet<String>| {
                is_predicate || !set.contains(&format!("{}{}", file.word(), first - 1))
            };
            // The chart shows the predicate that turns a load off as both read and written.
            let is_result = is_own(&uses.writes) && !(is_predicate && run(&uses.reads) > 0);
            let written = if is_result && part == Part::Value { run(&uses.writes) } else { 0 };
            if written > 0 {
                self.form.results = self.form.results.max(index + 1);
            }
            widths.push(if written > 0 { written } else { run(&uses.reads) } as u8);
        }
        self.widths.insert(word, widths);
    }

    fn finish(mut self) -> Form {
        for (position, &((index, part), _)) in self.places.iter().enumerate() {
            let Some(most) = self.widths.values().map(|widths| widths[position]).max() else {
                continue;
            };
            // Where too much decides it, the widest is an upper bound.
            let bits = self.deciding_bits(position).unwrap_or_default();
            let measured = |value| {
                Some(
                    self.widths
                        .get(&Pattern::new(bits.mask(), bits.place(value)).apply(self.base))?
                        [position],
                )
            };
            let counts: Vec<Option<u8>> = (0..1 << bits.width()).map(measured).collect();
            let table = simplest(bits, counts, most);
            let covers = |(word, widths): (&u128, &Vec<u8>)| {
                table.counts[table.bits.get(*word) as usize] >= widths[position]
            };
            // The chart has no column for some registers, which are read all the same.
            let width = match table.bits.width() > 0 && self.widths.iter().all(covers) {
                true => table,
                false => Width { bits: Bits::default(), counts: vec![most.max(1)] },
            };
            if width.counts != [1] {
                Rc::make_mut(&mut self.form.slots[index]).widths.insert(part, width);
            }
        }
        self.form
    }
}

/// The table without the bits that it does not need. A value that was not measured gets `most`.
fn simplest(mut bits: Bits, mut counts: Vec<Option<u8>>, most: u8) -> Width {
    for index in (0..bits.width()).rev() {
        let low = (0..counts.len()).filter(|value| value >> index & 1 == 0);
        let pairs: Vec<_> = low.map(|value| (counts[value], counts[value | 1 << index])).collect();
        let is_idle = pairs
            .iter()
            .all(|(one, other)| one.zip(*other).is_none_or(|(one, other)| one == other));
        let mut fewer = bits.clone();
        fewer.0.remove(index);
        if is_idle && fewer.runs().len() <= MAX_RUNS {
            (bits, counts) = (fewer, pairs.into_iter().map(|(one, other)| one.or(other)).collect());
        }
    }
    Width { bits, counts: counts.into_iter().map(|count| count.unwrap_or(most)).collect() }
}
