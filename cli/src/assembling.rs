//! What `asm` and `mc` share: included files, and symbols from the command line.

use std::path::{Path, PathBuf};

use gpuisa::text::{Symbol, evaluate};
use gpuisa_program::source::is_name;

use crate::input::File;
use crate::output;

#[derive(clap::Args)]
pub struct TextOptions {
    /// Look for included files in DIR, after the current folder and before that of the including file
    #[arg(short = 'I', value_name = "DIR")]
    folders: Vec<PathBuf>,
    /// Give the symbol NAME a value
    #[arg(long = "defsym", value_name = "NAME=VALUE", value_parser = definition)]
    pub definitions: Vec<(String, i64)>,
}

impl TextOptions {
    /// Reads the file that the one called `from` includes as `name`. It must not be `output`.
    pub fn include(
        &self,
        name: &str,
        from: &str,
        output: Option<&Path>,
    ) -> Result<(String, Vec<u8>), String> {
        let lacking = || format!("there is no file `{name}`: name its folder with -I");
        let path = included_file(name, from, &self.folders).ok_or_else(lacking)?;
        let path = if path == Path::new("-") { "./-".into() } else { path };
        let spared = output.into_iter().try_for_each(|output| output::spare(&path, output));
        let file = spared.and_then(|()| File::read(&path)).map_err(|why| format!("{why:#}"))?;
        Ok((file.name, file.bytes))
    }
}

/// Finds what the file `from` includes as `name`: in the current folder, in `folders`, or beside `from`.
pub fn included_file(name: &str, from: &str, folders: &[PathBuf]) -> Option<PathBuf> {
    let folders = folders.iter().map(PathBuf::as_path).chain(Path::new(from).parent());
    let mut paths = [name.into()].into_iter().chain(folders.map(|folder| folder.join(name)));
    paths.find(|path: &PathBuf| path.is_file())
}

fn definition(text: &str) -> Result<(String, i64), &'static str> {
    let (name, value) =
        text.split_once('=').filter(|(name, _)| is_name(name)).ok_or("expected NAME=VALUE")?;
    match evaluate(value, &|_: &str| None) {
        Ok((Symbol::Constant(value), "")) => Ok((name.into(), value)),
        _ => Err("the value must be an integer"),
    }
}
