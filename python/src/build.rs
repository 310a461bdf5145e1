//! From a mnemonic, operands and keywords to what the core builds an instruction from.

use gpuisa::sass::{Control, Guard};
use gpuisa::{Argument, Builder, Encoding, ErrorKind, Modifier, Opcode, Vendor, amd};
use pyo3::exceptions::PyTypeError;
use pyo3::prelude::*;
use pyo3::types::{PyDict, PyFloat, PyInt, PyList, PyString, PyTuple};

use crate::fault::{Fault, Result};
use crate::instruction::Instruction;
use crate::names::{self, ENCODINGS, KEYWORDS, Opcodes};
use crate::operand::{Operand, Register};
use crate::records;
use crate::store::Identity;
use crate::target::Target;

/// A place in an assembler's code, which a branch can name before or after it is known.
#[pyclass(module = "gpuisa", frozen, eq, hash, from_py_object)]
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Label {
    pub label: gpuisa::Label,
    pub assembler: Identity,
}

#[pymethods]
impl Label {
    fn __repr__(&self) -> String {
        format!("<Label {}>", self.label.number())
    }
}

/// What names are read against.
pub struct Scope {
    pub target: gpuisa::Target,
    opcodes: Opcodes,
    /// That of the labels which it takes.
    pub identity: Identity,
}

/// All that is asked of one instruction.
pub struct Request {
    target: gpuisa::Target,
    opcode: Opcode,
    pub operands: Vec<Argument>,
    modifiers: Vec<(Modifier, i32)>,
    encoding: Option<Encoding>,
    paired: Option<(Opcode, Vec<Argument>)>,
    guard: Option<Guard>,
    control: Option<Control>,
}

impl Scope {
    pub fn new(target: gpuisa::Target) -> Self {
        Self { target, opcodes: Opcodes::of(target), identity: Identity::unique() }
    }

    pub fn own(&self, label: Label) -> Result<gpuisa::Label> {
        let foreign =
            || Fault::new(ErrorKind::BadLabel, "a label serves only the assembler that made it");
        (label.assembler == self.identity).then_some(label.label).ok_or_else(foreign)
    }

    pub fn has(&self, mnemonic: &str) -> bool {
        self.opcodes.get(mnemonic).is_ok()
    }

    pub fn request(
        &self,
        mnemonic: &str,
        operands: &Bound<PyTuple>,
        keywords: Option<&Bound<PyDict>>,
    ) -> PyResult<Request> {
        let target = self.target;
        let mut words = mnemonic.split(|it| it == '.' && target.vendor() == Vendor::Nvidia);
        let opcode = self.opcodes.get(words.next().unwrap_or_default())?;
        let modifiers = words.map(|word| Ok((names::modifier(target, word)?, 1)));
        let modifiers = modifiers.collect::<Result<_>>()?;
        let (operands, (encoding, paired, guard, control)) =
            (self.arguments(operands)?, Default::default());
        let mut request =
            Request { target, opcode, operands, modifiers, encoding, paired, guard, control };
        for (name, value) in keywords.into_iter().flatten().filter(|(_, value)| !value.is_none()) {
            match &*name.cast::<PyString>()?.to_cow()? {
                "encoding" => request.encoding = Some(ENCODINGS.get(&value.extract::<String>()?)?),
                "when" => request.guard_with(Guard::when(value.extract::<Register>()?.0))?,
                "unless" => request.guard_with(Guard::unless(value.extract::<Register>()?.0))?,
                "control" => request.control = Some(records::control_from(&value)?),
                "paired" => {
                    let second = value.cast::<PyTuple>()?;
                    let opcode = self.opcodes.get(&second.get_item(0)?.extract::<String>()?)?;
                    request.paired =
                        Some((opcode, self.arguments(&second.get_slice(1, second.len()))?));
                }
                name => {
                    let unfit = |_| {
                        PyTypeError::new_err(format!(
                            "`{name}` takes the number in its field, and not {value:?}"
                        ))
                    };
                    request
                        .modifiers
                        .push((names::modifier(target, name)?, value.extract().map_err(unfit)?));
                }
            }
        }
        Ok(request)
    }

    fn arguments(&self, operands: &Bound<PyTuple>) -> PyResult<Vec<Argument>> {
        operands.iter_borrowed().enumerate().map(|(index, it)| self.argument(index, &it)).collect()
    }

    fn argument(&self, index: usize, object: &Bound<PyAny>) -> PyResult<Argument> {
        Ok(if let Ok(register) = object.cast::<Register>() {
            register.get().0.into()
        } else if let Ok(operand) = object.cast::<Operand>() {
            operand.get().argument(self.target, index)?
        } else if let Ok(label) = object.cast::<Label>() {
            self.own(*label.get())?.into()
        } else if let (Ok(name), Vendor::Nvidia) = (object.cast::<PyString>(), self.target.vendor())
        {
            KEYWORDS.get(&name.to_cow()?)?.into()
        } else if object.is_instance_of::<PyList>() {
            let registers =
                Vec::from_iter(object.extract::<Vec<Register>>()?.iter().map(|it| it.0));
            amd::AddressList::new(&registers).map_err(Box::<Fault>::from)?.into()
        } else {
            number(object)?
        })
    }
}

/// An integer or a float, be it Python's or NumPy's.
pub fn number(object: &Bound<PyAny>) -> PyResult<Argument> {
    let is_float = object.is_instance_of::<PyFloat>();
    if object.is_instance_of::<PyInt>() || !is_float && object.hasattr("__index__")? {
        return Ok(object.extract::<i64>()?.into());
    }
    let is_exact = || {
        let real = object.py().import("numbers")?.getattr("Real")?;
        PyResult::Ok(object.is_instance(&real)? && object.eq(object.extract::<f64>()?)?)
    };
    if is_float || is_exact()? {
        Ok(object.extract::<f64>()?.into())
    } else {
        Err(PyTypeError::new_err(format!("{} is no operand, integer or float", object.repr()?)))
    }
}

impl Request {
    fn guard_with(&mut self, guard: Guard) -> PyResult<()> {
        let twice = |_| Err(PyTypeError::new_err("give `when` or `unless`, and not both"));
        self.guard.replace(guard).map_or(Ok(()), twice)
    }

    pub fn builder(&self) -> Builder<'_> {
        let builder = Builder::new(self.target, self.opcode).modifiers(&self.modifiers);
        let builder = self.encoding.map_or(builder, |it| builder.encoding(it));
        let builder =
            self.paired.as_ref().map_or(builder, |(opcode, it)| builder.paired(*opcode, it));
        let builder = self.guard.map_or(builder, |it| builder.guard(it));
        self.control.map_or(builder, |it| builder.control(it))
    }
}

/// The shortest legal form of an instruction: `build("gfx1100", "v_add_f32", v(0), s(2), v(0), clamp=True)`.
///
/// A keyword is a modifier, or one of `encoding`, `paired`, `when`, `unless` and `control`.
/// An AMD modifier takes the number in its field. A branch's number is the bytes from its own end.
#[pyfunction]
#[pyo3(signature = (target, mnemonic, /, *operands, **keywords))]
pub fn build(
    target: Target,
    mnemonic: &str,
    operands: &Bound<PyTuple>,
    keywords: Option<&Bound<PyDict>>,
) -> PyResult<Instruction> {
    let request = Scope::new(target.0).request(mnemonic, operands, keywords)?;
    let built = request.builder().build(&request.operands[..]);
    Ok(Instruction::alone(built.map_err(Box::<Fault>::from)?, 0))
}
