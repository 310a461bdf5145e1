//! Going through instructions.

use std::ops::Range;
use std::sync::Arc;

use gpuisa_program::model::{Part, Place};
use pyo3::prelude::*;

use crate::fault::{Fault, Result};
use crate::input;
use crate::instruction::Instruction;
use crate::store::Store;
use crate::target::Target;

/// Some of the addresses of a section of code.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Extent {
    pub store: Arc<Store>,
    pub section: usize,
    pub addresses: Range<u64>,
}

impl Extent {
    pub fn start(&self) -> Place {
        self.store.module().sections[self.section].place(self.addresses.start)
    }

    pub fn size(&self) -> u64 {
        self.addresses.end - self.addresses.start
    }

    pub fn instructions(&self) -> Instructions {
        Instructions { rest: self.clone(), base: None }
    }
}

/// An iterator over instructions. At bytes that are none it raises `Error`, and can then go on behind them.
#[pyclass(module = "gpuisa")]
pub struct Instructions {
    rest: Extent,
    /// Where code starts that is in no module.
    base: Option<u64>,
}

#[pymethods]
impl Instructions {
    fn __iter__(this: PyRef<Self>) -> PyRef<Self> {
        this
    }

    fn __next__(&mut self) -> Result<Option<Instruction>> {
        let Extent { store, section, addresses } = &mut self.rest;
        let (module, home) = (store.module(), (store.identity, *section));
        let section = &module.sections[*section];
        while let Some(part) = section.part_at(addresses.start).filter(|_| !addresses.is_empty()) {
            let code = &part.code[(addresses.start - part.address) as usize..];
            let item = Part::new(part.target, addresses.start, code).items().next();
            let Some(item) = item.filter(|_| !part.is_data) else {
                addresses.start = part.end().max(addresses.start + 1);
                continue;
            };
            addresses.start = item.end();
            let address = item.address.wrapping_add(self.base.unwrap_or(0));
            let instruction = item.decoded.map_err(|error| {
                Box::<Fault>::from(error).at(address, module.describe(section.place(address)))
            })?;
            return Ok(Some(Instruction {
                instruction,
                address,
                home: self.base.is_none().then_some(home),
            }));
        }
        Ok(None)
    }
}

/// Goes through raw code that starts at `address`.
#[pyfunction]
#[pyo3(signature = (target, code, address = 0))]
pub fn instructions(target: Target, code: &Bound<PyAny>, address: u64) -> PyResult<Instructions> {
    let code = input::bytes(code)?;
    let (addresses, store) = (0..code.len() as u64, Arc::new(Store::raw(code, target.0)));
    Ok(Instructions { rest: Extent { store, section: 0, addresses }, base: Some(address) })
}
