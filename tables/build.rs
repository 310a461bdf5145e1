//! Compiles `spec/` into const tables for the families that the features select.

use std::path::{Path, PathBuf};
use std::{env, fs, process::ExitCode};

fn main() -> ExitCode {
    println!("cargo::rerun-if-changed=spec");
    match compile() {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn compile() -> Result<(), Box<dyn std::error::Error>> {
    let features = env::var("CARGO_CFG_FEATURE").unwrap_or_default();
    let features: Vec<&str> = features.split(',').collect();
    let out = PathBuf::from(env::var("OUT_DIR")?);
    for (name, code) in gpuisa_spec_compiler::compile(Path::new("spec"), &features)? {
        fs::write(out.join(name), code)?;
    }
    Ok(())
}
