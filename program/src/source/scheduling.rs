//! Real control bits for SASS text that gives none.

use super::assembly::Chunk;
use super::no_ops::{Needs, Site};
use crate::flow::Change;
use crate::model::Module;
use crate::{Diagnostic, Result, schedule};

/// Replaces the default control bits of the statements that `needs` has noted, and asks for the no-ops that they lack.
pub fn schedule(chunks: &mut [Chunk], needs: &mut Needs) -> Vec<Diagnostic> {
    let mut bare = std::mem::take(&mut needs.bare);
    bare.sort_by_key(|(site, _)| site.chunk);
    let mut errors = Vec::new();
    for run in
        bare.chunk_by(|(site, end), (next, _)| (site.chunk, *end) == (next.chunk, next.offset))
    {
        let (first, end) = (&run[0].0, run[run.len() - 1].1);
        let code = &mut chunks[first.chunk].code[first.offset..end];
        let outcome = cures(first, code).map(|cures| {
            for (offset, Change { instead, behind, .. }) in cures {
                if let Some(instead) = instead {
                    instead.encode(&mut code[offset..]).expect("only its control bits are new");
                }
                let (site, _) = &run[run.partition_point(|&(_, end)| end <= first.offset + offset)];
                needs.lacking.extend((!behind.is_empty()).then(|| (site.clone(), behind.len())));
            }
        });
        errors.extend(outcome.err().map(|why| Diagnostic::at(first.place.clone(), why)));
    }
    errors
}

/// With the offset of each.
fn cures(first: &Site, code: &[u8]) -> Result<Vec<(usize, Change)>> {
    let module = Module::raw(code, first.target);
    let (graphs, mut all) = (module.graphs()?, Vec::new());
    for graph in graphs.functions().iter().map(|&function| graphs.of(function)) {
        let cures = schedule::replace_defaults(&graph)?.into_iter();
        all.extend(cures.map(|cure| (graph.code().address(cure.index) as usize, cure)));
    }
    Ok(all)
}
