//! Which section the text is in, and the bytes of each.

use std::collections::HashMap;
use std::ops::Range;

use gpuisa::Instruction;

use super::assembly::Chunk;
use super::section_header::SectionHeader;
use crate::model::Place;

pub struct Sections {
    pub chunks: Vec<Chunk>,
    pub all: Vec<Section>,
    /// The chunk that bytes go to. In a section that is left out it is the last that they went to.
    pub current: usize,
    /// Among `all`: the one that the text is in, and the one that it was in before.
    open: [usize; 2],
    /// What `.pushsection` has put aside of those.
    pushed: Vec<[usize; 2]>,
    by_key: HashMap<Key, usize>,
    /// The bytes of all chunks but the current one.
    size_of_others: usize,
}

pub struct Section {
    pub header: SectionHeader,
    /// Its latest, unless it is left out.
    pub chunk: Option<usize>,
}

type Key = (String, Option<String>, String);

fn key(header: &SectionHeader) -> Key {
    (header.section.name.clone(), header.group.clone(), header.unique.clone())
}

impl Sections {
    pub fn new() -> Self {
        let header = SectionHeader::named(".text");
        let (by_key, all) = ([(key(&header), 0)].into(), vec![Section { header, chunk: Some(0) }]);
        let (chunks, pushed) = (vec![Chunk::default()], Vec::new());
        Self { chunks, all, current: 0, open: [0; 2], pushed, by_key, size_of_others: 0 }
    }

    #[inline]
    pub fn chunk(&mut self) -> &mut Chunk {
        &mut self.chunks[self.current]
    }

    /// Where the next byte goes.
    #[inline]
    pub fn end(&self) -> Place {
        let chunk = &self.chunks[self.current];
        Place { section: chunk.section, address: chunk.end() }
    }

    #[inline]
    pub fn header(&self) -> &SectionHeader {
        &self.all[self.open[0]].header
    }

    #[inline]
    pub fn is_in_code(&self) -> bool {
        self.header().section.is_code()
    }

    pub fn is_left_out(&self) -> bool {
        self.all[self.open[0]].chunk.is_none()
    }

    #[inline]
    pub fn size(&self) -> usize {
        self.size_of_others + self.chunks[self.current].code.len()
    }

    /// Whether an instruction can be appended without asking for memory.
    #[inline]
    pub fn has_room(&self) -> bool {
        let code = &self.chunks[self.current].code;
        code.capacity() - code.len() >= Instruction::MAX_LENGTH
    }

    /// Goes back to a section, if the text has been there.
    pub fn resume(&mut self, header: &SectionHeader) -> bool {
        let found = self.by_key.get(&key(header)).copied();
        found.map(|index| self.switch([index, self.open[0]])).is_some()
    }

    /// Starts a section at address 0. Without a `place` in the text, it is left out.
    pub fn start(&mut self, header: SectionHeader, place: Option<Range<usize>>) {
        self.by_key.insert(key(&header), self.all.len());
        self.all.push(Section { header, chunk: None });
        self.switch([self.all.len() - 1, self.open[0]]);
        place.into_iter().for_each(|place| self.add(place, self.chunks.len(), 0));
    }

    pub fn push(&mut self) {
        self.pushed.push(self.open);
    }

    pub fn pop(&mut self) -> Option<()> {
        self.pushed.pop().map(|open| self.switch(open))
    }

    pub fn go_back(&mut self) {
        self.switch([self.open[1], self.open[0]]);
    }

    /// How many things it keeps in memory.
    pub fn kept(&self) -> usize {
        self.chunks.len() + self.all.len() + self.pushed.capacity()
    }

    /// Goes on in the same section at another address.
    pub fn jump(&mut self, place: Range<usize>, address: u64) {
        self.add(place, self.end().section, address);
    }

    /// Goes on at a place in the patched file.
    pub fn locate(&mut self, place: Range<usize>, home: Place) {
        self.add(place, self.chunks.len(), home.address);
        self.chunk().patch.home = Some(home);
    }

    fn add(&mut self, place: Range<usize>, section: usize, address: u64) {
        self.chunks.push(Chunk { place, section, address, is_addressed: true, ..Chunk::default() });
        self.all[self.open[0]].chunk = Some(self.chunks.len() - 1);
        self.switch(self.open);
    }

    fn switch(&mut self, open: [usize; 2]) {
        let chunk = self.all[open[0]].chunk.unwrap_or(self.current);
        self.size_of_others = self.size() - self.chunks[chunk].code.len();
        (self.current, self.open) = (chunk, open);
    }
}
