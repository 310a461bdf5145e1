//! The symbols that typed operands name: for each instruction set, their bits by their stable numbers.

use super::column::{Column, parse_entries, span};
use crate::Shared;
use crate::emit::list;
use crate::numbers::List;
use crate::source::{Line, Result};

/// A name, its bits, and the row that gives them.
type Named<'a> = (String, u16, &'a Line);

/// `isas` are indices of instruction sets, in the order of their numbers.
pub(crate) fn numbered_symbols(
    shared: &Shared,
    isas: impl Iterator<Item = usize>,
) -> Result<String> {
    let (groups, numbers) = (shared.sources.paragraphs("amd-symbols.txt")?, &shared.numbers);
    let column = |isa| {
        let column = Column { targets: &shared.targets, isa, text: false };
        let spec = Groups { column, groups: &groups };
        let registers =
            [spec.names("hardware_registers")?, spec.names("older_hardware_registers")?];
        let counters = spec.masks("dependency_counters")?.into_iter();
        let counters = counters.map(|(name, mask, row)| (name.replace("depctr_", ""), mask, row));
        Ok(format!(
            "crate::symbols::Numbered {{ hardware_registers: &{:?}, messages: &{:?}, dependencies: &{:?} }}",
            by_number(&numbers.hardware_registers, registers.concat())?,
            by_number(&numbers.messages, spec.messages()?)?,
            by_number(&numbers.dependencies, counters)?,
        ))
    };
    Ok(format!(
        "/// By [`Isa::number`].\npub static NUMBERED_SYMBOLS: &[crate::symbols::Numbered] = &{};\n",
        list(isas.map(column).collect::<Result<Vec<_>>>()?)
    ))
}

fn by_number<'a>(list: &List, named: impl IntoIterator<Item = Named<'a>>) -> Result<Vec<u16>> {
    let mut table = vec![0; list.names.len()];
    for (name, bits, row) in named {
        table[usize::from(list.number(&name, row)?)] = bits;
    }
    Ok(table)
}

struct Groups<'a> {
    column: Column<'a>,
    groups: &'a [(Line, Vec<Line>)],
}

impl<'a> Groups<'a> {
    fn rows(&self, group: &str) -> impl Iterator<Item = &'a Line> {
        let found = self.groups.iter().filter(move |(heading, _)| heading.word(1) == Ok(group));
        found.flat_map(|(_, rows)| rows).filter(|row| self.column.body(row).1)
    }

    fn names(&self, group: &str) -> Result<Vec<Named<'a>>> {
        let mut named = Vec::new();
        for row in self.rows(group) {
            let entries = parse_entries(row, self.column.body(row).0)?;
            named.extend(entries.iter().map(|entry| (entry.name.to_owned(), entry.first, row)));
        }
        Ok(named)
    }

    fn masks(&self, group: &str) -> Result<Vec<Named<'a>>> {
        let mask = |row: &'a Line| {
            let (first, last) = span(row, row.word(1)?)?;
            Ok((row.word(0)?.to_owned(), u16::MAX << first & u16::MAX >> (15 - last), row))
        };
        self.rows(group).map(mask).collect()
    }

    /// Each with each operation that it takes, and with a full stream field if it takes a stream.
    fn messages(&self) -> Result<Vec<Named<'a>>> {
        let mut messages = self.names("plain_messages")?;
        let [_, (_, operation_field, _), (_, stream, _)] = self.masks("message_fields")?[..] else {
            return Ok(messages);
        };
        // Its operations, the first of them that it takes, and its stream.
        for (group, operations, first, stream) in [
            ("gs_messages", "gs_operations", 1, stream),
            ("gs_done_messages", "gs_operations", 0, stream),
            ("system_messages", "system_operations", 1, 0),
        ] {
            for (message, id, _) in self.names(group)? {
                for (name, operation, row) in self.names(operations)? {
                    let bits = id | operation << operation_field.trailing_zeros();
                    let bits = if operation == 0 { bits } else { bits | stream };
                    messages.extend(
                        (operation >= first).then(|| (format!("{message}_{name}"), bits, row)),
                    );
                }
            }
        }
        Ok(messages)
    }
}
