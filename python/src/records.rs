//! To and from the data classes of `gpuisa._records`.

use gpuisa::inspect::MemoryAccess;
use gpuisa::sass::Control;
use gpuisa_program::model::{Argument, Kernel};
use pyo3::call::PyCallArgs;
use pyo3::prelude::*;
use pyo3::types::PyTuple;

use crate::fault::snake_case;
use crate::target::Target;

pub type Record<'py> = PyResult<Bound<'py, PyAny>>;

pub fn new<'py>(py: Python<'py>, class: &str, fields: impl PyCallArgs<'py>) -> Record<'py> {
    py.import("gpuisa._records")?.getattr(class)?.call1(fields)
}

pub fn kernel<'py>(py: Python<'py>, kernel: &Kernel) -> Record<'py> {
    let argument =
        |it: &Argument| new(py, "Argument", (it.offset, it.size, &it.name, &it.type_name));
    let arguments = kernel.arguments.iter().map(argument).collect::<PyResult<Vec<_>>>()?;
    let fields = (
        &kernel.name,
        Target(kernel.target),
        kernel.code_size,
        kernel.registers,
        kernel.accumulation_registers,
        kernel.scalar_registers,
        kernel.shared_memory,
        kernel.scratch,
        kernel.arguments_size,
        PyTuple::new(py, arguments)?,
    );
    new(py, "Kernel", fields)
}

pub fn memory(py: Python, access: MemoryAccess) -> Record {
    let MemoryAccess { operation, space, other_end, .. } = access;
    new(py, "MemoryAccess", (snake_case(operation), snake_case(space), other_end.map(snake_case)))
}

pub fn control(py: Python, it: Control) -> Record {
    let fields = (it.stall(), it.yields(), it.write_barrier(), it.read_barrier(), it.wait_mask());
    new(py, "Control", fields)
}

pub fn control_from(record: &Bound<PyAny>) -> PyResult<Control> {
    Ok(Control::stalling(record.getattr("stall")?.extract()?)
        .with_yield(record.getattr("yields")?.is_truthy()?)
        .with_write_barrier(record.getattr("write_barrier")?.extract()?)
        .with_read_barrier(record.getattr("read_barrier")?.extract()?)
        .with_wait_mask(record.getattr("wait_mask")?.extract()?))
}
