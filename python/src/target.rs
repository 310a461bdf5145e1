//! Chips.

use gpuisa::{ErrorKind, WaveSize};
use gpuisa_program::object::Options;
use gpuisa_program::source::target_named;
use pyo3::prelude::*;

use crate::fault::{Fault, snake_case};
use crate::names::Opcodes;

/// A chip and its wave size. Its name alone serves wherever one is wanted.
#[pyclass(module = "gpuisa", frozen, eq, hash)]
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Target(pub gpuisa::Target);

impl FromPyObject<'_, '_> for Target {
    type Error = PyErr;

    fn extract(object: Borrowed<PyAny>) -> PyResult<Self> {
        match object.cast::<Self>() {
            Ok(target) => Ok(*target.get()),
            Err(_) => Self::new(&object.extract::<String>()?, None),
        }
    }
}

impl Target {
    /// How to read code for `target`, whose wave size counts where the input states none.
    pub fn options(target: Option<Self>) -> Options {
        let mut options = Options::of(target.map(|it| it.0));
        options.wave64 = target.is_some_and(|it| !it.has_default_wave_size());
        options
    }

    fn has_default_wave_size(self) -> bool {
        let narrow = self.0.with_wave_size(WaveSize::Wave32);
        self.0.wave_size() == narrow.unwrap_or(self.0).wave_size()
    }
}

#[pymethods]
impl Target {
    #[new]
    #[pyo3(signature = (name, wave_size = None))]
    fn new(name: &str, wave_size: Option<u32>) -> PyResult<Self> {
        let unknown = |why| Fault::new(ErrorKind::UnknownTarget, why);
        let target = target_named(name).map_err(unknown)?;
        let size = match wave_size {
            None => return Ok(Self(target)),
            Some(32) => WaveSize::Wave32,
            Some(64) => WaveSize::Wave64,
            Some(_) => return Err(unknown("a wave has 32 or 64 lanes".into()).into()),
        };
        Ok(Self(target.with_wave_size(size).map_err(Box::<Fault>::from)?))
    }

    /// The chip's name, without settings such as `:xnack+`.
    #[getter]
    fn name(&self) -> &'static str {
        self.0.name()
    }

    /// "amd" or "nvidia".
    #[getter]
    fn vendor(&self) -> String {
        snake_case(self.0.vendor())
    }

    /// The lanes of a wave or a warp.
    #[getter]
    fn wave_size(&self) -> u32 {
        self.0.wave_size().lanes()
    }

    /// Whether it has this instruction, by its own name for it or another generation's. A name has no dots.
    fn supports(&self, mnemonic: &str) -> bool {
        Opcodes::of(self.0).get(mnemonic).is_ok_and(|opcode| self.0.supports(opcode))
    }

    fn __getnewargs__(&self) -> (String, u32) {
        (self.__str__(), self.wave_size())
    }

    fn __str__(&self) -> String {
        self.0.to_string()
    }

    fn __repr__(&self) -> String {
        let size = if self.has_default_wave_size() { "" } else { ", wave_size=64" };
        format!("Target('{}'{size})", self.0)
    }
}

/// Every chip.
#[pyfunction]
pub fn targets() -> Vec<Target> {
    gpuisa::Target::all().map(Target).collect()
}
