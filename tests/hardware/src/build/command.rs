//! The `gpuisa` command and the example tools, as a tuner uses them.

use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use gpuisa::Target;
use gpuisa_hardware::{COUNTERS, KERNEL};
use gpuisa_probe::tools::{run, scratch_file, workspace};

/// By the Python that has its package.
pub struct Gpuisa(pub PathBuf);

impl Gpuisa {
    fn command(&self) -> Command {
        Command::new(self.0.with_file_name("gpuisa"))
    }

    fn example(&self, name: &str) -> Command {
        let mut python = Command::new(&self.0);
        python.arg(workspace().join("examples/python").join(name));
        python
    }

    pub fn generate(&self, size: u32, target: Target, cubin: &Path) -> Result<()> {
        let arguments = ["--name", KERNEL.to_str()?, target.name(), &size.to_string()];
        run(self.example("generate.py").args(arguments).arg(cubin)).map(drop)
    }

    /// Gives the number of counters.
    pub fn profile(&self, cubin: &Path) -> Result<usize> {
        let mut profiler = self.example("profile_blocks.py");
        let places = run(profiler.arg(cubin).arg(COUNTERS.to_string()).arg(cubin))?;
        Ok(String::from_utf8(places)?.lines().count())
    }

    pub fn list(&self, cubin: &Path) -> Result<String> {
        Ok(String::from_utf8(run(self.command().args(["dis", "--exact"]).arg(cubin))?)?)
    }

    pub fn assemble(&self, text: &str, target: Target, cubin: &Path) -> Result<()> {
        let (mut asm, text) = (self.command(), scratch_file(text)?);
        run(asm.args(["asm", "--target", target.name(), "-o"]).arg(cubin).arg(text.path()))
            .map(drop)
    }

    pub fn patch(&self, cubin: &Path, listing: &str, flags: &[&str], patched: &Path) -> Result<()> {
        let (mut patch, listing) = (self.command(), scratch_file(listing)?);
        patch.arg("patch").arg(cubin).args(flags).arg("--listing").arg(listing.path());
        run(patch.arg("-o").arg(patched)).map(drop)
    }
}
