//! Which sections of a cubin call which. Most kernels have their own copies of what they call, and so no edge.

use std::collections::{BTreeSet, HashMap};

use crate::model::{Module, Section};
use crate::object::cubin::records::words;

/// In `.nv.callgraph`, a pair with one of these for its second word starts a list of pairs.
const DIRECT_CALLS: u32 = -1i32 as u32;
const ADDRESSES_TAKEN: u32 = -2i32 as u32;
const INDIRECT_CALLS: u32 = -3i32 as u32;
/// Stands for whatever a call through a pointer may reach.
const POINTERS: usize = usize::MAX;

pub struct Callers<'a> {
    module: &'a Module<'a>,
    /// By the callee. CUDA 11 writes no graph.
    direct: Option<HashMap<usize, Vec<usize>>>,
}

impl<'a> Callers<'a> {
    pub fn new(module: &'a Module) -> Self {
        let section = |symbol: u32| Some(module.symbols.get(symbol as usize)?.place?.section);
        let direct = module.section_named(".nv.callgraph").map(|graph| {
            let (mut direct, mut list) = (HashMap::<_, Vec<_>>::new(), 0);
            for &[first, second] in words(graph.bytes).as_chunks().0 {
                list = if first == 0 { second } else { list };
                let edge = match list {
                    DIRECT_CALLS => (section(first), section(second)),
                    ADDRESSES_TAKEN => (Some(POINTERS), section(first)),
                    INDIRECT_CALLS => (section(first), Some(POINTERS)),
                    _ => continue,
                };
                if let (Some(caller), Some(callee)) = edge {
                    direct.entry(callee).or_default().push(caller);
                }
            }
            direct
        });
        Self { module, direct }
    }

    /// `section`, and each whose code may lead to it.
    pub fn reaching(&self, section: usize) -> BTreeSet<usize> {
        let (mut found, mut pending) = (BTreeSet::from([section]), vec![section]);
        match &self.direct {
            _ if is_kernel(&self.module.sections[section]) => {}
            None => found.extend(self.module.code().filter(|it| is_kernel(it)).map(|it| it.index)),
            Some(direct) => {
                while let Some(callee) = pending.pop() {
                    let callers = direct.get(&callee).into_iter().flatten();
                    pending.extend(callers.filter(|&&caller| found.insert(caller)));
                }
                found.remove(&POINTERS);
            }
        }
        found
    }
}

pub fn is_kernel(section: &Section) -> bool {
    section.parts.iter().any(|part| part.starts_kernel)
}
