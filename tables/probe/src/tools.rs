//! Finds the vendors' programs, installs those that are missing, and runs them.

use std::hash::{BuildHasher, BuildHasherDefault, DefaultHasher, Hash};
use std::path::{Path, PathBuf};
use std::process::Command;
use std::{fs, io};

use anyhow::{Context, Result, ensure};

/// Where Debian's LLVM 22 packages put their programs, headers and libraries.
pub const LLVM_ROOT: &str = "/usr/lib/llvm-22";
const CUDA_VERSION: &str = "13.5.*";

/// The root of this repository.
pub fn workspace() -> &'static Path {
    let probe = Path::new(env!("CARGO_MANIFEST_DIR"));
    probe.ancestors().nth(2).expect("this crate is two folders below the root")
}

/// Keeps other threads and processes from making or installing `name` until it is dropped.
fn lock(name: &str) -> Result<fs::File> {
    let folder = workspace().join("target/oracles/locks");
    fs::create_dir_all(&folder)?;
    let file = fs::File::create(folder.join(name))?;
    file.lock()?;
    Ok(file)
}

/// The file or folder `target/oracles/NAME`, which `make` creates if it is not there yet. `make` gets
/// a scratch path, so that a run that is cut short leaves nothing half made.
pub fn cached(name: &str, make: impl FnOnce(&Path) -> Result<()>) -> Result<PathBuf> {
    let cache = workspace().join("target/oracles");
    let (path, _turn) = (cache.join(name), lock(name)?);
    if !path.exists() {
        eprintln!("making {}", path.display());
        let scratch = tempfile::tempdir_in(&cache)?;
        let made = scratch.path().join(name);
        make(&made).with_context(|| format!("cannot make {name}"))?;
        fs::rename(made, &path)?;
    }
    Ok(path)
}

/// The file at `path`, after installing the Debian package that holds it if need be.
pub fn debian_file(package: &str, path: impl Into<PathBuf>) -> Result<PathBuf> {
    let (path, _turn) = (path.into(), lock("apt")?);
    if !path.exists() {
        eprintln!("installing {package}");
        let apt = |arguments: &[&str]| run(Command::new("apt-get").arg("-qy").args(arguments));
        apt(&["update"])
            .and_then(|_| apt(&["install", "--no-install-recommends", package]))
            .with_context(|| {
                format!("{} is missing: run `sudo apt-get install {package}`", path.display())
            })?;
    }
    Ok(path)
}

/// One of LLVM 22's programs, such as `llvm-mc`, `llvm-objdump` or `llc`.
pub fn llvm(program: &str) -> Result<Command> {
    llvm_from("llvm-22", program)
}

/// The same for one that another Debian package has, such as `clang` or `ld.lld`.
pub fn llvm_from(package: &str, program: &str) -> Result<Command> {
    let mut command = Command::new(debian_file(package, format!("{LLVM_ROOT}/bin/{program}"))?);
    // Some inputs crash it, and a symbolised stack trace takes longer than a whole batch.
    command.env("LLVM_DISABLE_SYMBOLIZATION", "1");
    Ok(command)
}

/// A program of the CUDA toolkit, from the PyPI package `nvidia-cuda-PACKAGE`.
pub fn cuda(package: &str, program: &str) -> Result<Command> {
    let folder = pypi(&format!("nvidia-cuda-{package}"), CUDA_VERSION)?;
    Ok(Command::new(folder.join("nvidia/cu13/bin").join(program)))
}

/// Compiles the text `ptx` for a chip such as `sm_90a`.
pub fn ptxas(chip: &str, ptx: impl AsRef<[u8]>, cubin: &Path) -> Result<()> {
    let (source, mut ptxas) = (scratch_file(ptx)?, cuda("nvcc", "ptxas")?);
    run(ptxas.args(["-arch", chip, "-o"]).arg(cubin).arg(source.path())).map(drop)
}

/// Tells whether `ptxas` knows a chip by its name.
pub fn known_to_ptxas() -> Result<impl Fn(&str) -> bool> {
    let help = String::from_utf8(run(cuda("nvcc", "ptxas")?.arg("--help"))?)?;
    Ok(move |chip: &str| help.contains(&format!("'{chip}'")))
}

/// The folder in which a PyPI package is installed.
pub fn pypi(package: &str, version: &str) -> Result<PathBuf> {
    cached(package, |folder| {
        let mut pip = Command::new("python3");
        pip.args(["-m", "pip", "install", "--no-deps", "--target"]).arg(folder);
        run(pip.arg(format!("{package}=={version}"))).map(drop)
    })
}

/// The program or library that gcc makes of `source` with these flags.
pub fn compiled_c(name: &str, source: &str, flags: &[&str]) -> Result<PathBuf> {
    cached(&format!("{name}-{:x}", hash(source)), |output| {
        let source = scratch_file(source)?;
        let mut compiler = Command::new(debian_file("gcc", "/usr/bin/gcc")?);
        compiler.args(["-O2", "-Wall", "-Wextra", "-Werror", "-xc"]).arg(source.path());
        run(compiler.arg("-o").arg(output).args(flags)).map(drop)
    })
}

/// Installs Rust's standard library for the target `triple`, if it is missing.
pub fn rust_target(triple: &str) -> Result<()> {
    let _turn = lock("rustup")?;
    let folder = run(Command::new("rustc").args(["--print=target-libdir", "--target", triple]))?;
    if !Path::new(str::from_utf8(&folder)?.trim_end()).exists() {
        run(Command::new("rustup").args(["target", "add", triple]))
            .with_context(|| format!("Rust's library for {triple} is missing"))?;
    }
    Ok(())
}

/// Runs a command that must succeed, and returns its standard output.
pub fn run(command: &mut Command) -> Result<Vec<u8>> {
    let output = command.output().with_context(|| format!("cannot start {command:?}"))?;
    let complaints = String::from_utf8_lossy(&output.stderr);
    let first_complaints: Vec<_> = complaints.lines().take(40).collect();
    ensure!(output.status.success(), "{command:?} failed:\n{}", first_complaints.join("\n"));
    Ok(output.stdout)
}

/// A file that holds `contents` until it is dropped.
pub fn scratch_file(contents: impl AsRef<[u8]>) -> io::Result<tempfile::NamedTempFile> {
    let file = tempfile::NamedTempFile::new()?;
    fs::write(&file, contents)?;
    Ok(file)
}

/// What `folder` holds, in the order of the names.
pub fn files_in(folder: &Path) -> Result<Vec<PathBuf>> {
    let mut paths = fs::read_dir(folder)?.map(|it| Ok(it?.path())).collect::<Result<Vec<_>>>()?;
    paths.sort();
    Ok(paths)
}

/// A hash that is the same in every run.
pub fn hash(value: impl Hash) -> u64 {
    BuildHasherDefault::<DefaultHasher>::default().hash_one(value)
}

#[cfg(test)]
mod tests {
    use std::sync::atomic::{AtomicU32, Ordering};
    use std::thread;
    use std::time::Duration;

    use super::*;

    #[test]
    fn threads_that_want_the_same_file_make_it_once() {
        let (name, made) = ("wanted-by-several", AtomicU32::new(0));
        let make = |path: &Path| {
            made.fetch_add(1, Ordering::Relaxed);
            thread::sleep(Duration::from_millis(20));
            Ok(fs::write(path, "")?)
        };
        thread::scope(|scope| (0..4).for_each(|_| _ = scope.spawn(|| cached(name, make).unwrap())));
        fs::remove_file(cached(name, make).unwrap()).unwrap();
        assert_eq!(made.into_inner(), 1);
    }
}
