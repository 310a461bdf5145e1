//! The modules of a file, in any container.

use std::sync::{Mutex, mpsc};
use std::thread;

use gpuisa_program::ErrorKind;
use gpuisa_program::object::{self, Choice, Options};
use gpuisa_program::source::text::is_text;
use pyo3::prelude::*;

use crate::fault::{Fault, Result, warn};
use crate::input::File;
use crate::module::Module;
use crate::store::Store;
use crate::target::Target;

fn read(object: &Bound<PyAny>) -> PyResult<File> {
    let file = File::read(object)?;
    let text = file.name.as_ref().filter(|_| !file.bytes.is_empty() && is_text(&file.bytes));
    warn(object.py(), text.map(|name| format!("{name} looks like text, which `assemble` reads")))?;
    Ok(file)
}

/// Calls `take` with each module that `options` choose, until it fails.
fn each(
    file: File,
    mut options: Options,
    mut take: impl FnMut(Module) -> Result<()>,
) -> Result<()> {
    let File { name, bytes } = file;
    let visit = || {
        // A target overrules no file that states one which gpuisa knows.
        let states_target = || Choice::new(&bytes, None).is_ok();
        if !object::is_container(&bytes) && (options.target.is_none() || !states_target()) {
            return take(Module::new(Store::read(bytes, options)?, 0, String::new()));
        }
        Choice::new(&bytes, options.target.take())?.visit(|member| {
            let store =
                member.bytes().map_err(Into::into).and_then(|it| Store::read(it.into(), options));
            take(Module::new(store?, member.index, member.name.clone()))
        })
    };
    visit().map_err(|fault| fault.in_file(name.as_deref()))
}

/// Each code object or cubin of a file: a path, an open file or bytes.
///
/// It may be a library, an archive, a bundle or a fat binary, in which `target` chooses. Raw code needs a `target`.
/// PTX, bitcode and chips that gpuisa lacks are passed over.
#[pyfunction]
#[pyo3(signature = (file, target = None))]
pub fn open(py: Python, file: &Bound<PyAny>, target: Option<Target>) -> PyResult<Vec<Module>> {
    let (file, mut all) = (read(file)?, Vec::new());
    py.detach(|| {
        each(file, Target::options(target), |module| {
            all.push(module);
            Ok(())
        })
    })?;
    Ok(all)
}

/// An iterator over modules.
#[pyclass(module = "gpuisa", frozen)]
pub struct Modules(Mutex<mpsc::Receiver<Result<Module>>>);

/// As `open`, but it unpacks one module at a time, which suits a large library.
#[pyfunction]
#[pyo3(signature = (file, target = None))]
pub fn walk(file: &Bound<PyAny>, target: Option<Target>) -> PyResult<Modules> {
    let (file, (sender, receiver)) = (read(file)?, mpsc::sync_channel(0));
    // A walk through containers cannot be left and taken up again, so it waits on a thread of its own.
    thread::Builder::new().spawn(move || {
        let unwanted = |_| Fault::new(ErrorKind::NotFound, "the iterator is gone");
        let outcome =
            each(file, Target::options(target), |it| sender.send(Ok(it)).map_err(unwanted));
        _ = outcome.map_err(|fault| sender.send(Err(fault)));
    })?;
    Ok(Modules(Mutex::new(receiver)))
}

#[pymethods]
impl Modules {
    fn __iter__(this: PyRef<Self>) -> PyRef<Self> {
        this
    }

    fn __next__(&self, py: Python) -> Result<Option<Module>> {
        py.detach(|| self.0.lock().expect("no holder panics").recv().ok().transpose())
    }
}

/// The bytes of the `file` that `module` came from, with the module as it is now. Nothing is written to disk.
///
/// Inside a host's library nothing can move, so there it must fit.
#[pyfunction]
pub fn write_back(py: Python, file: &Bound<PyAny>, module: &Module) -> PyResult<Vec<u8>> {
    let File { name, bytes } = File::read(file)?;
    let written = py.detach(|| -> Result<_> {
        let mut is_its_own = false;
        object::visit(&bytes, |member| -> Result<()> {
            is_its_own |=
                member.index == module.index && member.bytes()? == module.original.module().bytes;
            Ok(())
        })?;
        if !is_its_own {
            return Err(Fault::new(
                ErrorKind::Refused,
                "the module was not opened from this file as it is now",
            ));
        }
        Ok(object::replace(&bytes, module.index, module.store.module().bytes)?)
    });
    Ok(written.map_err(|fault| fault.in_file(name.as_deref()))?)
}
