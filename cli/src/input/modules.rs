//! The code objects, cubins or raw code of a file.

use anyhow::{Context, Result, ensure};
use gpuisa_program::model::{Format, Module, Place};
use gpuisa_program::object::{self, Choice, Options};

use super::File;
use crate::options::TargetOptions;
use crate::{diagnostic, info};

/// Calls `visit` with each that `--target` chooses, and its title if it is in a container.
pub fn each(
    file: &File,
    options: &TargetOptions,
    mut visit: impl FnMut(&Module, Option<&str>) -> Result<()>,
) -> Result<()> {
    let (cannot_use, options) = (|| format!("cannot use {}", file.name), options.library()?);
    if !object::is_container(&file.bytes) {
        return visit(&lone(file, options)?, None);
    }
    let choice = Choice::new(&file.bytes, options.target).with_context(cannot_use)?;
    choice.visit(|member| {
        let title = info::title(member);
        let module = member.bytes().and_then(|bytes| Module::read(bytes, as_stated(options)));
        visit(&module.context(title.clone()).with_context(cannot_use)?, Some(&title))
    })?;
    choice.passed_over().inspect(|others| diagnostic::note(format_args!("passed over {others}")));
    Ok(())
}

/// The file, with what `edit` makes of the one that `--target` chooses.
pub fn edit(
    file: &File,
    options: &TargetOptions,
    mut edit: impl FnMut(&Module) -> Result<Vec<u8>>,
) -> Result<Vec<u8>> {
    let (cannot_patch, options) = (|| format!("cannot patch {}", file.name), options.library()?);
    if !object::is_container(&file.bytes) {
        return edit(&lone(file, options)?);
    }
    let choice = Choice::new(&file.bytes, options.target).with_context(cannot_patch)?;
    ensure!(
        choice.count() == 1,
        "{}: it has {} code objects: choose one with --target",
        cannot_patch(),
        choice.count()
    );
    let mut edited = Vec::new();
    choice.visit(|member| {
        let new =
            edit(&Module::read(member.bytes()?, as_stated(options)).with_context(cannot_patch)?)?;
        edited = object::replace(&file.bytes, member.index, &new).with_context(cannot_patch)?;
        anyhow::Ok(())
    })?;
    Ok(edited)
}

/// In a container, `--target` chooses and does not overrule.
fn as_stated(mut options: Options) -> Options {
    options.target = None;
    options
}

fn lone(file: &File, options: Options) -> Result<Module<'_>> {
    let module =
        Module::read(&file.bytes, options).with_context(|| format!("cannot use {}", file.name))?;
    if let Some(stated) =
        module.stated_target.filter(|stated| stated.name() != module.target.name())
    {
        diagnostic::warning(format_args!(
            "the file is for {stated}, but is read as {}",
            module.target
        ));
    }
    let is_text = |byte: &u8| byte.is_ascii_graphic() || byte.is_ascii_whitespace();
    if module.format == Format::Raw && file.bytes.len() >= 8 && file.bytes.iter().all(is_text) {
        diagnostic::warning(format_args!(
            "{} looks like text: give --hex or --words if so",
            file.name
        ));
    }
    Ok(module)
}

/// Names `place` as a listing's comments have it.
pub fn describe(module: &Module, Place { section, address }: Place) -> String {
    match &module.sections[section].name {
        Some(name) => format!("address {address:#x} of {}", name.escape_debug()),
        None => format!("offset {address:#x}"),
    }
}
