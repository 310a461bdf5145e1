//! `gpuisa info`: a file's code objects, and each kernel's resources and arguments.

use std::io::Write;

use anyhow::{Context, Result};
use gpuisa::{Target, Vendor};
use gpuisa_program::model::{Argument, Kernel, Module, demangle};
use gpuisa_program::object::{self, Choice, Content, Member};
use serde_json::{Value, json};

use crate::input::CodeOptions;
use crate::options::TargetName;
use crate::progress::Progress;
use crate::terminal::printable;
use crate::{diagnostic, output};

#[derive(clap::Args)]
#[command(after_long_help = "Examples:
  gpuisa info saxpy.hsaco
  gpuisa info --target sm_90 libcurand.so.10
  gpuisa info --json kernels.fatbin")]
pub struct Options {
    #[command(flatten)]
    input: CodeOptions,
    /// Show only the code objects for this chip
    #[arg(long, value_name = "T", value_parser = TargetName, hide_possible_values = true)]
    target: Option<Target>,
    /// Print an array with an object for each code object
    #[arg(long)]
    json: bool,
}

pub fn run(options: &Options) -> Result<()> {
    let file = options.input.read()?;
    let cannot_use = || format!("cannot use {}", file.name);
    let choice = Choice::new(&file.bytes, options.target).with_context(cannot_use)?;
    let (mut is_first, mut progress) = (true, Progress::beside_output("read"));
    output::to_stdout(|out| {
        write!(out, "{}", if options.json { "[" } else { "" })?;
        choice.visit(|member| {
            let Content::Code(target) = member.content else { return Ok(()) };
            let read = || Module::read(member.bytes()?, object::Options::default())?.kernels();
            let kernels = read().with_context(|| title(member)).with_context(cannot_use)?;
            let is_first = std::mem::take(&mut is_first);
            if options.json {
                let object = crate::terminal::json(&object_json(member, target, &kernels)?);
                write!(out, "{}\n{object}", if is_first { "" } else { "," })?;
            } else {
                let (gap, size) = (if is_first { "" } else { "\n" }, member.bytes()?.len());
                writeln!(out, "{gap}{}: {target}, {size} bytes", title(member))?;
                write_table(out, target, &kernels)?;
            }
            progress.advance(member.bytes()?.len());
            anyhow::Ok(())
        })?;
        progress.clear();
        Ok(write!(out, "{}", if options.json { "\n]\n" } else { "" })?)
    })?;
    note_passed_over(&choice);
    Ok(())
}

/// Tells what else the file holds.
pub fn note_passed_over(choice: &Choice) {
    choice.passed_over().inspect(|others| diagnostic::note(format_args!("passed over {others}")));
}

/// Names a member in one line.
pub fn title(member: &Member) -> String {
    match member.name.as_str() {
        "" => format!("code object {}", member.index),
        name => format!("code object {} ({})", member.index, name.escape_debug()),
    }
}

fn lanes(kernel: &Kernel) -> u64 {
    u64::from(kernel.target.wave_size().lanes())
}

fn object_json(member: &Member, target: Target, kernels: &[Kernel]) -> Result<Value> {
    let argument = |it: &Argument| json!({"name": it.name, "type": it.type_name, "offset": it.offset, "size": it.size});
    let kernel = |it: &Kernel| {
        json!({
            "name": it.name,
            "demangled": demangle(&it.name),
            "code_size": it.code_size,
            "wave_size": lanes(it),
            "registers": it.registers,
            "accumulation_registers": it.accumulation_registers,
            "scalar_registers": it.scalar_registers,
            "shared_memory": it.shared_memory,
            "scratch": it.scratch,
            "arguments_size": it.arguments_size,
            "arguments": Vec::from_iter(it.arguments.iter().map(argument)),
        })
    };
    Ok(json!({
        "index": member.index,
        "name": member.name,
        "target": target.to_string(),
        "size": member.bytes()?.len(),
        "kernels": Vec::from_iter(kernels.iter().map(kernel)),
    }))
}

/// Its heading, whether it is shown, and its value for a kernel.
type Column = (&'static str, bool, fn(&Kernel) -> u64);

/// The name comes last, since it can be of any length.
fn write_table(out: &mut impl Write, target: Target, kernels: &[Kernel]) -> Result<()> {
    if kernels.is_empty() {
        return Ok(writeln!(out, "  no kernels")?);
    }
    let is_amd = target.vendor() == Vendor::Amd;
    let any = |has: fn(&Kernel) -> bool| kernels.iter().any(has);
    let all: [Column; 8] = [
        ("Code", true, |it| it.code_size),
        ("Wave", is_amd, lanes),
        (if is_amd { "VGPRs" } else { "Registers" }, true, |it| it.registers.into()),
        ("AGPRs", any(|it| it.accumulation_registers != 0), |it| it.accumulation_registers.into()),
        ("SGPRs", any(|it| it.scalar_registers.is_some()), |it| {
            it.scalar_registers.unwrap_or(0).into()
        }),
        ("Shared", true, |it| it.shared_memory),
        ("Scratch", true, |it| it.scratch),
        ("Arguments", true, |it| it.arguments_size),
    ];
    let mut columns = Vec::new();
    for (heading, _, value) in all.into_iter().filter(|(_, is_shown, _)| *is_shown) {
        let width =
            kernels.iter().map(value).max().unwrap_or(0).to_string().len().max(heading.len());
        write!(out, "  {heading:>width$}")?;
        columns.push((width, value));
    }
    writeln!(out, "  Kernel")?;
    for kernel in kernels {
        for (width, value) in &columns {
            write!(out, "  {:>width$}", value(kernel))?;
        }
        writeln!(out, "  {}", printable(&signature(kernel)).replace('\n', "\\n"))?;
    }
    Ok(())
}

/// A mangled name has the types of the arguments in it. Any other gets what the file says of them.
fn signature(kernel: &Kernel) -> String {
    let name = demangle(&kernel.name);
    if name != kernel.name || kernel.arguments.is_empty() {
        return name.into();
    }
    let argument = |it: &Argument| match (&it.type_name, &it.name) {
        (Some(kind), Some(name)) => format!("{kind} {name}"),
        (Some(kind), None) => kind.clone(),
        (None, Some(name)) => format!("{name}: {} bytes", it.size),
        (None, None) => format!("{} bytes", it.size),
    };
    format!("{name}({})", Vec::from_iter(kernel.arguments.iter().map(argument)).join(", "))
}
