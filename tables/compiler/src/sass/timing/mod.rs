//! Reads the classes of `latency.txt` and the rows of `distances.txt`, and writes them out as tables.

#[allow(dead_code, reason = "only `Debug` reads most fields")]
mod records {
    include!("records.rs");
    /// The most that a byte tells apart. The tables have their own, which in the compact build is less.
    pub const ROWS: usize = 1 << u8::BITS;
}

use std::collections::BTreeMap;

use super::{Architecture, Spec};
use crate::Shared;
use crate::emit::{intern, list};
use crate::source::{Error, Line, Result};
use records::{COLUMNS, Class, FILES, Latency, ORDERS, Order, ROWS, traits};

const TRAITS: [(&str, u8); 5] = [
    ("variable", traits::VARIABLE),
    ("alone", traits::ALONE),
    ("matrix", traits::MATRIX),
    ("flushes", traits::FLUSHES),
    ("late", traits::LATE),
];
/// What the names of a class's sizes end with.
const SIZES: [&str; 3] = ["", "*2", "*4"];

type Cycles = [[u8; 2]; COLUMNS.len()];
/// The indices of an order, a class and a file, with their cycles.
type Row = ((usize, usize, usize), Cycles);

/// Collects the architectures that are built in.
#[derive(Default)]
pub(super) struct Tables {
    /// The same for all.
    names: Vec<String>,
    distances: Vec<Vec<Cycles>>,
    /// The source of each distinct table.
    tables: Vec<String>,
    /// The index of each instruction set's.
    by_isa: BTreeMap<usize, usize>,
}

fn position(line: &Line, all: &[impl AsRef<str>], word: &str) -> Result<usize> {
    let known = || Vec::from_iter(all.iter().map(AsRef::as_ref)).join(" ");
    all.iter()
        .position(|it| it.as_ref() == word)
        .ok_or_else(|| line.error(format!("`{word}` is none of: {}", known())))
}

impl Tables {
    pub fn add(
        &mut self,
        shared: &Shared,
        spec: &Spec,
        isa: usize,
        architecture: &Architecture,
    ) -> Result<()> {
        let mut classes;
        (self.names, classes) = read_classes(shared, spec, isa)?;
        let rows = read_rows(shared, spec, isa, &self.names, &mut classes)?;
        let mut distances = vec![[[1; 2]; COLUMNS.len()]];
        for (index, class) in classes.iter_mut().enumerate() {
            for (file, name) in FILES.iter().enumerate() {
                let row = |order: Order| {
                    rows.iter().find(|row| row.0 == (order as usize, index, file)).map(|row| row.1)
                };
                let or_unmeasured = |order, row: Option<Cycles>| {
                    row.unwrap_or([[1, class.unmeasured(order, name)]; _])
                };
                let as_read = row(Order::Read).map(|cycles| cycles.map(|[_, high]| [1, high]));
                let source = [distances[0], or_unmeasured(Order::Overwrite, row(Order::Overwrite))];
                let result = [
                    or_unmeasured(Order::Read, row(Order::Read)),
                    or_unmeasured(Order::Rewrite, row(Order::Rewrite).or(as_read)),
                ];
                class.latencies[file] = [source, result].map(|it| latency(it, &mut distances));
            }
        }
        if distances.len() > ROWS {
            return Err(Error(format!("{} has too many rows of distances", architecture.name)));
        }
        let class_of = |mnemonic: &String| {
            let class = architecture.facts.get(mnemonic).map(|facts| &facts.latency);
            self.names.iter().position(|name| Some(name) == class).unwrap_or(0)
        };
        let class_of = Vec::from_iter(shared.numbers.sass.opcodes.names.iter().map(class_of));
        let distances = intern(&mut self.distances, distances);
        let table = format!(
            "Timing {{ class_of: &{class_of:?}, classes: &{classes:?}, distances: DISTANCES_{distances} }}"
        );
        self.by_isa.insert(isa, intern(&mut self.tables, table));
        Ok(())
    }

    pub fn source(&self, shared: &Shared, is_fast: bool) -> String {
        let most = self.distances.iter().map(Vec::len).max().unwrap_or(0);
        let height = if is_fast { ROWS } else { most };
        let mut code = format!(
            "/// How long instructions take.\npub mod timing {{\n{}\n/// How many a column has.\npub const ROWS: usize = {height};\n",
            include_str!("records.rs")
        );
        for (index, rows) in self.distances.iter().enumerate() {
            let column = |at: usize| {
                let cells = (0..height).map(|row| rows.get(row).map_or([0; 2], |it| it[at]));
                format!("&{:?}", Vec::from_iter(cells))
            };
            let columns = list((0..COLUMNS.len()).map(column));
            code += &format!("static DISTANCES_{index}: [&Column; COLUMNS.len()] = {columns};\n");
        }
        for (index, table) in self.tables.iter().enumerate() {
            code += &format!("static TIMING_{index}: Timing = {table};\n");
        }
        let by_chip = shared.targets.chips.iter().map(|chip| match self.by_isa.get(&chip.isa) {
            Some(index) => format!("Some(&TIMING_{index})"),
            None => "None".into(),
        });
        code + &format!(
            "/// The names of the classes.\npub static NAMES: &[&str] = &{:?};\n\
             /// By the number of each chip.\npub static BY_CHIP: [Option<&Timing>; {}] = {};\n}}\n",
            self.names,
            shared.targets.chips.len(),
            list(by_chip)
        )
    }
}

/// For these cycles to a read and to a write, which join `distances`.
fn latency(cycles: [Cycles; 2], distances: &mut Vec<Cycles>) -> Latency {
    let reach =
        [0, 1].map(|end| cycles.as_flattened().iter().fold(1, |most, it| it[end].max(most)));
    Latency { distances: cycles.map(|it| intern(distances, it) as u8), reach }
}

/// Each size of each class. A class's first line has its units, and later ones add traits.
fn read_classes(shared: &Shared, spec: &Spec, isa: usize) -> Result<(Vec<String>, Vec<Class>)> {
    let (mut names, mut classes, mut queues) =
        (Vec::<String>::new(), Vec::<Class>::new(), vec![""]);
    for line in spec.common.iter().filter(|line| line.words[0] == "class") {
        let (name, mut words) = (
            line.word(1)?,
            spec.within(&shared.targets, isa, line)?.unwrap_or_default().iter().skip(2),
        );
        if !names.iter().any(|it| it == name) {
            let units = words
                .next()
                .ok_or_else(|| line.error("a class's first line has its unit, and no range"))?;
            let (first, units) = (names.len(), Vec::from_iter(units.split(',')));
            let count = if line.words[3..].iter().any(|it| it == "matrix") {
                SIZES.len()
            } else {
                units.len()
            };
            for (size, ending) in SIZES.iter().enumerate().take(count) {
                let column = position(line, &COLUMNS, units[size.min(units.len() - 1)])? as u8;
                let wider = [1, 2].map(|size| (first + size.min(count - 1)) as u8);
                names.push(format!("{name}{ending}"));
                classes.push(Class { column, stall: 1, again: 1, wider, ..Class::default() });
            }
        }
        let first = position(line, &names, name)?;
        let last = usize::from(classes[first].wider[1]);
        for word in words {
            for class in &mut classes[first..=last] {
                match word.split_once('=') {
                    Some((side, queue)) => {
                        class.queues[position(line, &["sources", "results"], side)?] =
                            intern(&mut queues, queue) as u8
                    }
                    None => class.traits |= TRAITS[position(line, &TRAITS.map(|it| it.0), word)?].1,
                }
            }
        }
    }
    Ok((names, classes))
}

/// The rows of distances. Those that start with `issue` go into `classes`.
fn read_rows(
    shared: &Shared,
    spec: &Spec,
    isa: usize,
    names: &[String],
    classes: &mut [Class],
) -> Result<Vec<Row>> {
    let mut rows = Vec::<Row>::new();
    for (heading, body) in shared.sources.paragraphs("sass/distances.txt")? {
        let holds = spec.within(&shared.targets, isa, &heading)?.is_some();
        for line in body.iter().filter(|_| holds) {
            let class = position(line, names, line.word(1)?)?;
            if line.words[0] == "issue" {
                (classes[class].stall, classes[class].again) =
                    (line.number(line.word(2)?)?, line.number(line.word(3)?)?);
                continue;
            }
            let key = (
                position(line, &ORDERS, &line.words[0])?,
                class,
                position(line, &FILES, line.word(2)?)?,
            );
            let (cells, mut cycles) = (&line.words[3..], [[1; 2]; COLUMNS.len()]);
            let has_guard = key.0 == Order::Read as usize && FILES[key.2].contains('P');
            if cells.len() != COLUMNS.len() - usize::from(!has_guard)
                || rows.iter().any(|row| row.0 == key)
            {
                return Err(line.error("a row stands once, with a distance for each column"));
            }
            for (span, cell) in cycles.iter_mut().zip(cells) {
                *span = line.ends::<u8>(cell)?.into();
                if span[0] > span[1] {
                    return Err(line.error(format!("`{cell}` ends below its start")));
                }
            }
            rows.push((key, cycles));
        }
    }
    Ok(rows)
}
