//! The name and the number that an AMD opcode has on each generation.

use gpuisa::{Opcode, Target};
use gpuisa_tables::reference::{AMD_NUMBERS, AMD_TABLES, ISAS};
use maud::{Markup, html};

use super::frame::{Site, file_name, merged, ranges};
use crate::layout;

/// `mnemonic` is the name that the page is about.
pub fn table(site: &Site, mnemonic: &str, opcode: Opcode) -> Markup {
    let numbers = Vec::from_iter(AMD_NUMBERS.iter().filter(|it| it.opcode == opcode.number()));
    let row = |chip: Target| {
        let isa = ISAS.iter().position(|name| *name == layout::isa(chip))?;
        let own = numbers.iter().filter(|it| it.isas >> isa & 1 != 0);
        let own =
            own.map(|it| format!("{} {1} ({1:#x})", AMD_TABLES[usize::from(it.table)], it.number));
        let own = Some(Vec::from_iter(own).join(", ")).filter(|it| !it.is_empty())?;
        Some((chip, (chip.mnemonic(opcode)?.to_string(), own)))
    };
    html! {
        table .generations {
            tr { th { "Generations" } th { "Name" } th { "Opcode" } }
            @for ((name, number), chips) in merged(layout::one_chip_each().filter_map(row)) {
                tr {
                    td { (ranges(&chips)) }
                    td {
                        @if name == mnemonic || !site.is_whole { code { (name) } }
                        @else { a href={ (file_name(&name)) "?target=" (chips[0]) } { code { (name) } } }
                    }
                    td { (number) }
                }
            }
        }
    }
}
