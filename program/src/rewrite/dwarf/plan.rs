//! The changes to debug sections, gathered first because one section's growth moves offsets in others.

use std::collections::{BTreeMap, HashMap};
use std::ops::Range;

use gimli::Reader as _;
use object::LittleEndian as LE;
use object::elf::{Rel64, Rela64};

use crate::error::{ensure, error};
use crate::model::{Format, Moves, Place, Side};
use crate::object::dwarf::{DebugSections, Reader};
use crate::object::elf::Image;
use crate::{Error, Result};

/// Reads a debug section, and knows where it is.
#[derive(Clone, Copy)]
pub struct Cursor<'a> {
    pub section: usize,
    whole: Reader<'a>,
    pub rest: Reader<'a>,
}

/// A number in a debug section.
#[derive(Clone, Copy)]
pub struct Field {
    pub section: usize,
    pub offset: usize,
    pub size: usize,
    pub is_leb128: bool,
    pub value: u64,
}

impl<'a> Cursor<'a> {
    pub fn offset(&self) -> usize {
        self.rest.offset_from(self.whole)
    }

    pub fn is_empty(&self) -> bool {
        self.rest.is_empty()
    }

    /// At `offset` in its section.
    pub fn at(mut self, offset: usize) -> Result<Self> {
        self.rest = self.whole;
        self.rest.skip(offset)?;
        Ok(self)
    }

    pub fn skip(&mut self, length: u64) -> Result<()> {
        Ok(self.rest.skip(length.try_into().unwrap_or(usize::MAX))?)
    }

    /// A number of 1 to 8 bytes.
    pub fn fixed(&mut self, size: impl Into<usize>) -> Result<Field> {
        let (section, offset, size) = (self.section, self.offset(), size.into());
        ensure!((1..=8).contains(&size), Damaged, "a number has {size} bytes");
        Ok(Field { section, offset, size, is_leb128: false, value: self.rest.read_uint(size)? })
    }

    pub fn leb128(&mut self) -> Result<Field> {
        let (section, offset, value) = (self.section, self.offset(), self.rest.read_uleb128()?);
        Ok(Field { section, offset, size: self.offset() - offset, is_leb128: true, value })
    }
}

pub struct Plan<'a> {
    pub sections: &'a DebugSections<'a>,
    pub moves: &'a Moves,
    /// By section and offset: where the old bytes end, and the new ones.
    splices: BTreeMap<(usize, usize), (usize, Vec<u8>)>,
    /// Each field that holds the length of a range of a section.
    lengths: Vec<(Field, usize, Range<usize>)>,
}

impl<'a> Plan<'a> {
    pub fn new(sections: &'a DebugSections<'a>, moves: &'a Moves) -> Self {
        Self { sections, moves, splices: BTreeMap::new(), lengths: Vec::new() }
    }

    pub fn cursor(&self, section: usize) -> Cursor<'a> {
        let whole = self.sections.reader(section);
        Cursor { section, whole, rest: whole }
    }

    /// Passes over a length and what it measures, and gives that with the size of its offsets.
    pub fn unit(&mut self, cursor: &mut Cursor<'a>) -> Result<(Cursor<'a>, u8)> {
        let (length, format) = cursor.rest.read_initial_length()?;
        let (start, word) = (cursor.offset(), format.word_size());
        let field = cursor.at(start - usize::from(word))?.fixed(word)?;
        let rest = cursor.rest.split(length)?;
        self.measure(field, cursor.section, start);
        Ok((Cursor { rest, ..*cursor }, word))
    }

    /// Keeps `field`, which counts from `start` in `section`, at the same byte.
    pub fn measure(&mut self, field: Field, section: usize, start: usize) {
        self.lengths.push((field, section, start..start.saturating_add(field.value as usize)));
    }

    pub fn site(&self, field: Field) -> Place {
        let section = &self.sections.module.sections[field.section];
        section.place(section.address + field.offset as u64)
    }

    /// Follows a field that holds an address, unless a relocation does. Gives its old place.
    pub fn address(&mut self, field: Field) -> Result<Option<Place>> {
        let (target, place) =
            (self.sections.target(self.site(field)), self.sections.place(field.value));
        if let (None, Some(place)) = (target, place) {
            self.set(field, self.moves.address(place.on(Side::Label)))?;
        }
        Ok(target.or(place))
    }

    /// Follows a field that holds an address in the same section as `start`, and that ends a range.
    pub fn end_address(&mut self, field: Field, start: Option<Place>) -> Result<()> {
        match start.filter(|_| self.sections.module.format == Format::Linked) {
            Some(start) => {
                let end = Place { address: field.value, ..start };
                self.set(field, self.moves.address(end.on(Side::End)))
            }
            None => Ok(()),
        }
    }

    /// What the place `distance` bytes from `start` will be from it.
    pub fn distance(&self, start: Place, distance: u64, side: Side) -> u64 {
        let end = self.moves.address(start.plus(distance as i64).on(side));
        end.saturating_sub(self.moves.address(start.on(Side::Label)))
    }

    /// Follows a field that holds a distance from `start`.
    pub fn offset(&mut self, field: Field, start: Option<Place>, side: Side) -> Result<()> {
        start.map_or(Ok(()), |start| self.set(field, self.distance(start, field.value, side)))
    }

    pub fn set(&mut self, field: Field, value: u64) -> Result<()> {
        if value == field.value {
            return Ok(());
        }
        let bytes = match field.is_leb128 {
            true => leb128(value),
            false => {
                let fits = value.checked_shr(8 * field.size as u32).unwrap_or(0) == 0;
                ensure!(fits, Refused, "{value:#x} does not fit at {:#x}", field.offset);
                value.to_le_bytes()[..field.size].into()
            }
        };
        self.splice(field.section, field.offset..field.offset + field.size, bytes);
        Ok(())
    }

    pub fn splice(&mut self, section: usize, old: Range<usize>, new: Vec<u8>) {
        self.splices.insert((section, old.start), (old.end, new));
    }

    /// An error comes with the index of its section.
    pub fn carry_out(mut self, image: &mut Image) -> Result<(), (usize, Error)> {
        let (module, growth) = (self.sections.module, Growth::of(&self));
        let explicit = self.sections.relocations.iter().filter(|it| it.addend.is_some());
        let explicit = std::collections::HashSet::<_>::from_iter(explicit.map(|it| it.site));
        for (field, section, Range { start, end }) in std::mem::take(&mut self.lengths) {
            if module.format == Format::Linked || !explicit.contains(&self.site(field)) {
                let [start, end] = [start, end].map(|it| growth.follow(section, it as u64));
                self.set(field, end.wrapping_sub(start)).map_err(|why| (field.section, why))?;
            }
        }
        self.move_relocations(&growth, image);
        for section in module.sections.iter().map(|section| section.index) {
            let mut splices = self.splices.range((section, 0)..(section + 1, 0)).peekable();
            if splices.peek().is_none() {
                continue;
            }
            let (old, mut new, mut passed) = (image.bytes(section), Vec::new(), 0);
            for (&(_, start), (end, bytes)) in splices {
                let overlap = || (section, error!(Damaged, "its entries overlap at {start:#x}"));
                new.extend(old.get(passed..start).ok_or_else(overlap)?.iter().chain(bytes));
                passed = *end;
            }
            new.extend(old.get(passed..).unwrap_or_default());
            let is_placed = module.format == Format::Linked && module.sections[section].is_loaded();
            if is_placed && new.len() != old.len() {
                return Err((section, error!(Refused, "it would have to grow")));
            }
            image.replace(section, new);
        }
        Ok(())
    }

    /// Both those in a section that has grown, and those that refer to one.
    fn move_relocations(&self, growth: &Growth, image: &mut Image) {
        for table in self.sections.relocations.chunk_by(|one, next| one.table == next.table) {
            for (row, relocation) in table.iter().enumerate() {
                let (site, index) = (relocation.site, relocation.table);
                let size =
                    relocation.addend.map_or(size_of::<Rel64<LE>>(), |_| size_of::<Rela64<LE>>());
                let mut add = |offset: usize, place: Place| {
                    let shift =
                        growth.follow(place.section, place.address).wrapping_sub(place.address);
                    if shift != 0
                        && let Some(rest) = image.bytes_mut(index).get_mut(row * size + offset..)
                        && let Some(word) = rest.first_chunk_mut()
                    {
                        *word = u64::from_le_bytes(*word).wrapping_add(shift).to_le_bytes();
                    }
                };
                add(std::mem::offset_of!(Rela64<LE>, r_offset), site);
                if let (Some(symbol), Some(addend)) = (relocation.symbol.place, relocation.addend) {
                    add(std::mem::offset_of!(Rela64<LE>, r_addend), symbol.plus(addend));
                }
            }
        }
    }
}

/// By section: the old end of each splice that changes its size, and how far all behind that has moved.
struct Growth(HashMap<usize, Vec<(u64, i64)>>);

impl Growth {
    fn of(plan: &Plan) -> Self {
        let mut all = HashMap::<_, Vec<(u64, i64)>>::new();
        for (&(section, start), (end, bytes)) in &plan.splices {
            let more = bytes.len() as i64 - (end - start) as i64;
            if more != 0 {
                let steps = all.entry(section).or_default();
                steps.push((*end as u64, steps.last().map_or(0, |step| step.1) + more));
            }
        }
        Self(all)
    }

    fn follow(&self, section: usize, offset: u64) -> u64 {
        let steps = self.0.get(&section).map_or(&[][..], Vec::as_slice);
        let passed = &steps[..steps.partition_point(|&(end, _)| end <= offset)];
        offset.wrapping_add_signed(passed.last().map_or(0, |step| step.1))
    }
}

pub fn leb128(value: u64) -> Vec<u8> {
    gimli::leb128::write::Leb128::unsigned(value).bytes().into()
}
