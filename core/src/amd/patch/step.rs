//! Walking through a function, with as much of each instruction as a patch must know.

use gpuisa_tables::amd::{Effects, Isa};

use crate::amd::form;
use crate::amd::scan::{self, WORD};
use crate::{Flow, Target};

/// What an instruction is to those around it.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(super) enum Kind {
    Other,
    /// A vector operation that is not transcendental.
    Valu,
    Transcendental,
    /// It makes the next instructions a clause.
    Clause,
    /// It tells what the next instructions depend on.
    Delay,
    /// It reads its own address.
    ReadsPc,
}

/// The first effect that an instruction has gives its kind.
const KINDS: [(Effects, Kind); 5] = [
    (Effects::STARTS_CLAUSE, Kind::Clause),
    (Effects::DELAYS, Kind::Delay),
    (Effects::READS_PC, Kind::ReadsPc),
    (Effects::TRANSCENDENTAL, Kind::Transcendental),
    (Effects::VALU, Kind::Valu),
];

#[derive(Clone, Copy)]
pub(super) struct Step {
    pub length: usize,
    pub kind: Kind,
    pub flow: Flow,
}

/// The instruction at `offset`. Bytes that do not decode are a step too, as in `instructions`.
#[inline(never)]
pub(super) fn step(isa: &Isa, target: Target, code: &[u8], offset: usize) -> Step {
    let code = code.get(offset..).unwrap_or_default();
    match scan::measure(isa, target, code) {
        Ok((id, length)) => {
            let shape = form::shape(isa, id);
            let kind = KINDS.iter().find(|(effect, _)| shape.effects().contains(*effect));
            Step {
                length,
                kind: kind.map_or(Kind::Other, |&(_, kind)| kind),
                flow: form::flow_of(shape),
            }
        }
        Err(error) => {
            Step { length: error.length().unwrap_or(WORD), kind: Kind::Other, flow: Flow::Next }
        }
    }
}

/// The immediate of the clause or delay at `offset`: the low half of its one word.
pub(super) fn immediate(code: &[u8], offset: usize) -> u32 {
    let bytes = code.get(offset..).and_then(<[u8]>::first_chunk);
    bytes.map_or(0, |&bytes| u16::from_le_bytes(bytes).into())
}

pub(super) fn set_immediate(code: &mut [u8], offset: usize, bits: u32) {
    if let Some(bytes) = code.get_mut(offset..).and_then(<[u8]>::first_chunk_mut) {
        *bytes = (bits as u16).to_le_bytes();
    }
}
