//! Bytes, texts and files, in the ways that Python holds them.

use std::path::PathBuf;

use gpuisa_program::source::text::Source;
use pyo3::prelude::*;
use pyo3::types::{PyBytes, PyMemoryView, PySlice, PyString};

/// A copy of the first `limit` bytes of a bytes-like object.
pub fn first_bytes(object: &Bound<PyAny>, limit: usize) -> PyResult<Vec<u8>> {
    if let Ok(bytes) = object.cast::<PyBytes>() {
        let bytes = bytes.as_bytes();
        return Ok(bytes[..bytes.len().min(limit)].into());
    }
    // The stable interface of Python 3.9 lends no buffers.
    let mut view = PyMemoryView::from(object)?.into_any();
    let size: isize = view.getattr("nbytes")?.extract()?;
    if size as usize > limit && view.getattr("c_contiguous")?.is_truthy()? {
        let start = PySlice::new(object.py(), 0, limit as isize, 1);
        view = view.call_method1("cast", ("B",))?.get_item(start)?;
    }
    first_bytes(&view.call_method0("tobytes")?, limit)
}

pub fn bytes(object: &Bound<PyAny>) -> PyResult<Vec<u8>> {
    first_bytes(object, usize::MAX)
}

/// Bytes, and the name of the file that they are from.
pub struct File {
    pub name: Option<String>,
    pub bytes: Vec<u8>,
}

impl File {
    /// Reads a path, an open file or a bytes-like object.
    pub fn read(object: &Bound<PyAny>) -> PyResult<Self> {
        if !object.is_instance_of::<PyString>() && !object.hasattr("__fspath__")? {
            // An `mmap` has `read` too, which would give only what is behind its position.
            let is_open_file = PyMemoryView::from(object).is_err() && object.hasattr("read")?;
            let content = if is_open_file { object.call_method0("read")? } else { object.clone() };
            let content = if content.is_instance_of::<PyString>() {
                content.call_method0("encode")?
            } else {
                content
            };
            return Ok(Self { name: None, bytes: bytes(&content)? });
        }
        let (py, path) = (object.py(), object.extract::<PathBuf>()?);
        // Python's own errors name the file.
        let content = py.import("pathlib")?.call_method1("Path", (object,))?;
        let content = content.call_method0("read_bytes")?;
        Ok(Self { name: Some(path.display().to_string()), bytes: bytes(&content)? })
    }

    /// The same, where a string is the text and not its path.
    pub fn of_text(object: &Bound<PyAny>) -> PyResult<Self> {
        match object.cast::<PyString>() {
            Ok(text) => Ok(Self { name: None, bytes: text.to_cow()?.into_owned().into() }),
            Err(_) => Self::read(object),
        }
    }

    pub fn source(&self) -> Source<'_> {
        Source::new(self.name.as_deref().unwrap_or("<text>"), &self.bytes)
    }
}
