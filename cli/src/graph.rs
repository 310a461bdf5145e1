//! `gpuisa graph`

use std::io::Write;

use anyhow::{Context, Result, anyhow, ensure};
use gpuisa::text::Style;
use gpuisa_program::ErrorKind;

use crate::input::{CodeOptions, modules};
use crate::options::TargetOptions;
use crate::output;

#[derive(clap::Args)]
#[command(after_long_help = "Example:
  gpuisa graph --function saxpy saxpy.hsaco | dot -Tsvg > saxpy.svg")]
pub struct Options {
    #[command(flatten)]
    code: CodeOptions,
    /// The function with this symbol or demangled name, or those that match a pattern with * and ? [default: the only one]
    #[arg(short, long, value_name = "NAME")]
    function: Option<String>,
    #[command(flatten)]
    target: TargetOptions,
}

pub fn run(options: &Options) -> Result<()> {
    let (file, printer) = (options.code.read()?, options.target.printer(Style::Vendor));
    let (mut drawings, mut not_found) = (Vec::new(), None);
    modules::each(&file, &options.target, |module, _| {
        let graphs = module.graphs()?;
        let mut functions =
            match options.function.as_deref().map(|name| module.find_functions(name)) {
                // Another code object may have it.
                Some(Err(error)) if error.kind() == ErrorKind::NotFound => {
                    not_found.get_or_insert(error);
                    Vec::new()
                }
                Some(found) => found?.into_iter().map(|it| graphs.around(it)).collect(),
                None => {
                    let count = drawings.len() + graphs.functions().len();
                    ensure!(count <= 1, "it has several functions: choose one with --function");
                    graphs.functions().to_vec()
                }
            };
        functions.dedup_by_key(|it| (it.section, it.address()));
        drawings.extend(functions.into_iter().map(|function| graphs.of(function).dot(printer)));
        Ok(())
    })?;
    if drawings.is_empty() {
        let error = not_found.map_or(anyhow!("it holds no code"), anyhow::Error::from);
        return Err(error).with_context(|| format!("cannot draw {}", file.name));
    }
    output::to_stdout(|out| Ok(out.write_all(drawings.concat().as_bytes())?))
}
