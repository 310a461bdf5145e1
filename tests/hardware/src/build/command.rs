//! The `gpuisa` command, as a tuner uses it.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use gpuisa::Target;
use gpuisa_probe::tools::{run, scratch_file};

pub struct Gpuisa(pub PathBuf);

impl Gpuisa {
    pub fn list(&self, cubin: &Path) -> Result<String> {
        Ok(String::from_utf8(run(Command::new(&self.0).args(["dis", "--exact"]).arg(cubin))?)?)
    }

    pub fn assemble(&self, text: &str, target: Target, cubin: &Path) -> Result<()> {
        let (mut asm, text) = (Command::new(&self.0), scratch_file(text)?);
        run(asm.args(["asm", "--target", target.name(), "-o"]).arg(cubin).arg(text.path()))
            .map(drop)
    }

    pub fn patch(&self, cubin: &Path, listing: &str, flags: &[&str], patched: &Path) -> Result<()> {
        let (mut patch, listing) = (Command::new(&self.0), scratch_file(listing)?);
        patch.arg("patch").arg(cubin).args(flags).arg("--listing").arg(listing.path());
        run(patch.arg("-o").arg(patched)).map(drop)
    }
}
