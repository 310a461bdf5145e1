//! A kernel or another function.

use std::sync::{Arc, OnceLock};

use gpuisa_program::model::{self, Place, demangle};
use gpuisa_program::{ErrorKind, Result as Outcome};
use pyo3::prelude::*;

use crate::code::{Extent, Instructions};
use crate::fault::{Fault, Result};
use crate::flow::{Analysis, Block, Flows, Registers};
use crate::instruction::Instruction;
use crate::names::register_file;
use crate::store::Store;
use crate::target::Target;

/// A kernel or another function, without the padding behind it.
#[pyclass(module = "gpuisa", frozen)]
pub struct Function {
    pub extent: Extent,
    flows: Arc<Flows>,
    analysis: OnceLock<Outcome<Analysis>>,
}

impl Function {
    pub fn new(store: &Arc<Store>, flows: &Arc<Flows>, function: model::Function) -> Self {
        let (start, last) = (function.address(), &function.parts[function.parts.len() - 1]);
        let stated_end = start.saturating_add(function.parts[0].symbol_size);
        let end = if stated_end > last.address { stated_end.min(last.end()) } else { last.end() };
        let extent =
            Extent { store: store.clone(), section: function.section, addresses: start..end };
        Self { extent, flows: flows.clone(), analysis: OnceLock::new() }
    }

    fn model(&self) -> model::Function<'_> {
        let section = &self.extent.store.module().sections[self.extent.section];
        section.function_at(self.address()).expect("a function starts here")
    }

    fn analysis(&self, py: Python) -> Result<&Analysis> {
        let analyse = || self.flows.analyse(self.extent.start());
        Ok(py.detach(|| self.analysis.get_or_init(analyse)).as_ref().map_err(Clone::clone)?)
    }

    /// Its analysis, and the index there of the instruction at `place`.
    fn analysis_at(&self, place: &Bound<PyAny>) -> PyResult<(&Analysis, usize)> {
        let (store, analysis) = (&self.extent.store, self.analysis(place.py())?);
        let place = match place.extract() {
            Ok(address) => store.module().sections[self.extent.section].place(address),
            Err(_) => place_of(store, place)?,
        };
        let is_own =
            place.section == self.extent.section && self.extent.addresses.contains(&place.address);
        let index = analysis.graph().code().index_at(place.address).filter(|_| is_own);
        let lacking = || {
            Fault::new(ErrorKind::NotFound, "no instruction of this function starts there")
                .at(place.address, store.module().describe(place))
        };
        Ok((analysis, index.ok_or_else(lacking)?))
    }
}

/// Where an instruction, a block or a function of `store` starts.
pub fn place_of(store: &Store, object: &Bound<PyAny>) -> PyResult<Place> {
    let of_extent = |it: &Extent| (Some((it.store.identity, it.section)), it.addresses.start);
    let (home, address) = if let Ok(block) = object.cast::<Block>() {
        of_extent(&block.get().extent)
    } else if let Ok(function) = object.cast::<Function>() {
        of_extent(&function.get().extent)
    } else {
        let instruction = object.cast::<Instruction>()?.get();
        (instruction.home, instruction.address)
    };
    match home {
        Some((module, section)) if module == store.identity => {
            Ok(store.module().sections[section].place(address))
        }
        _ => Err(Fault::new(
            ErrorKind::NotFound,
            format!("{} is not of this module", object.repr()?),
        )
        .into()),
    }
}

#[pymethods]
impl Function {
    /// Its symbol's name, if it has one.
    #[getter]
    fn name(&self) -> Option<&str> {
        self.model().name
    }

    /// The C++ name that its symbol stands for, or else that symbol's.
    #[getter]
    fn demangled_name(&self) -> Option<String> {
        self.name().map(|name| demangle(name).into())
    }

    /// Where it starts. Each section of a cubin starts at 0.
    #[getter]
    fn address(&self) -> u64 {
        self.extent.addresses.start
    }

    /// In bytes.
    #[getter]
    fn size(&self) -> u64 {
        self.extent.size()
    }

    /// Whether a launch starts it, and not a call.
    #[getter]
    fn is_kernel(&self) -> bool {
        self.model().is_kernel()
    }

    /// The chip, in the wave size of this function.
    #[getter]
    fn target(&self) -> Target {
        Target(self.model().target())
    }

    /// A new iterator over its instructions.
    #[getter]
    fn instructions(&self) -> Instructions {
        self.extent.instructions()
    }

    /// Its basic blocks, in the order of their addresses.
    fn blocks(&self, py: Python) -> Result<Vec<Block>> {
        Ok(self.analysis(py)?.blocks(&self.extent))
    }

    /// The registers of `file` that hold a value that may yet be read, before an instruction, a block or an address.
    fn live_registers(&self, place: &Bound<PyAny>, file: &str) -> PyResult<Registers> {
        let (analysis, index) = self.analysis_at(place)?;
        let live = Vec::from_iter(analysis.live().before(index).of(register_file(file)?));
        Ok(Registers(Box::new(live.into_iter())))
    }

    /// The registers of `file` that code before an instruction, a block or an address may overwrite, lowest first.
    ///
    /// They go on past those that the kernel declares, up to the chip's last. An edit that names such a one raises that count, or is refused.
    fn free_registers(&self, place: &Bound<PyAny>, file: &str) -> PyResult<Registers> {
        let (analysis, index) = self.analysis_at(place)?;
        Ok(Registers(Box::new(analysis.live().free(index, register_file(file)?))))
    }

    fn __bytes__(&self) -> &[u8] {
        self.extent
            .store
            .module()
            .bytes_at(self.extent.start(), self.size() as usize)
            .unwrap_or_default()
    }

    fn __repr__(&self) -> String {
        let (kind, name) =
            (if self.is_kernel() { "kernel" } else { "function" }, self.name().unwrap_or_default());
        format!(
            "<Function {}: a {kind} of {} bytes at {:#x}>",
            name.escape_debug(),
            self.size(),
            self.address()
        )
    }
}
