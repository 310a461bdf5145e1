//! The metadata of a code object: a tree for each note that has some, whose numbers can be changed.

use rmpv::Value;

use super::notes::{METADATA, Note, YAML_METADATA, notes};
use super::yaml::{self, DEEPEST};
use crate::Result;
use crate::error::error;
use crate::model::Section;
use crate::object::elf::Image;

#[derive(Default)]
pub struct Metadata<'a> {
    documents: Vec<Document<'a>>,
}

struct Document<'a> {
    note: Note<'a>,
    is_yaml: bool,
    tree: Value,
    is_changed: bool,
}

/// The way to a node: the index of its document, and then that of each child.
pub type Path = Vec<usize>;

/// A map, a list or a plain value, which knows where it is.
#[derive(Clone)]
pub struct Node<'m> {
    pub value: &'m Value,
    pub path: Path,
}

/// A number that the metadata states.
#[derive(Clone)]
pub struct Stated {
    pub value: u64,
    path: Path,
}

/// The tree of a note in MessagePack.
pub fn unpack(note: &Note) -> Result<Value> {
    let tree = rmpv::decode::read_value_with_max_depth(&mut &*note.contents, DEEPEST);
    tree.map_err(|why| error!(Damaged, "its metadata is not MessagePack: {why}"))
}

impl<'a> Metadata<'a> {
    pub fn read(sections: &[Section<'a>]) -> Result<Self> {
        let mut documents = Vec::new();
        for note in notes(sections, METADATA)? {
            let tree = unpack(&note)?;
            documents.push(Document { note, is_yaml: false, tree, is_changed: false });
        }
        // No loader reads both kinds.
        if documents.is_empty() {
            for note in notes(sections, YAML_METADATA)? {
                let (tree, _) = yaml::read(note.contents)?;
                documents.push(Document { note, is_yaml: true, tree, is_changed: false });
            }
        }
        Ok(Self { documents })
    }

    /// What each document has under `key`.
    pub fn get(&self, key: &str) -> impl Iterator<Item = Node<'_>> {
        let roots = self.documents.iter().enumerate();
        roots.filter_map(move |(index, it)| Node { value: &it.tree, path: vec![index] }.get(key))
    }

    pub fn set(&mut self, stated: &Stated, value: u64) {
        let document = &mut self.documents[stated.path[0]];
        document.is_changed |= value != stated.value;
        let node = stated.path[1..].iter().fold(&mut document.tree, |node, &index| match node {
            Value::Array(all) => &mut all[index],
            Value::Map(all) => &mut all[index].1,
            plain => plain,
        });
        *node = value.into();
    }

    /// Writes the notes that have changed.
    pub fn write(self, image: &mut Image) -> Result<()> {
        for Document { note, is_yaml, tree, .. } in
            self.documents.into_iter().rev().filter(|it| it.is_changed)
        {
            let mut contents = Vec::new();
            if is_yaml {
                contents = yaml::write(note.contents, yaml::read(note.contents)?, &tree)?;
            } else {
                let outcome = rmpv::encode::write_value(&mut contents, &tree);
                outcome.map_err(|why| error!(Refused, "its metadata cannot be written: {why}"))?;
            }
            note.replace(contents, image)?;
        }
        Ok(())
    }
}

impl<'m> Node<'m> {
    /// What a map has under `key`.
    pub fn get(&self, key: impl Into<Value>) -> Option<Self> {
        let (key, all) = (key.into(), self.value.as_map()?);
        let index = all.iter().position(|(other, _)| *other == key)?;
        Some(self.child(index, &all[index].1))
    }

    /// The items of a list.
    pub fn items(self) -> impl Iterator<Item = Self> {
        let all = self.value.as_array().into_iter().flatten();
        all.enumerate().map(move |(index, value)| self.child(index, value))
    }

    pub fn text(&self, key: &str) -> Option<&'m str> {
        self.get(key)?.value.as_str()
    }

    pub fn number(&self, key: impl Into<Value>) -> Option<u64> {
        self.get(key)?.value.as_u64()
    }

    pub fn stated(&self, key: impl Into<Value>) -> Option<Stated> {
        let Self { value, path } = self.get(key)?;
        Some(Stated { value: value.as_u64()?, path })
    }

    fn child(&self, index: usize, value: &'m Value) -> Self {
        Self { value, path: [&self.path[..], &[index]].concat() }
    }
}
