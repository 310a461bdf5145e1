//! One instruction, and where it stands.

use gpuisa::Vendor;
use gpuisa::sass::Guard;
use gpuisa::text::{Parser, Printer, Style};
use gpuisa_program::model::spell;
use pyo3::prelude::*;
use pyo3::types::{IntoPyDict, PyDict, PyTuple};

use crate::fault::{Fault, Result, snake_case, warn_of};
use crate::input;
use crate::operand::{Operand, Register};
use crate::records;
use crate::store::Identity;
use crate::target::Target;

/// An instruction at its place. `str` gives the vendor's text, and `bytes` its encoding.
///
/// Two are equal if they have the same bytes at the same place, so each can be a key of `Module.edit`.
#[pyclass(module = "gpuisa", frozen, eq, hash)]
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Instruction {
    pub instruction: gpuisa::Instruction,
    /// Where it starts.
    #[pyo3(get)]
    pub address: u64,
    /// Its module, and the index of its section.
    pub home: Option<(Identity, usize)>,
}

impl Instruction {
    pub fn alone(instruction: gpuisa::Instruction, address: u64) -> Self {
        Self { instruction, address, home: None }
    }

    fn printer(&self, style: Style) -> Printer<'static> {
        Printer::new(style).address(self.address)
    }

    fn operand(&self, index: usize) -> Option<Operand> {
        let instruction = &self.instruction;
        let text = spell::operand(self.printer(Style::Vendor), instruction, index);
        let mut operand = Operand::new(instruction.argument(index)?, text);
        let whole = instruction.registers().find(|it| it.operand() == Some(index));
        let named = instruction.operand(index)?.register();
        operand.register = named.map(|named| Register(whole.map_or(named, |it| it.register)));
        Some(operand)
    }

    fn predicate(&self, is_negated: bool) -> Option<Register> {
        let guard = self.instruction.guard().filter(|&guard| guard != Guard::ALWAYS)?;
        (guard.is_negated() == is_negated).then(|| Register(guard.predicate()))
    }
}

#[pymethods]
impl Instruction {
    /// The chip that it is for.
    #[getter]
    fn target(&self) -> Target {
        Target(self.instruction.target())
    }

    /// In bytes.
    #[getter]
    fn size(&self) -> usize {
        self.instruction.length()
    }

    /// The name of its opcode, without a suffix or modifiers.
    #[getter]
    fn mnemonic(&self) -> String {
        spell::mnemonic(&self.instruction)
    }

    /// The kind of its form, such as "VOP3".
    #[getter]
    fn encoding(&self) -> Option<&'static str> {
        self.instruction.form().encoding().name()
    }

    /// In the order of its text. SASS's include those that its text leaves out.
    #[getter]
    fn operands<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        let all = (0..self.instruction.operand_count()).filter_map(|index| self.operand(index));
        PyTuple::new(py, Vec::from_iter(all))
    }

    /// The value of each modifier that an AMD form has, or of each that a SASS instruction shows.
    #[getter]
    fn modifiers<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyDict>> {
        let is_amd = self.instruction.target().vendor() == Vendor::Amd;
        let all = self.instruction.modifiers().filter(|&(_, value)| is_amd || value != 0);
        all.filter_map(|(modifier, value)| Some((modifier.name()?, value))).into_py_dict(py)
    }

    /// The registers that it reads, implicit ones too.
    #[getter]
    fn reads(&self) -> Vec<Register> {
        self.instruction.reads().map(Register).collect()
    }

    /// The registers that it may write.
    #[getter]
    fn writes(&self) -> Vec<Register> {
        self.instruction.writes().map(Register).collect()
    }

    /// What it does to memory, if anything.
    #[getter]
    fn memory<'py>(&self, py: Python<'py>) -> PyResult<Option<Bound<'py, PyAny>>> {
        self.instruction.memory().map(|it| records::memory(py, it)).transpose()
    }

    /// Where execution goes after it: "next", "branch", "conditional_branch", "call", "end" and so on.
    #[getter]
    fn flow(&self) -> String {
        snake_case(self.instruction.flow())
    }

    /// The address that it branches to, if it names one.
    #[getter]
    fn branch_target(&self) -> Option<u64> {
        self.instruction.branch_target(self.address)
    }

    /// SASS: the predicate of `@P0`.
    #[getter]
    fn when(&self) -> Option<Register> {
        self.predicate(false)
    }

    /// SASS: the predicate of `@!P0`.
    #[getter]
    fn unless(&self) -> Option<Register> {
        self.predicate(true)
    }

    /// SASS: its control bits.
    #[getter]
    fn control<'py>(&self, py: Python<'py>) -> PyResult<Option<Bound<'py, PyAny>>> {
        self.instruction.control().map(|it| records::control(py, it)).transpose()
    }

    /// Text that shows every bit, and that parses back to them.
    #[getter]
    fn exact_text(&self) -> String {
        spell::instruction(self.printer(Style::Exact), &self.instruction)
    }

    pub fn __bytes__(&self) -> Result<Vec<u8>> {
        Ok(spell::bytes(&self.instruction)?)
    }

    /// A copy is of no module.
    fn __reduce__<'py>(&self, py: Python<'py>) -> PyResult<Bound<'py, PyTuple>> {
        let arguments = (self.target(), self.__bytes__()?, self.address);
        (py.import("gpuisa")?.getattr("decode")?, arguments).into_pyobject(py)
    }

    fn __str__(&self) -> String {
        spell::instruction(self.printer(Style::Vendor), &self.instruction)
    }

    fn __repr__(&self) -> String {
        format!("<Instruction {:#x}: {}>", self.address, self.__str__())
    }
}

/// The instruction that `code` starts with, as it would stand at `address`.
#[pyfunction]
#[pyo3(signature = (target, code, address = 0))]
pub fn decode(target: Target, code: &Bound<PyAny>, address: u64) -> PyResult<Instruction> {
    let code = input::first_bytes(code, gpuisa::Instruction::MAX_LENGTH)?;
    let fault = |error| Box::<Fault>::from(error).at(address, format_args!("{address:#x}"));
    Ok(Instruction::alone(gpuisa::decode(target.0, &code).map_err(fault)?, address))
}

/// The instruction of one line of text, in the vendor's style or in exact style.
#[pyfunction]
#[pyo3(signature = (target, line, address = 0))]
pub fn parse(py: Python, target: Target, line: &str, address: u64) -> PyResult<Instruction> {
    let parsed = Parser::new(target.0).address(address).parse(line.trim_end());
    let parsed = parsed.map_err(|error| Fault::in_lines(error, line))?;
    warn_of(py, parsed.warning)?;
    Ok(Instruction::alone(parsed.instruction, address))
}
