//! An automaton that reads a form's modifiers in the order of the text.
//!
//! A name can stand in several tables. So a state is all the ways to read the names so far, in the order in
//! which the compact build tries them, and a step flips the bits that the first of them needs.

use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

use super::records::{END, Step, UNSURE};
use crate::fast::Pool;
use crate::numbers::Numbers;
use crate::sass::{Form, Table};

/// One way to read the names so far.
#[derive(Clone, PartialEq, Eq, Hash)]
struct Reading {
    table: usize,
    /// What is left of the names of that table's value. Past the last table it is nothing.
    names: Vec<u16>,
    bits: u128,
}

/// For each table: the names and the bits of its named values, and the bits of its first default.
type Choices = Vec<(Vec<(Vec<u16>, u128)>, Option<u128>)>;

/// How far back from their end the steps are searched for free places.
const SEARCHED: usize = 2000;
/// A place that no state has a step in.
const FREE: Step = Step { key: u16::MAX, flips: 0, state: UNSURE };

#[derive(Default)]
pub struct Automaton {
    pub steps: Vec<Step>,
    states: HashMap<Vec<Step>, u16>,
    taken: BTreeSet<usize>,
    starts: HashMap<(Vec<Rc<Table>>, Vec<u16>), u16>,
}

struct Walk<'a> {
    automaton: &'a mut Automaton,
    masks: &'a mut Pool<u128>,
    choices: Choices,
    known: HashMap<Vec<Reading>, u16>,
}

impl Automaton {
    /// The state before the first modifier.
    pub fn start(&mut self, form: &Form, numbers: &Numbers, masks: &mut Pool<u128>) -> u16 {
        let number = |name: &str| {
            Some(END + 1 + numbers.sass.modifiers.names.iter().position(|it| it == name)? as u16)
        };
        let aliases = Vec::from_iter(form.aliases.iter().filter_map(|alias| number(&alias.suffix)));
        let key = (form.modifiers.clone(), aliases);
        if let Some(&state) = self.starts.get(&key) {
            return state;
        }
        // Reserved values have no number in the list, and the core leaves them to the compact build.
        let choices = form.modifiers.iter().map(|table| {
            let named = table.choices().filter_map(|(pattern, phrase)| {
                Some((phrase.split('.').map(number).collect::<Option<_>>()?, pattern.value))
            });
            let default = table.choices().find(|(_, phrase)| phrase.is_empty());
            (named.collect(), default.map(|(pattern, _)| pattern.value))
        });
        let mut walk =
            Walk { automaton: self, masks, choices: choices.collect(), known: HashMap::new() };
        let state = walk.state(&walk.readings_from(0, 0), &key.1);
        self.starts.insert(key, state);
        state
    }

    /// The state with these steps: a number of its own, from which they all find free places.
    fn state(&mut self, own: Vec<Step>) -> u16 {
        *self.states.entry(own).or_insert_with_key(|own| {
            let places = |state: usize| own.iter().map(move |step| state + usize::from(step.key));
            let is_free =
                |place| self.steps.get(place).is_none_or(|step: &Step| step.key == FREE.key);
            let mut states = self.steps.len().saturating_sub(SEARCHED) + usize::from(UNSURE) + 1..;
            let state =
                states.find(|&it| places(it).all(is_free) && self.taken.insert(it)).unwrap_or(0);
            for (place, step) in places(state).zip(own) {
                self.steps.resize(self.steps.len().max(place + 1), FREE);
                self.steps[place] = *step;
            }
            state as u16
        })
    }
}

impl Walk<'_> {
    /// The ways to go on at `table`: with each of its named values, and then behind its default.
    fn readings_from(&self, table: usize, bits: u128) -> Vec<Reading> {
        let Some((named, default)) = self.choices.get(table) else {
            return vec![Reading { table, names: Vec::new(), bits }];
        };
        let named = named.iter().map(|(names, own)| Reading {
            table,
            names: names.clone(),
            bits: bits ^ own,
        });
        named
            .chain(default.iter().flat_map(|own| self.readings_from(table + 1, bits ^ own)))
            .collect()
    }

    /// The readings that are left behind `name`. Of two at the same place, only the first can matter.
    fn after(&self, readings: &[Reading], name: u16) -> Vec<Reading> {
        let all = readings.iter().flat_map(|Reading { table, names, bits }| match &names[..] {
            [only] if *only == name => self.readings_from(table + 1, *bits),
            [first, rest @ ..] if *first == name => {
                vec![Reading { table: *table, names: rest.to_vec(), bits: *bits }]
            }
            _ => Vec::new(),
        });
        let mut places = BTreeSet::new();
        all.filter(|reading| places.insert((reading.table, reading.names.clone()))).collect()
    }

    /// The names in `aliases` lead to the compact build.
    fn state(&mut self, readings: &[Reading], aliases: &[u16]) -> u16 {
        let names = readings.iter().filter_map(|reading| reading.names.first()).chain(aliases);
        let steps = BTreeSet::from_iter(names).into_iter().map(|&modifier| {
            if aliases.contains(&modifier) {
                return Step { key: modifier, flips: 0, state: UNSURE };
            }
            let mut next = self.after(readings, modifier);
            let flips = next.first().map_or(0, |first| first.bits);
            next.iter_mut().for_each(|reading| reading.bits ^= flips);
            let state = self.known.get(&next).copied().unwrap_or_else(|| self.state(&next, &[]));
            self.known.insert(next, state);
            Step { key: modifier, flips: self.masks.index(flips), state }
        });
        let mut steps = Vec::from_iter(steps);
        let end = readings.iter().find(|reading| reading.names.is_empty());
        steps.extend(end.map(|it| Step {
            key: END,
            flips: self.masks.index(it.bits),
            state: UNSURE,
        }));
        self.automaton.state(steps)
    }
}
