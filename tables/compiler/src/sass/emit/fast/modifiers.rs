//! An automaton that reads a form's modifiers in the order of the text.
//!
//! A name can stand in several tables. So a state is all the ways to read the names so far, in the order in
//! which the compact build tries them, and a step flips the bits that the first of them needs.

use std::collections::{BTreeSet, HashMap};
use std::rc::Rc;

use super::records::{State, Step, UNSURE};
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

#[derive(Default)]
pub struct Automaton {
    pub states: Pool<State>,
    pub steps: Pool<Step>,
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
        // No other state has such steps, so this one is `UNSURE`.
        self.states.index(State { steps: [u32::MAX; 2], end: u16::MAX });
        let number = |name: &str| numbers.sass.modifiers.find(name);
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
                return Step { modifier, flips: 0, state: UNSURE };
            }
            let mut next = self.after(readings, modifier);
            let flips = next.first().map_or(0, |first| first.bits);
            next.iter_mut().for_each(|reading| reading.bits ^= flips);
            let state = self.known.get(&next).copied().unwrap_or_else(|| self.state(&next, &[]));
            self.known.insert(next, state);
            Step { modifier, flips: self.masks.index(flips), state }
        });
        let steps = Vec::from_iter(steps);
        let (count, start) = (steps.len(), self.automaton.steps.start(steps));
        let end = readings.iter().find(|reading| reading.names.is_empty());
        let end = end.map_or(u16::MAX, |reading| self.masks.index(reading.bits));
        self.automaton
            .states
            .index(State { steps: [start, start + count].map(|it| it as u32), end })
    }
}
