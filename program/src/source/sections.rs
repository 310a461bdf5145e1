//! Which section the text is in, and the code of each.

use std::collections::HashMap;

use super::assembly::Chunk;
use crate::model::Place;
use crate::source::text::Span;

pub struct Sections<'a> {
    pub chunks: Vec<Chunk>,
    /// The chunk that code goes to. In a data section it is the last that did.
    pub current: usize,
    /// The name of the data section that the text is in, if it is in one.
    pub data: Option<&'a str>,
    key: Key<'a>,
    /// The last chunk of each section that the text has left.
    left: HashMap<Key<'a>, usize>,
    /// The bytes of all chunks but the current one.
    size_of_others: usize,
}

/// A section's name, and what tells it from others of that name.
pub type Key<'a> = (&'a str, &'a str);

impl<'a> Sections<'a> {
    pub fn new() -> Self {
        let chunks = vec![Chunk::default()];
        let (key, left) = ((".text", ""), HashMap::new());
        Self { chunks, current: 0, data: None, key, left, size_of_others: 0 }
    }

    #[inline]
    pub fn chunk(&mut self) -> &mut Chunk {
        &mut self.chunks[self.current]
    }

    pub fn size(&self) -> usize {
        self.size_of_others + self.chunks[self.current].code.len()
    }

    /// Goes back to a code section, if the text has been there.
    pub fn resume(&mut self, key: Key<'a>) -> bool {
        self.left.insert(self.key, self.current);
        let Some(&chunk) = self.left.get(&key) else { return false };
        self.key = key;
        self.switch(chunk);
        true
    }

    /// Starts a section at address 0.
    pub fn start(&mut self, key: Key<'a>, place: Span) {
        self.left.insert(self.key, self.current);
        self.key = key;
        self.add(place, self.chunks.len(), 0);
    }

    /// Goes on in the same section at another address.
    pub fn jump(&mut self, place: Span, address: u64) {
        let section = self.chunk().section;
        self.add(place, section, address);
    }

    /// Goes on at a place in the patched file.
    pub fn locate(&mut self, place: Span, home: Place) {
        self.add(place, self.chunks.len(), home.address);
        self.chunk().patch.home = Some(home);
    }

    fn add(&mut self, place: Span, section: usize, address: u64) {
        let place = place.range();
        self.chunks.push(Chunk { place, section, address, is_addressed: true, ..Chunk::default() });
        self.switch(self.chunks.len() - 1);
    }

    fn switch(&mut self, chunk: usize) {
        self.size_of_others = self.size() - self.chunks[chunk].code.len();
        (self.current, self.data) = (chunk, None);
    }
}
