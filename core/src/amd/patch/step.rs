//! Walking through a function, with as much of each instruction as a patch must know.

use gpuisa_tables::amd::{Effects, Isa};

use crate::amd::form;
use crate::amd::scan::{self, WORD};
use crate::{Flow, Instruction, Target};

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

/// The offset of an instruction that is `count` or more instructions before `site`, or else 0.
///
/// One of any few words in a row starts an instruction. So where the walks from all of them have met,
/// the walk from the start of the code passes too, and what lies before need not be read.
#[inline(never)]
pub(super) fn lead_in(isa: &Isa, target: Target, code: &[u8], site: usize, count: u32) -> usize {
    const ANY_WORD: u32 = (1 << (Instruction::MAX_LENGTH / WORD)) - 1;
    let mut distance = 2 * (count as usize * WORD + Instruction::MAX_LENGTH);
    while distance < site {
        // A bit for each word from `offset` on that a walk comes to.
        let (mut offset, mut walks, mut meeting, mut since) = (site - distance, ANY_WORD, 0, 0);
        while offset < site {
            if walks == 1 {
                (meeting, since) = (if since == 0 { offset } else { meeting }, since + 1);
                if since == count {
                    return meeting;
                }
            }
            let words = step(isa, target, code, offset).length / WORD;
            walks = walks & !1 | 1u32.wrapping_shl(words as u32);
            offset += WORD * walks.trailing_zeros() as usize;
            walks = walks.wrapping_shr(walks.trailing_zeros());
        }
        distance = distance.saturating_mul(2);
    }
    0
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
