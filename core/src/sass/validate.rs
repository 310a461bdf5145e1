//! The rules of the control bits: nvdisasm refuses a word that breaks one.

use gpuisa_tables::sass::Isa;

use super::{NOT_SASS, encode};
use crate::{Error, ErrorKind, Instruction};

pub(crate) fn validate(isa: &'static Isa, instruction: &Instruction) -> Result<(), Error> {
    let common = &isa.common;
    let reuse = common.reuse.get(encode::word(isa, instruction)?) as u8;
    let control = instruction.control().ok_or(NOT_SASS)?;
    let broken = |message| Error::new(ErrorKind::BrokenRule, message);
    let stalls = &common.stall_without_yield;
    Err(match control.yields {
        false if !stalls.contains(&control.stall) => {
            broken("without the yield flag Y, the stall must be from {} to {}")
                .with(*stalls.start())
                .with(*stalls.end())
        }
        false if common.reuse.get(instruction.ignored_bits()) != 0 => {
            broken("a reuse bit is set for a source that is not a register")
        }
        true if control.stall == 0 && reuse != 0 => broken("a stall of 0 does not go with .reuse"),
        true if !common.reuse_with_yield.contains(&reuse) => {
            broken("the yield flag Y does not go with .reuse on both of the sources B and C")
        }
        _ => return Ok(()),
    })
}
