//! The tables of one family: its formats and rows, and the pools that those refer to.

use std::cmp::Reverse;
use std::collections::{BTreeMap, HashMap};
use std::iter::repeat;
use std::rc::Rc;

use super::arrays::{Array, Lengths};
use super::grid::{Cell, Grid, MOST_SOURCES, Span};
use super::mnemonics::Mnemonics;
use super::pool::Pool;
use super::shapes::{Parts, ShapePools};
use super::{Places, codes};
use crate::Shared;
use crate::amd::shape::Shape;
use crate::amd::{Entry, Field, Format, Isa};
use crate::emit::{constant_name, intern, list};
use crate::source::{Error, Result};

/// The decoder picks a format by this many of a word's top bits.
const DISPATCH_BITS: u32 = 9;
/// The widths of a row's parts, from its lowest bit.
const OPCODE_BITS: u32 = 12;
const SHAPE_BITS: u32 = 12;

/// Who has a shape.
#[derive(Clone, Copy, Default, PartialEq)]
struct Group {
    /// A bit for each member of the family.
    members: u32,
    lacks_wave: [bool; 2],
}

struct Rows<'a> {
    grid: &'a Grid<'a>,
    places: &'a Places,
    shapes: Pool,
    parts: ShapePools,
    groups: Vec<Group>,
    /// Rows share shapes, which need to be taken apart only once.
    known: HashMap<*const Shape, Parts>,
}

/// The Rust source of one family.
pub struct Family {
    name: String,
    pub arrays: Vec<Array>,
    other_members: String,
    /// Its `OpcodeIndex`.
    pub index: String,
    isas: String,
    /// Every form, in the order of the rows and their shapes.
    pub forms: Vec<Numbered>,
    /// The format that each value of a word's top bits picks.
    pub dispatch: Vec<Option<Format>>,
}

/// A form of one member of the family, with its row and its shape in the tables.
pub struct Numbered {
    pub member: usize,
    pub id: [u16; 2],
    pub opcode: u16,
    pub mnemonic: String,
    /// The value of its format's opcode field.
    pub op: u32,
    pub shape: Rc<Shape>,
}

impl Family {
    /// `number` is its place among the families that are built in.
    pub fn new(
        shared: &Shared,
        places: &Places,
        (number, members): (usize, &[Isa]),
        features: &[&str],
    ) -> Result<Self> {
        let grid = Grid::new(members)?;
        let mut rows = Rows {
            grid: &grid,
            places,
            shapes: Pool::new("shapes", SHAPE_BITS),
            parts: ShapePools::new(),
            groups: vec![Group::default()],
            known: HashMap::new(),
        };
        rows.add_longest_first();
        let mut row = |cell| format!("Row({:?})", &rows.row(cell).to_le_bytes()[..3]);
        let (filler, items) = (row(None), grid.rows().map(row).collect());
        if rows.groups.len() > u64::BITS as usize {
            return Err(Error("a family has room for only 64 groups".to_owned()));
        }
        let pools = rows.parts.pools().chain([&rows.shapes]);
        let mut arrays = pools.map(Pool::array).collect::<Result<Vec<_>>>()?;
        arrays.extend([Array { name: "rows", items, filler }, formats(&grid)]);

        let (forms, dispatch) = (rows.numbered(members), dispatch(members, &grid));
        let mnemonics = if features.contains(&"text") {
            Mnemonics::new(members, &grid)?
        } else {
            Mnemonics::without_text(members)
        };
        let other_members = format!(
            "number: {number}, dispatch: {}, first_displaced: {}, displaced: &{}, codes: {}, mnemonics: {}",
            list(dispatch.iter().map(|it| it.as_ref().map_or(0, |it| grid.format_index(it)))),
            grid.cells.len(),
            list(grid.displaced.iter().map(|cell| cell.place)),
            codes::codes(shared, members)?,
            mnemonics.source,
        );
        let name = constant_name(&shared.targets.isas[members[0].index].family) + "_FAMILY";
        let isas = members.iter().zip(mnemonics.own).enumerate().map(|(member, (isa, own_names))| {
            let own = constant_name(&shared.targets.isas[isa.index].name);
            let [narrow, wide] = [0, 1].map(|wave| rows.presence(member, wave));
            format!(
                "/// One instruction set.\n\
                 pub static {own}: Isa = Isa {{ family: &{name}, presence: [Presence({narrow}), Presence({wide})], \
                 number: {}, withdrawn_files: {}, symbols: crate::symbols::{own}, own_names: &{own_names:?} }};\n",
                shared.targets.isas[..isa.index].iter().filter(|other| other.vendor == "amd").count(),
 isa.vocabulary.withdrawn_files
            )
        });
        let (isas, index) = (isas.collect(), opcode_index(&grid)?);
        Ok(Self { name, arrays, other_members, index, isas, forms, dispatch })
    }

    pub fn source(&self, lengths: &Lengths) -> String {
        let Self { name, arrays, other_members, isas, .. } = self;
        let arrays: String = arrays.iter().map(|array| lengths.member(array)).collect();
        format!(
            "static {name}: Family = \
             Family {{ {arrays} {other_members} }};\n{isas}"
        )
    }
}

impl Rows<'_> {
    /// Fills the pools in the order in which short runs find themselves within long ones.
    fn add_longest_first(&mut self) {
        let mut cells: Vec<_> = self.grid.rows().flatten().collect();
        let mut shapes: Vec<_> = cells.iter().flat_map(|cell| &cell.shapes).collect();
        shapes.sort_by_key(|(shape, _)| Reverse(shape.slots.len()));
        shapes.into_iter().for_each(|(shape, _)| _ = self.parts_of(shape));
        cells.sort_by_key(|cell| Reverse(cell.shapes.len()));
        cells.into_iter().for_each(|cell| _ = self.row(Some(cell)));
    }

    fn parts_of(&mut self, shape: &Rc<Shape>) -> Parts {
        let parts = self.known.entry(Rc::as_ptr(shape));
        *parts.or_insert_with(|| self.parts.add(self.grid, self.places, shape))
    }

    fn row(&mut self, cell: Option<&Cell>) -> usize {
        let Some(cell) = cell else { return ((1 << SHAPE_BITS) - 1) << OPCODE_BITS };
        let shapes = self.merged_shapes(cell);
        let entries = shapes.iter().enumerate();
        let entries = entries.map(|(index, (_, parts, group))| {
            self.parts.entry(*parts, *group, index + 1 == shapes.len())
        });
        let entries = Vec::from_iter(entries);
        usize::from(cell.opcode) | self.shapes.run(&entries) << OPCODE_BITS
    }

    fn numbered(&mut self, members: &[Isa]) -> Vec<Numbered> {
        let entries = members.iter().map(|isa| isa.entries().map(|it| (it.opcode, &it.mnemonic)));
        let mnemonics = Vec::from_iter(entries.map(HashMap::<_, _>::from_iter));
        let (grid, mut all) = (self.grid, Vec::new());
        for (cell, row) in grid.rows().zip(0..).filter_map(|(cell, row)| Some((cell?, row))) {
            let (first, merged) = (self.row(Some(cell)) >> OPCODE_BITS, self.merged_shapes(cell));
            for (shape, member) in cell.shapes.iter().cloned() {
                let own = (self.parts_of(&shape), shape.lacks_wave);
                let earlier =
                    merged.iter().take_while(|(it, parts, _)| (*parts, it.lacks_wave) != own);
                let (id, opcode) = ([row, (first + earlier.count()) as u16], cell.opcode);
                let op = cell.place - grid.spans[grid.format_index(&shape.format) - 1].first_row;
                let mnemonic = mnemonics[member][&opcode].clone();
                all.push(Numbered { member, id, opcode, mnemonic, op: op as u32, shape });
            }
        }
        all.sort_by_key(|form| form.id);
        all
    }

    /// The distinct shapes of a row, each with the number of its group.
    fn merged_shapes<'c>(&mut self, cell: &'c Cell) -> Vec<(&'c Shape, Parts, usize)> {
        let mut merged: Vec<(&Shape, Parts, Group)> = Vec::new();
        for (shape, member) in &cell.shapes {
            let parts = self.parts_of(shape);
            let own = Group { members: 1 << member, lacks_wave: shape.lacks_wave };
            match merged
                .iter_mut()
                .find(|(known, other, _)| *other == parts && known.lacks_wave == shape.lacks_wave)
            {
                Some((.., group)) => group.members |= own.members,
                None => merged.push((shape, parts, own)),
            }
        }
        merged
            .into_iter()
            .map(|(shape, parts, group)| (shape, parts, intern(&mut self.groups, group)))
            .collect()
    }

    fn presence(&self, member: usize, wave: usize) -> u64 {
        let includes = |group: &Group| group.members >> member & 1 == 1 && !group.lacks_wave[wave];
        self.groups.iter().rev().fold(0, |bits, group| bits << 1 | u64::from(includes(group)))
    }
}

fn entries_of<'a>(members: &'a [Isa], span: &'a Span) -> impl Iterator<Item = &'a Entry> {
    members.iter().filter_map(|isa| isa.formats.get(span.format)).flat_map(BTreeMap::values)
}

fn formats(grid: &Grid) -> Array {
    let filler = "Format { op_masks: [0; 2], op_rotations: [0; 2], first_row: 0, row_count: 0, length: 0, \
                  sources: [[0; 2]; 3] }";
    let formats = grid.spans.iter().map(format);
    let items = [filler.to_owned()].into_iter().chain(formats).collect();
    Array { name: "formats", items, filler: filler.to_owned() }
}

fn format(Span { format, first_row, row_count, sources, .. }: &Span) -> String {
    let sources = sources.iter().map(|field| [field.start, field.width]);
    let sources: Vec<_> = sources.chain(repeat([0, 0])).take(MOST_SOURCES).collect();
    let Field { start, width, high_start, high_width } = format.op;
    format!(
        "Format {{ op_masks: {:?}, op_rotations: {:?}, first_row: {first_row}, row_count: {row_count}, \
         length: {}, sources: {sources:?} }}",
        [(1 << width) - 1, ((1 << high_width) - 1) << width],
        [start, (high_start + 32 - width) % 32],
        format.length,
    )
}

fn dispatch(members: &[Isa], grid: &Grid) -> Vec<Option<Format>> {
    let spans =
        grid.spans.iter().filter(|span| entries_of(members, span).all(Entry::starts_a_word));
    let formats: Vec<_> = spans.map(|span| span.format).collect();
    Vec::from_iter((0..1 << DISPATCH_BITS).map(|top: u32| {
        let matching = formats.iter().filter(|format| format.matches(top << (32 - DISPATCH_BITS)));
        matching.max_by_key(|format| format.prefix_width).map(|&format| format.clone())
    }))
}

fn opcode_index(grid: &Grid) -> Result<String> {
    let mut rows = BTreeMap::new();
    for (index, cell) in grid.rows().enumerate() {
        if let Some(cell) = cell {
            rows.entry(cell.opcode).or_insert(index);
        }
    }
    let last = rows.keys().last().copied().unwrap_or(0);
    if last >> OPCODE_BITS != 0 {
        return Err(Error(format!("a row has no room for the opcode number {last}")));
    }
    let blocks = (0..=last).step_by(32).map(|first| {
        let present =
            rows.range(first..first + 32).fold(0u32, |bits, (op, _)| bits | 1 << (op - first));
        format!("OpcodeBlock {{ present: {present}, earlier: {} }}", rows.range(..first).count())
    });
    Ok(format!("OpcodeIndex {{ blocks: &{}, rows: &{} }}", list(blocks), list(rows.values())))
}
