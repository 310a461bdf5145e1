//! The core's assembler, with storage that grows.

use gpuisa::LabelSlot;
use gpuisa::amd::{Counter, WaitCounts};
use gpuisa::hazard::{Start, Tracker};
use pyo3::exceptions::{PyAttributeError, PyMemoryError};
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyTuple};

use crate::build::{Label, Scope};
use crate::fault::{Fault, Result, warn_of};
use crate::input;
use crate::instruction::Instruction;
use crate::target::Target;

/// The bytes that are kept free for each instruction with its waits and no-ops, and for each call.
const ROOM: usize = 1024;

/// Writes instructions one after the other, each in its shortest legal form, and aims branches at labels.
///
/// `asm.v_add_f32(...)` is `asm.emit("v_add_f32", ...)`. With `fix` it puts in every wait, no-op and control bit, for
/// code that starts a kernel or, with `is_kernel=False`, a function. Cache flushes, fences and SASS's asynchronous
/// groups stay the caller's.
#[pyclass(module = "gpuisa")]
pub struct Assembler {
    scope: Scope,
    code: Vec<u8>,
    length: usize,
    slots: Vec<LabelSlot>,
    history: [u32; 6],
    tracker: Option<Box<Tracker>>,
}

impl Assembler {
    fn reserve(&mut self, bytes: usize, labels: usize) -> PyResult<()> {
        let more = bytes.saturating_add(ROOM + self.length).saturating_sub(self.code.len());
        self.code.try_reserve(more).map_err(|_| PyMemoryError::new_err(()))?;
        self.code.resize(self.code.len() + more, 0);
        let taken = self.slots.partition_point(|&slot| slot != LabelSlot::FREE);
        self.slots.resize(self.slots.len().max(taken + labels), LabelSlot::FREE);
        Ok(())
    }

    fn resume<'a>(&'a mut self) -> Result<gpuisa::Assembler<'a>, gpuisa::Error> {
        let Self { scope, code, length, slots, history, tracker, .. } = self;
        let assembler =
            gpuisa::Assembler::resume(scope.target, Some(code), *length, slots, *history);
        match tracker {
            Some(tracker) => assembler.tracking(tracker),
            None => Ok(assembler),
        }
    }

    fn run<T>(
        &mut self,
        step: impl FnOnce(&mut gpuisa::Assembler) -> Result<T, gpuisa::Error>,
    ) -> Result<T, gpuisa::Error> {
        let mut assembler = self.resume()?;
        let outcome = step(&mut assembler);
        (self.length, self.history) = (assembler.length(), assembler.history());
        outcome
    }

    /// Runs a step that adds up to so many `bytes` and a label.
    fn append<T>(
        &mut self,
        bytes: usize,
        step: impl FnOnce(&mut gpuisa::Assembler) -> Result<T, gpuisa::Error>,
    ) -> PyResult<T> {
        self.reserve(bytes, 1)?;
        Ok(self.run(step).map_err(Box::<Fault>::from)?)
    }
}

#[pymethods]
impl Assembler {
    #[new]
    #[pyo3(signature = (target, *, fix = false, is_kernel = true))]
    fn new(target: Target, fix: bool, is_kernel: bool) -> Result<Self> {
        let start = if is_kernel { Start::Kernel } else { Start::Function };
        let tracker = fix.then(|| Tracker::new(target.0, start).map(Box::new)).transpose()?;
        let (code, length, slots, history) = Default::default();
        Ok(Self { scope: Scope::new(target.0), code, length, slots, history, tracker })
    }

    /// The chip that it writes for.
    #[getter]
    fn target(&self) -> Target {
        Target(self.scope.target)
    }

    /// The bytes so far.
    #[getter]
    fn size(&self) -> usize {
        self.length
    }

    /// Appends what `build` would make. A branch may name a label.
    #[pyo3(signature = (mnemonic, /, *operands, **keywords))]
    fn emit(
        &mut self,
        mnemonic: &str,
        operands: &Bound<PyTuple>,
        keywords: Option<&Bound<PyDict>>,
    ) -> PyResult<()> {
        let request = self.scope.request(mnemonic, operands, keywords)?;
        self.append(0, |it| it.emit_with(request.builder(), &request.operands[..]))
    }

    /// Appends lines of text, in which `name:` binds a label. A keyword names one that it shares with other code.
    ///
    /// If a line fails, those before it stay.
    #[pyo3(signature = (lines, /, **labels))]
    fn text(&mut self, py: Python, lines: &str, labels: Option<&Bound<PyDict>>) -> PyResult<()> {
        let named = labels
            .into_iter()
            .flatten()
            .map(|(name, label)| Ok((name.extract()?, self.scope.own(label.extract()?)?)));
        let named: Vec<(String, _)> = named.collect::<PyResult<_>>()?;
        let (named, count) = (
            Vec::from_iter(named.iter().map(|(name, label)| (&name[..], *label))),
            lines.lines().count(),
        );
        self.reserve(count * ROOM / 4, count)?;
        let warning =
            self.run(|it| it.emit_text(lines, &named)).map_err(|it| Fault::in_lines(it, lines))?;
        warn_of(py, warning)
    }

    /// Appends an instruction, whose branch keeps its distance, or bytes. With `fix`, bytes may stand only where the code does not run on.
    fn put(&mut self, code: &Bound<PyAny>) -> PyResult<()> {
        if let Ok(instruction) = code.cast::<Instruction>() {
            return self.append(0, |it| it.emit_instruction(&instruction.get().instruction));
        }
        let bytes = input::bytes(code)?;
        self.append(bytes.len(), |it| it.emit_bytes(&bytes))
    }

    /// AMD: waits until at most so many operations of each kind are in flight, with the instructions that the chip has.
    #[pyo3(signature = (*, vm = None, exp = None, lgkm = None, store = None))]
    fn wait(
        &mut self,
        vm: Option<u8>,
        exp: Option<u8>,
        lgkm: Option<u8>,
        store: Option<u8>,
    ) -> PyResult<()> {
        let given = [
            (Counter::Vm, vm),
            (Counter::Exp, exp),
            (Counter::Lgkm, lgkm),
            (Counter::Store, store),
        ];
        let counts = given
            .into_iter()
            .fold(WaitCounts::NONE, |all, (counter, count)| all.with_count(counter, count));
        self.append(0, |assembler| {
            let waits = counts.instructions(assembler.target()).collect::<Result<Vec<_>, _>>()?;
            waits.iter().try_for_each(|wait| assembler.emit_instruction(wait))
        })
    }

    /// Appends no-ops up to the next multiple of `alignment`, a power of two.
    fn align(&mut self, alignment: u32) -> PyResult<()> {
        let gap = if alignment.is_power_of_two() { alignment as usize } else { 0 };
        self.append(gap, |it| it.align(alignment as usize))
    }

    /// A new label, to `bind` later.
    fn label(&mut self) -> PyResult<Label> {
        Ok(Label { label: self.append(0, |it| it.label())?, assembler: self.scope.identity })
    }

    /// A new label at the next instruction.
    fn label_here(&mut self) -> PyResult<Label> {
        Ok(Label { label: self.append(0, |it| it.label_here())?, assembler: self.scope.identity })
    }

    /// Puts `label` at the next instruction.
    fn bind(&mut self, label: Label) -> PyResult<()> {
        let label = self.scope.own(label)?;
        self.append(0, |it| it.bind(label))
    }

    /// The code so far, once every label that a branch names is bound.
    fn finish(&mut self) -> Result<&[u8]> {
        Ok(self.resume()?.finish()?)
    }

    fn __getattr__<'py>(this: &Bound<'py, Self>, name: &str) -> PyResult<Bound<'py, PyAny>> {
        if !this.try_borrow()?.scope.has(name) {
            let message = format!(
                "`{}` is neither a method of an assembler nor an instruction",
                name.escape_debug()
            );
            return Err(PyAttributeError::new_err(message));
        }
        this.py().import("functools")?.call_method1("partial", (this.getattr("emit")?, name))
    }

    fn __repr__(&self) -> String {
        format!("<Assembler for {}: {} bytes>", self.scope.target, self.length)
    }
}
