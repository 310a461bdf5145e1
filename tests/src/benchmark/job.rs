//! What is timed, against what, and how fast it is meant to be.

use clap::ValueEnum;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Job {
    /// Bytes to lengths, opcodes and flow
    Scan,
    /// Bytes to instructions, with every operand and modifier ready
    Decode,
    /// Bytes to vendor text
    Print,
    /// Instructions to bytes
    Encode,
    /// A file of text to a file of code
    Asm,
    /// An AMD code object to a listing
    Dis,
    /// SASS to a listing
    Sass,
    /// Operands to bytes through the C ABI, against the same from Rust
    C,
}

impl Job {
    fn facts(self) -> (&'static str, &'static str, f64) {
        match self {
            Self::Scan => ("scan", "LLVM's decoder", 300.0),
            Self::Decode => ("decode", "LLVM's decoder", 70.0),
            Self::Print => ("decode and print", "LLVM's", 25.0),
            Self::Encode => ("encode", "LLVM's code emitter", 10.0),
            Self::Asm => ("gpuisa asm", "llvm-mc", 30.0),
            Self::Dis => ("gpuisa dis", "llvm-objdump", 30.0),
            Self::Sass => ("gpuisa dis", "nvdisasm", 100.0),
            Self::C => ("build from C", "Rust", 1.0 / 1.5),
        }
    }

    pub fn title(self) -> &'static str {
        self.facts().0
    }

    pub fn peer(self) -> &'static str {
        self.facts().1
    }

    /// How many times as fast as its peer it is meant to be.
    pub fn goal(self) -> f64 {
        self.facts().2
    }
}
