//! One code object, cubin or run of raw code.

use std::sync::Arc;

use gpuisa::text::Style;
use gpuisa_program::hazards::{Finding, Site};
use gpuisa_program::model::Format;
use gpuisa_program::source::Listing;
use pyo3::prelude::*;
use pyo3::sync::PyOnceLock;
use pyo3::types::{PyDict, PyMapping, PyMappingProxy};

use crate::edit::{self, Edits, Verb};
use crate::fault::{Fault, Result, snake_case, warn};
use crate::flow::Flows;
use crate::function::Function;
use crate::instruction::Instruction;
use crate::operand::Register;
use crate::records::{self, Record};
use crate::store::Store;
use crate::target::Target;

/// One code object, cubin or run of raw code. It never changes: `edit` gives a new one.
#[pyclass(module = "gpuisa", frozen)]
pub struct Module {
    pub store: Arc<Store>,
    /// Its place among all that its file holds, as `gpuisa info` counts.
    #[pyo3(get)]
    pub index: usize,
    /// What the containers around it call it. It may be empty, and is not fit for a path.
    #[pyo3(get)]
    name: String,
    /// What the edit that made it has done beside what was asked, such as raising a kernel's registers.
    #[pyo3(get)]
    notes: Vec<String>,
    /// What its file has, before any edit.
    pub original: Arc<Store>,
    functions: PyOnceLock<Py<PyMappingProxy>>,
    kernels: PyOnceLock<Py<PyMappingProxy>>,
}

impl Module {
    pub fn new(store: Store, index: usize, name: String) -> Self {
        let (functions, kernels) = (PyOnceLock::new(), PyOnceLock::new());
        let store = Arc::new(store);
        Self { original: store.clone(), store, index, name, notes: Vec::new(), functions, kernels }
    }

    fn finding<'py>(&self, py: Python<'py>, finding: &Finding) -> Record<'py> {
        let instruction = |site: &Site| Instruction {
            instruction: site.instruction,
            address: site.place.address,
            home: Some((self.store.identity, site.place.section)),
        };
        let Finding { hazard, consumer, producer, advice, .. } = finding;
        let fields = (
            &consumer.function,
            consumer.place.address,
            hazard.kind.name(),
            finding.to_string(),
            hazard.register.map(Register),
            instruction(consumer),
            producer.as_ref().map(instruction),
            advice,
        );
        records::new(py, "Finding", fields)
    }
}

/// Makes a mapping when it is first wanted.
fn cached<'a>(
    py: Python,
    cache: &'a PyOnceLock<Py<PyMappingProxy>>,
    fill: impl FnOnce(&Bound<PyDict>) -> PyResult<()>,
) -> PyResult<&'a Py<PyMappingProxy>> {
    cache.get_or_try_init(py, || {
        let all = PyDict::new(py);
        fill(&all).map(|()| PyMappingProxy::new(py, all.as_mapping()).unbind())
    })
}

/// No value takes the place of another that has its name.
fn add<'py>(all: &Bound<'py, PyDict>, name: &str, value: impl IntoPyObject<'py>) -> PyResult<()> {
    let mut key = name.to_string();
    while all.contains(&key)? {
        key = format!("{key}@{}", all.len());
    }
    all.set_item(key, value)
}

#[pymethods]
impl Module {
    /// The chip that it is for.
    #[getter]
    fn target(&self) -> Target {
        Target(self.store.module().target)
    }

    /// "raw", "relocatable", "linked" or "cubin".
    #[getter]
    fn format(&self) -> String {
        snake_case(self.store.module().format)
    }

    /// Its functions by name, in the order of the code.
    ///
    /// Code without a name goes by its place, such as "0x0". A name that is taken gets "@" and the function's index.
    #[getter]
    fn functions(&self, py: Python) -> PyResult<&Py<PyMappingProxy>> {
        cached(py, &self.functions, |all| {
            let (module, flows) = (self.store.module(), Arc::new(Flows::new(self.store.clone())));
            module.functions().try_for_each(|model| {
                let function = Function::new(&self.store, &flows, model);
                let name =
                    model.name.map_or_else(|| module.describe(function.extent.start()), Into::into);
                add(all, &name, function)
            })
        })
    }

    /// The resources and arguments of its kernels, by name.
    #[getter]
    fn kernels(&self, py: Python) -> PyResult<&Py<PyMappingProxy>> {
        cached(py, &self.kernels, |all| {
            let kernels =
                py.detach(|| self.store.module().kernels()).map_err(Box::<Fault>::from)?;
            kernels.iter().try_for_each(|it| add(all, &it.name, records::kernel(py, it)?))
        })
    }

    /// Each missing wait, wait state, barrier and stall. Cache flushes, fences and asynchronous groups are not checked.
    fn hazards<'py>(&self, py: Python<'py>) -> PyResult<Vec<Bound<'py, PyAny>>> {
        let findings = py.detach(|| self.store.module().hazards()).map_err(Box::<Fault>::from)?;
        findings.iter().map(|finding| self.finding(py, finding)).collect()
    }

    /// What `gpuisa dis` prints with the options of these names.
    #[pyo3(signature = (function = None, *, exact = false, bare = false, demangle = false, lines = false, live = false))]
    #[expect(clippy::too_many_arguments, reason = "they are keywords")]
    fn listing(
        &self,
        py: Python,
        function: Option<&str>,
        exact: bool,
        bare: bool,
        demangle: bool,
        lines: bool,
        live: bool,
    ) -> Result<String> {
        let (module, mut listing, mut text) = (self.store.module(), Listing::default(), Vec::new());
        listing.style = if exact { Style::Exact } else { Style::Vendor };
        (listing.is_bare, listing.demangles) = (bare, demangle);
        (listing.has_source_lines, listing.has_live_counts) = (lines, live);
        py.detach(|| {
            let functions = function.map(|name| module.find_functions(name)).transpose()?;
            listing.write(module, functions.as_deref(), |lines, _| {
                text.extend(lines);
                Ok::<_, Box<Fault>>(())
            })?;
            Ok(String::from_utf8_lossy(&text).into())
        })
    }

    /// A new module with these edits, whose references and resources are kept true.
    ///
    /// `replace`, `before` and `after` map places of this module to code. A place is an instruction, an address
    /// or "symbol+offset", and for `before` also a block or a function. Code is text, bytes, an instruction or a list of
    /// those last, and "" removes one. `listing` is an edited listing.
    /// An edit that adds a hazard is refused, unless `fix` mends it or `allow_hazards` is given.
    #[pyo3(signature = (*, replace = None, before = None, after = None, listing = None, fix = false, allow_hazards = false))]
    #[expect(clippy::too_many_arguments, reason = "they are keywords")]
    fn edit(
        &self,
        py: Python,
        replace: Option<&Bound<PyMapping>>,
        before: Option<&Bound<PyMapping>>,
        after: Option<&Bound<PyMapping>>,
        listing: Option<&Bound<PyAny>>,
        fix: bool,
        allow_hazards: bool,
    ) -> PyResult<Self> {
        let (mut edits, on_hazards) =
            (Edits::new(&self.store, listing)?, edit::on_hazards(fix, allow_hazards)?);
        edits.add(Verb::Replace, replace)?;
        edits.add(Verb::Before, before)?;
        edits.add(Verb::After, after)?;
        let (store, notes, warnings) = py.detach(|| -> Result<_> {
            let ((rewritten, warnings), old) = (edits.make(on_hazards)?, self.store.module());
            let store = match old.format {
                Format::Raw => Store::raw(rewritten.bytes, old.target),
                _ => Store::read(rewritten.bytes, self.store.options)?,
            };
            Ok((store, rewritten.notes, warnings))
        })?;
        warn(py, warnings)?;
        Ok(Self {
            notes,
            original: self.original.clone(),
            ..Self::new(store, self.index, self.name.clone())
        })
    }

    /// Its file.
    fn to_bytes(&self) -> &[u8] {
        self.store.module().bytes
    }

    fn __bytes__(&self) -> &[u8] {
        self.to_bytes()
    }

    fn __repr__(&self) -> String {
        let (module, count) = (self.store.module(), self.store.module().functions().count());
        let plural = if count == 1 { "" } else { "s" };
        format!(
            "<Module {} for {}: {count} function{plural}, {} bytes>",
            self.index,
            module.target,
            module.bytes.len()
        )
    }
}
