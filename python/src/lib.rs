//! The native module of the Python package. The doc comments of its classes and functions are their docstrings,
//! and `python/gpuisa/_gpuisa.pyi` has their types.

#![forbid(unsafe_code)]

mod assembler;
mod build;
mod code;
mod container;
mod edit;
mod fault;
mod files;
mod flow;
mod function;
mod input;
mod instruction;
mod module;
mod names;
mod operand;
mod records;
mod special;
mod store;
mod target;

#[pyo3::pymodule]
mod _gpuisa {
    use std::ffi::OsString;

    use pyo3::prelude::*;

    #[pymodule_export]
    use crate::{
        assembler::Assembler,
        build::{Label, build},
        code::{Instructions, instructions},
        container::{Modules, open, walk, write_back},
        files::{Declaration, assemble, make_file},
        flow::{Block, Registers},
        function::Function,
        instruction::{Instruction, decode, parse},
        module::Module,
        operand::{Operand, Register},
        special::{at, bits, byte_offset, c, depctr, hwreg, lit, sendmsg, single},
        target::{Target, targets},
    };

    #[pymodule_export]
    #[expect(non_upper_case_globals, reason = "Python names it")]
    const __version__: &str = env!("CARGO_PKG_VERSION");

    /// Runs a command line of `gpuisa`, and gives its exit status.
    #[pyfunction]
    fn run_command(py: Python, arguments: Vec<OsString>) -> u8 {
        py.detach(|| gpuisa_cli::run(arguments.into_iter()))
    }
}
