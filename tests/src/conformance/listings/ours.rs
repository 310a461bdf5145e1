//! Our own listings of the libclc corpus, with their labels.

use std::path::Path;
use std::process::{Command, Stdio};

use anyhow::Result;
use gpuisa::Target;
use gpuisa_probe::tools::{self, run, scratch_file};
use gpuisa_tests::corpus;
use gpuisa_tests::dialect::Dialect;

use super::{assemble, compare_words};
use crate::tally::Tally;

pub fn check(gpuisa: &Path) -> Result<Vec<Tally>> {
    let mut tallies = Vec::new();
    for target in corpus::TARGETS {
        let object = corpus::object(target)?;
        let exact = run(Command::new(gpuisa).args(["dis", "--exact"]).arg(&object))?;
        let name = format!("listings {target}: words of the exact listing");
        tallies.push(compare_words(
            name,
            &assemble(gpuisa, &[], without_comments(&exact)?.as_bytes())?,
            &corpus::code(&object)?,
        ));

        tallies.push(written_back(gpuisa, target, &object)?);

        // As raw code it names no symbol of another file.
        let code = scratch_file(corpus::code(&object)?)?;
        let vendor =
            run(Command::new(gpuisa).args(["dis", "--target", target.name()]).arg(code.path()))?;
        let vendor = without_comments(&vendor)?;
        let theirs = llvm_mc_code(target, &vendor)?;
        let name = format!("listings {target}: words of the vendor listing");
        tallies.push(compare_words(name, &assemble(gpuisa, &[], vendor.as_bytes())?, &theirs));
    }
    tallies.push(colours(gpuisa)?);
    Ok(tallies)
}

/// An unedited listing leaves its file as it is.
fn written_back(gpuisa: &Path, target: Target, object: &Path) -> Result<Tally> {
    let mut tally = Tally::new(format!("listings {target}: written back by patch"));
    let listed = |flags: &[&str]| run(Command::new(gpuisa).arg("dis").args(flags).arg(object));
    let objdump = run(tools::llvm("llvm-objdump")?.arg("-drz").arg(object))?;
    for (name, listing) in [
        ("dis", listed(&[])?),
        ("--exact", listed(&["--exact"])?),
        ("--bare", listed(&["--exact", "--bare"])?),
        ("llvm-objdump", objdump),
    ] {
        let listing = scratch_file(listing)?;
        let patched = run(Command::new(gpuisa)
            .arg("patch")
            .arg(object)
            .args(["-o", "-", "--listing"])
            .arg(listing.path()));
        tally.compare(
            name,
            patched.and_then(|it| Ok((it == std::fs::read(object)?).to_string())),
            "true",
        );
    }
    Ok(tally)
}

/// `script` gives the command a terminal.
fn colours(gpuisa: &Path) -> Result<Tally> {
    let mut tally = Tally::new("listings: colour on a terminal, unless NO_COLOR is set");
    let kernel = tools::workspace().join("examples/kernels/saxpy.hsaco");
    for (no_color, is_coloured) in [("", true), ("1", false)] {
        let mut script = Command::new(tools::debian_file("bsdutils", "/usr/bin/script")?);
        script.args(["-qec", r#""$GPUISA" dis "$KERNEL""#, "/dev/null"]).stdin(Stdio::null());
        script.env("GPUISA", gpuisa).env("KERNEL", &kernel);
        let has_escapes =
            run(script.envs([("TERM", "xterm"), ("NO_COLOR", no_color)]))?.contains(&0x1b);
        tally.compare(
            format_args!("NO_COLOR={no_color}"),
            Ok(has_escapes.to_string()),
            &is_coloured.to_string(),
        );
    }
    Ok(tally)
}

/// With its comments, the listing would give their bytes and not those of its text.
pub fn without_comments(listing: &[u8]) -> Result<String> {
    let lines = str::from_utf8(listing)?.lines();
    Ok(lines.flat_map(|line| [line.split("//").next().unwrap_or(line), "\n"]).collect())
}

/// What llvm-mc and lld make of a listing, less the two directives that are our own.
fn llvm_mc_code(target: Target, listing: &str) -> Result<Vec<u8>> {
    let is_ours = |line: &str| line.starts_with(".target") || line.starts_with(".wave_size");
    let text: String = listing.split_inclusive('\n').filter(|line| !is_ours(line)).collect();
    let (text, object) = (scratch_file(text)?, scratch_file([])?);
    let mut llvm_mc = Dialect::new(target).llvm_mc().command()?;
    // lld reads only the explicit addends that this system has.
    llvm_mc.arg("-triple=amdgcn-amd-amdhsa");
    run(llvm_mc.arg("-filetype=obj").arg(text.path()).arg("-o").arg(object.path()))?;
    corpus::code(&corpus::linked(object.path())?)
}
