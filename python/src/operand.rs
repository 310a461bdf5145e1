//! Registers and other operands.

use std::hash::BuildHasher;

use gpuisa::{Argument, ErrorKind, OperandFlags, Target, amd};
use pyo3::exceptions::PyIndexError;
use pyo3::prelude::*;
use rustc_hash::FxBuildHasher;

use crate::fault::{Fault, Result};
use crate::names::{SUFFIXES, register_file};

/// An operand of an instruction, or one to build an instruction from.
#[pyclass(module = "gpuisa", frozen, eq)]
#[derive(Clone, PartialEq)]
pub struct Operand {
    meaning: Meaning,
    text: String,
    /// Its registers, at their whole width, if it is a register operand.
    #[pyo3(get)]
    pub register: Option<Register>,
}

#[derive(Clone, Copy, PartialEq)]
enum Meaning {
    Plain(Argument),
    /// What each chip has other bits for.
    Portable(amd::Portable),
}

#[derive(IntoPyObject)]
enum Number {
    Integer(i128),
    Float(f64),
}

impl Operand {
    pub fn new(argument: impl Into<Argument>, text: String) -> Self {
        Self { meaning: Meaning::Plain(argument.into()), text, register: None }
    }

    pub fn portable(portable: amd::Portable, text: String) -> Self {
        Self { meaning: Meaning::Portable(portable), text, register: None }
    }

    pub fn argument(&self, target: Target, index: usize) -> Result<Argument> {
        match self.meaning {
            Meaning::Plain(argument) => Ok(argument),
            Meaning::Portable(portable) => Ok(portable.argument(target, index)?),
        }
    }

    /// The same after `change`, which puts `before` and `after` around its text.
    fn changed(
        &self,
        [before, after]: [&str; 2],
        change: impl FnOnce(Argument) -> Argument,
    ) -> Result<Self> {
        let text = format!("{before}{}{after}", self.text);
        let Meaning::Plain(argument) = self.meaning else {
            return Err(Fault::new(ErrorKind::BadOperand, format_args!("`{text}` is no operand")));
        };
        Ok(Self { meaning: Meaning::Plain(change(argument)), text, ..*self })
    }
}

#[pymethods]
impl Operand {
    /// AMD's `off`.
    #[classattr]
    #[pyo3(name = "OFF")]
    fn off() -> Self {
        Self::new(amd::Off, "off".into())
    }

    fn __neg__(&self) -> Result<Self> {
        self.changed(["-", ""], |it| -it)
    }

    fn __invert__(&self) -> Result<Self> {
        self.changed(["~", ""], |it| !it)
    }

    fn __abs__(&self) -> Result<Self> {
        self.changed(["|", "|"], Argument::abs)
    }

    /// The same with a suffix: AMD's "h" or "sext", or SASS's "reuse", "64", "H0_H0" and their like.
    fn dot(&self, suffix: &str) -> Result<Self> {
        let flags = match suffix {
            "h" => OperandFlags::HIGH,
            "sext" => OperandFlags::SEXT,
            "reuse" => OperandFlags::REUSE,
            _ => {
                let named = SUFFIXES.get(suffix)?;
                return self.changed(["", &format!(".{suffix}")], |it| it.with_suffix(named));
            }
        };
        self.changed(["", &format!(".{suffix}")], |it| it.with(flags))
    }

    /// The number that its text shows, if that is all. AMD's text has a literal as its bits, be it a float.
    #[getter]
    fn value(&self) -> Option<Number> {
        let (sign, digits) = self.text.strip_prefix('-').map_or((1, &self.text[..]), |it| (-1, it));
        let integer =
            digits.strip_prefix("0x").map_or(digits.parse(), |it| i128::from_str_radix(it, 16));
        let float = || self.text.trim().parse().ok().map(Number::Float);
        integer.ok().map(|it| Number::Integer(sign * it)).or_else(float)
    }

    fn __hash__(&self) -> u64 {
        FxBuildHasher.hash_one(&self.text)
    }

    fn __str__(&self) -> &str {
        &self.text
    }

    fn __repr__(&self) -> String {
        format!("<Operand {}>", self.text)
    }
}

/// Consecutive registers of one file, such as "v", "s", "vcc", "R" or "P". Building checks that the chip has them.
#[pyclass(module = "gpuisa", frozen, eq, hash, from_py_object)]
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub struct Register(pub gpuisa::Register);

#[pymethods]
impl Register {
    #[new]
    #[pyo3(signature = (file, first = 0, count = 1))]
    fn new(file: &str, first: u16, count: u8) -> Result<Self> {
        Ok(Self(gpuisa::Register::new(register_file(file)?, first, count)))
    }

    /// The name of its file.
    #[getter]
    fn file(&self) -> &'static str {
        self.0.file().name()
    }

    /// The number of the first.
    #[getter]
    fn first(&self) -> u16 {
        self.0.first()
    }

    /// How many they are. A lane mask has 0, and takes the width of the target's waves.
    #[getter]
    fn count(&self) -> u8 {
        self.0.count()
    }

    /// `count` registers that start where this does: `v(4).span(2)` is `v[4:5]`.
    fn span(&self, count: u8) -> Self {
        Self(self.0.span(count))
    }

    /// A lane mask that starts here: one register in wave32, and two in wave64.
    fn lane_mask(&self) -> Self {
        Self(self.0.lane_mask())
    }

    /// Whether the two have a register in common. A lane mask counts as two.
    fn overlaps(&self, other: Self) -> bool {
        self.0.overlaps(other.0)
    }

    /// The same with a suffix: AMD's "h" or "sext", or SASS's "reuse", "64", "H0_H0" and their like.
    fn dot(&self, suffix: &str) -> Result<Operand> {
        self.operand().dot(suffix)
    }

    fn __getitem__(&self, index: i32) -> PyResult<Self> {
        let count = i32::from(self.count());
        let first = (-count..count).contains(&index).then(|| index.rem_euclid(count) as u16);
        let first = first.and_then(|index| self.first().checked_add(index));
        let first = first.ok_or_else(|| PyIndexError::new_err("register index out of range"))?;
        Ok(Self(gpuisa::Register::new(self.0.file(), first, 1)))
    }

    fn __neg__(&self) -> Result<Operand> {
        self.operand().__neg__()
    }

    fn __invert__(&self) -> Result<Operand> {
        self.operand().__invert__()
    }

    fn __abs__(&self) -> Result<Operand> {
        self.operand().__abs__()
    }

    fn __getnewargs__(&self) -> (&'static str, u16, u8) {
        (self.file(), self.first(), self.count())
    }

    fn __str__(&self) -> String {
        self.0.to_string()
    }

    fn __repr__(&self) -> String {
        format!("<Register {}>", self.0)
    }
}

impl Register {
    fn operand(self) -> Operand {
        Operand { register: Some(self), ..Operand::new(self.0, self.0.to_string()) }
    }
}
