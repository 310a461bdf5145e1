//! What is timed, against what, and how fast it is meant to be.

use clap::ValueEnum;
use gpuisa::Vendor;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Job {
    /// Operands to validated bytes, with `gpuisa_emit`
    EmitC,
    /// The same with `gpuisa::Assembler::emit`
    EmitCpp,
    /// The same with `Assembler::emit_with`
    EmitRust,
    /// Bytes to operands, with `gpuisa_decode` and `gpuisa_operands`, which C++ calls too
    OperandsC,
    /// The same with `decode` and `operands`
    OperandsRust,
    /// AMD: bytes to lengths, opcodes and flow
    Scan,
    /// AMD: bytes to instructions, with every operand and modifier ready
    Decode,
    /// Bytes to vendor text
    Print,
    /// AMD: instructions to bytes
    Encode,
    /// AMD: a file of instructions to an object
    Asm,
    /// The same for llc's whole output, with its labels, symbols and directives
    AsmCompiled,
    /// The same for a source that is mostly macros
    AsmMacros,
    /// A file of code to a listing
    Dis,
    /// A file of code to its hazards
    Hazards,
    /// Emitting from Rust with a tracker, of code without waits or control bits
    EmitTracked,
}

impl Job {
    pub fn title(self) -> &'static str {
        match self {
            Self::EmitC => "emit from C",
            Self::EmitCpp => "emit from C++",
            Self::EmitRust => "emit from Rust",
            Self::OperandsC => "operands from C",
            Self::OperandsRust => "operands from Rust",
            Self::Scan => "scan",
            Self::Decode => "decode",
            Self::Print => "decode and print",
            Self::Encode => "encode",
            Self::Asm => "gpuisa asm",
            Self::AsmCompiled => "asm, llc's output",
            Self::AsmMacros => "asm, macros",
            Self::Dis => "gpuisa dis",
            Self::Hazards => "gpuisa hazards",
            Self::EmitTracked => "emit with a tracker",
        }
    }

    /// Its peer, and the goal for the mean ratio of this vendor's targets.
    pub fn peer_and_goal(self, vendor: Vendor) -> (&'static str, Option<f64>) {
        match (self, vendor) {
            (Self::EmitCpp | Self::EmitRust | Self::OperandsRust, _) => ("asmjit", None),
            (Self::Hazards, _) => ("gpuisa dis", Some(5.0)),
            (Self::EmitTracked, _) => ("emit from Rust", Some(3.0)),
            (Self::EmitC, Vendor::Amd) => ("asmjit", Some(1.0)),
            (Self::OperandsC, Vendor::Amd) => ("asmjit", Some(1.5)),
            _ if self.scale() == Scale::Time => ("asmjit", Some(2.0)),
            (Self::Scan, Vendor::Amd) => ("LLVM's decoder", Some(150.0)),
            (Self::Decode, Vendor::Amd) => ("LLVM's decoder", Some(100.0)),
            (Self::Print, Vendor::Amd) => ("LLVM's decoder and printer", Some(40.0)),
            (Self::Encode, Vendor::Amd) => ("LLVM's code emitter", Some(12.0)),
            (Self::Asm | Self::AsmCompiled, Vendor::Amd) => ("llvm-mc", Some(35.0)),
            (Self::AsmMacros, Vendor::Amd) => ("llvm-mc", Some(10.0)),
            (Self::Dis, Vendor::Amd) => ("llvm-objdump", Some(50.0)),
            (Self::Dis, _) => ("nvdisasm", Some(150.0)),
            _ => ("nvdisasm", Some(200.0)),
        }
    }

    pub fn scale(self) -> Scale {
        match self {
            Self::EmitC | Self::EmitCpp | Self::EmitRust => Scale::Time,
            Self::OperandsC | Self::OperandsRust => Scale::Time,
            Self::Hazards | Self::EmitTracked => Scale::Cost,
            _ => Scale::Speed,
        }
    }
}

/// Which way up a ratio is.
#[derive(Clone, Copy, PartialEq)]
pub enum Scale {
    /// gpuisa takes so many times as long as asmjit takes to emit an x86-64 instruction.
    Time,
    /// gpuisa is so many times as fast as a peer that does the same job.
    Speed,
    /// It takes so many times as long as another job of its own.
    Cost,
}

impl Scale {
    /// How many times as slow the ratio `one` is as the ratio `other`.
    pub fn slowdown(self, one: f64, other: f64) -> f64 {
        if self != Self::Speed { one / other } else { other / one }
    }

    pub fn bound(self) -> &'static str {
        if self != Self::Speed { "at most" } else { "at least" }
    }
}
