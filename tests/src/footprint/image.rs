//! Builds `tests/footprint` for one family, and reads the linked file.

use std::cmp::Reverse;
use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::Result;
use gpuisa_probe::tools;
use object::{Object, ObjectSection, SectionKind};

pub const TRIPLE: &str = "thumbv7em-none-eabihf";
const SYMBOLS_SHOWN: usize = 40;

pub struct Image(PathBuf);

/// In bytes.
#[derive(Default)]
pub struct Sizes {
    pub code: u64,
    pub constants: u64,
    pub ram: u64,
}

impl Sizes {
    pub fn flash(&self) -> u64 {
        self.code + self.constants
    }
}

impl Image {
    pub fn build(family: &str, option: &str, folder: &Path) -> Result<Self> {
        let features = format!("gpuisa/{family},{option}");
        let mut cargo = Command::new(env!("CARGO"));
        cargo.args(["build", "--package=gpuisa-footprint", "--profile=firmware"]);
        cargo.args(["--target", TRIPLE, "--features", &features, "--target-dir"]).arg(folder);
        tools::run(cargo.current_dir(tools::workspace()))?;
        Ok(Self(folder.join(TRIPLE).join("firmware/gpuisa-footprint")))
    }

    pub fn sizes(&self) -> Result<Sizes> {
        let bytes = fs::read(&self.0)?;
        let mut sizes = Sizes::default();
        for section in object::File::parse(&*bytes)?.sections() {
            match section.kind() {
                SectionKind::Text => sizes.code += section.size(),
                SectionKind::ReadOnlyData | SectionKind::ReadOnlyString => {
                    sizes.constants += section.size()
                }
                SectionKind::Data | SectionKind::UninitializedData => sizes.ram += section.size(),
                _ => {}
            }
        }
        Ok(sizes)
    }

    pub fn disassembly(&self) -> Result<String> {
        self.ask("llvm-objdump", &["--disassemble", "--demangle", "--no-show-raw-insn"])
    }

    pub fn largest_symbols(&self) -> Result<Vec<String>> {
        let listing = self.ask("llvm-nm", &["--print-size", "--radix=d", "--demangle"])?;
        let mut symbols: Vec<(u64, &str)> = (listing.lines())
            .filter_map(|line| {
                let (size, name) = line.split_once(' ')?.1.split_once(' ')?;
                Some((size.parse().ok()?, name))
            })
            .collect();
        symbols.sort_by_key(|&(size, _)| Reverse(size));
        let largest = symbols.into_iter().take(SYMBOLS_SHOWN);
        Ok(largest.map(|(size, name)| format!("{size:6} {name}")).collect())
    }

    fn ask(&self, program: &str, options: &[&str]) -> Result<String> {
        Ok(String::from_utf8(tools::run(tools::llvm(program)?.args(options).arg(&self.0))?)?)
    }
}
