//! The functions that make operands, for `gpuisa.amd` and `gpuisa.sass`.

use std::collections::BTreeMap;

use gpuisa::{Argument, ErrorKind, amd, sass};
use pyo3::prelude::*;
use pyo3::types::PyDict;

use crate::build;
use crate::fault::{Fault, Result};
use crate::names::{DEPENDENCIES, HARDWARE_REGISTERS, MESSAGES};
use crate::operand::{Operand, Register};

/// A bit pattern of the operand's own type, as a float operand takes no integer.
#[pyfunction]
pub fn bits(pattern: u64) -> Operand {
    Operand::new(Argument::bits(pattern), format!("{pattern:#x}"))
}

/// The nearest 32-bit float. An operand refuses a number that it cannot hold exactly, such as 0.1.
#[pyfunction(name = "f32")]
pub fn single(number: f64) -> Result<f32> {
    let too_large =
        || Fault::new(ErrorKind::BadOperand, format_args!("{number:e} is no 32-bit float"));
    Some(number as f32).filter(|it| it.is_finite() == number.is_finite()).ok_or_else(too_large)
}

/// A number as a literal, even where a shorter form has it.
#[pyfunction]
pub fn lit(number: &Bound<PyAny>) -> PyResult<Operand> {
    Ok(Operand::new(amd::lit(build::number(number)?), format!("lit({number})")))
}

/// A scalar load's offset in bytes. A plain number is the field's own, which counts words before gfx8.
#[pyfunction]
pub fn byte_offset(offset: i64) -> Operand {
    Operand::portable(amd::byte_offset(offset), format!("byte_offset({offset})"))
}

/// `size` bits of a hardware register such as "MODE", from bit `offset` on.
#[pyfunction]
#[pyo3(signature = (name, offset = 0, size = 32))]
pub fn hwreg(name: &str, offset: u32, size: u32) -> Result<Operand> {
    let bits = amd::hwreg(HARDWARE_REGISTERS.get(name)?, offset, size);
    Ok(Operand::portable(bits, format!("hwreg(HW_REG_{name}, {offset}, {size})")))
}

/// The operand of `s_sendmsg`, for a message such as "DEALLOC_VGPRS" or "GS_EMIT".
#[pyfunction]
#[pyo3(signature = (name, stream = 0))]
pub fn sendmsg(name: &str, stream: u32) -> Result<Operand> {
    let message = amd::sendmsg(MESSAGES.get(name)?, stream);
    Ok(Operand::portable(message, format!("sendmsg(MSG_{name}, {stream})")))
}

/// The operand of `s_waitcnt_depctr`: `depctr(va_vdst=0)`.
#[pyfunction]
#[pyo3(signature = (**counts))]
pub fn depctr(counts: Option<&Bound<PyDict>>) -> PyResult<Operand> {
    let counts: BTreeMap<String, u8> = counts.map_or(Ok(BTreeMap::new()), |it| it.extract())?;
    let named = counts.iter().map(|(name, &count)| Ok((DEPENDENCIES.get(name)?, count)));
    let text = counts.iter().map(|(name, count)| format!("depctr_{name}({count})"));
    let portable = amd::depctr(&named.collect::<Result<Vec<_>>>()?);
    Ok(Operand::portable(portable, Vec::from_iter(text).join(" ")))
}

/// `c[bank][offset]`, with the offset in bytes.
#[pyfunction]
pub fn c(bank: u8, offset: i32) -> Operand {
    Operand::new(sass::c(bank, offset), format!("c[{bank:#x}][{offset:#x}]"))
}

/// `desc[descriptor][base+uniform+offset]`. `at(r(2)).dot("64")` is `[R2.64]`.
#[pyfunction]
#[pyo3(signature = (base, offset = 0, *, uniform = None, descriptor = None))]
pub fn at(
    base: Register,
    offset: i32,
    uniform: Option<Register>,
    descriptor: Option<Register>,
) -> Operand {
    let (mut address, mut text) = (sass::at(base.0), base.0.to_string());
    if let Some(Register(uniform)) = uniform {
        (address, text) = (address.with_register(uniform), format!("{text}+{uniform}"));
    }
    (address, text) = (address.plus(offset), format!("[{text}{offset:+}]"));
    if let Some(Register(descriptor)) = descriptor {
        (address, text) = (address.through(descriptor), format!("desc[{descriptor}]{text}"));
    }
    Operand::new(address, text)
}
