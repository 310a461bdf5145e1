//! The pieces of the file's code, and their names.

use std::collections::HashMap;

use anyhow::{Result, ensure};

use crate::asm::Location;
use crate::dis::spelled_section;
use crate::input::program::{Part, Section};

pub struct Functions<'a> {
    /// Every part of every section, in order.
    pub all: Vec<Function<'a>>,
    /// The first part that each symbol or section starts.
    by_name: HashMap<String, usize>,
}

#[derive(Clone, Copy)]
pub struct Function<'a> {
    pub section: &'a Section<'a>,
    pub part: &'a Part<'a>,
}

impl<'a> Functions<'a> {
    pub fn new(sections: &'a [Section<'a>]) -> Result<Self> {
        let parts =
            |section: &'a Section| section.parts.iter().map(move |part| Function { section, part });
        let all = Vec::from_iter(sections.iter().flat_map(parts));
        ensure!(all.iter().any(|it| !it.part.code.is_empty()), "the file holds no code");
        let mut by_name = HashMap::new();
        for (index, Function { section, part }) in all.iter().enumerate() {
            let section = section.name.as_deref().filter(|_| part.address == section.address);
            let section = section.map(|name| spelled_section(name).trim_matches('"').into());
            for name in part.symbol.as_deref().map(String::from).into_iter().chain(section) {
                by_name.entry(name).or_insert(index);
            }
        }
        Ok(Self { all, by_name })
    }

    pub fn named(&self, name: &str) -> Option<Location> {
        self.by_name.get(name).map(|&index| self.location(index))
    }

    pub fn location(&self, index: usize) -> Location {
        let Function { section, part } = self.all[index];
        Location {
            function: index,
            section: section.index,
            address: part.address,
            target: part.target,
        }
    }

    /// The one at `index`, and those behind it in its section.
    pub fn from(&self, index: usize) -> impl Iterator<Item = (usize, Function<'a>)> {
        let section = self.all[index].section.index;
        (index..)
            .zip(self.all[index..].iter().copied())
            .take_while(move |(_, it)| it.section.index == section)
    }

    /// Whether a listing has a label for it, which tells where its code goes.
    pub fn has_label(&self, index: usize) -> bool {
        let name = self.all[index].part.symbol.as_deref();
        name.is_some_and(|name| crate::dis::is_label(name) && self.by_name[name] == index)
    }
}

impl Function<'_> {
    /// Names `address` in a message, as `--at` takes it.
    pub fn place(&self, address: u64) -> String {
        match (self.part.symbol.as_deref(), self.section.name.as_deref()) {
            (Some(name), _) => {
                format!("{}+{:#x}", name.escape_debug(), address.wrapping_sub(self.part.address))
            }
            (None, Some(name)) => {
                format!("{}+{:#x}", name.escape_debug(), address.wrapping_sub(self.section.address))
            }
            (None, None) => format!("{address:#x}"),
        }
    }
}
