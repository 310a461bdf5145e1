//! Finds which bits select names together, and reads the table of each such group.

use std::rc::Rc;

use gpuisa_spec_compiler::sass::{Bits, Form, Kind, Pattern, Table, is_reserved};

use super::super::predict::surprise;
use super::super::text::{Change, Place};
use super::draft::{Answer, Draft, Group, Learned, Subject, fits_table};

/// A keyword with more reserved values than this is a register that the form cannot have.
const MOST_RESERVED_KEYWORDS: usize = 16;

fn names(phrase: &str) -> Vec<&str> {
    phrase.split('.').filter(|name| !name.is_empty()).collect()
}

impl Draft {
    fn change(&self, subject: &Subject, word: u128, answer: &Answer) -> Change {
        answer
            .text()
            .map_or(Change::Other, |text| surprise(subject.layout(), &self.skeleton, word, text))
    }

    /// What the base has at `place`.
    fn phrase(&self, place: Place) -> &str {
        let table = match place {
            Place::Mnemonic => self.skeleton.modifiers.first(),
            Place::Operand(index) => self.skeleton.slots[index].names.as_ref(),
        };
        table.and_then(|table| table.get(0)).unwrap_or("")
    }

    /// Makes one group of the bits in `mask` and all groups that they touch, if a table can hold it. An
    /// operand has only one group.
    pub fn merge(&mut self, place: Place, mask: u128) -> bool {
        let joins = |group: &Group| {
            group.mask & mask != 0 || place != Place::Mnemonic && group.place == place
        };
        let mask = self
            .groups
            .iter()
            .filter(|group| joins(group))
            .fold(mask, |all, group| all | group.mask);
        let fits = fits_table(mask)
            && self.groups.iter().all(|group| !joins(group) || group.place == place);
        if fits {
            self.groups.retain(|group| group.mask & mask == 0);
            self.groups.push(Group { place, mask });
            self.ignored &= !mask;
        }
        fits
    }
}

/// Two bits are of one group unless flipping both does what flipping each does.
pub async fn find_groups(subject: &Subject<'_>, draft: &mut Draft, selectors: &Bits) {
    let count = selectors.width();
    let mut pairs: Vec<_> =
        (0..count).flat_map(|high| (0..=high).map(move |low| (low, high))).collect();
    pairs.sort_by_key(|&(low, high)| selectors.0[high] - selectors.0[low]);
    let masks = pairs.iter().map(|&(low, high)| selectors.place(1 << low | 1 << high));
    let words: Vec<u128> = masks.map(|mask| draft.base ^ mask).collect();
    let answers = subject.ask(&words).await;
    let changes: Vec<Change> = words
        .iter()
        .zip(&answers)
        .map(|(&word, answer)| draft.change(subject, word, answer))
        .collect();
    let base = draft.phrase(Place::Mnemonic).to_owned();
    let adds_up = |one: &str, other: &str, both: &str| {
        let mut sides = [[one, other], [both, &base]].map(|side| side.map(names).concat());
        sides.iter_mut().for_each(|side| side.sort_unstable());
        sides[0] == sides[1]
    };
    // The pairs of a bit with itself come first.
    for ((&(low, high), both), word) in pairs.iter().zip(&changes).zip(&words) {
        use Change::Names;
        let place = match (&changes[low], &changes[high], both) {
            (_, _, Names(place, _)) if low == high => place,
            (
                Names(Place::Mnemonic, one),
                Names(Place::Mnemonic, other),
                Names(Place::Mnemonic, both),
            ) if adds_up(one, other, both) => continue,
            (Names(place, _), Names(other, _), _) if place == other => place,
            (_, _, Names(place, _)) => place,
            (Names(place, _), _, Change::Nothing) | (_, Names(place, _), Change::Nothing) => place,
            _ => continue,
        };
        draft.merge(*place, word ^ draft.base);
    }
}

/// A group of the mnemonic: its whole phrases, and which of the base's names it replaces.
struct Span {
    table: Table,
    start: usize,
    end: usize,
}

impl Span {
    fn new(table: Table, base: &[&str]) -> Self {
        let phrases: Vec<Vec<&str>> = table.choices().map(|(_, phrase)| names(phrase)).collect();
        let shared =
            |phrase: &Vec<&str>| phrase.iter().zip(base).take_while(|(a, b)| a == b).count();
        let start = phrases.iter().map(shared).min().unwrap_or(0);
        let shared = |phrase: &Vec<&str>| {
            phrase[start..]
                .iter()
                .rev()
                .zip(base[start..].iter().rev())
                .take_while(|(a, b)| a == b)
                .count()
        };
        let end = base.len() - phrases.iter().map(shared).min().unwrap_or(0);
        Self { table, start, end }
    }

    fn crosses(&self, other: &Self) -> bool {
        self.start < other.end && other.start < self.end
    }

    /// Its table, with only the names that it changes.
    fn own_names(&self, base: &[&str]) -> Table {
        let own = |phrase: &String| {
            let all = names(phrase);
            all[self.start..all.len() - (base.len() - self.end)].join(".")
        };
        let entries = self.table.entries.iter().map(|entry| entry.as_ref().map(own)).collect();
        Table { bits: self.table.bits.clone(), entries }
    }
}

/// The form that `draft` stands for.
pub async fn tabulate(subject: &Subject<'_>, draft: &mut Draft) -> Learned<Form> {
    let layout = subject.layout();
    let mut form = draft.skeleton.clone();
    let phrase = draft.phrase(Place::Mnemonic).to_owned();
    let base = names(&phrase);
    let mut spans = Vec::new();
    for (group, table) in draft.groups.iter().zip(read_tables(subject, draft).await) {
        match group.place {
            Place::Mnemonic => spans.push(Span::new(table, &base)),
            Place::Operand(index) => {
                Rc::make_mut(&mut form.slots[index]).names = Some(Rc::new(table))
            }
        }
    }
    untangle(draft, &mut spans, &base);
    order(subject, draft, &mut spans, &base).await;

    let (mut modifiers, mut next) = (Vec::new(), 0);
    for span in &spans {
        modifiers.extend(base[next..span.start.max(next)].iter().map(|name| Table::constant(name)));
        modifiers.push(span.own_names(&base));
        next = span.end.max(next);
    }
    modifiers.extend(base[next..].iter().map(|name| Table::constant(name)));
    form.modifiers = modifiers.into_iter().map(Rc::new).collect();
    form.fixed = Pattern::new(layout.ignored(&form) & !draft.ignored, draft.base);
    Ok(form)
}

async fn read_tables(subject: &Subject<'_>, draft: &Draft) -> Vec<Table> {
    let words_of = |group: &Group| {
        let (bits, rest) = (Bits::of(group.mask), draft.base & !group.mask);
        (0..1 << bits.width()).map(move |value| rest | bits.place(value))
    };
    let words: Vec<u128> = draft.groups.iter().flat_map(words_of).collect();
    let mut answers = subject.ask(&words).await.into_iter();
    let mut table = |group: &Group| {
        let entry = |(word, answer): (u128, Answer)| match draft.change(subject, word, &answer) {
            _ if draft.bans.iter().any(|ban| ban.matches(word)) => None,
            Change::Nothing => Some(draft.phrase(group.place).to_owned()),
            Change::Names(place, phrase) if place == group.place => Some(phrase),
            _ => None,
        };
        let mut entries: Vec<_> = words_of(group).zip(&mut answers).map(entry).collect();
        let is_keyword = matches!(group.place, Place::Operand(at) if draft.skeleton.slots[at].kind == Kind::Keyword);
        let reserved = entries.iter_mut().filter(|entry| entry.as_deref().is_some_and(is_reserved));
        let reserved: Vec<_> =
            reserved.filter(|entry| entry.as_deref() != Some(draft.phrase(group.place))).collect();
        if is_keyword && reserved.len() > MOST_RESERVED_KEYWORDS {
            reserved.into_iter().for_each(|entry| *entry = None);
        }
        let bits = Bits::of(group.mask);
        // An operand holds only the name, so a second value with that name needs a form of its own.
        let own = bits.get(draft.base) as usize;
        for value in
            (0..entries.len()).filter(|&value| value != own && group.place != Place::Mnemonic)
        {
            if entries[value] == entries[own] || entries[..value].contains(&entries[value]) {
                entries[value] = None;
            }
        }
        Table { bits, entries }
    };
    draft.groups.iter().map(&mut table).collect()
}

/// `table` where the bit at `index` is as in `word`, and without that bit.
fn without_bit(table: &Table, index: usize, word: u128) -> Table {
    let mut bits = table.bits.clone();
    let kept = word & 1 << bits.0.remove(index);
    let entry = |value| table.get(kept | bits.place(value)).map(str::to_owned);
    Table { entries: (0..1 << bits.width()).map(entry).collect(), bits }
}

/// Where the names of two groups interleave, fixes bits of the wider until they do not.
fn untangle(draft: &mut Draft, spans: &mut [Span], base: &[&str]) {
    loop {
        let crosses = |at: &usize| {
            (0..spans.len()).any(|other| other != *at && spans[*at].crosses(&spans[other]))
        };
        let tangled = (0..spans.len()).filter(crosses);
        let Some(at) = tangled.max_by_key(|&at| spans[at].end - spans[at].start) else { return };
        let table = &spans[at].table;
        let narrower = (0..table.bits.width())
            .map(|index| Span::new(without_bit(table, index, draft.base), base));
        let loss =
            |span: &Span| (span.end - span.start, std::cmp::Reverse(span.table.choices().count()));
        let Some(narrower) = narrower.min_by_key(loss) else { return };
        for group in draft.groups.iter_mut().filter(|group| group.mask == table.bits.mask()) {
            group.mask = narrower.table.bits.mask();
        }
        spans[at] = narrower;
    }
}

/// Sorts the spans as in the text. Of two that are empty in the base, only a word with both shows which
/// comes first.
async fn order(subject: &Subject<'_>, draft: &Draft, spans: &mut Vec<Span>, base: &[&str]) {
    let example = |span: &Span| {
        let own = span.own_names(base);
        let shown = own.choices().filter(|(_, phrase)| !phrase.is_empty());
        shown
            .min_by_key(|(_, phrase)| is_reserved(phrase))
            .map(|(choice, phrase)| (choice, phrase.to_owned()))
    };
    let examples: Vec<_> = spans.iter().map(example).collect();
    let mut questions = Vec::new();
    for (late, early) in (0..spans.len()).flat_map(|late| (0..late).map(move |early| (late, early)))
    {
        let (one, other) = (&spans[early], &spans[late]);
        if let (Some((first, name)), Some((second, _))) = (&examples[early], &examples[late])
            && [one.end, other.start, other.end] == [one.start; 3]
        {
            questions.push((first.apply(second.apply(draft.base)), names(name), early, late));
        }
    }
    let words: Vec<u128> = questions.iter().map(|question| question.0).collect();
    let mut behind = vec![0; spans.len()];
    for ((_, name, early, late), answer) in questions.iter().zip(subject.ask(&words).await) {
        if let Some(text) = answer.text() {
            let rest = names(&text.suffixes).into_iter().skip(spans[*early].start);
            behind[if rest.collect::<Vec<_>>().starts_with(name) { *late } else { *early }] += 1;
        }
    }
    let mut ranked: Vec<_> = spans.drain(..).zip(behind).collect();
    ranked.sort_by_key(|(span, behind)| (span.start, span.end, *behind, span.table.bits.mask()));
    spans.extend(ranked.into_iter().map(|(span, _)| span));
}

/// The same form in its simplest terms: no table has a bit that never varies or does nothing, or is the
/// product of two others.
pub fn simplify(mut form: Form) -> Form {
    let mut modifiers = Vec::new();
    for table in std::mem::take(&mut form.modifiers) {
        factor(&table, &mut form.fixed, &mut modifiers);
    }
    form.modifiers = modifiers;
    for slot in &mut form.slots {
        let trimmed = slot.names.as_ref().map(|table| trim(table, &mut form.fixed));
        Rc::make_mut(slot).names =
            trimmed.filter(|table| *table != Table::constant("")).map(Rc::new);
    }
    form.exceptions.sort_unstable();
    form
}

fn trim(table: &Table, fixed: &mut Pattern) -> Table {
    let mut table = table.clone();
    for index in (0..table.bits.width()).rev() {
        let bit = 1 << table.bits.0[index];
        let [low, high] = [0, bit].map(|word| without_bit(&table, index, word));
        table = match (low.choices().count(), high.choices().count()) {
            _ if low == high => low,
            (count, 0) | (0, count) if count > 0 => {
                let is_low = low.choices().count() > 0;
                fixed.mask |= bit;
                fixed.value |= if is_low { 0 } else { bit };
                if is_low { low } else { high }
            }
            _ => table,
        };
    }
    table
}

fn factor(table: &Table, fixed: &mut Pattern, factors: &mut Vec<Rc<Table>>) {
    let table = trim(table, fixed);
    if table.bits.width() == 0 {
        factors.extend(
            names(table.get(0).unwrap_or(""))
                .into_iter()
                .map(|name| Rc::new(Table::constant(name))),
        );
        return;
    }
    let mut subsets: Vec<u128> =
        (1..(1 << table.bits.width()) - 1).map(|subset| table.bits.place(subset)).collect();
    subsets.sort_by_key(|subset| subset.count_ones());
    match subsets.into_iter().find_map(|subset| split(&table, subset)) {
        Some(halves) => halves.iter().for_each(|half| factor(half, fixed, factors)),
        None => factors.push(Rc::new(table)),
    }
}

/// Two tables, the first on the bits of `mask`, whose phrases side by side are those of `table`.
fn split(table: &Table, mask: u128) -> Option<[Table; 2]> {
    let [front, back] = [mask, table.bits.mask() & !mask].map(Bits::of);
    let values =
        |bits: &Bits| (0..1 << bits.width()).map(|value| bits.place(value)).collect::<Vec<_>>();
    let (fronts, backs) = (values(&front), values(&back));
    let mut heads = Vec::new();
    let mut tails: Option<Vec<Option<String>>> = None;
    for first in fronts {
        let row: Vec<Option<Vec<&str>>> =
            backs.iter().map(|second| table.get(first | second).map(names)).collect();
        let Some(some) = row.iter().flatten().next() else {
            heads.push(None);
            continue;
        };
        let shared = |other: &Vec<&str>| some.iter().zip(other).take_while(|(a, b)| a == b).count();
        let length = row.iter().flatten().map(shared).min()?;
        let rest: Vec<_> =
            row.iter().map(|entry| Some(entry.as_ref()?[length..].join("."))).collect();
        heads.push(Some(some[..length].join(".")));
        (*tails.get_or_insert_with(|| rest.clone()) == rest).then_some(())?;
    }
    Some([Table { bits: front, entries: heads }, Table { bits: back, entries: tails? }])
}
