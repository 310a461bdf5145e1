//! Grows a form from one word, tests it on random ones, and repairs it until it predicts them all.

use gpuisa_spec_compiler::sass::{Bits, Form, Pattern, Table, is_reserved};

use super::super::oracle::together;
use super::super::predict::{agrees, is_omitted, surprise};
use super::super::sample;
use super::super::text::{Change, Place};
use super::draft::{Answer, Draft, Learned, Subject};
use super::{aliases, control, defaults, operands, tables};

/// The random words of each pass.
const TESTS: usize = 96;
const MOST_PASSES: usize = 12;
/// How many failed tests of a pass are traced to their cause.
const TRACED: usize = 4;
const MOST_EXCEPTIONS: usize = 6;
/// A table with more bits than this is not widened merely to hold what nvdisasm refuses.
const SMALL_TABLE: u32 = 6;

pub async fn form(subject: &Subject<'_>, seed: u128) -> Learned<Form> {
    let layout = subject.layout();
    let (mut draft, selectors) = operands::solve(subject, seed).await?;
    draft.skeleton.control = control::learn(subject.oracle, draft.base).await;
    tables::find_groups(subject, &mut draft, &selectors).await;
    defaults::omissions(subject, &mut draft).await;
    let mut random = sample::generator(draft.base, subject.seed);
    let mut words = Vec::new();
    for _ in 0..MOST_PASSES {
        let mut form = tables::tabulate(subject, &mut draft).await?;
        if !form.matches(draft.base) {
            return Err("the form has lost its own word".into());
        }
        defaults::zero_bases(subject, &mut draft, &mut form).await;
        words.extend(sample::within(layout, &form, draft.base, TESTS, &mut random));
        words.extend(subject.pool.borrow().keys());
        let overlaps = subject.taken.iter().filter_map(|other| other.overlap(&form));
        words.extend(overlaps.map(|overlap| overlap.apply(draft.base)));
        words.retain(|&word| form.matches(word));
        words.sort_by_key(|word| ((word ^ draft.base).count_ones(), *word));
        words.dedup();
        let trial = Trial { subject, form: &form, base: draft.base };
        let failures = trial.failures(&words).await;
        words = failures.iter().map(|(word, _)| *word).collect();
        if failures.is_empty() {
            return Ok(tables::simplify(form));
        }
        let step = failures.len().div_ceil(2 * TRACED);
        let traced = failures.into_iter().step_by(step).take(TRACED);
        let causes = together(traced.map(|(word, answer)| trial.trace(word, answer))).await;
        for cause in causes {
            trial.repair(&mut draft, cause).await?;
        }
    }
    Err(format!("{:#034x} is still wrong", words[0]))
}

/// Why a word fails: the parts in which it must differ from the base to do so.
struct Cause<'a> {
    word: u128,
    answer: Answer,
    tables: Vec<(Place, &'a Table)>,
    ignored: u128,
    /// Fields of operands, or just some bits of a wide one.
    operands: u128,
}

struct Trial<'a> {
    subject: &'a Subject<'a>,
    form: &'a Form,
    base: u128,
}

impl<'a> Trial<'a> {
    async fn failures(&self, words: &[u128]) -> Vec<(u128, Answer)> {
        let holds = |word: u128, answer: &Answer| {
            !matches!(answer, Answer::Taken)
                && agrees(self.subject.layout(), self.form, word, answer.text())
        };
        let answers = self.subject.ask(words).await;
        words.iter().copied().zip(answers).filter(|(word, answer)| !holds(*word, answer)).collect()
    }

    fn tables(&self) -> impl Iterator<Item = (Place, &'a Table)> + use<'a> {
        let slots = self.form.slots.iter().enumerate();
        let names =
            slots.filter_map(|(index, slot)| Some((Place::Operand(index), slot.names.as_deref()?)));
        self.form.modifiers.iter().map(|table| (Place::Mnemonic, &**table)).chain(names)
    }

    /// Puts each part of `word` back as in the base, and blames those for which that mends it.
    async fn trace(&self, word: u128, answer: Answer) -> Cause<'a> {
        let layout = self.subject.layout();
        let fields = self.form.slots.iter().flat_map(|slot| slot.parts.values());
        let fields: Vec<u128> =
            fields.map(|field| field.bits.mask()).chain([layout.guard_mask()]).collect();
        let ignored = layout.ignored(self.form);
        let single = Bits::of(fields.iter().fold(ignored, |all, mask| all | mask));
        let mut masks: Vec<u128> = single.0.iter().map(|bit| 1 << bit).collect();
        masks.extend(
            self.tables().map(|(_, table)| table.bits.mask()).chain(fields.iter().copied()),
        );
        let mend = |mask: u128| Pattern::new(mask, self.base).apply(word);
        masks.retain(|&mask| mend(mask) != word && self.form.matches(mend(mask)));
        let words: Vec<u128> = masks.iter().map(|&mask| mend(mask)).collect();
        let failures = self.failures(&words).await;
        masks.retain(|&mask| failures.iter().all(|(failed, _)| *failed != mend(mask)));
        let bits = masks.iter().filter(|mask| mask.is_power_of_two()).fold(0, |all, bit| all | bit);
        let blamed = fields.iter().filter(|field| masks.contains(field)).map(|&field| {
            let is_extreme = word & field == 0 || word & field == field;
            if is_extreme || field.count_ones() <= 3 || bits & field == 0 {
                field
            } else {
                bits & field
            }
        });
        Cause {
            word,
            answer,
            tables: self.tables().filter(|(_, table)| masks.contains(&table.bits.mask())).collect(),
            ignored: bits & ignored,
            operands: blamed.fold(0, |all, mask| all | mask),
        }
    }

    async fn repair(&self, draft: &mut Draft, cause: Cause<'_>) -> Learned<()> {
        let (layout, word) = (self.subject.layout(), cause.word);
        let is_void = |pattern: &Pattern| pattern.matches(word);
        if draft.bans.iter().chain(&draft.skeleton.exceptions).any(is_void) {
            return Ok(());
        }
        let text = cause.answer.text();
        let change = text.map_or(Change::Other, |text| surprise(layout, self.form, word, text));
        let selecting =
            cause.tables.iter().fold(cause.ignored, |all, (_, table)| all | table.bits.mask());
        let is_clean = text.is_some_and(|text| !text.is_reserved());
        let reserved =
            cause.tables.iter().find(|(_, table)| table.get(word).is_some_and(is_reserved));
        if cause.operands != 0 {
            let alias = text.and_then(|text| aliases::added_suffix(layout, self.form, word, text));
            if alias.is_some_and(|alias| !alias.is_empty() && !is_reserved(&alias))
                && self.form.aliases.is_empty()
            {
                if draft.skeleton.aliases.is_empty() {
                    draft.skeleton.aliases =
                        aliases::learn(self.subject, self.form, self.base).await?;
                }
                return Ok(());
            }
            let is_extreme =
                word & cause.operands == cause.operands && cause.operands.count_ones() > 3;
            if selecting == 0
                || is_extreme && text.is_none() && cause.tables.len() < 2 && cause.ignored == 0
            {
                draft.skeleton.exceptions.push(Pattern::new(cause.operands | selecting, word));
                return match draft.skeleton.exceptions.len() {
                    ..=MOST_EXCEPTIONS => Ok(()),
                    _ => Err(format!("too many exceptions, such as {word:#034x}")),
                };
            }
        } else if selecting != 0 {
            let place = match (&change, &cause.answer) {
                _ if (word ^ self.base) & layout.control_mask() != 0 => None,
                (Change::Names(place, _), _) if is_clean || reserved.is_none() => {
                    Some(self.slot_of(*place, word))
                }
                (_, Answer::Refused)
                    if reserved.is_none() && selecting.count_ones() <= SMALL_TABLE =>
                {
                    cause.tables.first().map(|(place, _)| *place)
                }
                _ => None,
            };
            let before = draft.groups.clone();
            if place.is_some_and(|place| draft.merge(place, selecting)) {
                let is_new = draft.groups.iter().any(|group| !before.contains(group));
                let is_untested =
                    self.tables().all(|(_, table)| table.bits.mask() & selecting != selecting);
                // A merge that has been undone to keep names in order would be undone again.
                if is_new && !draft.merged.contains(&selecting) || !is_new && is_untested {
                    draft.merged.push(selecting);
                    return Ok(());
                }
                draft.groups = before;
            }
        }
        // A modifier that changes an operand's suffixes, as a type does, makes another form.
        let is_mixed = cause.tables.iter().any(|(place, _)| *place != Place::Mnemonic);
        let blame = |(place, table): &&(Place, &Table)| {
            let is_reserved = table.get(word).is_some_and(is_reserved);
            (is_mixed && *place != Place::Mnemonic, !is_reserved, table.choices().count())
        };
        match cause.tables.iter().min_by_key(blame) {
            Some((_, table)) => self.ban(draft, table, word).await,
            None => draft.ignored &= !(cause.ignored & cause.ignored.wrapping_neg()),
        }
        Ok(())
    }

    /// Bans each value of `table` that fails beside the rest of `word`.
    async fn ban(&self, draft: &mut Draft, table: &Table, word: u128) {
        let words = table.choices().map(|(choice, _)| choice.apply(word));
        let words: Vec<u128> = words.filter(|&word| self.form.matches(word)).collect();
        let failures = self.failures(&words).await;
        draft.bans.extend(failures.iter().map(|(word, _)| Pattern::new(table.bits.mask(), *word)));
    }

    /// The place in the form of a place in the text of `word`, which may leave operands out.
    fn slot_of(&self, place: Place, word: u128) -> Place {
        let Place::Operand(shown) = place else { return place };
        let slots = 0..self.form.slots.len();
        let mut slots =
            slots.filter(|&index| !is_omitted(self.subject.layout(), self.form, index, word));
        slots.nth(shown).map_or(place, Place::Operand)
    }
}
