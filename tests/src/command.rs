//! The `gpuisa` command, built as users build it.

use std::path::PathBuf;
use std::process::Command;

use anyhow::Result;
use gpuisa_probe::tools;

/// The path of the release binary, after bringing it up to date. `GPUISA_COMMAND` names another to test.
pub fn build() -> Result<PathBuf> {
    if let Some(path) = std::env::var_os("GPUISA_COMMAND") {
        return Ok(std::path::absolute(path)?);
    }
    let mut cargo = Command::new(env!("CARGO"));
    cargo.args(["build", "--quiet", "--release", "--target-dir=target"]);
    tools::run(cargo.current_dir(tools::workspace()))?;
    Ok(tools::workspace().join("target/release/gpuisa"))
}
