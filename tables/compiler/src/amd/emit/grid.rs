//! Lays the rows of a family's instruction sets over each other.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::ops::Range;
use std::rc::Rc;

use crate::amd::shape::Shape;
use crate::amd::{Entry, Field, Format, Isa};
use crate::source::Result;

pub const MOST_SOURCES: usize = 3;

/// Where a format's rows are.
pub struct Span<'a> {
    pub format: &'a Format,
    pub first_row: usize,
    pub row_count: usize,
    /// It lies within another format's rows, as VOP2 does in those of VOP3.
    pub is_guest: bool,
    /// The fields in which some form takes a literal.
    pub sources: Vec<Field>,
}

impl Span<'_> {
    pub fn places(&self) -> Range<usize> {
        self.first_row..self.first_row + self.row_count
    }

    /// Whether a word of `format` could come to one of its rows, or the other way round, and pass for
    /// it. Only the prefix tells that a row in a gap is another format's.
    fn meets(&self, format: &Format, places: Range<usize>) -> bool {
        (self.format.matches(format.prefix) || format.matches(self.format.prefix))
            && places.start < self.places().end
            && self.first_row < places.end
    }
}

/// One opcode at one place.
#[derive(Default)]
pub struct Cell {
    pub place: usize,
    pub opcode: u16,
    /// Each with the index of the family's member that has it.
    pub shapes: Vec<(Rc<Shape>, usize)>,
}

pub struct Grid<'a> {
    pub spans: Vec<Span<'a>>,
    /// By place.
    pub cells: Vec<Option<Cell>>,
    /// Those whose place is taken, or whose opcode has another place too.
    pub displaced: Vec<Cell>,
}

impl<'a> Grid<'a> {
    pub fn new(members: &'a [Isa]) -> Result<Self> {
        let spans = spans(members);
        let mut cells: BTreeMap<(usize, u16), Cell> = BTreeMap::new();
        for (member, isa) in members.iter().enumerate() {
            let mut places = BTreeMap::new();
            for span in &spans {
                for (op, entry) in entries(isa, span.format) {
                    let (place, opcode) = (span.first_row + op, entry.opcode);
                    if *places.entry(opcode).or_insert(place) != place {
                        return Err(entry.line.error("its formats must number it alike"));
                    }
                    let cell = cells.entry((place, opcode)).or_default();
                    (cell.place, cell.opcode) = (place, opcode);
                    cell.shapes.extend(entry.shapes.iter().map(|shape| (shape.clone(), member)));
                }
            }
        }
        let mut cells: Vec<_> = cells.into_values().collect();
        // The decoder takes the first that matches.
        cells.sort_by_key(|cell| {
            let needs_more_words = cell.shapes.iter().all(|(shape, _)| shape.is_extended());
            let newest = cell.shapes.iter().map(|&(_, member)| member).max();
            (!needs_more_words, Reverse(newest), Reverse(cell.shapes.len()))
        });
        let row_count = spans.iter().map(|span| span.places().end).max();
        let empty = (0..row_count.unwrap_or(0)).map(|_| None).collect();
        let (mut grid, mut placed) =
            (Self { spans, cells: empty, displaced: vec![] }, BTreeSet::new());
        for mut cell in cells {
            cell.shapes.sort_by_key(|(shape, _)| shape.rank());
            match &mut grid.cells[cell.place] {
                free @ None if placed.insert(cell.opcode) => *free = Some(cell),
                _ => grid.displaced.push(cell),
            }
        }
        Ok(grid)
    }

    /// The index that the tables give a format. 0 is for none.
    pub fn format_index(&self, format: &Format) -> usize {
        self.spans.iter().position(|span| span.format == format).map_or(0, |index| index + 1)
    }

    /// Every row, in the order of the tables.
    pub fn rows(&self) -> impl Iterator<Item = Option<&Cell>> {
        self.cells.iter().map(Option::as_ref).chain(self.displaced.iter().map(Some))
    }
}

/// The entries of a format, with the value of its opcode field. High bits elsewhere select a shape.
fn entries<'a>(
    isa: &'a Isa,
    format: &Format,
) -> impl Iterator<Item = (usize, &'a Entry)> + use<'a> {
    let mask = (1 << format.op.total_width()) - 1;
    let entries = isa.formats.get(format).into_iter().flatten();
    entries.map(move |(op, entry)| (*op as usize & mask, entry))
}

/// A format goes where most of its opcodes already stand, and otherwise into the first gaps that fit.
fn spans(members: &[Isa]) -> Vec<Span<'_>> {
    let formats: BTreeSet<_> = members.iter().flat_map(|isa| isa.formats.keys()).collect();
    let with_ops = |format| {
        let all = members.iter().flat_map(|isa| entries(isa, format));
        (format, all.map(|(op, entry)| (op, entry.opcode)).collect::<Vec<_>>())
    };
    let mut waiting: Vec<_> = formats.into_iter().map(with_ops).collect();
    waiting.sort_by_key(|(format, ops)| Reverse((format.op.total_width(), ops.len())));
    let (mut spans, mut places, mut taken) = (Vec::new(), BTreeMap::new(), BTreeSet::new());
    while !waiting.is_empty() {
        // Guests go first, before another format takes the gaps among their rows.
        let next = waiting.iter().position(|(_, ops)| host(ops, &places).is_some());
        let (format, ops) = waiting.remove(next.unwrap_or(0));
        let row_count = ops.iter().map(|(op, _)| op + 1).max().unwrap_or(0);
        let fits = |&first: &usize| {
            let meets = |other: &Span| other.meets(format, first..first + row_count);
            ops.iter().all(|(op, _)| !taken.contains(&(first + op))) && !spans.iter().any(meets)
        };
        let first_row = host(&ops, &places).or_else(|| (0..usize::MAX).find(fits)).unwrap_or(0);
        let (is_guest, sources) = (next.is_some(), sources(members, format));
        let span = Span { format, first_row, row_count, is_guest, sources };
        for (op, opcode) in ops {
            places.entry(opcode).or_insert(first_row + op);
            taken.insert(first_row + op);
        }
        taken.extend(span.places().filter(|_| span.is_guest));
        spans.push(span);
    }
    spans
}

/// The first row at which most of these opcodes would meet the places that they already have.
fn host(ops: &[(usize, u16)], places: &BTreeMap<u16, usize>) -> Option<usize> {
    let mut votes: BTreeMap<usize, usize> = BTreeMap::new();
    let starts = ops.iter().filter_map(|(op, opcode)| places.get(opcode)?.checked_sub(*op));
    starts.for_each(|start| *votes.entry(start).or_default() += 1);
    votes.into_iter().find(|(_, count)| 2 * count > ops.len()).map(|(start, _)| start)
}

fn sources(members: &[Isa], format: &Format) -> Vec<Field> {
    let shapes = members.iter().flat_map(|isa| entries(isa, format)).flat_map(|(_, it)| &it.shapes);
    let slots = shapes.flat_map(|shape| &shape.slots).filter(|slot| slot.may_call_for_literal());
    let fields: BTreeSet<_> = slots.map(|slot| (slot.field.start, slot.field.width)).collect();
    fields.into_iter().take(MOST_SOURCES).map(|(start, width)| Field::new(start, width)).collect()
}
