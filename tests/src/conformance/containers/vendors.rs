//! The vendors' tools that make containers and take them apart.

use std::fs;
use std::path::PathBuf;
use std::process::Command;

use anyhow::{Result, ensure};
use gpuisa_probe::tools::{self, cuda, files_in, llvm, llvm_from, run};

pub type Bytes = Vec<u8>;

/// The chips of the two members of each container.
pub const AMD_CHIPS: [&str; 2] = ["gfx1100", "gfx90a"];
pub const SM_NUMBERS: [&str; 2] = ["86", "90a"];

/// Runs `command` in a folder that has `inputs` as `0`, `1` and so on, and gives the ELF files or the
/// `out` that it makes there, in the order of their names.
fn made_by(command: &mut Command, inputs: &[&[u8]]) -> Result<Vec<Bytes>> {
    let folder = tempfile::tempdir()?;
    for (index, input) in inputs.iter().enumerate() {
        fs::write(folder.path().join(index.to_string()), input)?;
    }
    let output = command.current_dir(&folder).output()?;
    let said = String::from_utf8_lossy(&output.stderr);
    ensure!(output.status.success() && !said.contains("Hashes match: No"), "{command:?}: {said}");
    let mut all = Vec::new();
    for path in files_in(folder.path())? {
        let name = path.file_name().unwrap_or_default().to_string_lossy().into_owned();
        let bytes = fs::read(path)?;
        if ["out", "out.dll"].contains(&&*name)
            || name.parse::<u32>().is_err() && bytes.starts_with(b"\x7fELF")
        {
            all.push(bytes);
        }
    }
    Ok(all)
}

/// The one file that `command` makes of `inputs`.
pub fn out(command: &mut Command, inputs: &[&[u8]]) -> Result<Bytes> {
    Ok(made_by(command, inputs)?.concat())
}

fn bundler() -> Result<Command> {
    let mut bundler = llvm_from("clang-tools-22", "clang-offload-bundler")?;
    let ids = AMD_CHIPS.map(|chip| format!("hipv4-amdgcn-amd-amdhsa--{chip}")).join(",");
    bundler.args(["--type=o", &format!("--targets=host-x86_64-unknown-linux-gnu,{ids}")]);
    Ok(bundler)
}

pub fn bundle([first, second]: [&[u8]; 2], flag: &str, version: &str) -> Result<Bytes> {
    let mut bundler = bundler()?;
    bundler.args([flag, "--input=0", "--input=1", "--input=2", "--output=out"]);
    out(bundler.env("COMPRESSED_BUNDLE_FORMAT_VERSION", version), &[b"", first, second])
}

pub fn unbundle(file: &[u8]) -> Result<Vec<Bytes>> {
    let outputs = ["--output=host", "--output=x", "--output=y"];
    made_by(bundler()?.args(["--unbundle", "--verbose", "--input=0"]).args(outputs), &[file])
}

pub fn offload_binary(members: [&[u8]; 2]) -> Result<Bytes> {
    let image =
        |at| format!("--image=file={at},triple=amdgcn-amd-amdhsa,kind=hip,arch={}", AMD_CHIPS[at]);
    out(llvm("llvm-offload-binary")?.args(["-o", "out"]).args([0, 1].map(image)), &members)
}

pub fn offloaded(file: &[u8]) -> Result<Vec<Bytes>> {
    let images = AMD_CHIPS.map(|chip| format!("--image=arch={chip}"));
    made_by(llvm("llvm-offload-binary")?.arg("0").args(images), &[file])
}

pub fn fat_binary(members: [&[u8]; 2], flags: &str) -> Result<Bytes> {
    let image = |at| format!("--image3=kind=elf,file={at},sm={}", SM_NUMBERS[at]);
    let mut fatbinary = cuda("nvcc", "fatbinary")?;
    out(fatbinary.arg("--create=out").args(flags.split(' ')).args([0, 1].map(image)), &members)
}

pub fn cuobjdump(file: &[u8]) -> Result<Vec<Bytes>> {
    made_by(cuda("cuobjdump", "cuobjdump")?.args(["-xelf", "all", "0"]), &[file])
}

pub fn objdump(file: &[u8]) -> Result<Vec<Bytes>> {
    made_by(llvm("llvm-objdump")?.args(["--offloading", "0"]), &[file])
}

/// For a compressed bundle of one size twice, in a page each.
/// llvm-objdump 22 takes a compressed one's offsets for the packed bytes'.
pub fn unbundle_section(file: &[u8]) -> Result<Vec<Bytes>> {
    let flags = ["--dump-section=.hip_fatbin=out", "0"];
    let section = out(llvm("llvm-objcopy")?.args(flags), &[file])?;
    let (first, second) = section.split_at(4096);
    Ok([unbundle(&first[..second.len()])?, unbundle(second)?].concat())
}

/// An object for `triple` whose `section` has `container` twice, each at a multiple of `alignment`.
pub fn host_object(triple: &str, section: &str, alignment: u32, container: &[u8]) -> Result<Bytes> {
    let source =
        format!(".section {section}\n.rept 2\n.balign {alignment}\n.incbin \"1\"\n.endr\n");
    let mut assembler = llvm("llvm-mc")?;
    assembler.args(["-triple", triple, "-filetype=obj", "0", "-o", "out"]);
    out(&mut assembler, &[source.as_bytes(), container])
}

/// Unpacks Debian's package of rocSPARSE, without installing what it depends on.
pub fn rocsparse() -> Result<PathBuf> {
    let root = tools::cached("librocsparse0", |root| {
        let folder = tempfile::tempdir()?;
        run(Command::new("apt-get").args(["download", "librocsparse0"]).current_dir(&folder))?;
        run(Command::new("dpkg").arg("-x").args(files_in(folder.path())?).arg(root)).map(drop)
    })?;
    Ok(root.join("usr/lib/x86_64-linux-gnu/librocsparse.so.0"))
}
