//! Arrays of records that hold each distinct run once. `Debug` writes a record as Rust source.

use std::collections::HashMap;
use std::fmt::Debug;
use std::hash::Hash;

use crate::source::{Error, Result};

pub struct Pool<T> {
    items: Vec<T>,
    starts: HashMap<Vec<T>, usize>,
}

impl<T> Default for Pool<T> {
    fn default() -> Self {
        Self { items: Vec::new(), starts: HashMap::new() }
    }
}

impl<T: Clone + Debug + Eq + Hash> Pool<T> {
    /// Where these items stand in a row.
    pub fn start(&mut self, run: Vec<T>) -> usize {
        *self.starts.entry(run).or_insert_with_key(|run| {
            self.items.extend_from_slice(run);
            self.items.len() - run.len()
        })
    }

    /// The same, where they may also be part of earlier runs, or go on from the last. All start at multiples
    /// of `step`.
    pub fn start_within(&mut self, run: Vec<T>, step: usize) -> usize {
        let agrees =
            |&start: &usize| self.items[start..].iter().zip(&run).all(|(it, own)| it == own);
        let start = (0..self.items.len()).step_by(step).find(agrees);
        let start = start.unwrap_or(self.items.len().next_multiple_of(step));
        self.items.resize(self.items.len().max(start), run[0].clone());
        self.items.extend(run.into_iter().skip(self.items.len() - start));
        start
    }

    /// Their start and their end, in a pool that [`emit`](Self::emit) limits to such indices.
    pub fn span(&mut self, run: Vec<T>) -> [u16; 2] {
        let length = run.len();
        let start = if length == 0 { 0 } else { self.start(run) };
        [start as u16, (start + length) as u16]
    }

    pub fn index(&mut self, item: T) -> u16 {
        self.start(vec![item]) as u16
    }

    pub fn items(&self) -> &[T] {
        &self.items
    }

    /// The static `name`, whose items are of `type_name` and have indices of 16 bits.
    pub fn emit(&self, name: &str, type_name: &str) -> Result<String> {
        match u16::try_from(self.items.len()) {
            Ok(_) => Ok(array(name, type_name, &self.items)),
            Err(_) => Err(Error(format!("`{name}` has too many items for its indices"))),
        }
    }
}

/// The static `name`, whose items are of `type_name`.
pub fn array(name: &str, type_name: &str, items: &[impl Debug]) -> String {
    format!("pub static {name}: [{type_name}; {}] = {items:?};\n", items.len())
}

/// Arrays that targets share where they are equal.
#[derive(Default)]
pub struct Statics {
    numbers: HashMap<String, usize>,
    pub source: String,
}

impl Statics {
    /// A reference to an array of these items.
    pub fn array(&mut self, type_name: &str, items: &[impl Debug]) -> String {
        let next = self.numbers.len();
        let definition = format!("[{type_name}; {}] = {items:?}", items.len());
        let number = self.numbers.entry(definition).or_insert_with_key(|definition| {
            self.source += &format!("static ARRAY_{next}: {definition};\n");
            next
        });
        format!("&ARRAY_{number}")
    }
}
