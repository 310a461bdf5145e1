//! Where an instruction cannot be replaced or moved.

use gpuisa_tables::amd::Isa;

use super::step::{Kind, immediate, lead_in, step};
use crate::amd::{decode, inspect};
use crate::types::change::{Change, PINNED, no_instruction};
use crate::types::error::Detail;
use crate::{Error, ErrorKind, Flow, Instruction, Register, Target};

/// The bits of `s_clause` that hold one less than its number of instructions.
pub(crate) const CLAUSE_LENGTH: u32 = 0x3f;
/// Compilers finish an address within a few instructions. The limit keeps the walk linear.
const LONGEST_SEQUENCE: usize = 16;

pub(crate) fn check_site(
    isa: &Isa,
    target: Target,
    code: &[u8],
    change: &Change,
) -> Result<(), Error> {
    let refuse = |message, offset: usize| {
        Err(Error::new(ErrorKind::BadSite, message).with(Detail::Hex(offset as u64)))
    };
    // No sequence is as long as the longest clause.
    let mut offset = lead_in(isa, target, code, change.offset, CLAUSE_LENGTH + 1);
    let (mut clause, mut left_in_clause) = (0, 0u32);
    while offset <= change.offset {
        let here = step(isa, target, code, offset);
        let is_site = offset == change.offset;
        match here.kind {
            _ if is_site && left_in_clause != 0 => {
                return refuse("the site is inside the s_clause at offset {}", clause);
            }
            Kind::ReadsPc if change.offset < sequence_end(isa, target, code, offset) => {
                return refuse("the site is inside the s_getpc_b64 sequence at offset {}", offset);
            }
            Kind::ReadsPc if is_site && change.detour.keeps_original => return Err(PINNED),
            Kind::Clause | Kind::Delay if is_site && change.detour.keeps_original => {
                return refuse(
                    "the instruction at offset {} applies to the next, and cannot move",
                    offset,
                );
            }
            _ if is_site => return Ok(()),
            Kind::Clause => {
                (clause, left_in_clause) = (offset, (immediate(code, offset) & CLAUSE_LENGTH) + 1)
            }
            _ => left_in_clause = left_in_clause.saturating_sub(1),
        }
        offset += here.length;
    }
    Err(no_instruction(change.offset))
}

/// The end of the instructions that make an address from the one read at `offset`. They name the low
/// word of the result, and then the high word.
#[inline(never)]
fn sequence_end(isa: &Isa, target: Target, code: &[u8], mut offset: usize) -> usize {
    let mut awaited: Option<Register> = None;
    let mut has_low = false;
    let mut instruction = Instruction::unread(target);
    for _ in 0..LONGEST_SEQUENCE {
        let rest = code.get(offset..).unwrap_or_default();
        if decode::decode_into(isa, rest, &mut instruction).is_err()
            || inspect::flow(isa, &instruction) != Some(Flow::Next)
        {
            break;
        }
        // A prefetch has no result, and its first operand is a number.
        let result = || instruction.operands().first()?.register();
        let Some(pair) = awaited.or_else(result) else { break };
        offset += instruction.length();
        if awaited.replace(pair).is_none() {
            continue;
        }
        let named = instruction.operands().iter().filter_map(|operand| operand.register());
        let names = |word| {
            let half = Register::new(pair.file, pair.first.wrapping_add(word), 1);
            named.clone().any(|register| register.overlaps(half))
        };
        has_low |= names(0);
        if has_low && names(1) {
            break;
        }
    }
    offset
}
