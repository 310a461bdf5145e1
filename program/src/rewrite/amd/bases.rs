//! Which `s_getpc_b64` each address in the new code counts from.

use std::collections::HashMap;

use gpuisa::amd::op;

use crate::model::{Module, Moves, Part, Place, Side};
use crate::object::amd::sums;
use crate::object::elf::Image;

/// For the edited passages: by the new place of each instruction that has a term of a sum, the address that was read.
pub fn bases(module: &Module, moves: &Moves, image: &Image) -> HashMap<Place, u64> {
    let mut bases = HashMap::new();
    for (section, moves) in module.sections.iter().zip(&moves.sections) {
        for passage in moves.passages.iter().filter(|_| module.target.supports(op::S_GETPC_B64)) {
            let start = passage.stops.first().map_or(passage.end, |stop| stop.label);
            let [start, end] =
                [start, passage.end].map(|offset| moves.laid_out(offset, Side::Label));
            let code =
                image.bytes(section.index).get(start as usize..end as usize).unwrap_or_default();
            let code = Part::new(module.target, moves.new_address + start, code);
            for reader in
                code.steps().filter(|step| step.scan.is_some_and(|it| it.opcode == op::S_GETPC_B64))
            {
                let terms = sums::uses(&code.within(reader.address..code.end()))
                    .sums
                    .into_iter()
                    .flat_map(|sum| sum.terms);
                bases.extend(terms.map(|(term, _)| (section.place(term.site), reader.end())));
            }
        }
    }
    bases
}
