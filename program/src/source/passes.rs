//! Reads a text once, or again where its end tells how its start should have been read.

use std::collections::HashSet;

use super::assembler::{Assembler, Learned, Pass};
use super::assembly::Assembly;
use super::limits::PASSES;
use super::macros::{File, Files, expand};
use super::no_ops::Needs;
use super::scheduling::schedule;
use super::setting::Setting;
use super::text::Source;
use crate::{Diagnostic, Result};

/// Turns assembly text, a compiler's output or any tool's listing into code, or into a file. It fails only
/// where the text has no target: any other fault is among the diagnostics.
///
/// ```
/// use gpuisa_program::object::Options;
/// use gpuisa_program::source::{Output, Setting, assemble};
///
/// let text = ".target gfx1100\n.kernel idle\nidle:\n.rept 3\n  s_nop 7\n.endr\n  s_endpgm";
/// let setting = Setting::for_file(Options::default(), Output::Loadable);
/// assert!(assemble(&text.into(), setting)?.into_bytes()?.starts_with(b"\x7fELF"));
/// # Ok::<(), gpuisa_program::Error>(())
/// ```
pub fn assemble(source: &Source, setting: Setting) -> Result<Assembly> {
    let file = File::new(&source.name, source.whole().text.into());
    let files = Files::new(setting.includer);
    let pass = |learned: &mut Learned| loop {
        let mut assembler = Assembler::new(source.whole().text, setting, &files, learned)?;
        expand(&file, &files, &mut assembler);
        if let Pass::Done(assembly, needs) = assembler.finish()? {
            return Result::<_>::Ok((assembly, needs));
        }
    };
    let mut learned = Learned::default();
    let scheduled = |(mut assembly, mut needs): (Assembly, Needs)| {
        if !assembly.has_errors() {
            assembly.diagnostics.extend(schedule(&mut assembly.chunks, &mut needs));
        }
        (assembly, needs)
    };
    let (mut assembly, needs) = scheduled(pass(&mut learned)?);
    if setting.patch.is_none() {
        assembly.diagnostics.extend(needs.refusals(&assembly.chunks));
    }
    if !needs.lacking.is_empty() && !assembly.has_errors() {
        assembly = with_no_ops(&needs, learned, |learned| {
            let (mut padded, more) = pass(learned)?;
            // In a patch, a branch's number is an address of the old file.
            if !padded.has_errors() && setting.patch.is_none() {
                padded.diagnostics.extend(needs.follow(&assembly.chunks, &mut padded.chunks));
            }
            Ok(scheduled((padded, more)))
        })?;
    }

    drop_repeats(&mut assembly.diagnostics);
    assembly.failure = source.first_error(&assembly.diagnostics);
    Ok(assembly)
}

/// Repeats `pass` until no statement lacks a no-op.
fn with_no_ops(
    first: &Needs,
    mut learned: Learned,
    pass: impl Fn(&mut Learned) -> Result<(Assembly, Needs)>,
) -> Result<Assembly> {
    let (mut latest, mut passes) = (None, 1);
    loop {
        for (site, count) in &latest.as_ref().unwrap_or(first).lacking {
            *learned.no_ops.entry(site.step).or_default() += count;
        }
        let (mut assembly, needs) = pass(&mut learned)?;
        passes += 1;
        match needs.lacking.first().filter(|_| !assembly.has_errors()) {
            Some(_) if passes < PASSES => latest = Some(needs),
            unmended => {
                let message = "this branch has the offset 0x3f, which the chip mishandles, and no-ops behind it do not change that";
                let error = unmended.map(|(site, _)| Diagnostic::at(site.place.clone(), message));
                assembly.diagnostics.extend(error);
                return Ok(assembly);
            }
        }
    }
}

/// A fault in a repeated line is one fault.
fn drop_repeats(diagnostics: &mut Vec<Diagnostic>) {
    let mut seen = HashSet::new();
    diagnostics.retain(|it| {
        it.within.as_ref().is_none_or(|(line, _)| {
            seen.insert((it.place.start, line.file.clone(), line.number, it.message.clone()))
        })
    });
}
