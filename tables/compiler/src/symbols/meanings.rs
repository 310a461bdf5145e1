//! The statements that say what values mean. They hold on every instruction set, and give constants.

use super::column::{Column, parse_entries};
use crate::Shared;
use crate::emit::{constant_name, list};
use crate::source::{Line, Result};

pub const STATEMENTS: [&str; 3] = ["runs", "table", "waits"];

/// In the order of the core's `Counter`.
const COUNTERS: [&str; 4] = ["vmcnt", "expcnt", "lgkmcnt", "vscnt"];

type Groups = [(Line, Vec<Line>)];

pub fn constants(shared: &Shared, groups: &Groups) -> Result<String> {
    let mut code = String::new();
    for (heading, rows) in groups {
        let value = |row: &Line, word| value_of(shared, groups, heading.word(1)?, row, word);
        match heading.word(0)? {
            "runs" => {
                for row in rows {
                    code += &constant(row, 0, "[u32; 2]", list([value(row, 1)?, value(row, 2)?]))?;
                }
            }
            "table" => {
                let numbers = |(row, place): (&Line, u16)| match value(row, 0)? == place {
                    true => row.words[1..].iter().map(|word| row.number(word)).collect(),
                    false => Err(row.error("the rows must follow the values, from 0")),
                };
                let table: Vec<Vec<u8>> =
                    rows.iter().zip(0..).map(numbers).collect::<Result<_>>()?;
                let ty = format!("[[u8; {}]; {}]", table.first().map_or(0, Vec::len), table.len());
                code += &constant(heading, 2, &ty, format!("{table:?}"))?;
            }
            "waits" => {
                let waits = rows.iter().map(|row| wait(shared, row)).collect::<Result<Vec<_>>>()?;
                code +=
                    &constant(heading, 1, &format!("[SplitWait; {}]", waits.len()), list(waits))?;
            }
            _ => {}
        }
    }
    Ok(code)
}

/// The word of `line` at `index` names it.
fn constant(line: &Line, index: usize, ty: &str, value: String) -> Result<String> {
    let name = constant_name(line.word(index)?);
    Ok(format!("/// See `{}`.\npub const {name}: {ty} = {value};\n", line.place))
}

/// The value that `group` gives to the word of `line` at `index`.
fn value_of(
    shared: &Shared,
    groups: &Groups,
    group: &str,
    line: &Line,
    index: usize,
) -> Result<u16> {
    let (name, mut values) = (line.word(index)?, Vec::new());
    let any_column = Column { targets: &shared.targets, isa: 0, text: false };
    for (heading, rows) in groups {
        if matches!(heading.word(0)?, "names" | "only") && heading.word(1)? == group {
            for row in rows {
                let entries = parse_entries(row, any_column.body(row).0)?;
                values.extend(entries.iter().filter(|it| it.name == name).map(|it| it.first));
            }
        }
    }
    values.dedup();
    match values[..] {
        [value] => Ok(value),
        _ => Err(line.error(format!("`{name}` does not name one value of `{group}`"))),
    }
}

/// The opcode whose chips ignore `s_waitcnt`.
pub fn first_split_wait(shared: &Shared) -> Option<u16> {
    let groups = shared.sources.paragraphs("amd-symbols.txt").ok()?;
    let (_, rows) = groups.iter().find(|(heading, _)| heading.words[0] == "waits")?;
    shared.numbers.amd.opcodes.find(&rows.first()?.words[0])
}

fn wait(shared: &Shared, row: &Line) -> Result<String> {
    let (opcode, name) = (shared.numbers.amd.opcodes.number(row.word(0)?, row)?, row.word(1)?);
    let counter = COUNTERS.iter().position(|&known| known == name);
    let is_narrow = row.words[2..] == ["narrow"];
    if counter.is_none() && name != "all" || row.words.len() > 2 && !is_narrow {
        return Err(row.error("expected a counter or `all`, and perhaps `narrow`"));
    }
    Ok(format!("SplitWait {{ opcode: {opcode}, counter: {counter:?}, is_narrow: {is_narrow} }}"))
}
