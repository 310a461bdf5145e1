//! Arrays that hold each distinct item, or run of items, once.

use std::collections::HashMap;

use super::arrays::Array;
use crate::source::{Error, Result};

/// The items of one array, as Rust expressions.
pub struct Pool {
    name: &'static str,
    /// How many items its indices have room for.
    capacity: usize,
    items: Vec<String>,
    places: HashMap<String, Vec<usize>>,
}

impl Pool {
    pub fn new(name: &'static str, index_bits: u32) -> Self {
        Self { name, capacity: 1 << index_bits, items: Vec::new(), places: HashMap::new() }
    }

    pub fn index(&mut self, item: String) -> usize {
        self.run(&[item])
    }

    /// Where these items stand in a row.
    pub fn run(&mut self, run: &[String]) -> usize {
        let Some(first) = run.first() else { return 0 };
        let mut starts = self.places.get(first).into_iter().flatten().copied();
        // The run may also complete the items at the end.
        let fits =
            |&start: &usize| self.items[start..].iter().zip(run).all(|(old, new)| old == new);
        let start = starts.find(fits).unwrap_or(self.items.len());
        for item in run.iter().skip(self.items.len() - start) {
            self.places.entry(item.clone()).or_default().push(self.items.len());
            self.items.push(item.clone());
        }
        start
    }

    pub fn array(&self) -> Result<Array> {
        let &Self { name, capacity, ref items, .. } = self;
        let filler = items.first().cloned().unwrap_or_default();
        match items.len() {
            count if count < capacity => Ok(Array { name, items: items.clone(), filler }),
            count => Err(Error(format!("`{name}` has {count} items: its indices need more bits"))),
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_run_shares_the_items_of_earlier_runs() {
        let mut pool = Pool::new("letters", 3);
        let mut run = |text: &str| pool.run(&text.chars().map(String::from).collect::<Vec<_>>());
        assert_eq!([run("abc"), run("bc"), run("cd"), run("ac")], [0, 1, 2, 4]);
        assert_eq!(pool.items.concat(), "abcdac");
    }

    #[test]
    fn too_many_items_for_the_indices_are_an_error() {
        let mut pool = Pool::new("numbers", 1);
        pool.run(&["a", "b", "c"].map(String::from));
        assert!(pool.array().is_err_and(|error| error.0.contains("`numbers` has 3 items")));
    }
}
