//! The rules of the control bits: nvdisasm refuses a word that breaks one.

use gpuisa_tables::sass::{Common, Isa};

use super::{Control, NOT_SASS, encode};
use crate::{Error, ErrorKind, Instruction};

pub(crate) fn validate(isa: &'static Isa, instruction: &Instruction) -> Result<(), Error> {
    let common = &isa.common;
    let reuse = common.reuse.get(encode::word(isa, instruction)?) as u8;
    let bits = instruction.control().ok_or(NOT_SASS)?;
    control(common, bits, reuse)?;
    match !bits.yields && common.reuse.get(instruction.ignored_bits()) != 0 {
        true => Err(broken("a reuse bit is set for a source that is not a register")),
        false => Ok(()),
    }
}

const fn broken(message: &'static str) -> Error {
    Error::new(ErrorKind::BrokenRule, message)
}

/// The rules that hold for any word.
pub(super) fn control(common: &Common, control: Control, reuse: u8) -> Result<(), Error> {
    let stalls = &common.stall_without_yield;
    Err(match control.yields {
        false if !stalls.contains(&control.stall) => {
            broken("without the yield flag Y, the stall must be from {} to {}")
                .with(*stalls.start())
                .with(*stalls.end())
        }
        true if control.stall == 0 && reuse != 0 => broken("a stall of 0 does not go with .reuse"),
        true if !common.reuse_with_yield.contains(&reuse) => {
            broken("the yield flag Y does not go with .reuse on both of the sources B and C")
        }
        _ => return Ok(()),
    })
}
