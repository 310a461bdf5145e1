//! Learns what text leaves out: operands that have their default, and `RZ` in an address.

use std::rc::Rc;

use gpuisa_spec_compiler::sass::{Form, Kind, Layout, Omit, Part, Pattern, ZeroBase};

use super::super::predict::{agrees, predict};
use super::super::sample::extremes;
use super::draft::{Draft, Subject};

/// A value that text might leave out.
#[derive(Clone, Copy)]
struct Candidate {
    index: usize,
    omit: Omit,
    pattern: Pattern,
}

fn candidates(layout: &Layout, form: &Form) -> Vec<Candidate> {
    let mut all = Vec::new();
    for (index, slot) in form.slots.iter().enumerate() {
        let Some(field) = slot.parts.get(&Part::Value) else { continue };
        let values = match slot.kind {
            Kind::Register(_) => vec![0],
            Kind::Integer if field.bits.width() <= 4 => (0..16).collect(),
            Kind::Integer => vec![0, 1, u8::try_from(field.get(u128::MAX)).unwrap_or(u8::MAX)],
            _ => continue,
        };
        let nots =
            [false, true].into_iter().take(1 + usize::from(slot.parts.contains_key(&Part::Not)));
        for (not, &value) in nots.flat_map(|not| values.iter().map(move |value| (not, value))) {
            let omit = Omit { value, not, with_previous: false, with_next: false };
            all.extend(layout.at_default(slot, omit).map(|pattern| Candidate {
                index,
                omit,
                pattern,
            }));
        }
    }
    all
}

pub async fn omissions(subject: &Subject<'_>, draft: &mut Draft) {
    let (layout, form) = (subject.layout(), &mut draft.skeleton);
    let all = candidates(layout, form);
    let mut questions: Vec<Vec<Candidate>> = all.iter().map(|&one| vec![one]).collect();
    let is_small = |one: &&Candidate| one.pattern.mask.count_ones() <= 4 || one.omit.value == 0;
    for first in all.iter().filter(is_small) {
        let next = all.iter().filter(is_small).filter(|next| next.index == first.index + 1);
        let is_plain = |one: &Candidate| matches!(one.omit.value, 0 | 15);
        questions.extend(
            next.filter(|next| is_plain(first) && is_plain(next)).map(|&next| vec![*first, next]),
        );
    }
    let word =
        |set: &Vec<Candidate>| set.iter().fold(draft.base, |word, one| one.pattern.apply(word));
    let words: Vec<u128> = questions.iter().map(word).collect();
    let whole = form.clone();
    for ((set, word), answer) in questions.iter().zip(&words).zip(subject.ask(&words).await) {
        let Some(text) = answer.text() else { continue };
        let mut expected = predict(layout, &whole, *word, text.address).operands;
        expected.drain(set[0].index..set[0].index + set.len());
        if expected == text.operands {
            for (position, one) in set.iter().enumerate() {
                let (with_previous, with_next) = (position > 0, position + 1 < set.len());
                let slot = Rc::make_mut(&mut form.slots[one.index]);
                slot.omit.get_or_insert(Omit { with_previous, with_next, ..one.omit });
            }
        }
    }
}

/// Gives each address of `form`, which `draft` stands for, the style that explains the most.
pub async fn zero_bases(subject: &Subject<'_>, draft: &mut Draft, form: &mut Form) {
    let layout = subject.layout();
    for index in 0..form.slots.len() {
        let slot = form.slots[index].clone();
        let zero = |part| slot.parts.get(&part)?.holding(layout.zero(slot.kind.file(part)?));
        let first =
            [Part::Base, Part::Uniform].into_iter().find(|part| slot.parts.contains_key(part));
        let Some(zero) = first.and_then(zero).filter(|zero| zero.mask != 0) else { continue };
        let offsets = slot.parts.get(&Part::Value).map_or([Pattern::default(); 2], extremes);
        let mut suffixes = vec![Pattern::default()];
        suffixes
            .extend(slot.names.iter().flat_map(|names| names.choices().map(|(choice, _)| choice)));
        let words = offsets.iter().flat_map(|offset| {
            suffixes.iter().map(|suffix| zero.apply(offset.apply(suffix.apply(draft.base))))
        });
        let words: Vec<u128> = words.collect();
        let answers = subject.ask(&words).await;
        let explained = |style: &ZeroBase| {
            Rc::make_mut(&mut form.slots[index]).zero_base = *style;
            let printed = words.iter().zip(&answers).filter(|(_, answer)| answer.text().is_some());
            printed.filter(|(word, answer)| agrees(layout, form, **word, answer.text())).count()
        };
        let style =
            ZeroBase::ALL.iter().rev().copied().max_by_key(explained).unwrap_or(ZeroBase::Kept);
        for form in [&mut *form, &mut draft.skeleton] {
            Rc::make_mut(&mut form.slots[index]).zero_base = style;
        }
    }
}
