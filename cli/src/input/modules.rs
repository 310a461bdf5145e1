//! The code objects, cubins or raw code of a file.

use anyhow::{Context, Result, ensure};
use gpuisa_program::model::{Format, Module, Place};
use gpuisa_program::object::{self, Choice, Member, Options};
use gpuisa_program::source::text::is_text;

use super::File;
use crate::options::TargetOptions;
use crate::{diagnostic, info};

const MEMBERS_NAMED: usize = 8;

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
        visit(&read(member, options).with_context(cannot_use)?, Some(&info::title(member)))
    })?;
    info::note_passed_over(&choice);
    Ok(())
}

/// How plainly an edit is meant for a code object.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Fit {
    Not,
    ByNames,
    ByBytes,
}

/// The file, with what `edit` makes of one of them. In a container that is the `member`, or else the
/// one that fits best of those that `--target` chooses.
pub fn edit(
    file: &File,
    options: &TargetOptions,
    member: Option<usize>,
    fit: impl Fn(&Module) -> Fit,
    mut edit: impl FnMut(&Module) -> Result<Vec<u8>>,
) -> Result<Vec<u8>> {
    let (cannot_patch, options) = (|| format!("cannot patch {}", file.name), options.library()?);
    if !object::is_container(&file.bytes) && member.is_none_or(|index| index == 0) {
        return edit(&lone(file, options)?);
    }
    let choice = Choice::new(&file.bytes, options.target).with_context(cannot_patch)?;
    let index =
        member.map_or_else(|| best(&choice, options, fit), Ok).with_context(cannot_patch)?;
    let mut edited = None;
    choice.visit(|member| {
        if member.index == index {
            edited = Some(edit(&read(member, options).with_context(cannot_patch)?)?);
        }
        anyhow::Ok(())
    })?;
    let lacking =
        || format!("{}: `gpuisa info` shows no code object {index} there", cannot_patch());
    object::replace(&file.bytes, index, &edited.with_context(lacking)?).with_context(cannot_patch)
}

/// Where none fits, it is the first, whose error then tells why.
fn best(choice: &Choice, options: Options, fit: impl Fn(&Module) -> Fit) -> Result<usize> {
    let mut all = Vec::new();
    choice.visit(|member| {
        let fit = if choice.count() == 1 { Fit::ByNames } else { fit(&read(member, options)?) };
        all.push((fit, member.index, member.content.clone()));
        anyhow::Ok(())
    })?;
    let best = all.iter().map(|(fit, ..)| *fit).max();
    all.retain(|(fit, ..)| Some(*fit) == best);
    let named =
        all.iter().take(MEMBERS_NAMED).map(|(_, index, target)| format!("{index} ({target})"));
    ensure!(
        all.len() == 1 || best == Some(Fit::Not),
        "the edit could be for {} code objects: choose one with --target or --member, such as {}",
        all.len(),
        Vec::from_iter(named).join(", ")
    );
    Ok(all[0].1)
}

/// In a container, `--target` chooses and does not overrule.
fn read<'a>(member: &Member<'a>, mut options: Options) -> Result<Module<'a>> {
    options.target = None;
    member
        .bytes()
        .and_then(|bytes| Module::read(bytes, options))
        .with_context(|| info::title(member))
}

fn lone(file: &File, options: Options) -> Result<Module<'_>> {
    let module =
        Module::read(&file.bytes, options).with_context(|| format!("cannot use {}", file.name))?;
    let has_code = module.code().next().is_some() || module.format == Format::Cubin;
    ensure!(has_code, "cannot use {}: it has no executable section", file.name);
    if let Some(stated) =
        module.stated_target.filter(|stated| stated.name() != module.target.name())
    {
        diagnostic::warning(format_args!(
            "the file is for {stated}, but is read as {}",
            module.target
        ));
    }
    if module.format == Format::Raw && file.bytes.len() >= 8 && is_text(&file.bytes) {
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
