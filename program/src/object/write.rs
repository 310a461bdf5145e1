//! From a unit to the bytes of a file.

use std::collections::HashSet;

use gpuisa::Vendor;

use super::amd::write as amd;
use super::cubin;
use crate::Result;
use crate::error::{ensure, error};
use crate::model::Unit;

impl Unit {
    /// AMD's relocatable object, as llvm-mc writes it.
    pub fn to_object(&self) -> Result<Vec<u8>> {
        self.check_declarations()?;
        match self.target.vendor() {
            Vendor::Amd => amd::relocatable(&*amd::completed(self)?),
            _ => Err(error!(Unsupported, "SASS has no relocatable object: write a `.cubin`")),
        }
    }

    /// The file for `hipModuleLoadData` or `cuModuleLoadData`: a code object, or a cubin. What would
    /// keep it from loading or from running is [refused](crate::ErrorKind::Refused).
    pub fn to_loadable(&self) -> Result<Vec<u8>> {
        self.check_declarations()?;
        match self.target.vendor() {
            Vendor::Amd => amd::loadable(&*amd::completed(self)?),
            _ => cubin::write(self),
        }
    }

    fn check_declarations(&self) -> Result<()> {
        let mut names = HashSet::new();
        for kernel in &self.declared {
            let name = &kernel.declaration.name;
            ensure!(names.insert(name), Refused, "two kernels are named `{}`", name.escape_debug());
            kernel.declaration.validate(kernel.target)?;
        }
        Ok(())
    }
}
