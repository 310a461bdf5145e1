//! Covers the words of one opcode and variant with forms that do not overlap.

use std::cell::RefCell;
use std::collections::{BTreeMap, BTreeSet};

use gpuisa_spec_compiler::sass::{Architecture, Form, fault, is_reserved};

use super::super::Options;
use super::super::oracle::{Oracle, together};
use super::super::predict::agrees;
use super::super::sample::{self, generator};
use super::draft::{Seed, Subject};
use super::{control, refine};

/// The random words that look for the forms of an opcode, once it is found.
const FILLS: usize = 48;
/// The random words that test a form which is already in the spec.
const RETESTS: usize = 32;
/// How many other architectures are asked for their forms.
const LENDERS: usize = 3;
/// Where nvdisasm's own tables end, it falls back on texts with `???`, in regions of no simple shape.
/// Only this many forms are spent on them.
const RESERVED_FORMS: usize = 2;
const MANY_FORMS: usize = 4;
const MOST_FAILURES: usize = 6;
const MOST_GENERATIONS: usize = 24;

pub struct Cover<'a> {
    oracle: &'a Oracle,
    code: u128,
    seed: u64,
    pub forms: Vec<Form>,
    /// The words that nvdisasm prints and that no form has.
    pool: RefCell<BTreeMap<u128, Seed>>,
    tried: BTreeSet<u128>,
    failures: usize,
    generations: usize,
    has_searched: bool,
}

impl<'a> Cover<'a> {
    /// Starts from the forms that the spec has, unless they fall short and more of another architecture's hold.
    pub async fn start(
        oracle: &'a Oracle,
        code: u128,
        own: &Architecture,
        others: &[&Architecture],
        options: &Options,
    ) -> Self {
        let (layout, seed) = (&oracle.layout, options.seed);
        let (pool, tried) = Default::default();
        let mut cover = Self {
            oracle,
            code,
            seed,
            forms: Vec::new(),
            pool,
            tried,
            failures: 0,
            generations: 0,
            has_searched: false,
        };
        let forms_in = |architecture: &Architecture| -> Vec<Form> {
            let is_here = |form: &&Form| form.fixed.value & layout.code_mask() == code;
            architecture.forms.iter().filter(is_here).cloned().collect()
        };
        let mut random = generator(code, seed);
        let mut fills =
            |count| (0..count).map(|_| sample::filled(layout, code, &mut random)).collect();
        let mut words: Vec<u128> = fills(options.fills);
        // Some instructions take no stall.
        let bare = code | layout.guard.mask();
        words.extend(
            [(1, false), (0, true)].map(|(stall, y)| sample::scheduled(layout, bare, stall, y)),
        );
        words.extend(oracle.compiled.get(&code).into_iter().flatten());
        let mut lent: Vec<Vec<Form>> = Vec::new();
        for other in others {
            let forms = forms_in(other);
            words.extend(forms.iter().map(|form| sample::typical(layout, form)));
            let is_alike = other.layout.uniform_bits == layout.uniform_bits;
            if is_alike && !forms.is_empty() && !lent.contains(&forms) {
                lent.push(forms);
            }
        }
        cover.forms = forms_in(own);
        words.extend(cover.forms.iter().map(|form| sample::typical(layout, form)));
        if oracle.ask(&words).await.iter().all(Option::is_none) {
            cover.forms.clear();
            return cover;
        }
        words.extend::<Vec<u128>>(fills(FILLS));
        let stated = forms_in(own);
        lent.retain(|forms| *forms != stated);
        let (first, mut best) = (Some(stated).filter(|forms| !forms.is_empty()), Vec::new());
        for forms in first.into_iter().chain(lent.into_iter().take(LENDERS)) {
            cover.forms = forms;
            let holds = cover.retest(words.clone()).await;
            let pool = cover.pool.borrow();
            let mut open = pool.iter().filter(|(_, seed)| !seed.is_reserved);
            if holds && open.all(|(&word, _)| cover.forms.iter().any(|form| form.matches(word))) {
                drop(pool);
                return cover;
            } else if cover.forms.len() > best.len() {
                best.clone_from(&cover.forms);
            }
        }
        cover.forms = best;
        cover.retest(words).await;
        cover
    }

    /// Tests the forms as they stand, drops those that fail, and says whether all held.
    async fn retest(&mut self, mut words: Vec<u128>) -> bool {
        let layout = &self.oracle.layout;
        for form in &self.forms {
            let base = sample::typical(layout, form);
            let mut random = generator(base, self.seed);
            words.extend(sample::within(layout, form, base, RETESTS, &mut random));
            words.extend(sample::around(layout, form, &mut random));
        }
        let holds = self.observe(&words).await;
        let rechecks = self.forms.iter().map(|form| control::recheck(self.oracle, form, self.seed));
        let controls = together(rechecks).await;
        self.forms.iter_mut().zip(controls).for_each(|(form, control)| form.control = control);
        holds
    }

    /// Asks about `words`. Those that no form has join the pool. So does one that refutes its form, which
    /// is dropped. Says whether all forms held.
    async fn observe(&mut self, words: &[u128]) -> bool {
        let layout = &self.oracle.layout;
        let count = self.forms.len();
        let mut again = Vec::new();
        for (&word, answer) in words.iter().zip(self.oracle.ask(words).await) {
            if let Some(at) = self.forms.iter().position(|form| form.matches(word)) {
                if agrees(layout, &self.forms[at], word, answer.as_ref()) {
                    continue;
                }
                again.push(sample::typical(layout, &self.forms.remove(at)));
                self.pool.get_mut().insert(word, Seed::REFUTATION);
            }
            self.pool.get_mut().extend(answer.map(|text| (word, Seed::new(layout, &text))));
        }
        for (&word, answer) in again.iter().zip(self.oracle.ask(&again).await) {
            self.pool.get_mut().extend(answer.map(|text| (word, Seed::new(layout, &text))));
        }
        self.forms.len() == count
    }

    /// Tries the words of the opcode's other variants in this one.
    pub async fn borrow_words(&mut self, words: &[u128]) {
        let mask = self.oracle.layout.code_mask();
        let here = words.iter().map(|word| word & !mask | self.code);
        let open = here.filter(|&word| !self.forms.iter().any(|form| form.matches(word)));
        self.observe(&open.collect::<Vec<_>>()).await;
    }

    /// Adds forms until the pool is covered.
    pub async fn extend(&mut self) {
        let layout = &self.oracle.layout;
        while self.failures < MOST_FAILURES && self.generations < MOST_GENERATIONS {
            let seeds = self.seeds();
            if seeds.is_empty() {
                // Many forms are a sign of more, which may lie far from all of them.
                if self.forms.len() < MANY_FORMS
                    || self.generations == 0
                    || std::mem::replace(&mut self.has_searched, true)
                {
                    return;
                }
                self.observe(&sample::between(
                    layout,
                    &self.forms,
                    &mut generator(self.code, self.seed),
                ))
                .await;
                continue;
            }
            self.generations += 1;
            let subject = Subject {
                oracle: self.oracle,
                taken: &self.forms,
                pool: &self.pool,
                seed: self.seed,
            };
            let learned = together(seeds.iter().map(|&word| refine::form(&subject, word))).await;
            let mut words = Vec::new();
            for (word, form) in seeds.into_iter().zip(learned) {
                match form.and_then(|form| fault(layout, &form).map_or(Ok(form), Err)) {
                    Ok(form) if self.forms.iter().any(|other| other.overlap(&form).is_some()) => {}
                    Ok(form) => {
                        words.extend(sample::around(
                            layout,
                            &form,
                            &mut generator(word, self.seed),
                        ));
                        self.forms.push(form);
                    }
                    Err(why) => {
                        if !self.pool.borrow()[&word].is_reserved {
                            eprintln!("no form for {word:#034x}: {why}");
                        }
                        self.failures += 1;
                        self.tried.insert(word);
                    }
                }
            }
            self.observe(&words).await;
        }
    }

    /// The best uncovered word of each shape. Words with reserved values come last, and one at a time.
    fn seeds(&mut self) -> Vec<u128> {
        let pool = self.pool.get_mut();
        pool.retain(|&word, seed| {
            seed.refutes || !self.forms.iter().any(|form| form.matches(word))
        });
        let is_open = |word: u128| {
            !self.tried.contains(&word) && !self.forms.iter().any(|form| form.matches(word))
        };
        let mut open: Vec<_> =
            pool.iter().filter(|(word, seed)| seed.rank > 0 && is_open(**word)).collect();
        open.sort_by_key(|(_, seed)| (seed.is_reserved, std::cmp::Reverse(seed.rank)));
        let Some(&(&best, first)) = open.first() else { return Vec::new() };
        let only_reserved = |form: &&Form| {
            form.tables().any(|table| table.choices().all(|(_, name)| is_reserved(name)))
        };
        let is_settled = self.generations == 0 && !self.forms.is_empty();
        if first.is_reserved
            && (is_settled || self.forms.iter().filter(only_reserved).count() >= RESERVED_FORMS)
        {
            return Vec::new();
        }
        // The first form takes in the shapes that only leave out some of its operands.
        if first.is_reserved || self.forms.is_empty() {
            return vec![best];
        }
        let mut shapes = BTreeSet::new();
        open.retain(|(_, seed)| !seed.is_reserved && shapes.insert(seed.outline));
        open.into_iter().map(|(word, _)| *word).collect()
    }
}
