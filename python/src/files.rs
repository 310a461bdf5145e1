//! New code and new files, from text or from an assembler's bytes.

use std::collections::BTreeMap;
use std::path::PathBuf;

use gpuisa::text::Symbol;
use gpuisa_program::model::{self, Module, Unit};
use gpuisa_program::source::{self, Output, Setting};
use pyo3::exceptions::PyValueError;
use pyo3::prelude::*;
use pyo3::types::PyMapping;

use crate::fault::{Result, limited, remarks, warn};
use crate::input::{self, File};
use crate::operand::Register;
use crate::target::Target;

fn output(format: &str) -> PyResult<Output> {
    match format {
        "raw" => Ok(Output::Raw),
        "object" => Ok(Output::Object),
        "loadable" => Ok(Output::Loadable),
        _ => Err(PyValueError::new_err(format!(
            "the format is 'raw', 'object' or 'loadable', and not {format:?}"
        ))),
    }
}

/// What `gpuisa asm` makes of a text, which is a string, bytes or a `Path`. The target may be `None` if it states one.
///
/// `format` is "raw", "object" or "loadable". `fix` adds the waits, no-ops and control bits that the code lacks; without
/// it, a loadable file's hazards are warnings. `symbols` have their values before the first line. A text reads other
/// files only if it is one itself, or if `include` lists folders.
#[pyfunction]
#[pyo3(signature = (target, text, *, format = "raw", fix = false, symbols = None, include = None))]
pub fn assemble(
    target: Option<Target>,
    text: &Bound<PyAny>,
    format: &str,
    fix: bool,
    symbols: Option<BTreeMap<String, i64>>,
    include: Option<Vec<PathBuf>>,
) -> PyResult<Vec<u8>> {
    let (file, output) = (File::of_text(text)?, output(format)?);
    let (bytes, warnings) = text.py().detach(|| -> Result<_> {
        let (source, definitions) = (file.source(), Vec::from_iter(symbols.into_iter().flatten()));
        let includer = |name: &str, from: &str| {
            let folders = include.as_deref().or(file.name.as_ref().map(|_| &[][..]));
            let path = folders.and_then(|folders| gpuisa_cli::included_file(name, from, folders));
            let path = path.ok_or_else(|| {
                format!("there is no file `{name}`: name its folder in `include`")
            })?;
            let bytes =
                std::fs::read(&path).map_err(|why| format!("cannot read `{name}`: {why}"))?;
            Ok((path.display().to_string(), bytes))
        };
        let mut setting = Setting::for_file(Target::options(target), output);
        setting.includer = Some(&includer);
        setting.definitions = &definitions;
        let mut assembly = source::assemble(&source, setting)?.judged()?;
        let mut warnings = remarks(&source, &std::mem::take(&mut assembly.diagnostics));
        let mut built = assembly.build(&source, setting)?;
        let (hazards, more) = built.mend_or_warn(fix)?;
        warnings.extend(remarks(&source, &hazards).into_iter().chain(more));
        Ok((built.bytes, warnings))
    })?;
    warn(text.py(), warnings)?;
    Ok(bytes)
}

/// What cannot be worked out from a kernel's code. A parameter is its size in bytes, or that and its alignment.
#[pyclass(module = "gpuisa", frozen)]
pub struct Declaration(model::Declaration);

#[derive(FromPyObject)]
enum Parameter {
    #[pyo3(annotation = "int")]
    Size(u32),
    #[pyo3(annotation = "tuple[int, int]")]
    Aligned(u32, u32),
}

#[derive(IntoPyObject)]
enum Start {
    Register(Register),
    Number(i64),
}

#[pymethods]
impl Declaration {
    #[new]
    #[pyo3(signature = (name, parameters = Vec::new(), *, shared_memory = 0, stack = 0, max_threads = None))]
    fn new(
        name: String,
        parameters: Vec<Parameter>,
        shared_memory: u32,
        stack: u32,
        max_threads: Option<u32>,
    ) -> Self {
        let mut plain = model::Declaration::new(name).shared_memory(shared_memory).stack(stack);
        plain.max_threads = max_threads;
        Self(parameters.into_iter().fold(plain, |kernel, parameter| match parameter {
            Parameter::Size(size) => kernel.parameter(size),
            Parameter::Aligned(size, alignment) => kernel.aligned_parameter(size, alignment),
        }))
    }

    /// The name that a launch finds it by.
    #[getter]
    fn name(&self) -> &str {
        &self.0.name
    }

    /// The register or the number that a name of text stands for in it: ".kernarg_ptr", ".param.0", ".workitem_id.x".
    fn start(&self, target: Target, name: &str) -> Result<Start> {
        Ok(match self.0.start(target.0, name)? {
            Symbol::Register(register) => Start::Register(Register(register)),
            Symbol::Constant(number) => Start::Number(number),
            _ => unreachable!("a kernel starts with no address"),
        })
    }

    fn __repr__(&self) -> String {
        let sizes = Vec::from_iter(self.0.parameters.iter().map(|it| it.size));
        format!("<Declaration {}: parameters of {sizes:?} bytes>", self.name().escape_debug())
    }
}

/// The file for `hipModuleLoadData` or `cuModuleLoadData`, from a mapping of declarations to their code.
///
/// Registers are counted from the code, and its hazards are warnings. The format "object" is AMD's, for a linker.
#[pyfunction]
#[pyo3(signature = (target, kernels, *, format = "loadable"))]
pub fn make_file(target: Target, kernels: &Bound<PyMapping>, format: &str) -> PyResult<Vec<u8>> {
    let (py, output, mut all) = (kernels.py(), output(format)?, Vec::new());
    for pair in kernels.items()? {
        let (declaration, code): (Bound<Declaration>, Bound<PyAny>) = pair.extract()?;
        all.push((declaration.get().0.clone(), input::bytes(&code)?));
    }
    let (file, findings) = py.detach(|| -> Result<_> {
        let mut unit = Unit::new(target.0);
        all.iter().try_for_each(|(declaration, code)| unit.add_kernel(declaration, code))?;
        let file = output.write(&unit)?;
        let findings = Module::read(&file, Target::options(Some(target)))?.hazards()?;
        Ok((file, findings))
    })?;
    warn(py, limited(&findings, ToString::to_string))?;
    Ok(file)
}
