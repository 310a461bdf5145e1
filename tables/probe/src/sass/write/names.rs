//! Gives each definition a name: the one that the spec already has for it, or a new one.

use std::collections::{BTreeMap, BTreeSet};

use gpuisa_spec_compiler::sass::{STATEMENTS, Spec};

use super::FOLDER;

/// A statement, such as `table`, and all that follows the name.
pub type Definition = (&'static str, String);

#[derive(Default)]
pub struct Names {
    names: BTreeMap<Definition, String>,
    taken: BTreeSet<String>,
    /// The definitions in files that the probe does not write.
    handwritten: BTreeSet<Definition>,
    /// The families that use each definition.
    users: BTreeMap<Definition, BTreeSet<String>>,
    /// The family that is being written.
    pub family: String,
}

impl Names {
    pub fn new(spec: &Spec, afresh: bool) -> Self {
        let mut names = Self::default();
        for line in &spec.statements {
            let Some(statement) = STATEMENTS.into_iter().find(|known| *known == line.words[0])
            else {
                continue;
            };
            let definition = (statement, line.words[2..].join(" "));
            if !line.place.contains(FOLDER) {
                names.handwritten.insert(definition.clone());
            } else if afresh || names.handwritten.contains(&definition) {
                continue;
            }
            names.taken.insert(line.words[1].clone());
            names.names.insert(definition, line.words[1].clone());
        }
        names
    }

    pub fn has(&self, definition: &Definition) -> bool {
        self.names.contains_key(definition)
    }

    /// The name of a definition. A new one gets the first of `proposals` that is free, or a number.
    pub fn name(&mut self, definition: Definition, proposals: &[String]) -> String {
        self.users.entry(definition.clone()).or_default().insert(self.family.clone());
        let Self { names, taken, .. } = self;
        let invent = || {
            let last = proposals.last().map_or("", String::as_str);
            let numbered = (2..).map(|number| format!("{last}_v{number}"));
            let mut all = proposals.iter().cloned().chain(numbered);
            all.find(|name| taken.insert(name.clone())).unwrap_or_default()
        };
        names.entry(definition).or_insert_with(invent).clone()
    }

    /// The definitions that only `family` uses, or else those that several do, with their names.
    pub fn used_by(&self, family: Option<&str>) -> Vec<(&'static str, &str, &str)> {
        let is_wanted = |users: &BTreeSet<String>| match family {
            Some(family) => users.len() == 1 && users.contains(family),
            None => users.len() > 1,
        };
        let wanted = self.users.iter().filter(|(definition, users)| {
            is_wanted(users) && !self.handwritten.contains(definition)
        });
        let mut all: Vec<_> = wanted
            .map(|(definition, _)| (definition.0, &*self.names[definition], &*definition.1))
            .collect();
        all.sort_by_key(|&(statement, name, _)| {
            (STATEMENTS.iter().position(|known| *known == statement), name)
        });
        all
    }
}
