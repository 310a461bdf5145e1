//! Real SASS: the code in NVIDIA's libraries, and what `ptxas` makes of PTX.

use std::fs;
use std::path::{Path, PathBuf};

use anyhow::Result;
use object::{Object, ObjectSection, SectionKind};

use crate::nvdisasm::Word;
use crate::{ptx, tools};

/// How many instructions of a library are kept for each architecture.
const SAMPLE: usize = 1_000_000;

/// One of NVIDIA's libraries on PyPI.
#[derive(Clone, Copy)]
pub struct Library {
    /// Its name for people.
    pub name: &'static str,
    package: &'static str,
    version: &'static str,
    file: &'static str,
}

/// Random number generators: integer and float arithmetic.
pub const CURAND: Library = Library {
    name: "cuRAND",
    package: "nvidia-curand",
    version: "10.4.5.76",
    file: "libcurand.so.10",
};
/// Sparse matrix products: tensor cores and bulk copies.
pub const CUSPARSELT: Library = Library {
    name: "cuSPARSELt",
    package: "nvidia-cusparselt-cu13",
    version: "0.10.0",
    file: "libcusparseLt.so.0",
};

impl Library {
    /// Its file, after installing it if need be.
    pub fn path(self) -> Result<PathBuf> {
        Ok(tools::pypi(self.package, self.version)?.join("nvidia/cu13/lib").join(self.file))
    }

    /// Writes those of its cubins to `folder` that have `part` in their names, or `all`.
    pub fn extract(self, part: &str, folder: &Path) -> Result<Vec<PathBuf>> {
        let mut cuobjdump = tools::cuda("cuobjdump", "cuobjdump")?;
        // It fails where the library has nothing of that name.
        cuobjdump.current_dir(folder).args(["-xelf", part]).arg(self.path()?).output()?;
        tools::files_in(folder)
    }

    /// A file of its raw code for `architecture`, which is empty if it has none. Where it has over a
    /// million instructions, they are a fixed sample of whole functions.
    pub fn sample(self, architecture: &str) -> Result<PathBuf> {
        tools::cached(&format!("{}-{architecture}.bin", self.name), |path| {
            let folder = tempfile::tempdir()?;
            let mut all = Vec::new();
            for cubin in self.extract(&format!(".{architecture}"), folder.path())? {
                all.extend(functions(&cubin)?);
            }
            fastrand::Rng::with_seed(0).shuffle(&mut all);
            let mut code = Vec::new();
            for function in all {
                if code.len() < SAMPLE * size_of::<Word>() {
                    code.extend(function);
                }
            }
            Ok(fs::write(path, code)?)
        })
    }
}

/// The instructions of both libraries and of the kernels, each once.
pub fn distinct_words(architecture: &str) -> Result<Vec<u128>> {
    let mut code =
        [fs::read(CURAND.sample(architecture)?)?, fs::read(CUSPARSELT.sample(architecture)?)?]
            .concat();
    code.extend(compiled(architecture)?.concat());
    let mut all: Vec<u128> = words(&code).iter().map(|word| u128::from_le_bytes(*word)).collect();
    all.sort_unstable();
    all.dedup();
    Ok(all)
}

/// The functions that `ptxas` makes of all PTX in `tests/kernels`.
pub fn compiled(architecture: &str) -> Result<Vec<Vec<u8>>> {
    let mut all = ptx::every_instruction(architecture)?.functions;
    for cubin in kernels(architecture)? {
        all.extend(functions(&cubin)?);
    }
    Ok(all)
}

/// The code of each function of a cubin.
pub fn functions(cubin: &Path) -> Result<Vec<Vec<u8>>> {
    let bytes = fs::read(cubin)?;
    let file = object::File::parse(&*bytes)?;
    let code = file.sections().filter(|section| section.kind() == SectionKind::Text);
    code.map(|section| Ok(section.data()?.to_vec())).collect()
}

/// The instructions in raw code.
pub fn words(code: &[u8]) -> &[Word] {
    code.as_chunks().0
}

/// The cubins of the kernels in `tests/kernels` that `architecture` can run. A file's `.target` is the
/// first that it needs, and a comment `// on: …` limits it to the chips that it lists.
pub fn kernels(architecture: &str) -> Result<Vec<PathBuf>> {
    let number = |name: &str| {
        name.trim_matches(|letter: char| !letter.is_ascii_digit()).parse::<u32>().unwrap_or(0)
    };
    let mut sources = tools::files_in(&tools::workspace().join("tests/kernels"))?;
    sources.retain(|path| path.extension().is_some_and(|extension| extension == "ptx"));
    let mut cubins = Vec::new();
    for source in sources {
        let text = fs::read_to_string(&source)?;
        let after = |prefix| text.lines().find_map(|line| line.strip_prefix(prefix));
        let first = after(".target ").unwrap_or_default();
        let chip = match after("// on: ") {
            Some(chips) => chips.split(' ').find(|chip| number(chip) == number(architecture)),
            None => Some(architecture).filter(|_| number(first) <= number(architecture)),
        };
        let Some(chip) = chip.filter(|_| !RENAMED.contains(&architecture)) else { continue };
        let text = text.replace(&format!(".target {first}"), &format!(".target {chip}"));
        let hash = tools::hash(&text);
        let name = source.file_stem().unwrap_or_default().to_string_lossy();
        cubins.push(tools::cached(&format!("kernel-{name}-{chip}-{hash:x}.cubin"), |path| {
            tools::ptxas(chip, &text, path)
        })?);
    }
    Ok(cubins)
}

/// The architectures that nvdisasm still reads, though `ptxas` now knows them by another name.
const RENAMED: [&str; 1] = ["sm_101"];
