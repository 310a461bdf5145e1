//! Basic blocks and live registers. Each analysis is kept beside the one that it borrows.

use std::sync::{Arc, OnceLock};

use gpuisa_program::flow::{Graph, Graphs, Live};
use gpuisa_program::model::Place;
use pyo3::prelude::*;
use self_cell::self_cell;

use crate::code::{Extent, Instructions};
use crate::operand::Register;
use crate::store::Store;

self_cell! {
    struct AllGraphs {
        owner: Arc<Store>,
        #[covariant]
        dependent: Graphs,
    }
}

self_cell! {
    struct OneGraph {
        owner: Arc<AllGraphs>,
        #[covariant]
        dependent: Graph,
    }
}

self_cell! {
    pub struct Analysis {
        owner: OneGraph,
        #[covariant]
        dependent: Live,
    }
}

/// What the functions of a module share, once one of them has needed it.
pub struct Flows {
    store: Arc<Store>,
    graphs: OnceLock<gpuisa_program::Result<Arc<AllGraphs>>>,
}

impl Flows {
    pub fn new(store: Arc<Store>) -> Self {
        Self { store, graphs: OnceLock::new() }
    }

    /// That of the function at `place`.
    pub fn analyse(&self, place: Place) -> gpuisa_program::Result<Analysis> {
        let find =
            || AllGraphs::try_new(self.store.clone(), |it| it.module().graphs()).map(Arc::new);
        let graph = OneGraph::new(self.graphs.get_or_init(find).clone()?, |all| {
            let function =
                all.borrow_owner().module().sections[place.section].function_at(place.address);
            all.borrow_dependent().of(function.expect("a function starts here"))
        });
        Analysis::try_new(graph, |graph| graph.borrow_dependent().live())
    }
}

impl Analysis {
    pub fn graph(&self) -> &Graph<'_> {
        self.borrow_owner().borrow_dependent()
    }

    pub fn live(&self) -> &Live<'_> {
        self.borrow_dependent()
    }

    /// The blocks that start within `extent`.
    pub fn blocks(&self, extent: &Extent) -> Vec<Block> {
        let (graph, code) = (self.graph(), self.graph().code());
        let start = |index: usize| code.address(graph.blocks()[index].code.start);
        let own =
            graph.blocks().iter().enumerate().filter(|it| extent.addresses.contains(&start(it.0)));
        let blocks = own.map(|(index, block)| Block {
            extent: Extent {
                addresses: start(index)..code.at(block.code.end - 1).end(),
                ..extent.clone()
            },
            successor_addresses: graph.successors(index).iter().map(|&it| start(it)).collect(),
            is_reached: block.is_reached,
        });
        blocks.collect()
    }
}

/// Instructions that run one after the other. A call of another function does not end a block.
#[pyclass(module = "gpuisa", frozen, eq, hash)]
#[derive(PartialEq, Eq, Hash)]
pub struct Block {
    pub extent: Extent,
    /// Those of the blocks that can run next.
    #[pyo3(get)]
    successor_addresses: Vec<u64>,
    /// Whether any path leads to it. Padding is never reached.
    #[pyo3(get)]
    is_reached: bool,
}

#[pymethods]
impl Block {
    /// Where it starts.
    #[getter]
    fn address(&self) -> u64 {
        self.extent.addresses.start
    }

    /// In bytes.
    #[getter]
    fn size(&self) -> u64 {
        self.extent.size()
    }

    /// A new iterator over its instructions.
    #[getter]
    fn instructions(&self) -> Instructions {
        self.extent.instructions()
    }

    fn __repr__(&self) -> String {
        format!(
            "<Block {}: {} bytes>",
            self.extent.store.module().describe(self.extent.start()),
            self.size()
        )
    }
}

/// An iterator over registers.
#[pyclass(module = "gpuisa")]
pub struct Registers(pub Box<dyn Iterator<Item = gpuisa::Register> + Send + Sync>);

#[pymethods]
impl Registers {
    fn __iter__(this: PyRef<Self>) -> PyRef<Self> {
        this
    }

    fn __next__(&mut self) -> Option<Register> {
        self.0.next().map(Register)
    }
}
