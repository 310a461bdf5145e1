//! Learns the suffixes that nvdisasm adds for certain values of the operands, as in `IMAD.MOV`.

use std::collections::BTreeMap;

use gpuisa_spec_compiler::sass::{Alias, Form, Kind, Layout, Part, Pattern};

use super::super::predict::predict;
use super::super::sample::extremes;
use super::super::text::Text;
use super::draft::{Learned, Subject};

const MOST_POINTS: usize = 10_000;

/// The suffix that `text` has in front of those that `form` gives `word`, if that is all it adds.
pub fn added_suffix(layout: &Layout, form: &Form, word: u128, text: &Text) -> Option<String> {
    let plain = Form { aliases: Vec::new(), ..form.clone() };
    let expected = predict(layout, &plain, word, text.address);
    let added = text.suffixes.strip_suffix(&expected.suffixes)?.trim_end_matches('.');
    (expected.operands == text.operands && !added.contains('.')).then(|| added.to_owned())
}

/// For each field, the conditions that an alias might put on it. An empty one leaves it as in the base.
fn conditions(layout: &Layout, form: &Form) -> Vec<Vec<Pattern>> {
    let tables = form.tables().filter(|table| table.bits.width() > 0);
    let mut all: Vec<Vec<Pattern>> =
        tables.map(|table| table.choices().map(|(choice, _)| choice).collect()).collect();
    for slot in &form.slots {
        for (&part, field) in slot.parts.iter().filter(|(part, _)| **part != Part::Reuse) {
            let values = match slot.kind {
                _ if part.is_flag() => {
                    all.push(extremes(field).into());
                    continue;
                }
                Kind::Register(file) => vec![layout.zero(file)],
                Kind::Integer => {
                    let ones = (0..field.bits.width()).map(|bit| field.bits.place(1 << bit));
                    ones.chain([0, u128::MAX]).map(|word| field.get(word)).collect()
                }
                _ => continue,
            };
            let special = values.into_iter().filter_map(|value| field.holding(value));
            all.push(special.chain([Pattern::default()]).collect());
        }
    }
    all
}

/// Asks about every combination of conditions, and covers the answers with the fewest rules.
pub async fn learn(subject: &Subject<'_>, form: &Form, base: u128) -> Learned<Vec<Alias>> {
    let layout = subject.layout();
    let mut points: Vec<Vec<Pattern>> = vec![Vec::new()];
    for choices in conditions(layout, form) {
        let extend = |point: &Vec<Pattern>| {
            choices.iter().map(|&choice| [point, &[choice][..]].concat()).collect::<Vec<_>>()
        };
        points = points.iter().flat_map(extend).collect();
        if points.len() > MOST_POINTS {
            return Err("an alias depends on too much".into());
        }
    }
    let word = |point: &Vec<Pattern>| point.iter().fold(base, |word, choice| choice.apply(word));
    let words: Vec<u128> = points.iter().map(word).collect();
    let mut open = Vec::new();
    for ((point, &word), answer) in points.iter().zip(&words).zip(subject.ask(&words).await) {
        let suffix = answer.text().and_then(|text| added_suffix(layout, form, word, text));
        open.extend(suffix.map(|suffix| (word, subsets(point), suffix)));
    }
    let mut aliases: Vec<Alias> = Vec::new();
    while open.iter().any(|(.., suffix)| !suffix.is_empty()) {
        let mut tally: BTreeMap<Pattern, Option<(&str, usize)>> = BTreeMap::new();
        for (_, patterns, suffix) in &open {
            for pattern in patterns {
                let entry = tally.entry(*pattern).or_insert(Some((suffix, 0)));
                *entry = entry
                    .filter(|(known, _)| known == suffix)
                    .map(|(known, count)| (known, count + 1));
            }
        }
        let pure = tally.into_iter().filter_map(|(pattern, entry)| Some((entry?, pattern)));
        let worth = |((suffix, count), pattern): &((&str, usize), Pattern)| {
            (!suffix.is_empty(), *count, pattern.mask.count_zeros())
        };
        let ((suffix, _), pattern) = pure.max_by_key(worth).ok_or("no rule explains an alias")?;
        push(&mut aliases, Alias { suffix: suffix.into(), pattern, one_of: 0 }, form);
        open.retain(|(word, ..)| !pattern.matches(*word));
    }
    Ok(aliases)
}

/// Every conjunction of some of the conditions.
fn subsets(point: &[Pattern]) -> Vec<Pattern> {
    let mut all = vec![Pattern::default()];
    for condition in point.iter().filter(|condition| condition.mask != 0) {
        all.extend(all.iter().filter_map(|some| some.and(*condition)).collect::<Vec<_>>());
    }
    all
}

/// Rules in a row that differ only in which bit of an immediate is set become one.
fn push(aliases: &mut Vec<Alias>, alias: Alias, form: &Form) {
    let immediates = form.slots.iter().filter(|slot| slot.kind == Kind::Integer);
    let immediate = immediates.fold(0, |mask, slot| mask | slot.mask());
    let bit = |alias: &Alias| match alias.one_of {
        0 => Some(alias.pattern.value & immediate).filter(|bit| bit.is_power_of_two()),
        bits => Some(bits),
    };
    let rest = |alias: &Alias| Pattern::new(alias.pattern.mask & !immediate, alias.pattern.value);
    match aliases
        .last_mut()
        .filter(|last| last.suffix == alias.suffix && rest(last) == rest(&alias))
    {
        Some(last) if let Some((old, new)) = bit(last).zip(bit(&alias)) => {
            last.one_of = old | new;
            last.pattern = Pattern::new(alias.pattern.mask & !last.one_of, alias.pattern.value);
        }
        _ => aliases.push(alias),
    }
}
