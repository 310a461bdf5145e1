//! Lays the rows of a family's instruction sets over each other.

use std::cmp::Reverse;
use std::collections::{BTreeMap, BTreeSet};
use std::rc::Rc;

use crate::amd::shape::Shape;
use crate::amd::{Entry, Format, Isa};
use crate::source::Result;

/// Where a format's rows are.
pub struct Span<'a> {
    pub format: &'a Format,
    pub first_row: usize,
    pub row_count: usize,
    /// It lies within another format's rows, as VOP2 does in those of VOP3.
    pub is_guest: bool,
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
    pub rivals: Vec<Cell>,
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
        // The decoder takes the first that matches, and the first is the fastest.
        cells.sort_by_key(|cell| {
            let needs_more_words = cell.shapes.iter().all(|(shape, _)| shape.is_extended());
            let newest = cell.shapes.iter().map(|&(_, member)| member).max();
            (!needs_more_words, Reverse(newest), Reverse(cell.shapes.len()))
        });
        let row_count = spans.iter().map(|span| span.first_row + span.row_count).max();
        let empty = (0..row_count.unwrap_or(0)).map(|_| None).collect();
        let (mut grid, mut placed) =
            (Self { spans, cells: empty, rivals: vec![] }, BTreeSet::new());
        for mut cell in cells {
            cell.shapes.sort_by_key(|(shape, _)| shape.rank());
            match &mut grid.cells[cell.place] {
                free @ None if placed.insert(cell.opcode) => *free = Some(cell),
                _ => grid.rivals.push(cell),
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
        self.cells.iter().map(Option::as_ref).chain(self.rivals.iter().map(Some))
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

/// A format goes where most of its opcodes already stand, and otherwise at the end.
fn spans(members: &[Isa]) -> Vec<Span<'_>> {
    let formats: BTreeSet<_> = members.iter().flat_map(|isa| isa.formats.keys()).collect();
    let mut formats = Vec::from_iter(formats);
    formats.sort_by_key(|format| Reverse(format.op.total_width()));
    let (mut spans, mut places, mut end) = (Vec::new(), BTreeMap::<u16, usize>::new(), 0);
    for format in formats {
        let all: Vec<_> = members.iter().flat_map(|isa| entries(isa, format)).collect();
        let mut votes: BTreeMap<usize, usize> = BTreeMap::new();
        let starts =
            all.iter().filter_map(|(op, entry)| places.get(&entry.opcode)?.checked_sub(*op));
        starts.for_each(|start| *votes.entry(start).or_default() += 1);
        let host = votes.into_iter().find(|(_, count)| 2 * count > all.len());
        let first_row = host.map_or(end, |(start, _)| start);
        let row_count = all.iter().map(|(op, _)| op + 1).max().unwrap_or(0);
        for (op, entry) in all {
            places.entry(entry.opcode).or_insert(first_row + op);
        }
        end = end.max(first_row + row_count);
        spans.push(Span { format, first_row, row_count, is_guest: host.is_some() });
    }
    spans
}
