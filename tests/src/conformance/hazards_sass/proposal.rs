//! Sums up the pairs of some architectures as rows of `distances.txt`.

use std::collections::BTreeMap;

use gpuisa_tables::sass::timing::{COLUMNS, Class, FILES, GUARD, ORDERS, Order};

use super::pairs::{Least, Pairs};

/// A distance that ptxas has left so often is no accident.
const SUPPORT: usize = 10;
/// Every instruction can stall so long.
const LONGEST_STALL: u32 = 11;
/// A source is read within so many cycles, unless ptxas shows otherwise.
const LATEST_READ: u32 = 6;

/// The pairs of one class with one column.
#[derive(Clone, Copy)]
struct Cell {
    least: Least,
    /// The greatest of their least distances: of those that ptxas was forced to, of those that it often has, and of all.
    forced: Option<u32>,
    often: Option<u32>,
    any: u32,
}

type Row = [Option<Cell>; COLUMNS.len()];
/// The low and the high end for each column.
type Spans = [[u32; 2]; COLUMNS.len()];

/// The rows for a spec that has these classes, with these names.
pub fn rows(pairs: &Pairs, classes: &[Class], names: &[&str]) -> Vec<String> {
    let mut lines = issue_rows(pairs, names);
    // By file, the spans of the first class that has results in it, which is plain arithmetic.
    let (mut plain, mut reads) = (BTreeMap::new(), BTreeMap::new());
    for ((order, file, class), row) in cells(pairs) {
        let otherwise = classes[class].unmeasured(order, FILES[file]).into();
        let spans = match order {
            Order::Read => {
                let spans = read_spans(&row, plain.get(&file), otherwise);
                plain.entry(file).or_insert(spans);
                Some(*reads.entry((file, class)).or_insert(spans))
            }
            Order::Rewrite => reads.get(&(file, class)).and_then(|reads: &Spans| {
                let longest = reads.iter().map(|span| span[1]).max()?;
                write_spans(&row, reads.map(|span| span[1]), longest + 2)
            }),
            Order::Overwrite => write_spans(&row, [otherwise; _], LATEST_READ),
        };
        let columns =
            usize::from(GUARD) + usize::from(order == Order::Read && FILES[file].contains('P'));
        let cell = |&[low, high]: &[u32; 2]| match low == high {
            true => format!("{low:<7}"),
            false => format!("{:<7}", format!("{low}..{high}")),
        };
        if let Some(cells) = spans.map(|spans| String::from_iter(spans[..columns].iter().map(cell)))
        {
            let line = format!(
                "{:<10} {:<10} {:<2} {cells}",
                ORDERS[order as usize], names[class], FILES[file]
            );
            lines.push(line.trim_end().into());
        }
    }
    lines
}

fn issue_rows(pairs: &Pairs, names: &[&str]) -> Vec<String> {
    let mut all = BTreeMap::new();
    for (&(class, _), &stall) in pairs.stalls.iter().filter(|it| (2..=LONGEST_STALL).contains(it.1))
    {
        let figures = all.entry(class).or_insert([1; 2]);
        figures[0] = stall.max(figures[0]);
    }
    for (&class, &again) in &pairs.again {
        all.entry(class).or_insert([1; 2])[1] = again.min(LONGEST_STALL);
    }
    let line = |(class, [stall, again]): (usize, [u32; 2])| {
        format!("{:<10} {:<13} {stall:<7}{again}", "issue", names[class])
    };
    all.into_iter().map(line).collect()
}

fn cells(pairs: &Pairs) -> BTreeMap<(Order, usize, usize), Row> {
    let mut rows = BTreeMap::<_, Row>::new();
    for (pair, &least) in &pairs.least {
        let cell = &mut rows.entry((pair.order, pair.file, pair.class)).or_default()[pair.column];
        let (forced, any) = (least.is_forced.then_some(least.cycles), least.cycles);
        let often = (least.count >= SUPPORT).then_some(least.cycles);
        *cell = Some(cell.map_or(Cell { least, forced, often, any }, |old| Cell {
            least: old.least.and(least),
            forced: old.forced.max(forced),
            often: old.often.max(often),
            any: old.any.max(any),
        }));
    }
    rows
}

/// Where ptxas has not shown its hand, the low end is the row's least and the high end its greatest.
fn read_spans(row: &Row, plain: Option<&Spans>, otherwise: u32) -> Spans {
    let forced = |skipped: &str| {
        let cells = row.iter().zip(COLUMNS).filter(|it| it.1 != skipped);
        cells.filter_map(|(cell, _)| cell.as_ref()?.forced).max()
    };
    let longest = forced("").unwrap_or(otherwise);
    let shortest =
        row.iter().flatten().map(|cell| cell.least.cycles).min().filter(|_| forced("").is_some());
    std::array::from_fn(|column| {
        // What a column needs of plain arithmetic, it needs of any class.
        let (floor, guess) =
            (shortest.unwrap_or(1), longest.max(plain.map_or(0, |it| it[column][1])));
        let Some(cell) = row[column] else { return [floor, guess] };
        let is_sure = cell.least.count >= SUPPORT && cell.forced.is_some();
        let low = if is_sure { cell.least.cycles } else { floor };
        let high = match cell.forced {
            // A unit that is busy hides most pairs of this column, and they differ among themselves.
            Some(own) if COLUMNS[column] == "queued" => {
                own.max(cell.any.min(forced("matrix").unwrap_or(longest)))
            }
            Some(own) => own,
            None => guess.min(cell.often.unwrap_or(guess)),
        };
        [low, high.max(low)]
    })
}

/// `None` if they say no more than the high ends that hold without a row. No distance beyond `most` is believed unless
/// ptxas was forced to it.
fn write_spans(row: &Row, otherwise: [u32; COLUMNS.len()], most: u32) -> Option<Spans> {
    let longest = row.iter().flatten().filter_map(|cell| cell.forced).max().unwrap_or(0);
    let spans: Spans = std::array::from_fn(|column| {
        let guess = otherwise[column].max(longest);
        let Some(Cell { least, forced, .. }) = row[column] else { return [1, guess] };
        let is_common = least.count >= SUPPORT;
        let low = if is_common && least.is_forced { least.cycles } else { 1 };
        let high = match Some(least.cycles).filter(|&cycles| is_common && cycles <= most) {
            // A load may follow a matrix instruction at once.
            Some(cycles)
                if cycles < guess && COLUMNS[column] == "queued" && most == LATEST_READ =>
            {
                cycles.max(2)
            }
            Some(cycles) => cycles.max(otherwise[column]),
            None => guess,
        };
        [low, high.max(forced.unwrap_or(0))]
    });
    (spans[..GUARD.into()] != otherwise.map(|high| [1, high])[..GUARD.into()]).then_some(spans)
}
