//! Parses and checks `spec/`, and compiles it into the Rust source of `gpuisa-tables`.

#![forbid(unsafe_code)]

pub mod amd;
mod cubin;
mod emit;
mod fast;
mod hash;
mod names;
pub mod numbers;
pub mod sass;
mod shared;
pub mod source;
mod symbols;
#[allow(missing_docs, reason = "an included file cannot open with its own")]
pub mod tag;
pub mod targets;

use std::path::Path;

pub use shared::Shared;
use source::{Result, Sources};

/// Compiles the spec in `folder` for these Cargo features, into file names and their Rust source.
pub fn compile(folder: &Path, features: &[&str]) -> Result<Vec<(&'static str, String)>> {
    let shared = Shared::parse(Sources::read(folder)?)?;
    let [amd, amd_fast, amd_hazards, amd_reference] = amd::compile(&shared, features)?;
    let [sass, sass_fast, sass_reference] = sass::compile(&shared, features)?;
    Ok(vec![
        ("hash.rs", include_str!("hash.rs").to_owned()),
        ("tag.rs", include_str!("tag.rs").to_owned()),
        ("shared.rs", shared.numbers.emit() + &shared.targets.emit(features)),
        ("amd.rs", amd),
        ("amd_fast.rs", amd_fast),
        ("amd_hazards.rs", amd_hazards),
        ("sass.rs", sass),
        ("sass_fast.rs", sass_fast),
        ("reference.rs", shared.targets.emit_isa_names() + &amd_reference + &sass_reference),
        ("cubin.rs", cubin::compile(&shared, features)?),
        ("symbols.rs", symbols::compile(&shared, features)?),
    ])
}
